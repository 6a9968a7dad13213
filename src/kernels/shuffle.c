#include "kernels/shuffle.h"

#include "memory/view.h"

enum { GROUP_BYTES = 512, CHUNK_BYTES = 8192 };

// Adds a step for as many of `left` output bytes as one load can supply, and says how many.
static size_t add_step(td_shuffle *s, size_t to, const int16_t *source, size_t left,
                       uint64_t pattern) {
  int low = INT16_MAX, high = 0;
  size_t length = 0;
  for (; length < TD_MIN(left, (size_t)16); length++) {
    int at = source[length];
    if (at == TD_SHUFFLE_FILL) continue;
    if (TD_MAX(high, at) - TD_MIN(low, at) >= 16) break;
    low = TD_MIN(low, at);
    high = TD_MAX(high, at);
  }
  td_shuffle_step *step = &s->steps[s->count++];
  *step = (td_shuffle_step){.to = to, .from = (size_t)TD_MIN(low, high)};
  uint8_t *order = (uint8_t *)&step->order, *fill = (uint8_t *)&step->fill;
  for (size_t i = 0; i < length; i++) {
    bool fills = source[i] == TD_SHUFFLE_FILL;
    order[i] = (uint8_t)(fills ? 16 : source[i] - low);
    fill[i] = (uint8_t)(fills ? pattern >> (to + i) % 8 * 8 : 0);
  }
  return length;
}

TD_OUTLINE bool td_shuffle_plan(td_shuffle *s, uint64_t pattern) {
  size_t widest = TD_MAX(s->to_bytes, s->from_step), narrowest = TD_MIN(s->to_bytes, s->from_step);
  if (s->from_bytes > s->from_step || widest > GROUP_BYTES) return false;
  // Rows that fit a vector share one step. Others go in groups large enough that few steps are
  // partial, and that an overrun reaches only the next group.
  s->margin = (narrowest + 15) / narrowest;
  s->group = widest <= 16 ? 16 / widest : TD_MAX(128 / widest, s->margin);
  if (s->group * widest > GROUP_BYTES) return false;

  int16_t source[GROUP_BYTES];
  size_t total = 0;
  for (size_t row = 0; row < s->group; row++) {
    for (size_t i = 0; i < s->to_bytes; i++) {
      int at = s->source[i];
      source[total++] = (int16_t)(at == TD_SHUFFLE_FILL ? at : at + (int)(row * s->from_step));
    }
  }
  s->count = 0;
  for (size_t done = 0; done < total;) {
    if (s->count == TD_SHUFFLE_STEPS) return false;
    done += add_step(s, done, source + done, total - done, pattern);
  }
  return true;
}

TD_INLINE void run_step(const td_shuffle_step *step, uint8_t *to, const uint8_t *from) {
  td_store(to + step->to, td_swizzle(td_load(from + step->from), step->order) | step->fill);
}

// Reads and writes up to 15 bytes past the last group. Each step mends the overrun of the last.
TD_OUTLINE static void run_groups(const td_shuffle *s, uint8_t *to, const uint8_t *from,
                                  size_t groups) {
  const td_shuffle_step *end = s->steps + s->count;
  size_t to_step = s->group * s->to_bytes, from_step = s->group * s->from_step;
  if (s->count == 1) {
    td_shuffle_step only = {.order = s->steps->order, .fill = s->steps->fill};
    from += s->steps->from;
#pragma GCC unroll 4
    for (; groups > 0; groups--, to += to_step, from += from_step) run_step(&only, to, from);
    return;
  }
  // Three stretches of groups advance together, so that loading a step serves three stores.
  size_t each = groups / 3, to_gap = each * to_step, from_gap = each * from_step;
  if (each > 1) {
    td_vector second = {0}, third = {0};
    for (size_t left = each; left > 0; left--, to += to_step, from += from_step) {
      // A stretch's last group overruns the start of the next, which is put back below.
      if (left == 1) second = td_load(to + to_step), third = td_load(to + to_step + to_gap);
      for (const td_shuffle_step *next = s->steps; next < end; next++) {
        td_shuffle_step step = *next;
        run_step(&step, to, from);
        run_step(&step, to + to_gap, from + from_gap);
        run_step(&step, to + 2 * to_gap, from + 2 * from_gap);
      }
    }
    td_store(to, second);
    td_store(to + to_gap, third);
    to += 2 * to_gap;
    from += 2 * from_gap;
    groups -= 3 * each;
  }
  for (; groups > 0; groups--, to += to_step, from += from_step) {
    for (const td_shuffle_step *step = s->steps; step < end; step++) run_step(step, to, from);
  }
}

static size_t input_bytes(const td_shuffle *s, size_t rows) {
  return (rows - 1) * s->from_step + s->from_bytes;
}

// For sides that do not overlap. The last rows pass through buffers, which take the overrun.
static void run_apart(const td_shuffle *s, uint8_t *to, const uint8_t *from, size_t rows) {
  size_t groups = (rows - TD_MIN(rows, s->margin)) / s->group, done = groups * s->group;
  run_groups(s, to, from, groups);
  uint8_t input[2 * GROUP_BYTES + 16], output[sizeof input];
  td_move(input, from + done * s->from_step, input_bytes(s, rows - done));
  run_groups(s, output, input, (rows - done + s->group - 1) / s->group);
  td_move(to + done * s->to_bytes, output, (rows - done) * s->to_bytes);
}

static bool overlaps(const td_shuffle *s, const uint8_t *to, const uint8_t *from, size_t rows) {
  return (uintptr_t)to - (uintptr_t)from < input_bytes(s, rows) ||
         (uintptr_t)from - (uintptr_t)to < rows * s->to_bytes;
}

TD_OUTLINE void td_shuffle_rows(const td_shuffle *s, uint8_t *to, const uint8_t *from,
                                size_t rows) {
  // Within one block, chunks go in the order that overwrites only input already read.
  size_t chunk = overlaps(s, to, from, rows) ? CHUNK_BYTES / s->from_step : rows;
  bool moves_up = (uintptr_t)to > (uintptr_t)from || s->to_bytes > s->from_step;
  uint8_t copy[CHUNK_BYTES];
  for (size_t done = 0; done < rows; done += chunk) {
    size_t count = TD_MIN(rows - done, chunk), first = moves_up ? rows - done - count : done;
    uint8_t *output = to + first * s->to_bytes;
    const uint8_t *input = from + first * s->from_step;
    if (overlaps(s, output, input, count)) {
      td_move(copy, input, input_bytes(s, count));
      input = copy;
    }
    run_apart(s, output, input, count);
  }
}
