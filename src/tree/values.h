// Checking that a user's numbers fit the dtype of the leaf that they are meant for.
#ifndef TD_TREE_VALUES_H
#define TD_TREE_VALUES_H

#include "tree/node.h"

// Checks a fill value against a dtype, and encodes it. A non-tensor gets null.
td_status td_encode_fill(td_scalar value, td_dtype dtype, uint64_t *bits);
// For a write: checks that `target` keeps the values, by the rule in kernels/changes.h.
td_status td_check_kept(const td_view *view, td_dtype target);
td_status td_check_kept_scalar(td_scalar value, td_dtype target);

// Math and a dtype that the user has asked for may round, so these check only an integer `target`.
td_status td_check_exact(const void *values, td_dtype dtype, size_t count, td_dtype target);
td_status td_check_exact_scalar(td_scalar value, td_dtype target);
td_status td_check_exact_view(const td_view *view, td_dtype target);

#endif
