// Finding the first k elements of each line in sorted order, which for a sort is all of them.
//
// The first k so far are held in order, and the last of them is the bar that a later element must
// beat. For a small k, one that does is put straight into its place. For a large k, such elements
// are collected until there are k more, and then all are sorted. That takes O(n log k) on any
// input.
#include "kernels/along.h"
#include "kernels/float_vectors.h"
#include "kernels/lines.h"

// A sanitized build may fail to unroll a loop, which is right all the same.
#pragma clang diagnostic ignored "-Wpass-failed"

enum { MOST_TO_INSERT = 64 };

#define SIGN_BIT ((uint64_t)1 << 63)

// An integer that is in the order of the numbers, with NaN the greatest and -0 equal to 0.
static uint64_t ascending_key(const void *values, td_dtype dtype, size_t i) {
  if (dtype == TD_UINT64) return ((const uint64_t *)values)[i];
  if (dtype == TD_INT64) return ((const uint64_t *)values)[i] ^ SIGN_BIT;
  double value = dtype == TD_FLOAT32 ? ((const float *)values)[i] : ((const double *)values)[i];
  if (__builtin_isnan(value)) return UINT64_MAX;
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits & SIGN_BIT ? -bits : bits ^ SIGN_BIT;
}

static double real_of_key(uint64_t key) {
  uint64_t bits = key & SIGN_BIT ? key ^ SIGN_BIT : -key;
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

// There is no branch on the keys, since the processor would guess it wrong half of the time.
TD_INLINE td_ranked take_first(const td_ranked **left, const td_ranked **right) {
  bool takes_right = (*right)->key < (*left)->key;
  const td_ranked *taken = takes_right ? *right : *left;
  *right += takes_right;
  *left += !takes_right;
  return *taken;
}

// The same from the ends of the two runs.
TD_INLINE td_ranked take_last(const td_ranked **left_end, const td_ranked **right_end) {
  bool takes_left = (*right_end)[-1].key < (*left_end)[-1].key;
  const td_ranked *taken_end = takes_left ? *left_end : *right_end;
  *left_end -= takes_left;
  *right_end -= !takes_left;
  return taken_end[-1];
}

// Merges the sorted runs [left, middle) and [middle, end). Ties go to the left.
static void merge(td_ranked *to, const td_ranked *left, const td_ranked *middle,
                  const td_ranked *end) {
  const td_ranked *right = middle;
  // Each step must wait for the one before, so both ends are worked on at once while neither run
  // can be used up.
  td_ranked *to_end = to + (end - left);
  for (ptrdiff_t steps = TD_MIN(middle - left, end - right); steps > 0; steps--) {
    *to++ = take_first(&left, &right);
    *--to_end = take_last(&middle, &end);
  }
  while (left < middle && right < end) *to++ = take_first(&left, &right);
  while (left < middle) *to++ = *left++;
  while (right < end) *to++ = *right++;
}

typedef struct {
  td_ranked *held, *spare; // a merge goes from one to the other, and then they swap
  size_t count;
} candidates;

// A stable sort, after which only the first `k` are held.
TD_OUTLINE static void keep_first(candidates *c, size_t k) {
  size_t count = c->count;
  for (size_t run = 1; run < count; run *= 2) {
    td_ranked *from = c->held, *to = c->spare;
    for (size_t start = 0; start < count; start += 2 * run) {
      merge(to + start, from + start, from + TD_MIN(start + run, count),
            from + TD_MIN(start + 2 * run, count));
    }
    c->held = to;
    c->spare = from;
  }
  c->count = k;
}

// Keeps the candidates in order. If there are `k` already, the last one drops out.
static void insert(candidates *c, size_t k, td_ranked newcomer) {
  if (c->count < k) c->count++;
  td_ranked *first = c->held, *place = first + c->count - 1;
  for (; place > first && newcomer.key < place[-1].key; place--) *place = place[-1];
  *place = newcomer;
}

// The first place from `i` on where `sign` times the value is NaN or above `bar`; else `count` or
// more.
TD_OUTLINE static size_t skip_floats(const float *values, size_t i, size_t count, float sign,
                                     float bar) {
  for (; i < count; i += 16) {
    td_ints4 loses[4];
#pragma clang loop unroll(full)
    for (size_t v = 0; v < 4; v++) loses[v] = td_load4_past_end(values + i + 4 * v) * sign <= bar;
    if (td_all4(loses[0] & loses[1] & loses[2] & loses[3])) continue;
    unsigned losers = 0;
#pragma clang loop unroll(full)
    for (size_t v = 0; v < 4; v++) losers |= td_lane_bits4(loses[v]) << 4 * v;
    return i + (size_t)__builtin_ctz(~losers);
  }
  return i;
}

// The first place from `i` on whose key may be below `bar`; else `count` or more. A key is the
// ascending one with the bits of `flip` flipped.
TD_OUTLINE static size_t skip_to_contender(const void *values, td_dtype dtype, size_t i,
                                           size_t count, uint64_t flip, uint64_t bar) {
  if (td_dtype_is_float(dtype)) {
    double sign = flip ? 1 : -1, real_bar = sign * real_of_key(bar ^ flip);
    if (dtype == TD_FLOAT32) return skip_floats(values, i, count, (float)sign, (float)real_bar);
    while (i < count && ((const double *)values)[i] * sign <= real_bar) i++;
  } else {
    if (dtype == TD_INT64) flip ^= SIGN_BIT;
    while (i < count && (((const uint64_t *)values)[i] ^ flip) >= bar) i++;
  }
  return i;
}

TD_COMPACT void td_kernel_rank(const td_view *indices, const td_view *from, int dim,
                               const td_ranking *how) {
  size_t k = td_line_length(&indices->shape, dim), length = td_line_length(&from->shape, dim);
  bool is_k_small = k <= MOST_TO_INSERT;
  td_dtype dtype = td_dtype_to_compare(from->dtype);
  uint64_t key_flip = how->descending ? UINT64_MAX : 0;
  td_chunk_buffer buffer;
  td_chunk_buffer_clear(&buffer);
  for (size_t line = 0, lines = td_line_count(&indices->shape, dim); line < lines; line++) {
    td_run source = td_line(from, dim, line), result = td_line(indices, dim, line);
    candidates c = {how->scratch, how->scratch + how->room, 0};
    bool has_bar = false;
    size_t most = td_run_is_packed(source, dtype) ? length : TD_CHUNK;
    for (size_t start = 0; start < length; start += most) {
      size_t count = TD_MIN(length - start, most);
      const void *values = td_chunk_read(td_run_from(source, start), count, dtype, &buffer);
      for (size_t i = 0; i < count; i++) {
        if (has_bar) i = skip_to_contender(values, dtype, i, count, key_flip, c.held[k - 1].key);
        if (i >= count) break;
        if (how->flags && !how->flags[start + i]) continue;
        uint64_t key = ascending_key(values, dtype, i) ^ key_flip;
        if (has_bar && key >= c.held[k - 1].key) continue;
        td_ranked newcomer = {key, (uint32_t)(start + i)};
        if (is_k_small) {
          insert(&c, k, newcomer);
        } else {
          c.held[c.count++] = newcomer;
          if (c.count < how->room) continue;
          keep_first(&c, k);
        }
        has_bar = c.count == k;
      }
    }
    if (c.count > k) keep_first(&c, k);
    for (size_t i = 0; i < k; i++) *(int64_t *)td_run_from(result, i).data = c.held[i].index;
  }
}
