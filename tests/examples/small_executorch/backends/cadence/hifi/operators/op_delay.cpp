#include "runtime/kernel.h"

namespace impl::hifi::native {

constexpr unsigned kSampleRate = 48000, kSamples = 60 * kSampleRate;
int8_t delay_line[kSamples];  // a minute of sound, which is more than the DSP's memory

bool delay_out(const Tensor& input, const Tensor& seconds, Tensor& out) {
  static unsigned now;
  out = input;
  for (int i = 0; i < input.length; ++i, now = (now + 1) % kSamples) {
    delay_line[now] = input.at[0][i];
    out.at[0][i] = delay_line[(now + kSamples - seconds.at[0][0] * kSampleRate) % kSamples];
  }
  return input.channels == 1;
}

}  // namespace impl::hifi::native
