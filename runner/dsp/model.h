// What the models share. UBSan already stops at a null or misaligned element, so no model looks for
// one.
#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "hifi.h"

// The real function would return -1, which many operators ignore. A model ends the case instead.
#define REQUIRE(condition) ((condition) ? void() : dsp::refuse(#condition))

namespace dsp {

[[noreturn]] void refuse(const char* condition);

template <typename T>
bool fits(int64_t value) {
  return std::numeric_limits<T>::min() <= value && value <= std::numeric_limits<T>::max();
}

template <typename T>
T saturate(int64_t value) {
  return std::clamp<int64_t>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
}

inline bool is_aligned(const void* pointer, uintptr_t bytes) {
  return reinterpret_cast<uintptr_t>(pointer) % bytes == 0;
}

template <typename A, typename B>
bool are_apart(const A* a, int a_count, const B* b, int b_count) {
  const auto address = [](const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); };
  return address(a + a_count) <= address(b) || address(b + b_count) <= address(a);
}

// No model needs scratch memory. Each fills as much as its `getsize` asks for, so that ASan sees a
// buffer that is too small or that was sized for other arguments.
void use_scratch(void* scratch, int bytes);

// Takes a sum to an output's type: sum * multiplier * 2^(shift - 31), plus the zero point.
template <typename T>
T requantize(int64_t sum, int multiplier, int shift, int zero_point) {
  REQUIRE(multiplier >= 0);
  REQUIRE(-31 <= shift && shift <= 31);
  REQUIRE(fits<T>(zero_point));
  const double scaled = ldexp(static_cast<double>(sum) * multiplier, shift - 31);
  return saturate<T>(llround(scaled) + zero_point);
}

// The sizes of an array's dimensions, outermost first.
class Shape {
 public:
  using Position = std::vector<int>;

  Shape(const int* sizes, int rank);

  int rank() const { return sizes_.size(); }
  int operator[](int axis) const { return sizes_[axis]; }
  int count() const;
  Position position(int index) const;
  // A dimension of size 1 takes any coordinate, which is what broadcasting means.
  int index(const Position& position) const;

 private:
  std::vector<int> sizes_;
};

}  // namespace dsp
