// Resizing tensors as torch does. Floats blend down first and then across, a few rows at a time.
#include "engine/work_area.h"
#include "image/filters.h"
#include "kernels/blend.h"
#include "kernels/chunks.h"
#include "kernels/kernels.h"
#include "ops/arguments.h"

enum { HEIGHT = 2, WIDTH = 3, ROWS_AT_A_TIME = 60 };

typedef struct {
  td_filter filter;
  bool antialias, aligns_corners;
  // Torch finds places in float32, except to blend float64. They must round here as they do there.
  bool is_float32;
} method;

typedef struct {
  td_scaling scaling;
  size_t count, most_weights;
  td_window *windows;
  double *weights;
} side;

static double rounded(const method *m, double value) {
  return m->is_float32 ? (float)value : value;
}

static void measure_side(side *s, const method *m, uint32_t old_size, uint32_t new_size) {
  uint32_t ends = m->aligns_corners;
  double scale = new_size > ends ? (double)(old_size - ends) / (new_size - ends) : 0;
  s->scaling = (td_scaling){old_size == new_size ? TD_NEAREST : m->filter, old_size, 0};
  s->scaling.scale = old_size == new_size ? 1 : rounded(m, scale);
  s->count = new_size;
  s->most_weights = m->antialias ? td_most_weights(&s->scaling) : 4;
}

static td_window window_of(const td_scaling *scaling, const method *m, size_t i, double *weights) {
  double edge = rounded(m, scaling->scale * (double)i);
  double centre = rounded(m, scaling->scale * ((double)i + 0.5));
  if (scaling->filter == TD_NEAREST) return td_nearest_window(scaling, edge, weights);
  if (scaling->filter == TD_NEAREST_EXACT) return td_nearest_window(scaling, centre, weights);
  if (m->antialias) return td_antialiased_window(scaling, centre, weights);
  // Here torch counts from the centre of the first element.
  double place = m->aligns_corners ? edge : rounded(m, scaling->scale * ((double)i + 0.5) - 0.5);
  return td_plain_window(scaling, place + 0.5, weights);
}

// Gives the room for rows that have been resized down. They are stored by columns, so that
// resizing across is a sum of whole lines too.
static uint8_t *claim_arrays(td_work_area *area, side *sides, td_dtype dtype) {
  for (side *s = sides; s < sides + 2; s++) {
    s->windows = td_claim(area, s->count, sizeof(td_window));
    s->weights = td_claim(area, (uint64_t)s->count * s->most_weights, sizeof(double));
  }
  size_t rows = TD_MIN(sides[0].count, (size_t)ROWS_AT_A_TIME);
  return td_claim(area, sides[1].scaling.old_size, rows * td_dtype_width(dtype));
}

static void blend(td_run to, td_run from, size_t line_step, size_t length, const side *s,
                  size_t i) {
  td_blend_lines(to, from, line_step, length, s->windows[i], s->weights + i * s->most_weights);
}

static void resize_plane(uint8_t *to, const td_view *plane, const side *sides, uint8_t *columns) {
  const side *down = &sides[0], *across = &sides[1];
  td_dtype dtype = plane->dtype, wide = td_compute_dtype(dtype);
  size_t width = td_dtype_width(dtype), wide_width = td_dtype_width(wide);
  td_run old_row = {td_view_data(plane), plane->stride[1] * width, dtype};
  for (size_t top = 0; top < down->count; top += ROWS_AT_A_TIME) {
    size_t rows = TD_MIN(down->count - top, (size_t)ROWS_AT_A_TIME);
    for (size_t y = 0; y < rows; y++) {
      td_run row = {columns + y * wide_width, rows * wide_width, wide};
      blend(row, old_row, plane->stride[0] * width, plane->shape.size[1], down, top + y);
    }
    for (size_t x = 0; x < across->count; x++) {
      td_run column = {to + (top * across->count + x) * width, across->count * width, dtype};
      blend(column, td_packed_run(columns, wide), rows * wide_width, rows, across, x);
    }
  }
}

static td_status blend_planes(const td_view *to, const td_view *from, const method *m,
                              side *sides) {
  td_work_area area = {0};
  td_node *work;
  claim_arrays(&area, sides, td_compute_dtype(to->dtype));
  TD_TRY(td_work_area_allocate(&area, &work));
  uint8_t *columns = claim_arrays(&area, sides, td_compute_dtype(to->dtype));
  for (side *s = sides; s < sides + 2; s++) {
    for (size_t i = 0; i < s->count; i++) {
      s->windows[i] = window_of(&s->scaling, m, i, s->weights + i * s->most_weights);
    }
  }
  for (size_t p = 0, planes = td_shape_product(&to->shape, 0, HEIGHT); p < planes; p++) {
    td_view old_plane = *from, new_plane = *to;
    td_view_select_flat(&old_plane, 0, HEIGHT, p);
    td_view_select_flat(&new_plane, 0, HEIGHT, p);
    resize_plane(td_view_data(&new_plane), &old_plane, sides, columns);
  }
  td_node_free(work);
  return TD_OK;
}

// The nearest filters only copy elements, so the dtype does not matter to them.
static td_status copy_nearest(const td_view *to, const td_view *from, const method *m,
                              const side *sides) {
  td_node *table;
  TD_TRY(td_leaf_new(&(td_shape){1, {to->shape.size[WIDTH]}}, TD_UINT32, &table));
  uint32_t *columns = td_tensor_data(table);
  double weight;
  for (size_t x = 0; x < sides[1].count; x++) {
    columns[x] = window_of(&sides[1].scaling, m, x, &weight).first;
  }
  for (size_t y = 0; y < sides[0].count; y++) {
    td_view new_rows = *to, old_rows = *from, index = table->view;
    td_view_narrow(&new_rows, HEIGHT, y, 1);
    td_view_narrow(&old_rows, HEIGHT, window_of(&sides[0].scaling, m, y, &weight).first, 1);
    old_rows.stride[WIDTH] = 0;
    td_view_broadcast(&index, &new_rows.shape);
    td_kernel_gather(&new_rows, &old_rows, &index, from->stride[WIDTH]);
  }
  td_node_free(table);
  return TD_OK;
}

static bool is_nearest_filter(td_filter filter) {
  return filter == TD_NEAREST || filter == TD_NEAREST_EXACT;
}

static td_status resize(const td_view *to, const td_view *from, const method *m) {
  if (td_shape_numel(&to->shape) == 0) return TD_OK;
  side sides[2];
  for (int d = HEIGHT; d <= WIDTH; d++) {
    measure_side(&sides[d - HEIGHT], m, from->shape.size[d], to->shape.size[d]);
  }
  return is_nearest_filter(m->filter) ? copy_nearest(to, from, m, sides)
                                      : blend_planes(to, from, m, sides);
}

td_status td_interpolate(td_node *tensor, td_ints size, td_filter filter, bool antialias,
                         bool aligns_corners, td_node **result) {
  TD_TRY(td_check_tensor(tensor));
  td_dtype dtype = tensor->view.dtype;
  td_shape shape = tensor->shape;
  bool is_nearest = is_nearest_filter(filter);
  if (!is_nearest && !td_dtype_is_float(dtype)) {
    return TD_FAIL(TD_DTYPE, "expected floats, got %T, which only the nearest modes take", dtype);
  }
  if (shape.ndim != 4 || shape.size[HEIGHT] == 0 || shape.size[WIDTH] == 0) {
    return TD_FAIL(TD_SHAPE, "expected [N, C, H, W] with H and W above 0, got %S", &shape);
  }
  if (size.count < 1 || size.count > 2 || size.at[0] < 1 || size.at[size.count - 1] < 1) {
    return TD_FAIL(TD_ARGUMENT, "expected size to be [height, width] above 0, got %I", &size);
  }
  if (is_nearest && (antialias || aligns_corners)) {
    return TD_FAIL(TD_ARGUMENT, "antialias and alignCorners are for bilinear and bicubic");
  }
  TD_TRY(td_shape_set(&shape, HEIGHT, size.at[0]));
  TD_TRY(td_shape_set(&shape, WIDTH, size.at[size.count - 1]));
  TD_TRY(td_shape_check(&shape));
  TD_TRY(td_leaf_new(&shape, dtype, result));
  method m = {filter, antialias, aligns_corners, is_nearest || dtype != TD_FLOAT64};
  return td_unless_failed(resize(&(*result)->view, &tensor->view, &m), result);
}
