#pragma once

#include <executorch/runtime/core/exec_aten/exec_aten.h>

namespace runner {

struct Tolerance {
  // A float may be off by `absolute + relative * |expected|`. The defaults are ExecuTorch's.
  double relative = 1e-5;
  double absolute = 1e-8;
  // An integer of 8 or 16 bits may be off by this much. Wider ones are indices and counts.
  double steps = 0;
};

// How an output differs from what its case expects.
class Difference {
 public:
  Difference(const executorch::aten::Tensor& actual, const executorch::aten::Tensor& expected,
             const Tolerance& tolerance);

  bool exists() const { return !has_same_type_ || count_ > 0; }
  // Prints the rest of a line.
  void print() const;

 private:
  executorch::aten::Tensor actual_, expected_;
  bool has_same_type_;
  size_t count_ = 0;
  size_t first_ = 0;  // in the order of torch's flatten()
  double largest_ = 0;
};

}  // namespace runner
