// Functions that fill, move or reduce the elements of an array of several dimensions.
#include "model.h"

namespace {

using namespace dsp;

template <typename T>
int broadcast(T* out, const int* out_sizes, const T* in, const int* in_sizes, int rank) {
  REQUIRE(1 <= rank && rank <= 8);
  const Shape out_shape(out_sizes, rank), in_shape(in_sizes, rank);
  for (int axis = 0; axis < rank; ++axis) {
    REQUIRE(in_shape[axis] == 1 || in_shape[axis] == out_shape[axis]);
  }
  for (int index = 0; index < out_shape.count(); ++index) {
    out[index] = in[in_shape.index(out_shape.position(index))];
  }
  return 0;
}

template <typename T>
int transpose(T* out, const int* out_sizes, const T* in, const int* in_sizes, const int* order,
              int out_rank, int in_rank) {
  REQUIRE(1 <= in_rank && in_rank <= 5 && out_rank == in_rank);
  const Shape out_shape(out_sizes, out_rank), in_shape(in_sizes, in_rank);
  for (int axis = 0; axis < in_rank; ++axis) {
    REQUIRE(std::count(order, order + in_rank, axis) == 1);
  }
  for (int axis = 0; axis < in_rank; ++axis) {
    REQUIRE(out_shape[axis] == in_shape[order[axis]]);
  }
  REQUIRE(are_apart(out, out_shape.count(), in, in_shape.count()));
  for (int index = 0; index < out_shape.count(); ++index) {
    const Shape::Position to = out_shape.position(index);
    Shape::Position from(in_rank);
    for (int axis = 0; axis < in_rank; ++axis) {
      from[order[axis]] = to[axis];
    }
    out[index] = in[in_shape.index(from)];
  }
  return 0;
}

// The input's shape, with a 1 for each of the axes.
Shape reduced(const int* in_sizes, int in_rank, const int* axes, int axis_count) {
  REQUIRE(1 <= in_rank && in_rank <= 4);
  REQUIRE(0 <= axis_count && axis_count <= 4);
  std::vector<int> sizes(in_sizes, in_sizes + in_rank);
  for (const int axis : std::vector(axes, axes + axis_count)) {
    REQUIRE(0 <= axis && axis < in_rank);
    sizes[axis] = 1;
  }
  return {sizes.data(), in_rank};
}

}  // namespace

int xa_nn_memset_f32_f32(float* out, float value, int count) {
  REQUIRE(count > 0);
  std::fill_n(out, count, value);
  return 0;
}

int xa_nn_broadcast_8_8(int8_t* out, const int* out_shape, const int8_t* in, const int* in_shape,
                        int rank) {
  return broadcast(out, out_shape, in, in_shape, rank);
}

int xa_nn_broadcast_32_32(int* out, const int* out_shape, const int* in, const int* in_shape,
                          int rank) {
  return broadcast(out, out_shape, in, in_shape, rank);
}

int xa_nn_transpose_8_8(int8_t* out, const int* out_shape, const int8_t* in, const int* in_shape,
                        const int* order, int out_rank, int in_rank) {
  return transpose(out, out_shape, in, in_shape, order, out_rank, in_rank);
}

int xa_nn_transpose_32_32(int* out, const int* out_shape, const int* in, const int* in_shape,
                          const int* order, int out_rank, int in_rank) {
  return transpose(out, out_shape, in, in_shape, order, out_rank, in_rank);
}

int xa_nn_concat_32_32(int* out, const int* out_sizes, const int** ins, const int* const* in_sizes,
                       int out_rank, int count, int in_rank, int axis) {
  REQUIRE(1 <= out_rank && out_rank <= 6 && in_rank == out_rank);
  REQUIRE(1 <= count && count <= 10);
  REQUIRE(-out_rank <= axis && axis < out_rank);
  axis = (axis + out_rank) % out_rank;
  const Shape out_shape(out_sizes, out_rank);
  int joined = 0;
  for (int part = 0; part < count; ++part) {
    const Shape in_shape(in_sizes[part], in_rank);
    for (int other = 0; other < in_rank; ++other) {
      REQUIRE(other == axis || in_shape[other] == out_shape[other]);
    }
    for (int index = 0; index < in_shape.count(); ++index) {
      Shape::Position position = in_shape.position(index);
      position[axis] += joined;
      out[out_shape.index(position)] = ins[part][index];
    }
    joined += in_shape[axis];
  }
  REQUIRE(joined == out_shape[axis]);
  return 0;
}

int xa_nn_reduce_getsize_nhwc(int, const int* in_shape, int in_rank, const int* axes,
                              int axis_count, int kind) {
  REQUIRE(kind == REDUCE_MAX || kind == REDUCE_MEAN);
  return reduced(in_shape, in_rank, axes, axis_count).count();
}

int xa_nn_reduce_mean_4D_f32_f32(float* out, const int* out_sizes, const float* in,
                                 const int* in_sizes, const int* axes, int out_rank, int in_rank,
                                 int axis_count, void* scratch) {
  REQUIRE(1 <= out_rank && out_rank <= 4);
  const Shape kept = reduced(in_sizes, in_rank, axes, axis_count);
  const Shape in_shape(in_sizes, in_rank), out_shape(out_sizes, out_rank);
  REQUIRE(out_shape.count() == kept.count());
  use_scratch(scratch, kept.count());
  std::vector<double> sums(kept.count());
  for (int index = 0; index < in_shape.count(); ++index) {
    sums[kept.index(in_shape.position(index))] += in[index];
  }
  for (int index = 0; index < kept.count(); ++index) {
    out[index] = sums[index] / (in_shape.count() / kept.count());
  }
  return 0;
}
