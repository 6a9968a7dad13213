// The kernels that work on each line along a dimension (see lines.h). They take strided inputs,
// and their results are contiguous.
#ifndef TD_KERNELS_ALONG_H
#define TD_KERNELS_ALONG_H

#include "memory/view.h"

// ---- Running totals ----

void td_kernel_cumsum(const td_view *to, const td_view *from, int dim);

// ---- Scaling each line by a measure of the whole of it ----

typedef struct {
  enum { TD_SOFTMAX, TD_LOG_SOFTMAX, TD_NORMALIZE } kind;
  double p, eps; // for TD_NORMALIZE
} td_rescaling;

// The float dtype that a result of `dtype` is worked out in.
static inline td_dtype td_rescaling_dtype(const td_rescaling *how, td_dtype dtype) {
  bool is_rare_norm = how->kind == TD_NORMALIZE && how->p != 2;
  return dtype == TD_FLOAT64 || is_rare_norm ? TD_FLOAT64 : TD_FLOAT32;
}

// `scratch` has room for one line of td_rescaling_dtype. It may be NULL if the lines of `to` are
// packed and of that dtype. `mask` is NULL, or for a softmax has the shape of `from`.
void td_kernel_rescale(const td_rescaling *how, const td_view *to, const td_view *from,
                       const td_view *mask, int dim, void *scratch);

// ---- Sorting ----

// An element of a line. Whatever the dtype and the direction, the lower key comes first.
typedef struct __attribute__((packed, aligned(4))) {
  uint64_t key;
  uint32_t index;
} td_ranked;

// How many candidates are held at a time, to find the first `k` of `length` elements.
static inline size_t td_candidate_room(size_t k, size_t length) {
  return k + TD_MIN(length - k, k);
}

typedef struct {
  bool descending;
  const uint8_t *flags; // NULL, or for each element of a line whether it counts
  td_ranked *scratch;   // for twice `room` candidates
  size_t room;          // td_candidate_room, among the elements that count
} td_ranking;

// Gives each line of `indices` (int64) the places of the first elements of `from` in stable sorted
// order, as many as it is long.
void td_kernel_rank(const td_view *indices, const td_view *from, int dim, const td_ranking *how);

#endif
