#include "ops/statistics.h"

#include "kernels/elementary.h"

#define INFINITE __builtin_inf()

td_dtype td_reduced_dtype(td_reduction which, td_dtype dtype) {
  if (td_gives_indices(which)) return TD_INT64;
  if (which == TD_REDUCE_ALL || which == TD_REDUCE_ANY) return TD_BOOL;
  if (which == TD_REDUCE_AMAX || which == TD_REDUCE_AMIN || td_dtype_is_float(dtype)) return dtype;
  if (which != TD_REDUCE_SUM && which != TD_REDUCE_PROD) return TD_FLOAT32;
  // As in torch, integers add up in int64. The dtypes that torch leaves out follow numpy.
  return dtype == TD_UINT16 || dtype == TD_UINT32 || dtype == TD_UINT64 ? TD_UINT64 : TD_INT64;
}

// Makes a fold keep the greatest or the least of its terms, which are values of `dtype`.
static void keep_extreme(td_fold *fold, td_dtype dtype, bool keeps_least) {
  fold->combine = keeps_least ? &td_formula_minimum : &td_formula_maximum;
  if (td_dtype_is_float(dtype)) {
    fold->identity.real = keeps_least ? INFINITE : -INFINITE;
    return;
  }
  bool is_signed = td_dtype_is_signed(dtype);
  uint64_t highest = UINT64_MAX >> (64 - 8 * td_dtype_width(dtype) + is_signed);
  uint64_t lowest = is_signed ? ~highest : 0;
  fold->identity = (td_scalar){TD_UNSIGNED, .natural = keeps_least ? highest : lowest};
}

// Makes a fold start by taking each result's operand from its terms, and then apply `formula`.
static void center_terms(td_fold *fold, const td_formula *formula) {
  fold->steps[0].formula = &td_formula_sub;
  fold->steps[0].takes_operand = true;
  fold->steps[1].formula = formula;
}

// Sums the terms, and divides by their number less `correction`.
static void average(td_tile *tile, const td_fold *sum, double correction) {
  td_totals *totals = &tile->totals;
  td_tile_fold(tile, sum);
  for (size_t i = 0; i < tile->count; i++) {
    double count = (double)(totals->shared_count + totals->counts[i]) - correction;
    totals->values.real[i] /= TD_MAX(count, 0);
  }
}

static void make_totals_operands(td_tile *tile) {
  td_totals *totals = &tile->totals;
  td_cast_run(td_packed_run(totals->operands.bytes, TD_FLOAT64),
              td_packed_run(totals->values.bytes, totals->dtype), tile->count);
}

static void take_roots(td_tile *tile, double degree) {
  for (double *x = tile->totals.values.real, *end = x + tile->count; x < end; x++) {
    *x = degree == 2 ? __builtin_sqrt(*x) : td_pow(*x, 1 / degree);
  }
}

// The squares are of distances from the mean, in float64, so that large close terms do not cancel.
static void variance(td_tile *tile, td_fold *fold, double correction) {
  td_totals *totals = &tile->totals;
  fold->dtype = TD_FLOAT64;
  average(tile, fold, 0);
  make_totals_operands(tile);
  center_terms(fold, NULL);
  if (td_dtype_width(tile->leaf->view.dtype) == 8) {
    // A sum of such wide terms is rounded. Their mean distance from the mean is by how much.
    average(tile, fold, 0);
    for (size_t i = 0; i < tile->count; i++) totals->operands.real[i] += totals->values.real[i];
  }
  center_terms(fold, &td_formula_mul);
  average(tile, fold, correction);
}

// With the greatest term taken from each, no exponential overflows.
static void log_sum_exp(td_tile *tile, td_fold *fold) {
  td_fold maximum = *fold;
  keep_extreme(&maximum, fold->dtype, false);
  td_tile_fold(tile, &maximum);
  make_totals_operands(tile);
  center_terms(fold, &td_formula_exp);
  td_tile_fold(tile, fold);
  for (size_t i = 0; i < tile->count; i++) {
    double greatest = tile->totals.operands.real[i], *total = &tile->totals.values.real[i];
    *total = __builtin_isfinite(greatest) ? greatest + td_log(*total) : greatest;
  }
}

static bool is_safe_in_float32(double sum_of_squares) {
  return sum_of_squares > 0x1p-100 && sum_of_squares != INFINITE;
}

// Sums again, in float64, where the squares of float32 may have overflowed or vanished. The other
// totals are kept, so that no result depends on its neighbours.
static void mend_squares(td_tile *tile, td_fold *fold) {
  double *totals = tile->totals.values.real, *first = tile->totals.operands.real;
  bool are_all_safe = true;
  for (size_t i = 0; i < tile->count; i++) are_all_safe &= is_safe_in_float32(totals[i]);
  if (are_all_safe) return;
  make_totals_operands(tile);
  fold->dtype = TD_FLOAT64;
  td_tile_fold(tile, fold);
  for (size_t i = 0; i < tile->count; i++) {
    if (is_safe_in_float32(first[i])) totals[i] = first[i];
  }
}

static void norm(td_tile *tile, td_fold *fold, double p) {
  bool needs_root = p != 0 && p != 1 && !__builtin_isinf(p);
  fold->takes_truth = p == 0;
  fold->steps[0].formula = p == 2 ? &td_formula_mul : &td_formula_abs;
  if (p == -INFINITE) keep_extreme(fold, fold->dtype, true);
  if (p == INFINITE) fold->combine = &td_formula_maximum;
  if (needs_root && p != 2) {
    fold->dtype = TD_FLOAT64;
    fold->steps[1].formula = &td_formula_pow;
    fold->steps[1].takes_operand = true;
    for (size_t i = 0; i < tile->count; i++) tile->totals.operands.real[i] = p;
  }
  td_tile_fold(tile, fold);
  if (p == 2 && fold->dtype == TD_FLOAT32) mend_squares(tile, fold);
  if (needs_root) take_roots(tile, p);
}

void td_reduce_tile(td_tile *tile, td_reduction which, double parameter) {
  td_dtype dtype = td_reduced_dtype(which, tile->leaf->view.dtype);
  // Integers may have more digits than a float32 result, and those count where terms cancel.
  bool makes_float = td_dtype_is_float(dtype) && dtype != tile->leaf->view.dtype;
  // Each reduction starts from the fold of a plain sum, and changes what it must.
  td_fold fold = {makes_float ? TD_FLOAT64 : td_compute_dtype(dtype), .combine = &td_formula_add,
                  .identity = {TD_REAL, .real = 0}};
  switch (which) {
  case TD_REDUCE_SUM:
    td_tile_fold(tile, &fold);
    break;
  case TD_REDUCE_PROD:
    if (td_dtype_is_float(dtype)) fold.dtype = TD_FLOAT64;
    fold.combine = &td_formula_mul;
    fold.identity.real = 1;
    td_tile_fold(tile, &fold);
    break;
  case TD_REDUCE_AMAX:
  case TD_REDUCE_AMIN:
  case TD_REDUCE_ANY:
  case TD_REDUCE_ALL:
    fold.takes_truth = dtype == TD_BOOL;
    keep_extreme(&fold, dtype, which == TD_REDUCE_AMIN || which == TD_REDUCE_ALL);
    td_tile_fold(tile, &fold);
    break;
  case TD_REDUCE_ARGMAX:
  case TD_REDUCE_ARGMIN:
    td_tile_find_extreme(tile, which == TD_REDUCE_ARGMIN);
    break;
  case TD_REDUCE_MEAN:
    average(tile, &fold, 0);
    break;
  case TD_REDUCE_VAR:
  case TD_REDUCE_STD:
    variance(tile, &fold, parameter);
    if (which == TD_REDUCE_STD) take_roots(tile, 2);
    break;
  case TD_REDUCE_LOGSUMEXP:
    log_sum_exp(tile, &fold);
    break;
  case TD_REDUCE_NORM:
    norm(tile, &fold, parameter);
    break;
  }
}
