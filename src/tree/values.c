#include "tree/values.h"

#include "kernels/changes.h"
#include "kernels/chunks.h"
#include "kernels/kernels.h"

td_status td_encode_fill(td_scalar value, td_dtype dtype, uint64_t *bits) {
  *bits = 0;
  if (dtype == TD_OBJECT || (value.natural == 0 && value.kind != TD_ATOM)) return TD_OK;
  if (value.kind == TD_ATOM || !td_dtype_spans(dtype, value)) {
    return TD_FAIL(TD_DTYPE, "%T cannot hold the value %V", dtype, &value);
  }
  *bits = td_kernel_encode(value, dtype);
  return TD_OK;
}

static td_status refuse_value(td_scalar value, td_dtype target) {
  return TD_FAIL(TD_DTYPE, "%T cannot hold the value %V exactly", target, &value);
}

td_status td_check_kept_scalar(td_scalar value, td_dtype target) {
  return td_kernel_keeps(value, TD_FLOAT64, target) ? TD_OK : refuse_value(value, target);
}

static td_status check_kept_run(td_run run, size_t count, td_dtype target) {
  td_scalar changed;
  return td_kernel_find_changed(run, count, target, &changed) ? refuse_value(changed, target)
                                                              : TD_OK;
}

td_status td_check_kept(const td_view *view, td_dtype target) {
  if (view->dtype == target || view->dtype == TD_OBJECT || target == TD_OBJECT) return TD_OK;
  td_view distinct = *view;
  for (int d = 0; d < view->shape.ndim; d++) {
    if (view->stride[d] == 0) distinct.shape.size[d] = TD_MIN(view->shape.size[d], 1U);
  }
  td_loop loop;
  if (!td_loop_begin(&loop, (const td_view *[]){&distinct}, 1)) return TD_OK;
  do {
    TD_TRY(check_kept_run(td_loop_run(&loop, 0, 0), loop.size[0], target));
  } while (td_loop_next(&loop, 1));
  return TD_OK;
}

td_status td_check_exact_scalar(td_scalar value, td_dtype target) {
  return td_dtype_is_integer(target) ? td_check_kept_scalar(value, target) : TD_OK;
}

td_status td_check_exact(const void *values, td_dtype dtype, size_t count, td_dtype target) {
  if (!td_dtype_is_integer(target)) return TD_OK;
  return check_kept_run(td_packed_run((void *)values, dtype), count, target);
}

td_status td_check_exact_view(const td_view *view, td_dtype target) {
  return td_dtype_is_integer(target) ? td_check_kept(view, target) : TD_OK;
}

static bool holds_integers(const td_node *tensor) {
  if (tensor->view.dtype != TD_FLOAT64) return !td_dtype_is_float(tensor->view.dtype);
  const double *numbers = td_tensor_data(tensor);
  for (size_t i = 0, count = td_shape_numel(&tensor->shape); i < count; i++) {
    if (!td_scalar_is_integer((td_scalar){TD_REAL, .real = numbers[i]})) return false;
  }
  return true;
}

void td_draft_literal(td_node *leaf) {
  leaf->operand.has_no_dtype = true;
  leaf->operand.holds_integers = holds_integers(leaf);
}
