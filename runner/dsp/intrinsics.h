// The instructions of a HiFi that the operators name. A register has two lanes, and the high one
// lies first in memory.
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

#define MEMCPY_8b(out, in, bytes) ::memcpy(out, in, bytes)

inline float XT_ADD_S(float a, float b) { return a + b; }
inline float XT_SUB_S(float a, float b) { return a - b; }
inline float XT_MUL_S(float a, float b) { return a * b; }
inline float XT_DIV_S(float a, float b) { return a / b; }
inline float XT_RECIP_S(float x) { return 1 / x; }
inline float XT_SQRT_S(float x) { return sqrtf(x); }

struct ae_int32x2 {
  int32_t high, low;
};

inline int32_t AE_MOVAD32_H(ae_int32x2 x) { return x.high; }
inline int32_t AE_MOVAD32_L(ae_int32x2 x) { return x.low; }

struct xtfloatx2 {
  xtfloatx2(float both = 0) : high(both), low(both) {}
  xtfloatx2(float high, float low) : high(high), low(low) {}

  float high, low;
};

inline xtfloatx2 XT_SUB_SX2(xtfloatx2 a, xtfloatx2 b) { return {a.high - b.high, a.low - b.low}; }
inline xtfloatx2 XT_MUL_SX2(xtfloatx2 a, xtfloatx2 b) { return {a.high * b.high, a.low * b.low}; }
inline xtfloatx2 XT_FIROUND_SX2(xtfloatx2 x) { return {roundf(x.high), roundf(x.low)}; }
inline xtfloatx2 XT_FLOAT_SX2(int32_t both, int scale) { return ldexpf(both, -scale); }

inline xtfloatx2 XT_MIN_SX2(xtfloatx2 a, xtfloatx2 b) {
  return {fminf(a.high, b.high), fminf(a.low, b.low)};
}

inline xtfloatx2 XT_MAX_SX2(xtfloatx2 a, xtfloatx2 b) {
  return {fmaxf(a.high, b.high), fmaxf(a.low, b.low)};
}

inline void XT_MADD_SX2(xtfloatx2& sum, xtfloatx2 a, xtfloatx2 b) {
  sum = {fmaf(a.high, b.high, sum.high), fmaf(a.low, b.low, sum.low)};
}

// It saturates as an unsigned number above 0, and as a signed one below.
inline ae_int32x2 XT_UTRUNC_SX2(xtfloatx2 x, int scale) {
  const auto truncate = [&](double lane) {
    const double bounded = fmin(fmax(ldexp(lane, scale), INT32_MIN), UINT32_MAX);
    return static_cast<int32_t>(static_cast<int64_t>(bounded));
  };
  return {truncate(x.high), truncate(x.low)};
}

// A HiFi streams unaligned data through a register of this type. The host needs none.
struct ae_valign {};

inline ae_valign AE_ZALIGN64() { return {}; }
inline ae_valign XT_LASX2PP(const xtfloatx2*) { return {}; }
inline void XT_SASX2POSFP(ae_valign, xtfloatx2*) {}
#define XT_LASX2IP(value, stream, pointer) ((void)(stream), (value) = *(pointer)++)
#define XT_SASX2IP(value, stream, pointer) ((void)(stream), *(pointer)++ = (value))
