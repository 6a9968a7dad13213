#include "engine/take.h"

#include "engine/take_in_place.h"
#include "engine/walk.h"

static bool is_identity(const td_axis *axis, uint32_t n, uint32_t size) {
  bool counts_up =
      axis->rule == TD_AXIS_STRETCH || (axis->rule <= TD_AXIS_WRAP && axis->start == 0);
  return counts_up && size == n;
}

static void take(const td_axis *axes, int count, td_view to, td_view from);

static void take_table(const td_axis *axis, int d, const td_view *to, td_view from) {
  td_view index = {.shape = to->shape, .block = (td_block *)axis->table, .dtype = TD_UINT32};
  size_t stride = from.stride[d];
  index.stride[d] = 1;
  from.shape = to->shape;
  from.stride[d] = 0;
  td_kernel_gather(to, &from, &index, stride);
}

// Repeats are a new dimension with a stride of 0: outside the old one to tile, inside to stretch.
static void split_repeats(int d, bool tiles, td_view *to, td_view *from) {
  size_t n = from->shape.size[d], repeats = to->shape.size[d] / n, stride = to->stride[d];
  to->shape.size[d] = (uint32_t)n;
  if (!tiles) to->stride[d] = (uint32_t)(stride * repeats);
  td_view_insert(to, tiles ? d : d + 1, repeats, tiles ? stride * n : stride);
  td_view_insert(from, tiles ? d : d + 1, repeats, 0);
}

static void take_runs(const td_axis *axes, int d, const td_view *to, const td_view *from) {
  const td_axis *axis = &axes[d];
  uint32_t n = from->shape.size[d], size = to->shape.size[d];
  for (uint32_t j = 0, length; j < size; j += length) {
    int64_t start = td_axis_source(axis, n, size, j);
    length = axis->rule == TD_AXIS_WRAP ? TD_MIN(n - (uint32_t)start, size - j) : 1;
    while (j + length < size && td_axis_source(axis, n, size, j + length) == start + length) {
      length++;
    }
    td_view to_run = *to, from_run = *from;
    td_view_narrow(&to_run, d, j, length);
    td_view_narrow(&from_run, d, (size_t)start, length);
    take(axes, d, to_run, from_run);
  }
}

// The views differ only in their first `count` dimensions. A table must be the only other rule.
static void take(const td_axis *axes, int count, td_view to, td_view from) {
  for (int d = count - 1; d >= 0; d--) {
    const td_axis *axis = &axes[d];
    if (is_identity(axis, from.shape.size[d], to.shape.size[d])) continue;
    bool tiles = axis->rule == TD_AXIS_WRAP && axis->start == 0;
    if ((tiles || axis->rule == TD_AXIS_STRETCH) && to.shape.ndim < TD_MAX_DIMS) {
      split_repeats(d, tiles, &to, &from);
      continue;
    }
    if (axis->rule == TD_AXIS_TABLE) {
      take_table(axis, d, &to, from);
    } else {
      take_runs(axes, d, &to, &from);
    }
    return;
  }
  td_kernel_copy(&to, &from);
}

bool td_merge_leading(td_view *view, int count) {
  td_shape merged = {1, {(uint32_t)td_shape_product(&view->shape, 0, count)}};
  return td_shape_extend(&merged, &view->shape, count) == TD_OK && td_view_reshape(view, &merged);
}

void td_take_flat(const td_job *job, const td_axis *axis, const td_view *to) {
  if (td_shape_numel(&to->shape) == 0) return;
  const td_op *op = job->place.op;
  td_view flat = *to, from = job->source->view;
  td_merge_leading(&flat, op->shape.ndim);
  if (td_merge_leading(&from, op->rank)) {
    take(axis, 1, flat, from);
    return;
  }
  uint32_t n = (uint32_t)td_shape_product(&from.shape, 0, op->rank), size = flat.shape.size[0];
  for (uint32_t j = 0; j < size; j++) {
    td_view to_row = flat, from_row = from;
    td_view_select(&to_row, 0, j);
    td_view_select_flat(&from_row, 0, op->rank, (size_t)td_axis_source(axis, n, size, j));
    td_kernel_copy(&to_row, &from_row);
  }
}

void td_take_through_axes(const td_job *job, const td_view *to) {
  if (td_shape_numel(&to->shape) == 0) return;
  const td_op *op = job->place.op;
  td_view from = job->source->view;
  while (from.shape.ndim < to->shape.ndim) td_view_insert(&from, 0, 1, 0);
  take(op->axes, op->shape.ndim, *to, from);
}

static td_status prepare_take(td_job *job) {
  job->can_reuse = job->place.is_in_place && td_can_take_in_place(job);
  return TD_OK;
}

static void run_take(const td_job *job, const td_view *to) {
  (job->can_reuse ? td_take_in_place : td_take_through_axes)(job, to);
}

const td_op_type td_take_op = {.prepare = prepare_take, .run = run_take};

td_status td_take_table(td_node *node, int dim, const td_node *table, td_node **result) {
  td_op op;
  td_op_init(&op, &td_take_op, node);
  op.shape.size[dim] = (uint32_t)td_shape_numel(&table->shape);
  op.axes[dim].rule = TD_AXIS_TABLE;
  op.axes[dim].table = table->view.block;
  td_node *marks = NULL;
  if (!result) {
    TD_TRY(
        td_plan_table_in_place(&op.axes[dim], node->shape.size[dim], op.shape.size[dim], &marks));
  }
  op.params = marks;
  td_status status = td_op_run(&op, node, result);
  td_node_free(marks);
  return status;
}

td_status td_clone(td_node *node, td_node **result) {
  td_op op;
  td_op_init(&op, &td_take_op, node);
  return td_op_run(&op, node, result);
}

td_status td_copy_if_shared(td_node *operand, const td_node *target, td_node **copy) {
  *copy = NULL;
  return td_shares_storage(target, operand) ? td_clone(operand, copy) : TD_OK;
}
