// The padding kernel. It works from the last row to the first: padded rows lie no lower than the
// rows they came from, so the same code pads into a new block or within the old one.
#include "kernels/kernels.h"
#include "kernels/runs.h"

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
  bool is_copied; // the interior is already in place, and only the borders are left
} padding;

// `line` is the start of a padded line whose interior is written.
TD_INLINE void write_borders(const padding *p, const level *l, uint8_t *line) {
  size_t unit = l->to_step;
  uint8_t *interior = line + l->before * unit, *end = interior + l->size * unit;
  if (p->mode == TD_FILL) {
    td_spread(line, l->before * unit, p->pattern);
    td_spread(end, l->after * unit, p->pattern);
    return;
  }
  int64_t size = (int64_t)l->size;
  for (size_t i = 0; i < l->before; i++) {
    size_t source = (size_t)td_border_source(p->mode, (int64_t)i - (int64_t)l->before, size);
    td_move(line + i * unit, interior + source * unit, unit);
  }
  for (size_t i = 0; i < l->after; i++) {
    size_t source = (size_t)td_border_source(p->mode, size + (int64_t)i, size);
    td_move(end + i * unit, interior + source * unit, unit);
  }
}

static void pad_rows(const padding *p, uint8_t *to, const uint8_t *from) {
  level row = p->levels[0], rows = p->levels[1];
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
  pad_level(&p, p.count - 1, td_view_data(to), td_view_data(from));
}
