#pragma once

#include <executorch/runtime/core/exec_aten/exec_aten.h>

#include "fail.h"

namespace runner {

using executorch::aten::ScalarType;
using executorch::aten::Tensor;
using executorch::aten::TensorImpl;

// Calls `action` with the dtype's name in torch, and a one of its C++ type.
template <typename Action>
void with_dtype(ScalarType type, Action action) {
  switch (type) {
    case ScalarType::Bool: return action("bool", true);
    case ScalarType::Char: return action("int8", int8_t{1});
    case ScalarType::Short: return action("int16", int16_t{1});
    case ScalarType::Int: return action("int32", int32_t{1});
    case ScalarType::Long: return action("int64", int64_t{1});
    case ScalarType::Byte: return action("uint8", uint8_t{1});
    case ScalarType::UInt16: return action("uint16", uint16_t{1});
    case ScalarType::UInt32: return action("uint32", uint32_t{1});
    case ScalarType::UInt64: return action("uint64", uint64_t{1});
    case ScalarType::Half: return action("float16", executorch::aten::Half(1.0f));
    case ScalarType::BFloat16: return action("bfloat16", executorch::aten::BFloat16(1.0f));
    case ScalarType::Float: return action("float32", 1.0f);
    case ScalarType::Double: return action("float64", 1.0);
    default: fail("the runner does not handle the dtype %d", static_cast<int>(type));
  }
}

// The element that torch's flatten() puts at `index`, whatever the memory format.
template <typename T>
T element(const Tensor& tensor, size_t index) {
  size_t offset = 0;
  for (ssize_t dim = tensor.dim() - 1; dim >= 0; --dim) {
    offset += index % tensor.size(dim) * tensor.strides()[dim];
    index /= tensor.size(dim);
  }
  return tensor.const_data_ptr<T>()[offset];
}

}  // namespace runner
