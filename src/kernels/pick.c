// Kernels whose source depends on data: a condition, or an index.
#include "kernels/kernels.h"
#include "kernels/loop.h"
#include "kernels/runs.h"

enum { TO, CONDITION, YES, NO };

TD_INLINE void select_elements(const td_loop *loop, size_t width) {
  uint8_t *to = loop->data[TO];
  const uint8_t *condition = loop->data[CONDITION], *yes = loop->data[YES], *no = loop->data[NO];
  size_t to_step = loop->step[TO][0], condition_step = loop->step[CONDITION][0];
  size_t yes_step = loop->step[YES][0], no_step = loop->step[NO][0];
  for (size_t i = 0, count = loop->size[0]; i < count; i++) {
    uint64_t element;
    memcpy(&element, condition[i * condition_step] ? yes + i * yes_step : no + i * no_step, width);
    memcpy(to + i * to_step, &element, width);
  }
}

static bool is_run(const td_loop *loop, int view, size_t width) {
  return loop->step[view][0] == width || loop->step[view][0] == 0;
}

static void select_row(const td_loop *loop, size_t width) {
  int side = *loop->data[CONDITION] ? YES : NO;
  size_t bytes = loop->size[0] * width;
  if (loop->step[side][0] == 0) {
    td_spread_element(loop->data[TO], bytes, loop->data[side], width);
  } else if (loop->data[TO] != loop->data[side]) {
    td_move(loop->data[TO], loop->data[side], bytes);
  }
}

void td_kernel_select(const td_view *to, const td_view *condition, const td_view *yes,
                      const td_view *no) {
  td_loop loop;
  if (!td_loop_begin(&loop, (const td_view *[]){to, condition, yes, no}, 4)) return;
  size_t width = td_dtype_width(to->dtype);
  bool by_rows = loop.step[CONDITION][0] == 0 && loop.step[TO][0] == width &&
                 is_run(&loop, YES, width) && is_run(&loop, NO, width);
  do {
    if (by_rows) {
      select_row(&loop, width);
      continue;
    }
#define SELECT(WIDTH) select_elements(&loop, WIDTH)
    TD_FOR_WIDTH(width, SELECT)
#undef SELECT
  } while (td_loop_next(&loop, 1));
}

size_t td_kernel_count_true(const uint8_t *flags, size_t count) {
  size_t total = 0, i = 0;
  for (; i + 16 <= count; i += 16) {
    td_vector64 ones = (td_vector64)((td_vector)(td_load(flags + i) != 0) & 1);
    total += (size_t)__builtin_popcountll(ones[0] | ones[1] << 1);
  }
  for (; i < count; i++) total += flags[i] != 0;
  return total;
}

enum { FROM = 1, INDEX };

// Along dimension `d` of the loop, moves `bytes` for each index: an element at 0, else a row.
TD_INLINE void gather_along(const td_loop *loop, int d, size_t jump, size_t bytes) {
  uint8_t *to = loop->data[TO];
  const uint8_t *from = loop->data[FROM], *index = loop->data[INDEX];
  size_t to_step = loop->step[TO][d], from_step = loop->step[FROM][d];
  size_t index_step = loop->step[INDEX][d];
  for (size_t i = 0, count = loop->size[d]; i < count; i++) {
    uint32_t at;
    memcpy(&at, index + i * index_step, sizeof at);
    const uint8_t *source = from + i * from_step + at * jump;
    if (d == 0) {
      memcpy(to + i * to_step, source, bytes);
    } else {
      td_move(to + i * to_step, source, bytes);
    }
  }
}

void td_kernel_gather(const td_view *to, const td_view *from, const td_view *index, size_t stride) {
  td_loop loop;
  if (!td_loop_begin(&loop, (const td_view *[]){to, from, index}, 3)) return;
  size_t width = td_dtype_width(to->dtype), jump = stride * width;
  bool by_rows = loop.step[INDEX][0] == 0 && loop.step[TO][0] == width && //
                 loop.step[FROM][0] == width;
  do {
    if (by_rows) {
      gather_along(&loop, 1, jump, loop.size[0] * width);
      continue;
    }
#define GATHER(WIDTH) gather_along(&loop, 0, jump, WIDTH)
    TD_FOR_WIDTH(width, GATHER)
#undef GATHER
  } while (td_loop_next(&loop, by_rows ? 2 : 1));
}

bool td_kernel_copy_indices(uint32_t *to, const void *values, td_dtype dtype, size_t count,
                            uint64_t limit) {
  if (dtype != TD_INT32 && dtype != TD_INT64) return false;
  for (size_t i = 0; i < count; i++) {
    int64_t index = dtype == TD_INT32 ? ((const int32_t *)values)[i] : ((const int64_t *)values)[i];
    if ((uint64_t)index >= limit) return false;
    to[i] = (uint32_t)index;
  }
  return true;
}
