cmake_minimum_required(VERSION 3.20)
project(firmware C)

add_library(core src/crc32.c src/ring.c)
target_include_directories(core PUBLIC src)

add_executable(firmware src/main.c)
target_link_libraries(firmware core)

add_subdirectory(tests)
