// Runs one method of an ExecuTorch model on inputs of all ones, and prints its outputs.
#include <executorch/runtime/executor/method.h>
#include <executorch/runtime/executor/program.h>
#include <executorch/runtime/kernel/operator_registry.h>
#include <executorch/runtime/platform/runtime.h>
#include <stdio.h>
#include <string.h>

#include "fail.h"
#include "model.h"
#include "options.h"
#include "pool.h"
#include "values.h"

namespace runner {
namespace {

using namespace executorch::runtime;
using executorch::aten::Tensor;
using executorch::aten::TensorImpl;

alignas(Pool::kTensorAlignment) uint8_t method_storage[RUNNER_METHOD_POOL];
alignas(Pool::kTensorAlignment) uint8_t temp_storage[RUNNER_TEMP_POOL];

void check(Error error, const char* action) {
  if (error != Error::Ok) {
    fail("cannot %s: ExecuTorch error 0x%x", action, static_cast<unsigned>(error));
  }
}

template <typename T>
T checked(Result<T> result, const char* action) {
  check(result.error(), action);
  return std::move(result.get());
}

uint32_t find_method(const Model& model, const char* name) {
  const Pte pte = model.pte();
  for (uint32_t method = 0; method < pte.method_count(); ++method) {
    if (!name || strcmp(pte.method_name(method), name) == 0) {
      return method;
    }
  }
  report("%s has no method '%s'; it has these:", model.name(), name ? name : "");
  for (uint32_t method = 0; method < pte.method_count(); ++method) {
    fprintf(stderr, "  %s\n", pte.method_name(method));
  }
  exit(kExitFailure);
}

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
    const auto [base, overload] = pte.operator_at(method, index);
    char name[200];
    snprintf(name, sizeof name, "%s%s%s", base, *overload ? "." : "", overload);
    if (!is_registered(name)) {
      report("kernel '%s' not found: this build does not register it", name);
    }
  }
}

Span<Span<uint8_t>> allocate_planned_buffers(const MethodMeta& meta, Pool& pool) {
  const size_t count = meta.num_memory_planned_buffers();
  auto* buffers = pool.allocateList<Span<uint8_t>>(count);
  for (size_t index = 0; index < count; ++index) {
    const int64_t bytes = checked(meta.memory_planned_buffer_size(index), "size a planned buffer");
    buffers[index] = {pool.allocate_tensor(bytes), static_cast<size_t>(bytes)};
  }
  return {buffers, count};
}

void set_input_to_ones(Method& method, size_t index, Pool& pool) {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  const EValue& input = method.get_input(index);  // nothing else gives a scalar's traced value
#pragma GCC diagnostic pop
  if (!input.isTensor()) {  // the runtime accepts only the value that the export saw
    return check(method.set_input(input, index), "set an input");
  }
  const Tensor& tensor = input.toTensor();
  void* data = pool.allocate_tensor(tensor.nbytes());
  fill_with_ones(tensor.scalar_type(), data, tensor.nbytes());
  TensorImpl ones(tensor.scalar_type(), tensor.dim(),
                  const_cast<TensorImpl::SizesType*>(tensor.sizes().data()), data,
                  const_cast<TensorImpl::DimOrderType*>(tensor.dim_order().data()));
  check(method.set_input(Tensor(&ones), index), "set an input");
}

// A model exported with `alloc_graph_output=False` leaves this memory to its caller.
void give_output_memory(Method& method, size_t index, Pool& pool) {
  const EValue& output = method.get_output(index);
  if (output.isTensor() && !output.toTensor().const_data_ptr()) {
    if (const size_t bytes = output.toTensor().nbytes()) {
      check(method.set_output_data_ptr(pool.allocate_tensor(bytes), bytes, index), "set an output");
    }
  }
}

void run(const Options& options) {
  Model model(options.model_path);
  const Program program = checked(
      Program::load(&model, Program::Verification::InternalConsistency), "load the program");
  const uint32_t method_index = find_method(model, options.method);
  const char* name = model.pte().method_name(method_index);

  Pool pool("RUNNER_METHOD_POOL", method_storage);
  Pool temp_pool("RUNNER_TEMP_POOL", temp_storage);
  const MethodMeta meta = checked(program.method_meta(name), "read the method");
  HierarchicalAllocator planned(allocate_planned_buffers(meta, pool));
  MemoryManager memory(&pool, &planned, &temp_pool);

  Result<Method> method = program.load_method(name, &memory);
  if (method.error() == Error::OperatorMissing) {
    report_missing_kernels(model.pte(), method_index);
  }
  check(method.error(), "load the method");

  for (size_t index = 0; index < method->inputs_size(); ++index) {
    set_input_to_ones(*method, index, pool);
  }
  for (size_t index = 0; index < method->outputs_size(); ++index) {
    give_output_memory(*method, index, pool);
  }
  check(method->execute(), "run the method");
  for (size_t index = 0; index < method->outputs_size(); ++index) {
    print_output(index, method->get_output(index));
  }
}

}  // namespace
}  // namespace runner

int main(int argc, char** argv) {
  executorch::runtime::runtime_init();
  runner::run(runner::parse_options(argc, argv));
  puts("Model executed successfully");
  return fflush(stdout) == 0 ? 0 : runner::kExitFailure;
}
