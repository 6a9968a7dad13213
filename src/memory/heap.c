#include "memory/heap.h"

#include <string.h>

#include "base/shape.h"
#include "memory/poison.h"

td_heap_state td_heap;

// Bin 0 stands for no bin: the smallest gap, of 16 bytes, has a higher number.
static unsigned bin_of(size_t gap) {
  if (gap == 0) return 0;
  unsigned power = 31 - (unsigned)__builtin_clz((uint32_t)gap);
  return power * 4 + (unsigned)((gap >> (power - 2)) & 3);
}

void td_heap_unbin(td_block *block) {
  unsigned bin = block->bin;
  if (bin == 0) return;
  if (block->bin_next) block->bin_next->bin_prev = block->bin_prev;
  *(block->bin_prev ? &block->bin_prev->bin_next : &td_heap.bins[bin]) = block->bin_next;
  if (!td_heap.bins[bin]) td_heap.filled_bins[bin / 64] &= ~(UINT64_C(1) << bin % 64);
  block->bin = 0;
}

void td_heap_rebin(td_block *block) {
  unsigned bin = block->next ? bin_of(td_heap_gap(block)) : 0;
  if (bin == block->bin) return;
  td_heap_unbin(block);
  if (bin == 0) return;
  block->bin = (uint8_t)bin;
  block->bin_prev = NULL;
  block->bin_next = td_heap.bins[bin];
  if (block->bin_next) block->bin_next->bin_prev = block;
  td_heap.bins[bin] = block;
  td_heap.filled_bins[bin / 64] |= UINT64_C(1) << bin % 64;
}

td_block *td_heap_find_gap(size_t span) {
  unsigned bin = bin_of(span);
  td_block *nearest = td_heap.bins[bin];
  if (nearest && td_heap_gap(nearest) >= span) return nearest;
  for (unsigned from = bin + 1; from < TD_BINS; from = (from | 63) + 1) {
    uint64_t larger = td_heap.filled_bins[from / 64] >> from % 64;
    if (larger) return td_heap.bins[from + (unsigned)__builtin_ctzll(larger)];
  }
  return td_heap_gap(td_heap.last) >= span ? td_heap.last : NULL;
}

static void count_live(const td_block *block, size_t from, size_t to) {
  if (block->is_metadata) return;
  td_heap.live_bytes += to - from;
  td_heap.peak_live_bytes = TD_MAX(td_heap.peak_live_bytes, td_heap.live_bytes);
}

void td_heap_insert(td_block *block, td_block *after, size_t size) {
  block->address = td_heap_end_of(after);
  block->size = size;
  block->prev = after;
  block->next = after->next;
  *(after->next ? &after->next->prev : &td_heap.last) = block;
  after->next = block;
  td_heap_unbin(after);
  td_heap_rebin(block);
  td_heap.free_bytes -= td_block_span(size);
  count_live(block, 0, size);
  TD_UNPOISON(block->address, size);
}

void td_heap_remove(td_block *block) {
  td_heap_unbin(block);
  block->prev->next = block->next;
  *(block->next ? &block->next->prev : &td_heap.last) = block->prev;
  td_heap_rebin(block->prev);
  td_heap.free_bytes += td_block_span(block->size);
  count_live(block, block->size, 0);
  TD_POISON(block->address, td_block_span(block->size));
}

void td_heap_resize(td_block *block, size_t size) {
  if (size < block->size) TD_POISON(block->address + size, td_block_span(block->size) - size);
  if (size > block->size) TD_UNPOISON(block->address + block->size, size - block->size);
  td_heap.free_bytes += td_block_span(block->size) - td_block_span(size);
  count_live(block, block->size, size);
  block->size = size;
  td_heap_rebin(block);
}

void td_heap_slide(td_block *block, uintptr_t address) {
  if (address == block->address) return;
  TD_UNPOISON(address, block->size);
  memmove((void *)address, (void *)block->address, block->size);
  TD_POISON(block->address, td_block_span(block->size));
  TD_UNPOISON(address, block->size);
  block->address = address;
  td_heap_rebin(block->prev);
  td_heap_rebin(block);
}

static uint64_t pages_for(uint64_t bytes) {
  return (bytes + TD_PAGE_BYTES - 1) / TD_PAGE_BYTES;
}

td_status td_heap_grow(uint64_t bytes, size_t slack) {
  uint64_t linear = td_heap.host.linear_bytes;
  uint64_t allowed = (td_heap.max_bytes - linear) / TD_PAGE_BYTES;
  if (pages_for(bytes) > allowed) {
    return TD_FAIL(TD_OUT_OF_MEMORY, "out of memory: needs %l bytes of linear memory, but %s is %l",
                   linear + bytes,
                   td_heap.max_bytes < TD_MAX_LINEAR_BYTES ? "maxBytes" : "the 4 GiB limit",
                   td_heap.max_bytes);
  }
  if (td_heap.loans > 0) {
    return TD_FAIL(TD_BORROWED,
                   "needs %l more bytes, and growing linear memory would detach a borrowed view; "
                   "pass { reserve } to borrow",
                   bytes);
  }
  size_t pages = (size_t)TD_MIN(pages_for(bytes + slack), allowed);
  if (!td_heap.host.grow(pages)) {
    return TD_FAIL(TD_OUT_OF_MEMORY, "out of memory: the system refused %l more bytes", bytes);
  }
  size_t added = pages * TD_PAGE_BYTES;
  TD_POISON(td_heap.end, added);
  td_heap.host.linear_bytes += added;
  td_heap.end += added;
  td_heap.free_bytes += added;
  return TD_OK;
}
