#include "ring.h"

bool ring_put(Ring* ring, uint8_t byte) {
  if (ring->count == RING_CAPACITY) {
    return false;
  }
  ring->bytes[(ring->first + ring->count++) % RING_CAPACITY] = byte;
  return true;
}

bool ring_take(Ring* ring, uint8_t* byte) {
  if (ring->count == 0) {
    return false;
  }
  *byte = ring->bytes[ring->first];
  ring->first = (ring->first + 1) % RING_CAPACITY;
  ring->count--;
  return true;
}
