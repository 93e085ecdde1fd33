// The functions that HiFi's operators call. `gen-ci audit --compile hifi` holds these declarations
// against the real ones, so this file takes compare_ops_t from whoever includes it.
//
// A `bias` of an input is added to each element, so it is the zero point negated. Relu, quantize,
// dequantize and every output take the zero point itself.
#pragma once

#include <stdint.h>

// clang-format off
extern "C" {

// elementwise.cpp: arrays of one length
int xa_nn_elm_add_f32xf32_f32(float* out, const float* a, const float* b, int count);
int xa_nn_elm_sub_f32xf32_f32(float* out, const float* a, const float* b, int count);
int xa_nn_elm_mul_f32xf32_f32(float* out, const float* a, const float* b, int count);
int xa_nn_elm_div_f32xf32_f32(float* out, const float* a, const float* b, int count);
int xa_nn_elm_max_f32xf32_f32(float* out, const float* a, const float* b, int count);
int xa_nn_elm_min_f32xf32_f32(float* out, const float* a, const float* b, int count);
int xa_nn_elm_fmod_f32xf32_f32(float* out, const float* a, const float* b, int count);
int xa_nn_elm_remainder_f32xf32_f32(float* out, const float* a, const float* b, int count);
int xa_nn_elm_div_mode_f32xf32_f32(float* out, const float* a, const float* b, int count, int mode);
void xa_nn_elm_atan2_f32(float* out, const float* y, const float* x, int count);
void xa_nn_elm_pow_f32(float* out, const float* base, const float* exponent, int count);
int xa_nn_elm_logicaland_boolxbool_bool(int8_t* out, const int8_t* a, const int8_t* b, int count);
int xa_nn_elm_logicalor_boolxbool_bool(int8_t* out, const int8_t* a, const int8_t* b, int count);
int xa_nn_elm_logicalxor_boolxbool_bool(int8_t* out, const int8_t* a, const int8_t* b, int count);
int xa_nn_elm_compare_f32xf32_f32(
    int8_t* out, const float* a, const float* b, int count, compare_ops_t relation);
int xa_nn_elm_clamp_f32xf32xf32_f32(
    float* out, const float* in, const float* low, const float* high, int count);
int xa_nn_elm_select_32x32_32(
    int* out, const int* a, const int* b, const uint8_t* takes_a, int count);

// elementwise.cpp: shapes of four dimensions, which broadcast
int xa_nn_elm_add_broadcast_4D_f32xf32_f32(float* out, const int* shape,
    const float* a, const int* a_shape, const float* b, const int* b_shape);
int xa_nn_elm_sub_broadcast_4D_f32xf32_f32(float* out, const int* shape,
    const float* a, const int* a_shape, const float* b, const int* b_shape);
int xa_nn_elm_mul_broadcast_4D_f32xf32_f32(float* out, const int* shape,
    const float* a, const int* a_shape, const float* b, const int* b_shape);
int xa_nn_elm_div_broadcast_4D_f32xf32_f32(float* out, const int* shape,
    const float* a, const int* a_shape, const float* b, const int* b_shape);
int xa_nn_elm_max_4D_Bcast_f32xf32_f32(float* out, const int* shape,
    const float* a, const int* a_shape, const float* b, const int* b_shape);
int xa_nn_elm_min_4D_Bcast_f32xf32_f32(float* out, const int* shape,
    const float* a, const int* a_shape, const float* b, const int* b_shape);
int xa_nn_elm_fmod_broadcast_4D_f32xf32_f32(float* out, const int* shape,
    const float* a, const int* a_shape, const float* b, const int* b_shape);
int xa_nn_elm_remainder_broadcast_4D_f32xf32_f32(float* out, const int* shape,
    const float* a, const int* a_shape, const float* b, const int* b_shape);
int xa_nn_elm_div_mode_broadcast_4D_f32xf32_f32(float* out, const int* shape,
    const float* a, const int* a_shape, const float* b, const int* b_shape, int mode);
int xa_nn_elm_compare_broadcast_4D_f32xf32_f32(int8_t* out, const int* shape,
    const float* a, const int* a_shape, const float* b, const int* b_shape, compare_ops_t relation);
int xa_nn_elm_clamp_broadcast_4D_f32Xf32xf32_f32(float* out, const int* shape,
    const float* in, const int* in_shape, const float* low, const int* low_shape,
    const float* high, const int* high_shape);
int xa_nn_elm_select_broadcast_4D_32x32_32(int* out, const int* shape,
    const int* a, const int* a_shape, const int* b, const int* b_shape,
    const uint8_t* takes_a, const int* takes_a_shape);

// activations.cpp
int xa_nn_elm_rsqrt_f32_f32(float* out, const float* in, int count);
int xa_nn_vec_sigmoid_f32_f32(float* out, const float* in, int count);
int xa_nn_vec_tanh_f32_f32(float* out, const float* in, int count);
int xa_nn_vec_softmax_f32_f32(float* out, const float* in, int count);
int xa_nn_vec_activation_min_max_f32_f32(
    float* out, const float* in, float low, float high, int count);
int xa_nn_vec_relu_asym8s_asym8s(int8_t* out, const int8_t* in, int in_zero_point,
    int multiplier, int shift, int out_zero_point, int low, int high, int count);
int xa_nn_vec_relu_asym8u_asym8u(uint8_t* out, const uint8_t* in, int in_zero_point,
    int multiplier, int shift, int out_zero_point, int low, int high, int count);
int xa_nn_elm_quantize_f32_asym8s(
    int8_t* out, const float* in, float scale, int zero_point, int count);
int xa_nn_elm_dequantize_asym8s_f32(
    float* out, const int8_t* in, int zero_point, float scale, int count);

// shapes.cpp
int xa_nn_memset_f32_f32(float* out, float value, int count);
int xa_nn_broadcast_8_8(
    int8_t* out, const int* out_shape, const int8_t* in, const int* in_shape, int rank);
int xa_nn_broadcast_32_32(
    int* out, const int* out_shape, const int* in, const int* in_shape, int rank);
int xa_nn_transpose_8_8(int8_t* out, const int* out_shape, const int8_t* in, const int* in_shape,
    const int* order, int out_rank, int in_rank);
int xa_nn_transpose_32_32(int* out, const int* out_shape, const int* in, const int* in_shape,
    const int* order, int out_rank, int in_rank);
int xa_nn_concat_32_32(int* out, const int* out_shape, const int** ins, const int* const* in_shapes,
    int out_rank, int count, int in_rank, int axis);
int xa_nn_reduce_getsize_nhwc(
    int precision, const int* in_shape, int in_rank, const int* axes, int axis_count, int kind);
int xa_nn_reduce_mean_4D_f32_f32(float* out, const int* out_shape, const float* in,
    const int* in_shape, const int* axes, int out_rank, int in_rank, int axis_count, void* scratch);

// products.cpp
int xa_nn_matmul_f32xf32_f32(
    float* out, const float* matrix, const float* vectors, const float* bias,
    int rows, int columns, int row_step, int count, int vector_step,
    int out_vector_step, int out_row_step);
int xa_nn_matmul_asym8sxasym8s_asym8s(
    int8_t* out, const int8_t* matrix, const int8_t* vectors, const int* bias,
    int rows, int columns, int row_step, int count, int vector_step,
    int out_vector_step, int out_row_step,
    int matrix_bias, int vector_bias, int multiplier, int shift, int out_zero_point);
int xa_nn_matmul_asym8uxasym8u_asym8u(
    uint8_t* out, const uint8_t* matrix, const uint8_t* vectors, const int* bias,
    int rows, int columns, int row_step, int count, int vector_step,
    int out_vector_step, int out_row_step,
    int matrix_bias, int vector_bias, int multiplier, int shift, int out_zero_point);
int xa_nn_fully_connected_asym8sxasym8s_asym8s(
    int8_t* out, const int8_t* weights, const int8_t* in, const int* bias, int inputs, int outputs,
    int in_bias, int weight_bias, int multiplier, int shift, int out_zero_point);
int xa_nn_fully_connected_asym8uxasym8u_asym8u(
    uint8_t* out, const uint8_t* weights, const uint8_t* in, const int* bias, int inputs,
    int outputs, int in_bias, int weight_bias, int multiplier, int shift, int out_zero_point);

// convolutions.cpp. A format is 0 if channels come last, and 1 if they come first.
int xa_nn_conv2d_getsize(
    int height, int width, int channels, int kernel_height, int kernel_width, int kernel_channels,
    int y_dilation, int x_dilation, int y_stride, int y_padding, int x_stride, int x_padding,
    int out_height, int out_width, int out_channels,
    int in_precision, int kernel_precision, int out_format);
int xa_nn_conv2d_per_chan_sym8sxasym8s(
    int8_t* out, const int8_t* in, const int8_t* kernel, const int* bias,
    int height, int width, int channels, int kernel_height, int kernel_width, int kernel_channels,
    int y_dilation, int x_dilation, int out_channels,
    int x_stride, int y_stride, int x_padding, int y_padding, int out_height, int out_width,
    int in_bias, int* multipliers, int* shifts, int out_zero_point, int out_format, void* scratch);
int xa_nn_conv2d_std_asym8uxasym8u(
    uint8_t* out, const uint8_t* in, const uint8_t* kernel, const int* bias,
    int height, int width, int channels, int kernel_height, int kernel_width, int out_channels,
    int x_stride, int y_stride, int x_padding, int y_padding, int out_height, int out_width,
    int in_bias, int kernel_bias, int multiplier, int shift, int out_zero_point,
    int out_format, void* scratch);
int xa_nn_conv1d_std_getsize(int kernel_height, int width, int channels, int precision);
int xa_nn_conv1d_std_asym8uxasym8u(
    uint8_t* out, uint8_t* in, uint8_t* kernel, int* bias,
    int height, int width, int channels, int kernel_height, int out_channels,
    int stride, int padding, int out_height,
    int in_bias, int kernel_bias, int multiplier, int shift, int out_zero_point,
    int out_format, void* scratch);
int xa_nn_conv2d_depthwise_getsize(
    int height, int width, int channels, int kernel_height, int kernel_width, int per_channel,
    int x_stride, int y_stride, int x_padding, int y_padding, int out_height, int out_width,
    int precision, int in_format);
int xa_nn_conv2d_depthwise_per_chan_sym8sxasym8s(
    int8_t* out, const int8_t* kernel, const int8_t* in, const int* bias,
    int height, int width, int channels, int kernel_height, int kernel_width, int per_channel,
    int x_stride, int y_stride, int x_padding, int y_padding, int out_height, int out_width,
    int in_bias, const int* multipliers, const int* shifts, int out_zero_point,
    int in_format, int out_format, void* scratch);
int xa_nn_conv2d_depthwise_asym8uxasym8u(
    uint8_t* out, const uint8_t* kernel, const uint8_t* in, const int* bias,
    int height, int width, int channels, int kernel_height, int kernel_width, int per_channel,
    int x_stride, int y_stride, int x_padding, int y_padding, int out_height, int out_width,
    int in_bias, int kernel_bias, int multiplier, int shift, int out_zero_point,
    int in_format, int out_format, void* scratch);

// pooling.cpp
int xa_nn_maxpool_getsize(
    int channels, int in_precision, int out_precision, int height, int width,
    int kernel_height, int kernel_width, int x_stride, int y_stride, int x_padding, int y_padding,
    int out_height, int out_width, int in_format, int out_format);
int xa_nn_maxpool_8(int8_t* out, const int8_t* in, int height, int width, int channels,
    int kernel_height, int kernel_width, int x_stride, int y_stride, int x_padding, int y_padding,
    int out_height, int out_width, int in_format, int out_format, void* scratch);
int xa_nn_maxpool_asym8(uint8_t* out, const uint8_t* in, int height, int width, int channels,
    int kernel_height, int kernel_width, int x_stride, int y_stride, int x_padding, int y_padding,
    int out_height, int out_width, int in_format, int out_format, void* scratch);
int xa_nn_im2row_quantized(const int8_t* in, int zero_point, int channels, int height, int width,
    int out_height, int out_width, int kernel_height, int kernel_width,
    int y_padding, int x_padding, int y_stride, int x_stride, int y_dilation, int x_dilation,
    int8_t* out, int has_channels_last);

}  // extern "C"
// clang-format on

#if __has_include(<nnlib_additions.h>)  // the models that the repository brings
#include <nnlib_additions.h>
#endif
