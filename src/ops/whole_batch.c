#include "ops/whole_batch.h"

#include "kernels/kernels.h"
#include "tree/sharing.h"

static bool has_no_values(const td_node *node) {
  return node->kind == TD_LEAF && td_shape_numel(&node->shape) == 0;
}

// The node's first value, and whether all the others are the same.
static bool is_one_value(const td_node *node, td_scalar *value) {
  td_element element;
  td_view values = td_view_of(node, TD_OBJECT, &element), first = values;
  for (int d = 0; d < first.shape.ndim; d++) first.stride[d] = 0;
  *value = td_kernel_decode(td_view_data(&first), TD_OBJECT);
  return node->kind == TD_CONSTANT || td_kernel_equal(&values, &first);
}

bool td_constant_can_take(const td_node *to, const td_node *from, bool is_partial) {
  if (has_no_values(from)) return true;
  td_scalar value;
  if (!is_one_value(from, &value)) return false;
  return value.natural == to->value.natural || !(is_partial || to->flags.is_part);
}

void td_constant_take(td_node *to, const td_node *from) {
  td_scalar value;
  if (!has_no_values(from) && is_one_value(from, &value) && value.natural != to->value.natural) {
    td_set_shared_value(to, value);
  }
}

td_status td_prepare_rows(td_node *constant, td_node **prepared) {
  if (!*prepared) TD_TRY(td_draft_dict(0, prepared));
  if (td_child(*prepared, constant->rows.ring)) return TD_OK;
  td_node *rows;
  td_shape shape = {1, {(uint32_t)constant->rows.shared_count}};
  TD_TRY(td_leaf_new(&shape, TD_OBJECT, &rows));
  td_kernel_fill(&rows->view, constant->value.natural);
  rows->origin = constant;
  td_append(*prepared, constant->rows.ring, rows);
  return TD_OK;
}

void td_finish_rows(td_node *prepared, bool commits) {
  if (!prepared) return;
  TD_EACH_CHILD(rows, prepared) {
    if (commits) td_give_rows(rows->origin, rows->view.block);
  }
  td_node_free(prepared);
}
