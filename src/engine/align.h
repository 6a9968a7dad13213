// Lining an operand up with the receiver, so that the two can be walked side by side. It is done
// once here, so that no op has to pair a lazy stack with a dense dict, or check keys and shapes.
#ifndef TD_ENGINE_ALIGN_H
#define TD_ENGINE_ALIGN_H

#include "tree/node.h"

// A dimension that the value has and the receiver lacks, being one row of it.
typedef struct td_row {
  const struct td_row *outer; // a row to take before this one
  int dim;
  uint32_t count, index;
} td_row;

typedef enum {
  // For writes. A lone tensor stretches over every leaf; a container's entries must have the shapes
  // of the receiver's, or be scalars.
  TD_ALIGN_ONTO,
  // Dtypes, shapes and batch sizes must all be the same.
  TD_ALIGN_EXACT,
  // For math on two containers. Shapes are left for the op to broadcast both ways: each leaf only
  // gains the dimensions that it lacks, with size 1. Non-tensors on either side are passed by,
  // unless the rules pair them.
  TD_ALIGN_TO_BROADCAST,
} td_align_mode;

typedef struct {
  td_align_mode mode;
  const td_row *row;
  bool allows_missing, allows_extra; // keys, as the value has them
  bool casts;                        // to the receiver's dtypes
  // Without these, a value that the receiver's dtype would not keep is refused.
  bool scalars_fill;       // a scalar is a fill value, which is truncated or rounded
  bool tensors_may_change; // as in a cast
  bool pairs_non_tensors;  // math does not pass them by
} td_align_rules;

// Gives `value` as a tree of views with the containers of `like`. Entries with nothing to say are
// left out, and the result may be NULL.
td_status td_align(td_node *value, td_node *like, td_align_rules rules, td_node **result);

#endif
