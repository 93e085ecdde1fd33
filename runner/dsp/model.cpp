#include "model.h"

#include <stdio.h>
#include <stdlib.h>

namespace dsp {

void refuse(const char* condition) {
  fprintf(stderr, "ERROR: the library refuses this call: it requires %s\n", condition);
  abort();  // at which ASan prints the stack
}

void use_scratch(void* scratch, int bytes) {
  REQUIRE(scratch && is_aligned(scratch, 8));
  memset(scratch, 0xA5, bytes);
}

Shape::Shape(const int* sizes, int rank) : sizes_(sizes, sizes + rank) {
  for (const int size_of_a_dimension : sizes_) {
    REQUIRE(size_of_a_dimension > 0);
  }
}

int Shape::count() const {
  int count = 1;
  for (const int size : sizes_) {
    count *= size;
  }
  return count;
}

Shape::Position Shape::position(int index) const {
  Position position(rank());
  for (int axis = rank() - 1; axis >= 0; --axis) {
    position[axis] = index % sizes_[axis];
    index /= sizes_[axis];
  }
  return position;
}

int Shape::index(const Position& position) const {
  int index = 0;
  for (int axis = 0; axis < rank(); ++axis) {
    index = index * sizes_[axis] + (sizes_[axis] == 1 ? 0 : position[axis]);
  }
  return index;
}

}  // namespace dsp
