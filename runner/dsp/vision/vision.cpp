// What Vision's softmax calls. The two library functions mean the same as nnlib's.
#include "../model.h"
#include "idma.h"
#include "include/api.h"

namespace {

struct Copy {
  char* to;
  const char* from;
  int bytes;
};

std::vector<Copy>& pending_on(int channel) {
  static std::vector<Copy> pending[2];
  REQUIRE(channel == 0 || channel == 1);
  return pending[channel];
}

}  // namespace

void vsoftmaxf(float* out, const float* in, int count) {
  xa_nn_vec_softmax_f32_f32(out, in, count);
}

void tensor_transposef(float* out, const int* out_shape, const float* in, const int* in_shape,
                       const int* order, int out_rank, int in_rank) {
  xa_nn_transpose_32_32(reinterpret_cast<int*>(out), out_shape, reinterpret_cast<const int*>(in),
                        in_shape, order, out_rank, in_rank);
}

void idma_copy_2d_desc(int channel, void* to, const void* from, int row_bytes, int, int rows,
                       int from_step, int to_step) {
  for (int row = 0; row < rows; ++row) {
    pending_on(channel).push_back({static_cast<char*>(to) + row * to_step,
                                   static_cast<const char*>(from) + row * from_step, row_bytes});
  }
}

void IDMA_HW_WAIT_ALL(int channel) {
  for (const Copy& copy : pending_on(channel)) {
    memcpy(copy.to, copy.from, copy.bytes);
  }
  pending_on(channel).clear();
}
