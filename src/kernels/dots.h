// The innermost loops of a matrix product: the dot products of a few packed rows and columns.
#ifndef TD_KERNELS_DOTS_H
#define TD_KERNELS_DOTS_H

#include "kernels/matmul.h"

enum { TD_ROWS_AT_ONCE = 4 };

// Floats add up in float64. Integers wrap, so the low bits of a uint64 are right for all of them.
typedef union {
  double real;
  uint64_t natural;
} td_dot;

// Adds each row's dot product with each column to `dots`, whose rows lie `dots_stride` apart. There
// are up to TD_ROWS_AT_ONCE rows, and `dots` has room for that many.
//
// Both sides are float32, float64, int16, int32 or int64. The products of int16 add up in int32,
// and those of the others in their own dtype.
void td_add_dots(td_dot *dots, size_t dots_stride, const td_vectors *rows,
                 const td_vectors *columns, size_t length);

#endif
