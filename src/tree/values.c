#include "tree/values.h"

#include "kernels/kernels.h"
#include "kernels/loop.h"

td_status td_encode_fill(td_scalar value, td_dtype dtype, uint64_t *bits) {
  *bits = 0;
  if (dtype == TD_OBJECT || (value.natural == 0 && value.kind != TD_ATOM)) return TD_OK;
  if (value.kind == TD_ATOM || !td_dtype_spans(dtype, value)) {
    return TD_FAIL(TD_DTYPE, "%T cannot hold the value %V", dtype, &value);
  }
  *bits = td_kernel_encode(value, dtype);
  return TD_OK;
}

td_status td_check_exact_scalar(td_scalar value, td_dtype target) {
  if (!td_dtype_is_integer(target)) return TD_OK;
  if (td_scalar_is_whole(value) && td_dtype_spans(target, value)) return TD_OK;
  return TD_FAIL(TD_DTYPE, "%T cannot hold the value %V exactly", target, &value);
}

td_status td_check_exact(const void *values, td_dtype dtype, size_t count, td_dtype target) {
  td_scalar inexact;
  bool is_exact = !td_dtype_is_integer(target) ||
                  !td_kernel_find_inexact(values, dtype, count, target, &inexact);
  return is_exact ? TD_OK : td_check_exact_scalar(inexact, target);
}

td_status td_check_exact_view(const td_view *view, td_dtype target) {
  td_view distinct = *view;
  for (int d = 0; d < view->shape.ndim; d++) {
    if (view->stride[d] == 0) distinct.shape.size[d] = TD_MIN(view->shape.size[d], 1U);
  }
  td_loop loop;
  if (!td_dtype_is_integer(target) || !td_loop_begin(&loop, (const td_view *[]){&distinct}, 1)) {
    return TD_OK;
  }
  bool has_packed_runs = loop.step[0][0] == td_dtype_width(view->dtype);
  do {
    TD_TRY(td_check_exact(loop.data[0], view->dtype, has_packed_runs ? loop.size[0] : 1, target));
  } while (td_loop_next(&loop, has_packed_runs ? 1 : 0));
  return TD_OK;
}

static bool holds_integers(const td_node *tensor) {
  if (tensor->view.dtype != TD_FLOAT64) return !td_dtype_is_float(tensor->view.dtype);
  const double *numbers = td_tensor_data(tensor);
  for (size_t i = 0, count = td_shape_numel(&tensor->shape); i < count; i++) {
    if (!td_scalar_is_integer((td_scalar){TD_REAL, .real = numbers[i]})) return false;
  }
  return true;
}

void td_draft_literal(td_node *node, bool has_no_dtype) {
  node->operand.is_literal = true;
  node->operand.has_no_dtype = has_no_dtype;
  node->operand.holds_integers = node->kind == TD_LEAF && holds_integers(node);
}
