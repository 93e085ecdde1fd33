# The build fails if it keeps Cadence's source or its library, since neither exists.
add_library(cadence_kernels kernels.cpp
            ${RUNNER_EXECUTORCH_SOURCE}/backends/cadence/hifi/third-party/add.c)
target_link_libraries(cadence_kernels PRIVATE xa_nnlib)
