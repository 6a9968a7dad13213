#include "base/dtype.h"

#include <float.h>

const char *td_dtype_name(td_dtype dtype) {
  static const char *const names[] = {TD_DTYPE_NAMES};
  return names[dtype];
}

static bool integer_spans(td_dtype dtype, td_scalar value) {
  bool is_signed = td_dtype_is_signed(dtype);
  uint64_t max = UINT64_MAX >> (64 - 8 * td_dtype_width(dtype) + is_signed);
  int64_t min = is_signed ? -(int64_t)max - 1 : 0;
  switch (value.kind) {
  case TD_SIGNED:
    return value.integer < 0 ? value.integer >= min : value.natural <= max;
  case TD_UNSIGNED:
  case TD_BOOLEAN:
    return value.natural <= max;
  // A 64-bit maximum rounds up to a double that is already out of range, hence both bounds.
  case TD_REAL:
    return value.real >= (double)min && value.real <= (double)max && value.real < (double)max + 1;
  default:
    return false;
  }
}

double td_dtype_largest(td_dtype dtype) {
  static const double largest[] = {65504, 0x1.FEp127, FLT_MAX, DBL_MAX};
  return largest[dtype - TD_FLOAT16];
}

bool td_dtype_spans(td_dtype dtype, td_scalar value) {
  if (td_dtype_is_integer(dtype)) return integer_spans(dtype, value);
  if (dtype == TD_BOOL) return true;
  double magnitude = __builtin_fabs(td_scalar_real(value));
  bool is_finite = value.kind != TD_REAL || magnitude <= DBL_MAX;
  return !is_finite || magnitude <= td_dtype_largest(dtype);
}
