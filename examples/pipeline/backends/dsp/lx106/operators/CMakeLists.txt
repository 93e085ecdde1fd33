add_library(dsp_operators op_add.cpp op_depthwise_conv1d.cpp)
target_link_libraries(dsp_operators PRIVATE dsp_kernels)

set(kernel_list ${CMAKE_CURRENT_SOURCE_DIR}/../../aot/functions_lx106.yaml)
gen_selected_ops(LIB_NAME dsp_ops_lib OPS_SCHEMA_YAML ${kernel_list})
generate_bindings_for_kernels(LIB_NAME dsp_ops_lib FUNCTIONS_YAML ${kernel_list})
target_link_libraries(dsp_ops_lib PRIVATE dsp_operators)
