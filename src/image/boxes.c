// Boxes around what a detector has found: their formats, their way back to the original picture,
// and non-maximum suppression.
#include "kernels/boxes.h"

#include "image/sizes.h"
#include "kernels/kernels.h"
#include "ops/arguments.h"

// A packed copy in float32 or float64. An empty list stands for no boxes.
static td_status copy_boxes(const td_node *boxes, td_node **copy) {
  TD_TRY(td_check_tensor(boxes));
  const td_shape *shape = &boxes->shape;
  bool is_float64 = boxes->view.dtype == TD_FLOAT64 && !boxes->operand.has_no_dtype;
  td_dtype dtype = is_float64 ? TD_FLOAT64 : TD_FLOAT32;
  if (shape->ndim == 1 && shape->size[0] == 0) {
    return td_leaf_new(&(td_shape){2, {0, 4}}, dtype, copy);
  }
  if (shape->ndim == 0 || shape->size[shape->ndim - 1] != 4) {
    return TD_FAIL(TD_SHAPE, "expected boxes of the shape [n, 4], got %S", shape);
  }
  if (boxes->view.dtype == TD_BOOL) return TD_FAIL(TD_DTYPE, "expected boxes of numbers, got bool");
  TD_TRY(td_leaf_new(shape, dtype, copy));
  td_kernel_cast(&(*copy)->view, &boxes->view);
  return TD_OK;
}

td_status td_convert_boxes(td_node *boxes, td_box_format from, td_box_format to, td_node **result) {
  TD_TRY(copy_boxes(boxes, result));
  td_kernel_convert_boxes(&(*result)->view, from, to);
  return TD_OK;
}

static td_side_map way_back(td_side_sizes side) {
  return (td_side_map){side.offset, (double)side.given / side.resized, side.given};
}

td_status td_restore_boxes(td_node *boxes, td_image_size size, const td_image_geometry *geometry,
                           td_node **result) {
  td_image_sizes sizes;
  TD_TRY(td_find_image_sizes(size, geometry, &sizes));
  TD_TRY(copy_boxes(boxes, result));
  td_side_map sides[] = {way_back(sizes.width), way_back(sizes.height)};
  td_kernel_map_corners(&(*result)->view, sides);
  return TD_OK;
}

// ---- Non-maximum suppression ----

// What td_nms makes on its way, and frees at its end.
typedef struct {
  td_node *boxes, *classes, *scratch;
  td_sorted by_score;
} nms_work;

static td_status check_one_each(const char *what, const td_node *values, const td_node *boxes) {
  TD_TRY(td_check_tensor(values));
  if (values->shape.ndim == 1 && values->shape.size[0] == boxes->shape.size[0]) return TD_OK;
  return TD_FAIL(TD_SHAPE, "expected %s of the shape [%l], one for each box, got %S", what,
                 (int64_t)boxes->shape.size[0], &values->shape);
}

static td_status copy_classes(td_node *classes, nms_work *work) {
  TD_TRY(check_one_each("classes", classes, work->boxes));
  td_status status = td_index_table(classes, UINT64_C(1) << 32, true, &work->classes);
  if (status != TD_INDEX && status != TD_DTYPE) return status;
  td_error_append(" (in classes)");
  return TD_DTYPE;
}

// Takes the boxes that score below `least` out of the order, and gives how many are left. As in any
// comparison with a float tensor, `least` is first rounded to its dtype.
static size_t drop_low_scores(const td_sorted *by_score, double least) {
  size_t count = by_score->indices->shape.size[0], left = 0;
  if (__builtin_isnan(least)) return count;
  td_dtype dtype = by_score->values->view.dtype;
  if (td_dtype_is_float(dtype)) {
    uint64_t bits = td_kernel_encode((td_scalar){TD_REAL, .real = least}, dtype);
    least = td_kernel_decode(&bits, dtype).real;
  }
  const uint8_t *scores = td_tensor_data(by_score->values);
  int64_t *order = td_tensor_data(by_score->indices);
  for (size_t i = 0; i < count; i++) {
    td_scalar score = td_kernel_decode(scores + i * td_dtype_width(dtype), dtype);
    if (td_scalar_real(score) >= least) order[left++] = order[i];
  }
  return left;
}

static td_status suppress(td_node *scores, const td_nms_options *options, nms_work *work,
                          td_node **result) {
  if (work->boxes->shape.ndim != 2) {
    return TD_FAIL(TD_SHAPE, "expected boxes of the shape [n, 4], got %S", &work->boxes->shape);
  }
  TD_TRY(check_one_each("scores", scores, work->boxes));
  if (options->classes) TD_TRY(copy_classes(options->classes, work));
  td_sort_options best_first = {.k = TD_NONE, .descending = true, .gives_values = true};
  TD_TRY(td_sort(scores, &best_first, &work->by_score));
  size_t count = drop_low_scores(&work->by_score, options->min_score);
  int64_t most = (int64_t)count;
  if (options->limit != TD_NONE) most = TD_MIN(most, options->limit);
  int64_t scratch_shape[] = {(most + 3) / 4, sizeof(td_kept_boxes)};
  TD_TRY(td_tensor_new((td_ints){2, scratch_shape}, TD_UINT8, &work->scratch));

  td_suppression how = {.boxes = &work->boxes->view,
                        .classes = work->classes ? td_tensor_data(work->classes) : NULL,
                        .iou = options->iou,
                        .limit = (size_t)most,
                        .scratch = td_tensor_data(work->scratch)};
  td_view kept = work->by_score.indices->view;
  td_view_narrow(&kept, 0, 0, td_kernel_suppress(&how, (int64_t *)td_view_data(&kept), count));
  TD_TRY(td_leaf_new(&kept.shape, TD_INT64, result));
  td_kernel_copy(&(*result)->view, &kept);
  return TD_OK;
}

td_status td_nms(td_node *boxes, td_node *scores, const td_nms_options *options, td_node **result) {
  if (options->iou < 0 || options->iou > 1) {
    return TD_FAIL(TD_ARGUMENT, "expected an iou from 0 to 1, got %V",
                   &(td_scalar){TD_REAL, .real = options->iou});
  }
  if (options->limit != TD_NONE && options->limit < 0) {
    return TD_FAIL(TD_ARGUMENT, "expected a limit of 0 or more, got %l", options->limit);
  }
  nms_work work = {0};
  TD_TRY(copy_boxes(boxes, &work.boxes));
  td_status status = suppress(scores, options, &work, result);
  td_node_free(work.boxes);
  td_node_free(work.classes);
  td_node_free(work.scratch);
  td_node_free(work.by_score.values);
  td_node_free(work.by_score.indices);
  return status;
}
