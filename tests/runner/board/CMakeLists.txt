# Plain programs that know nothing of the board, but for the one that reads its clock.
cmake_minimum_required(VERSION 3.20)
project(board_checks C CXX)

include(CheckFunctionExists)
check_function_exists(fopen HAVE_FOPEN)
check_function_exists(fork HAVE_FORK)

add_executable(system system.c)
add_executable(arithmetic arithmetic.c)
add_executable(objects objects.cpp)
add_executable(library EXCLUDE_FROM_ALL library.cpp)
if(CMAKE_CROSSCOMPILING)
  add_executable(clock clock.c)
endif()
