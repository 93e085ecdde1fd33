# Defines unlisted_ops_lib, which registers the Cadence backend's generic kernels that are in no
# kernel list. It goes beside cadence_ops_lib, and its list is unlisted.yaml in the build folder.

set(EXECUTORCH_ROOT "${RUNNER_EXECUTORCH_SOURCE}")
include("${EXECUTORCH_ROOT}/tools/cmake/Codegen.cmake")

set(backend "${EXECUTORCH_ROOT}/backends/cadence")
set(unlisted "${CMAKE_BINARY_DIR}/unlisted.yaml")
set(lister "${CMAKE_CURRENT_LIST_DIR}/list_unlisted.py")
file(GLOB operators CONFIGURE_DEPENDS "${backend}/generic/operators/*.cpp")
add_custom_command(
  OUTPUT "${unlisted}"
  COMMAND "${PYTHON_EXECUTABLE}" "${lister}" "${backend}" "${unlisted}"
  DEPENDS "${lister}" "${backend}/aot/functions.yaml" "${backend}/aot/ops_registrations.py"
          "${CMAKE_CURRENT_LIST_DIR}/stand_ins.yaml" ${operators}
  VERBATIM)

set(portable "${EXECUTORCH_ROOT}/kernels/portable/cpu")
add_library(stand_in_kernels
  src/nop_kernels.cpp "${portable}/op_flip.cpp" "${portable}/op_squeeze_copy.cpp")
target_link_libraries(stand_in_kernels PRIVATE aten_ops_cadence)

gen_selected_ops(LIB_NAME unlisted_ops_lib OPS_SCHEMA_YAML "${unlisted}")
generate_bindings_for_kernels(LIB_NAME unlisted_ops_lib FUNCTIONS_YAML "${unlisted}")
gen_operators_lib(LIB_NAME unlisted_ops_lib KERNEL_LIBS custom_ops stand_in_kernels
                  DEPS aten_ops_cadence)
