// A strided window on a block. It holds no address, so it stays true when the block moves.
#ifndef TD_MEMORY_VIEW_H
#define TD_MEMORY_VIEW_H

#include "base/dtype.h"
#include "base/shape.h"
#include "memory/arena.h"

typedef struct {
  td_shape shape;
  uint32_t stride[TD_MAX_DIMS]; // in elements
  td_block *block;
  size_t offset; // in elements
  td_dtype dtype;
} td_view;

// Good until the next allocation.
static inline uint8_t *td_view_data(const td_view *view) {
  return (uint8_t *)(view->block->address + view->offset * td_dtype_width(view->dtype));
}

static inline uint64_t td_view_bytes(const td_view *view) {
  return (uint64_t)td_shape_numel(&view->shape) * td_dtype_width(view->dtype);
}

// The offset of the element that lies last in the block. A size of 0 counts as 1.
size_t td_view_last(const td_view *view);
// Sets row-major strides for the view's shape.
void td_view_pack(td_view *view);
// A contiguous view of memory outside the arena, which `stand_in` is filled in to describe.
td_view td_view_over(td_block *stand_in, void *data, const td_shape *shape, td_dtype dtype);
bool td_view_is_contiguous(const td_view *view);
// Whether several elements may be one in memory, as in an expanded view or in overlapping windows.
// It is also true of a slice of such windows that interleave without touching.
bool td_view_overlaps(const td_view *view);
// Whether two views of one shape have each element in the same place.
bool td_view_is_same(const td_view *a, const td_view *b);

static inline void td_view_narrow(td_view *view, int dim, size_t start, size_t length) {
  view->offset += start * view->stride[dim];
  view->shape.size[dim] = (uint32_t)length;
}

// Drops `dim`, staying at `index`.
void td_view_select(td_view *view, int dim, size_t index);
// Drops `count` dimensions from `first` on, staying at a row-major `index` into them.
void td_view_select_flat(td_view *view, int first, int count, size_t index);
// The view must have room for another dimension.
void td_view_insert(td_view *view, int dim, size_t size, size_t stride);

// Stretch the view to `shape`, lining up their last or their first dimensions. False if it cannot.
bool td_view_broadcast(td_view *view, const td_shape *shape);
bool td_view_broadcast_leading(td_view *view, const td_shape *shape);
// Gives the view a shape of as many elements. False, and unchanged, where that takes a copy.
bool td_view_reshape(td_view *view, const td_shape *shape);

#endif
