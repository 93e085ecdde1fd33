#include "model.h"

int xa_nn_repository_double(float* out, const float* in, int count) {
  REQUIRE(count > 0);
  std::transform(in, in + count, out, [](float x) { return 2 * x; });
  return 0;
}
