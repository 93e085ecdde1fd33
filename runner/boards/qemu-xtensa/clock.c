// Turns the core's timer, CCOUNT, into an exact count of instructions.
//
// With `-icount shift=5` an instruction lasts 32 ns, and the timer ticks every 25 ns. As no two
// instructions share a tick, the ticks since reset give the instructions since reset exactly.
#include "include/board_clock.h"

#include <stddef.h>

enum { INSTRUCTION_NS = 32, TICK_NS = 25 };

// CCOUNT has 32 bits. The timer's interrupt in vectors.S counts each half turn of it, and takes
// instructions that are not the program's: 16 of its own, and one that QEMU counts for the entry.
enum { INTERRUPT_INSTRUCTIONS = 17 };
extern volatile uint32_t board_half_turns;

typedef struct {
  uint32_t half_turns, ccount;
} Reading;

static Reading started;

// This has no branch, so it costs the same at any time. The arithmetic waits until the stop.
static inline __attribute__((always_inline)) Reading read_timer(void) {
  Reading now;
  uint32_t state;
  __asm__ volatile("rsil %0, 1" : "=r"(state) : : "memory");
  now.half_turns = board_half_turns;
  __asm__ volatile("rsr %0, ccount" : "=r"(now.ccount) : : "memory");
  __asm__ volatile("wsr %0, ps\n rsync" : : "r"(state) : "memory");
  return now;
}

static uint64_t instructions_at(Reading reading) {
  uint64_t last_interrupt = (uint64_t)reading.half_turns << 31;
  uint64_t ticks = last_interrupt + (uint32_t)(reading.ccount - (uint32_t)last_interrupt);
  return (ticks * TICK_NS + INSTRUCTION_NS - 1) / INSTRUCTION_NS -
         (uint64_t)reading.half_turns * INTERRUPT_INSTRUCTIONS;
}

__attribute__((noinline)) void board_clock_start(void) { started = read_timer(); }

__attribute__((noinline)) uint64_t board_clock_stop(void) {
  Reading stopped = read_timer();
  return instructions_at(stopped) - instructions_at(started);
}

// Each round is two instructions.
static __attribute__((noipa)) uint64_t time_loop(uint32_t rounds) {
  board_clock_start();
  __asm__ volatile("1: addi %0, %0, -1\n bnez %0, 1b" : "+r"(rounds));
  return board_clock_stop();
}

const char* board_clock_unit(void) {
  uint64_t one_round = time_loop(1);
  int is_exact = time_loop(1001) == one_round + 2000 && time_loop(5001) == one_round + 10000;
  return is_exact ? "instructions" : NULL;
}
