// Copies a matrix that is stored by columns into one that is stored by rows.
#ifndef TD_KERNELS_TRANSPOSE_H
#define TD_KERNELS_TRANSPOSE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Two dimensions of a copy.
typedef struct {
  uint8_t *to;
  const uint8_t *from;
  size_t rows, columns;
  size_t to_row, to_column, from_row, from_column; // steps, in bytes
} td_plane;

// Whether the input's columns and the output's rows are contiguous, and each fills a vector.
static inline bool td_can_transpose(const td_plane *p, size_t width) {
  return p->from_row == width && p->to_column == width && p->from_column != 0 &&
         p->rows * width >= 16 && p->columns * width >= 16;
}

void td_transpose_plane(const td_plane *plane, size_t width);

#endif
