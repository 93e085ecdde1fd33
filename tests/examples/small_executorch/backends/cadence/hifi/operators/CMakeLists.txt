add_library(custom_ops op_add.cpp op_delay.cpp)

set(kernel_list ${CMAKE_CURRENT_SOURCE_DIR}/../../aot/functions_hifi.yaml)
gen_selected_ops(LIB_NAME cadence_ops_lib OPS_SCHEMA_YAML ${kernel_list})
generate_bindings_for_kernels(LIB_NAME cadence_ops_lib FUNCTIONS_YAML ${kernel_list})
target_link_libraries(cadence_ops_lib PRIVATE custom_ops)
