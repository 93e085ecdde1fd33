// The Cadence backend's memory planning lays some results over their operands, and then calls
// these in place of the copy. They do nothing, so a wrong plan gives a wrong result.

#include <executorch/runtime/kernel/kernel_includes.h>

#include <optional>

namespace runner::native {

using executorch::aten::Tensor;
using executorch::aten::TensorList;
using Context = executorch::runtime::KernelRuntimeContext;
using Bound = std::optional<int64_t>;

Tensor& cat_nop_out(Context&, TensorList, int64_t, Tensor& out) { return out; }

Tensor& select_nop_out(Context&, const Tensor&, int64_t, int64_t, Tensor& out) { return out; }

Tensor& slice_nop_out(Context&, const Tensor&, int64_t, Bound, Bound, int64_t, Tensor& out) {
  return out;
}

}  // namespace runner::native
