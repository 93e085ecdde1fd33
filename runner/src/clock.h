#pragma once

#include <stdint.h>

namespace runner {

// What the board's clock counts, such as "cycles". It is null if there is no clock.
const char* clock_unit();

void start_clock();

// The count since the last start.
uint64_t stop_clock();

}  // namespace runner
