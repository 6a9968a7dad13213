#include "image/sizes.h"

#include "base/shape.h"

static td_status check_side(const char *what, int64_t side) {
  if (side >= 1 && side <= TD_MAX_IMAGE_SIDE) return TD_OK;
  return TD_FAIL(side < 1 ? TD_ARGUMENT : TD_LIMIT, "a side of %s must be 1 to %d pixels, got %l",
                 what, TD_MAX_IMAGE_SIDE, side);
}

static td_status check_size(const char *what, td_image_size size) {
  TD_TRY(check_side(what, size.height));
  TD_TRY(check_side(what, size.width));
  if (size.height * size.width <= TD_MAX_IMAGE_PIXELS) return TD_OK;
  return TD_FAIL(TD_LIMIT, "%s is %l by %l, past the limit of %d pixels", what, size.width,
                 size.height, TD_MAX_IMAGE_PIXELS);
}

// The side that keeps the picture's aspect, where its other side goes from `from` to `to`.
static int64_t in_proportion(int64_t side, int64_t from, int64_t to) {
  return TD_MAX(side * to / from, 1);
}

static int64_t nearest_side(double side) {
  return TD_MAX((int64_t)__builtin_rint(side), 1);
}

// DETR's rule. The steps are in the order of Hugging Face's, since their rounding shows in the
// size.
static td_image_size within_edges(td_image_size size, int64_t shortest, int64_t longest) {
  double old_short = (double)TD_MIN(size.height, size.width);
  double old_long = (double)TD_MAX(size.height, size.width);
  bool is_too_long = old_long / old_short * (double)shortest > (double)longest;
  double exact_short = is_too_long ? (double)longest * old_short / old_long : (double)shortest;
  if (__builtin_rint(exact_short) == old_short) return size;
  int64_t new_short = nearest_side(exact_short);
  int64_t new_long = TD_MAX((int64_t)(exact_short * old_long / old_short), 1);
  return size.width < size.height ? (td_image_size){new_long, new_short}
                                  : (td_image_size){new_short, new_long};
}

static td_status find_resized(td_image_size size, const td_image_geometry *geometry,
                              td_image_size *resized) {
  int64_t shortest = geometry->shortest_edge, longest = geometry->longest_edge;
  *resized = geometry->resize;
  bool is_wide = size.width > size.height;
  if (shortest != TD_NONE) *(is_wide ? &resized->height : &resized->width) = shortest;
  if (longest != TD_NONE) *(is_wide ? &resized->width : &resized->height) = longest;
  if (resized->height != TD_NONE) TD_TRY(check_side("resize", resized->height));
  if (resized->width != TD_NONE) TD_TRY(check_side("resize", resized->width));
  if (shortest != TD_NONE && longest != TD_NONE) {
    *resized = within_edges(size, shortest, longest);
  } else if (resized->height == TD_NONE && resized->width == TD_NONE) {
    *resized = size;
  } else if (resized->height == TD_NONE) {
    resized->height = in_proportion(size.height, size.width, resized->width);
  } else if (resized->width == TD_NONE) {
    resized->width = in_proportion(size.width, size.height, resized->height);
  }
  return check_size("the resized picture", *resized);
}

static td_side_sizes cropped_side(int64_t given, int64_t resized, int64_t result) {
  int32_t offset = -(int32_t)__builtin_floor((double)(resized - result) / 2);
  return (td_side_sizes){(int32_t)given, (int32_t)resized, (int32_t)result, offset};
}

static td_side_sizes boxed_side(int64_t given, double ratio, int64_t result, bool aligns_start) {
  int64_t resized = nearest_side((double)given * ratio);
  int32_t offset = aligns_start ? 0 : (int32_t)(result - resized) / 2;
  return (td_side_sizes){(int32_t)given, (int32_t)resized, (int32_t)result, offset};
}

td_status td_find_image_sizes(td_image_size size, const td_image_geometry *geometry,
                              td_image_sizes *sizes) {
  TD_TRY(check_size("the picture", size));
  td_image_size box = geometry->letterbox;
  if (box.height != TD_NONE) {
    TD_TRY(check_size("letterbox", box));
    double ratio =
        TD_MIN((double)box.height / (double)size.height, (double)box.width / (double)size.width);
    sizes->height = boxed_side(size.height, ratio, box.height, geometry->aligns_start);
    sizes->width = boxed_side(size.width, ratio, box.width, geometry->aligns_start);
    return TD_OK;
  }
  td_image_size resized;
  TD_TRY(find_resized(size, geometry, &resized));
  td_image_size cropped = geometry->crop.height == TD_NONE ? resized : geometry->crop;
  TD_TRY(check_size("crop", cropped));
  sizes->height = cropped_side(size.height, resized.height, cropped.height);
  sizes->width = cropped_side(size.width, resized.width, cropped.width);
  return TD_OK;
}
