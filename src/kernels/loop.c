#include "kernels/loop.h"

static void add_dim(td_loop *loop, size_t size, const size_t *steps) {
  loop->size[loop->ndim] = size;
  loop->at[loop->ndim] = 0;
  for (int v = 0; v < loop->views; v++) loop->step[v][loop->ndim] = steps[v];
  loop->ndim++;
}

bool td_loop_begin(td_loop *loop, const td_view *const *views, int count) {
  const td_shape *shape = &views[0]->shape;
  if (td_shape_numel(shape) == 0) return false;
  size_t widths[TD_LOOP_VIEWS];
  loop->views = count;
  loop->ndim = 0;
  for (int v = 0; v < count; v++) {
    loop->data[v] = td_view_data(views[v]);
    widths[v] = td_dtype_width(views[v]->dtype);
  }
  for (int d = shape->ndim - 1; d >= 0; d--) {
    if (shape->size[d] == 1) continue;
    size_t steps[TD_LOOP_VIEWS];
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
