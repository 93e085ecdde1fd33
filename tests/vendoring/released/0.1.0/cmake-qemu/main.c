#include <stdint.h>
#include <stdio.h>

static uint32_t crc32(const char* text) {
  uint32_t crc = 0xffffffff;
  while (*text) {
    crc ^= (uint8_t)*text++;
    for (int bit = 0; bit < 8; bit++) {
      crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
    }
  }
  return ~crc;
}

int main(void) {
  const int passed = crc32("123456789") == 0xcbf43926;  // CRC-32's standard check value
  puts(passed ? "self-test passed" : "self-test failed");
  return !passed;
}
