// A set of values, and which of a tensor's elements are in it.
#ifndef TD_KERNELS_MEMBERS_H
#define TD_KERNELS_MEMBERS_H

#include "memory/view.h"

// A hash table of the 64 bits that td_kernel_decode gives for elements of one dtype. A free slot
// holds 0, so whether 0 is a member is noted beside it.
typedef struct {
  uint64_t *slots; // 2^bits of them, which start as 0 and never fill up
  int bits;
  bool has_zero;
} td_value_set;

// `value` is a decoded element. NaN is left out, since it equals nothing.
void td_value_set_add(td_value_set *set, td_scalar value);
// Writes into the bools of `to` whether each element of `from` is in the set.
void td_kernel_find_members(const td_view *to, const td_view *from, const td_value_set *set);

#endif
