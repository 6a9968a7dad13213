#include "ops/index.h"

#include "engine/take.h"
#include "engine/views.h"
#include "engine/walk.h"
#include "ops/arguments.h"
#include "ops/reshape.h"
#include "tree/values.h"

static const char BYTES_ARE_MASKS[] =
    "; uint8 is always a mask here, so to pick by it, call indexSelect";

// A bool tensor is read out as bytes, so those must not pass for the indices 0 and 1.
static bool is_mask(const td_index_item *item) {
  return item->picks->view.dtype == TD_BOOL || item->picks->view.dtype == TD_UINT8;
}

static int dims_consumed(const td_index_item *item) {
  if (item->kind == TD_PICK && is_mask(item)) return item->picks->shape.ndim;
  return item->kind != TD_NEW_AXIS && item->kind != TD_ELLIPSIS;
}

static int64_t clamp_bound(int64_t bound, int64_t fallback, int64_t n) {
  if (bound == TD_NONE) return fallback;
  return bound < 0 ? TD_MAX(bound + n, 0) : TD_MIN(bound, n);
}

typedef struct {
  td_op op;
  const td_shape *shape;
  int next;        // the next source dimension
  unsigned picked; // a bit for each result dimension that an array indexes
  td_node *picks;
} indexer;

static td_status add_axis(indexer *x, td_axis axis, int64_t size) {
  TD_TRY(td_shape_check_ndim(x->op.shape.ndim + 1));
  x->op.axes[x->op.shape.ndim] = axis;
  x->op.shape.size[x->op.shape.ndim++] = (uint32_t)size;
  return TD_OK;
}

static td_status keep_dims(indexer *x, int count) {
  for (; count > 0; count--, x->next++) {
    TD_TRY(add_axis(x, td_axis_from(x->next), x->shape->size[x->next]));
  }
  return TD_OK;
}

static td_status add_slice(indexer *x, const td_index_item *item) {
  int64_t n = x->shape->size[x->next], step = item->step == TD_NONE ? 1 : item->step;
  if (step <= 0) return TD_FAIL(TD_INDEX, "expected a slice step above 0, got %l", step);
  td_axis axis = td_axis_from(x->next++);
  axis.start = clamp_bound(item->start, 0, n);
  axis.step = (uint32_t)TD_MIN(step, TD_MAX(n, 1));
  int64_t span = TD_MAX(clamp_bound(item->stop, n, n) - axis.start, 0);
  return add_axis(x, axis, (span + step - 1) / step);
}

static td_status add_number(indexer *x, int64_t index) {
  int64_t n = x->shape->size[x->next];
  if (index < -n || index >= n) {
    return TD_FAIL(TD_INDEX, "index %l is out of range for dimension %d of size %l", index, x->next,
                   n);
  }
  x->op.fixed[x->next++] = (uint32_t)(index < 0 ? index + n : index);
  return TD_OK;
}

td_status td_true_places(td_node *mask, td_node **table) {
  td_shape count = {1, {(uint32_t)td_kernel_true_places(NULL, &mask->view)}};
  TD_TRY(td_leaf_new(&count, TD_UINT32, table));
  td_kernel_true_places(td_tensor_data(*table), &mask->view);
  return TD_OK;
}

static td_status check_mask(const td_node *mask, const td_shape *shape) {
  td_status status = TD_OK;
  if (shape->ndim == 0 || !td_shape_equal(shape, &mask->shape)) {
    status = TD_FAIL(TD_SHAPE, "expected a mask of the shape %S and one dimension or more, got %S",
                     shape, &mask->shape);
  } else if (td_check_kept(&mask->view, TD_BOOL) != TD_OK) {
    status = TD_FAIL(TD_INDEX, "expected a mask of 0 and 1, got a greater value");
  }
  if (status != TD_OK && mask->view.dtype == TD_UINT8) td_error_append(BYTES_ARE_MASKS);
  return status;
}

// Broadcasts two tables together into `outer * extent + inner`.
static td_status combine(const td_node *outer, const td_node *inner, uint32_t extent,
                         td_node **result) {
  td_shape shape = outer->shape;
  if (!td_shape_broadcast(&shape, &inner->shape)) {
    return TD_FAIL(TD_SHAPE, "index arrays of the shapes %S and %S do not broadcast", &outer->shape,
                   &inner->shape);
  }
  TD_TRY(td_shape_check(&shape));
  TD_TRY(td_leaf_new(&shape, TD_UINT32, result));
  td_view a = outer->view, b = inner->view;
  td_view_broadcast(&a, &shape);
  td_view_broadcast(&b, &shape);
  td_kernel_copy(&(*result)->view, &a);
  uint32_t *places = td_tensor_data(*result);
  for (size_t i = 0, numel = td_shape_numel(&shape); i < numel; i++) {
    td_view element = b;
    td_view_select_flat(&element, 0, shape.ndim, i);
    places[i] = places[i] * extent + *(const uint32_t *)(const void *)td_view_data(&element);
  }
  return TD_OK;
}

static td_status add_picks(indexer *x, const td_index_item *item) {
  td_shape group = {.ndim = dims_consumed(item)};
  for (int d = 0; d < group.ndim; d++) group.size[d] = x->shape->size[x->next + d];
  if (is_mask(item)) TD_TRY(check_mask(item->picks, &group));
  x->picked |= ((1U << group.ndim) - 1) << x->op.shape.ndim;
  TD_TRY(keep_dims(x, group.ndim));
  x->op.axes[x->op.shape.ndim - 1].drops_name = group.ndim > 1;
  uint32_t extent = (uint32_t)td_shape_numel(&group);
  td_node *table, *earlier = x->picks;
  TD_TRY(is_mask(item) ? td_true_places(item->picks, &table)
                       : td_index_table(item->picks, extent, true, &table));
  x->picks = earlier ? NULL : table;
  if (!earlier) return TD_OK;
  td_status status = combine(earlier, table, extent, &x->picks);
  td_node_free(earlier);
  td_node_free(table);
  return status;
}

static td_status add_items(indexer *x, const td_index_item *items, int count) {
  int unnamed = x->shape->ndim, ellipses = 0;
  bool has_bytes = false;
  for (int i = 0; i < count; i++) {
    unnamed -= dims_consumed(&items[i]);
    ellipses += items[i].kind == TD_ELLIPSIS;
    has_bytes |= items[i].kind == TD_PICK && items[i].picks->view.dtype == TD_UINT8;
  }
  if (unnamed < 0)
    return TD_FAIL(TD_INDEX, "too many indices for %S%s", x->shape,
                   has_bytes ? BYTES_ARE_MASKS : "");
  if (ellipses > 1) return TD_FAIL(TD_INDEX, "expected at most one '...', got %d", ellipses);
  for (const td_index_item *item = items; item < items + count; item++) {
    switch (item->kind) {
    case TD_AT:
      TD_TRY(add_number(x, item->start));
      break;
    case TD_SLICE:
      TD_TRY(add_slice(x, item));
      break;
    case TD_NEW_AXIS:
      TD_TRY(add_axis(x, td_axis_from(-1), 1));
      break;
    case TD_ELLIPSIS:
      TD_TRY(keep_dims(x, unnamed));
      break;
    default:
      TD_TRY(add_picks(x, item));
    }
  }
  return keep_dims(x, x->shape->ndim - x->next);
}

// Picked dimensions stay where they are if they are neighbours, and otherwise go first.
static void group_picked(indexer *x, td_indexed *result) {
  result->first = __builtin_ctz(x->picked);
  result->count = __builtin_popcount(x->picked);
  if (x->picked >> result->first == (1U << result->count) - 1) return;
  td_op old = x->op;
  result->first = 0;
  for (int d = 0, front = 0, back = result->count; d < old.shape.ndim; d++) {
    int to = x->picked >> d & 1 ? front++ : back++;
    x->op.axes[to] = old.axes[d];
    x->op.shape.size[to] = old.shape.size[d];
  }
}

td_status td_resolve_index(td_node *node, const td_index_item *items, int count,
                           td_indexed *result) {
  indexer x;
  td_op_init(&x.op, &td_view_op, node);
  x.op.shape.ndim = x.next = 0;
  x.shape = &node->shape;
  x.picked = 0;
  x.picks = NULL;
  td_status status = add_items(&x, items, count);
  if (status == TD_OK && x.picks) group_picked(&x, result);
  if (status == TD_OK) status = td_op_run(&x.op, node, &result->view);
  result->picks = x.picks;
  return td_unless_failed(status, &result->picks);
}

td_status td_index(td_node *node, const td_index_item *items, int count, td_node **result) {
  td_indexed at;
  TD_TRY(td_resolve_index(node, items, count, &at));
  if (!at.picks) {
    *result = at.view;
    return TD_OK;
  }
  td_node *merged = NULL, *picked = NULL;
  td_shape flat = {1, {(uint32_t)td_shape_product(&at.view->shape, at.first, at.first + at.count)}};
  td_status status = td_regroup(at.view, at.first, at.count, &flat, &merged);
  if (status == TD_OK) status = td_take_table(merged, at.first, at.picks, &picked);
  if (status == TD_OK) status = td_regroup(picked, at.first, 1, &at.picks->shape, result);
  td_node_free(picked);
  td_node_free(merged);
  td_node_free(at.view);
  td_node_free(at.picks);
  return status;
}
