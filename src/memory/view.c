#include "memory/view.h"

size_t td_view_last(const td_view *view) {
  size_t last = view->offset;
  for (int d = 0; d < view->shape.ndim; d++) {
    last += (size_t)(TD_MAX(view->shape.size[d], 1U) - 1) * view->stride[d];
  }
  return last;
}

void td_view_pack(td_view *view) {
  uint32_t stride = 1;
  for (int d = view->shape.ndim - 1; d >= 0; d--) {
    view->stride[d] = stride;
    stride *= TD_MAX(view->shape.size[d], 1U);
  }
}

td_view td_view_over(td_block *stand_in, void *data, const td_shape *shape, td_dtype dtype) {
  stand_in->address = (uintptr_t)data;
  td_view view = {.shape = *shape, .block = stand_in, .dtype = dtype};
  td_view_pack(&view);
  return view;
}

bool td_view_is_contiguous(const td_view *view) {
  size_t expected = 1;
  bool is_packed = true;
  for (int d = view->shape.ndim - 1; d >= 0; d--) {
    is_packed &= view->shape.size[d] == 1 || view->stride[d] == expected;
    expected *= view->shape.size[d];
  }
  return is_packed || expected == 0;
}

bool td_view_overlaps(const td_view *view) {
  // Elements are apart if a step along each dimension clears all that the finer dimensions reach.
  for (int d = 0; d < view->shape.ndim; d++) {
    if (view->shape.size[d] <= 1) continue;
    uint64_t reach = 0;
    for (int finer = 0; finer < view->shape.ndim; finer++) {
      if (finer == d || view->stride[finer] > view->stride[d]) continue;
      reach += (uint64_t)(view->shape.size[finer] - 1) * view->stride[finer];
    }
    if (view->stride[d] <= reach) return td_shape_numel(&view->shape) > 0;
  }
  return false;
}

bool td_view_is_same(const td_view *a, const td_view *b) {
  for (int d = 0; d < a->shape.ndim; d++) {
    if (a->shape.size[d] > 1 && a->stride[d] != b->stride[d]) return false;
  }
  return a->block == b->block && a->offset == b->offset;
}

void td_view_select(td_view *view, int dim, size_t index) {
  view->offset += index * view->stride[dim];
  td_dims_remove(view->stride, view->shape.ndim, dim);
  td_shape_remove(&view->shape, dim);
}

void td_view_select_flat(td_view *view, int first, int count, size_t index) {
  for (int d = first + count - 1; d >= first; d--) {
    size_t size = view->shape.size[d];
    td_view_select(view, d, index % size);
    index /= size;
  }
}

void td_view_insert(td_view *view, int dim, size_t size, size_t stride) {
  td_dims_insert(view->stride, view->shape.ndim, dim, (uint32_t)stride);
  td_dims_insert(view->shape.size, view->shape.ndim++, dim, (uint32_t)size);
}

// The view's first dimension lines up with dimension `shift` of `shape`.
static bool broadcast(td_view *view, const td_shape *shape, int shift) {
  if (view->shape.ndim > shape->ndim) return false;
  td_view wide = *view;
  wide.shape = *shape;
  for (int d = 0; d < shape->ndim; d++) {
    bool is_own = d >= shift && d - shift < view->shape.ndim;
    uint32_t size = is_own ? view->shape.size[d - shift] : 1;
    if (size != shape->size[d] && size != 1) return false;
    wide.stride[d] = is_own && size == shape->size[d] ? view->stride[d - shift] : 0;
  }
  *view = wide;
  return true;
}

bool td_view_broadcast(td_view *view, const td_shape *shape) {
  return broadcast(view, shape, shape->ndim - view->shape.ndim);
}

bool td_view_broadcast_leading(td_view *view, const td_shape *shape) {
  return broadcast(view, shape, 0);
}

// Old dimensions fall into runs that are evenly spaced in memory. A view exists when the new
// dimensions can be dealt out to those runs with none straddling two.
static bool restride(const td_view *old, td_view *new) {
  int next = new->shape.ndim - 1;
  for (int d = old->shape.ndim - 1; d >= 0;) {
    uint64_t step = old->stride[d], run = old->shape.size[d];
    for (d--; d >= 0 && (old->shape.size[d] == 1 || old->stride[d] == run * step); d--) {
      run *= old->shape.size[d];
    }
    uint64_t dealt = 1;
    for (; next >= 0 && (dealt < run || new->shape.size[next] == 1); next--) {
      new->stride[next] = (uint32_t)(dealt * step);
      dealt *= new->shape.size[next];
    }
    if (dealt != run) return false;
  }
  return true;
}

bool td_view_reshape(td_view *view, const td_shape *shape) {
  td_view reshaped = *view;
  reshaped.shape = *shape;
  td_view_pack(&reshaped);
  if (td_shape_numel(shape) > 0 && !restride(view, &reshaped)) return false;
  *view = reshaped;
  return true;
}
