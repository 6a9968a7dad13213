#include "kernels/boxes.h"

static double value_at(const td_view *boxes, size_t i) {
  const void *values = td_view_data(boxes);
  return boxes->dtype == TD_FLOAT32 ? ((const float *)values)[i] : ((const double *)values)[i];
}

static void set_value(const td_view *boxes, size_t i, double value) {
  void *values = td_view_data(boxes);
  if (boxes->dtype == TD_FLOAT32) {
    ((float *)values)[i] = (float)value;
  } else {
    ((double *)values)[i] = value;
  }
}

void td_kernel_convert_boxes(const td_view *boxes, td_box_format from, td_box_format to) {
  if (from == to) return;
  for (size_t box = 0, end = td_shape_numel(&boxes->shape); box < end; box += 4) {
    // The two numbers for x, and then the two for y.
    for (size_t i = box; i < box + 2; i++) {
      double first = value_at(boxes, i), second = value_at(boxes, i + 2);
      double size = from == TD_XYXY ? second - first : second;
      double start = from == TD_CXCYWH ? first - size / 2 : first;
      set_value(boxes, i, to == TD_CXCYWH ? start + size / 2 : start);
      set_value(boxes, i + 2, to == TD_XYXY ? start + size : size);
    }
  }
}

void td_kernel_map_corners(const td_view *boxes, const td_side_map *sides) {
  for (size_t i = 0, end = td_shape_numel(&boxes->shape); i < end; i++) {
    const td_side_map *side = &sides[i % 2];
    double place = (value_at(boxes, i) - side->offset) * side->scale;
    set_value(boxes, i, place < 0 ? 0 : place > side->size ? side->size : place);
  }
}

// ---- Suppression ----
// The overlap is worked out in the boxes' own dtype and in torchvision's steps, so that one right
// at the threshold falls on the same side. Two empty boxes give NaN, which is above nothing.

static uint32_t class_of(const td_suppression *how, int64_t index) {
  return how->classes ? how->classes[index] : 0;
}

// The float32 that a float32 is above exactly when it is above `value`, which is not negative.
static float threshold_for_floats(double value) {
  td_floats4 nearest = td_splat4((float)value);
  return nearest[0] > value ? ((td_floats4)((td_bits4)nearest - 1))[0] : nearest[0];
}

// Notes the box as the next after the `kept` ones, unless one of those suppresses it.
static bool keeps_float32(const td_suppression *how, int64_t index, size_t kept) {
  const float *box = (const float *)td_view_data(how->boxes) + 4 * index;
  float area = (box[2] - box[0]) * (box[3] - box[1]), iou = threshold_for_floats(how->iou);
  uint32_t class = class_of(how, index);
  td_floats4 left = td_splat4(box[0]), top = td_splat4(box[1]), zero = {0};
  td_floats4 right = td_splat4(box[2]), bottom = td_splat4(box[3]);
  for (const td_kept_boxes *k = how->scratch, *end = k + (kept + 3) / 4; k < end; k++) {
    td_floats4 width = td_at_most4(k->right, right) - td_at_least4(k->left, left);
    td_floats4 height = td_at_most4(k->bottom, bottom) - td_at_least4(k->top, top);
    td_floats4 shared = td_at_least4(zero, width) * td_at_least4(zero, height);
    td_ints4 overlaps = shared / (k->area + area - shared) > iou;
    if (td_lane_bits4(overlaps & (k->classes == class))) return false;
  }
  td_kept_boxes *four = &how->scratch[kept / 4];
  size_t lane = kept % 4;
  // The lanes that are still free hold empty boxes, which overlap nothing.
  if (lane == 0) *four = (td_kept_boxes){0};
  four->left[lane] = box[0];
  four->top[lane] = box[1];
  four->right[lane] = box[2];
  four->bottom[lane] = box[3];
  four->area[lane] = area;
  four->classes[lane] = class;
  return true;
}

static bool keeps_float64(const td_suppression *how, int64_t index, const int64_t *order,
                          size_t kept) {
  const double *all = (const double *)td_view_data(how->boxes), *a = all + 4 * index;
  for (size_t k = 0; k < kept; k++) {
    const double *b = all + 4 * order[k];
    double width = TD_MIN(a[2], b[2]) - TD_MAX(a[0], b[0]);
    double height = TD_MIN(a[3], b[3]) - TD_MAX(a[1], b[1]);
    if (width <= 0 || height <= 0 || class_of(how, index) != class_of(how, order[k])) continue;
    double areas = (a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]);
    if (width * height / (areas - width * height) > how->iou) return false;
  }
  return true;
}

size_t td_kernel_suppress(const td_suppression *how, int64_t *order, size_t count) {
  size_t kept = 0;
  for (size_t i = 0; i < count && kept < how->limit; i++) {
    bool is_kept = how->boxes->dtype == TD_FLOAT32 ? keeps_float32(how, order[i], kept)
                                                   : keeps_float64(how, order[i], order, kept);
    if (is_kept) order[kept++] = order[i];
  }
  return kept;
}
