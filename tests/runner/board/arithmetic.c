// Prints a digest of each operation's results over edge cases and pseudo-random operands. The board
// must print what the host's hardware does.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static uint64_t state, digest;

static uint64_t next(void) {
  state ^= state << 13;
  state ^= state >> 7;
  return state ^= state << 17;
}

// Runs of zeros and ones, which reach ties and carries far more often than uniform bits.
static uint64_t bits(void) {
  uint64_t value = next(), choice = next();
  if (choice & 1) value >>= choice >> 8 & 63;
  if (choice & 2) value <<= choice >> 16 & 63;
  return choice & 4 ? ~value : value;
}

static uint64_t float_bits(int fraction_bits, uint64_t all_ones) {
  uint64_t choice = next(), near_one = all_ones / 2 - 16 + (choice >> 8 & 47);
  uint64_t exponents[] = {0, 1, all_ones - 1, all_ones, choice >> 32, near_one, near_one, near_one};
  uint64_t exponent = exponents[choice & 7] & all_ones, sign = choice & 8 ? all_ones + 1 : 0;
  return (sign | exponent) << fraction_bits | (bits() & ((1ull << fraction_bits) - 1));
}

static void note(uint64_t result) {
  digest = ((digest << 7 | digest >> 57) ^ result) + (digest >> 3);
}

static void note_double(double value) {
  uint64_t result = 1;  // the sign and payload of a NaN differ between processors
  if (value == value) memcpy(&result, &value, sizeof value);
  note(result);
}

static void note_float(float value) {
  uint32_t result = 1;
  if (value == value) memcpy(&result, &value, sizeof value);
  note(result);
}

#define CHECK(statement)                                                       \
  state = 88172645463325252u, digest = 0;                                      \
  for (int round = 0; round < 20000; round++) {                                \
    uint64_t a = bits(), b = bits(), wide[2];                                  \
    uint32_t i = a, j = b, narrow[2];                                          \
    for (int k = 0; k < 2; k++) wide[k] = float_bits(52, 2047);                \
    for (int k = 0; k < 2; k++) narrow[k] = float_bits(23, 255);               \
    double d[2];                                                               \
    float f[2];                                                                \
    memcpy(d, wide, sizeof d);                                                 \
    memcpy(f, narrow, sizeof f);                                               \
    statement;                                                                 \
  }                                                                            \
  printf("%016llx %s\n", (unsigned long long)digest, #statement)

int main(void) {
  CHECK(note(a * b));
  CHECK(note((uint64_t)i * j));
  CHECK(if (j) note(i / j));
  CHECK(if (j) note(i % j));
  CHECK(if (j && ~j) note((int32_t)i / (int32_t)j));
  CHECK(if (b) note(a / b));
  CHECK(if (b) note(a % b));
  CHECK(if (b && ~b) note((int64_t)a / (int64_t)b));
  CHECK(note_float(f[0] + f[1]));
  CHECK(note_float(f[0] - f[1]));
  CHECK(note_float(f[0] * f[1]));
  CHECK(note_double(d[0] + d[1]));
  CHECK(note_double(d[0] - d[1]));
  CHECK(note_double(d[0] * d[1]));
  CHECK(note_double(d[0] / d[1]));
  CHECK(note_double(f[0]));
  CHECK(note_float(d[0]));
  CHECK(note_float(i));
  CHECK(note_float((int32_t)i));
  CHECK(note_double(i));
  CHECK(note_double((int32_t)i));
  CHECK(if (d[0] > -2147483649.0 && d[0] < 2147483648.0) note((int32_t)d[0]));
  CHECK(if (d[0] > -1 && d[0] < 4294967296.0) note((uint32_t)d[0]));
  CHECK(if (f[0] > -1 && f[0] < 4294967296.0f) note((uint32_t)f[0]));
  return 0;
}
