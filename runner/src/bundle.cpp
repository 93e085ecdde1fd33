#include "bundle.h"

#include <executorch/runtime/core/exec_aten/util/scalar_type_util.h>
#include <executorch/runtime/core/exec_aten/util/tensor_dimension_limit.h>
#include <string.h>

#include <new>

#include "tensors.h"

namespace runner {
namespace {

using executorch::runtime::EValue;

// Field ids in ExecuTorch's bundled_program_schema.fbs.
constexpr unsigned kBundleSuites = 1, kBundleProgram = 2;
constexpr unsigned kSuiteMethod = 0, kSuiteCases = 1;
constexpr unsigned kCaseInputs = 0, kCaseExpected = 1;
constexpr unsigned kValueKind = 0, kValueContent = 1;
constexpr unsigned kTensorType = 0, kTensorSizes = 1, kTensorData = 2, kTensorDimOrder = 3;
constexpr unsigned kNumber = 0;

enum ValueKind { kTensor = 1, kInt, kBool, kDouble };

}  // namespace

bool Bundle::is_whole() const {
  // Offsets may share a target, so a small damaged file could describe endless cases.
  size_t budget = size();
  for (uint32_t suite = 0; suite < suite_count(); ++suite) {
    if (!method_name(suite) || !items(cases(suite), 4)) {
      return false;
    }
    for (uint32_t index = 0; index < case_count(suite); ++index) {
      const Case found = case_at(suite, index);
      for (const Values& values : {found.inputs, found.expected}) {
        if (!values.vector || values.count >= budget) {
          return false;
        }
        budget -= values.count + 1;
        for (uint32_t at = 0; at < values.count; ++at) {
          if (!is_whole_value(element(values.vector, at))) {
            return false;
          }
        }
      }
    }
  }
  const bool loses_suites = scalar(root(), kBundleSuites, 4) && !suites();
  return !loses_suites && child(root(), kBundleProgram) % 4 == 0;
}

bool Bundle::is_whole_value(Position value) const {
  const Position content = child(value, kValueContent);
  const uint64_t kind = scalar(value, kValueKind, 1);
  return content && (kind == kTensor ? is_whole_tensor(content) : kind > 0 && kind <= kDouble);
}

bool Bundle::is_whole_tensor(Position tensor) const {
  const auto type = static_cast<ScalarType>(scalar(tensor, kTensorType, 1));
  const Position sizes = child(tensor, kTensorSizes), data = child(tensor, kTensorData);
  const Position order = child(tensor, kTensorDimOrder);
  const uint32_t rank = length(sizes);
  if (!executorch::runtime::isValid(type) || !items(sizes, 4) || !items(data, 1) ||
      !items(order, 1) || length(order) != rank ||
      rank > executorch::runtime::kTensorDimensionLimit) {
    return false;
  }
  const size_t width = executorch::runtime::elementSize(type);
  uint64_t bytes = width;
  uint32_t ordered = 0;  // a bit for each dimension
  for (uint32_t dim = 0; dim < rank; ++dim) {
    const uint64_t extent = number(sizes + 4 + 4 * dim, 4), place = items(order, 1)[dim];
    if (extent > INT32_MAX || place >= rank || bytes > UINT32_MAX) {
      return false;
    }
    bytes *= extent;
    ordered |= 1u << place;
  }
  const bool is_aligned = bytes == 0 || (data + 4) % width == 0;
  return ordered == (1u << rank) - 1 && bytes <= length(data) && is_aligned;
}

Pte Bundle::program() const {
  const Position bytes = child(root(), kBundleProgram);
  return {items(bytes, 1), items(bytes, 1) ? length(bytes) : 0};
}

const char* Bundle::method_name(uint32_t suite) const {
  return text(child(element(suites(), suite), kSuiteMethod));
}

Bundle::Case Bundle::case_at(uint32_t suite, uint32_t index) const {
  const Position table = element(cases(suite), index);
  return {values_of(table, kCaseInputs), values_of(table, kCaseExpected)};
}

EValue Bundle::value(Values values, uint32_t index, Pool& pool) const {
  const Position table = element(values.vector, index), content = child(table, kValueContent);
  switch (scalar(table, kValueKind, 1)) {
    case kTensor: return tensor_at(content, pool);
    case kInt: return static_cast<int64_t>(scalar(content, kNumber, 8));
    case kBool: return scalar(content, kNumber, 1) != 0;
    default: {
      const uint64_t bits = scalar(content, kNumber, 8);
      double real;
      memcpy(&real, &bits, sizeof real);
      return real;
    }
  }
}

Tensor Bundle::tensor_at(Position tensor, Pool& pool) const {
  const Position listed = child(tensor, kTensorSizes);
  const uint32_t rank = length(listed);
  auto* sizes = pool.allocateList<TensorImpl::SizesType>(rank);
  auto* strides = pool.allocateList<TensorImpl::StridesType>(rank);
  auto* order = const_cast<uint8_t*>(items(child(tensor, kTensorDimOrder), 1));
  for (uint32_t at = rank, stride = 1; at-- > 0;) {
    const uint8_t dim = order[at];
    sizes[dim] = number(listed + 4 + 4 * dim, 4);
    strides[dim] = stride;
    stride *= sizes[dim];
  }
  const auto type = static_cast<ScalarType>(scalar(tensor, kTensorType, 1));
  auto* data = const_cast<uint8_t*>(items(child(tensor, kTensorData), 1));
  return Tensor(new (pool.allocateInstance<TensorImpl>())
                    TensorImpl(type, rank, sizes, data, order, strides));
}

Bundle::Position Bundle::suites() const { return child(root(), kBundleSuites); }

Bundle::Position Bundle::cases(uint32_t suite) const {
  return child(element(suites(), suite), kSuiteCases);
}

Bundle::Values Bundle::values_of(Position test_case, unsigned id) const {
  const Position vector = child(test_case, id);
  return {vector, length(vector)};
}

}  // namespace runner
