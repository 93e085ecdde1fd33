# A small likeness of ExecuTorch's code generation, under the same names: a kernel list becomes the
# table that find_kernel() searches. As there, a listed kernel that is not compiled fails to link.

# Chooses a library's operators: all of OPS_SCHEMA_YAML, and the comma-separated ROOT_OPS.
function(gen_selected_ops)
  cmake_parse_arguments(GEN "" "LIB_NAME;OPS_SCHEMA_YAML;ROOT_OPS" "" ${ARGN})
  string(REPLACE "," ";" selected "${GEN_ROOT_OPS}")
  if(GEN_OPS_SCHEMA_YAML)
    read_kernel_list("${GEN_OPS_SCHEMA_YAML}" operators kernels)
    list(APPEND selected ${operators})
  endif()
  set(${GEN_LIB_NAME}_selected "${selected}" PARENT_SCOPE)
endfunction()

# Defines the library, which registers the chosen operators' kernels.
function(generate_bindings_for_kernels)
  cmake_parse_arguments(GEN "" "LIB_NAME;FUNCTIONS_YAML" "" ${ARGN})
  read_kernel_list("${GEN_FUNCTIONS_YAML}" operators kernels)
  foreach(operator kernel IN ZIP_LISTS operators kernels)
    if(operator IN_LIST ${GEN_LIB_NAME}_selected)
      string(REGEX MATCH "(.*)::(.*)" _ "${kernel}")
      set(space "${CMAKE_MATCH_1}::native")
      string(APPEND declarations "namespace ${space} { Kernel ${CMAKE_MATCH_2}; }\n")
      string(APPEND rows "    {\"${operator}\", ${space}::${CMAKE_MATCH_2}},\n")
    endif()
  endforeach()
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${GEN_LIB_NAME}.cpp")
  file(CONFIGURE OUTPUT "${source}" CONTENT [[
#include "runtime/kernel.h"
${declarations}
const Registration registry[] = {
${rows}    {nullptr, nullptr},
};
]])
  add_library(${GEN_LIB_NAME} "${source}")
endfunction()

# Reads a list in which each operator has one kernel.
function(read_kernel_list file operators_result kernels_result)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
  file(STRINGS "${file}" operators REGEX "^- (op|func): ")
  list(TRANSFORM operators REPLACE "^- op: " "aten::")
  list(TRANSFORM operators REPLACE "^- func: ([^(]+).*" "\\1")
  file(STRINGS "${file}" kernels REGEX "kernel_name: ")
  list(TRANSFORM kernels REPLACE ".*kernel_name: " "")
  set(${operators_result} "${operators}" PARENT_SCOPE)
  set(${kernels_result} "${kernels}" PARENT_SCOPE)
endfunction()
