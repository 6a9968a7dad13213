// The invariants of a finished tree, for tests and fuzzers.
#include "tree/node.h"

static const char *check_leaf(const td_view *view) {
  if (!view->block || !view->block->address || view->block->refs == 0)
    return "a leaf has no storage";
  if (td_shape_numel(&view->shape) == 0) return NULL;
  uint64_t last = view->offset;
  for (int d = 0; d < view->shape.ndim; d++) {
    last += (uint64_t)(view->shape.size[d] - 1) * view->stride[d];
  }
  return (last + 1) * td_dtype_width(view->dtype) > view->block->size ? "a leaf overruns" : NULL;
}

static bool is_settled(const td_node *node) {
  if (!td_is_container(node)) return node->kind == TD_CONSTANT || td_owns_storage(node);
  TD_EACH_CHILD(child, node) {
    if (!is_settled(child)) return false;
  }
  return !node->flags.is_locked;
}

static const char *check_stand_in(const td_node *stack) {
  const td_node *stand_in = stack->stand_in;
  bool fits = stack->children.count == 0 && td_shape_equal(&stand_in->shape, &stack->shape);
  return fits && stand_in->parent == stack ? td_node_check(stand_in) : "a stand-in is out of place";
}

static const char *check_entry(const td_node *node, const td_node *child, uint32_t position) {
  if (child->parent != node || td_child(node, child->key) != child) return "a child is mislinked";
  if (node->flags.is_locked && td_is_container(child) && !child->flags.is_locked) {
    return "a locked container has an unlocked child";
  }
  td_shape shape = node->shape;
  if (node->kind == TD_LAZY) {
    td_shape_remove(&shape, node->stack_dim);
    if (child->key != position || !td_is_container(child)) return "a member is out of place";
    if (position < node->settled && !is_settled(child)) return "a settled member is not";
  }
  bool is_exact = node->kind == TD_LAZY || child->kind == TD_CONSTANT;
  bool fits = (is_exact ? td_shape_equal : td_shape_starts_with)(&child->shape, &shape);
  return fits ? td_node_check(child) : "an entry breaks its batch size";
}

static bool is_draft(td_draft draft) {
  return draft.role != TD_ONLY_MADE_FROM || draft.is_loose || draft.is_path;
}

static bool is_operand(td_operand_traits traits) {
  return traits.has_no_dtype || traits.holds_integers || traits.was_scalar || traits.is_overwritten;
}

const char *td_node_check(const td_node *node) {
  if (is_draft(node->draft)) return "a draft is left";
  if (is_operand(node->operand)) return "an operand is left";
  if (!td_is_container(node)) return node->kind == TD_LEAF ? check_leaf(&node->view) : NULL;
  if (node->stand_in) return check_stand_in(node);
  uint32_t count = 0;
  TD_EACH_CHILD(child, node) {
    const char *broken = check_entry(node, child, count++);
    if (broken) return broken;
  }
  if (node->kind == TD_LAZY && count != node->shape.size[node->stack_dim]) {
    return "a stack's size is not its count of members";
  }
  return count == node->children.count ? NULL : "the count of children is wrong";
}
