// Handing a loop's innermost run to a kernel in chunks, so that the kernel sees only packed
// elements of one dtype. A run that is packed in that dtype already is handed over where it lies.
// Any other, whether strided, repeated or of another dtype, passes through a buffer.
#ifndef TD_KERNELS_CHUNKS_H
#define TD_KERNELS_CHUNKS_H

#include "kernels/cast.h"
#include "kernels/loop.h"

typedef struct {
  _Alignas(16) uint8_t bytes[TD_CHUNK * sizeof(uint64_t)];
  // While `bytes` holds copies of one element: where that lies, and how many copies there are.
  const uint8_t *repeated;
  size_t copies;
} td_chunk_buffer;

// A buffer must start so, and again whenever anything but td_chunk_read has written to it.
static inline void td_chunk_buffer_clear(td_chunk_buffer *buffer) {
  buffer->repeated = NULL;
}

// The dtype that math on `dtype` is done in: int32, int64, uint64, float32 or float64.
td_dtype td_compute_dtype(td_dtype dtype);

// The dtype that elements of `dtype` are put in order in: int64, uint64, float32 or float64.
td_dtype td_dtype_to_compare(td_dtype dtype);

// The innermost run of one of the loop's views, from element `start` on.
static inline td_run td_loop_run(const td_loop *loop, int view, size_t start) {
  size_t step = loop->step[view][0];
  return (td_run){loop->data[view] + start * step, step, loop->dtype[view]};
}

static inline td_run td_packed_run(void *data, td_dtype dtype) {
  return (td_run){data, td_dtype_width(dtype), dtype};
}

static inline bool td_run_is_packed(td_run run, td_dtype dtype) {
  return run.dtype == dtype && run.step == td_dtype_width(dtype);
}

// Where the first `count` elements of `run` lie packed as `dtype`.
const void *td_chunk_read(td_run run, size_t count, td_dtype dtype, td_chunk_buffer *buffer);

#endif
