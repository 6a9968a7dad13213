// What a node can be for the length of one call: a draft, or an operand.
//
// Only nodes that the call has made itself, or that were built for it, have these parts. A node
// that a user holds never does, and td_node_check sees to that. So no call has anything to tidy up.
#ifndef TD_TREE_ROLES_H
#define TD_TREE_ROLES_H

#include <stdbool.h>

// What a draft has to do with its `origin`. It is packed so that a td_draft takes one byte.
typedef enum __attribute__((packed)) {
  TD_ONLY_MADE_FROM, // nothing more
  TD_ADOPTS,         // the origin is to take the draft's place
  TD_REPLACES,       // the origin is to take the draft's contents
  TD_REPLACES_END,   // the origin, a lazy stack, is to take the draft's members past its `settled`
  TD_OUTLINES,       // it stands for the origin and its like in other members: see outline.h
} td_origin_role;

typedef struct {
  td_origin_role role : 3;
  bool is_loose : 1; // a dict that takes its parent's batch size
  bool is_path : 1;  // a loose dict that only leads to the entry being set
} td_draft;

// What an op must know of a leaf or a constant that it is given beside its receiver.
typedef struct {
  bool has_no_dtype : 1;   // a literal: plain numbers, which its dtype only carries
  bool holds_integers : 1; // a literal of whole numbers
  bool was_scalar : 1;     // it had no dimensions before it was lined up with the receiver
  bool is_overwritten : 1; // the op may write to it before it has read all of it
} td_operand_traits;

#endif
