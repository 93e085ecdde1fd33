// A stopwatch that counts executed instructions, the same on every run and every host.
// QEMU must run with `-icount shift=5,sleep=off`.
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// What the stopwatch counts: "instructions". It is null if QEMU runs without that option, because
// the core's timer then follows the host's clock and the counts mean nothing.
const char* board_clock_unit(void);

void board_clock_start(void);

// The count since the last start, with a constant few for the two calls themselves.
uint64_t board_clock_stop(void);

#ifdef __cplusplus
}
#endif
