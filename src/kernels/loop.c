#include "kernels/loop.h"

static void add_dim(td_loop *loop, size_t size, const size_t *steps) {
  loop->size[loop->ndim] = size;
  loop->at[loop->ndim] = 0;
  for (int v = 0; v < loop->views; v++) loop->step[v][loop->ndim] = steps[v];
  loop->ndim++;
}

// `order` lists the dimensions from the outermost in, or is NULL for their own order.
static bool begin(td_loop *loop, const td_view *const *views, int count, const int *order) {
  const td_shape *shape = &views[0]->shape;
  if (td_shape_numel(shape) == 0) return false;
  size_t widths[TD_LOOP_VIEWS] = {0};
  loop->views = count;
  loop->ndim = 0;
  for (int v = 0; v < count; v++) {
    loop->data[v] = td_view_data(views[v]);
    loop->dtype[v] = views[v]->dtype;
    widths[v] = td_dtype_width(views[v]->dtype);
  }
  for (int i = shape->ndim - 1; i >= 0; i--) {
    int d = order ? order[i] : i;
    if (shape->size[d] == 1) continue;
    size_t steps[TD_LOOP_VIEWS] = {0};
    int inner = loop->ndim - 1;
    bool merges = inner >= 0;
    for (int v = 0; v < count; v++) {
      steps[v] = views[v]->stride[d] * widths[v];
      merges = merges && steps[v] == (uint64_t)loop->step[v][inner] * loop->size[inner];
    }
    if (merges) {
      loop->size[inner] *= shape->size[d];
    } else {
      add_dim(loop, shape->size[d], steps);
    }
  }
  while (loop->ndim < 2) add_dim(loop, 1, widths);
  return true;
}

bool td_loop_begin(td_loop *loop, const td_view *const *views, int count) {
  return begin(loop, views, count, NULL);
}

// A stride of 0 reads nothing new, so it counts as the longest and goes outermost.
static uint32_t distance(const td_view *view, int dim) {
  return view->stride[dim] == 0 ? UINT32_MAX : view->stride[dim];
}

static void swap_sizes(size_t *a, size_t *b) {
  size_t first = *a;
  *a = *b;
  *b = first;
}

void td_loop_swap(td_loop *loop, int a, int b) {
  swap_sizes(&loop->size[a], &loop->size[b]);
  for (int v = 0; v < loop->views; v++) swap_sizes(&loop->step[v][a], &loop->step[v][b]);
}

// Starting a run costs as much as many elements, so strided long runs beat packed short ones.
static void lengthen_runs(td_loop *loop) {
  enum { SHORTEST_RUN = 16 };
  if (loop->size[0] >= SHORTEST_RUN) return;
  int longest = 0;
  for (int d = 1; d < loop->ndim; d++) {
    if (loop->size[d] > loop->size[longest]) longest = d;
  }
  td_loop_swap(loop, 0, longest);
}

bool td_loop_begin_any_order(td_loop *loop, const td_view *const *views, int count) {
  int order[TD_MAX_DIMS] = {0};
  for (int d = 0; d < views[0]->shape.ndim; d++) {
    int at = d;
    for (; at > 0 && distance(views[0], order[at - 1]) < distance(views[0], d); at--) {
      order[at] = order[at - 1];
    }
    order[at] = d;
  }
  if (!begin(loop, views, count, order)) return false;
  lengthen_runs(loop);
  return true;
}
