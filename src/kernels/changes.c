#include "kernels/changes.h"

#include "kernels/chunks.h"
#include "kernels/kernels.h"

// The range in which `target` is sure to keep every whole number of the dtype `from`.
typedef struct {
  double least, most;
} safe_range;

// What a narrow float holds was measured and rounded before. It is no id, count or time.
static bool may_be_rounded(td_dtype from) {
  return td_dtype_is_float(from) && from != TD_FLOAT64;
}

static safe_range safe_range_of(td_dtype from, td_dtype target) {
  if (td_dtype_is_float(target)) {
    static const double last_without_gaps[] = {0x1p11, 0x1p8, 0x1p24, 0x1p53 - 1};
    double most =
        may_be_rounded(from) ? td_dtype_largest(target) : last_without_gaps[target - TD_FLOAT16];
    return (safe_range){-most, most};
  }
  if (target == TD_BOOL) return (safe_range){0, 1};
  bool is_signed = td_dtype_is_signed(target);
  size_t bits = TD_MIN(8 * td_dtype_width(target) - is_signed, (size_t)53);
  double end = (double)(UINT64_C(1) << bits);
  return (safe_range){is_signed ? 1 - end : 0, end - 1};
}

static bool float_keeps(td_scalar value, td_dtype target) {
  double real = td_scalar_real(value);
  // Past 2^53, JavaScript has rounded the number already.
  bool is_exact =
      td_scalar_is_integer(value) && (value.kind != TD_REAL || __builtin_fabs(real) <= 0x1p53);
  if (!is_exact) return true;
  uint64_t bits = td_kernel_encode(value, target);
  td_scalar nearest = td_kernel_decode(&bits, target);
  if (nearest.real != real) return false;
  if (value.kind == TD_REAL || value.kind == TD_HUGE) return true;
  // A 64-bit integer may have been rounded on its way to `real` too.
  td_dtype own = value.kind == TD_SIGNED ? TD_INT64 : TD_UINT64;
  return td_dtype_spans(own, nearest) && td_kernel_encode(nearest, own) == value.natural;
}

bool td_kernel_keeps(td_scalar value, td_dtype from, td_dtype target) {
  if (target == TD_BOOL) return td_scalar_real(value) == 0 || td_scalar_real(value) == 1;
  if (!td_dtype_spans(target, value)) return false;
  if (td_dtype_is_integer(target)) return td_scalar_is_whole(value);
  return may_be_rounded(from) || float_keeps(value, target);
}

bool td_kernel_find_changed(td_run run, size_t count, td_dtype target, td_scalar *found) {
  if (run.dtype == target || run.dtype == TD_BOOL) return false;
  safe_range safe = safe_range_of(run.dtype, target);
  bool rounds_fractions = td_dtype_is_float(target);
  td_chunk_buffer buffer;
  td_chunk_buffer_clear(&buffer);
  for (size_t done = 0; done < count; done += TD_CHUNK, run.data += TD_CHUNK * run.step) {
    size_t length = TD_MIN(count - done, (size_t)TD_CHUNK);
    const double *reals = td_chunk_read(run, length, TD_FLOAT64, &buffer);
    for (size_t i = 0; i < length; i++) {
      double real = reals[i];
      bool is_in_range = real >= safe.least && real <= safe.most;
      if (is_in_range && (rounds_fractions || __builtin_trunc(real) == real)) continue;
      *found = td_kernel_decode(run.data + i * run.step, run.dtype);
      if (!td_kernel_keeps(*found, run.dtype, target)) return true;
    }
  }
  return false;
}
