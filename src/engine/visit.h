// Going over a tree and its operands side by side, for ops that make no result.
#ifndef TD_ENGINE_VISIT_H
#define TD_ENGINE_VISIT_H

#include "engine/operand.h"

// Is given each leaf and constant, with the operands at its place.
typedef td_status td_visitor(td_node *node, const td_operand *operands, void *context);

// `operands` holds TD_MAX_OPERANDS nodes or NULLs. An entry is passed by where an operand that is a
// container lacks its key. The first failure ends the visit.
td_status td_visit(td_node *node, td_node *const *operands, td_visitor *visit, void *context);

// As td_visit, but it also checks that the storage at each place can be written to, and parts from
// it the snapshots that share it. After this, a td_visit that writes is all or nothing.
td_status td_check_write(td_node *node, td_node *const *operands, td_visitor *check, void *context);

#endif
