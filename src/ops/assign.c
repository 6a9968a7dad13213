// Writing values into existing storage: fill_, copy_, set_, maskedFill_, setAt_ and `out`.
#include "engine/align.h"
#include "engine/take.h"
#include "engine/views.h"
#include "engine/visit.h"
#include "engine/walk.h"
#include "ops/arguments.h"
#include "ops/index.h"
#include "ops/whole_batch.h"
#include "tree/values.h"

enum { VALUE, MASK };

typedef struct {
  const td_indexed *picks; // write only at these places, if given
  bool is_at_indices;      // the write is setAt_
  td_node *prepared_rows;  // the whole-batch values that are to become one per row
} target;

static void scatter(const td_view *to, const td_view *from, const td_indexed *at) {
  const uint32_t *picks = td_tensor_data(at->picks);
  for (size_t i = 0, count = td_shape_numel(&at->picks->shape); i < count; i++) {
    td_view to_part = *to, from_part = *from;
    td_view_select_flat(&to_part, at->first, at->count, picks[i]);
    td_view_select_flat(&from_part, at->first, at->picks->shape.ndim, i);
    td_kernel_cast(&to_part, &from_part);
  }
}

static td_status check_leaf(td_node *to, const td_operand *operands, void *context) {
  target *t = context;
  const td_node *value = operands[VALUE].node;
  // At indices, even a lone number may be an id, which a float must not round.
  if (t->is_at_indices && value->kind == TD_CONSTANT && td_dtype_is_float(td_dtype_of(to))) {
    return td_check_kept_scalar(value->value, td_dtype_of(to));
  }
  bool is_partial = operands[MASK].node || t->picks;
  if (to->kind != TD_CONSTANT || td_constant_can_take(to, value, is_partial)) return TD_OK;
  bool is_some_rows = t->is_at_indices || to->flags.is_part;
  if (is_some_rows && to->next_sharer) return td_prepare_rows(to, &t->prepared_rows);
  return TD_FAIL(TD_SHAPE, "the entry is one value for the whole batch; to change some rows, call "
                           "setAt_");
}

static td_status write_leaf(td_node *to, const td_operand *operands, void *context) {
  const target *t = context;
  if (to->kind == TD_CONSTANT) {
    td_constant_take(to, operands[VALUE].node);
    return TD_OK;
  }
  td_element element;
  td_view values = td_view_of(operands[VALUE].node, to->view.dtype, &element);
  if (operands[MASK].node) {
    td_view condition = td_operand_over(operands[MASK], &to->shape);
    td_kernel_select(&to->view, &condition, &values, &to->view);
  } else if (t->picks) {
    scatter(&to->view, &values, t->picks);
  } else {
    td_kernel_cast(&to->view, &values);
  }
  return TD_OK;
}

// Consumes `aligned`, which may be NULL where there is nothing to write.
static td_status write_aligned(td_node *node, td_node *aligned, td_node *mask, target *t) {
  if (!aligned) return TD_OK;
  td_node *operands[TD_MAX_OPERANDS] = {[VALUE] = aligned, [MASK] = mask};
  td_status status = td_check_write(node, operands, check_leaf, t);
  td_finish_rows(t->prepared_rows, status == TD_OK);
  if (status == TD_OK) status = td_visit(node, operands, write_leaf, t);
  td_node_free(aligned);
  return status;
}

static const td_align_rules keeping = {.allows_missing = true};
static const td_align_rules casting = {
    .allows_missing = true, .scalars_fill = true, .tensors_may_change = true};

// A lone number fills the places that are indexed, as one written under a mask does.
static td_align_rules rules_at_indices(const td_node *value) {
  return (td_align_rules){.allows_missing = true, .scalars_fill = value->kind == TD_CONSTANT};
}

// `value` is aligned to `like`, which has the shapes of what is written.
static td_status assign(td_node *node, td_node *like, td_node *value, td_align_rules rules,
                        td_node *mask, target *t) {
  td_node *copy, *aligned;
  TD_TRY(td_copy_if_shared(value, node, &copy));
  td_status status = td_align(copy ? copy : value, like, rules, &aligned);
  td_node_free(copy);
  return status == TD_OK ? write_aligned(node, aligned, mask, t) : status;
}

td_status td_assign(td_node *node, td_node *value) {
  return assign(node, node, value, keeping, NULL, &(target){0});
}

td_status td_assign_cast(td_node *node, td_node *value) {
  return assign(node, node, value, casting, NULL, &(target){0});
}

td_status td_assign_out(td_node *out, td_node *value) {
  return assign(out, out, value, (td_align_rules){.mode = TD_ALIGN_EXACT}, NULL, &(target){0});
}

td_status td_assign_masked(td_node *node, td_node *mask, td_node *value) {
  td_node *condition;
  TD_TRY(td_copy_condition(mask, node, &condition));
  td_align_rules rules = casting;
  rules.casts = true;
  td_status status = assign(node, node, value, rules, condition, &(target){0});
  td_node_free(condition);
  return status;
}

// A view with the shapes that reading at the picks would give, for a value to be aligned to.
static td_status picked_skeleton(const td_indexed *at, td_node **result) {
  td_op op;
  td_op_init(&op, &td_view_op, at->view);
  TD_TRY(td_op_swap_dims(&op, at->first, at->count, &at->picks->shape));
  return td_op_run(&op, at->view, result);
}

// Picks may land in different members, so each becomes a view and a value of its own.
static td_status list_picked(const td_indexed *at, td_node *value, td_node *targets,
                             td_node *sources) {
  const td_shape *shape = &at->picks->shape;
  size_t count = td_shape_numel(shape);
  TD_TRY(td_check_copies(targets, count));
  for (size_t i = 0; i < count; i++) {
    td_row rows[TD_MAX_DIMS];
    td_align_rules rules = rules_at_indices(value);
    for (int d = 0; d < shape->ndim; d++) {
      uint32_t index = (uint32_t)(i / td_shape_product(shape, d + 1, shape->ndim) % shape->size[d]);
      rows[d] = (td_row){rules.row, at->first, shape->size[d], index};
      rules.row = &rows[d];
    }
    td_node *row, *aligned;
    uint32_t pick = ((const uint32_t *)td_tensor_data(at->picks))[i];
    TD_TRY(td_select_flat(at->view, at->first, at->count, pick, &row));
    td_append(targets, 0, row);
    TD_TRY(td_align(value, row, rules, &aligned));
    td_append(sources, 0, aligned);
  }
  return TD_OK;
}

static td_status assign_each_pick(const td_indexed *at, td_node *value, target *t) {
  td_node *copy, *targets = NULL, *sources = NULL;
  TD_TRY(td_copy_if_shared(value, at->view, &copy));
  td_status status = td_draft_list(&targets);
  if (status == TD_OK) status = td_draft_list(&sources);
  if (status == TD_OK) status = list_picked(at, copy ? copy : value, targets, sources);
  if (td_unless_failed(status, &sources) == TD_OK) {
    status = write_aligned(targets, sources, NULL, t);
  }
  td_node_free(targets);
  td_node_free(copy);
  return status;
}

static td_status assign_indexed(const td_indexed *at, td_node *value, target *t) {
  if (!at->picks) return assign(at->view, at->view, value, rules_at_indices(value), NULL, t);
  if (td_shape_numel(&at->picks->shape) == 0) return TD_OK;
  if (td_holds_lazy_stack(at->view)) return assign_each_pick(at, value, t);
  td_node *skeleton;
  TD_TRY(picked_skeleton(at, &skeleton));
  t->picks = at;
  td_status status = assign(at->view, skeleton, value, rules_at_indices(value), NULL, t);
  t->picks = NULL;
  td_node_free(skeleton);
  return status;
}

td_status td_assign_at(td_node *node, const td_index_item *items, int count, td_node *value) {
  td_indexed at;
  TD_TRY(td_resolve_index(node, items, count, &at));
  td_status status = assign_indexed(&at, value, &(target){.is_at_indices = true});
  td_node_free(at.view);
  td_node_free(at.picks);
  return status;
}
