// Prints what each case costs, in the form that gen-ci compares with a pull request's base.
// CMakeLists.txt makes Unity call these two functions in place of setUp and tearDown.
#include <stdint.h>
#include <stdio.h>

#include "unity.h"

#define SYSTICK_CONTROL (*(volatile uint32_t*)0xe000e010)
#define SYSTICK_RELOAD (*(volatile uint32_t*)0xe000e014)
#define SYSTICK_VALUE (*(volatile uint32_t*)0xe000e018)

enum {
  ENABLED_ON_CPU_CLOCK = 5,
  HAS_WRAPPED = 1 << 16,
  MAX_TICKS = 0xffffff,
  NS_PER_TICK = 40,             // the board runs at 25 MHz
  NS_PER_INSTRUCTION = 1 << 7,  // QEMU's `-icount shift=7`
};

void setUp(void);
void tearDown(void);

void set_up_and_count(void) {
  setUp();
  SYSTICK_CONTROL = 0;
  SYSTICK_RELOAD = MAX_TICKS;
  SYSTICK_VALUE = 0;
  SYSTICK_CONTROL = ENABLED_ON_CPU_CLOCK;
}

void report_and_tear_down(void) {
  const unsigned long ticks = MAX_TICKS - SYSTICK_VALUE;
  const int is_counted = !(SYSTICK_CONTROL & HAS_WRAPPED);  // up to 5 million instructions
  tearDown();
  if (is_counted && !Unity.CurrentTestFailed && !Unity.CurrentTestIgnored) {
    const unsigned long count = (ticks * NS_PER_TICK + NS_PER_INSTRUCTION / 2) / NS_PER_INSTRUCTION;
    printf("# cost %s: %lu instructions\n", Unity.CurrentTestName, count);
  }
}
