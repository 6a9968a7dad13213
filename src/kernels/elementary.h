// The elementary functions: for one float64, and for four float32 values at a time. Each is within
// 4 units in the last place over its whole range, and treats zeros, infinities and NaN as C does.
#ifndef TD_KERNELS_ELEMENTARY_H
#define TD_KERNELS_ELEMENTARY_H

#include "kernels/float_vectors.h"

#define TD_PI 0x1.921fb54442d18p1
#define TD_LN10 0x1.26bb1bbb55516p1

double td_exp(double x);
double td_log(double x);
double td_log1p(double x);
double td_sin(double x);
double td_cos(double x);
double td_tanh(double x);
double td_sigmoid(double x);
double td_pow(double base, double exponent);
// What is left of `x` after whole multiples of `divisor`, with the divisor's sign.
double td_remainder(double x, double divisor);

td_floats4 td_exp4(td_floats4 x);
td_floats4 td_log4(td_floats4 x);
td_floats4 td_log1p4(td_floats4 x);
td_floats4 td_sin4(td_floats4 x);
td_floats4 td_cos4(td_floats4 x);
td_floats4 td_tanh4(td_floats4 x);
td_floats4 td_sigmoid4(td_floats4 x);
td_floats4 td_pow4(td_floats4 base, td_floats4 exponent);

// ln 2 in two parts. The first is short enough that its product with any exponent is exact.
#define TD_LN2_HIGH 0x1.62e4p-1F
#define TD_LN2_LOW 0x1.7f7d1cp-20F

// e^x is 2^n · (1 + fraction).
typedef struct {
  td_bits4 exponent; // n + bias in the low 9 bits. Shifting it into a float drops the others.
  td_floats4 fraction;
} td_exp_parts;

// Writes x as n · ln 2 + r. It gives r, and n as in td_exp_parts. For |x| up to 128.
TD_INLINE td_floats4 td_reduce_by_ln2(td_floats4 x, int bias, td_bits4 *exponent) {
  // The last place of this float is 1, so adding it rounds to a whole number.
  const float rounder = 0x1.8p23F + (float)bias;
  td_floats4 rounded = x * 1.442695F + rounder, n = rounded - rounder;
  *exponent = (td_bits4)rounded;
  return x - n * TD_LN2_HIGH - n * TD_LN2_LOW;
}

// e^r - 1, for |r| up to ln 2 / 2.
TD_INLINE td_floats4 td_exp_fraction4(td_floats4 r) {
  td_floats4 square = r * r;
  // A minimax fit of (e^r - 1 - r) / r².
  td_floats4 fit = (0.49999997F + 0.16666543F * r) +
                   square * (0.0416672F + 0.008366541F * r + 0.0013882526F * square);
  return r + square * fit;
}

// For |x| up to 128.
TD_INLINE td_exp_parts td_split_exp4(td_floats4 x, int bias) {
  td_exp_parts parts;
  parts.fraction = td_exp_fraction4(td_reduce_by_ln2(x, bias, &parts.exponent));
  return parts;
}

// Below this, e^x rounds to 0 in float32.
#define TD_LOWEST_EXP (-104.0F)

// td_exp4 for x up to 0, or NaN. It is faster, and can be inlined.
TD_INLINE td_floats4 td_exp_nonpositive4(td_floats4 x) {
  // 2^n may be too small for a float, so it is made 2^32 times too large.
  td_exp_parts parts = td_split_exp4(td_at_least4(x, td_splat4(TD_LOWEST_EXP)), 127 + 32);
  return (1.0F + parts.fraction) * (td_floats4)(parts.exponent << 23) * 0x1p-32F;
}

#endif
