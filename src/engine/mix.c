#include "engine/mix.h"

#include "engine/join.h"
#include "engine/views.h"
#include "engine/walk.h"

int td_regrouped_axis(const td_op *op, const td_node *stack) {
  int axis = 0;
  size_t outer = td_shape_product(&stack->shape, 0, stack->stack_dim);
  while (axis + 1 < op->shape.ndim && td_shape_product(&op->shape, 0, axis + 1) <= outer) axis++;
  return op->shape.ndim == 0 ? -1 : axis;
}

// Consumes `node`, which has no elements, to give a stack with no members its keys.
static td_status give_stand_in(td_node *stack, td_node *node) {
  td_node *dense = node;
  if (node->kind == TD_LAZY) {
    td_status status = td_stack_members(node, true, &dense);
    td_node_free(node);
    TD_TRY(status);
  }
  td_set_stand_in(stack, dense);
  return TD_OK;
}

// Consumes `dense`. Each member gets storage of its own, so that it can later grow in place.
static td_status copy_into_members(td_node *dense, int axis, td_node **result) {
  td_node *rows;
  td_status status = td_rows(dense, axis, &rows);
  if (status == TD_OK && !rows->children.first) {
    status = td_unless_failed(give_stand_in(rows, dense), &rows);
  } else {
    td_node_free(dense);
  }
  TD_TRY(status);
  status = td_clone(rows, result);
  td_node_free(rows);
  return status;
}

td_status td_mix_on_dense_copy(td_node *stack, const td_place *place, int axis, td_node **result) {
  if (place->op->regroups) axis = td_regrouped_axis(place->op, stack);
  td_node *dense, *mixed;
  TD_TRY(td_stack_members(stack, false, &dense));
  td_status status = td_op_run_at(place, dense, &mixed);
  td_node_free(dense);
  TD_TRY(status);
  if (axis < 0) {
    *result = mixed;
    return TD_OK;
  }
  TD_TRY(copy_into_members(mixed, axis, result));
  td_set_origin(*result, stack, place->is_in_place);
  return TD_OK;
}
