// Moving small views off the storage of a leaf that is about to change in place, or be freed.
//
// The views must keep the old values, so either they or the leaf need a copy. Where they are the
// smaller, they move. The leaf then changes where it lies, and a view of one row holds only that
// row. Views that overlap move together, so that a write through one still reaches the other.
#ifndef TD_TREE_VIEW_MOVES_H
#define TD_TREE_VIEW_MOVES_H

#include "tree/node.h"

// Whether the leaf shares its storage, and only with views that are worth moving.
bool td_views_can_move(const td_node *leaf);
// Copies what those views see, and adds a draft for each to `*moves`, a list that starts as NULL.
// No view changes yet. Whatever it has made is on the list, also after a failure.
td_status td_plan_view_moves(td_node *leaf, td_node **moves);
// Frees the list. With `commits`, the views go to their copies, and each leaf owns its storage.
void td_finish_view_moves(td_node *moves, bool commits);

#endif
