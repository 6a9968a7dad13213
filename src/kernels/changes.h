// The one rule for what a write may do to a value, and the search for values that break it.
//
// An integer dtype must hold a value exactly, and bool takes only 0 and 1. A float dtype rounds a
// fraction. But it must not make a finite value infinite, or round a whole number, which may be an
// id or a time, unless that was a float of 32 bits or fewer already.
#ifndef TD_KERNELS_CHANGES_H
#define TD_KERNELS_CHANGES_H

#include "kernels/cast.h"

// `from` is the dtype that the value had. A JavaScript number counts as float64.
bool td_kernel_keeps(td_scalar value, td_dtype from, td_dtype target);
// Finds the first of `count` values that `target` would not keep.
bool td_kernel_find_changed(td_run run, size_t count, td_dtype target, td_scalar *found);

#endif
