// For append: checking that rows suit what they are to join, and giving them its dtypes.
#ifndef TD_OPS_JOINING_ROWS_H
#define TD_OPS_JOINING_ROWS_H

#include "tree/node.h"

// Whether it is an empty array that a user typed out, which suits a leaf of any kind and shape.
static inline bool td_is_no_rows(const td_node *rows) {
  return rows->operand.has_no_dtype && rows->shape.ndim == 1 && rows->shape.size[0] == 0;
}

// Checks that both are containers, tensors or non-tensors.
td_status td_check_joins(const td_node *rows, const td_node *node);
// Compares the keys of two dicts, but not those of their entries.
td_status td_check_same_keys(const td_node *rows, const td_node *dict);

// Copies a leaf or a constant into `leaf`, from row `first` on.
void td_write_rows(const td_node *leaf, uint32_t first, const td_node *rows);

// Gives a lazy stack of copies of the rows, fit to follow the members of `stack`. It changes the
// draft `rows` on the way. Whatever it has made is in `*members`, also after a failure.
td_status td_make_members(const td_node *stack, td_node *rows, td_node **members);

#endif
