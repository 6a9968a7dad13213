// Every function here takes the dtype as a constant, so each dtype gets its own copy of the loops.
#include "kernels/dots.h"

#include "kernels/float_vectors.h"

// A sanitized build may fail to unroll a loop, which is right all the same.
#pragma clang diagnostic ignored "-Wpass-failed"

typedef double doubles2 __attribute__((vector_size(16)));
typedef int16_t shorts8 __attribute__((vector_size(16)));

// Multiplies eight pairs, and adds the products of each two neighbours.
TD_INLINE td_bits4 multiply_shorts(shorts8 a, shorts8 b) {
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
    return (td_vector)((td_bits4)sum + multiply_shorts((shorts8)a, (shorts8)b));
  case TD_INT32:
    return (td_vector)((td_bits4)sum + (td_bits4)a * (td_bits4)b);
  default:
    return (td_vector)((td_vector64)sum + (td_vector64)a * (td_vector64)b);
  }
}

TD_INLINE void add_lanes(td_dot *dot, td_vector sum, td_dtype dtype) {
  if (dtype == TD_FLOAT32) {
    td_floats4 lanes = (td_floats4)sum;
    lanes += __builtin_shufflevector(lanes, lanes, 1, 0, 3, 2);
    dot->real += lanes[0] + lanes[2];
  } else if (dtype == TD_FLOAT64) {
    dot->real += ((doubles2)sum)[0] + ((doubles2)sum)[1];
  } else if (dtype == TD_INT64) {
    dot->natural += ((td_vector64)sum)[0] + ((td_vector64)sum)[1];
  } else {
    td_bits4 lanes = (td_bits4)sum;
    lanes += __builtin_shufflevector(lanes, lanes, 1, 0, 3, 2);
    dot->natural += (uint64_t)(int32_t)(lanes[0] + lanes[2]);
  }
}

// The rows and columns that are multiplied together. Each vector that is loaded serves several
// products, and all the sums stay in registers.
typedef struct {
  const uint8_t *const *row, *const *column;
  size_t rows, columns;
  td_dtype dtype;
  td_vector sums[TD_ROWS_AT_ONCE][3];
} block;

// Multiplies the vectors that lie `at` bytes in. With `is_last`, only their first `left` bytes count.
TD_INLINE void step(block *b, size_t at, bool is_last, size_t left) {
  td_vector counted = (td_vector)(TD_ASCENDING < (uint8_t)left);
#pragma unroll
  for (size_t c = 0; c < b->columns; c++) {
#pragma unroll
    for (size_t r = 0; r < b->rows; r++) {
      td_vector x = is_last ? td_load_past_end(b->row[r] + at) & counted : td_load(b->row[r] + at);
      td_vector y =
          is_last ? td_load_past_end(b->column[c] + at) & counted : td_load(b->column[c] + at);
      b->sums[r][c] = multiply_add(b->sums[r][c], x, y, b->dtype);
    }
  }
}

TD_INLINE void add_block(td_dot *dots, size_t dots_stride, block b, size_t bytes) {
  size_t at = 0;
  for (; at + 32 <= bytes; at += 32) {
    step(&b, at, false, 0);
    step(&b, at + 16, false, 0);
  }
#pragma nounroll
  for (; at < bytes; at += 16) step(&b, at, true, bytes - at);
#pragma unroll
  for (size_t r = 0; r < b.rows; r++) {
#pragma unroll
    for (size_t c = 0; c < b.columns; c++) {
      add_lanes(&dots[r * dots_stride + c], b.sums[r][c], b.dtype);
    }
  }
}

TD_INLINE void add_dots(td_dot *dots, size_t dots_stride, const td_vectors *rows,
                        const td_vectors *columns, size_t length, td_dtype dtype) {
  size_t width = td_dtype_width(dtype), bytes = length * width;
  size_t column_step = columns->vector_stride * width, c = 0;
  const uint8_t *row[TD_ROWS_AT_ONCE];
  // Where there are fewer rows, the last one is multiplied again into dots that are never read.
#pragma unroll
  for (size_t r = 0; r < TD_ROWS_AT_ONCE; r++) {
    row[r] = rows->data + TD_MIN(r, rows->count - 1) * rows->vector_stride * width;
  }
  // Two rows by three columns is the largest block that engines keep in x86's sixteen registers.
  for (; dtype != TD_INT64 && c + 3 <= columns->count; c += 3) {
    const uint8_t *first = columns->data + c * column_step;
    const uint8_t *column[] = {first, first + column_step, first + 2 * column_step};
#pragma nounroll
    for (size_t r = 0; r < rows->count; r += 2) {
      block b = {row + r, column, 2, 3, dtype, {}};
      add_block(dots + r * dots_stride + c, dots_stride, b, bytes);
    }
  }
  for (; c < columns->count; c++) {
    const uint8_t *column = columns->data + c * column_step;
    add_block(dots + c, dots_stride, (block){row, &column, TD_ROWS_AT_ONCE, 1, dtype, {}}, bytes);
  }
}

void td_add_dots(td_dot *dots, size_t dots_stride, const td_vectors *rows,
                 const td_vectors *columns, size_t length) {
  switch (rows->dtype) {
  case TD_FLOAT32:
    add_dots(dots, dots_stride, rows, columns, length, TD_FLOAT32);
    break;
  case TD_FLOAT64:
    add_dots(dots, dots_stride, rows, columns, length, TD_FLOAT64);
    break;
  case TD_INT16:
    add_dots(dots, dots_stride, rows, columns, length, TD_INT16);
    break;
  case TD_INT32:
    add_dots(dots, dots_stride, rows, columns, length, TD_INT32);
    break;
  default:
    add_dots(dots, dots_stride, rows, columns, length, TD_INT64);
  }
}
