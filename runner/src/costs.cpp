#include "costs.h"

#include <stdio.h>
#include <string.h>

#include "clock.h"

namespace runner {

using executorch::runtime::Error;
using executorch::runtime::Method;

CaseName::CaseName(const char* method) {
  snprintf(text_, sizeof text_, "%.140s", method);
  for (char* letter = text_; *letter; ++letter) {
    if (static_cast<unsigned char>(*letter) <= ' ' || *letter == '#') {
      *letter = '_';
    }
  }
}

CaseName::CaseName(const char* method, uint32_t index) : CaseName(method) {
  const size_t used = strlen(text_);
  snprintf(text_ + used, sizeof text_ - used, "/%lu", static_cast<unsigned long>(index));
}

Error Costs::measure(Method& method, Pool& pool) {
  const char* unit = clock_unit();
  Error error;
  // The runtime does not say which instruction it is at, so after a jump that would be unknown.
  if (unit && pte_.is_straight(method_index_)) {
    by_operator_ = pool.allocateList<uint64_t>(pte_.operator_count(method_index_));
    error = step_through(method);
  } else {
    start_clock();
    error = method.execute();
    total_ = stop_clock();
  }
  unit_ = error == Error::Ok ? unit : nullptr;
  return error;
}

Error Costs::step_through(Method& method) {
  const uint32_t operators = pte_.operator_count(method_index_);
  for (uint32_t index = 0; index < operators; ++index) {
    by_operator_[index] = 0;
  }
  for (uint32_t instruction = 0;; ++instruction) {
    start_clock();
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"  // how ExecuTorch marks it experimental
    const Error error = method.step();
#pragma GCC diagnostic pop
    const uint64_t count = stop_clock();
    if (error != Error::Ok) {
      return error == Error::EndOfMethod ? Error::Ok : error;
    }
    total_ += count;
    const uint32_t called = pte_.operator_called(method_index_, instruction);
    if (called < operators) {
      by_operator_[called] += count;
    }
  }
}

void Costs::print(const CaseName& name) const {
  if (!unit_) {
    return;
  }
  printf("# cost %s: %llu %s\n", name.text(), static_cast<unsigned long long>(total_), unit_);
  for (uint32_t index = 0; by_operator_ && index < pte_.operator_count(method_index_); ++index) {
    const Pte::Operator called = pte_.operator_at(method_index_, index);
    printf("# cost %s %s%s%s: %llu %s\n", name.text(), called.name, called.separator(),
           called.overload, static_cast<unsigned long long>(by_operator_[index]), unit_);
  }
}

}  // namespace runner
