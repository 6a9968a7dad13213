// Joining any number of trees into one, as stack, cat and padSequence do. This file pairs up their
// nodes and checks that they fit together; a hook makes each leaf.
#ifndef TD_ENGINE_JOIN_H
#define TD_ENGINE_JOIN_H

#include "engine/operand.h"

// The keys that lead from an item's root to a place in it, last key first.
typedef struct td_trail {
  const struct td_trail *before;
  td_atom key;
} td_trail;

// The nodes at one place in every item.
typedef struct {
  td_node *list;
  const td_trail *trail;
  td_operand operand; // this place in the join's operand
} td_items;

// The node at the end of `trail`, or NULL if `root` is.
td_node *td_follow(td_node *root, const td_trail *trail);

#define TD_EACH_ITEM(item, items)                                                                  \
  for (td_node *root = (items).list->children.first, *(item) = td_follow(root, (items).trail);     \
       (item); root = root->next, (item) = td_follow(root, (items).trail))

typedef struct td_join td_join;
struct td_join {
  int dim;
  bool stacks;      // on a new dimension, where otherwise an old one gets longer
  bool pads;        // stacked items may differ in `pad_dim`, and the result has the longest
  int64_t pad_dim;  // counted in each node's own dimensions
  bool makes_dense; // no lazy stack is left in the result
  bool are_members; // the items are one lazy stack's, so keys that differ are a fault of its shape
  // If given, every container of the result is a plain dict of this batch size.
  const td_shape *plain_batch_size;
  // Makes the leaf of `shape` for items that are like `model`, or leaves `*result` NULL for none.
  td_status (*make_leaf)(const td_join *join, td_items items, td_node *model, const td_shape *shape,
                         td_node **result);
  const void *params;
};

// `list` holds one item or more. `operand` is a tree to follow by key, or NULL.
td_status td_join_items(const td_join *join, td_node *list, td_node *operand, td_node **result);
// The item that the others must be like: the first that is more than an empty array.
td_node *td_model_of(td_items items);
// An item's shape. An empty array has the model's dimensions, with none along the ragged one.
td_shape td_item_shape(const td_join *join, const td_node *item, const td_node *model);
// The dimension in which nodes of `ndim` dimensions may differ, or -1.
int td_ragged_dim(const td_join *join, int ndim);

// The `make_leaf` that copies the items side by side or end to end. Whole-batch values become
// one for each row even if they are equal, so that the form of a result does not depend on its
// data.
td_status td_copy_items(const td_join *join, td_items items, td_node *model, const td_shape *shape,
                        td_node **result);

// Stacks a lazy stack's members. With `makes_dense`, no lazy stack is left inside either.
td_status td_stack_members(td_node *stack, bool makes_dense, td_node **result);
// Checks that td_stack_members would find the same keys, shapes and dtypes in every member.
td_status td_check_members_alike(td_node *stack);

#endif
