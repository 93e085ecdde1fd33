# Stands in for runner/ and an ExecuTorch checkout together, under the RT600 example's options.
# The test adds cmake/Codegen.cmake and runtime/kernel.h from examples/pipeline.
cmake_minimum_required(VERSION 3.28)
project(small_executorch C CXX)

include(cmake/Codegen.cmake)
include_directories(${PROJECT_SOURCE_DIR})
add_subdirectory(backends/cadence/hifi/operators)

set(gen_ci_runner "$ENV{GEN_CI_RUNNER}")
include(${gen_ci_runner}/cmake/embed_model.cmake)
add_executable(runner main.cpp ${gen_ci_runner}/src/flatbuffer.cpp ${gen_ci_runner}/src/pte.cpp)
target_include_directories(runner PRIVATE ${gen_ci_runner}/src)
target_link_libraries(runner PRIVATE ${RUNNER_KERNELS})
runner_embed_model(runner "${RUNNER_MODEL}")
