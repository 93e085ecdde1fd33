// Runs one operator on two tensors from the command line, and prints as gen-ci's runner does.
#include <board_clock.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/kernel.h"

// Reads "1 2 3 / 4 5 6" as two channels of length 3.
static bool parse(const char* text, Tensor& tensor) {
  do {
    int length = 0;
    for (char* end;; text = end) {
      const long value = strtol(text, &end, 10);
      if (end == text) {
        break;
      }
      if (length == Tensor::kMaxLength || value < INT8_MIN || value > INT8_MAX) {
        return false;
      }
      tensor.at[tensor.channels][length++] = value;
    }
    if (length == 0 || (tensor.channels > 0 && length != tensor.length)) {
      return false;
    }
    tensor.length = length;
    text += strspn(text, " ");
  } while (++tensor.channels < Tensor::kMaxChannels && *text == '/' && *++text);
  return *text == '\0';
}

int main(int argc, char** argv) {
  Tensor a, b, out;
  if (argc != 4 || !parse(argv[2], a) || !parse(argv[3], b)) {
    puts("usage: run_kernel OPERATOR TENSOR TENSOR, with int8 tensors such as '1 2 3 / 4 5 6'");
    return 2;
  }
  Kernel* kernel = find_kernel(argv[1]);
  if (!kernel) {
    printf("kernel '%s' not found\n", argv[1]);
    return 1;
  }
  const char* unit = board_clock_unit();  // null if the simulator does not count
  board_clock_start();
  const bool fits = kernel(a, b, out);
  const unsigned long cost = board_clock_stop();
  if (!fits) {
    printf("%s does not take these shapes\n", argv[1]);
    return 1;
  }
  printf("output 0: int8 [%d, %d]\n", out.channels, out.length);
  for (int index = 0; index < out.channels * out.length; ++index) {
    printf("  [%d] %d\n", index, out.at[index / out.length][index % out.length]);
  }
  if (unit) {
    printf("# cost %s: %lu %s\n", argv[1], cost, unit);
  }
}
