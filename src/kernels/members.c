#include "kernels/members.h"

#include "kernels/chunks.h"

// The slot that holds `key`, or else the free one where it belongs.
static uint64_t *slot_for(const td_value_set *set, uint64_t key) {
  // The top bits of a product with 2^64 over the golden ratio depend on all the bits of the key.
  size_t at = (size_t)((key ^ key >> 32) * 0x9E3779B97F4A7C15U >> (64 - set->bits));
  size_t last = ((size_t)1 << set->bits) - 1;
  while (set->slots[at] != key && set->slots[at] != 0) at = (at + 1) & last;
  return &set->slots[at];
}

// Both of a float's zeros count as 0.
static bool is_zero(uint64_t key, bool is_real) {
  return (is_real ? key << 1 : key) == 0;
}

void td_value_set_add(td_value_set *set, td_scalar value) {
  bool is_real = value.kind == TD_REAL;
  if (is_zero(value.natural, is_real)) {
    set->has_zero = true;
  } else if (!is_real || !__builtin_isnan(value.real)) {
    *slot_for(set, value.natural) = value.natural;
  }
}

void td_kernel_find_members(const td_view *to, const td_view *from, const td_value_set *set) {
  td_loop loop;
  if (!td_loop_begin_any_order(&loop, (const td_view *[]){to, from}, 2)) return;
  bool is_real = td_dtype_is_float(from->dtype);
  if (from->dtype == TD_OBJECT) loop.dtype[1] = TD_UINT32;
  td_chunk_buffer buffer;
  td_chunk_buffer_clear(&buffer);
  do {
    for (size_t start = 0; start < loop.size[0]; start += TD_CHUNK) {
      size_t count = TD_MIN(loop.size[0] - start, (size_t)TD_CHUNK);
      td_run found = td_loop_run(&loop, 0, start), source = td_loop_run(&loop, 1, start);
      const uint64_t *keys = td_chunk_read(source, count, is_real ? TD_FLOAT64 : TD_INT64, &buffer);
      for (size_t i = 0; i < count; i++) {
        found.data[i * found.step] =
            is_zero(keys[i], is_real) ? set->has_zero : *slot_for(set, keys[i]) != 0;
      }
    }
  } while (td_loop_next(&loop, 1));
}
