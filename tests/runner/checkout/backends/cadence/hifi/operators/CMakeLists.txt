add_library(cadence_ops_lib OBJECT op_probe.cpp)
target_link_libraries(cadence_ops_lib PUBLIC executorch::runtime cadence_kernels)
