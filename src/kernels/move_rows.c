#include "kernels/move_rows.h"

#include "kernels/kernels.h"
#include "kernels/runs.h"

static size_t row_bytes_of(const td_row_groups *rows) {
  return rows->row_length * td_dtype_width(rows->dtype);
}

// Copies each of `count` rows, from row `first` on, to `copies` places in a row from `place` on.
static void spread_rows(const td_row_groups *rows, size_t place, size_t first, size_t count,
                        size_t copies) {
  td_shape shape = {3, {(uint32_t)count, (uint32_t)copies, (uint32_t)rows->row_length}};
  td_block block;
  td_view to = td_view_over(&block, rows->data, &shape, rows->dtype), from = to;
  to.offset = place * rows->row_length;
  from.offset = first * rows->row_length;
  from.stride[0] = (uint32_t)rows->row_length;
  from.stride[1] = 0;
  td_kernel_copy(&to, &from);
}

// Each turn takes the upper rows whose copies all land past the rows that are left, so it is an
// ordinary copy. At least half of the rows go in each.
void td_kernel_stretch_rows(const td_row_groups *rows) {
  size_t copies = rows->new_count / rows->old_count;
  if (copies == 1) return;
  for (size_t left = rows->groups * rows->old_count, first; left > 1; left = first) {
    first = (left - 1) / copies + 1;
    spread_rows(rows, first * copies, first, left - first, copies);
  }
  spread_rows(rows, 1, 0, 1, copies - 1);
}

void td_kernel_skip_rows(const td_row_groups *rows, const uint32_t *kept_before) {
  size_t bytes = row_bytes_of(rows), gaps = rows->old_count - rows->new_count;
  for (size_t group = 0; group < rows->groups; group++) {
    uint8_t *to = rows->data + group * rows->new_count * bytes;
    const uint8_t *from = rows->data + group * rows->old_count * bytes;
    for (size_t gap = 0, start = 0, end; gap <= gaps; gap++, start = end) {
      end = gap < gaps ? kept_before[gap] : rows->new_count;
      bool is_in_place = group == 0 && gap == 0;
      if (is_in_place) continue;
      td_move(to + start * bytes, from + (start + gap) * bytes, (end - start) * bytes);
    }
  }
}

// The rows that move down go from the first on, and then those that move up from the last on. As
// the rows keep their order, neither pass overwrites one that is still to be read.
void td_kernel_take_sorted_rows(const td_row_groups *rows, const uint32_t *table) {
  size_t bytes = row_bytes_of(rows);
  for (size_t group = 0; group < rows->groups; group++) {
    for (size_t j = 0; j < rows->new_count; j++) {
      size_t to = group * rows->new_count + j, from = group * rows->old_count + table[j];
      if (to < from) td_move(rows->data + to * bytes, rows->data + from * bytes, bytes);
    }
  }
  for (size_t group = rows->groups; group-- > 0;) {
    for (size_t j = rows->new_count; j-- > 0;) {
      size_t to = group * rows->new_count + j, from = group * rows->old_count + table[j];
      if (to > from) td_move(rows->data + to * bytes, rows->data + from * bytes, bytes);
    }
  }
}

// ---- Rows in any order ----

typedef enum { IS_TAKEN = 1, IS_WRITTEN = 2 } mark;

static bool has_mark(const uint8_t *marks, size_t row, mark which) {
  return marks[row / 4] >> row % 4 * 2 & which;
}

static void set_mark(uint8_t *marks, size_t row, mark which) {
  marks[row / 4] |= (uint8_t)(which << row % 4 * 2);
}

static void clear_written(uint8_t *marks, size_t count) {
  for (size_t i = 0; i < td_mark_bytes(count); i++) marks[i] &= IS_TAKEN * 0x55;
}

bool td_kernel_mark_rows(uint8_t *marks, size_t old_count, const uint32_t *table, size_t count) {
  memset(marks, 0, td_mark_bytes(old_count));
  for (size_t j = 0; j < count; j++) {
    if (has_mark(marks, table[j], IS_TAKEN)) return false;
    set_mark(marks, table[j], IS_TAKEN);
  }
  return true;
}

// The row at `start` waits in a buffer while the others of its cycle move up, a piece at a time.
static void turn_cycle(uint8_t *data, size_t bytes, const uint32_t *table, size_t start) {
  uint8_t buffer[8192];
  for (size_t done = 0, piece; done < bytes; done += piece, data += piece) {
    piece = TD_MIN(bytes - done, sizeof buffer);
    td_move(buffer, data + start * bytes, piece);
    size_t j = start;
    for (; table[j] != start; j = table[j]) {
      td_move(data + j * bytes, data + table[j] * bytes, piece);
    }
    td_move(data + j * bytes, buffer, piece);
  }
}

// A row that nothing takes can be overwritten at once. That frees the row that it was given, and so
// on along a chain. The rows that no chain reaches form cycles.
static void permute_group(uint8_t *data, size_t bytes, const uint32_t *table, size_t count,
                          uint8_t *marks) {
  clear_written(marks, count);
  for (size_t start = 0; start < count; start++) {
    if (has_mark(marks, start, IS_TAKEN)) continue;
    for (size_t j = start; j < count; j = table[j]) {
      td_move(data + j * bytes, data + table[j] * bytes, bytes);
      set_mark(marks, j, IS_WRITTEN);
    }
  }
  for (size_t start = 0; start < count; start++) {
    if (has_mark(marks, start, IS_WRITTEN) || table[start] == start) continue;
    turn_cycle(data, bytes, table, start);
    for (size_t j = table[start]; j != start; j = table[j]) set_mark(marks, j, IS_WRITTEN);
  }
}

void td_kernel_take_distinct_rows(const td_row_groups *rows, const uint32_t *table,
                                  uint8_t *marks) {
  size_t bytes = row_bytes_of(rows);
  for (size_t group = 0; group < rows->groups; group++) {
    uint8_t *to = rows->data + group * rows->new_count * bytes;
    uint8_t *from = rows->data + group * rows->old_count * bytes;
    permute_group(from, bytes, table, rows->new_count, marks);
    if (to != from) td_move(to, from, rows->new_count * bytes);
  }
}
