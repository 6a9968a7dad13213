// Copying a leaf through an op's axes. Each rule comes down to strided copies or a gather.
#include "ops/shared.h"

static bool is_identity(const td_axis *axis, uint32_t n, uint32_t size) {
  bool counts_up =
      axis->rule == TD_AXIS_STRETCH || (axis->rule <= TD_AXIS_WRAP && axis->start == 0);
  return counts_up && size == n;
}

static void take(const td_op *op, const td_axis *axes, int count, td_view to, td_view from);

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

static void take_runs(const td_op *op, const td_axis *axes, int d, const td_view *to,
                      const td_view *from) {
  const td_axis *axis = &axes[d];
  uint32_t n = from->shape.size[d], size = to->shape.size[d];
  for (uint32_t j = 0, length; j < size; j += length) {
    int64_t start = td_axis_source(op, axis, n, size, j);
    length = axis->rule == TD_AXIS_WRAP ? TD_MIN(n - (uint32_t)start, size - j) : 1;
    while (j + length < size && td_axis_source(op, axis, n, size, j + length) == start + length) {
      length++;
    }
    td_view to_run = *to, from_run = *from;
    td_view_narrow(&to_run, d, j, length);
    td_view_narrow(&from_run, d, (size_t)start, length);
    take(op, axes, d, to_run, from_run);
  }
}

// The views differ only in their first `count` dimensions. A table must be the only other rule.
static void take(const td_op *op, const td_axis *axes, int count, td_view to, td_view from) {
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
      take_runs(op, axes, d, &to, &from);
    }
    return;
  }
  td_kernel_copy(&to, &from);
}

bool td_merge_leading(td_view *view, int count) {
  td_shape merged, head = {1, {(uint32_t)td_shape_product(&view->shape, 0, count)}};
  return td_shape_rehead(&view->shape, count, &head, &merged) == TD_OK &&
         td_view_reshape(view, &merged);
}

static void take_flat(const td_op *op, td_view to, td_view from) {
  td_merge_leading(&to, op->shape.ndim);
  if (td_merge_leading(&from, op->rank)) {
    take(op, &op->flat, 1, to, from);
    return;
  }
  uint32_t n = (uint32_t)td_shape_product(&from.shape, 0, op->rank), size = to.shape.size[0];
  for (uint32_t j = 0; j < size; j++) {
    td_view to_row = to, from_row = from;
    td_view_select(&to_row, 0, j);
    td_view_select_flat(&from_row, 0, op->rank, (size_t)td_axis_source(op, &op->flat, n, size, j));
    td_kernel_copy(&to_row, &from_row);
  }
}

void td_run_take(const td_job *job, const td_view *to) {
  const td_op *op = job->place.op;
  td_view from = job->source->view;
  if (td_shape_numel(&to->shape) == 0) return;
  if (op->is_flat) {
    take_flat(op, *to, from);
    return;
  }
  while (from.shape.ndim < to->shape.ndim) td_view_insert(&from, 0, 1, 0);
  take(op, op->axes, op->shape.ndim, *to, from);
}

static td_status plan_take(td_job *job) {
  // A member that an in-place op only moves within its stack keeps its bytes where they are.
  const td_op *op = job->place.op;
  job->can_reuse = !op->is_flat && op->rank == op->shape.ndim;
  for (int d = 0; job->can_reuse && d < op->rank; d++) {
    job->can_reuse = is_identity(&op->axes[d], job->source->shape.size[d], op->shape.size[d]);
  }
  return TD_OK;
}

static void run_take(const td_job *job, const td_view *to) {
  if (!job->can_reuse) td_run_take(job, to);
}

const td_op_type td_take_op = {.plan = plan_take, .run = run_take};
