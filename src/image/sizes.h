// The sizes that a picture has on its way to a model, worked out from the options and checked.
#ifndef TD_IMAGE_SIZES_H
#define TD_IMAGE_SIZES_H

#include "tensordict.h"

// One side of the picture, at each step.
typedef struct {
  int32_t given, resized, result;
  int32_t offset; // where the resized picture starts in the result; below 0 if it is cropped
} td_side_sizes;

typedef struct {
  td_side_sizes height, width;
} td_image_sizes;

td_status td_find_image_sizes(td_image_size size, const td_image_geometry *geometry,
                              td_image_sizes *sizes);

#endif
