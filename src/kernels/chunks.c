#include "kernels/chunks.h"

#include "kernels/runs.h"

td_dtype td_compute_dtype(td_dtype dtype) {
  if (td_dtype_is_float(dtype)) return dtype == TD_FLOAT64 ? TD_FLOAT64 : TD_FLOAT32;
  if (dtype == TD_UINT32) return TD_INT64;
  return td_dtype_width(dtype) == 8 ? dtype : TD_INT32;
}

td_dtype td_dtype_to_compare(td_dtype dtype) {
  // float32 holds any narrower dtype exactly, and has the quickest searches.
  if (dtype == TD_FLOAT32 || td_dtype_width(dtype) < 4) return TD_FLOAT32;
  return td_dtype_width(dtype) == 8 ? dtype : TD_INT64;
}

const void *td_chunk_read(td_run run, size_t count, td_dtype dtype, td_chunk_buffer *buffer) {
  if (td_run_is_packed(run, dtype)) return run.data;
  if (run.step != 0) {
    buffer->repeated = NULL;
    td_cast_run(td_packed_run(buffer->bytes, dtype), run, count);
  } else if (buffer->repeated != run.data || buffer->copies < count) {
    size_t width = td_dtype_width(dtype);
    td_cast_run(td_packed_run(buffer->bytes, dtype), run, 1);
    td_spread_element(buffer->bytes, count * width, buffer->bytes, width);
    buffer->repeated = run.data;
    buffer->copies = count;
  }
  return buffer->bytes;
}
