// What each dtype is called, how wide it is, and which values it holds.
#ifndef TD_BASE_DTYPE_H
#define TD_BASE_DTYPE_H

#include "tensordict.h"

static inline size_t td_dtype_width(td_dtype dtype) {
  static const uint8_t widths[] = {1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4, 8, sizeof(td_atom)};
  return widths[dtype];
}

static inline bool td_dtype_is_integer(td_dtype dtype) {
  return dtype >= TD_UINT8 && dtype <= TD_INT64;
}

static inline bool td_dtype_is_signed(td_dtype dtype) {
  return dtype == TD_INT8 || dtype == TD_INT16 || dtype == TD_INT32 || dtype == TD_INT64;
}

static inline bool td_dtype_is_float(td_dtype dtype) {
  return dtype >= TD_FLOAT16 && dtype <= TD_FLOAT64;
}

const char *td_dtype_name(td_dtype dtype);

// The largest finite value of a float dtype.
double td_dtype_largest(td_dtype dtype);
// Whether a number is in range: for a float dtype, whether a finite number stays finite.
bool td_dtype_spans(td_dtype dtype, td_scalar value);

static inline bool td_scalar_is_whole(td_scalar value) {
  return value.kind != TD_REAL || __builtin_trunc(value.real) == value.real;
}

// As td_scalar_is_whole, but for the infinities.
static inline bool td_scalar_is_integer(td_scalar value) {
  return td_scalar_is_whole(value) && (value.kind != TD_REAL || __builtin_isfinite(value.real));
}

static inline double td_scalar_real(td_scalar value) {
  if (value.kind == TD_SIGNED) return (double)value.integer;
  return value.kind == TD_REAL || value.kind == TD_HUGE ? value.real : (double)value.natural;
}

#endif
