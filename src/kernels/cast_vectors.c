// Converting packed elements eight at a time. Each dtype has a loop to and from int32 or float32,
// and any other pair goes by way of those.
#include "base/shape.h"
#include "kernels/cast.h"
#include "kernels/narrow.h"

// NOLINTBEGIN(bugprone-macro-parentheses): types cannot stand in parentheses
#define EIGHT(type) type __attribute__((vector_size(8 * sizeof(type))))
#define AS(type, vector) __builtin_convertvector(vector, EIGHT(type))

// Runs `statements`, which make `y` from `x`, for every eight elements. They may `break`.
#define EACH_EIGHT(from_type, to_type, ...)                                                        \
  for (; done < count; done += 8, from += 8 * sizeof(from_type), to += 8 * sizeof(to_type)) {      \
    EIGHT(from_type) x;                                                                            \
    EIGHT(to_type) y;                                                                              \
    memcpy(&x, from, sizeof x);                                                                    \
    __VA_ARGS__;                                                                                   \
    memcpy(to, &y, sizeof y);                                                                      \
  }                                                                                                \
  return done
// NOLINTEND(bugprone-macro-parentheses)

#define CONVERT(from_type, to_type) EACH_EIGHT(from_type, to_type, y = AS(to_type, x))
#define TO_TRUTHS(from_type) EACH_EIGHT(from_type, int8_t, y = AS(int8_t, x != 0) & 1)
// It stops at the first eight that do not all fit.
#define TO_INT32(from_type, all_fit)                                                               \
  EACH_EIGHT(from_type, int32_t, if (!(all_fit)) break; y = AS(int32_t, x))
#define TO_FLOATS(from_type, dtype)                                                                \
  EACH_EIGHT(from_type, float, {                                                                   \
    td_floats4 floats[2];                                                                          \
    td_widen(floats, AS(int16_t, x), dtype);                                                       \
    y = JOINED(floats[0], floats[1]);                                                              \
  })
#define TO_HALVES(narrow)                                                                          \
  EACH_EIGHT(float, uint16_t, y = AS(uint16_t, JOINED(narrow(LOW(x)), narrow(HIGH(x)))))

#define LOW(eight) __builtin_shufflevector(eight, eight, 0, 1, 2, 3)
#define HIGH(eight) __builtin_shufflevector(eight, eight, 4, 5, 6, 7)
#define JOINED(low, high) __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7)

// Whether eight 64-bit integers all lack the bits of `banned`, once `shift` is added.
TD_INLINE bool are_within(const uint8_t *from, uint64_t shift, uint64_t banned) {
  td_vector64 all = {0};
#pragma GCC unroll 4
  for (size_t at = 0; at < 64; at += 16) all |= (td_vector64)td_load(from + at) + shift;
  return ((all[0] | all[1]) & banned) == 0;
}

// Four float64 values as float32. Left to itself, the compiler converts them one by one.
TD_INLINE td_floats4 demote(const uint8_t *from) {
#ifdef __wasm_simd128__
  td_floats4 low = (td_floats4)wasm_f32x4_demote_f64x2_zero(wasm_v128_load(from));
  td_floats4 high = (td_floats4)wasm_f32x4_demote_f64x2_zero(wasm_v128_load(from + 16));
  return (td_floats4)wasm_i64x2_shuffle((v128_t)low, (v128_t)high, 0, 2);
#else
  double values[4];
  memcpy(values, from, sizeof values);
  return (td_floats4){(float)values[0], (float)values[1], (float)values[2], (float)values[3]};
#endif
}

#define PAIR(from, to) ((from)*16 + (to))

// An integer wraps into the same bits whether or not the new dtype has a sign.
static td_dtype with_sign(td_dtype dtype) {
  return td_dtype_is_integer(dtype) && !td_dtype_is_signed(dtype) ? (td_dtype)(dtype + 1) : dtype;
}

// Both functions take a multiple of eight, and give how many they did: 0 for a pair with no loop.

TD_OUTLINE static size_t convert_integers(uint8_t *to, const uint8_t *from, int pair,
                                          size_t count) {
  size_t done = 0;
  switch (pair) {
  case PAIR(TD_BOOL, TD_INT32):
    EACH_EIGHT(int8_t, int32_t, y = AS(int32_t, (x != 0) & 1));
  case PAIR(TD_UINT8, TD_BOOL):
  case PAIR(TD_INT8, TD_BOOL):
    TO_TRUTHS(int8_t);
  case PAIR(TD_UINT8, TD_INT16):
    CONVERT(uint8_t, int16_t);
  case PAIR(TD_UINT8, TD_INT32):
    CONVERT(uint8_t, int32_t);
  case PAIR(TD_UINT8, TD_FLOAT32):
    TO_FLOATS(uint8_t, TD_UINT8);
  case PAIR(TD_INT8, TD_INT16):
    CONVERT(int8_t, int16_t);
  case PAIR(TD_INT8, TD_INT32):
    CONVERT(int8_t, int32_t);
  case PAIR(TD_INT8, TD_FLOAT32):
    TO_FLOATS(int8_t, TD_INT8);
  case PAIR(TD_UINT16, TD_INT32):
    CONVERT(uint16_t, int32_t);
  case PAIR(TD_INT16, TD_INT32):
    CONVERT(int16_t, int32_t);
  case PAIR(TD_INT16, TD_FLOAT32):
    TO_FLOATS(int16_t, TD_INT16);
  case PAIR(TD_UINT32, TD_INT32):
    TO_INT32(int32_t, td_all4((LOW(x) | HIGH(x)) >= 0));
  case PAIR(TD_UINT32, TD_INT64):
    CONVERT(uint32_t, int64_t);
  case PAIR(TD_INT32, TD_BOOL):
    TO_TRUTHS(int32_t);
  case PAIR(TD_INT32, TD_INT8):
    CONVERT(int32_t, int8_t);
  case PAIR(TD_INT32, TD_INT16):
    CONVERT(int32_t, int16_t);
  case PAIR(TD_INT32, TD_INT64):
    CONVERT(int32_t, int64_t);
  case PAIR(TD_INT32, TD_FLOAT32):
    CONVERT(int32_t, float);
  case PAIR(TD_INT32, TD_FLOAT64):
    CONVERT(int32_t, double);
  case PAIR(TD_INT64, TD_UINT32):
    CONVERT(int64_t, uint32_t);
  case PAIR(TD_UINT64, TD_INT32):
    TO_INT32(uint64_t, are_within(from, 0, UINT64_MAX << 31));
  case PAIR(TD_INT64, TD_INT32):
    TO_INT32(int64_t, are_within(from, 1U << 31, UINT64_MAX << 32));
  default:
    return 0;
  }
}

TD_OUTLINE static size_t convert_floats(uint8_t *to, const uint8_t *from, int pair, size_t count) {
  size_t done = 0;
  switch (pair) {
  case PAIR(TD_FLOAT16, TD_FLOAT32):
    TO_FLOATS(int16_t, TD_FLOAT16);
  case PAIR(TD_BFLOAT16, TD_FLOAT32):
    TO_FLOATS(int16_t, TD_BFLOAT16);
  case PAIR(TD_FLOAT32, TD_BOOL):
    TO_TRUTHS(float);
  case PAIR(TD_FLOAT32, TD_INT32):
    TO_INT32(float, td_all4((td_abs4(LOW(x)) < 0x1p31F) & (td_abs4(HIGH(x)) < 0x1p31F)));
  case PAIR(TD_FLOAT32, TD_FLOAT16):
    TO_HALVES(td_to_float16);
  case PAIR(TD_FLOAT32, TD_BFLOAT16):
    TO_HALVES(td_to_bfloat16);
  case PAIR(TD_FLOAT32, TD_FLOAT64):
    CONVERT(float, double);
  case PAIR(TD_FLOAT64, TD_FLOAT32):
    EACH_EIGHT(double, float, y = JOINED(demote(from), demote(from + 32)));
  default:
    return 0;
  }
}

static size_t convert(uint8_t *to, td_dtype to_dtype, const uint8_t *from, td_dtype from_dtype,
                      size_t count) {
  int pair = PAIR(from_dtype, to_dtype);
  return td_dtype_is_float(from_dtype) ? convert_floats(to, from, pair, count)
                                       : convert_integers(to, from, pair, count);
}

// The next dtype on the way between two that have no loop of their own. Going through it gives what
// a direct conversion would, since the loops to int32 stop at any value that it cannot hold.
static td_dtype stop_between(td_dtype from, td_dtype to) {
  if (from == TD_INT32 || from == TD_FLOAT16 || from == TD_BFLOAT16) return TD_FLOAT32;
  return from == TD_FLOAT64 && td_dtype_is_float(to) ? TD_FLOAT32 : TD_INT32;
}

size_t td_cast_vectors(uint8_t *to, td_dtype to_dtype, const uint8_t *from, td_dtype from_dtype,
                       size_t count) {
  bool only_wraps = with_sign(from_dtype) == TD_INT64 && with_sign(to_dtype) == TD_INT32;
  if (only_wraps) return convert(to, TD_UINT32, from, TD_INT64, count - count % 8);
  to_dtype = with_sign(to_dtype);
  if (with_sign(from_dtype) == to_dtype) {
    td_move(to, from, count * td_dtype_width(to_dtype));
    return count;
  }
  count -= count % 8;
  size_t done = convert(to, to_dtype, from, from_dtype, count);
  td_dtype stop = stop_between(from_dtype, to_dtype);
  if (done > 0 || stop == to_dtype) return done;
  _Alignas(16) uint8_t halfway[TD_CHUNK * sizeof(int32_t)];
  done = convert(halfway, stop, from, from_dtype, TD_MIN(count, (size_t)TD_CHUNK));
  return done > 0 ? td_cast_vectors(to, to_dtype, halfway, stop, done) : 0;
}
