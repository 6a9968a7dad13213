// The matrix product: torch's rules for shapes, and one call of the kernel for each matrix.
#include "kernels/matmul.h"

#include "kernels/loop.h"
#include "ops/arguments.h"
#include "ops/promote.h"
#include "tree/values.h"

// One side of the product, as a batch of sets of vectors.
typedef struct {
  td_view batch;
  td_vectors vectors;
  size_t length;
} side;

// `along` counts from the end: a row runs along the last dimension, a column along the one before.
__attribute__((noinline)) static void split(const td_node *tensor, int along, side *s) {
  td_view *view = &s->batch;
  *view = tensor->view;
  int dim = TD_MAX(view->shape.ndim + along, 0);
  s->length = view->shape.size[dim];
  s->vectors = (td_vectors){.count = 1, .element_stride = view->stride[dim], .dtype = view->dtype};
  td_view_select(view, dim, 0);
  if (view->shape.ndim == 0) return;
  dim = --view->shape.ndim;
  s->vectors.count = view->shape.size[dim];
  s->vectors.vector_stride = view->stride[dim];
}

// Bools, then integers, then floats.
static int kind_of(td_dtype dtype) {
  return td_dtype_is_float(dtype) ? 2 : td_dtype_is_integer(dtype);
}

static td_status result_dtype(const td_node *left, const td_node *right, const td_dtype *asked,
                              td_dtype *dtype) {
  td_input_type types[] = {td_input_type_of(left, false), td_input_type_of(right, false)};
  TD_TRY(td_promote(types, 2, dtype));
  if (asked && kind_of(*asked) < kind_of(*dtype)) {
    return TD_FAIL(TD_DTYPE, "cannot multiply %T values in %T; convert them first", *dtype, *asked);
  }
  if (asked) *dtype = *asked;
  return right->operand.has_no_dtype ? td_check_exact_view(&right->view, *dtype) : TD_OK;
}

// Where the loop's innermost run has one right side, and its left sides continue each other, makes
// them one tall matrix. The right side is then read once, and not once for each.
static bool join_rows(td_vectors *rows, const td_loop *loop) {
  size_t batch_stride = loop->step[0][0] / td_dtype_width(rows->dtype);
  if (rows->count == 1) rows->vector_stride = batch_stride;
  if (loop->step[1][0] != 0 || batch_stride != (uint64_t)rows->count * rows->vector_stride)
    return false;
  rows->count *= loop->size[0];
  return true;
}

static void multiply(side *left, side *right, const td_view *result) {
  td_loop loop;
  if (td_shape_numel(&result->shape) == 0) return;
  td_loop_begin(&loop, (const td_view *[]){&left->batch, &right->batch}, 2);
  bool takes_run = join_rows(&left->vectors, &loop);
  uint8_t *to = td_view_data(result);
  do {
    left->vectors.data = loop.data[0];
    right->vectors.data = loop.data[1];
    td_kernel_matmul(to, result->dtype, &left->vectors, &right->vectors, left->length);
    to += left->vectors.count * right->vectors.count * td_dtype_width(result->dtype);
  } while (td_loop_next(&loop, takes_run));
}

static td_status refuse_shapes(const td_node *tensor, const td_node *other, const char *reason) {
  return TD_FAIL(TD_SHAPE, "cannot multiply %S by %S: %s", &tensor->shape, &other->shape, reason);
}

td_status td_matmul(td_node *tensor, td_node *other, const td_dtype *dtype, td_node **result) {
  TD_TRY(td_check_tensor(tensor));
  if (other->kind != TD_CONSTANT || td_is_non_tensor(other)) TD_TRY(td_check_tensor(other));
  if (tensor->shape.ndim == 0 || other->kind == TD_CONSTANT || other->shape.ndim == 0) {
    return refuse_shapes(tensor, other, "each needs a dimension; for a scalar, use mul");
  }
  side left, right;
  split(tensor, -1, &left);
  split(other, -2, &right);
  if (left.length != right.length) return refuse_shapes(tensor, other, "the inner sizes differ");
  td_shape shape = left.batch.shape;
  if (!td_shape_broadcast(&shape, &right.batch.shape)) {
    return refuse_shapes(tensor, other, "the batch dimensions do not broadcast");
  }
  td_view_broadcast(&left.batch, &shape);
  td_view_broadcast(&right.batch, &shape);
  if (tensor->shape.ndim > 1) shape.size[shape.ndim++] = (uint32_t)left.vectors.count;
  if (other->shape.ndim > 1) shape.size[shape.ndim++] = (uint32_t)right.vectors.count;
  TD_TRY(td_shape_check(&shape));
  td_dtype computed;
  TD_TRY(result_dtype(tensor, other, dtype, &computed));
  TD_TRY(td_leaf_new(&shape, computed, result));
  multiply(&left, &right, &(*result)->view);
  return TD_OK;
}
