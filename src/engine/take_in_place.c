#include "engine/take_in_place.h"

#include "kernels/move_rows.h"

static const uint32_t *table_of(const td_axis *axis) {
  return (const uint32_t *)axis->table->address;
}

td_status td_plan_table_in_place(td_axis *axis, uint32_t n, uint32_t size, td_node **marks) {
  // A copy of this small a share of the rows costs less than marks for all of them.
  enum { SMALL_SHARE = 32 };
  *marks = NULL;
  uint32_t sorted = TD_MIN(size, 1U);
  while (sorted < size && table_of(axis)[sorted - 1] <= table_of(axis)[sorted]) sorted++;
  axis->is_sorted = sorted == size;
  if (axis->is_sorted || size > n || size < n / SMALL_SHARE) return TD_OK;
  TD_TRY(td_leaf_new(&(td_shape){1, {(uint32_t)td_mark_bytes(n)}}, TD_UINT8, marks));
  if (!td_kernel_mark_rows(td_tensor_data(*marks), n, table_of(axis), size)) {
    td_node_free(*marks);
    *marks = NULL;
  }
  return TD_OK;
}

// New dimensions come first, and count as having had size 1.
static uint32_t old_size(const td_job *job, int dim) {
  int added = job->place.op->shape.ndim - job->place.op->rank;
  return dim < added ? 1 : job->source->shape.size[dim - added];
}

bool td_can_take_in_place(const td_job *job) {
  const td_op *op = job->place.op;
  for (int d = 0; d < op->shape.ndim; d++) {
    const td_axis *axis = &op->axes[d];
    switch (axis->rule) {
    case TD_AXIS_TABLE:
      if (!axis->is_sorted && !op->params) return false;
      break;
    case TD_AXIS_STRETCH:
    case TD_AXIS_SKIP:
      break;
    case TD_AXIS_WRAP:
      if (axis->start != 0) return false;
      break;
    default:
      if (axis->start != 0 || old_size(job, d) != op->shape.size[d]) return false;
    }
  }
  return true;
}

static void move_rows(td_row_groups rows, const td_axis *axis, const td_node *marks) {
  switch (axis->rule) {
  case TD_AXIS_WRAP:
    // To tile a group is to stretch it as one long row.
    rows.row_length *= rows.old_count;
    rows.new_count /= rows.old_count;
    rows.old_count = 1;
    td_kernel_stretch_rows(&rows);
    break;
  case TD_AXIS_STRETCH:
    td_kernel_stretch_rows(&rows);
    break;
  case TD_AXIS_SKIP:
    td_kernel_skip_rows(&rows, table_of(axis));
    break;
  case TD_AXIS_TABLE:
    if (axis->is_sorted) {
      td_kernel_take_sorted_rows(&rows, table_of(axis));
    } else {
      td_kernel_take_distinct_rows(&rows, table_of(axis), td_tensor_data(marks));
    }
    break;
  default:
    break;
  }
}

// One dimension at a time, from the innermost out. An op only grows dimensions or changes just one,
// so no step needs more room than the source or the result.
void td_take_in_place(const td_job *job, const td_view *to) {
  if (td_shape_numel(&to->shape) == 0) return;
  const td_op *op = job->place.op;
  td_row_groups rows = {td_view_data(to), to->dtype, .groups = 1};
  for (int d = 0; d < op->shape.ndim; d++) rows.groups *= old_size(job, d);
  for (int d = op->shape.ndim - 1; d >= 0; d--) {
    rows.old_count = old_size(job, d);
    rows.new_count = to->shape.size[d];
    rows.groups /= rows.old_count;
    rows.row_length = td_shape_product(&to->shape, d + 1, to->shape.ndim);
    move_rows(rows, &op->axes[d], op->params);
  }
}

void td_take_flat_in_place(const td_job *job, const td_axis *axis, const td_view *to) {
  if (td_shape_numel(&to->shape) == 0) return;
  td_row_groups rows = {td_view_data(to),
                        to->dtype,
                        .groups = 1,
                        .old_count = td_shape_product(&job->source->shape, 0, job->place.op->rank),
                        .new_count = to->shape.size[0],
                        .row_length = td_shape_product(&to->shape, 1, to->shape.ndim)};
  move_rows(rows, axis, NULL);
}
