// An image, and a window that slides over it.
#pragma once

#include "model.h"

namespace dsp {

constexpr int kChannelsLast = 0, kChannelsFirst = 1;

struct Image {
  Image(int height, int width, int channels, int format)
      : height(height), width(width), channels(channels), format(format) {
    REQUIRE(height > 0 && width > 0 && channels > 0);
    REQUIRE(format == kChannelsLast || format == kChannelsFirst);
  }

  int count() const { return height * width * channels; }

  int index(int y, int x, int channel) const {
    return format == kChannelsLast ? (y * width + x) * channels + channel
                                   : (channel * height + y) * width + x;
  }

  // Calls visit(y, x, channel) for every element.
  template <typename Visit>
  void each(Visit visit) const {
    for (int index = 0; index < count(); ++index) {
      visit(index / channels / width, index / channels % width, index % channels);
    }
  }

  int height, width, channels, format;
};

// The window along one axis. `padding` lies before the image; the output's size says what follows.
struct Slide {
  Slide(int size, int stride, int padding, int dilation = 1)
      : size(size), stride(stride), padding(padding), dilation(dilation) {
    REQUIRE(size > 0 && stride > 0 && padding >= 0 && dilation > 0);
  }

  int source(int out, int tap) const { return out * stride + tap * dilation - padding; }

  int size, stride, padding, dilation;
};

struct Window {
  bool fits_in(const Image& image) const { return y.size <= image.height && x.size <= image.width; }

  // Calls visit(row, column, y, x) for each tap of one output that is in the image, at y and x.
  template <typename Visit>
  void each_tap(const Image& image, int out_y, int out_x, Visit visit) const {
    for (int row = 0; row < y.size; ++row) {
      for (int column = 0; column < x.size; ++column) {
        const int in_y = y.source(out_y, row), in_x = x.source(out_x, column);
        if (0 <= in_y && in_y < image.height && 0 <= in_x && in_x < image.width) {
          visit(row, column, in_y, in_x);
        }
      }
    }
  }

  Slide y, x;
};

}  // namespace dsp
