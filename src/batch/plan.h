// The batch planner. It is pure arithmetic on the caller's arrays, and cannot fail.

#ifndef TD_BATCH_PLAN_H
#define TD_BATCH_PLAN_H

#include <stdint.h>

typedef struct {
  double max_batch_size; // At least 1; may be infinite.
  double max_tokens;     // Bounds count * longest, but a longer item goes alone; may be infinite.
  double call_cost;      // Not negative, in units of length.
} td_plan_limits;

// Minimises the sum over batches of call_cost + count * longest, and returns how many there are.
// `items` holds the lengths on entry and the indices on return, longest first with ties in their
// own order. `sizes` needs room for `count` and receives each batch's size. `workspace` has
// 24 * (count + 1) bytes, aligned for doubles.
uint32_t td_plan_batches(uint32_t *items, uint32_t count, const td_plan_limits *limits,
                         uint32_t *sizes, void *workspace);

#endif
