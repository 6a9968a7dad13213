// The innermost loops of a matrix product: the dot products of a few packed rows and columns.
#ifndef TD_KERNELS_DOTS_H
#define TD_KERNELS_DOTS_H

#include "base/dtype.h"

enum { TD_ROWS_AT_ONCE = 4, TD_DOT_BYTES = 32 };

// Floats add up in float64. Integers wrap, so the low bits of a uint64 are right for all of them.
typedef union {
  double real;
  uint64_t natural;
} td_dot;

typedef struct {
  const uint8_t *row[TD_ROWS_AT_ONCE], *column;
  size_t bytes;       // of a column: a multiple of TD_DOT_BYTES, and not 0
  size_t column_step; // in bytes
  td_dot *dots;
  size_t stride; // from one row's dots to the next one's
} td_dot_block;

// Each adds the dot products of all the rows to `dots`: with one column, or with an even `count`.
typedef struct {
  void (*one_column)(const td_dot_block *block);
  void (*column_pairs)(const td_dot_block *block, size_t count);
} td_dot_loops;

// The columns are float32, float64, int16, int32 or int64. The products of int16 add up in int32,
// and the others in their own dtype. Rows of the same dtype have both loops, and some narrower ones
// have the first. A missing loop is NULL.
td_dot_loops td_find_dot_loops(td_dtype rows, td_dtype columns);

#endif
