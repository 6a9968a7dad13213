// Finding where the greatest or the least term lies. The search is always for the greatest: for the
// least, floats change their sign and integers have their bits flipped.
#include "kernels/float_vectors.h"
#include "kernels/reduce.h"

enum { GROUP = 16 };

// Whether `sign` times each of a group of values is at most `best`. It is false for a NaN.
TD_INLINE bool none_beats(const float *group, float sign, float best) {
  td_ints4 loses = {-1, -1, -1, -1};
#pragma clang loop unroll(full)
  for (int i = 0; i < GROUP; i += 4) loses &= td_load4(group + i) * sign <= best;
  return td_all4(loses);
}

// One chunk of one result's terms.
typedef struct {
  const uint8_t *flags; // or NULL
  size_t first, count;
  int64_t *index;
} search;

// `dtype` is float32 or float64.
static void search_reals(search s, const void *values, td_dtype dtype, float sign,
                         double *best_so_far) {
  double best = *best_so_far;
  int64_t index = *s.index;
  for (size_t i = 0; i < s.count;) {
    // A new best term is rare in a long run, so most groups are ruled out whole.
    while (dtype == TD_FLOAT32 && index >= 0 && i + GROUP <= s.count &&
           none_beats((const float *)values + i, sign, (float)best)) {
      i += GROUP;
    }
    for (size_t end = TD_MIN(i + GROUP, s.count); i < end; i++) {
      double x =
          sign * (dtype == TD_FLOAT32 ? ((const float *)values)[i] : ((const double *)values)[i]);
      if (s.flags && !s.flags[i]) continue;
      if (index >= 0 && (x <= best || __builtin_isnan(best))) continue;
      best = x;
      index = (int64_t)(s.first + i);
    }
  }
  *best_so_far = best;
  *s.index = index;
}

// Flipping the bits of `flip` in each value gives a signed number in the order that is wanted.
static void search_integers(search s, const int64_t *values, int64_t flip, int64_t *best_so_far) {
  int64_t best = *best_so_far, index = *s.index;
  for (size_t i = 0; i < s.count; i++) {
    int64_t x = values[i] ^ flip;
    if ((x <= best && index >= 0) || (s.flags && !s.flags[i])) continue;
    best = x;
    index = (int64_t)(s.first + i);
  }
  *best_so_far = best;
  *s.index = index;
}

static void search_chunk(td_totals *totals, bool finds_least, const td_terms *terms, size_t result,
                         size_t term, size_t count) {
  td_chunk_buffer flags, converted;
  const td_grid *grid = &terms->values;
  search s = {NULL, terms->first_term + term, count, &totals->values.integer[result]};
  if (terms->mask.data) {
    s.flags = td_grid_read(&terms->mask, TD_TERMS, result, term, count, TD_BOOL, &flags);
  }
  td_dtype dtype = td_dtype_to_compare(grid->dtype);
  const void *values = td_grid_read(grid, TD_TERMS, result, term, count, dtype, &converted);
  if (td_dtype_is_float(dtype)) {
    search_reals(s, values, dtype, finds_least ? -1 : 1, &totals->operands.real[result]);
  } else {
    int64_t flip = (grid->dtype == TD_UINT64 ? INT64_MIN : 0) ^ (finds_least ? -1 : 0);
    search_integers(s, values, flip, &totals->operands.integer[result]);
  }
}

TD_OUTLINE void td_kernel_find_extreme(td_totals *totals, bool finds_least, const td_terms *terms) {
  // Where results lie side by side, each takes a few terms in turn, so that all stay in the cache.
  size_t length = terms->size[TD_TERMS], turn = terms->inner == TD_RESULTS ? 32 : length;
  for (size_t start = 0, end; start < length; start = end) {
    end = start + TD_MIN(length - start, turn);
    for (size_t result = 0; result < terms->size[TD_RESULTS]; result++) {
      for (size_t term = start, count; term < end; term += count) {
        count = TD_MIN(end - term, (size_t)TD_CHUNK);
        search_chunk(totals, finds_least, terms, result, term, count);
      }
    }
  }
}
