add_library(dsp_kernels kernels.cpp)
