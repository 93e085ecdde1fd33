// Waits for the host's clock, so that no two runs take the same number of instructions.
#include <semihost.h>
#include <stdio.h>

int main(void) {
  const uintptr_t start = sys_semihost_clock();
  while (sys_semihost_clock() < start + 10) {}
  puts("the end");
}
