// Functions of one array.
#include "model.h"

namespace {

using namespace dsp;

template <typename Out, typename In, typename Function>
int map(Out* out, const In* in, int count, Function function) {
  REQUIRE(count > 0);
  std::transform(in, in + count, out, function);
  return 0;
}

template <typename Out, typename In, typename Function>
int map_apart(Out* out, const In* in, int count, Function function) {
  REQUIRE(are_apart(out, count, in, count));
  return map(out, in, count, function);
}

// Only `low` rectifies: a caller that wants max(x, 0) gives the output's zero point there.
template <typename T>
int relu(T* out, const T* in, int in_zero_point, int multiplier, int shift, int out_zero_point,
         int low, int high, int count) {
  REQUIRE(fits<T>(in_zero_point));
  REQUIRE(fits<T>(low) && fits<T>(high) && low < high);
  return map_apart(out, in, count, [=](T x) {
    const T y = requantize<T>(x - in_zero_point, multiplier, shift, out_zero_point);
    return std::clamp<T>(y, low, high);
  });
}

}  // namespace

int xa_nn_elm_rsqrt_f32_f32(float* out, const float* in, int count) {
  return map(out, in, count, [](float x) { return 1 / sqrtf(x); });
}

int xa_nn_vec_sigmoid_f32_f32(float* out, const float* in, int count) {
  return map_apart(out, in, count, [](float x) { return 1 / (1 + expf(-x)); });
}

int xa_nn_vec_tanh_f32_f32(float* out, const float* in, int count) {
  return map_apart(out, in, count, tanhf);
}

int xa_nn_vec_softmax_f32_f32(float* out, const float* in, int count) {
  REQUIRE(count > 0);
  const double largest = *std::max_element(in, in + count);
  double sum = 0;
  for (int index = 0; index < count; ++index) {
    sum += exp(in[index] - largest);
  }
  return map_apart(out, in, count, [=](float x) { return exp(x - largest) / sum; });
}

int xa_nn_vec_activation_min_max_f32_f32(float* out, const float* in, float low, float high,
                                         int count) {
  return map(out, in, count, [=](float x) { return fmaxf(low, fminf(x, high)); });
}

int xa_nn_vec_relu_asym8s_asym8s(int8_t* out, const int8_t* in, int in_zero_point, int multiplier,
                                 int shift, int out_zero_point, int low, int high, int count) {
  return relu(out, in, in_zero_point, multiplier, shift, out_zero_point, low, high, count);
}

int xa_nn_vec_relu_asym8u_asym8u(uint8_t* out, const uint8_t* in, int in_zero_point, int multiplier,
                                 int shift, int out_zero_point, int low, int high, int count) {
  return relu(out, in, in_zero_point, multiplier, shift, out_zero_point, low, high, count);
}

int xa_nn_elm_quantize_f32_asym8s(int8_t* out, const float* in, float scale, int zero_point,
                                  int count) {
  REQUIRE(scale != 0 && isfinite(scale));
  REQUIRE(fits<int8_t>(zero_point));
  return map_apart(out, in, count, [=](float x) {
    return fminf(fmaxf(roundf(x / scale) + zero_point, INT8_MIN), INT8_MAX);
  });
}

int xa_nn_elm_dequantize_asym8s_f32(float* out, const int8_t* in, int zero_point, float scale,
                                    int count) {
  REQUIRE(fits<int8_t>(zero_point));
  return map_apart(out, in, count, [=](int8_t x) { return (x - zero_point) * scale; });
}
