#include "values.h"

#include <stdio.h>
#include <string.h>

#include <type_traits>

#include "fail.h"

namespace runner {
namespace {

using executorch::aten::ScalarType;
using executorch::aten::Tensor;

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

// With 9 digits a float reads back unchanged, and with 17 a double.
void print_real(double value, int digits) {
  char text[32];
  snprintf(text, sizeof text, "%.*g", digits, value);
  const bool looks_whole = text[strspn(text, "-0123456789")] == '\0';
  printf("%s%s\n", text, looks_whole ? ".0" : "");
}

template <typename T>
void print_element(size_t index, T value) {
  printf("  [%lu] ", static_cast<unsigned long>(index));  // not every C library has %zu
  if constexpr (std::is_unsigned_v<T>) {
    printf("%llu\n", static_cast<unsigned long long>(value));
  } else if constexpr (std::is_integral_v<T>) {
    printf("%lld\n", static_cast<long long>(value));
  } else if constexpr (std::is_same_v<T, double>) {
    print_real(value, 17);
  } else {
    print_real(static_cast<float>(value), 9);
  }
}

// Where the element that torch's flatten() puts at `index` lies, whatever the memory format.
size_t offset_of(const Tensor& tensor, size_t index) {
  size_t offset = 0;
  for (ssize_t dim = tensor.dim() - 1; dim >= 0; --dim) {
    offset += index % tensor.size(dim) * tensor.strides()[dim];
    index /= tensor.size(dim);
  }
  return offset;
}

void print_tensor(const Tensor& tensor) {
  with_dtype(tensor.scalar_type(), [&](const char* name, auto one) {
    printf("%s [", name);
    for (ssize_t dim = 0; dim < tensor.dim(); ++dim) {
      printf("%s%ld", dim ? ", " : "", static_cast<long>(tensor.size(dim)));
    }
    puts("]");
    const auto* elements = tensor.const_data_ptr<decltype(one)>();
    for (ssize_t index = 0; index < tensor.numel(); ++index) {
      print_element(index, elements[offset_of(tensor, index)]);
    }
  });
}

template <typename T>
void print_scalar(const char* dtype, T value) {
  printf("%s []\n", dtype);
  print_element(0, value);
}

}  // namespace

void fill_with_ones(ScalarType type, void* data, size_t bytes) {
  with_dtype(type, [&](const char*, auto one) {
    auto* elements = static_cast<decltype(one)*>(data);
    for (size_t index = 0; index < bytes / sizeof one; ++index) {
      elements[index] = one;
    }
  });
}

void print_output(size_t index, const executorch::runtime::EValue& value) {
  printf("output %lu: ", static_cast<unsigned long>(index));
  if (value.isTensor()) {
    print_tensor(value.toTensor());
  } else if (value.isInt()) {
    print_scalar("int64", value.toInt());
  } else if (value.isDouble()) {
    print_scalar("float64", value.toDouble());
  } else if (value.isBool()) {
    print_scalar("bool", value.toBool());
  } else if (value.isNone()) {
    puts("none");
  } else {
    puts("unknown");
    fail("the runner prints only tensors and numbers");
  }
}

}  // namespace runner
