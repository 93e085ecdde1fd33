// A matrix times each of several vectors.
#include "model.h"

namespace {

using namespace dsp;

struct Layout {
  int rows, columns, row_step;        // of the matrix
  int count, vector_step;             // of the vectors
  int out_vector_step, out_row_step;  // of the output
};

// `Sum` is wide enough not to overflow, and `finish` makes an output of it.
template <typename Sum, typename T, typename Bias, typename Finish>
int multiply(T* out, const T* matrix, const T* vectors, const Bias* bias, Layout layout,
             Sum matrix_bias, Sum vector_bias, Finish finish) {
  const auto [rows, columns, row_step, count, vector_step, out_vector_step, out_row_step] = layout;
  REQUIRE(rows > 0 && columns > 0 && count > 0);
  REQUIRE(row_step >= columns);
  REQUIRE(vector_step != 0 && out_vector_step != 0 && out_row_step != 0);
  REQUIRE(are_apart(out, 1, matrix, rows * columns) && are_apart(out, 1, vectors, columns));
  for (int vector = 0; vector < count; ++vector) {
    for (int row = 0; row < rows; ++row) {
      Sum sum = bias ? bias[row] : 0;
      for (int column = 0; column < columns; ++column) {
        sum += (matrix[row * row_step + column] + matrix_bias) *
               (vectors[vector * vector_step + column] + vector_bias);
      }
      out[vector * out_vector_step + row * out_row_step] = finish(sum);
    }
  }
  return 0;
}

template <typename T>
int multiply_quantized(T* out, const T* matrix, const T* vectors, const int* bias, Layout layout,
                       int matrix_bias, int vector_bias, int multiplier, int shift,
                       int out_zero_point) {
  REQUIRE(fits<T>(-matrix_bias) && fits<T>(-vector_bias));
  REQUIRE(multiplier > 0);
  return multiply<int64_t>(
      out, matrix, vectors, bias, layout, matrix_bias, vector_bias,
      [=](int64_t sum) { return requantize<T>(sum, multiplier, shift, out_zero_point); });
}

}  // namespace

int xa_nn_matmul_f32xf32_f32(float* out, const float* matrix, const float* vectors,
                             const float* bias, int rows, int columns, int row_step, int count,
                             int vector_step, int out_vector_step, int out_row_step) {
  const Layout layout{rows, columns, row_step, count, vector_step, out_vector_step, out_row_step};
  return multiply<double>(out, matrix, vectors, bias, layout, 0, 0, [](double sum) { return sum; });
}

// Defines both functions for one type.
#define QUANTIZED(T, matmul, fully_connected)                                                      \
  int matmul(T* out, const T* matrix, const T* vectors, const int* bias, int rows, int columns,    \
             int row_step, int count, int vector_step, int out_vector_step, int out_row_step,      \
             int matrix_bias, int vector_bias, int multiplier, int shift, int out_zero_point) {    \
    return multiply_quantized(                                                                     \
        out, matrix, vectors, bias,                                                                \
        {rows, columns, row_step, count, vector_step, out_vector_step, out_row_step}, matrix_bias, \
        vector_bias, multiplier, shift, out_zero_point);                                           \
  }                                                                                                \
  int fully_connected(T* out, const T* weights, const T* in, const int* bias, int inputs,          \
                      int outputs, int in_bias, int weight_bias, int multiplier, int shift,        \
                      int out_zero_point) {                                                        \
    REQUIRE(bias != nullptr);                                                                      \
    return multiply_quantized(out, weights, in, bias, {outputs, inputs, inputs, 1, 1, 1, 1},       \
                              weight_bias, in_bias, multiplier, shift, out_zero_point);            \
  }

QUANTIZED(int8_t, xa_nn_matmul_asym8sxasym8s_asym8s, xa_nn_fully_connected_asym8sxasym8s_asym8s)
QUANTIZED(uint8_t, xa_nn_matmul_asym8uxasym8u_asym8u, xa_nn_fully_connected_asym8uxasym8u_asym8u)
