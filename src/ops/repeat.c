// repeat and repeatInterleave.
#include "engine/mix.h"
#include "engine/take.h"
#include "engine/take_in_place.h"
#include "engine/walk.h"
#include "ops/arguments.h"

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
  return td_op_run(&op, node, result);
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

static td_status interleave(td_op *op, td_axis *axis, int dim, const td_node *counts,
                            int64_t output_size, td_node **table) {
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
  axis->is_sorted = true;
  axis->table = (*table)->view.block;
  return TD_OK;
}

static td_status prepare_flat(td_job *job) {
  job->can_reuse = true;
  return TD_OK;
}

// With no `dim`, all the dimensions count as one, and the op's params are the axis for that.
static void run_flat(const td_job *job, const td_view *to) {
  (job->can_reuse ? td_take_flat_in_place : td_take_flat)(job, job->place.op->params, to);
}

static const td_op_type flat_op = {
    .prepare = prepare_flat, .run = run_flat, .mix_members = td_mix_on_dense_copy};

td_status td_repeat_interleave(td_node *node, td_node *repeats, int64_t dim, int64_t output_size,
                               td_node **result) {
  td_op op;
  td_op_init(&op, &td_take_op, node);
  td_axis flat = td_axis_from(-1);
  int d = 0;
  if (dim != TD_NONE) {
    TD_TRY(td_dim_resolve(dim, op.rank, &d));
  } else if (op.rank != 1) {
    op.type = &flat_op;
    op.params = &flat;
    op.regroups = true;
    op.axes[0] = td_axis_from(-1);
    op.shape = (td_shape){1, {(uint32_t)td_shape_numel(&node->shape)}};
  }
  td_node *counts, *table = NULL;
  TD_TRY(td_count_table(repeats, &counts));
  td_axis *axis = op.type == &flat_op ? &flat : &op.axes[d];
  td_status status = interleave(&op, axis, d, counts, output_size, &table);
  td_node_free(counts);
  if (status == TD_OK) status = td_op_run(&op, node, result);
  td_node_free(table);
  return status;
}
