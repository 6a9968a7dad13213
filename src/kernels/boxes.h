// The loops over boxes, which are packed rows of four float32 or float64 values.
#ifndef TD_KERNELS_BOXES_H
#define TD_KERNELS_BOXES_H

#include "kernels/float_vectors.h"
#include "memory/view.h"

void td_kernel_convert_boxes(const td_view *boxes, td_box_format from, td_box_format to);

// Along one side, a place becomes (place - offset) * scale, kept between 0 and `size`.
typedef struct {
  double offset, scale, size;
} td_side_map;

// `sides` has the map for x and then the one for y.
void td_kernel_map_corners(const td_view *boxes, const td_side_map *sides);

// Four of the boxes that have been kept, with each of their values side by side in a vector.
typedef struct {
  td_floats4 left, top, right, bottom, area;
  td_bits4 classes;
} td_kept_boxes;

typedef struct {
  const td_view *boxes;    // corners
  const uint32_t *classes; // or NULL
  double iou;
  size_t limit;
  td_kept_boxes *scratch; // room for `limit` boxes
} td_suppression;

// Goes through the `count` boxes that `order` lists, and keeps each that overlaps no kept box of
// its class by more than `iou`. It moves those to the start of `order`, and gives their number.
size_t td_kernel_suppress(const td_suppression *how, int64_t *order, size_t count);

#endif
