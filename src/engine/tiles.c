#include "engine/tiles.h"

#include "engine/outline.h"
#include "kernels/runs.h"

enum { VALUES, MASK, PLACE, STEPS };

// Dimensions are added from the innermost out.
static void add_dim(td_tile_dims *dims, const td_tile_dim *dim) {
  td_tile_dim *inner = &dims->at[dims->count - 1];
  bool merges = dims->count > 1;
  for (int s = 0; s < STEPS; s++) merges &= dim->step[s] == (uint64_t)inner->step[s] * inner->size;
  if (merges) {
    inner->size *= dim->size;
  } else {
    dims->at[dims->count++] = *dim;
  }
}

// Swaps the first dimension, which has size 1, with the one that makes the best inner loop.
static void choose_run(td_tile_dims *dims, size_t width, bool is_reduced, bool keeps_order) {
  enum { COST_OF_STARTING = 256, COST_OF_A_STRIDE = 16 };
  int best = 0;
  dims->cost = COST_OF_STARTING;
  for (int d = 1; d < dims->count && (d == 1 || !keeps_order); d++) {
    const td_tile_dim *dim = &dims->at[d];
    bool crosses_members = is_reduced && dim->step[PLACE] != 0;
    if (crosses_members || dim->size == 0) continue;
    unsigned cost = COST_OF_STARTING / dim->size + (dim->step[VALUES] != width) * COST_OF_A_STRIDE;
    if (cost >= dims->cost) continue;
    dims->cost = cost;
    best = d;
  }
  dims->at[0] = dims->at[best];
  if (best > 0) dims->at[best].size = 1;
  dims->runs = 1;
  for (int d = 1; d < dims->count; d++) dims->runs *= dims->at[d].size;
}

void td_tiles_begin(td_tile *tile, const td_node *leaf, const td_view *mask, unsigned reduced,
                    bool keeps_order) {
  tile->leaf = leaf;
  tile->mask = mask;
  tile->run = tile->start = tile->count = 0;
  tile->kept.count = tile->reduced.count = 1;
  tile->kept.at[0] = tile->reduced.at[0] = (td_tile_dim){.size = 1};
  int stack_dim = leaf->draft.role == TD_OUTLINES ? td_outlined_stack(leaf)->stack_dim : -1;
  size_t width = td_dtype_width(leaf->view.dtype), results = 1;
  for (int d = leaf->shape.ndim - 1; d >= 0; d--) {
    bool is_reduced = reduced >> d & 1;
    td_tile_dim dim = {leaf->shape.size[d],
                       {leaf->view.stride[d] * width,
                        mask ? mask->stride[d] * td_dtype_width(mask->dtype) : 0,
                        is_reduced ? d == stack_dim : results}};
    if (dim.size != 1) add_dim(is_reduced ? &tile->reduced : &tile->kept, &dim);
    if (!is_reduced) results *= dim.size;
  }
  choose_run(&tile->kept, width, false, false);
  choose_run(&tile->reduced, width, true, keeps_order);
}

// Where element `start` of a given run lies.
static void locate(const td_tile_dims *dims, size_t run, size_t start, size_t *offset) {
  for (int s = 0; s < STEPS; s++) offset[s] = start * dims->at[0].step[s];
  for (const td_tile_dim *dim = dims->at + 1; run > 0; run /= dim++->size) {
    for (int s = 0; s < STEPS; s++) offset[s] += run % dim->size * dim->step[s];
  }
}

bool td_tiles_next(td_tile *tile) {
  size_t length = tile->kept.at[0].size;
  tile->start += tile->count;
  if (tile->start == length) {
    tile->start = 0;
    tile->run++;
  }
  if (tile->run == tile->kept.runs) return false;
  tile->count = TD_MIN(length - tile->start, (size_t)TD_CHUNK);
  locate(&tile->kept, tile->run, tile->start, tile->offset);
  return true;
}

TD_OUTLINE static void place_grid(td_grid *grid, const td_tile *tile, const td_view *view,
                                  int which, const size_t *offset) {
  *grid = (td_grid){td_view_data(view) + tile->offset[which] + offset[which],
                    {tile->kept.at[0].step[which], tile->reduced.at[0].step[which]},
                    view->dtype};
}

// The tile's terms in one run of the reduced dimensions. False after the last.
static bool find_terms(const td_tile *tile, size_t run, td_terms *terms) {
  if (run == tile->reduced.runs) return false;
  size_t offset[STEPS], length = tile->reduced.at[0].size;
  locate(&tile->reduced, run, 0, offset);
  const td_node *leaf = tile->leaf;
  if (leaf->draft.role == TD_OUTLINES) leaf = td_outlined_leaf(leaf, (uint32_t)offset[PLACE]);
  place_grid(&terms->values, tile, &leaf->view, VALUES, offset);
  terms->mask.data = NULL;
  if (tile->mask) place_grid(&terms->mask, tile, tile->mask, MASK, offset);
  terms->size[TD_RESULTS] = tile->count;
  terms->size[TD_TERMS] = length;
  // A loop over terms ends by combining them with each other, which makes it the dearer one.
  terms->inner = 2 * tile->reduced.cost < tile->kept.cost ? TD_TERMS : TD_RESULTS;
  terms->first_term = run * length;
  return true;
}

void td_tile_fold(td_tile *tile, const td_fold *fold) {
  td_totals_start(&tile->totals, fold, tile->count);
  td_terms terms;
  for (size_t run = 0; find_terms(tile, run, &terms); run++) {
    td_kernel_fold(&tile->totals, fold, &terms);
  }
}

void td_tile_find_extreme(td_tile *tile, bool finds_least) {
  tile->totals.dtype = TD_INT64;
  td_spread(tile->totals.values.bytes, tile->count * sizeof(int64_t), UINT64_MAX);
  td_terms terms;
  for (size_t run = 0; find_terms(tile, run, &terms); run++) {
    td_kernel_find_extreme(&tile->totals, finds_least, &terms);
  }
}

void td_tile_store(td_tile *tile, uint8_t *to, td_dtype dtype) {
  size_t width = td_dtype_width(dtype);
  td_run results = {to + tile->offset[PLACE] * width, tile->kept.at[0].step[PLACE] * width, dtype};
  td_cast_run(results, td_packed_run(tile->totals.values.bytes, tile->totals.dtype), tile->count);
}
