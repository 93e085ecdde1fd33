cmake_minimum_required(VERSION 3.20)
project(pipeline CXX)

include(cmake/Codegen.cmake)
include_directories(${PROJECT_SOURCE_DIR})
add_subdirectory(backends/dsp/lx106/kernels)
add_subdirectory(backends/dsp/lx106/operators)

add_executable(run_kernel runtime/run_kernel.cpp)
target_link_libraries(run_kernel PRIVATE dsp_ops_lib)
