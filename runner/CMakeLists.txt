cmake_minimum_required(VERSION 3.28)
project(runner C CXX)

set(RUNNER_EXECUTORCH_SOURCE "" CACHE PATH
    "An ExecuTorch checkout to build along with the runner. Default: find an installed one")
set(RUNNER_KERNELS "" CACHE STRING
    "The libraries that register kernels and delegates. Default: ExecuTorch's own CPU kernels")
set(RUNNER_MODEL "" CACHE FILEPATH "A .pte or .bpte file to embed, for boards with no file system")
set(RUNNER_METHOD_POOL 1048576 CACHE STRING "Bytes for the method's structures and tensors")
set(RUNNER_TEMP_POOL 65536 CACHE STRING "Bytes of scratch memory for one kernel call")
option(RUNNER_DSP "Link the checkout's HiFi or Vision operators with the models in dsp/")

if(RUNNER_EXECUTORCH_SOURCE)
  include(cmake/build_executorch.cmake)
  if(RUNNER_DSP)
    add_subdirectory(dsp)
  endif()
else()
  find_package(executorch CONFIG REQUIRED)
endif()

if("unlisted_ops_lib" IN_LIST RUNNER_KERNELS)
  include(cmake/unlisted_kernels.cmake)
endif()

# The PyPI wheel and a source build name their targets differently.
if(TARGET executorch::runtime)
  set(runtime executorch::runtime)
  set(default_kernels executorch::kernels_optimized)
else()
  set(runtime executorch)
  set(default_kernels portable_ops_lib)
endif()
if(NOT RUNNER_KERNELS)
  set(RUNNER_KERNELS ${default_kernels})
endif()

add_executable(runner
  src/bundle.cpp
  src/cases.cpp
  src/clock.cpp
  src/compare.cpp
  src/costs.cpp
  src/fail.cpp
  src/flatbuffer.cpp
  src/invocation.cpp
  src/main.cpp
  src/model.cpp
  src/options.cpp
  src/platform.cpp
  src/pte.cpp
  src/values.cpp)
target_compile_features(runner PRIVATE cxx_std_17)
target_compile_options(runner PRIVATE -Wall "$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;-fno-rtti>")
target_link_libraries(runner PRIVATE ${runtime} ${RUNNER_KERNELS})

if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=[a-z,]*address")
  target_sources(runner PRIVATE src/isolation.cpp)
  target_compile_definitions(runner PRIVATE RUNNER_IS_SANITIZED
                                            "RUNNER_FOLDER=\"${CMAKE_CURRENT_SOURCE_DIR}\"")
endif()

foreach(pool RUNNER_METHOD_POOL RUNNER_TEMP_POOL)
  if(NOT ${pool} MATCHES "^([1-9][0-9]*|0x0*[1-9a-fA-F][0-9a-fA-F]*)$")
    message(FATAL_ERROR "${pool} takes a positive number of bytes, not '${${pool}}'")
  endif()
  set_property(SOURCE src/invocation.cpp APPEND PROPERTY COMPILE_DEFINITIONS ${pool}=${${pool}})
endforeach()

if(RUNNER_MODEL)
  include(cmake/embed_model.cmake)
  runner_embed_model(runner "${RUNNER_MODEL}")
  set_property(SOURCE src/model.cpp PROPERTY COMPILE_DEFINITIONS RUNNER_EMBEDS_MODEL)
endif()
