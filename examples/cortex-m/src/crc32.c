#include "crc32.h"

uint32_t crc32(const void* data, size_t size) {
  const uint8_t* bytes = data;
  uint32_t crc = 0xffffffff;
  for (size_t index = 0; index < size; index++) {
    crc ^= bytes[index];
    for (int bit = 0; bit < 8; bit++) {
      crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
    }
  }
  return ~crc;
}
