// The elementary functions in float64. Each brings its argument close to 0 and sums a Taylor
// series there, which takes far less code and data than the C library's tables.
#include "kernels/elementary.h"

#include <float.h>
#include <math.h>

#define SQRT_HALF 0x1.6a09e667f3bcdp-1
// ln 2 in two parts. The first is short enough that its product with any exponent is exact.
#define LN2_HIGH 0x1.62e42fefa2p-1
#define LN2_LOW 0x1.9ef35793c7673p-41

enum { MANTISSA_BITS = 52, EXPONENT_BIAS = 1023 };

static uint64_t bits_of(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

static double from_bits(uint64_t bits) {
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static double power_of_two(int exponent) {
  return from_bits((uint64_t)(exponent + EXPONENT_BIAS) << MANTISSA_BITS);
}

// ---- Numbers of twice the precision, for the few steps that need it ----

// The sum of a double and a far smaller one. As a vector, it is passed in a register.
typedef double pair __attribute__((vector_size(16)));
enum { HIGH, LOW };

// `larger` is 0, or has the greater exponent.
TD_OUTLINE static pair add_pairs(pair larger, pair smaller) {
  double sum = larger[HIGH] + smaller[HIGH];
  return (pair){sum, larger[HIGH] - sum + smaller[HIGH] + larger[LOW] + smaller[LOW]};
}

TD_OUTLINE static pair multiply_pairs(pair a, pair b) {
  // Each factor is cut into halves of 26 bits, whose products are exact.
  pair factors = {a[HIGH], b[HIGH]}, stretched = factors * (0x1p27 + 1);
  pair top = stretched - (stretched - factors), rest = factors - top;
  double product = a[HIGH] * b[HIGH];
  double lost = top[0] * top[1] - product + top[0] * rest[1] + rest[0] * top[1] + rest[0] * rest[1];
  return (pair){product, lost + a[HIGH] * b[LOW] + a[LOW] * b[HIGH]};
}

// ---- Exponentials ----

// 1/first! + x/(first + step)! + x²/(first + 2·step)! + …, as far as `last`.
TD_OUTLINE static double factorial_series(double x, int first, int step, int last) {
  static const double inverse_factorials[] = {1,
                                              1,
                                              1.0 / 2,
                                              1.0 / 6,
                                              1.0 / 24,
                                              1.0 / 120,
                                              1.0 / 720,
                                              1.0 / 5040,
                                              1.0 / 40320,
                                              1.0 / 362880,
                                              1.0 / 3628800,
                                              1.0 / 39916800,
                                              1.0 / 479001600,
                                              1.0 / 6227020800,
                                              1.0 / 87178291200,
                                              1.0 / 1307674368000,
                                              1.0 / 20922789888000};
  double sum = 0;
  for (int k = last; k >= first; k -= step) sum = sum * x + inverse_factorials[k];
  return sum;
}

// e^r - 1, for |r| up to ln 2 / 2.
static double exp_minus_one(double r) {
  return r + r * r * factorial_series(r, 2, 1, 13);
}

// Past this, e^x is 0 or infinite.
#define EXP_LIMIT 750

// e^(x + correction).
TD_OUTLINE static double corrected_exp(double x, double correction) {
  if (!(fabs(x) < EXP_LIMIT)) return x < 0 ? 0 : x * INFINITY;
  double n = rint(x * (1 / (LN2_HIGH + LN2_LOW)));
  double r = x - n * LN2_HIGH + (correction - n * LN2_LOW);
  // 2^n itself may be out of range where the result is not.
  int half = (int)n / 2;
  return (1 + exp_minus_one(r)) * power_of_two(half) * power_of_two((int)n - half);
}

double td_exp(double x) {
  return corrected_exp(x, 0);
}

double td_tanh(double x) {
  double doubled = -2 * fabs(x);
  double less_one = doubled > -LN2_HIGH / 2 ? exp_minus_one(doubled) : td_exp(doubled) - 1;
  return copysign(less_one / (less_one + 2), x);
}

double td_sigmoid(double x) {
  double small = td_exp(-fabs(x));
  return (x < 0 ? small : 1) / (1 + small);
}

// ---- Logarithms and powers ----

// A positive finite x is m · 2^exponent, with m between √½ and √2. This gives m - 1.
TD_OUTLINE static double split_for_log(double x, double *exponent) {
  int scaled = x < DBL_MIN ? MANTISSA_BITS : 0;
  uint64_t bits = bits_of(x * power_of_two(scaled));
  int64_t shift = (int64_t)(bits - bits_of(SQRT_HALF)) >> MANTISSA_BITS;
  *exponent = (double)(shift - scaled);
  return from_bits(bits - ((uint64_t)shift << MANTISSA_BITS)) - 1;
}

// With s = f / (2 + f) and z = s², ln(1 + f) is 2s · (1 + z/3 + z²/5 + …). This gives
// 1/first + z/(first + 2) + ….
TD_OUTLINE static double odd_series(double z, int first) {
  double sum = 0;
  for (int k = first + 18; k >= first; k -= 2) sum = sum * z + 1.0 / k;
  return sum;
}

static bool has_finite_log(double x) {
  return x > 0 && x <= DBL_MAX;
}

TD_OUTLINE double td_log(double x) {
  if (!has_finite_log(x)) return x == 0 ? -INFINITY : sqrt(x);
  double exponent, f = split_for_log(x, &exponent);
  double s = f / (2 + f), z = s * s;
  // 2s is f - s·f, of which the larger part has no rounding error.
  return exponent * LN2_HIGH + (f - (s * (f - 2 * z * odd_series(z, 3)) - exponent * LN2_LOW));
}

double td_log1p(double x) {
  double sum = 1 + x, lost = x - (sum - 1);
  if (sum == 1) return x;
  return td_log(sum) + (has_finite_log(sum) ? lost / sum : 0);
}

// A power multiplies the error of its logarithm by up to EXP_LIMIT, so that needs ten more bits.
static pair precise_log(double x) {
  double exponent, f = split_for_log(x, &exponent);
  pair divisor = add_pairs((pair){2}, (pair){f});
  double quotient = f / divisor[HIGH];
  pair back = multiply_pairs(divisor, (pair){quotient});
  pair s = {quotient, (f - back[HIGH] - back[LOW]) / divisor[HIGH]};
  pair z = multiply_pairs(s, s), third = {1.0 / 3, 0x1p-54 / 3};
  pair series = add_pairs(third, (pair){z[HIGH] * odd_series(z[HIGH], 5)});
  series = add_pairs((pair){1}, multiply_pairs(z, series));
  pair whole = add_pairs((pair){exponent * LN2_HIGH}, (pair){exponent * LN2_LOW});
  return add_pairs(whole, multiply_pairs(s + s, series));
}

TD_OUTLINE double td_pow(double base, double exponent) {
  if (exponent == 2) return base * base;
  if (exponent == 0 || base == 1) return 1;
  bool is_whole = trunc(exponent) == exponent;
  bool is_odd = is_whole && trunc(exponent / 2) != exponent / 2;
  if (!is_whole && has_finite_log(-base)) return NAN;
  double magnitude = fabs(base);
  if (magnitude != 1) {
    pair power = has_finite_log(magnitude) ? precise_log(magnitude) : (pair){td_log(magnitude)};
    power = multiply_pairs(power, (pair){exponent});
    magnitude = corrected_exp(power[HIGH], power[LOW]);
  }
  return is_odd ? copysign(magnitude, base) : magnitude;
}

// ---- Sines and remainders ----

// The 64 bits of 2/π that follow the first `skipped` after the point. That may be as low as -64.
TD_OUTLINE static uint64_t two_over_pi_bits(int skipped) {
  static const uint64_t words[] = {0,
                                   0xA2F9836E4E441529,
                                   0xFC2757D1F534DDC0,
                                   0xDB6295993C439041,
                                   0xFE5163ABDEBBC561,
                                   0xB7246E3A424DD2E0,
                                   0x06492EEA09D1921C,
                                   0xFE1DEB1CB129A73E,
                                   0xE88235F52EBB4484,
                                   0xE99C7026B45F7E41,
                                   0x3991D639835339F4,
                                   0x9C845F8BBDF9283B,
                                   0x1FF897FFDE05980F,
                                   0xEF2F118B5A0A6D1F,
                                   0x6D367ECF27CB09B7,
                                   0x4F463F669E5FEA2D,
                                   0x7527BAC7EBE5F17B,
                                   0x3D0739F78A5292EA,
                                   0x6BFB5FB11F8D5D08,
                                   0x56033046FC7B6BAB};
  unsigned word = (unsigned)(skipped + 64) / 64, shift = (unsigned)(skipped + 64) % 64;
  return words[word] << shift | words[word + 1] >> 1 >> (63 - shift);
}

// Takes the nearest multiple of π/2 from a finite x above π/4, and adds its count to `quarters`.
// This is Payne and Hanek's method: of x · 2/π, only the bits near the point are worked out.
static double remove_quarter_turns(double x, unsigned *quarters) {
  const uint64_t leading_one = UINT64_C(1) << MANTISSA_BITS;
  uint64_t mantissa = bits_of(x) % leading_one + leading_one;
  int exponent = (int)(bits_of(x) >> MANTISSA_BITS) - EXPONENT_BIAS - MANTISSA_BITS;
  // Earlier bits of 2/π add only whole turns. The product has two bits before its point.
  int skipped = exponent - 2;
  __uint128_t digits =
      (__uint128_t)two_over_pi_bits(skipped) << 64 | two_over_pi_bits(skipped + 64);
  __uint128_t carried = (__uint128_t)mantissa * two_over_pi_bits(skipped + 128) >> 64;
  __uint128_t product = mantissa * digits + carried;
  uint64_t high = (uint64_t)(product >> 64), low = (uint64_t)product;
  *quarters += (unsigned)((high + (UINT64_C(1) << 61)) >> 62);
  double fraction = (double)(int64_t)(high << 2 | low >> 62) + (double)(low << 2) * 0x1p-64;
  return fraction * (TD_PI / 2 * 0x1p-64);
}

// sin(x + quarters · π/2), for an x that is not negative.
TD_OUTLINE static double turned_sin(double x, unsigned quarters) {
  if (!(x <= DBL_MAX)) return NAN;
  double r = x > TD_PI / 4 ? remove_quarter_turns(x, &quarters) : x;
  bool is_cosine = quarters % 2;
  double first_term = is_cosine ? 1 : r, z = -r * r;
  double value =
      first_term + first_term * z * factorial_series(z, 3 - is_cosine, 2, 15 + is_cosine);
  return quarters % 4 < 2 ? value : -value;
}

double td_sin(double x) {
  return copysign(1, x) * turned_sin(fabs(x), 0);
}

double td_cos(double x) {
  return turned_sin(fabs(x), 1);
}

TD_OUTLINE double td_remainder(double x, double divisor) {
  double left = fabs(x), unit = fabs(divisor), multiple = unit;
  if (!(left <= DBL_MAX && unit > 0)) return NAN;
  // Long division in binary, in which every subtraction is exact.
  int doublings = 0;
  for (; 2 * multiple <= left; doublings++) multiple *= 2;
  for (; doublings >= 0; doublings--) {
    if (left >= multiple) left -= multiple;
    multiple /= 2;
  }
  return copysign(left, x) + (left != 0 && (x < 0) != (divisor < 0) ? divisor : -0.0);
}
