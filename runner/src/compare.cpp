#include "compare.h"

#include <math.h>
#include <stdio.h>

#include <type_traits>

#include "tensors.h"
#include "values.h"

namespace runner {
namespace {

// How far apart two elements are, or 0 if the tolerance allows for it.
template <typename T>
double error_of(T actual, T expected, const Tolerance& tolerance) {
  if constexpr (std::is_integral_v<T>) {
    // Subtracting first keeps apart two 64-bit numbers that are the same as doubles.
    const uint64_t high = actual > expected ? actual : expected;
    const double error = high - static_cast<uint64_t>(actual > expected ? expected : actual);
    const bool is_quantized = sizeof(T) <= 2 && !std::is_same_v<T, bool>;
    return is_quantized && error <= tolerance.steps ? 0 : error;
  } else {
    const double x = actual, y = expected;
    if (x == y || (__builtin_isnan(x) && __builtin_isnan(y))) {
      return 0;
    }
    if (!__builtin_isfinite(x) || !__builtin_isfinite(y)) {
      return INFINITY;
    }
    const double error = __builtin_fabs(x - y);
    return error <= tolerance.absolute + tolerance.relative * __builtin_fabs(y) ? 0 : error;
  }
}

}  // namespace

Difference::Difference(const Tensor& actual, const Tensor& expected, const Tolerance& tolerance)
    : actual_(actual),
      expected_(expected),
      has_same_type_(actual.scalar_type() == expected.scalar_type() &&
                     actual.sizes().equals(expected.sizes())) {
  if (!has_same_type_) {
    return;
  }
  with_dtype(actual.scalar_type(), [&](const char*, auto one) {
    using T = decltype(one);
    for (ssize_t index = 0; index < actual.numel(); ++index) {
      const double error =
          error_of(element<T>(actual, index), element<T>(expected, index), tolerance);
      if (error > 0) {
        first_ = count_++ ? first_ : index;
        largest_ = error > largest_ ? error : largest_;
      }
    }
  });
}

void Difference::print() const {
  if (!has_same_type_) {
    fputs("it is ", stdout);
    print_type(actual_);
    fputs(", not ", stdout);
    print_type(expected_);
    putchar('\n');
    return;
  }
  printf("%lu of %lu elements differ; the first, [%lu], is ", static_cast<unsigned long>(count_),
         static_cast<unsigned long>(actual_.numel()), static_cast<unsigned long>(first_));
  print_element(actual_, first_);
  fputs(", not ", stdout);
  print_element(expected_, first_);
  printf("; the largest error is %g\n", largest_);
}

}  // namespace runner
