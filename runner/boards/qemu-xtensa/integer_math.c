// Debian's libgcc for lx106 leaves out the arithmetic that the ESP8266 has in ROM. QEMU has no such
// ROM, so the integer routines are here and the floating-point ones in float_math.c.
#include <stdint.h>

uint64_t __udivmoddi4(uint64_t dividend, uint64_t divisor, uint64_t* remainder);  // in libgcc

uint64_t __umulsidi3(uint32_t a, uint32_t b) {
  uint32_t a_low = a & 0xffff, a_high = a >> 16, b_low = b & 0xffff, b_high = b >> 16;
  uint64_t middle = (uint64_t)(a_low * b_high) + a_high * b_low;
  return ((uint64_t)(a_high * b_high) << 32) + (middle << 16) + a_low * b_low;
}

uint64_t __muldi3(uint64_t a, uint64_t b) {
  uint32_t crossed = (uint32_t)a * (uint32_t)(b >> 32) + (uint32_t)(a >> 32) * (uint32_t)b;
  return __umulsidi3(a, b) + ((uint64_t)crossed << 32);
}

uint32_t __udivsi3(uint32_t dividend, uint32_t divisor) {
  if (divisor == 0) {
    __asm__ volatile("ill");  // as libgcc's own routine does
  }
  uint32_t quotient = 0;
  for (int bit = __builtin_clz(divisor) - __builtin_clz(dividend | 1); bit >= 0; bit--) {
    if (dividend >= divisor << bit) {
      dividend -= divisor << bit;
      quotient |= 1u << bit;
    }
  }
  return quotient;
}

uint32_t __umodsi3(uint32_t a, uint32_t b) { return a - __udivsi3(a, b) * b; }

int32_t __divsi3(int32_t a, int32_t b) {
  uint32_t quotient = __udivsi3(a < 0 ? 0u - a : 0u + a, b < 0 ? 0u - b : 0u + b);
  return (a < 0) != (b < 0) ? -quotient : quotient;
}

uint64_t __udivdi3(uint64_t a, uint64_t b) { return __udivmoddi4(a, b, 0); }

uint64_t __umoddi3(uint64_t a, uint64_t b) {
  uint64_t remainder;
  __udivmoddi4(a, b, &remainder);
  return remainder;
}

int64_t __divdi3(int64_t a, int64_t b) {
  uint64_t quotient = __udivdi3(a < 0 ? 0ull - a : 0ull + a, b < 0 ? 0ull - b : 0ull + b);
  return (a < 0) != (b < 0) ? -quotient : quotient;
}
