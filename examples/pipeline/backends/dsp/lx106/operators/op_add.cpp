#include "backends/dsp/lx106/kernels/kernels.h"
#include "runtime/kernel.h"

namespace impl::lx106::native {

bool add_out(const Tensor& a, const Tensor& b, Tensor& out) {
  if (a.channels != b.channels || a.length != b.length) {
    return false;
  }
  out.channels = a.channels;
  out.length = a.length;
  for (int channel = 0; channel < out.channels; ++channel) {
    for (int i = 0; i < out.length; ++i) {
      out.at[channel][i] = kernels::saturate(a.at[channel][i] + b.at[channel][i]);
    }
  }
  return true;
}

}  // namespace impl::lx106::native
