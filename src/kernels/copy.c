// Strided copies and fills, which most ops come down to.
#include "kernels/kernels.h"
#include "kernels/loop.h"
#include "kernels/shuffle.h"
#include "kernels/transpose.h"

TD_INLINE void copy_elements_of(td_plane p, size_t width) {
  for (size_t r = 0; r < p.rows; r++) {
    uint8_t *to = p.to + r * p.to_row;
    const uint8_t *from = p.from + r * p.from_row;
    for (size_t c = 0; c < p.columns; c++) {
      uint64_t element;
      memcpy(&element, from + c * p.from_column, width);
      memcpy(to + c * p.to_column, &element, width);
    }
  }
}

TD_OUTLINE static void copy_elements(td_plane p, size_t width) {
#define COPY(WIDTH) copy_elements_of(p, WIDTH)
  TD_FOR_WIDTH(width, COPY)
#undef COPY
}

// Tiles keep the lines of both sides in cache while a transpose crosses them.
static void copy_tiles(td_plane p, size_t width) {
  enum { TILE = 32 };
  // With very few columns, as from planes to pixels, the inner loop goes down the rows instead.
  if (p.columns < 8) {
    p = (td_plane){p.to,        p.from,   p.columns,     p.rows,
                   p.to_column, p.to_row, p.from_column, p.from_row};
  }
  for (size_t r = 0; r < p.rows; r += TILE) {
    for (size_t c = 0; c < p.columns; c += TILE) {
      td_plane tile = p;
      tile.to += r * p.to_row + c * p.to_column;
      tile.from += r * p.from_row + c * p.from_column;
      tile.rows = TD_MIN(p.rows - r, (size_t)TILE);
      tile.columns = TD_MIN(p.columns - c, (size_t)TILE);
      copy_elements(tile, width);
    }
  }
}

// Takes as a row the innermost dimensions that are short on both sides, and contiguous in the
// output. False, with nothing copied, where such rows do not suit a shuffle.
static bool copy_short_rows(td_loop *loop, size_t width) {
  const size_t *to_step = loop->step[0], *from_step = loop->step[1];
  size_t bytes = width, span = width, all_rows = 1;
  int inner = 0;
  for (; inner < loop->ndim - 1 && to_step[inner] == bytes; inner++) {
    size_t size = loop->size[inner], wider = span + (size - 1) * from_step[inner];
    if (bytes * size > TD_SHUFFLE_BYTES || wider > TD_SHUFFLE_BYTES) break;
    bytes *= size;
    span = wider;
  }
  for (int d = inner; d < loop->ndim; d++) all_rows *= loop->size[d];
  bool is_one_run = inner == 0 && from_step[0] <= width;
  if (is_one_run || to_step[inner] != bytes || !td_shuffle_pays(bytes, all_rows)) return false;

  td_shuffle shuffle;
  shuffle.rows = loop->size[inner];
  shuffle.to_bytes = bytes;
  shuffle.from_bytes = span;
  shuffle.from_step = from_step[inner];
  for (size_t i = 0; i < width; i++) shuffle.source[i] = (uint16_t)i;
  for (int d = 0; d < inner; d++) {
    for (size_t i = to_step[d]; i < to_step[d + 1]; i++) {
      shuffle.source[i] = (uint16_t)(shuffle.source[i - to_step[d]] + from_step[d]);
    }
  }
  if (!td_shuffle_prepare(&shuffle, all_rows, 0)) return false;
  do {
    td_shuffle_run(&shuffle, loop->data[0], loop->data[1]);
  } while (td_loop_next(loop, inner + 1));
  return true;
}

static td_plane plane_at(const td_loop *loop) {
  return (td_plane){.to = loop->data[0],
                    .from = loop->data[1],
                    .rows = loop->size[1],
                    .columns = loop->size[0],
                    .to_row = loop->step[0][1],
                    .to_column = loop->step[0][0],
                    .from_row = loop->step[1][1],
                    .from_column = loop->step[1][0]};
}

static void copy_plane(td_plane p, size_t width) {
  td_runs rows = {p.to, p.from, p.to_row, p.from_row, p.rows, p.columns * width};
  if (p.to_column == width && p.from_column == width) {
    td_move_runs(&rows);
  } else if (p.to_column == width && p.from_column == 0) {
    td_repeat_runs(&rows, width);
  } else if (td_can_transpose(&p, width)) {
    td_transpose_plane(&p, width);
  } else if (p.rows > 1 && p.from_row < p.from_column) {
    copy_tiles(p, width);
  } else {
    copy_elements(p, width);
  }
}

// Where the input's contiguous dimension lies further out, makes it the plane's rows.
static void bring_in_columns(td_loop *loop, size_t width) {
  if (loop->step[1][0] <= width) return;
  for (int d = 2; d < loop->ndim; d++) {
    if (loop->step[1][d] == width && loop->size[d] * width >= 16) td_loop_swap(loop, 1, d);
  }
}

TD_OUTLINE void td_kernel_copy(const td_view *to, const td_view *from) {
  td_loop loop;
  if (!td_loop_begin(&loop, (const td_view *[]){to, from}, 2)) return;
  size_t width = td_dtype_width(to->dtype);
  td_plane first = plane_at(&loop);
  bool is_large_transpose =
      td_can_transpose(&first, width) && first.rows * first.columns * width > TD_SHUFFLE_BYTES;
  if (!is_large_transpose && copy_short_rows(&loop, width)) return;
  if (!is_large_transpose) bring_in_columns(&loop, width);
  do {
    copy_plane(plane_at(&loop), width);
  } while (td_loop_next(&loop, 2));
}

void td_kernel_fill(const td_view *to, uint64_t bits) {
  td_block element = {.address = (uintptr_t)&bits};
  td_kernel_copy(to, &(td_view){.shape = to->shape, .block = &element, .dtype = to->dtype});
}
