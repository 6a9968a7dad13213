#include "ops/broadcast.h"

#include "kernels/changes.h"
#include "ops/promote.h"
#include "tree/values.h"

static void add_dims(td_view *view, int at, int ndim) {
  while (view->shape.ndim < ndim) td_view_insert(view, at, 1, 0);
}

static td_status stretch_together(const td_input_rules *rules, int batch_rank, td_view *views) {
  int ndim = 0;
  for (int i = 0; i < rules->count; i++) ndim = TD_MAX(ndim, views[i].shape.ndim);
  bool any_leading = false;
  for (int i = 1; i < rules->count; i++) any_leading |= rules->is_leading[i - 1];
  const td_shape own = views[0].shape;
  add_dims(&views[0], any_leading ? own.ndim : batch_rank, ndim);
  td_shape shape = views[0].shape;
  for (int i = 1; i < rules->count; i++) {
    const td_shape given = views[i].shape;
    add_dims(&views[i], rules->is_leading[i - 1] ? given.ndim : 0, ndim);
    if (td_shape_broadcast(&shape, &views[i].shape)) continue;
    return TD_FAIL(TD_SHAPE, "the shapes %S and %S do not broadcast%s", &own, &given,
                   rules->is_leading[i - 1] ? " from their first dimensions" : "");
  }
  TD_TRY(td_shape_check(&shape));
  for (int i = 0; i < rules->count; i++) td_view_broadcast(&views[i], &shape);
  return TD_OK;
}

// A constant is held in a dtype that loses nothing of it, and is converted only for the math.
static td_view view_of_constant(td_scalar value, td_element *element) {
  td_dtype dtype = value.kind == TD_SIGNED ? TD_INT64 : TD_UINT64;
  if (value.kind == TD_REAL || value.kind == TD_HUGE) dtype = TD_FLOAT64;
  element->bits = value.natural;
  element->block.address = (uintptr_t)&element->bits;
  return (td_view){.block = &element->block, .dtype = dtype};
}

// A leaf in a lazy stack's member is one row of its entry, which has the stack dimension at least.
static bool is_scalar(const td_node *leaf, const td_node *receiver) {
  if (leaf->shape.ndim > 0) return false;
  for (const td_node *node = leaf; node != receiver; node = node->parent) {
    if (node->parent->kind == TD_LAZY) return false;
  }
  return true;
}

td_status td_gather_inputs(const td_input_rules *rules, const td_node *leaf, int batch_rank,
                           const td_operand *operands, td_inputs *inputs) {
  td_input_type types[TD_MAX_INPUTS];
  types[0] = td_input_type_of(leaf, is_scalar(leaf, rules->receiver));
  inputs->views[0] = leaf->view;
  inputs->has_bool = types[0].dtype == TD_BOOL;
  for (int i = 1; i < rules->count; i++) {
    const td_node *node = operands[i - 1].node;
    if (td_is_non_tensor(node)) return TD_FAIL(TD_DTYPE, "expected numbers, got a non-tensor");
    inputs->views[i] = node->kind == TD_CONSTANT
                           ? view_of_constant(node->value, &inputs->elements[i - 1])
                           : td_operand_view(operands[i - 1]);
    types[i] = td_input_type_of(node, node->operand.was_scalar);
    inputs->has_bool |= types[i].dtype == TD_BOOL;
  }
  inputs->dtype = TD_BOOL;
  if (!rules->takes_truths) TD_TRY(td_promote(types, rules->count, &inputs->dtype));
  return stretch_together(rules, batch_rank, inputs->views);
}

static td_view view_of_atoms(td_operand operand, td_element *element) {
  bool is_leaf = operand.node->kind == TD_LEAF;
  td_view view = is_leaf ? td_operand_view(operand) : td_view_of(operand.node, TD_OBJECT, element);
  view.dtype = TD_UINT32;
  return view;
}

td_status td_gather_atoms(const td_input_rules *rules, const td_node *leaf, int batch_rank,
                          td_operand other, td_inputs *inputs) {
  if (!td_is_non_tensor(other.node)) return TD_FAIL(TD_DTYPE, "expected a non-tensor, got numbers");
  inputs->views[0] = view_of_atoms((td_operand){.node = (td_node *)leaf}, &inputs->elements[1]);
  inputs->views[1] = view_of_atoms(other, &inputs->elements[0]);
  // One value for a whole batch stands for any shape.
  if (other.node->kind == TD_CONSTANT) inputs->views[1].shape.ndim = 0;
  inputs->dtype = TD_UINT32;
  return stretch_together(rules, batch_rank, inputs->views);
}

td_status td_check_literals(const td_input_rules *rules, const td_operand *operands,
                            td_dtype dtype) {
  for (int i = 0; i < rules->count - 1; i++) {
    const td_node *node = operands[i].node;
    if (node->kind == TD_CONSTANT) {
      TD_TRY(td_check_exact_scalar(node->value, dtype));
    } else if (node->operand.has_no_dtype) {
      td_view view = td_operand_view(operands[i]);
      TD_TRY(td_check_exact_view(&view, dtype));
    }
  }
  return TD_OK;
}

td_status td_compare_exactly(const td_input_rules *rules, const td_operand *operands,
                             td_inputs *inputs) {
  const td_node *other = operands[0].node;
  bool is_constant = other->kind == TD_CONSTANT;
  if (td_dtype_is_float(inputs->views[0].dtype)) {
    // A fraction is rounded as a write would round it, or no float32 would equal 0.1.
    bool is_changed = is_constant ? !td_kernel_keeps(other->value, TD_FLOAT64, inputs->dtype)
                                  : other->operand.holds_integers &&
                                        td_check_kept(&other->view, inputs->dtype) != TD_OK;
    if (is_changed) inputs->dtype = TD_FLOAT64;
    return TD_OK;
  }
  if (!is_constant && !other->operand.has_no_dtype) return TD_OK;
  bool is_whole = !td_dtype_is_float(inputs->dtype);
  // A list that needs uint64 has no dtype in common with int64, and float64 would round both.
  if (!is_constant && other->view.dtype == TD_UINT64 && inputs->dtype == TD_INT64) {
    return td_check_literals(rules, operands, TD_INT64);
  }
  if (is_whole && td_check_literals(rules, operands, inputs->dtype) == TD_OK) return TD_OK;
  // Rounding to float64 takes no integer across a fraction, and none as far as an infinity.
  inputs->dtype = TD_FLOAT64;
  if (is_constant && is_whole) {
    td_scalar beyond = {TD_REAL, .real = td_scalar_real(other->value) * __builtin_inf()};
    inputs->elements[0].bits = beyond.natural;
    inputs->views[1].dtype = TD_FLOAT64;
  }
  return TD_OK;
}
