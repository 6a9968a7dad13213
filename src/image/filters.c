#include "image/filters.h"

#include "base/shape.h"
#include "kernels/elementary.h"

// How far from its centre a filter is not zero.
static int radius_of(td_filter filter) {
  static const uint8_t radii[] = {[TD_BILINEAR] = 1, [TD_BICUBIC] = 2, [TD_LANCZOS] = 3};
  return radii[filter];
}

static double sinc(double x) {
  double angle = x * TD_PI;
  return x == 0 ? 1 : td_sin(angle) / angle;
}

// `slope` is that of Keys's cubic at a distance of 1, where Pillow and torch differ.
static double filter_at(td_filter filter, double offset, double slope) {
  double x = __builtin_fabs(offset);
  if (x >= radius_of(filter)) return 0;
  if (filter == TD_BILINEAR) return 1 - x;
  if (filter == TD_LANCZOS) return sinc(x) * sinc(x / 3);
  if (x < 1) return ((slope + 2) * x - (slope + 3)) * x * x + 1;
  return (((x - 5) * x + 8) * x - 4) * slope;
}

static double reach_of(const td_scaling *scaling) {
  return radius_of(scaling->filter) * TD_MAX(scaling->scale, 1);
}

// The whole number at or below `place`, kept between 0 and `last`.
static uint32_t floor_within(double place, uint32_t last) {
  return place < 0 ? 0 : place > last ? last : (uint32_t)place;
}

size_t td_most_weights(const td_scaling *scaling) {
  return floor_within(2 * __builtin_ceil(reach_of(scaling)) + 1, scaling->old_size);
}

td_window td_nearest_window(const td_scaling *scaling, double centre, double *weights) {
  weights[0] = 1;
  return (td_window){floor_within(centre, scaling->old_size - 1), 1};
}

td_window td_antialiased_window(const td_scaling *scaling, double centre, double *weights) {
  double reach = reach_of(scaling), narrowing = 1 / TD_MAX(scaling->scale, 1), total = 0;
  uint32_t first = floor_within(centre - reach + 0.5, scaling->old_size - 1);
  uint32_t count = floor_within(centre + reach + 0.5, scaling->old_size) - first;
  for (uint32_t k = 0; k < count; k++) {
    weights[k] = filter_at(scaling->filter, (first + k - centre + 0.5) * narrowing, -0.5);
    total += weights[k];
  }
  for (uint32_t k = 0; k < count; k++) weights[k] /= total;
  return (td_window){first, count};
}

td_window td_plain_window(const td_scaling *scaling, double centre, double *weights) {
  int radius = radius_of(scaling->filter);
  double start = __builtin_floor(centre - 0.5) - radius + 1;
  td_window window = {floor_within(start, scaling->old_size - 1), 0};
  for (int k = 0; k < 2 * radius; k++) {
    uint32_t slot = floor_within(start + k, scaling->old_size - 1) - window.first;
    if (slot == window.count) weights[window.count++] = 0;
    weights[slot] += filter_at(scaling->filter, start + k + 0.5 - centre, -0.75);
  }
  return window;
}
