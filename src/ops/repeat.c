// clone, repeat, repeatInterleave and roll: copies whose every index follows a simple rule.
#include "ops/shared.h"

td_status td_clone(td_node *node, td_node **result) {
  td_op op;
  td_op_init(&op, &td_take_op, node);
  return td_op_run(&op, node, NULL, result);
}

static td_status set_repeated(td_shape *shape, int dim, uint32_t n, int64_t count) {
  if (count < 0) return TD_FAIL(TD_SHAPE, "expected counts of 0 or more, got %l", count);
  int64_t size;
  return td_shape_set(shape, dim, __builtin_mul_overflow(count, (int64_t)n, &size) ? count : size);
}

td_status td_repeat(td_node *node, td_ints counts, td_node **result) {
  td_op op;
  td_op_init(&op, &td_take_op, node);
  TD_TRY(td_shape_check_ndim(counts.count));
  if (counts.count < op.rank) {
    return TD_FAIL(TD_SHAPE, "expected a count for each dimension of %S, got %I", &node->shape,
                   &counts);
  }
  op.shape.ndim = counts.count;
  for (int d = 0; d < counts.count; d++) {
    int from = TD_MAX(d - (counts.count - op.rank), -1);
    op.axes[d] = td_axis_from(from);
    op.axes[d].rule = TD_AXIS_WRAP;
    TD_TRY(set_repeated(&op.shape, d, from < 0 ? 1 : node->shape.size[from], counts.at[d]));
  }
  return td_op_run(&op, node, NULL, result);
}

// Lists each index as many times as its count says.
static td_status list_repeats(const td_node *counts, uint32_t size, td_node **table) {
  TD_TRY(td_leaf_new(&(td_shape){1, {size}}, TD_UINT32, table));
  const uint32_t *count = td_tensor_data(counts);
  uint32_t *next = td_tensor_data(*table);
  for (uint32_t i = 0; i < counts->shape.size[0]; i++) {
    for (uint32_t left = count[i]; left > 0; left--) *next++ = i;
  }
  return TD_OK;
}

static td_status interleave(td_op *op, int dim, const td_node *counts, int64_t output_size,
                            td_node **table) {
  td_axis *axis = op->is_flat ? &op->flat : &op->axes[dim];
  const uint32_t *count = td_tensor_data(counts);
  uint32_t n = op->shape.size[dim];
  size_t given = td_shape_numel(&counts->shape);
  if (counts->shape.ndim > 1 || (given != 1 && given != n)) {
    return TD_FAIL(TD_SHAPE, "expected one count, or one for each of %l elements, got the shape %S",
                   (int64_t)n, &counts->shape);
  }
  uint64_t total = 0;
  for (size_t i = 0; i < given; i++) total += count[i];
  TD_TRY(set_repeated(&op->shape, dim, given == 1 ? n : 1, (int64_t)total));
  if (output_size != TD_NONE && output_size != op->shape.size[dim]) {
    return TD_FAIL(TD_SHAPE, "outputSize is %l, but the counts give %l", output_size,
                   (int64_t)op->shape.size[dim]);
  }
  if (given == 1) {
    axis->rule = TD_AXIS_STRETCH;
    axis->step = count[0];
    return TD_OK;
  }
  TD_TRY(list_repeats(counts, op->shape.size[dim], table));
  axis->rule = TD_AXIS_TABLE;
  axis->table = (*table)->view.block;
  return TD_OK;
}

td_status td_repeat_interleave(td_node *node, td_node *repeats, int64_t dim, int64_t output_size,
                               td_node **result) {
  td_op op;
  td_op_init(&op, &td_take_op, node);
  int d = 0;
  if (dim != TD_NONE) {
    TD_TRY(td_dim_resolve(dim, op.rank, &d));
  } else if (op.rank != 1) {
    op.is_flat = op.regroups = true;
    op.flat = op.axes[0] = td_axis_from(-1);
    op.shape = (td_shape){1, {(uint32_t)td_shape_numel(&node->shape)}};
  }
  td_node *counts, *table = NULL;
  TD_TRY(td_count_table(repeats, &counts));
  td_status status = interleave(&op, d, counts, output_size, &table);
  td_node_free(counts);
  if (status == TD_OK) status = td_op_run(&op, node, NULL, result);
  td_node_free(table);
  return status;
}

static td_status plan_roll(td_job *job) {
  job->can_reuse = true;
  return TD_OK;
}

static void run_roll(const td_job *job, const td_view *to) {
  const td_op *op = job->place.op;
  if (!job->can_reuse) {
    td_run_take(job, to);
  } else if (op->is_flat) {
    td_view merged = *to;
    td_merge_leading(&merged, op->rank);
    td_kernel_rotate(&merged, 0, (size_t)op->flat.start);
  } else {
    for (int d = 0; d < op->rank; d++) td_kernel_rotate(to, d, (size_t)op->axes[d].start);
  }
}

static const td_op_type roll_op = {.plan = plan_roll, .run = run_roll};

static void add_shift(td_axis *axis, int64_t shift, int64_t n) {
  axis->rule = TD_AXIS_WRAP;
  if (n > 0) axis->start = td_border_source(TD_CIRCULAR, axis->start - shift, n);
}

td_status td_roll(td_node *node, td_ints shifts, td_ints dims, td_node **result) {
  td_op op;
  td_op_init(&op, &roll_op, node);
  if (shifts.count != TD_MAX(dims.count, 1)) {
    return TD_FAIL(TD_ARGUMENT, "expected one shift for each dimension, got %I for %I", &shifts,
                   &dims);
  }
  for (int i = 0; i < dims.count; i++) {
    int d;
    TD_TRY(td_dim_resolve(dims.at[i], op.rank, &d));
    add_shift(&op.axes[d], shifts.at[i], node->shape.size[d]);
  }
  if (dims.count == 0 && op.rank > 0) {
    op.is_flat = op.rank > 1;
    op.flat = td_axis_from(-1);
    add_shift(op.is_flat ? &op.flat : op.axes, shifts.at[0], (int64_t)td_shape_numel(&op.shape));
    for (int d = 0; op.is_flat && d < op.rank; d++) op.axes[d].rule = TD_AXIS_MIXED;
  }
  return td_op_run(&op, node, NULL, result);
}
