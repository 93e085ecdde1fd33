# Writes a stub for each nnlib function that the sources in FAMILY call and that has no model. The
# build then succeeds, and a case that reaches a stub is skipped with the function's name.
cmake_minimum_required(VERSION 3.28)

function(find_calls result)
  set(names "")
  foreach(file IN LISTS ARGN)
    file(READ "${file}" text)
    # XT_KERNEL_CHECK takes a function's name and then its arguments.
    string(REGEX MATCHALL "xa_nn_[A-Za-z0-9_]+ *[(,]" found "${text}")
    list(APPEND names ${found})
  endforeach()
  list(TRANSFORM names REPLACE " *[(,]" "")
  list(REMOVE_DUPLICATES names)
  set(${result} ${names} PARENT_SCOPE)
endfunction()

file(GLOB sources "${FAMILY}/kernels/*.h" "${FAMILY}/kernels/*.cpp" "${FAMILY}/operators/*.h"
                  "${FAMILY}/operators/*.cpp")
file(GLOB headers "${CMAKE_CURRENT_LIST_DIR}/nnlib.h" "${ADDITIONS}/nnlib_additions.h")
find_calls(unmodelled ${sources})
find_calls(modelled ${headers})
list(REMOVE_ITEM unmodelled ${modelled})

set(header "#pragma once\nextern \"C\" [[noreturn]] void runner_skip_case(const char* reason);\n")
set(source "void runner_skip_case(const char* reason);\n")
foreach(name IN LISTS unmodelled)
  set(reason "${name} has no model: add one in the folder that RUNNER_DSP_MODELS names")
  message(NOTICE "warning: ${reason}")
  # The first takes any call. The second serves if the checkout declares the function itself.
  string(APPEND header "inline int ${name}(...) { runner_skip_case(\"${reason}\"); }\n")
  string(APPEND source "__attribute__((weak)) void ${name}(void) { runner_skip_case(\"${reason}\"); }\n")
endforeach()
file(CONFIGURE OUTPUT "${OUTPUT}/unmodelled.h" CONTENT "${header}")
file(CONFIGURE OUTPUT "${OUTPUT}/unmodelled.c" CONTENT "${source}")
