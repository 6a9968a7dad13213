// Writing to non-tensors that are one value for the whole batch.
#ifndef TD_OPS_WHOLE_BATCH_H
#define TD_OPS_WHOLE_BATCH_H

#include "engine/operand.h"

// Whether writing `from` leaves the constant `to` one value, in every container that shares it.
// With `is_partial`, only some of its rows are written.
bool td_constant_can_take(const td_node *to, const td_node *from, bool is_partial);
void td_constant_take(td_node *to, const td_node *from);

// Secures the storage for a shared constant to become one value per row. `*prepared` starts as
// NULL, and gathers one leaf for each ring.
td_status td_prepare_rows(td_node *constant, td_node **prepared);
// Frees `prepared`. With `commits`, its constants and all that share with them become leaves.
void td_finish_rows(td_node *prepared, bool commits);

#endif
