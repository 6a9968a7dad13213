#include "ops/arguments.h"

#include "kernels/kernels.h"

td_scalar td_fill_at(const td_node *by_key, td_scalar fallback) {
  return by_key && by_key->kind == TD_CONSTANT ? by_key->value : fallback;
}

// Whether `tree` has the entry that the keys from `above` down to `key` lead to, in any member. A
// lazy stack with no members has no keys to be wrong about.
static bool has_anywhere(const td_node *tree, const td_node *above, const td_node *key) {
  if (above == key) return true;
  if (tree->kind == TD_LAZY) {
    TD_EACH_CHILD(member, tree) {
      if (has_anywhere(member, above, key)) return true;
    }
    return tree->children.count == 0;
  }
  const td_node *step = key;
  while (step->parent != above) step = step->parent;
  const td_node *entry = tree->kind == TD_DICT ? td_child(tree, step->key) : NULL;
  return entry && has_anywhere(entry, step, key);
}

static td_status check_keys_under(const td_node *tree, const td_node *root, const td_node *keys) {
  if (keys->kind != TD_DICT) return TD_OK;
  TD_EACH_CHILD(key, keys) {
    if (!has_anywhere(tree, root, key)) {
      return td_blame(key, TD_FAIL(TD_KEY, "there is no such entry"));
    }
    TD_TRY(check_keys_under(tree, root, key));
  }
  return TD_OK;
}

td_status td_check_keys_exist(const td_node *tree, const td_node *keys) {
  return keys ? check_keys_under(tree, keys, keys) : TD_OK;
}

td_status td_check_not_empty(const td_node *list) {
  if (list->children.first) return TD_OK;
  return TD_FAIL(TD_ARGUMENT, "expected one item or more, got an empty list");
}

static td_status refuse_index(double value, uint64_t limit, bool wraps) {
  td_scalar shown = {.kind = TD_REAL, .real = value};
  if (!td_scalar_is_whole(shown)) {
    return TD_FAIL(TD_INDEX, "expected whole numbers, got %V", &shown);
  }
  return TD_FAIL(TD_INDEX, "%V is out of range: expected at least %l and below %l", &shown,
                 wraps ? -(int64_t)limit : 0, limit);
}

static td_status fill_table(const td_node *index, uint64_t limit, bool wraps, uint32_t *table) {
  enum { CHUNK = 512 };
  double values[CHUNK], end = (double)limit, back = wraps ? end : 0;
  size_t total = td_shape_numel(&index->shape);
  for (size_t done = 0; done < total; done += CHUNK) {
    td_shape chunk = {1, {(uint32_t)TD_MIN(total - done, (size_t)CHUNK)}};
    td_block buffer;
    td_view raw = td_view_over(&buffer, values, &chunk, index->view.dtype);
    td_view reals = td_view_over(&buffer, values, &chunk, TD_FLOAT64);
    td_read(index, (td_path){0}, done, chunk.size[0], values);
    if (td_kernel_copy_indices(table + done, values, index->view.dtype, chunk.size[0], limit))
      continue;
    td_kernel_cast(&reals, &raw);
    for (size_t i = 0; i < chunk.size[0]; i++) {
      double value = values[i] < 0 ? values[i] + back : values[i];
      bool is_valid = value >= 0 && value < end && __builtin_trunc(values[i]) == values[i];
      if (!is_valid) return refuse_index(values[i], limit, wraps);
      table[done + i] = (uint32_t)value;
    }
  }
  return TD_OK;
}

td_status td_index_table(td_node *index, uint64_t limit, bool wraps, td_node **table) {
  td_dtype dtype = index->view.dtype;
  if (dtype == TD_BOOL || dtype == TD_OBJECT) {
    return TD_FAIL(TD_DTYPE, "expected whole numbers, got %T", dtype);
  }
  TD_TRY(td_leaf_new(&index->shape, TD_UINT32, table));
  return td_unless_failed(fill_table(index, limit, wraps, td_tensor_data(*table)), table);
}

td_status td_count_table(td_node *counts, td_node **table) {
  td_status status = td_index_table(counts, UINT64_C(1) << 32, false, table);
  return status == TD_INDEX ? TD_SHAPE : status;
}

td_status td_copy_condition(td_node *condition, const td_node *node, td_node **copy) {
  td_view view = condition->view;
  if (view.dtype != TD_BOOL && view.dtype != TD_UINT8) {
    return TD_FAIL(TD_DTYPE, "expected a bool condition, got %T; use to('bool')", view.dtype);
  }
  if (!td_view_broadcast_leading(&view, &node->shape)) {
    return TD_FAIL(TD_SHAPE, "expected a condition that matches the start of %S, got %S",
                   &node->shape, &condition->shape);
  }
  return td_clone(condition, copy);
}

td_status td_check_tensor(const td_node *node) {
  if (td_dtype_of(node) != TD_OBJECT) return TD_OK;
  return TD_FAIL(td_is_container(node) ? TD_ARGUMENT : TD_DTYPE, "expected a tensor, got a %s",
                 td_is_container(node) ? "container" : "non-tensor");
}

td_status td_math_dim(const td_node *node, int64_t dim, int *resolved) {
  int ndim = node->shape.ndim;
  return td_dim_resolve(dim, ndim == 0 && !td_is_container(node) ? 1 : ndim, resolved);
}

td_status td_math_dims(const td_node *node, td_ints dims, unsigned *listed) {
  *listed = 0;
  for (int i = 0; i < dims.count; i++) {
    int d;
    TD_TRY(td_math_dim(node, dims.at[i], &d));
    if (*listed >> d & 1) return TD_FAIL(TD_INDEX, "dimension %d is twice in %I", d, &dims);
    *listed |= 1U << d;
  }
  return TD_OK;
}

td_status td_check_mask(const td_node *mask) {
  if (!mask || !td_dtype_is_float(mask->view.dtype)) return TD_OK;
  if (mask->operand.has_no_dtype && mask->operand.holds_integers) return TD_OK;
  return TD_FAIL(TD_DTYPE, "expected a mask of bools or integers, got %T; use to('bool')",
                 mask->view.dtype);
}

td_status td_stretch_mask(td_operand operand, const td_node *leaf, td_view *mask) {
  if (!operand.node) return TD_OK;
  *mask = td_operand_view(operand);
  if (td_view_broadcast_leading(mask, &leaf->shape)) return TD_OK;
  return TD_FAIL(TD_SHAPE, "expected a mask that matches the start of %S, got %S", &leaf->shape,
                 &mask->shape);
}
