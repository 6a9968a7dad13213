#include "engine/op.h"

#include "tree/sharing.h"

void td_op_init(td_op *op, const td_op_type *type, const td_node *node) {
  // Field by field: clearing the whole of it would cost a small op a tenth of its time.
  op->type = type;
  op->params = NULL;
  for (int i = 0; i < TD_MAX_OPERANDS; i++) op->operands[i] = NULL;
  td_op_reset_dims(op, &node->shape);
}

void td_op_reset_dims(td_op *op, const td_shape *shape) {
  op->rank = shape->ndim;
  td_shape_copy(&op->shape, shape);
  for (int d = 0; d < op->rank; d++) {
    op->axes[d] = td_axis_from(d);
    op->fixed[d] = 0;
  }
  op->regroups = false;
}

void td_op_drop_axis(td_op *op, int dim) {
  td_shape_remove(&op->shape, dim);
  for (int d = dim; d < op->shape.ndim; d++) op->axes[d] = op->axes[d + 1];
}

int td_op_axis_from(const td_op *op, int dim) {
  int axis = op->shape.ndim - 1;
  while (axis >= 0 && op->axes[axis].from != dim) axis--;
  return axis;
}

td_status td_op_swap_dims(td_op *op, int first, int count, const td_shape *sizes) {
  td_shape old = op->shape;
  int end = first + sizes->ndim;
  op->shape.ndim += sizes->ndim - count;
  TD_TRY(td_shape_check_ndim(op->shape.ndim));
  for (int d = first; d < op->shape.ndim; d++) {
    int from = d < end ? -1 : d - sizes->ndim + count;
    op->axes[d] = td_axis_from(from);
    op->shape.size[d] = d < end ? sizes->size[d - first] : old.size[from];
  }
  return TD_OK;
}

static int64_t padded_source(td_pad_mode mode, int64_t start, int64_t n, int64_t size, int64_t j) {
  int64_t place = start + j;
  if (place >= 0 && place < n) return place;
  if (mode == TD_FILL) return -1;
  if (mode != TD_CIRCULAR) return td_border_source(mode, place, n);
  int64_t first_kept = TD_MAX(start, 0), kept = TD_MIN(start + size, n) - first_kept;
  return first_kept + td_border_source(mode, place - first_kept, kept);
}

// How many of `count` values, which are in order, are at most `limit`.
static uint32_t count_up_to(const uint32_t *values, uint32_t count, uint32_t limit) {
  uint32_t low = 0, high = count;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    if (values[middle] <= limit) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

int64_t td_axis_source(const td_axis *axis, uint32_t n, uint32_t size, uint32_t j) {
  switch (axis->rule) {
  case TD_AXIS_PAD:
    return padded_source(axis->mode, axis->start, n, size, j);
  case TD_AXIS_WRAP:
    return (axis->start + j) % n;
  case TD_AXIS_STRETCH:
    return j / axis->step;
  case TD_AXIS_TABLE:
    return ((const uint32_t *)axis->table->address)[j];
  case TD_AXIS_SKIP:
    return j + count_up_to((const uint32_t *)axis->table->address, n - size, j);
  default:
    return axis->start + (int64_t)axis->step * j;
  }
}

void td_job_share(td_job *job, const td_view *view) {
  job->result->view = *view;
  job->result->flags.is_read_only = job->source->flags.is_read_only;
  td_storage_retain(view->block);
  td_join_ring(job->source, job->result);
}
