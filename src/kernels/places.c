// Finding the elements that are not zero, whatever their dtype and strides.
#include "kernels/chunks.h"
#include "kernels/kernels.h"

size_t td_kernel_true_places(uint32_t *places, const td_view *view) {
  td_loop loop;
  if (!td_loop_begin(&loop, &view, 1)) return 0;
  td_chunk_buffer buffer;
  td_chunk_buffer_clear(&buffer);
  size_t found = 0, passed = 0;
  do {
    for (size_t start = 0; start < loop.size[0]; start += TD_CHUNK) {
      size_t count = TD_MIN(loop.size[0] - start, (size_t)TD_CHUNK);
      td_run run = td_loop_run(&loop, 0, start);
      // A byte is its own truth.
      if (td_dtype_width(run.dtype) == 1) run.dtype = TD_BOOL;
      const uint8_t *truths = td_chunk_read(run, count, TD_BOOL, &buffer);
      for (size_t i = 0; !places && i < count; i++) found += truths[i] != 0;
      for (size_t i = 0; places && i < count; i++) {
        if (truths[i]) places[found++] = (uint32_t)(passed + i);
      }
      passed += count;
    }
  } while (td_loop_next(&loop, 1));
  return found;
}
