// Times a loop for each number of rounds that it is given. A round is 250 instructions, nearly all
// of which QEMU skips, so billions take a moment.
#include <board_clock.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  const char* unit = board_clock_unit();
  puts(unit ? unit : "no clock");
  for (int index = 1; index < argc; index++) {
    uint32_t rounds = strtoul(argv[index], NULL, 10);
    board_clock_start();
    __asm__ volatile("1: .rept 248\n nop\n .endr\n addi %0, %0, -1\n bnez %0, 1b" : "+r"(rounds));
    printf("%llu\n", (unsigned long long)board_clock_stop());
  }
}
