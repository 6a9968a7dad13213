#include "engine/outline.h"

#include <string.h>

#include "engine/join.h"

bool td_can_outline(const td_node *stack) {
  TD_EACH_CHILD(member, stack) {
    if (td_holds_lazy_stack(member)) return false;
  }
  return stack->children.first;
}

// The leaf's `origin` is the model, which is the first member's leaf.
static td_status outline_leaf(const td_join *join, td_items items, td_node *model,
                              const td_shape *shape, td_node **result) {
  if (td_is_non_tensor(model)) return TD_OK;
  TD_EACH_ITEM(item, items) {
    if (memcmp(item->view.stride, model->view.stride, model->shape.ndim * sizeof(uint32_t)) != 0) {
      return td_copy_items(join, items, model, shape, result);
    }
  }
  TD_TRY(td_leaf_sharing(&model->view, result));
  td_view_insert(&(*result)->view, join->dim, shape->size[join->dim], 0);
  (*result)->origin = model;
  (*result)->draft.role = TD_OUTLINES;
  return TD_OK;
}

td_status td_outline(td_node *stack, td_node **result) {
  td_join join = {
      .dim = stack->stack_dim, .stacks = true, .are_members = true, .make_leaf = outline_leaf};
  TD_TRY(td_join_items(&join, stack, NULL, result));
  td_spread_names(*result, stack->names, stack->shape.ndim, false);
  return TD_OK;
}

const td_node *td_outlined_stack(const td_node *leaf) {
  const td_node *node = leaf->origin;
  while (node->kind != TD_LAZY) node = node->parent;
  return node;
}

// The node that has the same keys as `node` in another member of the nearest lazy stack.
static const td_node *twin_of(const td_node *node, uint32_t member) {
  if (node->parent->kind == TD_LAZY) return td_child(node->parent, member);
  return td_child(twin_of(node->parent, member), node->key);
}

const td_node *td_outlined_leaf(const td_node *leaf, uint32_t member) {
  return twin_of(leaf->origin, member);
}
