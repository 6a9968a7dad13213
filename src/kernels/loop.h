// Steps through several views of one shape together, with their dimensions merged wherever all of
// them allow it. Kernels write only the innermost loops.
#ifndef TD_KERNELS_LOOP_H
#define TD_KERNELS_LOOP_H

#include "memory/view.h"

enum { TD_LOOP_VIEWS = 4 };

// Dimension 0 is the innermost. A loop begins with at least two.
typedef struct {
  int views, ndim;
  size_t size[TD_MAX_DIMS], at[TD_MAX_DIMS];
  size_t step[TD_LOOP_VIEWS][TD_MAX_DIMS]; // in bytes
  uint8_t *data[TD_LOOP_VIEWS];
  td_dtype dtype[TD_LOOP_VIEWS];
} td_loop;

// Goes through the elements in row-major order. False when there are none.
bool td_loop_begin(td_loop *loop, const td_view *const *views, int count);
// For a kernel that takes the elements in any order. It follows the first view through memory,
// except that the longest dimension takes the place of an innermost one that is very short.
bool td_loop_begin_any_order(td_loop *loop, const td_view *const *views, int count);

// Exchanges two dimensions of a loop that has not moved yet.
void td_loop_swap(td_loop *loop, int a, int b);

// Moves `data` to the next block of the `inner` innermost dimensions. After the last it
// gives false, and is back at the first.
static inline bool td_loop_next(td_loop *loop, int inner) {
  for (int d = inner; d < loop->ndim; d++) {
    bool wraps = ++loop->at[d] == loop->size[d];
    for (int v = 0; v < loop->views; v++) {
      if (wraps) {
        loop->data[v] -= loop->step[v][d] * (loop->size[d] - 1);
      } else {
        loop->data[v] += loop->step[v][d];
      }
    }
    if (!wraps) return true;
    loop->at[d] = 0;
  }
  return false;
}

#endif
