#include "invocation.h"

#include <executorch/runtime/kernel/operator_registry.h>
#include <stdio.h>
#include <string.h>

#include "fail.h"
#include "tensors.h"

namespace runner {
namespace {

using namespace executorch::runtime;

constexpr int kUnwritten = 0x5A;  // as a float it is huge, where many patterns are nearly 0

alignas(Pool::kTensorAlignment) uint8_t method_storage[RUNNER_METHOD_POOL];
alignas(Pool::kTensorAlignment) uint8_t temp_storage[RUNNER_TEMP_POOL];

bool is_registered(const char* operator_name) {
  for (const Kernel& kernel : get_registered_kernels()) {
    if (strcmp(kernel.name_, operator_name) == 0) {
      return true;
    }
  }
  return false;
}

void report_missing_kernels(const Pte& pte, uint32_t method) {
  for (uint32_t index = 0; index < pte.operator_count(method); ++index) {
    const Pte::Operator needed = pte.operator_at(method, index);
    char name[200];
    snprintf(name, sizeof name, "%s%s%s", needed.name, needed.separator(), needed.overload);
    if (!is_registered(name)) {
      report("kernel '%s' not found: this build does not register it", name);
    }
  }
}

}  // namespace

Invocation::Invocation(const Program& program, Pte pte, uint32_t method_index)
    : program_(program),
      pte_(pte),
      method_index_(method_index),
      pool_("RUNNER_METHOD_POOL", method_storage),
      temp_pool_("RUNNER_TEMP_POOL", temp_storage),
      costs_(pte, method_index) {}

Failure Invocation::load() {
  const char* name = pte_.method_name(method_index_);
  if (const Failure failure = allocate_planned_buffers(name)) {
    return failure;
  }
  memory_.emplace(&pool_, &*planned_, &temp_pool_);
  Result<Method> method = program_.load_method(name, &*memory_);
  if (method.ok()) {
    method_.emplace(std::move(*method));
    return {};
  }
  if (method.error() == Error::OperatorMissing) {
    report_missing_kernels(pte_, method_index_);
  }
  return {"load the method", method.error()};
}

Failure Invocation::allocate_planned_buffers(const char* name) {
  const Result<MethodMeta> meta = program_.method_meta(name);
  if (!meta.ok()) {
    return {"read the method", meta.error()};
  }
  const size_t count = meta->num_memory_planned_buffers();
  auto* buffers = pool_.allocateList<Span<uint8_t>>(count);
  for (size_t index = 0; index < count; ++index) {
    const Result<int64_t> bytes = meta->memory_planned_buffer_size(index);
    if (!bytes.ok()) {
      return {"size a planned buffer", bytes.error()};
    }
    buffers[index] = {pool_.allocate_tensor(*bytes), static_cast<size_t>(*bytes)};
  }
  planned_.emplace(Span<Span<uint8_t>>(buffers, count));
  return {};
}

Failure Invocation::set_input(size_t index, const EValue& value) {
  return {"set an input", method_->set_input(value, index)};
}

Failure Invocation::run() {
  for (size_t index = 0; index < method_->outputs_size(); ++index) {
    if (const Failure failure = give_output_memory(index)) {
      return failure;
    }
  }
  return {"run the method", costs_.measure(*method_, pool_)};
}

// A model exported with `alloc_graph_output=False` leaves this memory to its caller.
Failure Invocation::give_output_memory(size_t index) {
  const EValue& output = method_->get_output(index);
  if (!output.isTensor() || output.toTensor().const_data_ptr() || !output.toTensor().nbytes()) {
    return {};
  }
  const size_t bytes = output.toTensor().nbytes();
  // Not zeros, which are often right: a kernel must write all of its output, and read none of it.
  void* data = memset(pool_.allocate_tensor(bytes), kUnwritten, bytes);
  return {"set an output", method_->set_output_data_ptr(data, bytes, index)};
}

}  // namespace runner
