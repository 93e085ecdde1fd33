// In place of the header of Vision's library, which has these two functions.
#pragma once

using float32_t = float;

void vsoftmaxf(float* out, const float* in, int count);
void tensor_transposef(float* out, const int* out_shape, const float* in, const int* in_shape,
                       const int* order, int out_rank, int in_rank);
