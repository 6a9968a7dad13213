// softmax, logSoftmax and normalize. Each measures a whole line, and then scales its elements.
//
// The math is done on a packed line of float32 or of float64. Any other line is converted to that
// and back. In all of it, `to` may be `from`.
#include "kernels/along.h"
#include "kernels/elementary.h"
#include "kernels/lines.h"

#define INFINITE __builtin_inff()

// ---- float32 ----

// Which of four lanes are among the first `count`.
TD_INLINE td_ints4 first_lanes(size_t count) {
  return (td_ints4){0, 1, 2, 3} < (int32_t)count;
}

// It may pass over a NaN, which then shows in the sum of the exponentials.
static float greatest_float(const float *values, size_t length) {
  size_t last = (length - 1) & ~(size_t)3, i = 0;
  td_floats4 most = td_select4(first_lanes(length - last), td_load4_past_end(values + last),
                               td_splat4(values[0]));
  for (; i + 16 <= last; i += 16) {
    td_floats4 first = td_at_least4(td_load4(values + i), td_load4(values + i + 4));
    td_floats4 second = td_at_least4(td_load4(values + i + 8), td_load4(values + i + 12));
    most = td_at_least4(most, td_at_least4(first, second));
  }
  for (; i < last; i += 4) most = td_at_least4(most, td_load4(values + i));
  most = td_at_least4(most, __builtin_shufflevector(most, most, 2, 3, 0, 1));
  return td_at_least4(most, __builtin_shufflevector(most, most, 1, 0, 1, 0))[0];
}

// A float32 sum loses a little with each term, so that of each block then joins a float64 one.
enum { BLOCK = 256 };
// Terms are made 2^32 times too large, which keeps the smallest clear of subnormal numbers.
enum { EXTRA_BITS = 32 };

// e^rest times a power of two. The polynomial is a minimax fit for |rest| up to ln 2 / 2. It has
// one term fewer than that of exp, since it needs no more digits near 0 than elsewhere.
TD_INLINE td_floats4 term_at(const float *rest, const float *power_of_two) {
  td_floats4 r = td_load4(rest), scale = td_load4(power_of_two);
  td_floats4 fit =
      0.9999997F + r * (0.49999145F + r * (0.1666764F + r * (0.04189841F + r * 0.008290235F)));
  return scale + scale * r * fit;
}

// Writes that multiple of e^(x - shift) for up to BLOCK elements, and gives their sum.
TD_OUTLINE static float exponentiate(float *to, const float *from, size_t count, float shift) {
  // One loop would be a chain of steps too long for the processor to overlap its rounds. These two
  // take a third less time.
  float rests[BLOCK], powers_of_two[BLOCK];
  size_t last = (count - 1) & ~(size_t)3;
  for (size_t start = 0; start < count; start += 8) {
#pragma clang loop unroll(full)
    for (size_t at = 0; at < 8; at += 4) {
      size_t i = start + at;
      td_floats4 x = td_at_least4(td_load4_past_end(from + i) - shift, td_splat4(TD_LOWEST_EXP));
      td_bits4 exponent;
      td_store4(rests + i, td_reduce_by_ln2(x, 127 + EXTRA_BITS, &exponent));
      td_store4(powers_of_two + i, (td_floats4)(exponent << 23));
    }
  }
  td_floats4 sums = {0};
  for (size_t i = 0; i < last; i += 4) {
    td_floats4 terms = term_at(rests + i, powers_of_two + i);
    td_store4(to + i, terms);
    sums += terms;
  }
  td_floats4 terms = term_at(rests + last, powers_of_two + last);
  for (size_t i = last; i < count; i++) to[i] = terms[i - last];
  sums += td_select4(first_lanes(count - last), terms, td_splat4(0));
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

// The two are taken off in turn, since their sum would lose the digits of the smaller.
TD_OUTLINE TD_COMPACT static void subtract_both(float *to, const float *from, size_t length,
                                                float shift, float offset) {
  size_t i = 0;
  for (; i + 16 <= length; i += 16) {
#pragma clang loop unroll(full)
    for (size_t at = 0; at < 16; at += 4) {
      td_store4(to + i + at, td_load4(from + i + at) - shift - offset);
    }
  }
  for (; i < length; i++) to[i] = from[i] - shift - offset;
}

TD_OUTLINE static void multiply_all(float *values, size_t length, float factor) {
  size_t i = 0;
  for (; i + 16 <= length; i += 16) {
#pragma clang loop unroll(full)
    for (size_t at = 0; at < 16; at += 4)
      td_store4(values + i + at, td_load4(values + i + at) * factor);
  }
  for (; i < length; i++) values[i] *= factor;
}

// With the greatest element taken from each, no exponential overflows. It gives their sum.
TD_COMPACT static double softmax_floats(float *to, const float *from, size_t length,
                                        bool gives_log) {
  float greatest = greatest_float(from, length), unwanted[BLOCK];
  double sum = 0;
  for (size_t i = 0; i < length; i += BLOCK) {
    size_t count = TD_MIN(length - i, (size_t)BLOCK);
    sum += exponentiate(gives_log ? unwanted : to + i, from + i, count, greatest);
  }
  if (gives_log) {
    subtract_both(to, from, length, greatest, (float)td_log(sum / (1ULL << EXTRA_BITS)));
  } else {
    multiply_all(to, length, (float)(1 / sum));
  }
  return sum;
}

// The squares of float32 values can neither overflow nor vanish in float64.
TD_COMPACT static double euclidean_norm(const float *values, size_t length) {
  typedef double pair __attribute__((vector_size(16)));
  pair low = {0}, high = {0};
  size_t i = 0;
  for (; i + 4 <= length; i += 4) {
    pair a = {values[i], values[i + 1]}, b = {values[i + 2], values[i + 3]};
    low += a * a;
    high += b * b;
  }
  double sum = (low + high)[0] + (low + high)[1];
  for (; i < length; i++) sum += (double)values[i] * values[i];
  return __builtin_sqrt(sum);
}

TD_COMPACT static void normalize_floats(float *to, const float *from, size_t length, double eps) {
  double norm = euclidean_norm(from, length);
  float divisor = (float)(norm < eps ? eps : norm);
  size_t i = 0;
  for (; i + 4 <= length; i += 4) td_store4(to + i, td_load4(from + i) / divisor);
  for (; i < length; i++) to[i] = from[i] / divisor;
}

// ---- float64 ----

TD_COMPACT static double softmax_doubles(double *to, const double *from, size_t length,
                                         bool gives_log) {
  double greatest = from[0], sum = 0;
  for (size_t i = 0; i < length; i++) greatest = TD_MAX(from[i], greatest);
  for (size_t i = 0; i < length; i++) {
    double shifted = from[i] - greatest, term = td_exp(shifted);
    to[i] = gives_log ? shifted : term;
    sum += term;
  }
  double log_of_sum = td_log(sum);
  for (size_t i = 0; i < length; i++) to[i] = gives_log ? to[i] - log_of_sum : to[i] / sum;
  return sum;
}

TD_COMPACT static double any_norm(const double *values, size_t length, double p) {
  double norm = p == -INFINITE ? INFINITE : 0;
  if (p == 2) {
    for (size_t i = 0; i < length; i++) norm += values[i] * values[i];
    return __builtin_sqrt(norm);
  }
  for (size_t i = 0; i < length; i++) {
    double size = __builtin_fabs(values[i]);
    if (__builtin_isinf(p)) {
      if (__builtin_isnan(size) || (p > 0 ? size > norm : size < norm)) norm = size;
    } else if (p == 0) {
      norm += size != 0;
    } else {
      norm += p == 1 ? size : td_pow(size, p);
    }
  }
  if (p == 0 || p == 1 || __builtin_isinf(p)) return norm;
  return td_pow(norm, 1 / p);
}

TD_COMPACT static void normalize_doubles(double *to, const double *from, size_t length, double p,
                                         double eps) {
  double norm = any_norm(from, length, p), divisor = norm < eps ? eps : norm;
  for (size_t i = 0; i < length; i++) to[i] = from[i] / divisor;
}

// ---- Any line ----

TD_COMPACT static void cast_line(td_run to, td_run from, size_t length) {
  for (size_t start = 0; start < length; start += TD_CHUNK) {
    td_cast_run(td_run_from(to, start), td_run_from(from, start),
                TD_MIN(length - start, (size_t)TD_CHUNK));
  }
}

// Writes `value` into the packed `line` wherever `mask` holds 0.
TD_COMPACT static void fill_masked(td_run line, td_run mask, size_t length, float value) {
  td_chunk_buffer buffer;
  td_chunk_buffer_clear(&buffer);
  const uint8_t *flags = NULL;
  for (size_t i = 0; i < length; i++) {
    if (i % TD_CHUNK == 0) {
      size_t count = TD_MIN(length - i, (size_t)TD_CHUNK);
      flags = td_chunk_read(td_run_from(mask, i), count, TD_BOOL, &buffer);
    }
    if (flags[i % TD_CHUNK]) continue;
    if (line.dtype == TD_FLOAT32) {
      ((float *)line.data)[i] = value;
    } else {
      ((double *)line.data)[i] = value;
    }
  }
}

TD_COMPACT void td_kernel_rescale(const td_rescaling *how, const td_view *to, const td_view *from,
                                  const td_view *mask, int dim, void *scratch) {
  size_t length = td_line_length(&to->shape, dim), lines = td_line_count(&to->shape, dim);
  td_dtype dtype = td_rescaling_dtype(how, to->dtype);
  for (size_t line = 0; line < lines; line++) {
    td_run source = td_line(from, dim, line), result = td_line(to, dim, line);
    td_run work = {result.data, td_dtype_width(dtype), dtype};
    if (result.dtype != dtype || result.step != work.step) work.data = scratch;
    if (mask || source.dtype != dtype || source.step != work.step) {
      cast_line(work, source, length);
      source = work;
    }
    void *out = work.data, *in = source.data;
    if (how->kind != TD_NORMALIZE) {
      bool gives_log = how->kind == TD_LOG_SOFTMAX;
      if (mask) fill_masked(work, td_line(mask, dim, line), length, -INFINITE);
      double sum = dtype == TD_FLOAT32 ? softmax_floats(out, in, length, gives_log)
                                       : softmax_doubles(out, in, length, gives_log);
      // A line with a NaN, or with nothing left, has become NaN from end to end.
      if (mask && __builtin_isnan(sum)) {
        fill_masked(work, td_line(mask, dim, line), length, gives_log ? -INFINITE : 0);
      }
    } else if (dtype == TD_FLOAT32) {
      normalize_floats(out, in, length, how->eps);
    } else {
      normalize_doubles(out, in, length, how->p, how->eps);
    }
    if (work.data == scratch) cast_line(result, work, length);
  }
}
