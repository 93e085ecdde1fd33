#include "values.h"

#include <stdio.h>
#include <string.h>

#include <type_traits>

#include "fail.h"
#include "tensors.h"

namespace runner {
namespace {

// With 9 digits a float reads back unchanged, and with 17 a double.
void print_real(double value, int digits) {
  char text[32];
  snprintf(text, sizeof text, "%.*g", digits, value);
  const bool looks_whole = text[strspn(text, "-0123456789")] == '\0';
  printf("%s%s", text, looks_whole ? ".0" : "");
}

template <typename T>
void print_number(T value) {
  if constexpr (std::is_unsigned_v<T>) {
    printf("%llu", static_cast<unsigned long long>(value));
  } else if constexpr (std::is_integral_v<T>) {
    printf("%lld", static_cast<long long>(value));
  } else if constexpr (std::is_same_v<T, double>) {
    print_real(value, 17);
  } else {
    print_real(static_cast<float>(value), 9);
  }
}

void print_tensor(const Tensor& tensor) {
  print_type(tensor);
  for (ssize_t index = 0; index < tensor.numel(); ++index) {
    printf("\n  [%lu] ", static_cast<unsigned long>(index));  // not every C library has %zu
    print_element(tensor, index);
  }
  putchar('\n');
}

template <typename T>
void print_scalar(const char* dtype, T value) {
  printf("%s []\n  [0] ", dtype);
  print_number(value);
  putchar('\n');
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

void print_type(const Tensor& tensor) {
  with_dtype(tensor.scalar_type(), [](const char* name, auto) { printf("%s [", name); });
  for (ssize_t dim = 0; dim < tensor.dim(); ++dim) {
    printf("%s%ld", dim ? ", " : "", static_cast<long>(tensor.size(dim)));
  }
  putchar(']');
}

void print_element(const Tensor& tensor, size_t index) {
  with_dtype(tensor.scalar_type(), [&](const char*, auto one) {
    print_number(element<decltype(one)>(tensor, index));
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
