// An outline is what stacking a lazy stack's members would give, without the copy: a dense dict of
// the same keys and shapes. A leaf with the role TD_OUTLINES has the strides of the members'
// leaves, but no elements of its own. It lives only within a reduction, which reads those leaves.
#ifndef TD_ENGINE_OUTLINE_H
#define TD_ENGINE_OUTLINE_H

#include "tree/node.h"

// False for a stack with no members, or with another lazy stack in one.
bool td_can_outline(const td_node *stack);
// A leaf whose strides differ from member to member is copied. Per-row non-tensors are left out.
td_status td_outline(td_node *stack, td_node **result);

// For a leaf with that role: its stack, and the leaf in one of the members.
const td_node *td_outlined_stack(const td_node *leaf);
const td_node *td_outlined_leaf(const td_node *leaf, uint32_t member);

#endif
