// Nodes that share their elements are linked in a ring, so that each can find the others.
//
// Leaves need that only to move small views away (view_moves.h). A leaf that lasts for one call
// need not join, and a leaf in a ring may since have gone to other storage.
//
// A whole batch's non-tensor has no storage to share, so each node holds the value. Each also knows
// where its rows would lie in storage, so that all can move there once the rows come to differ.
// When the original goes, a view of all its rows takes its place. If there is none, each view keeps
// the value as its own.
#ifndef TD_TREE_SHARING_H
#define TD_TREE_SHARING_H

#include "tree/node.h"

// Puts `view`, a new node, in the ring of `source`.
void td_join_ring(td_node *source, td_node *view);
// Where a constant's rows would lie in storage. The view has no block.
td_view td_rows_of_constant(const td_node *constant);
// Links `view`, a new constant, to `source`. With `is_part`, it has only some of the source's rows.
void td_share_rows(td_node *source, td_node *view, const td_view *rows, bool is_part);
// As td_share_rows, for a view that has just the source's shape and rows.
void td_share_value(td_node *source, td_node *view);
// Takes any node out of its ring, if it is in one.
void td_leave_ring(td_node *node);
// Has `successor`, which is in no ring, take the place of any node in its ring, if it is in one.
void td_pass_on_sharing(td_node *node, td_node *successor);
// Gives a constant, and all that share with it, another value.
void td_set_shared_value(td_node *constant, td_scalar value);
// Turns a shared constant, and all that share with it, into leaves on `block`.
void td_give_rows(td_node *constant, td_block *block);

#endif
