// Logs x + x on five ones in the format of ExecuTorch's sample. Like Zephyr, it never exits.
#include <stdio.h>

#define LOG "I [executorch:arm_executor_runner.cpp:1 main()] "

int main(void) {
  volatile float x = 1;
  puts(LOG "  output[0]: tensor scalar_type=Float numel=5");
  for (int i = 0; i < 5; i++) {
    printf(LOG "    [%d] = %f\r\n", i, x + x);
  }
  puts(LOG "SUCCESS: Program complete, exiting.");
  for (;;) {
    __asm__("waiti 0");
  }
}
