// The map of linear memory: blocks in address order, and an index of the holes between them.
//
// A hole has no record of its own. It is the gap after a block, so freeing never allocates and
// neighbouring holes are one by construction. Only src/memory/ includes this header.
#ifndef TD_MEMORY_HEAP_H
#define TD_MEMORY_HEAP_H

#include "memory/arena.h"

// Four bins to each power of two.
enum { TD_BINS = 128 };

typedef struct {
  td_host host;
  td_block home; // the first block: it holds the metadata, and grows but never moves
  td_block *last;
  uintptr_t end;
  size_t free_bytes, live_bytes, peak_live_bytes;
  uint64_t max_bytes;
  uint32_t pinned_blocks; // besides `home`
  uint32_t loans;
  uint32_t tight_compactions;
  size_t last_step; // how much further than it had to the arena last grew
  td_block *growers;
  td_block *bins[TD_BINS]; // blocks by the size of the gap after them; `last` is in none
  uint64_t filled_bins[TD_BINS / 64];
} td_heap_state;

extern td_heap_state td_heap;

static inline uintptr_t td_heap_end_of(const td_block *block) {
  return block->address + td_block_span(block->size);
}

static inline size_t td_heap_gap(const td_block *block) {
  return (block->next ? block->next->address : td_heap.end) - td_heap_end_of(block);
}

// A block followed by a gap of at least `span`, or NULL. It may miss a gap that only just fits.
td_block *td_heap_find_gap(size_t span);
// Call after the gap that follows `block` has changed.
void td_heap_rebin(td_block *block);
void td_heap_unbin(td_block *block);

void td_heap_insert(td_block *block, td_block *after, size_t size);
void td_heap_remove(td_block *block);
void td_heap_resize(td_block *block, size_t size);
// Moves a block within the gaps on either side of it.
void td_heap_slide(td_block *block, uintptr_t address);

// How much further than it must the arena grows, so that it need not grow for every small block.
static inline size_t td_heap_slack(void) {
  return td_heap.host.linear_bytes / 256;
}
// Adds `bytes`, and `slack` too as far as the cap allows.
td_status td_heap_grow(uint64_t bytes, size_t slack);
// Finds or makes a gap of `span`, and gives the block before it.
td_status td_heap_make_gap(size_t span, td_block **after);

#endif
