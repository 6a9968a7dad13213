// The last step of every in-place op: existing nodes take on the contents of a finished result,
// and so keep their identity.
#include <string.h>

#include "tree/node.h"
#include "tree/sharing.h"

static void claim_children(td_node *node) {
  if (!td_is_container(node)) return;
  TD_EACH_CHILD(child, node) child->parent = node;
  td_set_stand_in(node, node->stand_in);
}

static void swap_contents(td_node *a, td_node *b) {
  enum { START = offsetof(td_node, view), BYTES = sizeof(td_node) - START };
  uint8_t held[BYTES];
  memcpy(held, (uint8_t *)a + START, BYTES);
  memcpy((uint8_t *)a + START, (uint8_t *)b + START, BYTES);
  memcpy((uint8_t *)b + START, held, BYTES);
  td_kind kind = a->kind;
  a->kind = b->kind;
  b->kind = kind;
  claim_children(a);
}

// Puts each child's origin, with the child's contents, in the child's place.
static void graft_children(td_node *result) {
  for (td_node *child = result->children.first; child; child = child->next) {
    if (!td_replaces_origin(child)) continue;
    td_node *replacement = child;
    child = replacement->origin;
    td_unlink(child);
    td_substitute(replacement, child);
    td_graft(replacement);
  }
}

static void move_member(td_node *member, td_node *stack) {
  td_unlink(member);
  td_append(stack, 0, member);
}

// The stack keeps its first `kept` members, and takes those of `result` in place of the rest.
static void replace_last_members(td_node *stack, uint32_t kept, td_node *result) {
  while (stack->children.count > kept) {
    td_node *dropped = stack->children.last;
    td_unlink(dropped);
    td_node_free(dropped);
  }
  while (result->children.first) move_member(result->children.first, stack);
  stack->shape = result->shape;
  stack->settled = stack->children.count;
  stack->listed = TD_MIN(stack->listed, stack->children.count);
}

// Leaves `result` holding only what is to be freed.
static void hand_over(td_node *result) {
  td_node *original = result->origin;
  td_unsettle(original);
  original->flags.is_expanded = result->flags.is_expanded;
  if (td_is_container(result)) {
    uint32_t kept = result->settled;
    graft_children(result);
    if (result->draft.role == TD_REPLACES_END) {
      replace_last_members(original, kept, result);
      return;
    }
    result->tag = original->tag;
  }
  td_leave_ring(original);
  td_pass_on_sharing(result, original);
  swap_contents(original, result);
}

void td_graft(td_node *result) {
  hand_over(result);
  td_node_free(result);
}

static bool can_stand_for(const td_node *a, const td_node *b) {
  if (td_is_non_tensor(a) || td_is_non_tensor(b)) return td_is_non_tensor(a) && td_is_non_tensor(b);
  return a->kind == b->kind;
}

static void pair_by_key(td_node *result, td_node *original) {
  td_set_origin(result, original, original && can_stand_for(result, original));
  if (!td_replaces_origin(result) || !td_is_container(result)) return;
  TD_EACH_CHILD(child, result) pair_by_key(child, td_child(original, child->key));
}

static td_status check_replacement(const td_node *container, const td_node *draft) {
  TD_TRY(td_check_unlocked(container));
  TD_TRY(td_check_parent(container, &draft->shape));
  TD_TRY(td_check_depth(container->parent, draft));
  if (draft->kind == container->kind) return TD_OK;
  return TD_FAIL(TD_SHAPE, "a lazy stack cannot lose its stack dimension in place");
}

td_status td_replace(td_node *container, td_node *draft) {
  TD_TRY(td_unless_failed(check_replacement(container, draft), &draft));
  pair_by_key(draft, container);
  td_graft(draft);
  return TD_OK;
}
