// Four float32 values in one SIMD register. The operators of C work on them lane by lane, and a
// comparison gives a td_ints4 with all bits set in each lane where it holds.
#ifndef TD_KERNELS_FLOAT_VECTORS_H
#define TD_KERNELS_FLOAT_VECTORS_H

#include <stdbool.h>

#include "kernels/runs.h"

typedef float td_floats4 __attribute__((vector_size(16)));
typedef int32_t td_ints4 __attribute__((vector_size(16)));
typedef uint32_t td_bits4 __attribute__((vector_size(16)));

TD_INLINE td_floats4 td_load4(const float *from) {
  return (td_floats4)td_load((const uint8_t *)from);
}

TD_INLINE td_floats4 td_load4_past_end(const float *from) {
  return (td_floats4)td_load_past_end((const uint8_t *)from);
}

TD_INLINE void td_store4(float *to, td_floats4 value) {
  td_store((uint8_t *)to, (td_vector)value);
}

TD_INLINE td_floats4 td_splat4(float value) {
  return (td_floats4){value, value, value, value};
}

TD_INLINE td_floats4 td_select4(td_ints4 condition, td_floats4 if_true, td_floats4 if_false) {
  return (td_floats4)((condition & (td_ints4)if_true) | (~condition & (td_ints4)if_false));
}

TD_INLINE td_floats4 td_abs4(td_floats4 x) {
  return __builtin_elementwise_abs(x);
}

#ifdef __wasm_simd128__

// In this and td_at_most4, a NaN in `x` stays.
TD_INLINE td_floats4 td_at_least4(td_floats4 x, td_floats4 lowest) {
  return (td_floats4)wasm_f32x4_pmax((v128_t)x, (v128_t)lowest);
}

TD_INLINE td_floats4 td_at_most4(td_floats4 x, td_floats4 highest) {
  return (td_floats4)wasm_f32x4_pmin((v128_t)x, (v128_t)highest);
}

TD_INLINE td_floats4 td_sqrt4(td_floats4 x) {
  return (td_floats4)wasm_f32x4_sqrt((v128_t)x);
}

TD_INLINE bool td_all4(td_ints4 condition) {
  return wasm_i32x4_all_true((v128_t)condition);
}

// A bit for each lane where the condition holds.
TD_INLINE unsigned td_lane_bits4(td_ints4 condition) {
  return wasm_i32x4_bitmask((v128_t)condition);
}

#else

TD_INLINE td_floats4 td_at_least4(td_floats4 x, td_floats4 lowest) {
  return td_select4(x < lowest, lowest, x);
}

TD_INLINE td_floats4 td_at_most4(td_floats4 x, td_floats4 highest) {
  return td_select4(highest < x, highest, x);
}

TD_INLINE td_floats4 td_sqrt4(td_floats4 x) {
  for (int i = 0; i < 4; i++) x[i] = __builtin_sqrtf(x[i]);
  return x;
}

TD_INLINE bool td_all4(td_ints4 condition) {
  return condition[0] && condition[1] && condition[2] && condition[3];
}

TD_INLINE unsigned td_lane_bits4(td_ints4 condition) {
  return (condition[0] & 1) | (condition[1] & 2) | (condition[2] & 4) | (condition[3] & 8);
}

#endif

#endif
