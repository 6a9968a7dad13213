#include "engine/operand.h"

#include "kernels/kernels.h"

static bool is_dropped(const td_operand *operand, int dim) {
  return operand->dropped_dims >> dim & 1;
}

td_status td_operand_to_member(td_operand *operand, int stack_dim, uint32_t index, uint32_t count) {
  td_node *node = operand->node;
  if (node && node->kind == TD_LAZY) operand->node = td_child(node, index);
  if (!node || node->kind != TD_LEAF) return TD_OK;
  int dim = stack_dim;
  for (int d = 0; d <= dim; d++) dim += is_dropped(operand, d);
  if (dim >= node->shape.ndim) return TD_OK;
  if (node->shape.size[dim] != 1 && node->shape.size[dim] != count) {
    return TD_FAIL(TD_SHAPE, "expected the size %l or 1 in dimension %d, got the shape %S",
                   (int64_t)count, dim, &node->shape);
  }
  if (node->shape.size[dim] != 1) operand->offset += index * node->view.stride[dim];
  operand->dropped_dims |= 1U << dim;
  return TD_OK;
}

td_status td_alias_operand(td_node *node, td_node **result) {
  TD_TRY(td_node_alias(node, result));
  (*result)->operand = node->operand;
  (*result)->operand.was_scalar = node->shape.ndim == 0;
  return TD_OK;
}

td_view td_view_of(const td_node *node, td_dtype dtype, td_element *element) {
  if (node->kind == TD_LEAF) return node->view;
  element->bits = td_kernel_encode(node->value, dtype);
  element->block.address = (uintptr_t)&element->bits;
  return (td_view){.shape = node->shape, .block = &element->block, .dtype = dtype};
}

td_view td_operand_view(td_operand operand) {
  td_view view = operand.node->view;
  view.offset += operand.offset;
  for (int d = view.shape.ndim - 1; d >= 0; d--) {
    if (is_dropped(&operand, d)) td_view_select(&view, d, 0);
  }
  return view;
}

td_view td_operand_over(td_operand operand, const td_shape *shape) {
  td_view view = td_operand_view(operand);
  td_view_broadcast_leading(&view, shape);
  return view;
}
