// The loops that move bytes. They allocate nothing, check nothing and cannot fail.
//
// Views passed together have the same shape and dtype, and do not overlap, unless a comment says
// otherwise.
#ifndef TD_KERNELS_KERNELS_H
#define TD_KERNELS_KERNELS_H

#include "memory/view.h"

// `to` may overlap `from` if it is contiguous, starts no higher, and `from` is a window on a
// contiguous view.
void td_kernel_copy(const td_view *to, const td_view *from);

// `bits` is one element, in its low bytes.
void td_kernel_fill(const td_view *to, uint64_t bits);

// Between any two numeric dtypes. Contiguous views may start at the same address.
void td_kernel_cast(const td_view *to, const td_view *from);
uint64_t td_kernel_encode(td_scalar value, td_dtype dtype);
td_scalar td_kernel_decode(const void *element, td_dtype dtype);

// Compares floats by value and bools by truth.
bool td_kernel_equal(const td_view *a, const td_view *b);

// Counts the elements that are not zero. Unless `places` is NULL, it gets their row-major places.
size_t td_kernel_true_places(uint32_t *places, const td_view *view);

// Takes `yes` where the bool `condition` is true, else `no`. `to` may be either of them.
void td_kernel_select(const td_view *to, const td_view *condition, const td_view *yes,
                      const td_view *no);

// How many of some packed bools are true.
size_t td_kernel_count_true(const uint8_t *flags, size_t count);

// Each element of `to` comes from the same place in `from`, moved on by `index` (uint32) times
// `stride` elements.
void td_kernel_gather(const td_view *to, const td_view *from, const td_view *index, size_t stride);

// The quick way to make such an index from packed, aligned `values`. False, part way, unless they
// are int32 or int64, at least 0 and below `limit`.
bool td_kernel_copy_indices(uint32_t *to, const void *values, td_dtype dtype, size_t count,
                            uint64_t limit);

// Rolls a contiguous view along `dim` in place, so that index `first` comes first.
void td_kernel_rotate(const td_view *view, int dim, size_t first);

// Puts `from` into the contiguous `to`, `before[d]` places in on each dimension, and fills the
// rest from `bits` or, in other modes, from what it put there. Reflections stay within `from`.
// `from` may be contiguous and start at the same address as `to`.
void td_kernel_pad(const td_view *to, const td_view *from, const uint32_t *before, td_pad_mode mode,
                   uint64_t bits);

// Which of `size` elements a place outside them repeats, in any mode but TD_FILL.
static inline int64_t td_border_source(td_pad_mode mode, int64_t place, int64_t size) {
  switch (mode) {
  case TD_REFLECT:
    return place < 0 ? -place : 2 * size - 2 - place;
  case TD_SYMMETRIC:
    return place < 0 ? -place - 1 : 2 * size - 1 - place;
  case TD_CIRCULAR:
    return (place % size + size) % size;
  default:
    return place < 0 ? 0 : size - 1;
  }
}

#endif
