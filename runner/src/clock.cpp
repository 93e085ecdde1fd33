#include "clock.h"

#if __has_include(<board_clock.h>)  // any board can bring this header, as the QEMU board does
#include <board_clock.h>

const char* runner::clock_unit() { return board_clock_unit(); }
void runner::start_clock() { board_clock_start(); }
uint64_t runner::stop_clock() { return board_clock_stop(); }

#elif __has_include(<xtensa/sim.h>)  // Cadence's tools, whose times() gives cycles
#include <sys/times.h>

static uint32_t cycles() {
  tms now{};
  times(&now);
  return now.tms_utime;
}

static uint32_t started;

const char* runner::clock_unit() { return "cycles"; }
void runner::start_clock() { started = cycles(); }
uint64_t runner::stop_clock() { return static_cast<uint32_t>(cycles() - started); }

#else  // A host's time differs from run to run, so it is of no use for comparing commits.

const char* runner::clock_unit() { return nullptr; }
void runner::start_clock() {}
uint64_t runner::stop_clock() { return 0; }

#endif
