# Puts the models in place of Cadence's libraries, in a checkout that has been added to the build.

set(RUNNER_DSP_MODELS "" CACHE PATH
    "A folder of further models: nnlib_additions.h declares them, and each .cpp file is compiled")

set(generated "${CMAKE_CURRENT_BINARY_DIR}/include")
foreach(header xa_nnlib_api xa_nnlib_common xa_nnlib_common_macros xa_nnlib_err_chk
               xa_nnlib_kernels_api xa_nnlib_standards xa_type_def)
  file(CONFIGURE OUTPUT "${generated}/${header}.h" CONTENT
       "#include \"${CMAKE_CURRENT_SOURCE_DIR}/hifi.h\"\n#include \"unmodelled.h\"\n")
endforeach()

set(additions "")
if(RUNNER_DSP_MODELS)
  file(GLOB additions CONFIGURE_DEPENDS "${RUNNER_DSP_MODELS}/*.cpp")
endif()
add_library(dsp_model STATIC
  activations.cpp
  convolutions.cpp
  elementwise.cpp
  model.cpp
  pooling.cpp
  products.cpp
  shapes.cpp
  vision/vision.cpp
  "${generated}/unmodelled.c"
  ${additions})
target_compile_features(dsp_model PRIVATE cxx_std_17)
target_compile_options(dsp_model PRIVATE -Wall)
target_include_directories(dsp_model PRIVATE . ${RUNNER_DSP_MODELS})

# The backend's kernels folder names all of Cadence's code in this one target.
get_target_property(kernels_folder cadence_kernels SOURCE_DIR)
cmake_path(GET kernels_folder PARENT_PATH family)
foreach(property SOURCES INCLUDE_DIRECTORIES INTERFACE_INCLUDE_DIRECTORIES)
  get_property(paths TARGET cadence_kernels PROPERTY ${property})
  list(FILTER paths EXCLUDE REGEX "/backends/cadence/[^/]+/third-party/")
  set_property(TARGET cadence_kernels PROPERTY ${property} "${paths}")
endforeach()
foreach(property LINK_LIBRARIES INTERFACE_LINK_LIBRARIES)
  get_property(libraries TARGET cadence_kernels PROPERTY ${property})
  list(TRANSFORM libraries REPLACE "xa_nnlib|idma" dsp_model)
  set_property(TARGET cadence_kernels PROPERTY ${property} "${libraries}")
endforeach()

get_directory_property(operators DIRECTORY "${family}/operators" BUILDSYSTEM_TARGETS)
foreach(target cadence_kernels ${operators})
  target_include_directories(${target} BEFORE PRIVATE "${generated}" vision ${RUNNER_DSP_MODELS})
endforeach()

# It runs in every build, since any edit may add a call, and rewrites its files only if they change.
add_custom_target(unmodelled
  COMMAND ${CMAKE_COMMAND} "-DFAMILY=${family}" "-DADDITIONS=${RUNNER_DSP_MODELS}"
          "-DOUTPUT=${generated}" -P "${CMAKE_CURRENT_SOURCE_DIR}/unmodelled.cmake"
  BYPRODUCTS "${generated}/unmodelled.h" "${generated}/unmodelled.c"
  VERBATIM)
add_dependencies(dsp_model unmodelled)
