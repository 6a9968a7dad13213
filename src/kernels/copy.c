// Strided copies and fills, which most ops come down to.
#include "kernels/kernels.h"
#include "kernels/loop.h"
#include "kernels/shuffle.h"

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
    td_spread_element(p.to + r * p.to_row, p.columns * width, p.from + r * p.from_row, width);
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

TD_OUTLINE static void copy_elements(plane p, size_t width) {
#define COPY(WIDTH) copy_elements_of(p, WIDTH)
  TD_FOR_WIDTH(width, COPY)
#undef COPY
}

typedef uint32_t quad __attribute__((vector_size(16)));
#define ZIP_LOW(a, b) __builtin_shufflevector(a, b, 0, 4, 1, 5)
#define ZIP_HIGH(a, b) __builtin_shufflevector(a, b, 2, 6, 3, 7)

// Transposes 4-byte elements, four by four. Both sides of `p` are multiples of four.
static void transpose_quads(plane p) {
  for (size_t r = 0; r < p.rows; r += 4) {
    for (size_t c = 0; c < p.columns; c += 4) {
      const uint8_t *from = p.from + r * 4 + c * p.from_column;
      uint8_t *to = p.to + r * p.to_row + c * 4;
      quad a = (quad)td_load(from), b = (quad)td_load(from + p.from_column);
      quad y = (quad)td_load(from + 2 * p.from_column), z = (quad)td_load(from + 3 * p.from_column);
      quad ay_low = ZIP_LOW(a, y), ay_high = ZIP_HIGH(a, y);
      quad bz_low = ZIP_LOW(b, z), bz_high = ZIP_HIGH(b, z);
      td_store(to, (td_vector)ZIP_LOW(ay_low, bz_low));
      td_store(to + p.to_row, (td_vector)ZIP_HIGH(ay_low, bz_low));
      td_store(to + 2 * p.to_row, (td_vector)ZIP_LOW(ay_high, bz_high));
      td_store(to + 3 * p.to_row, (td_vector)ZIP_HIGH(ay_high, bz_high));
    }
  }
}

// Tiles keep the lines of both sides in cache while a transpose crosses them.
static void copy_tiles(plane p, size_t width) {
  enum { TILE = 32 };
  // With very few columns, as from planes to pixels, the inner loop goes down the rows instead.
  if (p.columns < 8) {
    p = (plane){p.to, p.from, p.columns, p.rows, p.to_column, p.to_row, p.from_column, p.from_row};
  }
  bool has_quads = width == 4 && p.to_column == 4 && p.from_row == 4;
  for (size_t r = 0; r < p.rows; r += TILE) {
    for (size_t c = 0; c < p.columns; c += TILE) {
      plane tile = p;
      tile.to += r * p.to_row + c * p.to_column;
      tile.from += r * p.from_row + c * p.from_column;
      tile.rows = TD_MIN(p.rows - r, (size_t)TILE);
      tile.columns = TD_MIN(p.columns - c, (size_t)TILE);
      if (has_quads && (tile.rows | tile.columns) % 4 == 0) {
        transpose_quads(tile);
      } else {
        copy_elements(tile, width);
      }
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
  if (is_one_run || to_step[inner] != bytes || loop->size[inner] < TD_SHUFFLE_ROWS ||
      !td_shuffle_pays(bytes, all_rows)) {
    return false;
  }

  td_shuffle shuffle;
  shuffle.to_bytes = bytes;
  shuffle.from_bytes = span;
  shuffle.from_step = from_step[inner];
  for (size_t i = 0; i < width; i++) shuffle.source[i] = (int16_t)i;
  for (int d = 0; d < inner; d++) {
    for (size_t i = to_step[d]; i < to_step[d + 1]; i++) {
      shuffle.source[i] = (int16_t)(shuffle.source[i - to_step[d]] + (int)from_step[d]);
    }
  }
  if (!td_shuffle_plan(&shuffle, 0)) return false;
  do {
    td_shuffle_rows(&shuffle, loop->data[0], loop->data[1], loop->size[inner]);
  } while (td_loop_next(loop, inner + 1));
  return true;
}

TD_OUTLINE void td_kernel_copy(const td_view *to, const td_view *from) {
  td_loop loop;
  if (!td_loop_begin(&loop, (const td_view *[]){to, from}, 2)) return;
  size_t width = td_dtype_width(to->dtype);
  if (copy_short_rows(&loop, width)) return;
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
