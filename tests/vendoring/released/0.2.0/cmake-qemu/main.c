#include <board_clock.h>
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
  const char* volatile text = "123456789";  // so that the compiler cannot work out the answer
  const char* unit = board_clock_unit();    // null if the simulator does not count
  board_clock_start();
  const volatile uint32_t crc = crc32(text);
  const unsigned long cost = board_clock_stop();
  if (unit) {
    printf("# cost crc32: %lu %s\n", cost, unit);
  }

  const int passed = crc == 0xcbf43926;  // CRC-32's standard check value
  puts(passed ? "self-test passed" : "self-test failed");
  return !passed;
}
