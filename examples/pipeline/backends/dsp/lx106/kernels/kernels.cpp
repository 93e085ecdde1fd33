#include "kernels.h"

namespace impl::lx106::kernels {

int8_t saturate(int32_t value) {
  return value < INT8_MIN ? INT8_MIN : value > INT8_MAX ? INT8_MAX : value;
}

int32_t dot(const int8_t* a, const int8_t* b, int length) {
  int32_t sum = 0;
  for (int i = 0; i < length; ++i) {
    sum += a[i] * b[i];
  }
  return sum;
}

}  // namespace impl::lx106::kernels
