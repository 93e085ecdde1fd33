// Windows that do no arithmetic: the largest element of each, and a copy of each.
#include "window.h"

namespace {

using namespace dsp;

template <typename T>
int max_pool(T* out, const T* in, Image image, Image result, Window window, void* scratch) {
  REQUIRE(window.fits_in(image));
  REQUIRE(result.format == image.format);
  REQUIRE(are_apart(out, result.count(), in, image.count()));
  use_scratch(scratch, window.y.size * window.x.size * image.channels);
  result.each([&](int out_y, int out_x, int channel) {
    T largest = std::numeric_limits<T>::min();
    window.each_tap(image, out_y, out_x, [&](int, int, int y, int x) {
      largest = std::max(largest, in[image.index(y, x, channel)]);
    });
    out[result.index(out_y, out_x, channel)] = largest;
  });
  return 0;
}

}  // namespace

int xa_nn_maxpool_getsize(int channels, int, int, int, int, int kernel_height, int kernel_width,
                          int, int, int, int, int, int, int, int) {
  return kernel_height * kernel_width * channels;
}

#define MAX_POOL(T, name)                                                                      \
  int name(T* out, const T* in, int height, int width, int channels, int kernel_height,        \
           int kernel_width, int x_stride, int y_stride, int x_padding, int y_padding,         \
           int out_height, int out_width, int in_format, int out_format, void* scratch) {      \
    return max_pool(out, in, {height, width, channels, in_format},                             \
                    {out_height, out_width, channels, out_format},                             \
                    {{kernel_height, y_stride, y_padding}, {kernel_width, x_stride, x_padding}}, \
                    scratch);                                                                  \
  }

MAX_POOL(int8_t, xa_nn_maxpool_8)
MAX_POOL(uint8_t, xa_nn_maxpool_asym8)

// Each window becomes a row, with channels first in any case. The padding holds the zero point.
int xa_nn_im2row_quantized(const int8_t* in, int zero_point, int channels, int height, int width,
                           int out_height, int out_width, int kernel_height, int kernel_width,
                           int y_padding, int x_padding, int y_stride, int x_stride, int y_dilation,
                           int x_dilation, int8_t* out, int has_channels_last) {
  const int format = has_channels_last ? kChannelsLast : kChannelsFirst;
  const Image image(height, width, channels, format);
  const Image patch(kernel_height, kernel_width, channels, kChannelsFirst);
  const Window window{{kernel_height, y_stride, y_padding, y_dilation},
                      {kernel_width, x_stride, x_padding, x_dilation}};
  std::fill_n(out, out_height * out_width * patch.count(), zero_point);
  Image(out_height, out_width, channels, format).each([&](int out_y, int out_x, int channel) {
    int8_t* copy = out + (out_y * out_width + out_x) * patch.count();
    window.each_tap(image, out_y, out_x, [&](int row, int column, int y, int x) {
      copy[patch.index(row, column, channel)] = in[image.index(y, x, channel)];
    });
  });
  return 0;
}
