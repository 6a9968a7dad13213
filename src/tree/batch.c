// Batch sizes and dimension names, and the rule that every entry starts with its container's.
#include "tree/node.h"
#include "tree/sharing.h"

static td_status check_prefix(const td_node *entry, const td_shape *batch_size) {
  if (td_shape_starts_with(&entry->shape, batch_size)) return TD_OK;
  return td_blame(
      entry, TD_FAIL(TD_SHAPE, "expected a %s that starts with the batch size %S, got %S",
                     td_is_container(entry) ? "batch size" : "shape", batch_size, &entry->shape));
}

// Under another batch size, a whole batch's value no longer has the rows that it shared.
static void set_shape(td_node *entry, const td_shape *shape) {
  if (entry->next_sharer && !td_shape_equal(&entry->shape, shape)) td_leave_ring(entry);
  entry->shape = *shape;
}

td_status td_fit(td_node *entry, const td_shape *batch_size) {
  if (entry->kind != TD_CONSTANT && !entry->draft.is_loose) return check_prefix(entry, batch_size);
  set_shape(entry, batch_size);
  if (entry->kind == TD_CONSTANT) return TD_OK;
  TD_EACH_CHILD(child, entry) TD_TRY(td_fit(child, batch_size));
  return TD_OK;
}

td_status td_check_parent(const td_node *node, const td_shape *shape) {
  const td_node *parent = node->parent;
  if (!parent || node->flags.is_hidden) return TD_OK;
  bool is_exact = parent->kind == TD_LAZY || node->kind == TD_CONSTANT;
  if (is_exact ? td_shape_equal(shape, &node->shape)
               : td_shape_starts_with(shape, &parent->shape)) {
    return TD_OK;
  }
  return td_blame(node,
                  TD_FAIL(TD_SHAPE, "going from %S to %S would break the parent's batch size %S",
                          &node->shape, shape, &parent->shape));
}

static int height(const td_node *node) {
  if (!td_is_container(node)) return 0;
  int tallest = node->stand_in ? height(node->stand_in) : 0;
  TD_EACH_CHILD(child, node) {
    int own = height(child);
    tallest = TD_MAX(tallest, own);
  }
  return tallest + 1;
}

td_status td_check_depth(const td_node *container, const td_node *entry) {
  int depth = height(entry);
  for (; container; container = container->parent) depth++;
  if (depth <= TD_MAX_DEPTH) return TD_OK;
  return TD_FAIL(TD_LIMIT, "%d levels of nesting are past the limit of %d", depth, TD_MAX_DEPTH);
}

// A nested dict with a shorter batch size grows into the new one, as upstream's does.
static td_status rebatch(td_node *node, const td_shape *shape, bool commits) {
  TD_EACH_CHILD(child, node) {
    if (child->kind == TD_CONSTANT) {
      if (commits) set_shape(child, shape);
    } else if (child->kind == TD_DICT && child->shape.ndim < shape->ndim) {
      TD_TRY(td_check_writable(child));
      TD_TRY(rebatch(child, shape, commits));
    } else {
      TD_TRY(check_prefix(child, shape));
    }
  }
  if (!commits) return TD_OK;
  for (int d = TD_MIN(node->shape.ndim, shape->ndim); d < TD_MAX_DIMS; d++) node->names[d] = 0;
  node->shape = *shape;
  return TD_OK;
}

td_status td_set_batch_size(td_node *container, td_ints batch_size) {
  td_shape shape;
  TD_TRY(td_shape_from(batch_size, &shape));
  if (td_shape_equal(&shape, &container->shape)) return TD_OK;
  if (container->kind == TD_LAZY) {
    return TD_FAIL(TD_SHAPE,
                   "a lazy stack's batch size %S comes from its members, and cannot be %S",
                   &container->shape, &shape);
  }
  TD_TRY(td_check_writable(container));
  TD_TRY(td_check_parent(container, &shape));
  TD_TRY(rebatch(container, &shape, false));
  return rebatch(container, &shape, true);
}

void td_spread_names(td_node *node, const td_atom *names, int count, bool clears) {
  if (!td_is_container(node)) return;
  td_atom below[TD_MAX_DIMS];
  for (int d = 0; d < count; d++) {
    below[d] = names[d];
    if (names[d] || clears) node->names[d] = names[d];
  }
  if (node->stand_in) td_spread_names(node->stand_in, names, count, clears);
  if (node->kind == TD_LAZY && node->stack_dim < count) {
    td_dims_remove(below, count--, node->stack_dim);
  }
  TD_EACH_CHILD(child, node) td_spread_names(child, below, count, clears);
}

void td_inherit_names(td_node *entry) {
  const td_node *parent = entry->parent;
  td_atom any = 0;
  for (int d = 0; d < parent->shape.ndim; d++) any |= parent->names[d];
  if (any && parent->kind == TD_DICT)
    td_spread_names(entry, parent->names, parent->shape.ndim, false);
}

td_status td_set_names(td_node *container, td_path names) {
  if (names.count != container->shape.ndim) {
    return TD_FAIL(TD_SHAPE, "expected %d names for the batch size %S, got %d",
                   container->shape.ndim, &container->shape, names.count);
  }
  for (int d = 0; d < names.count; d++) {
    for (int earlier = 0; earlier < d; earlier++) {
      if (names.at[d] && names.at[d] == names.at[earlier]) {
        return TD_FAIL(TD_ARGUMENT, "the name '%A' is given twice", names.at[d]);
      }
    }
  }
  TD_TRY(td_check_writable(container));
  td_spread_names(container, names.at, names.count, true);
  return TD_OK;
}
