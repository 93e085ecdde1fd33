// Runs a bundle's cases, or one method of a plain model on inputs of all ones.
#include <executorch/runtime/platform/runtime.h>
#include <stdio.h>
#include <stdlib.h>

#include "cases.h"
#include "fail.h"
#include "invocation.h"
#include "model.h"
#include "options.h"
#include "tensors.h"
#include "values.h"

namespace runner {
namespace {

using namespace executorch::runtime;

void check(Failure failure) {
  if (failure) {
    fail("cannot %s: ExecuTorch error 0x%x", failure.action, static_cast<unsigned>(failure.error));
  }
}

uint32_t choose_method(const Model& model, const char* name) {
  const Pte pte = model.pte();
  const uint32_t chosen = name ? pte.find_method(name) : 0;
  if (chosen < pte.method_count()) {
    return chosen;
  }
  report("%s has no method '%s'; it has these:", model.name(), name ? name : "");
  for (uint32_t method = 0; method < pte.method_count(); ++method) {
    fprintf(stderr, "  %s\n", pte.method_name(method));
  }
  exit(kExitFailure);
}

Failure set_input_to_ones(Invocation& call, size_t index) {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  const EValue& input = call.method().get_input(index);  // nothing else gives a scalar's value
#pragma GCC diagnostic pop
  if (!input.isTensor()) {  // the runtime accepts only the value that the export saw
    return call.set_input(index, input);
  }
  const Tensor& tensor = input.toTensor();
  void* data = call.pool().allocate_tensor(tensor.nbytes());
  fill_with_ones(tensor.scalar_type(), data, tensor.nbytes());
  TensorImpl ones(tensor.scalar_type(), tensor.dim(),
                  const_cast<TensorImpl::SizesType*>(tensor.sizes().data()), data,
                  const_cast<TensorImpl::DimOrderType*>(tensor.dim_order().data()));
  return call.set_input(index, Tensor(&ones));
}

void run_on_ones(const Model& model, const Program& program, const Options& options) {
  const uint32_t method = choose_method(model, options.method);
  Invocation call(program, model.pte(), method);
  check(call.load());
  for (size_t index = 0; index < call.method().inputs_size(); ++index) {
    check(set_input_to_ones(call, index));
  }
  check(call.run());
  for (size_t index = 0; index < call.method().outputs_size(); ++index) {
    print_output(index, call.method().get_output(index));
  }
  call.costs().print(CaseName(model.pte().method_name(method)));
  puts("Model executed successfully");
}

bool run(const Options& options) {
  Model model(options.model_path);
  const Result<Program> program = Program::load(&model, Program::Verification::InternalConsistency);
  check({"load the program", program.error()});
  if (model.is_bundle()) {
    return run_cases(model, *program, options);
  }
  run_on_ones(model, *program, options);
  return true;
}

}  // namespace
}  // namespace runner

int main(int argc, char** argv) {
  executorch::runtime::runtime_init();
  const bool has_passed = runner::run(runner::parse_options(argc, argv));
  return fflush(stdout) == 0 && has_passed ? 0 : runner::kExitFailure;
}
