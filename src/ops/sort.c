// sort, argsort and topk, which are all the start of a tensor's lines in sorted order.
#include "kernels/along.h"
#include "kernels/kernels.h"
#include "kernels/lines.h"
#include "ops/arguments.h"

// The indices along the dimension that count.
typedef struct {
  td_node *flags; // packed bools, or NULL for all
  size_t count;
} counted;

static td_status read_mask(const td_node *mask, counted *c) {
  TD_TRY(td_check_tensor(mask));
  TD_TRY(td_check_mask(mask));
  if (mask->shape.ndim != 1 || mask->shape.size[0] != c->count) {
    return TD_FAIL(TD_SHAPE, "expected a mask of the shape [%l], got %S", (int64_t)c->count,
                   &mask->shape);
  }
  TD_TRY(td_leaf_new(&mask->shape, TD_BOOL, &c->flags));
  td_kernel_cast(&c->flags->view, &mask->view);
  c->count = td_kernel_count_true(td_tensor_data(c->flags), c->count);
  return TD_OK;
}

static td_status rank(const td_node *tensor, int dim, bool descending, counted c,
                      td_node *indices) {
  if (td_shape_numel(&indices->shape) == 0) return TD_OK;
  size_t room = td_candidate_room(td_line_length(&indices->shape, dim), c.count);
  td_node *scratch;
  td_ints bytes = {2, (const int64_t[]){(int64_t)room, 2 * sizeof(td_ranked)}};
  TD_TRY(td_tensor_new(bytes, TD_UINT8, &scratch));
  td_ranking how = {descending, c.flags ? td_tensor_data(c.flags) : NULL, td_tensor_data(scratch),
                    room};
  td_kernel_rank(&indices->view, &tensor->view, dim, &how);
  td_node_free(scratch);
  return TD_OK;
}

// The values are copied from the tensor, so they keep the sign of a zero and the bits of a NaN.
static td_status pick_values(const td_node *tensor, int dim, const td_node *indices,
                             td_node **values) {
  TD_TRY(td_leaf_new(&indices->shape, tensor->view.dtype, values));
  td_view starts = tensor->view;
  starts.stride[dim] = 0;
  // It reads the low 32 bits of each index, which is all that there is to one.
  td_kernel_gather(&(*values)->view, &starts, &indices->view, tensor->view.stride[dim]);
  return TD_OK;
}

td_status td_sort(td_node *tensor, const td_sort_options *options, td_sorted *result) {
  TD_TRY(td_check_tensor(tensor));
  int dim;
  TD_TRY(td_math_dim(tensor, options->dim, &dim));
  int64_t length = (int64_t)td_line_length(&tensor->shape, dim);
  int64_t k = options->k == TD_NONE ? length : options->k;
  if (k < 0 || (k > length && !options->mask)) {
    return TD_FAIL(TD_INDEX, "expected a k from 0 to %l, the size of dimension %d, got %l", length,
                   dim, k);
  }
  if (options->mask && tensor->shape.ndim == 0) {
    return TD_FAIL(TD_SHAPE, "a mask needs a dimension to lie along");
  }
  counted c = {NULL, (size_t)length};
  if (options->mask) TD_TRY(read_mask(options->mask, &c));
  // As in torch, a tensor with no dimensions stays so, even for a k of 0.
  td_shape shape = tensor->shape;
  shape.size[dim] = (uint32_t)TD_MIN(k, (int64_t)c.count);
  *result = (td_sorted){0};
  td_status status = td_leaf_new(&shape, TD_INT64, &result->indices);
  if (status == TD_OK) status = rank(tensor, dim, options->descending, c, result->indices);
  td_node_free(c.flags);
  if (status == TD_OK && options->gives_values) {
    status = pick_values(tensor, dim, result->indices, &result->values);
  }
  return td_unless_failed(status, &result->indices);
}
