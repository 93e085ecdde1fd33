# As much of an ExecuTorch checkout as the models are wired to. The runtime is the wheel's.
find_package(executorch CONFIG REQUIRED GLOBAL)
add_subdirectory(backends/cadence/hifi/kernels)
add_subdirectory(backends/cadence/hifi/operators)
