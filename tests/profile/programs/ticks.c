// On RISC-V: one handler takes a timer's interrupts, and then whatever ENDING does.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define TIME (*(volatile uint32_t*)0x200bff8)
#define NEXT_TICK (*(volatile uint64_t*)0x2004000)
#define CSR(text) ".option push\n.option arch, +zicsr\n" text "\n.option pop"

static volatile int ticks;
volatile int* volatile nowhere = (int*)0xf1000000;

__attribute__((interrupt, aligned(4))) static void on_trap(void) {
  long cause;
  __asm__ volatile(CSR("csrr %0, mcause") : "=r"(cause));
  if (cause >= 0 || ticks == FAILING_TICK) {
    exit(3);
  }
  ticks++;
  NEXT_TICK = TIME + 100;
}

int main(void) {
  NEXT_TICK = 0;
  __asm__ volatile(CSR("csrw mtvec, %0\n csrw mie, %1\n csrsi mstatus, 8")
                   :
                   : "r"(on_trap), "r"(1 << 7));
  while (ticks < 5) {}
  ENDING;
  return 1;
}
