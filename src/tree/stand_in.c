#include "tree/stand_in.h"

// A dimension that the lazy stacks above a node add to it, the innermost first.
typedef struct added_dim {
  const struct added_dim *outer;
  int dim;
  uint32_t size;
} added_dim;

// The stack that is being emptied, and the keys that lead from it to the node at hand.
typedef struct {
  const td_node *stack;
  td_atom keys[TD_MAX_DEPTH];
  int depth;
} position;

// Whatever it has made is in `*result`, also after a failure.
static td_status empty_like(td_node *node, const added_dim *added, position *at, td_node **result) {
  node = td_stand_in_or_itself(node);
  if (node->kind == TD_LAZY && node->children.first) {
    added_dim own = {added, node->stack_dim, node->children.count};
    return empty_like(node->children.first, &own, at, result);
  }
  td_shape shape = node->shape;
  for (const added_dim *a = added; a; a = a->outer)
    TD_TRY(td_shape_insert(&shape, a->dim, a->size));
  if (!td_is_container(node)) {
    return td_leaf_new(&shape, td_dtype_of(node), result);
  }
  if (node->kind == TD_LAZY) return td_node_new(TD_DICT, &shape, result);
  TD_TRY(td_node_like(node, &shape, result));
  int ndim = node->shape.ndim;
  for (const added_dim *a = added; a; a = a->outer)
    td_dims_insert((*result)->names, ndim++, a->dim, 0);
  TD_EACH_CHILD(entry, node) {
    td_node *empty = NULL;
    at->keys[at->depth++] = entry->key;
    if (td_has(at->stack, (td_path){at->depth, at->keys})) {
      TD_TRY(td_append_made(*result, entry->key, empty_like(entry, added, at, &empty), &empty));
    }
    at->depth--;
  }
  return TD_OK;
}

td_status td_stand_in_like(td_node *stack, td_node **result) {
  *result = NULL;
  position at = {.stack = stack};
  added_dim none = {.dim = stack->stack_dim, .size = 0};
  TD_TRY(td_unless_failed(empty_like(stack->children.first, &none, &at, result), result));
  td_spread_names(*result, stack->names, stack->shape.ndim, false);
  return TD_OK;
}
