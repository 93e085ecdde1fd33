// ExecuTorch's platform layer, on the C library alone. It replaces the runtime's weak default,
// which needs a clock and the compiled part of the C++ library.
#include <executorch/runtime/platform/platform.h>
#include <stdio.h>
#include <stdlib.h>

#include "fail.h"

void et_pal_init() {}

void et_pal_abort() { runner::fail("a check in the ExecuTorch runtime or in a kernel failed"); }

// Time stands still: only logs and the profiler ask for it, and a simulator counts cycles itself.
et_timestamp_t et_pal_current_ticks() { return 0; }

et_tick_ratio_t et_pal_ticks_to_ns_multiplier() { return {1, 1}; }

void et_pal_emit_log_message(et_timestamp_t, et_pal_log_level_t level, const char* file,
                             const char*, size_t line, const char* message, size_t) {
  fprintf(stderr, "%c %s:%lu] %s\n", level, file, static_cast<unsigned long>(line), message);
}

void* et_pal_allocate(size_t size) { return malloc(size); }

void et_pal_free(void* memory) { free(memory); }
