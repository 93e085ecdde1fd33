// Functions of two or three arrays, element by element.
#include <functional>

#include "model.h"

namespace {

using namespace dsp;

template <typename Function, typename Out, typename... In>
int combine(Function function, int count, Out* out, const In*... in) {
  REQUIRE(count > 0);
  for (int index = 0; index < count; ++index) {
    out[index] = function(in[index]...);
  }
  return 0;
}

template <typename T>
struct Operand {
  Operand(const T* data, const int* sizes) : data(data), shape(sizes, 4) {}

  const T* data;
  Shape shape;
};

template <typename Function, typename Out, typename... In>
int broadcast(Function function, Out* out, const int* sizes, Operand<In>... in) {
  const Shape shape(sizes, 4);
  for (int axis = 0; axis < 4; ++axis) {
    const int out_size = shape[axis], largest_in_size = std::max({in.shape[axis]...});
    REQUIRE(out_size == largest_in_size);
    for (const int in_size : {in.shape[axis]...}) {
      REQUIRE(in_size == 1 || in_size == out_size);
    }
  }
  for (int index = 0; index < shape.count(); ++index) {
    const Shape::Position position = shape.position(index);
    out[index] = function(in.data[in.shape.index(position)]...);
  }
  return 0;
}

// It has the sign of `b`, where fmod has that of `a`.
float floored_remainder(float a, float b) { return a - floorf(a / b) * b; }

float bounded(float x, float low, float high) { return fminf(fmaxf(x, low), high); }

int chosen(int a, int b, uint8_t takes_a) { return takes_a ? a : b; }

auto rounded_quotient(int mode) {
  REQUIRE(mode == 0 || mode == 1);
  return [=](float a, float b) { return mode == 0 ? truncf(a / b) : floorf(a / b); };
}

std::function<bool(float, float)> comparison(compare_ops_t relation) {
  switch (relation) {
    case COMPARE_GREATEREQUAL:
      return std::greater_equal();
    case COMPARE_GREATER:
      return std::greater();
    case COMPARE_LESSEREQUAL:
      return std::less_equal();
    case COMPARE_LESSER:
      return std::less();
    case COMPARE_EQUAL:
      return std::equal_to();
    case COMPARE_NOTEQUAL:
      return std::not_equal_to();
  }
  refuse("one of the six relations");
}

}  // namespace

// Defines a function of two float arrays, and its twin that broadcasts.
#define BINARY(plain, twin, function)                                                         \
  int plain(float* out, const float* a, const float* b, int count) {                          \
    return combine(function, count, out, a, b);                                                 \
  }                                                                                           \
  int twin(float* out, const int* shape, const float* a, const int* a_shape, const float* b,  \
           const int* b_shape) {                                                              \
    return broadcast(function, out, shape, Operand(a, a_shape), Operand(b, b_shape));         \
  }

BINARY(xa_nn_elm_add_f32xf32_f32, xa_nn_elm_add_broadcast_4D_f32xf32_f32, std::plus())
BINARY(xa_nn_elm_sub_f32xf32_f32, xa_nn_elm_sub_broadcast_4D_f32xf32_f32, std::minus())
BINARY(xa_nn_elm_mul_f32xf32_f32, xa_nn_elm_mul_broadcast_4D_f32xf32_f32, std::multiplies())
BINARY(xa_nn_elm_div_f32xf32_f32, xa_nn_elm_div_broadcast_4D_f32xf32_f32, std::divides())
BINARY(xa_nn_elm_max_f32xf32_f32, xa_nn_elm_max_4D_Bcast_f32xf32_f32, fmaxf)
BINARY(xa_nn_elm_min_f32xf32_f32, xa_nn_elm_min_4D_Bcast_f32xf32_f32, fminf)
BINARY(xa_nn_elm_fmod_f32xf32_f32, xa_nn_elm_fmod_broadcast_4D_f32xf32_f32, fmodf)
BINARY(xa_nn_elm_remainder_f32xf32_f32, xa_nn_elm_remainder_broadcast_4D_f32xf32_f32,
       floored_remainder)

int xa_nn_elm_div_mode_f32xf32_f32(float* out, const float* a, const float* b, int count,
                                   int mode) {
  return combine(rounded_quotient(mode), count, out, a, b);
}

int xa_nn_elm_div_mode_broadcast_4D_f32xf32_f32(float* out, const int* shape, const float* a,
                                                const int* a_shape, const float* b,
                                                const int* b_shape, int mode) {
  return broadcast(rounded_quotient(mode), out, shape, Operand(a, a_shape), Operand(b, b_shape));
}

int xa_nn_elm_compare_f32xf32_f32(int8_t* out, const float* a, const float* b, int count,
                                  compare_ops_t relation) {
  return combine(comparison(relation), count, out, a, b);
}

int xa_nn_elm_compare_broadcast_4D_f32xf32_f32(int8_t* out, const int* shape, const float* a,
                                               const int* a_shape, const float* b,
                                               const int* b_shape, compare_ops_t relation) {
  return broadcast(comparison(relation), out, shape, Operand(a, a_shape), Operand(b, b_shape));
}

int xa_nn_elm_clamp_f32xf32xf32_f32(float* out, const float* in, const float* low,
                                    const float* high, int count) {
  return combine(bounded, count, out, in, low, high);
}

int xa_nn_elm_clamp_broadcast_4D_f32Xf32xf32_f32(float* out, const int* shape, const float* in,
                                                 const int* in_shape, const float* low,
                                                 const int* low_shape, const float* high,
                                                 const int* high_shape) {
  return broadcast(bounded, out, shape, Operand(in, in_shape), Operand(low, low_shape),
                   Operand(high, high_shape));
}

int xa_nn_elm_select_32x32_32(int* out, const int* a, const int* b, const uint8_t* takes_a,
                              int count) {
  return combine(chosen, count, out, a, b, takes_a);
}

int xa_nn_elm_select_broadcast_4D_32x32_32(int* out, const int* shape, const int* a,
                                           const int* a_shape, const int* b, const int* b_shape,
                                           const uint8_t* takes_a, const int* takes_a_shape) {
  return broadcast(chosen, out, shape, Operand(a, a_shape), Operand(b, b_shape),
                   Operand(takes_a, takes_a_shape));
}

void xa_nn_elm_atan2_f32(float* out, const float* y, const float* x, int count) {
  combine(atan2f, count, out, y, x);
}

void xa_nn_elm_pow_f32(float* out, const float* base, const float* exponent, int count) {
  combine(powf, count, out, base, exponent);
}

int xa_nn_elm_logicaland_boolxbool_bool(int8_t* out, const int8_t* a, const int8_t* b, int count) {
  return combine(std::bit_and(), count, out, a, b);
}

int xa_nn_elm_logicalor_boolxbool_bool(int8_t* out, const int8_t* a, const int8_t* b, int count) {
  return combine(std::bit_or(), count, out, a, b);
}

int xa_nn_elm_logicalxor_boolxbool_bool(int8_t* out, const int8_t* a, const int8_t* b, int count) {
  return combine(std::bit_xor(), count, out, a, b);
}
