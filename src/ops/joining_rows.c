#include "ops/joining_rows.h"

#include "engine/views.h"
#include "tree/values.h"

td_status td_check_joins(const td_node *rows, const td_node *node) {
  if (rows->kind == TD_CONSTANT && !td_is_non_tensor(rows)) {
    return TD_FAIL(TD_SHAPE, "the rows have no first dimension; give one row as row.unsqueeze(0)");
  }
  bool are_both_leaves = !td_is_container(rows) && !td_is_container(node);
  bool is_same_kind = are_both_leaves ? td_is_non_tensor(rows) == td_is_non_tensor(node)
                                      : td_is_container(rows) == td_is_container(node);
  if (!is_same_kind && !(are_both_leaves && td_is_no_rows(rows))) {
    return TD_FAIL(are_both_leaves ? TD_DTYPE : TD_KEY, "expected %s, got %s", td_kind_name(node),
                   td_kind_name(rows));
  }
  return TD_OK;
}

static td_status check_keys_in(const td_node *dict, const td_node *other) {
  TD_EACH_CHILD(entry, dict) {
    if (td_child(other, entry->key)) continue;
    return TD_FAIL(TD_KEY, "only one side has the key '%A'", entry->key);
  }
  return TD_OK;
}

td_status td_check_same_keys(const td_node *rows, const td_node *dict) {
  bool has_more = rows->children.count > dict->children.count;
  return check_keys_in(has_more ? rows : dict, has_more ? dict : rows);
}

void td_write_rows(const td_node *leaf, uint32_t first, const td_node *rows) {
  if (rows->shape.size[0] == 0) return;
  td_element element;
  td_view slot = leaf->view, values = td_view_of(rows, slot.dtype, &element);
  td_view_narrow(&slot, 0, first, rows->shape.size[0]);
  td_kernel_cast(&slot, &values);
}

// ---- New members for a lazy stack ----

// The entries at one place in a stack's first and last members, or NULL. Those two speak for all
// the members, as asking each would make an append cost more the longer the stack is.
typedef struct {
  const td_node *first, *last;
} models;

// The dict or leaf that has a node's keys or dtype.
static const td_node *model_in(const td_node *node, bool is_last) {
  while (node && node->kind == TD_LAZY) {
    const td_node *member = is_last ? node->children.last : node->children.first;
    node = member ? member : node->stand_in;
  }
  return node;
}

static const td_node *entry_of(const td_node *model, td_atom key) {
  return model && model->kind == TD_DICT ? td_child(model, key) : NULL;
}

static bool agree(models m) {
  if (!m.first || !m.last || td_is_container(m.first) != td_is_container(m.last)) return false;
  if (!td_is_container(m.last)) return td_dtype_of(m.first) == td_dtype_of(m.last);
  return m.first->tag == m.last->tag && td_check_same_keys(m.first, m.last) == TD_OK;
}

static td_status convert_leaf(td_node *rows, td_dtype dtype) {
  if (rows->kind == TD_LEAF && rows->view.dtype == dtype) return TD_OK;
  if (rows->kind == TD_LEAF) TD_TRY(td_blame(rows, td_check_kept(&rows->view, dtype)));
  td_node *converted;
  TD_TRY(td_leaf_new(&rows->shape, dtype, &converted));
  td_element element;
  td_view values = td_view_of(rows, dtype, &element);
  if (!td_is_no_rows(rows)) td_kernel_cast(&converted->view, &values);
  converted->origin = rows;
  td_graft(converted);
  return TD_OK;
}

// A plain object inside the rows takes on the further batch dimensions of its model, if it can.
static td_status fit_to_model(td_node *entry, const td_node *model) {
  if (!entry->draft.is_loose || !model || !td_is_container(model)) return TD_OK;
  td_shape shape = entry->shape;
  TD_TRY(td_shape_extend(&shape, &model->shape, model->parent->shape.ndim));
  return td_fit(entry, &shape) == TD_OK ? TD_OK : td_fit(entry, &entry->parent->shape);
}

// Gives the rows the dtypes and classes that the models agree on. Only with `may_differ`, which is
// for the members of a lazy stack, may they have other keys.
static td_status conform(td_node *rows, models m, bool may_differ) {
  if (rows->kind == TD_LAZY) {
    TD_EACH_CHILD(member, rows) TD_TRY(conform(member, m, true));
    return TD_OK;
  }
  m = (models){model_in(m.first, false), model_in(m.last, true)};
  // Numbers that were typed out have no dtype to keep, so one model is enough for them.
  const td_node *like = agree(m) || (m.last && rows->operand.has_no_dtype) ? m.last : rows;
  td_status status = td_check_joins(rows, like);
  if (status == TD_OK && rows->kind == TD_DICT) status = td_check_same_keys(rows, like);
  if (status != TD_OK) {
    if (!may_differ) return td_blame(rows, status);
    like = rows;
  }
  if (rows->kind != TD_DICT) {
    bool takes_default =
        like == rows && rows->operand.has_no_dtype && rows->view.dtype == TD_FLOAT64;
    return convert_leaf(rows, takes_default ? TD_FLOAT32 : td_dtype_of(like));
  }
  rows->tag = like->tag;
  rows->draft.is_loose = false;
  TD_EACH_CHILD(entry, rows) {
    models inner = {entry_of(m.first, entry->key), entry_of(m.last, entry->key)};
    TD_TRY(fit_to_model(entry, inner.last));
    TD_TRY(conform(entry, inner, may_differ));
  }
  return TD_OK;
}

td_status td_make_members(const td_node *stack, td_node *rows, td_node **members) {
  TD_TRY(conform(rows, (models){stack, stack}, false));
  td_node *views;
  TD_TRY(td_rows(rows, 0, &views));
  td_status status = td_clone(views, members);
  td_node_free(views);
  TD_TRY(status);
  td_spread_names(*members, stack->names, stack->shape.ndim, true);
  return td_check_depth(stack->parent, *members);
}
