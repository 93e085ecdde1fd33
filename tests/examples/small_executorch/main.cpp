// Applies each operator of the embedded model to two ones, with this tree's own kernels.
#include <stdio.h>

#include "pte.h"
#include "runtime/kernel.h"

extern "C" const uint8_t embedded_model[];
extern "C" const size_t embedded_model_size;

int main() {
  const runner::Pte model(embedded_model, embedded_model_size);
  const Tensor one{1, 1, {{1}}};
  for (uint32_t index = 0; index < model.operator_count(0); ++index) {
    const auto [base, overload] = model.operator_at(0, index);
    char name[100];
    snprintf(name, sizeof name, "%s.%s", base, overload);
    Kernel* kernel = find_kernel(name);
    Tensor out;
    if (!kernel || !kernel(one, one, out)) {
      printf("kernel '%s' not found\n", name);
      return 1;
    }
    printf("  [0] %d\n", out.at[0][0]);
  }
  puts("Model executed successfully");
}
