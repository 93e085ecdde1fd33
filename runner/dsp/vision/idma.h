// Vision's DMA engine.
#pragma once

struct idma_buffer_t {};
enum { IDMA_2D_DESC, MAX_BLOCK_16, TICK_CYCLES_1, DESC_IDMA_PRIOR_H };
#define IDMA_BUFFER_DEFINE(name, count, kind) idma_buffer_t name[count]

inline void idma_init(int, int, int, int, int, int, void*) {}
inline void idma_init_loop(int, idma_buffer_t*, int, int, void*, void*) {}

// A copy happens only when its channel is waited for, so a missing wait gives a wrong result.
void idma_copy_2d_desc(int channel, void* to, const void* from, int row_bytes, int flags, int rows,
                       int from_step, int to_step);
void IDMA_HW_WAIT_ALL(int channel);
