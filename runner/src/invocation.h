#pragma once

#include <executorch/runtime/executor/method.h>
#include <executorch/runtime/executor/program.h>

#include <optional>

#include "costs.h"
#include "pool.h"
#include "pte.h"

namespace runner {

// What went wrong in a step of an invocation, if anything did.
struct Failure {
  const char* action = nullptr;  // such as "run the method"
  executorch::runtime::Error error = executorch::runtime::Error::Ok;

  explicit operator bool() const { return error != executorch::runtime::Error::Ok; }
};

// One run of a method, from freshly loaded state. It takes the static pools, so there can be only
// one at a time.
class Invocation {
 public:
  Invocation(const executorch::runtime::Program& program, Pte pte, uint32_t method_index);
  Invocation(const Invocation&) = delete;

  // The steps, in order. `load` names each missing kernel on stderr.
  Failure load();
  Failure set_input(size_t index, const executorch::runtime::EValue& value);
  Failure run();

  executorch::runtime::Method& method() { return *method_; }
  Pool& pool() { return pool_; }
  const Costs& costs() const { return costs_; }

 private:
  Failure allocate_planned_buffers(const char* name);
  Failure give_output_memory(size_t index);

  const executorch::runtime::Program& program_;
  Pte pte_;
  uint32_t method_index_;
  Pool pool_, temp_pool_;
  Costs costs_;
  std::optional<executorch::runtime::HierarchicalAllocator> planned_;
  std::optional<executorch::runtime::MemoryManager> memory_;
  std::optional<executorch::runtime::Method> method_;
};

}  // namespace runner
