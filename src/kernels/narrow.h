// The dtypes of 8 and 16 bits, to and from float32, several elements at a time. Narrowing rounds to
// the nearest, and ties to even. A single value is converted as the first lane of a vector.
#ifndef TD_KERNELS_NARROW_H
#define TD_KERNELS_NARROW_H

#include "kernels/float_vectors.h"
#include "tensordict.h"

typedef int16_t td_shorts8 __attribute__((vector_size(16)));

// Makes eight floats from the lower and the upper 16 bits of each.
TD_INLINE void td_join_halves(td_floats4 *floats, td_shorts8 lower, td_shorts8 upper) {
  floats[0] = (td_floats4)__builtin_shufflevector(lower, upper, 0, 8, 1, 9, 2, 10, 3, 11);
  floats[1] = (td_floats4)__builtin_shufflevector(lower, upper, 4, 12, 5, 13, 6, 14, 7, 15);
}

TD_INLINE void td_widen_float16(td_floats4 *floats, td_shorts8 halves) {
  typedef uint16_t unsigned_shorts __attribute__((vector_size(16)));
  // A float32's exponent has three more bits. They are all set for an infinity or a NaN.
  td_shorts8 is_special = (halves & 0x7C00) == 0x7C00;
  td_shorts8 upper = ((halves >> 3) & ~0x7000) | (is_special & 0x7000);
  td_join_halves(floats, (td_shorts8)((unsigned_shorts)halves << 13), upper);
  // Scaling moves the exponent's bias, and normalises subnormals on the way.
  floats[0] *= 0x1p112F;
  floats[1] *= 0x1p112F;
}

// Makes eight floats from float16, bfloat16, or integers that have been loaded as int16.
TD_INLINE void td_widen(td_floats4 *floats, td_shorts8 shorts, td_dtype dtype) {
  if (dtype == TD_FLOAT16) {
    td_widen_float16(floats, shorts);
    return;
  }
  if (dtype == TD_BFLOAT16) {
    td_join_halves(floats, (td_shorts8){0}, shorts);
    return;
  }
  // The last place of 2^23 is 1, so these are 2^23 plus each integer, made unsigned by adding 2^15.
  td_join_halves(floats, shorts ^ INT16_MIN, (td_shorts8){0} + 0x4B00);
  floats[0] -= 0x1p23F + 0x1p15F;
  floats[1] -= 0x1p23F + 0x1p15F;
}

// Loads eight elements of 16 bits, or of int8 or uint8, which it extends.
TD_INLINE td_shorts8 td_load_shorts(const uint8_t *from, td_dtype dtype) {
  typedef int8_t signed_bytes __attribute__((vector_size(8), aligned(1)));
  typedef uint8_t bytes __attribute__((vector_size(8), aligned(1)));
  if (dtype == TD_INT8) return __builtin_convertvector(*(const signed_bytes *)from, td_shorts8);
  if (dtype == TD_UINT8) return __builtin_convertvector(*(const bytes *)from, td_shorts8);
  return (td_shorts8)td_load(from);
}

// Drops the low `count` bits.
TD_INLINE td_bits4 td_round_off4(td_bits4 bits, int count) {
  return (bits + ((1U << (count - 1)) - 1) + (bits >> count & 1)) >> count;
}

TD_INLINE td_bits4 td_select_bits4(td_ints4 condition, td_bits4 if_true, td_bits4 if_false) {
  return (td_bits4)td_select4(condition, (td_floats4)if_true, (td_floats4)if_false);
}

// These two give each result in the lower half of its lane.
TD_INLINE td_bits4 td_to_bfloat16(td_floats4 values) {
  // NOLINTNEXTLINE(misc-redundant-expression): only a NaN differs from itself
  td_ints4 is_nan = values != values;
  return td_select_bits4(is_nan, (td_bits4){0} + 0x7FC0, td_round_off4((td_bits4)values, 16));
}

TD_INLINE td_bits4 td_to_float16(td_floats4 values) {
  // 2^16 becomes the infinity, and this NaN the quiet one.
  td_floats4 size = td_at_most4(td_abs4(values), td_splat4(0x1p16F));
  size = td_select4(size >= 0, size, td_splat4(0x1.8p16F));
  // Beside 0.5, a float's last place is a subnormal half's, so the addition does the rounding.
  td_bits4 subnormal = (td_bits4)(size + 0.5F) - (td_bits4)td_splat4(0.5F);
  td_bits4 normal = td_round_off4((td_bits4)size - (112U << 23), 13);
  return td_select_bits4(size < 0x1p-14F, subnormal, normal) | ((td_bits4)values >> 16 & 0x8000);
}

#endif
