// Converting one short run of elements, for the loops that work in a few dtypes only.
#ifndef TD_KERNELS_CAST_H
#define TD_KERNELS_CAST_H

#include "base/dtype.h"

// The most elements in a chunk: few enough that a kernel's buffers all stay in the fastest cache.
enum { TD_CHUNK = 256 };

// Elements that lie `step` bytes apart.
typedef struct {
  uint8_t *data;
  size_t step;
  td_dtype dtype;
} td_run;

// Converts up to TD_CHUNK elements. The runs may start at the same address if `to` is no wider.
void td_cast_run(td_run to, td_run from, size_t count);

// Converts as many of the first packed elements as it can with vectors, and says how many that is.
// It may be none. `count` has no limit, and the two sides may start together as above.
size_t td_cast_vectors(uint8_t *to, td_dtype to_dtype, const uint8_t *from, td_dtype from_dtype,
                       size_t count);

#endif
