// A transpose goes tile by tile, and through each tile in squares that are turned in registers.
//
// A cache keeps only a few lines that have the same offset within a 4 KiB page. Where output rows
// start at such offsets, a tile's lines would evict each other while half written. So there the
// tile is put together in a buffer, and each line of the output is written in one go.
#include "kernels/transpose.h"

#include "kernels/runs.h"
#include "memory/view.h"

enum {
  CACHE_LINE = 64,
  QUARTER_PAGE = 1024,
  // A tile has many rows, which are long runs of the input, since a processor only fetches ahead in
  // those. That matters where the matrix has left the caches.
  DIRECT_ROWS = 256,
  DIRECT_ROW_BYTES = 128,
  BUFFER_ROWS = 128,
  BUFFER_ROW_BYTES = 256,
  BUFFER_STEP = BUFFER_ROW_BYTES + CACHE_LINE, // not a power of two, for the reason above
};

// Byte `i` of `a` and `b` interleaved by elements, as an index into the two laid end to end.
#define ZIPPED(i, width) ((i) / (width) % 2 * 16 + (i) / (2 * (width)) * (width) + (i) % (width))
#define ZIPPED_4(i, width)                                                                         \
  ZIPPED(i, width), ZIPPED((i) + 1, width), ZIPPED((i) + 2, width), ZIPPED((i) + 3, width)
#define ZIP(a, b, i, width)                                                                        \
  __builtin_shufflevector(a, b, ZIPPED_4(i, width), ZIPPED_4((i) + 4, width),                      \
                          ZIPPED_4((i) + 8, width), ZIPPED_4((i) + 12, width))

// Interleaves the elements of two vectors into `pair[0]` and `pair[1]`.
TD_INLINE void zip(td_vector *pair, td_vector a, td_vector b, size_t width) {
#define BOTH_HALVES(WIDTH)                                                                         \
  pair[0] = ZIP(a, b, 0, WIDTH);                                                                   \
  pair[1] = ZIP(a, b, 16, WIDTH)
  TD_FOR_WIDTH(width, BOTH_HALVES)
#undef BOTH_HALVES
}

// Transposes a square whose side is one vector. Like a perfect shuffle of cards, each round zips
// the first half of the vectors with the second, and log2(side) rounds make a transpose.
TD_INLINE void transpose_square(uint8_t *to, size_t to_step, const uint8_t *from, size_t from_step,
                                size_t width) {
  size_t side = 16 / width;
  td_vector vectors[16], zipped[16];
#pragma GCC unroll 16
  for (size_t i = 0; i < side; i++, from += from_step) vectors[i] = td_load(from);
#pragma GCC unroll 4
  for (size_t reach = 1; reach < side; reach *= 2) {
#pragma GCC unroll 8
    for (size_t i = 0; i < side / 2; i++)
      zip(&zipped[2 * i], vectors[i], vectors[i + side / 2], width);
#pragma GCC unroll 16
    for (size_t i = 0; i < side; i++) vectors[i] = zipped[i];
  }
#pragma GCC unroll 16
  for (size_t i = 0; i < side; i++, to += to_step) td_store(to, vectors[i]);
}

TD_INLINE void transpose_squares_of(td_plane tile, size_t width) {
  size_t side = 16 / width;
  for (size_t c = 0; c < tile.columns; c += side) {
    uint8_t *to = tile.to + c * width;
    const uint8_t *from = tile.from + c * tile.from_column, *end = from + tile.rows * width;
    for (; from < end; from += 16, to += side * tile.to_row) {
      transpose_square(to, tile.to_row, from, tile.from_column, width);
    }
  }
}

TD_OUTLINE static void transpose_squares(const td_plane *tile, size_t width){
#define TRANSPOSE(WIDTH) transpose_squares_of(*tile, WIDTH)
    TD_FOR_WIDTH(width, TRANSPOSE)
#undef TRANSPOSE
}

TD_OUTLINE static void transpose_through_buffer(const td_plane *tile, size_t width) {
  _Alignas(CACHE_LINE) uint8_t buffer[BUFFER_ROWS * BUFFER_STEP];
  td_plane to_buffer = *tile;
  to_buffer.to = buffer;
  to_buffer.to_row = BUFFER_STEP;
  transpose_squares(&to_buffer, width);
  td_runs rows = {tile->to, buffer, tile->to_row, BUFFER_STEP, tile->rows, tile->columns * width};
  if (rows.bytes < BUFFER_ROW_BYTES) {
    td_move_runs(&rows);
    return;
  }
  // Nearly every tile is whole, and is quicker to copy with a known length.
  for (size_t r = 0; r < rows.count; r++) {
    uint8_t *to = rows.to + r * rows.to_step;
#pragma GCC unroll 16
    for (size_t at = 0; at < BUFFER_ROW_BYTES; at += 16) {
      td_store(to + at, td_load(buffer + r * BUFFER_STEP + at));
    }
  }
}

// Whether rows this far apart all start within a vector of at most four page offsets.
static bool crowds_the_cache(size_t step) {
  size_t past = step % QUARTER_PAGE;
  return TD_MIN(past, QUARTER_PAGE - past) < 16;
}

// How many of the `left` elements at `start` a tile takes: a whole number of squares, which ends
// where a cache line does if it can.
static size_t tile_side(const uint8_t *start, size_t left, size_t most_bytes, size_t width) {
  size_t bytes = left * width;
  if (bytes > most_bytes) bytes = most_bytes - (uintptr_t)start % CACHE_LINE;
  return TD_MAX(bytes / 16, (size_t)1) * 16 / width;
}

void td_transpose_plane(const td_plane *plane, size_t width) {
  bool uses_buffer = crowds_the_cache(plane->to_row);
  size_t tile_rows = uses_buffer ? BUFFER_ROWS : DIRECT_ROWS;
  size_t row_bytes = uses_buffer ? BUFFER_ROW_BYTES : DIRECT_ROW_BYTES;
  size_t column_bytes = tile_rows * width, side = 16 / width;
  td_plane tile = *plane;
  // The tiles follow the output's rows, so that the lines they write spread over a cache's sets.
  // Where less than a square is left, the last tile steps back over the one before it.
  for (size_t r = 0; r < plane->rows; r += tile.rows) {
    r = TD_MIN(r, plane->rows - side);
    tile.rows = tile_side(plane->from + r * width, plane->rows - r, column_bytes, width);
    for (size_t c = 0; c < plane->columns; c += tile.columns) {
      c = TD_MIN(c, plane->columns - side);
      tile.columns = tile_side(plane->to + c * width, plane->columns - c, row_bytes, width);
      tile.to = plane->to + r * plane->to_row + c * width;
      tile.from = plane->from + r * width + c * plane->from_column;
      if (uses_buffer) {
        transpose_through_buffer(&tile, width);
      } else {
        transpose_squares(&tile, width);
      }
    }
  }
}
