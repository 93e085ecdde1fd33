#include "runtime/kernel.h"

namespace impl::hifi::native {

bool add_out(const Tensor& a, const Tensor& b, Tensor& out) {
  out = a;
  for (int i = 0; i < a.length; ++i) {
    out.at[0][i] += b.at[0][i];
  }
  return a.channels == 1;
}

}  // namespace impl::hifi::native
