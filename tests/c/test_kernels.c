// The kernels against element-by-element loops, on shapes large enough to take their vector paths.
// Every buffer has exactly its view's size, so AddressSanitizer sees any overrun.
#include <stdlib.h>

#include "kernels/kernels.h"
#include "kernels/runs.h"
#include "kernels/shuffle.h"
#include "support/check.h"

enum { TRIALS = 1500, RANK = 3 };

static const td_dtype one_of_each_width[] = {TD_UINT8, TD_UINT16, TD_UINT32, TD_UINT64};

static uint32_t below(uint32_t limit) {
  static uint64_t state = 1;
  state = state * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)(state >> 33) % limit;
}

static uint8_t *noise(size_t bytes) {
  uint8_t *data = malloc(bytes);
  for (size_t i = 0; i < bytes; i++) data[i] = (uint8_t)below(256);
  return data;
}

static td_view noise_view(td_block *block, td_shape shape, td_dtype dtype) {
  return td_view_over(block, noise(td_shape_numel(&shape) * td_dtype_width(dtype)), &shape, dtype);
}

// A copy of a contiguous view, in a buffer that can also hold `bytes`.
static td_view with_room(td_block *block, const td_view *view, size_t bytes) {
  uint8_t *data = noise(TD_MAX(bytes, (size_t)td_view_bytes(view)));
  memcpy(data, td_view_data(view), td_view_bytes(view));
  return td_view_over(block, data, &view->shape, view->dtype);
}

static void discard(const td_view *view) {
  free((void *)view->block->address);
}

// Many rows, mostly short ones.
static td_shape random_shape(void) {
  return (td_shape){RANK, {1 + below(2), 1 + below(300), 1 + below(1U << below(7))}};
}

static void place_of(const td_shape *shape, size_t flat, int64_t *place) {
  for (int d = RANK - 1; d >= 0; flat /= shape->size[d--])
    place[d] = (int64_t)(flat % shape->size[d]);
}

static bool holds(const td_view *packed, size_t flat, const void *element) {
  size_t width = td_dtype_width(packed->dtype);
  return memcmp(td_view_data(packed) + flat * width, element, width) == 0;
}

static const uint8_t *element_at(const td_view *view, const int64_t *place) {
  size_t offset = 0;
  for (int d = 0; d < RANK; d++) offset += (size_t)place[d] * view->stride[d];
  return td_view_data(view) + offset * td_dtype_width(view->dtype);
}

static void moves_match_memmove_at_every_overlap(void) {
  for (size_t bytes = 1; bytes < 4400; bytes += bytes < 1100 ? 1 + bytes / 100 : 749) {
    for (size_t gap = 0; gap < 140; gap++) {
      size_t to = gap % 2 * (gap / 2), from = gap / 2 - to, total = bytes + gap / 2;
      uint8_t *actual = noise(total), *expected = memcpy(malloc(total), actual, total);
      td_move(actual + to, actual + from, bytes);
      memmove(expected + to, expected + from, bytes);
      CHECK(memcmp(actual, expected, total) == 0);
      free(actual);
      free(expected);
    }
  }
}

static void spreads_and_mirrors_at_every_alignment(void) {
  for (size_t width = 1; width <= 8; width *= 2) {
    for (size_t bytes = width; bytes < 4400; bytes += width * (1 + bytes / 100)) {
      for (size_t skip = 0; skip < 16; skip++) {
        uint8_t *from = noise(bytes), *block = calloc(skip + bytes, 1), *to = block + skip;
        td_spread_element(to, bytes, from, width);
        for (size_t i = 0; i < bytes; i++) CHECK(to[i] == from[i % width]);
        if (bytes >= 16) {
          td_mirror_runs(&(td_runs){.to = to, .from = from, .count = 1, .bytes = bytes}, width);
          for (size_t i = 0; i < bytes; i += width) {
            CHECK(memcmp(to + i, from + bytes - width - i, width) == 0);
          }
        }
        for (size_t i = 0; i < skip; i++) CHECK(block[i] == 0);
        free(from);
        free(block);
      }
    }
  }
}

// Pads into a new block and within the old one, and discards `from`.
static void check_pad(td_view from, td_shape shape, const uint32_t *before, td_pad_mode mode) {
  td_block blocks[2];
  td_view to = noise_view(&blocks[0], shape, from.dtype);
  uint64_t bits = UINT64_C(0x0102030405060708) >> (64 - 8 * td_dtype_width(from.dtype));
  td_kernel_pad(&to, &from, before, mode, bits);
  for (size_t i = 0; i < td_shape_numel(&shape); i++) {
    int64_t place[RANK];
    place_of(&shape, i, place);
    bool fills = false;
    for (int d = 0; d < RANK; d++) {
      place[d] -= before[d];
      if (place[d] >= 0 && place[d] < from.shape.size[d]) continue;
      fills = mode == TD_FILL || from.shape.size[d] == 0;
      if (!fills) place[d] = td_border_source(mode, place[d], from.shape.size[d]);
    }
    CHECK(holds(&to, i, fills ? (const uint8_t *)&bits : element_at(&from, place)));
  }

  td_view small = with_room(&blocks[1], &from, td_view_bytes(&to)), grown = to;
  grown.block = small.block;
  td_kernel_pad(&grown, &small, before, mode, bits);
  CHECK(memcmp(td_view_data(&grown), td_view_data(&to), td_view_bytes(&to)) == 0);
  discard(&from), discard(&to), discard(&small);
}

static void pads_in_every_mode_apart_and_in_place(void) {
  for (int trial = 0; trial < TRIALS; trial++) {
    td_pad_mode mode = (td_pad_mode)below(TD_CIRCULAR + 1);
    td_block block;
    td_view from = noise_view(&block, random_shape(), one_of_each_width[below(4)]);
    td_shape shape = from.shape;
    uint32_t before[RANK] = {0};
    for (int d = (int)below(RANK); d < RANK; d += 1 + (int)below(2)) {
      uint32_t limit = TD_MIN(shape.size[d], 24U) + (mode == TD_REFLECT ? 0 : 1);
      before[d] = below(limit);
      shape.size[d] += before[d] + below(limit);
    }
    check_pad(from, shape, before, mode);
  }
}

// Every row length across the change from shuffles to runs, with few rows and with enough for
// aligned groups, several blocks and several chunks.
static void pads_rows_of_every_length(void) {
  for (uint32_t length = 2; length < 5000; length += 1 + length / 280 * 60) {
    for (td_pad_mode mode = TD_FILL; mode <= TD_CIRCULAR; mode++) {
      td_dtype dtype = one_of_each_width[length % 2 ? 0 : below(4)];
      uint32_t rows = below(3) > 0 ? 1 + below(200) : 36000 / length + below(64);
      uint32_t before[RANK] = {0, 0, below(1 + length / 3)}, after = below(2 + length / 3);
      td_block block;
      td_view from = noise_view(&block, (td_shape){RANK, {1, rows, length}}, dtype);
      check_pad(from, (td_shape){RANK, {1, rows, before[2] + length + after}}, before, mode);
    }
  }
}

static void pads_borders_wider_than_the_row(void) {
  static const td_pad_mode modes[] = {TD_FILL, TD_REPLICATE, TD_CIRCULAR};
  for (int trial = 0; trial < 150; trial++) {
    td_block block;
    td_shape shape = {RANK, {1, 1 + below(150), 1 + below(5)}};
    td_view from = noise_view(&block, shape, one_of_each_width[below(4)]);
    uint32_t before[RANK] = {0, 0, below(1U << below(9))};
    shape.size[2] += before[2] + below(1U << below(9));
    check_pad(from, shape, before, modes[trial % 3]);
  }
}

// Takes three bytes of each row in reverse, so that the rows' step decides how many loads a vector
// needs. The input ends with the last byte that is read.
static void shuffles_exactly_its_rows_or_declines(void) {
  int accepted = 0, declined = 0;
  for (int trial = 0; trial < TRIALS; trial++) {
    td_shuffle shuffle = {.rows = 1 + below(1U << below(12)),
                          .to_bytes = 3,
                          .from_bytes = 3,
                          .from_step = 3 + below(1U << below(10)),
                          .source = {2, 1, 0}};
    if (!td_shuffle_prepare(&shuffle, shuffle.rows << below(8), 0)) {
      declined++;
      continue;
    }
    accepted++;
    uint8_t *from = noise((shuffle.rows - 1) * shuffle.from_step + 3),
            *to = noise(shuffle.rows * 3);
    td_shuffle_run(&shuffle, to, from);
    for (size_t i = 0; i < shuffle.rows * 3; i++) {
      CHECK(to[i] == from[i / 3 * shuffle.from_step + 2 - i % 3]);
    }
    td_shuffle_run(&shuffle, from, from);
    CHECK(memcmp(from, to, shuffle.rows * 3) == 0);
    free(from);
    free(to);
  }
  CHECK(accepted > 100 && declined > 100);
}

// Bytes that come from all over their rows need more steps than a shuffle holds.
static void shuffle_declines_too_many_steps(void) {
  td_shuffle shuffle = {.rows = 4096, .to_bytes = 255, .from_bytes = 255, .from_step = 255};
  for (size_t i = 0; i < 255; i++) shuffle.source[i] = (uint16_t)(i * 16 % 255);
  CHECK(!td_shuffle_prepare(&shuffle, shuffle.rows, 0));
}

// Sides lie on and around a square and a tile. Output rows lie at steps that do and do not take the
// buffer, and start anywhere in a cache line.
static void transposes_every_width_and_writes_nothing_else(void) {
  static const uint32_t sides[] = {1, 2, 3, 4, 8, 15, 16, 17, 32, 33, 63, 64, 65, 130, 256, 300};
  for (int trial = 0; trial < 600; trial++) {
    td_dtype dtype = one_of_each_width[trial % 4];
    uint32_t width = (uint32_t)td_dtype_width(dtype), rows = sides[below(15)];
    uint32_t columns = sides[below(16)], first_row = below(64), first_column = below(64);
    uint32_t length = trial / 4 % 2 ? 3072 / width + below(2) : first_column + columns;
    td_block blocks[3];
    td_view from = noise_view(&blocks[0], (td_shape){2, {first_row + rows, columns}}, dtype);
    from.stride[0] = 1;
    from.stride[1] = first_row + rows;
    td_view_narrow(&from, 0, first_row, rows);
    td_view whole = noise_view(&blocks[1], (td_shape){2, {rows, length}}, dtype), to = whole;
    td_view expected = with_room(&blocks[2], &whole, 0);
    for (size_t r = 0; r < rows; r++) {
      for (size_t c = 0; c < columns; c++) {
        memcpy(td_view_data(&expected) + (r * length + first_column + c) * width,
               td_view_data(&from) + (c * from.stride[1] + r) * width, width);
      }
    }
    td_view_narrow(&to, 1, first_column, columns);
    td_kernel_copy(&to, &from);
    CHECK(memcmp(td_view_data(&whole), td_view_data(&expected), td_view_bytes(&whole)) == 0);
    discard(&from), discard(&whole), discard(&expected);
  }
}

static void copies_windows_transposes_and_repeats(void) {
  for (int trial = 0; trial < TRIALS; trial++) {
    td_block blocks[2];
    td_view from = noise_view(&blocks[0], random_shape(), one_of_each_width[below(4)]);
    int d = (int)below(RANK);
    uint32_t start = below(from.shape.size[d]);
    td_view_narrow(&from, d, start, 1 + below(from.shape.size[d] - start));
    bool is_window = trial % 3 == 0;
    if (trial % 3 == 1) {
      td_view before = from;
      from.shape.size[1] = before.shape.size[2], from.stride[1] = before.stride[2];
      from.shape.size[2] = before.shape.size[1], from.stride[2] = before.stride[1];
    } else if (!is_window) {
      from.stride[below(RANK)] = 0;
    }
    td_view to = noise_view(&blocks[1], from.shape, from.dtype);
    td_kernel_copy(&to, &from);
    for (size_t i = 0; i < td_shape_numel(&to.shape); i++) {
      int64_t place[RANK];
      place_of(&to.shape, i, place);
      CHECK(holds(&to, i, element_at(&from, place)));
    }
    if (is_window) {
      td_view packed = to;
      packed.block = from.block;
      td_kernel_copy(&packed, &from);
      CHECK(memcmp(td_view_data(&packed), td_view_data(&to), td_view_bytes(&to)) == 0);
    }
    discard(&from), discard(&to);
  }
}

static void rotates_along_any_dimension(void) {
  for (int trial = 0; trial < TRIALS; trial++) {
    td_block blocks[2];
    td_view from = noise_view(&blocks[0], random_shape(), one_of_each_width[below(4)]);
    td_view rolled = with_room(&blocks[1], &from, 0);
    int d = (int)below(RANK);
    uint32_t first = below(from.shape.size[d]);
    td_kernel_rotate(&rolled, d, first);
    for (size_t i = 0; i < td_shape_numel(&from.shape); i++) {
      int64_t place[RANK];
      place_of(&from.shape, i, place);
      place[d] = (place[d] + first) % from.shape.size[d];
      CHECK(holds(&rolled, i, element_at(&from, place)));
    }
    discard(&from), discard(&rolled);
  }
}

// Floats mostly within int32's range, so that the direct conversions run, and also give up.
static void tame(const td_view *view) {
  float *values = (float *)td_view_data(view);
  for (size_t i = 0; i < view->shape.size[0]; i++) {
    if (below(100) > 0) values[i] = (float)below(4000) / 4 - 500;
  }
}

// A signalling NaN stays a NaN on every path, but only one through float64 makes it a quiet one.
static void quieten_bfloat16(const td_view *view) {
  uint16_t *values = (uint16_t *)td_view_data(view);
  for (size_t i = 0; i < view->shape.size[0]; i++) {
    if ((values[i] & 0x7FFF) > 0x7F80) values[i] |= 0x40;
  }
}

static void casts_runs_as_it_casts_single_values(void) {
  for (int pair = 0; pair < TD_OBJECT * TD_OBJECT * 4; pair++) {
    td_dtype source = (td_dtype)(pair % TD_OBJECT),
             target = (td_dtype)(pair / TD_OBJECT % TD_OBJECT);
    if (source == target) continue;
    td_block blocks[3];
    td_view from = noise_view(&blocks[0], (td_shape){1, {1 + below(1200)}}, source);
    td_view to = noise_view(&blocks[1], from.shape, target);
    if (source == TD_FLOAT32) tame(&from);
    if (source == TD_BFLOAT16) quieten_bfloat16(&from);
    td_kernel_cast(&to, &from);
    for (size_t i = 0; i < from.shape.size[0]; i++) {
      td_scalar value = td_kernel_decode(td_view_data(&from) + i * td_dtype_width(source), source);
      uint64_t bits = td_kernel_encode(value, target);
      CHECK(holds(&to, i, &bits));
    }
    td_view before = with_room(&blocks[2], &from, td_view_bytes(&to)), after = before;
    after.dtype = target;
    td_kernel_cast(&after, &before);
    CHECK(memcmp(td_view_data(&after), td_view_data(&to), td_view_bytes(&to)) == 0);
    discard(&from), discard(&to), discard(&before);
  }
}

int main(void) {
  RUN(moves_match_memmove_at_every_overlap);
  RUN(spreads_and_mirrors_at_every_alignment);
  RUN(pads_in_every_mode_apart_and_in_place);
  RUN(pads_rows_of_every_length);
  RUN(pads_borders_wider_than_the_row);
  RUN(shuffles_exactly_its_rows_or_declines);
  RUN(shuffle_declines_too_many_steps);
  RUN(transposes_every_width_and_writes_nothing_else);
  RUN(copies_windows_transposes_and_repeats);
  RUN(rotates_along_any_dimension);
  RUN(casts_runs_as_it_casts_single_values);
}
