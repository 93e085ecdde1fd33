#include "backends/dsp/lx106/kernels/kernels.h"
#include "runtime/kernel.h"

namespace impl::lx106::native {

// Each channel has its own filter. The stride is 1, and there is no padding.
bool depthwise_conv1d_out(const Tensor& input, const Tensor& weight, Tensor& out) {
  if (weight.channels != input.channels || weight.length > input.length) {
    return false;
  }
  out.channels = input.channels;
  out.length = input.length - weight.length + 1;
  for (int channel = 0; channel < out.channels; ++channel) {
    for (int i = 0; i < out.length; ++i) {
      const int32_t sum = kernels::dot(&input.at[channel][i], weight.at[channel], weight.length);
      out.at[channel][i] = kernels::saturate(sum);
    }
  }
  return true;
}

}  // namespace impl::lx106::native
