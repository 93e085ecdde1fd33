# Adds the checkout at RUNNER_EXECUTORCH_SOURCE to this build, with defaults for a core that has no
# operating system. An option on the command line overrides any of them.

if(NOT EXISTS "${RUNNER_EXECUTORCH_SOURCE}/tools/cmake/Codegen.cmake")
  message(FATAL_ERROR
          "RUNNER_EXECUTORCH_SOURCE: ${RUNNER_EXECUTORCH_SOURCE} is not an ExecuTorch checkout")
endif()

foreach(feature BUILD_CPUINFO BUILD_EXECUTOR_RUNNER BUILD_PTHREADPOOL USE_DL)
  set(EXECUTORCH_${feature} OFF CACHE BOOL "")
endforeach()
set(CMAKE_POSITION_INDEPENDENT_CODE OFF CACHE BOOL "")
if(NOT RUNNER_MODEL) # a model that arrives at run time may be damaged
  set(EXECUTORCH_ENABLE_PROGRAM_VERIFICATION ON CACHE BOOL "")
endif()

add_subdirectory("${RUNNER_EXECUTORCH_SOURCE}" executorch EXCLUDE_FROM_ALL)

# Without this, the kernels that are not registered would stay in the image.
if(NOT APPLE)
  add_link_options(LINKER:--gc-sections)
endif()
