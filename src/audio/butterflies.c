// Stockham's form of the fast transform. Each pass splits every transform that is left into
// `radix` shorter ones, and writes them interleaved into the other array. So the result comes out
// in order.
#include "audio/butterflies.h"

enum { LARGEST_RADIX = 5 };

TD_INLINE td_complex4 plus(td_complex4 a, td_complex4 b) {
  return (td_complex4){a.re + b.re, a.im + b.im};
}

TD_INLINE td_complex4 minus(td_complex4 a, td_complex4 b) {
  return (td_complex4){a.re - b.re, a.im - b.im};
}

TD_INLINE td_complex4 scaled(td_complex4 a, float factor) {
  return (td_complex4){a.re * factor, a.im * factor};
}

// Frequencies k and -k share their terms: they are `cosines - i·sines` and `cosines + i·sines`.
TD_INLINE void join_terms(td_complex4 cosines, td_complex4 sines, td_complex4 *positive,
                          td_complex4 *negative) {
  *positive = (td_complex4){cosines.re + sines.im, cosines.im - sines.re};
  *negative = (td_complex4){cosines.re - sines.im, cosines.im + sines.re};
}

TD_INLINE void transform_2(td_complex4 *x) {
  td_complex4 difference = minus(x[0], x[1]);
  x[0] = plus(x[0], x[1]);
  x[1] = difference;
}

TD_INLINE void transform_3(td_complex4 *x) {
  const float sin_120 = 0.8660254F;
  td_complex4 sum = plus(x[1], x[2]), difference = minus(x[1], x[2]);
  join_terms(minus(x[0], scaled(sum, 0.5F)), scaled(difference, sin_120), &x[1], &x[2]);
  x[0] = plus(x[0], sum);
}

TD_INLINE void transform_4(td_complex4 *x) {
  td_complex4 evens = plus(x[0], x[2]), odds = plus(x[1], x[3]);
  join_terms(minus(x[0], x[2]), minus(x[1], x[3]), &x[1], &x[3]);
  x[0] = plus(evens, odds);
  x[2] = minus(evens, odds);
}

TD_INLINE void transform_5(td_complex4 *x) {
  const float cos_72 = 0.309017F, sin_72 = 0.95105654F;
  const float cos_144 = -0.809017F, sin_144 = 0.58778524F;
  td_complex4 outer_sum = plus(x[1], x[4]), outer_difference = minus(x[1], x[4]);
  td_complex4 inner_sum = plus(x[2], x[3]), inner_difference = minus(x[2], x[3]);
  join_terms(plus(x[0], plus(scaled(outer_sum, cos_72), scaled(inner_sum, cos_144))),
             plus(scaled(outer_difference, sin_72), scaled(inner_difference, sin_144)), &x[1],
             &x[4]);
  join_terms(plus(x[0], plus(scaled(outer_sum, cos_144), scaled(inner_sum, cos_72))),
             minus(scaled(outer_difference, sin_144), scaled(inner_difference, sin_72)), &x[2],
             &x[3]);
  x[0] = plus(x[0], plus(outer_sum, inner_sum));
}

// `from` holds `count` interleaved transforms. `radix` is a constant where this is inlined.
TD_INLINE void run_pass(td_complex4 *to, const td_complex4 *from, size_t length, size_t count,
                        const td_complex *roots, size_t radix) {
  size_t part = length / radix;
  for (size_t start = 0; start < part; start += count, to += (radix - 1) * count) {
    for (const td_complex4 *end = from + count; from < end; from++, to++) {
      td_complex4 x[LARGEST_RADIX];
#pragma clang loop unroll(full)
      for (size_t k = 0; k < radix; k++) x[k] = from[k * part];
      if (radix == 2) transform_2(x);
      if (radix == 3) transform_3(x);
      if (radix == 4) transform_4(x);
      if (radix == 5) transform_5(x);
      to[0] = x[0];
#pragma clang loop unroll(full)
      for (size_t k = 1; k < radix; k++) to[k * count] = td_complex_times(x[k], roots[k * start]);
    }
  }
}

bool td_is_smooth(size_t length) {
  for (size_t factor = 2; factor <= LARGEST_RADIX; factor++) {
    while (length % factor == 0) length /= factor;
  }
  return length == 1;
}

void td_run_butterflies(td_complex4 **values, td_complex4 **spare, size_t length,
                        const td_complex *roots) {
  for (size_t count = 1; count < length;) {
    td_complex4 *from = *values, *to = *spare;
    size_t radix = LARGEST_RADIX;
    while (length / count % radix != 0) radix--;
    if (radix == 2) run_pass(to, from, length, count, roots, 2);
    if (radix == 3) run_pass(to, from, length, count, roots, 3);
    if (radix == 4) run_pass(to, from, length, count, roots, 4);
    if (radix == 5) run_pass(to, from, length, count, roots, 5);
    *values = to;
    *spare = from;
    count *= radix;
  }
}
