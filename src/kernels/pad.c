// The padding kernel. It works from the last row to the first: padded rows lie no lower than the
// rows they came from, so the same code pads into a new block or within the old one.
#include "kernels/kernels.h"
#include "kernels/shuffle.h"

// One dimension, or several that are not padded and lie evenly in memory.
typedef struct {
  size_t size, before, after;
  size_t from_step, to_step; // in bytes
} level;

typedef struct {
  level levels[TD_MAX_DIMS + 1]; // innermost first; level 0 is a row of contiguous units
  int count;
  td_pad_mode mode;
  uint64_t pattern;
  bool is_copied;            // the interior is already in place, and only the borders are left
  const td_shuffle *shuffle; // pads whole rows, where they are short and many
} padding;

static bool is_element_width(size_t unit) {
  return unit <= 8 && (unit & (unit - 1)) == 0;
}

// Copies `bytes`, at least a vector's worth, with the order of their elements reversed.
static void mirror(uint8_t *to, const uint8_t *from, size_t bytes, size_t width) {
  td_vector ascending = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  td_vector order = ascending ^ (uint8_t)(16 - width);
  size_t last = bytes - 16;
  for (size_t at = 0; at < last; at += 16) {
    td_store(to + at, td_swizzle(td_load(from + last - at), order));
  }
  td_store(to + last, td_swizzle(td_load(from), order));
}

// Writes `count` units of a line, from `place` on, counted from the start of its `interior`.
TD_OUTLINE static void repeat_interior(td_pad_mode mode, const level *l, uint8_t *interior,
                                       int64_t place, size_t count) {
  size_t unit = l->to_step, bytes = count * unit;
  int64_t size = (int64_t)l->size;
  uint8_t *to = interior + place * (int64_t)unit;
  if (mode == TD_CIRCULAR && count <= l->size) {
    td_move(to, place < 0 ? to + l->size * unit : interior, bytes);
  } else if (mode == TD_REPLICATE && is_element_width(unit)) {
    td_spread_element(to, bytes, place < 0 ? interior : to - unit, unit);
  } else if (mode != TD_CIRCULAR && is_element_width(unit) && bytes >= 16) {
    size_t lowest = (size_t)td_border_source(mode, place + (int64_t)count - 1, size);
    mirror(to, interior + lowest * unit, bytes, unit);
  } else {
    for (size_t i = 0; i < count; i++) {
      size_t source = (size_t)td_border_source(mode, place + (int64_t)i, size);
      td_move(to + i * unit, interior + source * unit, unit);
    }
  }
}

// `line` is the start of a padded line whose interior is written.
TD_INLINE void write_borders(const padding *p, const level *l, uint8_t *line) {
  size_t unit = l->to_step;
  uint8_t *interior = line + l->before * unit;
  if (p->mode == TD_FILL) {
    if (l->before > 0) td_spread(line, l->before * unit, p->pattern);
    if (l->after > 0) td_spread(interior + l->size * unit, l->after * unit, p->pattern);
  } else {
    if (l->before > 0) repeat_interior(p->mode, l, interior, -(int64_t)l->before, l->before);
    if (l->after > 0) repeat_interior(p->mode, l, interior, (int64_t)l->size, l->after);
  }
}

static void pad_rows(const padding *p, uint8_t *to, const uint8_t *from) {
  level row = p->levels[0], rows = p->levels[1];
  if (p->shuffle) {
    td_shuffle_rows(p->shuffle, to, from, rows.size);
    return;
  }
  size_t bytes = p->is_copied ? 0 : row.size * row.to_step;
  for (size_t r = rows.size; r-- > 0;) {
    uint8_t *line = to + r * rows.to_step;
    td_move(line + row.before * row.to_step, from + r * rows.from_step, bytes);
    write_borders(p, &row, line);
  }
}

static void pad_level(const padding *p, int depth, uint8_t *to, const uint8_t *from) {
  const level *l = &p->levels[depth];
  uint8_t *interior = to + l->before * l->to_step;
  if (depth == 1) {
    pad_rows(p, interior, from);
  } else {
    for (size_t i = l->size; i-- > 0;) {
      pad_level(p, depth - 1, interior + i * l->to_step, from + i * l->from_step);
    }
  }
  write_borders(p, l, to);
}

static bool is_padded(const level *l) {
  return l->before > 0 || l->after > 0;
}

// Adds the next dimension outwards, folding it into the last level where it can.
static void add_level(padding *p, level next) {
  if (next.size == 1 && !is_padded(&next)) return;
  level *last = &p->levels[p->count - 1];
  bool is_even = next.size == 1 || next.from_step == (uint64_t)last->size * last->from_step;
  if (is_even && !is_padded(last) && p->count == 1) {
    next.from_step = next.to_step;
    *last = next;
  } else if (is_even && !is_padded(last) && !is_padded(&next)) {
    last->size *= next.size;
  } else {
    p->levels[p->count++] = next;
  }
}

static void find_levels(padding *p, const td_view *to, const td_view *from,
                        const uint32_t *before) {
  size_t width = td_dtype_width(to->dtype);
  p->levels[0] = (level){.size = 1, .from_step = width, .to_step = width};
  p->count = 1;
  for (int d = to->shape.ndim - 1; d >= 0; d--) {
    size_t size = from->shape.size[d];
    add_level(p, (level){size, before[d], to->shape.size[d] - size - before[d],
                         from->stride[d] * width, to->stride[d] * width});
  }
  if (p->count == 1) p->levels[p->count++] = (level){.size = 1};
}

static bool plan_shuffle(const padding *p, td_shuffle *shuffle) {
  const level *row = &p->levels[0], *rows = &p->levels[1];
  size_t unit = row->to_step, all_rows = 1;
  for (int depth = 1; depth < p->count; depth++) all_rows *= p->levels[depth].size;
  if (rows->size < TD_SHUFFLE_ROWS || !td_shuffle_pays(rows->to_step, all_rows)) return false;
  shuffle->to_bytes = rows->to_step;
  shuffle->from_bytes = row->size * unit;
  shuffle->from_step = rows->from_step;
  int16_t *next = shuffle->source;
  int64_t size = (int64_t)row->size;
  for (int64_t place = -(int64_t)row->before; place < size + (int64_t)row->after; place++) {
    bool is_border = place < 0 || place >= size, fills = is_border && p->mode == TD_FILL;
    size_t source = (size_t)(is_border ? td_border_source(p->mode, place, size) : place) * unit;
    for (size_t i = 0; i < unit; i++)
      *next++ = (int16_t)(fills ? TD_SHUFFLE_FILL : (int)(source + i));
  }
  return td_shuffle_plan(shuffle, p->pattern);
}

static bool has_contiguous_rows(const td_view *view) {
  int d = view->shape.ndim - 1;
  while (d >= 0 && view->shape.size[d] == 1) d--;
  return d < 0 || view->stride[d] == 1;
}

void td_kernel_pad(const td_view *to, const td_view *from, const uint32_t *before, td_pad_mode mode,
                   uint64_t bits) {
  if (td_shape_numel(&from->shape) == 0) {
    td_kernel_fill(to, bits);
    return;
  }
  padding p;
  p.mode = mode;
  p.pattern = td_pattern(bits, td_dtype_width(to->dtype));
  p.is_copied = !has_contiguous_rows(from);
  td_view interior;
  if (p.is_copied) {
    interior = *to;
    for (int d = 0; d < to->shape.ndim; d++) {
      td_view_narrow(&interior, d, before[d], from->shape.size[d]);
    }
    td_kernel_copy(&interior, from);
    from = &interior;
  }
  find_levels(&p, to, from, before);
  td_shuffle shuffle;
  p.shuffle = plan_shuffle(&p, &shuffle) ? &shuffle : NULL;
  pad_level(&p, p.count - 1, td_view_data(to), td_view_data(from));
}
