// Rearranging packed rows within their own block, which is large enough for them before and after.
#ifndef TD_KERNELS_MOVE_ROWS_H
#define TD_KERNELS_MOVE_ROWS_H

#include "memory/view.h"

// Groups that lie end to end, and each go from `old_count` rows to `new_count` in the same way.
typedef struct {
  uint8_t *data;
  td_dtype dtype;
  size_t groups, old_count, new_count;
  size_t row_length; // in elements
} td_row_groups;

// Puts each row `new_count / old_count` times in a row.
void td_kernel_stretch_rows(const td_row_groups *rows);
// Closes the gaps that some rows leave. For each of those, in order, `kept_before` says how many
// rows before it stay.
void td_kernel_skip_rows(const td_row_groups *rows, const uint32_t *kept_before);

// In these two, new row `j` is old row `table[j]`.

// The table never decreases.
void td_kernel_take_sorted_rows(const td_row_groups *rows, const uint32_t *table);
// `marks` is as td_kernel_mark_rows left it for this table, which has no repeats.
void td_kernel_take_distinct_rows(const td_row_groups *rows, const uint32_t *table, uint8_t *marks);

// Two bits for each old row.
static inline size_t td_mark_bytes(size_t old_count) {
  return old_count / 4 + 1;
}

// Notes which of `old_count` rows the table takes. False if it takes one twice.
bool td_kernel_mark_rows(uint8_t *marks, size_t old_count, const uint32_t *table, size_t count);

#endif
