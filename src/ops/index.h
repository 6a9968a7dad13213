// Indexing, by torch's rules: numbers and slices make a view, then arrays and masks pick from it.
#ifndef TD_OPS_INDEX_H
#define TD_OPS_INDEX_H

#include "tree/node.h"

// An index, split into a view and the places that its arrays pick within some of its dimensions.
typedef struct {
  td_node *view;
  td_node *picks; // row-major indices into the group, or NULL if there are no arrays
  int first, count;
} td_indexed;

td_status td_resolve_index(td_node *node, const td_index_item *items, int count,
                           td_indexed *result);
// The row-major places where a tensor is not zero, as uint32.
td_status td_true_places(td_node *mask, td_node **table);

#endif
