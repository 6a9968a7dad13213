// Writing into existing storage: the method_ family and `out`. Every write is checked over the
// whole tree before the first is made.
#include "ops/shared.h"

typedef struct {
  const td_indexed *picks; // write only at these places, if given
  int views;               // how many views lie between the target and the caller's tree
  bool writes;
} pass;

// A whole batch's non-tensor has no storage, so all it can take is another single value.
static td_status assign_constant(td_node *to, const td_node *from, bool is_partial, const pass *p) {
  td_element element;
  td_view values = td_view_of(from, TD_OBJECT, &element), first = values;
  if (td_shape_numel(&values.shape) == 0 && from->kind == TD_LEAF) return TD_OK;
  for (int d = 0; d < first.shape.ndim; d++) first.stride[d] = 0;
  td_scalar value = td_kernel_decode(td_view_data(&first), TD_OBJECT);
  bool is_single = from->kind == TD_CONSTANT || td_kernel_equal(&values, &first);
  td_node *entry = to;
  for (int i = 0; i < p->views; i++) entry = entry->origin;
  bool is_whole = !is_partial && td_shape_numel(&to->shape) == td_shape_numel(&entry->shape);
  if (!is_single || (!is_whole && value.natural != to->value.natural)) {
    return TD_FAIL(TD_SHAPE, "the entry is one value for the whole batch; use set to replace it");
  }
  if (p->writes) entry->value = value;
  return TD_OK;
}

static void scatter(const td_view *to, const td_view *from, const td_indexed *at) {
  const uint32_t *picks = td_tensor_data(at->picks);
  for (size_t i = 0, count = td_shape_numel(&at->picks->shape); i < count; i++) {
    td_view to_part = *to, from_part = *from;
    td_view_select_flat(&to_part, at->first, at->count, picks[i]);
    td_view_select_flat(&from_part, at->first, at->picks->shape.ndim, i);
    td_kernel_cast(&to_part, &from_part);
  }
}

static td_status refuse_overlap(void) {
  return TD_FAIL(TD_ARGUMENT, "cannot write through expanded elements, which overlap in memory; "
                              "clone first");
}

static td_status assign_leaf(td_node *to, const td_node *from, const td_view *mask, const pass *p) {
  if (to->kind == TD_CONSTANT) return assign_constant(to, from, mask || p->picks, p);
  if (!p->writes) return td_view_overlaps(&to->view) ? refuse_overlap() : TD_OK;
  td_element element;
  td_view values = td_view_of(from, to->view.dtype, &element);
  if (mask) {
    td_view condition = *mask;
    td_view_broadcast_leading(&condition, &to->shape);
    td_kernel_select(&to->view, &condition, &values, &to->view);
  } else if (p->picks) {
    scatter(&to->view, &values, p->picks);
  } else {
    td_kernel_cast(&to->view, &values);
  }
  return TD_OK;
}

// `from` is conformed to `to`.
static td_status assign_tree(td_node *to, const td_node *from, const td_view *mask, const pass *p) {
  if (!from) return TD_OK;
  TD_TRY(td_check_not_copy(to));
  if (!td_is_container(to)) return td_blame(to, assign_leaf(to, from, mask, p));
  if (to->flags.is_expanded) return td_blame(to, refuse_overlap());
  bool splits_mask = mask && to->kind == TD_LAZY && to->stack_dim < mask->shape.ndim;
  TD_EACH_CHILD(entry, from) {
    td_view part;
    if (splits_mask) {
      part = *mask;
      td_view_select(&part, to->stack_dim, entry->key);
    }
    TD_TRY(assign_tree(td_child(to, entry->key), entry, splits_mask ? &part : mask, p));
  }
  return TD_OK;
}

// Consumes `from`.
static td_status check_then_write(td_node *to, td_node *from, const td_view *mask, pass p) {
  td_status status = assign_tree(to, from, mask, &p);
  p.writes = true;
  if (status == TD_OK) status = assign_tree(to, from, mask, &p);
  td_node_free(from);
  return status;
}

// Gives `value`, or a copy of it to free afterwards if writing to `target` could change it.
static td_status snapshot(td_node **value, const td_node *target, td_node **copy) {
  *copy = NULL;
  if (!td_shares_storage(target, *value)) return TD_OK;
  TD_TRY(td_clone(*value, copy));
  *value = *copy;
  return TD_OK;
}

static const td_conform_rules some_keys = {.allows_missing = true};

// `value` is conformed to `like`, which has the shapes of what is written.
static td_status assign(td_node *node, td_node *like, td_node *value, td_conform_rules rules,
                        const td_view *mask, pass p) {
  td_node *copy, *conformed;
  TD_TRY(snapshot(&value, node, &copy));
  td_status status = td_conform(value, like, rules, &conformed);
  td_node_free(copy);
  return status == TD_OK ? check_then_write(node, conformed, mask, p) : status;
}

td_status td_assign(td_node *node, td_node *value) {
  return assign(node, node, value, some_keys, NULL, (pass){0});
}

td_status td_assign_out(td_node *out, td_node *value) {
  return assign(out, out, value, (td_conform_rules){.is_exact = true}, NULL, (pass){0});
}

td_status td_assign_masked(td_node *node, td_node *mask, td_node *value) {
  td_node *copy;
  td_view condition;
  TD_TRY(td_leading_mask(mask, node, &copy, &condition));
  td_conform_rules rules = {.allows_missing = true, .casts = true};
  td_status status = assign(node, node, value, rules, &condition, (pass){0});
  td_node_free(copy);
  return status;
}

// A view with the shapes that reading at the picks would give, for a value to conform to.
static td_status picked_skeleton(const td_indexed *at, td_node **result) {
  td_op op;
  td_op_init(&op, &td_view_op, at->view);
  TD_TRY(td_op_swap_dims(&op, at->first, at->count, &at->picks->shape));
  return td_op_run(&op, at->view, NULL, result);
}

static bool holds_lazy_stack(const td_node *node) {
  if (node->kind != TD_DICT) return node->kind == TD_LAZY;
  TD_EACH_CHILD(child, node) {
    if (holds_lazy_stack(child)) return true;
  }
  return false;
}

// Picks may land in different members, so each becomes a view and a value of its own.
static td_status list_picked(const td_indexed *at, td_node *value, td_node *targets,
                             td_node *sources) {
  const td_shape *shape = &at->picks->shape;
  size_t count = td_shape_numel(shape);
  TD_TRY(td_check_copies(targets, count));
  for (size_t i = 0; i < count; i++) {
    td_row rows[TD_MAX_DIMS];
    td_conform_rules rules = some_keys;
    for (int d = 0; d < shape->ndim; d++) {
      uint32_t index = (uint32_t)(i / td_shape_product(shape, d + 1, shape->ndim) % shape->size[d]);
      rows[d] = (td_row){rules.row, at->first, shape->size[d], index};
      rules.row = &rows[d];
    }
    td_node *target, *conformed;
    uint32_t pick = ((const uint32_t *)td_tensor_data(at->picks))[i];
    TD_TRY(td_select_flat(at->view, at->first, at->count, pick, &target));
    td_append(targets, 0, target);
    TD_TRY(td_conform(value, target, rules, &conformed));
    td_append(sources, 0, conformed);
  }
  return TD_OK;
}

static td_status assign_each_pick(const td_indexed *at, td_node *value) {
  td_node *copy, *targets = NULL, *sources = NULL;
  TD_TRY(snapshot(&value, at->view, &copy));
  td_status status = td_draft_list(&targets);
  if (status == TD_OK) status = td_draft_list(&sources);
  if (status == TD_OK) status = list_picked(at, value, targets, sources);
  if (td_unless_failed(status, &sources) == TD_OK) {
    status = check_then_write(targets, sources, NULL, (pass){.views = 2});
  }
  td_node_free(targets);
  td_node_free(copy);
  return status;
}

static td_status assign_indexed(const td_indexed *at, td_node *value) {
  if (!at->picks) return assign(at->view, at->view, value, some_keys, NULL, (pass){.views = 1});
  if (td_shape_numel(&at->picks->shape) == 0) return TD_OK;
  if (holds_lazy_stack(at->view)) return assign_each_pick(at, value);
  td_node *skeleton;
  TD_TRY(picked_skeleton(at, &skeleton));
  td_status status = assign(at->view, skeleton, value, some_keys, NULL, (pass){at, .views = 1});
  td_node_free(skeleton);
  return status;
}

td_status td_assign_at(td_node *node, const td_index_item *items, int count, td_node *value) {
  td_indexed at;
  TD_TRY(td_resolve_index(node, items, count, &at));
  td_status status = assign_indexed(&at, value);
  td_node_free(at.view);
  td_node_free(at.picks);
  return status;
}
