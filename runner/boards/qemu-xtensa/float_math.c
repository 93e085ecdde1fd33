// The IEEE 754 routines that Debian's libgcc for lx106 lacks; integer_math.c says why. Each one
// unpacks its operands, computes with bits to spare, and rounds once, to nearest even.
#include <stdbool.h>
#include <stdint.h>

typedef struct {
  int fraction_bits, exponent_bits;
} Format;

static const Format SINGLE = {23, 8}, DOUBLE = {52, 11};

// A finite number is significand * 2^exponent, and bit TOP is the significand's highest. Bit 0 is
// sticky: it is set if anything below it was lost.
enum { TOP = 62 };

typedef struct {
  enum { ZERO, FINITE, INFINITE, NOT_A_NUMBER } kind;
  bool negative;
  int exponent;
  uint64_t significand;
} Number;

static const Number INVALID = {.kind = NOT_A_NUMBER};

static uint64_t shift_right_sticky(uint64_t bits, int count) {
  return count > 63 ? bits != 0 : bits >> count | ((bits & ((1ull << count) - 1)) != 0);
}

static Number normalize(bool negative, int exponent, uint64_t significand) {
  if (significand == 0) {
    return (Number){ZERO, negative, 0, 0};
  }
  int shift = __builtin_clzll(significand) - (63 - TOP);
  significand = shift < 0 ? shift_right_sticky(significand, -shift) : significand << shift;
  return (Number){FINITE, negative, exponent - shift, significand};
}

static Number unpack(Format format, uint64_t bits) {
  int all_ones = (1 << format.exponent_bits) - 1, bias = all_ones / 2;
  bool negative = bits >> (format.fraction_bits + format.exponent_bits);
  int field = bits >> format.fraction_bits & all_ones;
  uint64_t hidden_bit = 1ull << format.fraction_bits, fraction = bits & (hidden_bit - 1);
  if (field == all_ones) {
    return (Number){fraction ? NOT_A_NUMBER : INFINITE, negative, 0, 0};
  }
  return normalize(negative, (field ? field : 1) - bias - format.fraction_bits,
                   field ? hidden_bit | fraction : fraction);
}

static uint64_t pack(Format format, Number x) {
  int all_ones = (1 << format.exponent_bits) - 1, field = x.exponent + TOP + all_ones / 2;
  uint64_t sign = (uint64_t)x.negative << (format.fraction_bits + format.exponent_bits);
  uint64_t infinity = (uint64_t)all_ones << format.fraction_bits;
  if (x.kind == NOT_A_NUMBER) {
    return infinity | 1ull << (format.fraction_bits - 1);
  }
  if (x.kind == ZERO) {
    return sign;
  }
  if (x.kind == INFINITE || field >= all_ones) {
    return sign | infinity;
  }
  int subnormal_shift = field < 1 ? 1 - field : 0;
  int surplus = TOP - format.fraction_bits - 2;  // two bits stay, to round by
  uint64_t bits = shift_right_sticky(x.significand, surplus + subnormal_shift);
  uint64_t rounded = (bits + 1 + (bits >> 2 & 1)) >> 2;
  // The hidden bit, and any carry out of the rounding, add themselves to the exponent.
  return sign | (((uint64_t)(field + subnormal_shift - 1) << format.fraction_bits) + rounded);
}

static Number negate(Number x) {
  x.negative = !x.negative;
  return x;
}

static Number add(Number a, Number b) {
  bool opposite = a.negative != b.negative;
  if (a.kind != FINITE || b.kind != FINITE) {
    if (a.kind == b.kind && opposite) {
      return a.kind == ZERO ? normalize(false, 0, 0) : INVALID;
    }
    return a.kind > b.kind ? a : b;
  }
  if (a.exponent < b.exponent || (a.exponent == b.exponent && a.significand < b.significand)) {
    return add(b, a);
  }
  uint64_t smaller = shift_right_sticky(b.significand, a.exponent - b.exponent);
  uint64_t sum = opposite ? a.significand - smaller : a.significand + smaller;
  return normalize(a.negative && sum, a.exponent, sum);
}

static Number multiply(Number a, Number b) {
  bool negative = a.negative != b.negative;
  if (a.kind == NOT_A_NUMBER || b.kind == NOT_A_NUMBER) {
    return INVALID;
  }
  if (a.kind == INFINITE || b.kind == INFINITE) {
    return a.kind == ZERO || b.kind == ZERO ? INVALID : (Number){INFINITE, negative, 0, 0};
  }
  uint64_t a_high = a.significand >> 32, a_low = (uint32_t)a.significand;
  uint64_t b_high = b.significand >> 32, b_low = (uint32_t)b.significand;
  uint64_t low = a_low * b_low, middle = a_high * b_low + a_low * b_high + (low >> 32);
  bool lost = (uint32_t)(middle | low) != 0;
  uint64_t high = a_high * b_high + (middle >> 32);
  return normalize(negative, a.exponent + b.exponent + 64, high | lost);
}

static Number divide(Number a, Number b) {
  bool negative = a.negative != b.negative;
  if (a.kind != FINITE || b.kind != FINITE) {
    if (a.kind == NOT_A_NUMBER || b.kind == NOT_A_NUMBER || a.kind == b.kind) {
      return INVALID;
    }
    return (Number){a.kind > b.kind ? INFINITE : ZERO, negative, 0, 0};
  }
  uint64_t quotient = 0, remainder = a.significand;
  for (int bit = 0; bit <= TOP; bit++, remainder <<= 1) {
    quotient <<= 1;
    if (remainder >= b.significand) {
      remainder -= b.significand;
      quotient |= 1;
    }
  }
  return normalize(negative, a.exponent - b.exponent - TOP, quotient | (remainder != 0));
}

static Number from_integer(int64_t value) {
  return normalize(value < 0, 0, value < 0 ? -value : value);
}

// C leaves a value that does not fit undefined.
static uint32_t to_integer(Number x) {
  uint32_t whole = x.exponent < 0 && x.exponent > -64 ? x.significand >> -x.exponent : 0;
  return x.negative ? -whole : whole;
}

// With no FPU, a float travels in the same registers as an integer of its size.
static Number from_single(uint32_t bits) { return unpack(SINGLE, bits); }
static Number from_double(uint64_t bits) { return unpack(DOUBLE, bits); }

uint32_t __addsf3(uint32_t a, uint32_t b) {
  return pack(SINGLE, add(from_single(a), from_single(b)));
}
uint64_t __adddf3(uint64_t a, uint64_t b) {
  return pack(DOUBLE, add(from_double(a), from_double(b)));
}

uint32_t __subsf3(uint32_t a, uint32_t b) {
  return pack(SINGLE, add(from_single(a), negate(from_single(b))));
}
uint64_t __subdf3(uint64_t a, uint64_t b) {
  return pack(DOUBLE, add(from_double(a), negate(from_double(b))));
}

uint32_t __mulsf3(uint32_t a, uint32_t b) {
  return pack(SINGLE, multiply(from_single(a), from_single(b)));
}
uint64_t __muldf3(uint64_t a, uint64_t b) {
  return pack(DOUBLE, multiply(from_double(a), from_double(b)));
}
uint64_t __divdf3(uint64_t a, uint64_t b) {
  return pack(DOUBLE, divide(from_double(a), from_double(b)));
}

uint64_t __extendsfdf2(uint32_t x) { return pack(DOUBLE, from_single(x)); }
uint32_t __truncdfsf2(uint64_t x) { return pack(SINGLE, from_double(x)); }

uint32_t __floatsisf(int32_t x) { return pack(SINGLE, from_integer(x)); }
uint32_t __floatunsisf(uint32_t x) { return pack(SINGLE, from_integer(x)); }
uint64_t __floatsidf(int32_t x) { return pack(DOUBLE, from_integer(x)); }
uint64_t __floatunsidf(uint32_t x) { return pack(DOUBLE, from_integer(x)); }

int32_t __fixdfsi(uint64_t x) { return to_integer(from_double(x)); }
uint32_t __fixunsdfsi(uint64_t x) { return to_integer(from_double(x)); }
uint32_t __fixunssfsi(uint32_t x) { return to_integer(from_single(x)); }
