#pragma once

#include <executorch/runtime/executor/method.h>

#include "pool.h"
#include "pte.h"

namespace runner {

// A method's name and a case's number as one word, which TAP and a cost line can both hold.
class CaseName {
 public:
  explicit CaseName(const char* method);
  CaseName(const char* method, uint32_t index);

  const char* text() const { return text_; }

 private:
  char text_[160];
};

// What one run of a method took on the board's clock, in all and for each operator.
class Costs {
 public:
  Costs(Pte pte, uint32_t method_index) : pte_(pte), method_index_(method_index) {}

  executorch::runtime::Error measure(executorch::runtime::Method& method, Pool& pool);

  // Prints `# cost <name>: <count> <unit>`, and the same with each operator after the name. It
  // prints nothing without a clock, or for a run that did not reach its end.
  void print(const CaseName& name) const;

 private:
  executorch::runtime::Error step_through(executorch::runtime::Method& method);

  Pte pte_;
  uint32_t method_index_;
  const char* unit_ = nullptr;
  uint64_t total_ = 0;
  uint64_t* by_operator_ = nullptr;  // null for a method that branches
};

}  // namespace runner
