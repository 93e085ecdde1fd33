// What HiFi's operators get in place of nnlib's headers and of Cadence's compiler.
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

using WORD8 = int8_t;
using WORD16 = int16_t;
using WORD32 = int32_t;
using WORD64 = long long;
using UWORD8 = uint8_t;
using UWORD16 = uint16_t;
using UWORD32 = uint32_t;
using FLOAT32 = float;
using VOID = void;
using pVOID = void*;

enum compare_ops_t {
  COMPARE_GREATEREQUAL,
  COMPARE_GREATER,
  COMPARE_LESSEREQUAL,
  COMPARE_LESSER,
  COMPARE_EQUAL,
  COMPARE_NOTEQUAL,
};
enum { REDUCE_MAX, REDUCE_MEAN };
enum { PREC_8 = 8, PREC_16 = 16, PREC_32 = 32 };
enum { PREC_F32 = -1, PREC_ASYM8U = -3, PREC_ASYM8S = -4, PREC_SYM8S = -5 };

#include "intrinsics.h"
#include "nnlib.h"
