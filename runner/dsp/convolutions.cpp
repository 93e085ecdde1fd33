// Quantised convolutions of one image. Each asks for a window's worth of scratch memory.
#include <functional>

#include "window.h"

namespace {

using namespace dsp;

struct Convolution {
  Image in, out;
  Window window;
  int depth;  // how many of the input's channels one output reads
  std::function<int(int out_channel, int row, int column, int layer)> kernel_index;
};

struct Quantization {
  int in_bias, kernel_bias;
  std::vector<int> multipliers, shifts;  // of each output channel
  int out_zero_point;
};

template <typename T>
int convolve(T* out, const T* in, const T* kernel, const int* bias, const Convolution& shape,
             const Quantization& scaling, void* scratch) {
  const int in_channels = shape.in.channels, out_channels = shape.out.channels;
  REQUIRE(shape.depth > 0 && in_channels % shape.depth == 0);
  const int groups = in_channels / shape.depth;
  REQUIRE(out_channels % groups == 0);
  const int in_bias = scaling.in_bias, kernel_bias = scaling.kernel_bias;
  REQUIRE(fits<T>(-in_bias) && fits<T>(-kernel_bias));
  REQUIRE(are_apart(out, shape.out.count(), in, shape.in.count()));
  use_scratch(scratch, shape.window.y.size * shape.window.x.size * in_channels);

  shape.out.each([&](int out_y, int out_x, int channel) {
    const int first_layer = channel / (out_channels / groups) * shape.depth;
    int64_t sum = bias ? bias[channel] : 0;
    shape.window.each_tap(shape.in, out_y, out_x, [&](int row, int column, int y, int x) {
      for (int layer = 0; layer < shape.depth; ++layer) {
        sum += (in[shape.in.index(y, x, first_layer + layer)] + in_bias) *
               (kernel[shape.kernel_index(channel, row, column, layer)] + kernel_bias);
      }
    });
    out[shape.out.index(out_y, out_x, channel)] = requantize<T>(
        sum, scaling.multipliers[channel], scaling.shifts[channel], scaling.out_zero_point);
  });
  return 0;
}

// Its kernel is [output channel][row][column][layer].
Convolution standard(Image in, Image out, Window window, int depth) {
  return {in, out, window, depth, [=](int channel, int row, int column, int layer) {
            return ((channel * window.y.size + row) * window.x.size + column) * depth + layer;
          }};
}

// Its kernel has the input's format, with one plane for each output channel.
Convolution depthwise(Image in, Image out, Window window) {
  REQUIRE(out.format == kChannelsLast);
  const Image kernel(window.y.size, window.x.size, out.channels, in.format);
  return {in, out, window, 1,
          [=](int channel, int row, int column, int) { return kernel.index(row, column, channel); }};
}

Quantization per_channel_scaling(const Image& out, int in_bias, const int* multipliers,
                                 const int* shifts, int out_zero_point) {
  return {in_bias, 0, std::vector(multipliers, multipliers + out.channels),
          std::vector(shifts, shifts + out.channels), out_zero_point};
}

Quantization per_tensor_scaling(const Image& out, int in_bias, int kernel_bias, int multiplier,
                                int shift, int out_zero_point) {
  REQUIRE(multiplier > 0);
  return {in_bias, kernel_bias, std::vector(out.channels, multiplier),
          std::vector(out.channels, shift), out_zero_point};
}

}  // namespace

int xa_nn_conv2d_getsize(int, int, int channels, int kernel_height, int kernel_width, int, int, int,
                         int, int, int, int, int, int, int, int, int, int) {
  return kernel_height * kernel_width * channels;
}

int xa_nn_conv1d_std_getsize(int kernel_height, int width, int channels, int) {
  return kernel_height * width * channels;
}

int xa_nn_conv2d_depthwise_getsize(int, int, int channels, int kernel_height, int kernel_width, int,
                                   int, int, int, int, int, int, int, int) {
  return kernel_height * kernel_width * channels;
}

int xa_nn_conv2d_per_chan_sym8sxasym8s(
    int8_t* out, const int8_t* in, const int8_t* kernel, const int* bias, int height, int width,
    int channels, int kernel_height, int kernel_width, int kernel_channels, int y_dilation,
    int x_dilation, int out_channels, int x_stride, int y_stride, int x_padding, int y_padding,
    int out_height, int out_width, int in_bias, int* multipliers, int* shifts, int out_zero_point,
    int out_format, void* scratch) {
  REQUIRE(y_dilation == 1 && x_dilation == 1);
  const Image image(height, width, channels, kChannelsLast);
  const Image result(out_height, out_width, out_channels, out_format);
  const Window window{{kernel_height, y_stride, y_padding}, {kernel_width, x_stride, x_padding}};
  return convolve(out, in, kernel, bias, standard(image, result, window, kernel_channels),
                  per_channel_scaling(result, in_bias, multipliers, shifts, out_zero_point),
                  scratch);
}

int xa_nn_conv2d_std_asym8uxasym8u(
    uint8_t* out, const uint8_t* in, const uint8_t* kernel, const int* bias, int height, int width,
    int channels, int kernel_height, int kernel_width, int out_channels, int x_stride, int y_stride,
    int x_padding, int y_padding, int out_height, int out_width, int in_bias, int kernel_bias,
    int multiplier, int shift, int out_zero_point, int out_format, void* scratch) {
  const Image image(height, width, channels, kChannelsLast);
  const Image result(out_height, out_width, out_channels, out_format);
  const Window window{{kernel_height, y_stride, y_padding}, {kernel_width, x_stride, x_padding}};
  REQUIRE(window.fits_in(image));
  REQUIRE(bias != nullptr && is_aligned(kernel, 4));
  return convolve(
      out, in, kernel, bias, standard(image, result, window, channels),
      per_tensor_scaling(result, in_bias, kernel_bias, multiplier, shift, out_zero_point), scratch);
}

// The window is as wide as the image, and slides down.
int xa_nn_conv1d_std_asym8uxasym8u(
    uint8_t* out, uint8_t* in, uint8_t* kernel, int* bias, int height, int width, int channels,
    int kernel_height, int out_channels, int stride, int padding, int out_height, int in_bias,
    int kernel_bias, int multiplier, int shift, int out_zero_point, int out_format, void* scratch) {
  REQUIRE(is_aligned(out, 8) && is_aligned(in, 8) && is_aligned(kernel, 8));
  REQUIRE(bias != nullptr && is_aligned(bias, 8));
  REQUIRE(stride <= kernel_height && kernel_height <= height);
  const Image image(height, width, channels, kChannelsLast);
  const Image result(out_height, 1, out_channels, out_format);
  const Window window{{kernel_height, stride, padding}, {width, 1, 0}};
  const int row_step = (width * channels + 3) / 4 * 4;  // each row of the kernel is padded
  const auto kernel_index = [=](int channel, int row, int column, int layer) {
    return (channel * kernel_height + row) * row_step + column * channels + layer;
  };
  return convolve(
      out, in, kernel, bias, {image, result, window, channels, kernel_index},
      per_tensor_scaling(result, in_bias, kernel_bias, multiplier, shift, out_zero_point), scratch);
}

int xa_nn_conv2d_depthwise_per_chan_sym8sxasym8s(
    int8_t* out, const int8_t* kernel, const int8_t* in, const int* bias, int height, int width,
    int channels, int kernel_height, int kernel_width, int per_channel, int x_stride, int y_stride,
    int x_padding, int y_padding, int out_height, int out_width, int in_bias,
    const int* multipliers, const int* shifts, int out_zero_point, int in_format, int out_format,
    void* scratch) {
  REQUIRE(bias != nullptr);
  const Image image(height, width, channels, in_format);
  const Image result(out_height, out_width, channels * per_channel, out_format);
  const Window window{{kernel_height, y_stride, y_padding}, {kernel_width, x_stride, x_padding}};
  return convolve(out, in, kernel, bias, depthwise(image, result, window),
                  per_channel_scaling(result, in_bias, multipliers, shifts, out_zero_point),
                  scratch);
}

int xa_nn_conv2d_depthwise_asym8uxasym8u(
    uint8_t* out, const uint8_t* kernel, const uint8_t* in, const int* bias, int height, int width,
    int channels, int kernel_height, int kernel_width, int per_channel, int x_stride, int y_stride,
    int x_padding, int y_padding, int out_height, int out_width, int in_bias, int kernel_bias,
    int multiplier, int shift, int out_zero_point, int in_format, int out_format, void* scratch) {
  REQUIRE(bias != nullptr);
  const Image image(height, width, channels, in_format);
  const Image result(out_height, out_width, channels * per_channel, out_format);
  const Window window{{kernel_height, y_stride, y_padding}, {kernel_width, x_stride, x_padding}};
  return convolve(
      out, in, kernel, bias, depthwise(image, result, window),
      per_tensor_scaling(result, in_bias, kernel_bias, multiplier, shift, out_zero_point), scratch);
}
