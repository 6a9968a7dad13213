// Growing many blocks at once by sliding their neighbours, so that none needs a second copy.
#include <string.h>

#include "base/shape.h"
#include "memory/fault.h"
#include "memory/heap.h"
#include "memory/poison.h"

// A growth "shoves" when it moves this many times the bytes of the blocks that grow.
enum { SHOVE_RATIO = 16 };

void td_arena_want(td_block *block, size_t size) {
  if (size <= block->size) return;
  block->wanted = size;
  block->next_grower = td_heap.growers;
  td_heap.growers = block;
}

static size_t wanted_span(const td_block *block) {
  return td_block_span(block->wanted ? block->wanted : block->size);
}

static size_t growth(const td_block *block) {
  return wanted_span(block) - td_block_span(block->size);
}

static void grant(td_block *block) {
  td_heap_resize(block, block->wanted);
  block->wanted = 0;
}

// `after` is followed by a gap that holds the whole grown block.
static void relocate(td_block *block, td_block *after) {
  if (after == block->prev) {
    td_heap_slide(block, td_heap_end_of(after));
  } else if (after != block) {
    uintptr_t from = block->address;
    td_heap_remove(block);
    td_heap_insert(block, after, block->size);
    TD_UNPOISON(from, block->size);
    memcpy((void *)block->address, (void *)from, block->size);
    TD_POISON(from, td_block_span(block->size));
  }
  block->has_shoved = false;
  grant(block);
}

// Gives each block the address nearest its own at which all fit: later blocks are pushed up, and
// pulled down again where they would run into a pinned block or the end.
static bool choose_targets(void) {
  uint64_t next_free = 0;
  for (td_block *block = &td_heap.home; block; block = block->next) {
    uint64_t target = block->pins ? block->address : TD_MAX(next_free, block->address);
    block->target = (uintptr_t)TD_MIN(target, td_heap.end);
    next_free = target + wanted_span(block);
  }
  uintptr_t limit = td_heap.end;
  for (td_block *block = td_heap.last; block; block = block->prev) {
    if (limit - td_heap.home.address < wanted_span(block)) return false;
    block->target = TD_MIN(block->target, limit - wanted_span(block));
    if (block->pins && block->target != block->address) return false;
    limit = block->target;
  }
  return true;
}

static void slide_to_targets(uint64_t wanted_bytes) {
  uint64_t moved = 0;
  for (td_block *block = &td_heap.home; block; block = block->next) {
    if (block->target != block->address) moved += block->size;
    if (block->target < block->address) td_heap_slide(block, block->target);
  }
  for (td_block *block = td_heap.last; block; block = block->prev) {
    td_heap_slide(block, block->target);
    if (!block->wanted) continue;
    block->has_shoved = !block->pins && moved > SHOVE_RATIO * wanted_bytes;
    grant(block);
  }
}

typedef struct {
  uint64_t added_bytes, wanted_bytes;
  bool has_shoved;
} demand;

// Grants what fits where it lies, or in a hole if `may_relocate`, and sums up the rest.
static demand grant_cheaply(bool may_relocate) {
  demand left = {0};
  for (td_block *block = td_heap.growers; block; block = block->next_grower) {
    if (!block->wanted) continue;
    td_block *after = NULL;
    if (td_heap_gap(block) >= growth(block)) {
      grant(block);
    } else if (may_relocate && !block->pins && (after = td_heap_find_gap(wanted_span(block)))) {
      relocate(block, after);
    } else {
      left.added_bytes += growth(block);
      left.wanted_bytes += wanted_span(block);
      left.has_shoved |= block->has_shoved;
    }
  }
  return left;
}

// Pinned blocks hem the growers in, so each has to move out on its own.
static td_status relocate_each(void) {
  for (td_block *block = td_heap.growers; block; block = block->next_grower) {
    if (!block->wanted) continue;
    if (block->pins) return TD_FAIL(TD_BORROWED, "a borrowed view is in the way");
    td_block *after;
    TD_TRY(td_heap_make_gap(wanted_span(block), &after));
    relocate(block, after);
  }
  return TD_OK;
}

static td_status enlarge_growers(void) {
  TD_TRY(td_fault_point());
  demand left = grant_cheaply(false);
  if (left.added_bytes == 0) return TD_OK;
  if (left.wanted_bytes <= td_heap.free_bytes) left = grant_cheaply(true);
  // Rather than shove a large block, small ones move above it if they may: at once if that takes
  // no more than the usual slack, and otherwise the second time.
  size_t top_gap = td_heap_gap(td_heap.last), slack = td_heap_slack();
  bool is_tiny = slack >= TD_PAGE_BYTES && left.wanted_bytes <= slack && !td_heap.home.wanted;
  bool is_small = SHOVE_RATIO * left.wanted_bytes < td_heap.host.linear_bytes;
  if (left.wanted_bytes > top_gap && (is_tiny || (is_small && left.has_shoved))) {
    td_heap_grow(left.wanted_bytes - top_gap, slack);
  }
  if (!td_arena_has_loans()) TD_TRY(td_arena_secure(left.added_bytes));
  left = grant_cheaply(left.wanted_bytes <= td_heap.free_bytes);
  if (left.added_bytes == 0) return TD_OK;
  if (!choose_targets()) return relocate_each();
  slide_to_targets(left.wanted_bytes);
  return TD_OK;
}

td_status td_arena_enlarge(void) {
  if (!td_heap.growers) return TD_OK;
  td_status status = enlarge_growers();
  for (; td_heap.growers; td_heap.growers = td_heap.growers->next_grower) {
    td_heap.growers->wanted = 0;
  }
  return status;
}
