// The arithmetic that the operators share. A DSP's vector instructions would go here.
#pragma once

#include <stdint.h>

namespace impl::lx106::kernels {

int8_t saturate(int32_t value);

int32_t dot(const int8_t* a, const int8_t* b, int length);

}  // namespace impl::lx106::kernels
