// Goes on with a second stack, as a scheduler's first switch does.
#include <stdio.h>
#include <stdlib.h>

static long long stack[128];

static void task(void) {
  puts("the end");
  exit(0);
}

int main(void) {
  __asm__ volatile("msr psp, %0\n msr control, %1\n isb\n bx %2"
                   :
                   : "r"(stack + 128), "r"(2), "r"(task));
}
