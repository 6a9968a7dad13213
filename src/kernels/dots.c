// Every function here takes the dtypes as constants, so each pair of them gets its own copy of the
// loops.
#include "kernels/dots.h"

#include "kernels/narrow.h"

// A sanitized build may fail to unroll a loop, which is right all the same.
#pragma clang diagnostic ignored "-Wpass-failed"

typedef double doubles2 __attribute__((vector_size(16)));

// Multiplies eight pairs, and adds the products of each two neighbours.
TD_INLINE td_bits4 multiply_shorts(td_shorts8 a, td_shorts8 b) {
#ifdef __wasm_simd128__
  return (td_bits4)wasm_i32x4_dot_i16x8((v128_t)a, (v128_t)b);
#else
  td_bits4 sums = {0};
  for (int i = 0; i < 8; i++) sums[i / 2] += (uint32_t)(a[i] * b[i]);
  return sums;
#endif
}

TD_INLINE td_vector multiply_add(td_vector sum, td_vector a, td_vector b, td_dtype dtype) {
  switch (dtype) {
  case TD_FLOAT32:
    return (td_vector)((td_floats4)sum + (td_floats4)a * (td_floats4)b);
  case TD_FLOAT64:
    return (td_vector)((doubles2)sum + (doubles2)a * (doubles2)b);
  case TD_INT16:
    return (td_vector)((td_bits4)sum + multiply_shorts((td_shorts8)a, (td_shorts8)b));
  case TD_INT32:
    return (td_vector)((td_bits4)sum + (td_bits4)a * (td_bits4)b);
  default:
    return (td_vector)((td_vector64)sum + (td_vector64)a * (td_vector64)b);
  }
}

// The sum of each vector's four lanes, as (0 + 1) + (2 + 3).
#define ADD_PAIRS(a, b)                                                                            \
  (__builtin_shufflevector(a, b, 0, 2, 4, 6) + __builtin_shufflevector(a, b, 1, 3, 5, 7))
#define ADD_LANES(type, four)                                                                      \
  ADD_PAIRS(ADD_PAIRS((type)(four)[0], (type)(four)[1]),                                           \
            ADD_PAIRS((type)(four)[2], (type)(four)[3]))

// Adds the lanes of each row's sum to its dot in one column.
TD_INLINE void add_lanes(const td_dot_block *b, size_t column, const td_vector *sums,
                         td_dtype dtype) {
  td_floats4 reals = ADD_LANES(td_floats4, sums);
  td_ints4 integers = (td_ints4)ADD_LANES(td_bits4, sums);
  td_dot *dots = b->dots + column;
#pragma GCC unroll 4
  for (size_t r = 0, stride = b->stride; r < TD_ROWS_AT_ONCE; r++) {
    if (dtype == TD_FLOAT32) {
      dots[r * stride].real += reals[r];
    } else if (dtype == TD_FLOAT64) {
      dots[r * stride].real += ((doubles2)sums[r])[0] + ((doubles2)sums[r])[1];
    } else if (dtype == TD_INT64) {
      dots[r * stride].natural += ((td_vector64)sums[r])[0] + ((td_vector64)sums[r])[1];
    } else {
      dots[r * stride].natural += (uint64_t)integers[r];
    }
  }
}

// Loads as many elements of `stored` as make two vectors of `dtype`.
TD_INLINE void load_pair(td_vector *pair, const uint8_t *from, td_dtype stored, td_dtype dtype) {
  if (stored == dtype) {
    pair[0] = td_load(from);
    pair[1] = td_load(from + 16);
  } else if (dtype == TD_INT16) {
    pair[0] = (td_vector)td_load_shorts(from, stored);
    pair[1] = (td_vector)td_load_shorts(from + 8, stored);
  } else {
    td_floats4 floats[2];
    td_widen(floats, td_load_shorts(from, stored), stored);
    pair[0] = (td_vector)floats[0];
    pair[1] = (td_vector)floats[1];
  }
}

// Four rows by one column. Rows of a narrower dtype are converted as they are loaded.
TD_INLINE void add_one_column(const td_dot_block *b, td_dtype row_dtype, td_dtype dtype) {
  const uint8_t *row[] = {b->row[0], b->row[1], b->row[2], b->row[3]}, *column = b->column;
  size_t row_step = TD_DOT_BYTES / td_dtype_width(dtype) * td_dtype_width(row_dtype);
  td_vector sums[TD_ROWS_AT_ONCE] = {0};
  const uint8_t *end = column + b->bytes;
  for (size_t at = 0; column < end; column += TD_DOT_BYTES, at += row_step) {
#pragma GCC unroll 4
    for (size_t r = 0; r < TD_ROWS_AT_ONCE; r++) {
      td_vector pair[2];
      load_pair(pair, row[r] + at, row_dtype, dtype);
      sums[r] = multiply_add(sums[r], pair[0], td_load(column), dtype);
      sums[r] = multiply_add(sums[r], pair[1], td_load(column + 16), dtype);
    }
  }
  add_lanes(b, 0, sums, dtype);
}

// Four rows by two columns at a time, so that each vector that is loaded serves several products.
// The sums of a larger block do not stay in x86's sixteen registers, which halves its speed. The
// loop over the columns is here because V8 unrolls the inner one only if it is nested, which gains
// 13%.
TD_INLINE void add_column_pairs(const td_dot_block *b, size_t count, td_dtype dtype) {
  const uint8_t *row[] = {b->row[0], b->row[1], b->row[2], b->row[3]};
  for (size_t first = 0; first < count; first += 2) {
    const uint8_t *left = b->column + first * b->column_step;
    const uint8_t *column[] = {left, left + b->column_step};
    td_vector sums[2][TD_ROWS_AT_ONCE] = {0};
    size_t at = 0, bytes = b->bytes;
    do {
#pragma GCC unroll 2
      for (size_t c = 0; c < 2; c++) {
#pragma GCC unroll 4
        for (size_t r = 0; r < TD_ROWS_AT_ONCE; r++) {
          sums[c][r] =
              multiply_add(sums[c][r], td_load(row[r] + at), td_load(column[c] + at), dtype);
        }
      }
      at += 16;
    } while (at < bytes);
    add_lanes(b, first, sums[0], dtype);
    add_lanes(b, first + 1, sums[1], dtype);
  }
}

// The dtypes that are multiplied in, and those that a single column's rows may have besides.
#define EACH_DTYPE(DO) DO(TD_FLOAT32) DO(TD_FLOAT64) DO(TD_INT16) DO(TD_INT32) DO(TD_INT64)
#define EACH_NARROWER(DO)                                                                          \
  DO(TD_FLOAT16, TD_FLOAT32)                                                                       \
  DO(TD_BFLOAT16, TD_FLOAT32)                                                                      \
  DO(TD_INT8, TD_FLOAT32)                                                                          \
  DO(TD_UINT8, TD_FLOAT32)                                                                         \
  DO(TD_INT8, TD_INT16)                                                                            \
  DO(TD_UINT8, TD_INT16)

#define DEFINE_ONE(row_dtype, dtype)                                                               \
  static void one_##row_dtype##_##dtype(const td_dot_block *b) {                                   \
    add_one_column(b, row_dtype, dtype);                                                           \
  }
#define DEFINE_BOTH(dtype)                                                                         \
  DEFINE_ONE(dtype, dtype)                                                                         \
  static void pairs_##dtype(const td_dot_block *b, size_t count) {                                 \
    add_column_pairs(b, count, dtype);                                                             \
  }
EACH_NARROWER(DEFINE_ONE)
EACH_DTYPE(DEFINE_BOTH)

td_dot_loops td_find_dot_loops(td_dtype rows, td_dtype columns) {
#define FIND_ONE(row_dtype, dtype)                                                                 \
  if (rows == (row_dtype) && columns == (dtype))                                                   \
    return (td_dot_loops){one_##row_dtype##_##dtype, NULL};
#define FIND_BOTH(dtype)                                                                           \
  if (rows == (dtype) && columns == (dtype))                                                       \
    return (td_dot_loops){one_##dtype##_##dtype, pairs_##dtype};
  EACH_NARROWER(FIND_ONE)
  EACH_DTYPE(FIND_BOTH)
  return (td_dot_loops){NULL, NULL};
}
