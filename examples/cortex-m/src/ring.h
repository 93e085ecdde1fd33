#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { RING_CAPACITY = 16 };

// A queue of bytes. It is empty when it is all zero.
typedef struct {
  uint8_t bytes[RING_CAPACITY];
  uint8_t first, count;
} Ring;

bool ring_put(Ring* ring, uint8_t byte);    // false if it is full
bool ring_take(Ring* ring, uint8_t* byte);  // false if it is empty
