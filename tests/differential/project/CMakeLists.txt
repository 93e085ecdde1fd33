cmake_minimum_required(VERSION 3.21)
project(app C ASM)

set(EXTRA 1)
file(GLOB sources src/*.c src/*.S)
add_executable(app ${sources})
target_include_directories(app PRIVATE board sdk deps library . assets)
target_compile_options(app PRIVATE -g -ffile-prefix-map=${CMAKE_SOURCE_DIR}=.)
target_link_options(app PRIVATE ${CMAKE_SOURCE_DIR}/board.ld)

set_property(SOURCE src/settings.c PROPERTY
             COMPILE_DEFINITIONS OPTION=${OPTION} VARIABLE=$ENV{VARIABLE} EXTRA=${EXTRA})
set_property(SOURCE src/stack.c PROPERTY COMPILE_OPTIONS -fcallgraph-info)
