// Strided copies and fills, which most ops come down to.
#include "kernels/kernels.h"
#include "kernels/loop.h"
#include "kernels/runs.h"

// The two innermost dimensions of a copy.
typedef struct {
  uint8_t *to;
  const uint8_t *from;
  size_t rows, columns;
  size_t to_row, to_column, from_row, from_column;
} plane;

static void copy_rows(plane p, size_t bytes) {
  for (size_t r = 0; r < p.rows; r++) td_move(p.to + r * p.to_row, p.from + r * p.from_row, bytes);
}

static void spread_rows(plane p, size_t width) {
  for (size_t r = 0; r < p.rows; r++) {
    uint64_t bits = 0;
    td_move((uint8_t *)&bits, p.from + r * p.from_row, width);
    td_spread(p.to + r * p.to_row, p.columns * width, td_pattern(bits, width));
  }
}

TD_INLINE void copy_elements_of(plane p, size_t width) {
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

static void copy_elements(plane p, size_t width) {
#define COPY(WIDTH) copy_elements_of(p, WIDTH)
  TD_FOR_WIDTH(width, COPY)
#undef COPY
}

// Tiles keep the lines of both sides in cache while a transpose crosses them.
static void copy_tiles(plane p, size_t width) {
  enum { TILE = 16 };
  for (size_t r = 0; r < p.rows; r += TILE) {
    for (size_t c = 0; c < p.columns; c += TILE) {
      plane tile = p;
      tile.to += r * p.to_row + c * p.to_column;
      tile.from += r * p.from_row + c * p.from_column;
      tile.rows = TD_MIN(p.rows - r, (size_t)TILE);
      tile.columns = TD_MIN(p.columns - c, (size_t)TILE);
      copy_elements(tile, width);
    }
  }
}

void td_kernel_copy(const td_view *to, const td_view *from) {
  td_loop loop;
  if (!td_loop_begin(&loop, (const td_view *[]){to, from}, 2)) return;
  size_t width = td_dtype_width(to->dtype);
  do {
    plane p = {loop.data[0],    loop.data[1],    loop.size[1],    loop.size[0],
               loop.step[0][1], loop.step[0][0], loop.step[1][1], loop.step[1][0]};
    if (p.to_column == width && p.from_column == width) {
      copy_rows(p, p.columns * width);
    } else if (p.to_column == width && p.from_column == 0) {
      spread_rows(p, width);
    } else if (p.rows > 1 && p.from_row < p.from_column) {
      copy_tiles(p, width);
    } else {
      copy_elements(p, width);
    }
  } while (td_loop_next(&loop, 2));
}

void td_kernel_fill(const td_view *to, uint64_t bits) {
  td_block element = {.address = (uintptr_t)&bits};
  td_kernel_copy(to, &(td_view){.shape = to->shape, .block = &element, .dtype = to->dtype});
}
