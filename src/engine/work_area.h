// One block that holds several arrays. Claim the same arrays twice: first from an empty area, which
// measures them, and again after td_work_area_allocate, which gives their addresses.
#ifndef TD_ENGINE_WORK_AREA_H
#define TD_ENGINE_WORK_AREA_H

#include "tree/node.h"

typedef struct {
  uintptr_t start;
  uint64_t bytes;
} td_work_area;

// Room for `count` items of `size` bytes, aligned for vectors.
static inline void *td_claim(td_work_area *area, uint64_t count, size_t size) {
  uintptr_t address = area->start + (uintptr_t)area->bytes;
  area->bytes += (count * size + TD_ALIGNMENT - 1) / TD_ALIGNMENT * TD_ALIGNMENT;
  return (void *)address;
}

// The addresses are good until the next allocation. `*block` is the caller's to free.
static inline td_status td_work_area_allocate(td_work_area *area, td_node **block) {
  int64_t bytes = (int64_t)area->bytes;
  TD_TRY(td_tensor_new((td_ints){1, &bytes}, TD_UINT8, block));
  *area = (td_work_area){(uintptr_t)td_tensor_data(*block), 0};
  return TD_OK;
}

#endif
