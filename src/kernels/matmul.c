// Every product is worked out as dot products of packed vectors. Vectors that are packed already,
// as the rows of a matrix are, are read where they lie. Any others are converted, a piece at a
// time.
//
// The result is filled tile by tile. For one tile, a few columns stay in the fastest cache while
// the rows stream past them.
#include "kernels/matmul.h"

#include "kernels/cast.h"
#include "kernels/dots.h"
#include "kernels/kernels.h"
#include "kernels/runs.h"

enum {
  TILE_ROWS = 256,
  TILE_COLUMNS = 16,
  PIECE_BYTES = 2048, // of each vector
};

// The quick way for the usual case, where each vector is packed on both sides. It may give up.
static bool convert_packed(const td_vectors *to, const td_vectors *from, size_t length) {
  if (to->element_stride != 1 || from->element_stride != 1) return false;
  size_t to_step = to->vector_stride * td_dtype_width(to->dtype);
  size_t from_step = from->vector_stride * td_dtype_width(from->dtype);
  for (size_t i = 0; i < from->count; i++) {
    size_t done = td_cast_vectors(to->data + i * to_step, to->dtype, from->data + i * from_step,
                                  from->dtype, length);
    if (done < length) return false;
  }
  return true;
}

TD_OUTLINE static void convert(const td_vectors *to, const td_vectors *from, size_t length) {
  if (convert_packed(to, from, length)) return;
  const td_vectors *sides[] = {to, from};
  td_block blocks[2];
  td_view views[2];
  for (int i = 0; i < 2; i++) {
    blocks[i].address = (uintptr_t)sides[i]->data;
    views[i].block = &blocks[i];
    views[i].offset = 0;
    views[i].dtype = sides[i]->dtype;
    views[i].shape.ndim = 2;
    views[i].shape.size[0] = (uint32_t)from->count;
    views[i].shape.size[1] = (uint32_t)length;
    views[i].stride[0] = (uint32_t)sides[i]->vector_stride;
    views[i].stride[1] = (uint32_t)sides[i]->element_stride;
  }
  td_kernel_cast(&views[0], &views[1]);
}

// Up to `most` vectors from the one at `first` on, each from its element `start` on.
TD_INLINE td_vectors part_of(const td_vectors *whole, size_t first, size_t most, size_t start) {
  td_vectors part = *whole;
  part.data +=
      (first * part.vector_stride + start * part.element_stride) * td_dtype_width(part.dtype);
  part.count = TD_MIN(part.count - first, most);
  return part;
}

// Copies `vectors` into `buffer` as `dtype`, each filled up with zeros to the length `padded`.
TD_OUTLINE static void pack(td_vectors *vectors, size_t length, size_t padded, td_dtype dtype,
                            uint8_t *buffer) {
  td_vectors packed = {buffer, vectors->count, padded, 1, dtype};
  if (padded > length) memset(buffer, 0, vectors->count * padded * td_dtype_width(dtype));
  convert(&packed, vectors, length);
  *vectors = packed;
}

// The dtype that both sides are multiplied in.
static td_dtype dtype_to_multiply(td_dtype result, td_dtype left, td_dtype right) {
  if (td_dtype_is_float(result)) return result == TD_FLOAT64 ? TD_FLOAT64 : TD_FLOAT32;
  // A piece's products of bytes add up to far less than int32 holds, so they are exact.
  if (td_dtype_width(left) == 1 && td_dtype_width(right) == 1) return TD_INT16;
  return td_dtype_width(result) == 8 ? TD_INT64 : TD_INT32;
}

// The same few elements of all the rows and columns of a tile.
typedef struct {
  td_vectors rows, columns; // the columns are packed, and of the dtype to multiply in
  size_t length, padded;    // the loops take whole units, so zeros may follow the elements
} piece;

static void add_columns(td_dot_loops loops, td_dot_block *block, const td_vectors *columns) {
  size_t paired = columns->count - columns->count % 2;
  block->column = columns->data;
  if (paired > 0) loops.column_pairs(block, paired);
  if (paired == columns->count) return;
  block->column += paired * block->column_step;
  block->dots += paired;
  loops.one_column(block);
}

static void add_piece(td_dot *dots, const piece *p) {
  _Alignas(16) uint8_t buffer[TD_ROWS_AT_ONCE * PIECE_BYTES];
  td_dtype dtype = p->columns.dtype;
  size_t across = p->columns.count, groups = (p->rows.count - 1) / TD_ROWS_AT_ONCE + 1;
  td_dot_loops loops = td_find_dot_loops(p->rows.dtype, dtype);
  bool has_loop = across == 1 ? loops.one_column != NULL : loops.column_pairs != NULL;
  bool packs_rows = !has_loop || p->rows.element_stride != 1 || p->padded > p->length;
  if (packs_rows) loops = td_find_dot_loops(dtype, dtype);
  // A processor fetches ahead in long streams, but not in short rows that are read side by side. So
  // a group takes one row from each quarter of a full tile, and the next group the rows after
  // those.
  size_t spacing = p->rows.count == TILE_ROWS && p->rows.element_stride == 1 ? groups : 1;
  td_dot_block block = {.bytes = p->padded * td_dtype_width(dtype),
                        .column_step = p->columns.vector_stride * td_dtype_width(dtype),
                        .stride = spacing * across};
  for (size_t group = 0; group < groups; group++) {
    size_t first = spacing == 1 ? group * TD_ROWS_AT_ONCE : group;
    td_vectors rows = part_of(&p->rows, first, TD_ROWS_AT_ONCE, 0);
    rows.vector_stride *= spacing;
    if (packs_rows) pack(&rows, p->length, p->padded, dtype, buffer);
    size_t step = rows.vector_stride * td_dtype_width(rows.dtype);
    // Where there are fewer rows, the last one is multiplied again into dots that are never read.
#pragma GCC unroll 4
    for (size_t r = 0; r < TD_ROWS_AT_ONCE; r++) {
      block.row[r] = rows.data + TD_MIN(r, rows.count - 1) * step;
    }
    block.dots = dots + first * across;
    add_columns(loops, &block, &p->columns);
  }
}

static void fill_tile(const td_vectors *to, const td_vectors *rows, const td_vectors *columns,
                      size_t length) {
  _Alignas(16) uint8_t buffer[TILE_COLUMNS * PIECE_BYTES];
  td_dot dots[TILE_ROWS * TILE_COLUMNS];
  size_t groups = (rows->count - 1) / TD_ROWS_AT_ONCE + 1, across = columns->count;
  memset(dots, 0, groups * TD_ROWS_AT_ONCE * across * sizeof(td_dot));
  td_dtype dtype = dtype_to_multiply(to->dtype, rows->dtype, columns->dtype);
  size_t width = td_dtype_width(dtype), unit = TD_DOT_BYTES / width;
  for (size_t start = 0, count; start < length; start += count) {
    // The few elements after the last whole unit are a piece of their own.
    count = TD_MIN(length - start, PIECE_BYTES / width);
    if (count > unit) count -= count % unit;
    piece p = {part_of(rows, 0, TILE_ROWS, start), part_of(columns, 0, TILE_COLUMNS, start), count,
               TD_MAX(count, unit)};
    if (p.padded > count || columns->dtype != dtype || columns->element_stride != 1) {
      pack(&p.columns, count, p.padded, dtype, buffer);
    }
    add_piece(dots, &p);
  }
  td_dtype wide = td_dtype_is_float(dtype) ? TD_FLOAT64 : TD_INT64;
  convert(to, &(td_vectors){(uint8_t *)dots, rows->count, across, 1, wide}, across);
}

void td_kernel_matmul(uint8_t *to, td_dtype dtype, const td_vectors *rows,
                      const td_vectors *columns, size_t length) {
  td_vectors result = {to, rows->count, columns->count, 1, dtype};
  // A few rows fit in the cache together. Then the two sides change places, so that the large one
  // is read once, in order.
  if (rows->count <= TILE_COLUMNS && rows->count < columns->count) {
    const td_vectors *few = rows;
    rows = columns;
    columns = few;
    result = (td_vectors){to, rows->count, 1, rows->count, dtype};
  }
  for (size_t r = 0; r < rows->count;) {
    td_vectors tile_rows = part_of(rows, r, TILE_ROWS, 0);
    for (size_t c = 0; c < columns->count;) {
      td_vectors tile_columns = part_of(columns, c, TILE_COLUMNS, 0);
      td_vectors tile = part_of(&result, r, TILE_ROWS, c);
      fill_tile(&tile, &tile_rows, &tile_columns, length);
      c += tile_columns.count;
    }
    r += tile_rows.count;
  }
}
