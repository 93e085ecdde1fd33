#include "cases.h"

#include <stdio.h>
#include <string.h>

#include "compare.h"
#include "fail.h"
#include "invocation.h"
#include "tensors.h"

#ifdef RUNNER_IS_SANITIZED
#include "isolation.h"
#endif

namespace runner {
namespace {

using executorch::runtime::EValue;
using executorch::runtime::Program;

// One case's line of TAP. The first fault prints `not ok`, and each fault a comment below it.
class Verdict {
 public:
  Verdict(unsigned long number, const char* method, uint32_t index)
      : number_(number), index_(index), method_(method), name_(method, index) {}

  // Begins a comment, which the caller ends.
  void begin_fault() {
    if (has_passed_) {
      printf("not ok %lu - %s\n", number_, name_.text());
    }
    has_passed_ = false;
    printf("# method %s, case %lu", method_.text(), index_);
  }

  void skip(const char* reason) const {
    printf("ok %lu - %s # SKIP %s\n", number_, name_.text(), reason);
  }

  bool finish(const Costs& costs) const {
    if (has_passed_) {
      printf("ok %lu - %s\n", number_, name_.text());
    }
    costs.print(name_);
    fflush(stdout);  // the next case may crash
    return has_passed_;
  }

 private:
  unsigned long number_, index_;
  CaseName method_, name_;
  bool has_passed_ = true;
};

// The method gets a copy, because it may write to its input, and the bundle may lie in ROM.
EValue copy_of(const EValue& input, Pool& pool) {
  if (input.isTensor()) {
    const Tensor& tensor = input.toTensor();
    void* copy = pool.allocate_tensor(tensor.nbytes());
    tensor.unsafeGetTensorImpl()->set_data(memcpy(copy, tensor.const_data_ptr(), tensor.nbytes()));
  }
  return input;
}

bool has_count(const char* noun, unsigned long given, unsigned long needed, Verdict& verdict) {
  if (given != needed) {
    verdict.begin_fault();
    printf(": it has %lu %s, and the method has %lu\n", given, noun, needed);
  }
  return given == needed;
}

bool succeeded(Failure failure, Verdict& verdict) {
  if (failure) {
    verdict.begin_fault();
    printf(": cannot %s: ExecuTorch error 0x%x\n", failure.action,
           static_cast<unsigned>(failure.error));
  }
  return !failure;
}

bool execute(const Bundle& bundle, Bundle::Case test, Invocation& call, Verdict& verdict) {
  if (!succeeded(call.load(), verdict) ||
      !has_count("inputs", test.inputs.count, call.method().inputs_size(), verdict) ||
      !has_count("outputs", test.expected.count, call.method().outputs_size(), verdict)) {
    return false;
  }
  for (uint32_t index = 0; index < test.inputs.count; ++index) {
    const EValue input = copy_of(bundle.value(test.inputs, index, call.pool()), call.pool());
    if (!succeeded(call.set_input(index, input), verdict)) {
      return false;
    }
  }
  return succeeded(call.run(), verdict);
}

void compare(const Bundle& bundle, Bundle::Values outputs, Invocation& call,
             const Tolerance& tolerance, Verdict& verdict) {
  if (outputs.count == 0) {
    verdict.begin_fault();
    puts(": it has no output to compare");
  }
  for (unsigned long index = 0; index < outputs.count; ++index) {
    const EValue& actual = call.method().get_output(index);
    const EValue expected = bundle.value(outputs, index, call.pool());
    if (!actual.isTensor() || !expected.isTensor()) {  // ExecuTorch writes no such bundle
      verdict.begin_fault();
      printf(", output %lu: only tensors can be compared\n", index);
      continue;
    }
    const Difference difference(actual.toTensor(), expected.toTensor(), tolerance);
    if (difference.exists()) {
      verdict.begin_fault();
      printf(", output %lu: ", index);
      difference.print();
    }
  }
}

// `run` prints the verdict, unless a sanitizer or a stub ends it first.
template <typename Run>
bool run_case([[maybe_unused]] Verdict& verdict, Run run) {
#ifdef RUNNER_IS_SANITIZED
  const Ending ending = isolate(run);
  if (ending.kind == Ending::kSkipped) {
    verdict.skip(ending.output.substr(ending.output.rfind('\n') + 1).c_str());
    return true;
  }
  if (ending.kind == Ending::kDied) {
    verdict.begin_fault();
    puts(": it crashed");
  }
  print_report(ending.output);
  return ending.kind == Ending::kPassed;
#else
  return run();
#endif
}

uint32_t chosen_cases(const Bundle& bundle, uint32_t suite, const Options& options) {
  const bool is_chosen = !options.method || strcmp(options.method, bundle.method_name(suite)) == 0;
  return is_chosen ? bundle.case_count(suite) : 0;
}

void print_plan(const Model& model, const Options& options) {
  const Bundle bundle = model.bundle();
  unsigned long count = 0;
  for (uint32_t suite = 0; suite < bundle.suite_count(); ++suite) {
    if (model.pte().find_method(bundle.method_name(suite)) == Pte::kNone) {
      fail("%s has cases for '%s', but no such method", model.name(), bundle.method_name(suite));
    }
    count += chosen_cases(bundle, suite, options);
  }
  if (count == 0 && options.method) {
    fail("%s has no case for the method '%s'", model.name(), options.method);
  } else if (count == 0) {
    fail("%s has no case", model.name());
  }
  printf("1..%lu\n", count);
}

}  // namespace

bool run_cases(const Model& model, const Program& program, const Options& options) {
  print_plan(model, options);
  const Bundle bundle = model.bundle();
  unsigned long number = 0;
  bool all_passed = true;
  for (uint32_t suite = 0; suite < bundle.suite_count(); ++suite) {
    const char* method = bundle.method_name(suite);
    for (uint32_t index = 0; index < chosen_cases(bundle, suite, options); ++index) {
      const Bundle::Case test = bundle.case_at(suite, index);
      Verdict verdict(++number, method, index);
      all_passed &= run_case(verdict, [&] {
        Invocation call(program, model.pte(), model.pte().find_method(method));
        if (execute(bundle, test, call, verdict)) {
          compare(bundle, test.expected, call, options.tolerance, verdict);
        }
        return verdict.finish(call.costs());
      });
    }
  }
  return all_passed;
}

}  // namespace runner
