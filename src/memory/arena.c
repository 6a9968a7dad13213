// Placing blocks: in a hole if one fits, else by closing holes, and only then by growing.
#include "memory/arena.h"

#include "base/shape.h"
#include "memory/fault.h"
#include "memory/heap.h"
#include "memory/poison.h"

#ifdef TD_FAULT_INJECTION
unsigned td_fault_countdown;
#endif

td_block *td_arena_init(const td_host *host, size_t home_bytes) {
  uintptr_t start = host->origin + td_block_span(host->heap_start);
  td_heap = (td_heap_state){
      .host = *host,
      .home = {.address = start, .size = home_bytes, .pins = 1, .is_metadata = true},
      .last = &td_heap.home,
      .end = host->origin + host->linear_bytes - TD_GUARD_BYTES,
      .max_bytes = TD_MAX_LINEAR_BYTES,
  };
  uintptr_t home_end = td_heap_end_of(&td_heap.home);
  if (home_end > td_heap.end) td_heap_grow(home_end - td_heap.end, 0);
  td_heap.free_bytes = td_heap.end - home_end;
  TD_UNPOISON(start, home_bytes);
  TD_POISON(home_end, td_heap.free_bytes);
  return &td_heap.home;
}

// Merges gaps that add up to `span`, choosing the run of blocks that is cheapest to slide down.
static td_block *close_holes(size_t span) {
  td_block *first = &td_heap.home, *best_first = NULL, *best_last = NULL;
  size_t gathered = 0, best_cost = SIZE_MAX;
  for (td_block *last = first; last; last = last->next) {
    if (last->pins) {
      first = last;
      gathered = 0;
    }
    gathered += td_heap_gap(last);
    if (gathered < span) continue;
    for (; gathered - td_heap_gap(first) >= span; first = first->next) {
      gathered -= td_heap_gap(first);
    }
    size_t cost = td_heap_end_of(last) + td_heap_gap(last) - td_heap_end_of(first) - gathered;
    if (cost < best_cost) {
      best_cost = cost;
      best_first = first;
      best_last = last;
    }
  }
  for (td_block *block = best_first; block != best_last; block = block->next) {
    td_heap_slide(block->next, td_heap_end_of(block));
  }
  return best_last;
}

static td_block *find_or_close(size_t span) {
  td_block *after = td_heap_find_gap(span);
  // Gathering more than this block needs spares the next ones the same walk.
  if (!after && td_heap.free_bytes / 4 > span) after = close_holes(td_heap.free_bytes / 4);
  return after ? after : close_holes(span);
}

// An arena that stays all but full would compact for every block; a little growth ends that.
static void relieve_churn(size_t span) {
  enum { PATIENCE = 16 };
  bool is_tight = td_heap_slack() >= TD_PAGE_BYTES && td_heap.free_bytes - span < td_heap_slack();
  if (!is_tight || ++td_heap.tight_compactions < PATIENCE) return;
  td_heap.tight_compactions = 0;
  td_heap_grow(1, td_heap_slack()); // a refusal only leaves things slower
}

static td_block *highest_pinned(size_t *free_below) {
  td_block *block = &td_heap.home;
  *free_below = 0;
  for (uint32_t left = td_heap.pinned_blocks; left > 0; left -= block->pins > 0) {
    *free_below += td_heap_gap(block);
    block = block->next;
  }
  return block;
}

#define LONG_STEP_BYTES ((size_t)4 << 20)

static td_status grow_until_free(size_t free_bytes, uint64_t bytes) {
  if (free_bytes >= bytes) return TD_OK;
  // Each growth can cost the host a garbage collection, so a run of small requests lengthens the
  // steps: up to an eighth of the arena or 4 MiB, or in a large arena four times the slack.
  size_t slack = td_heap_slack(), longest = TD_MAX(TD_MIN(32 * slack, LONG_STEP_BYTES), 4 * slack);
  size_t doubled = TD_MIN(2 * td_heap.last_step, longest);
  td_heap.last_step = bytes < 4 * slack ? TD_MAX(doubled, slack) : slack;
  return td_heap_grow(bytes - free_bytes, td_heap.last_step);
}

static td_status grow_above_pins(uint64_t bytes) {
  size_t free_below;
  highest_pinned(&free_below);
  return grow_until_free(td_heap.free_bytes - free_below, bytes);
}

td_status td_heap_make_gap(size_t span, td_block **after) {
  *after = td_heap_find_gap(span);
  if (*after) return TD_OK;
  if (td_heap.free_bytes >= span) {
    relieve_churn(span);
    *after = find_or_close(span);
    if (*after) return TD_OK;
  }
  TD_TRY(grow_above_pins(span));
  *after = find_or_close(span);
  return TD_OK;
}

td_status td_arena_place(td_block *block, size_t size) {
  TD_TRY(td_fault_point());
  td_block *after;
  TD_TRY(td_heap_make_gap(td_block_span(size), &after));
  td_heap_insert(block, after, size);
  return TD_OK;
}

void td_arena_place_secured(td_block *block, size_t size) {
  td_heap_insert(block, find_or_close(td_block_span(size)), size);
}

void td_arena_remove(td_block *block) {
  td_heap_remove(block);
}

void td_arena_hand_over(td_block *from, td_block *to) {
  td_heap_unbin(from);
  *to = *from;
  to->prev->next = to;
  *(to->next ? &to->next->prev : &td_heap.last) = to;
  td_heap_rebin(to);
}

void td_arena_shrink(td_block *block, size_t size) {
  td_heap_resize(block, size);
}

static td_status admit(uint64_t bytes) {
  if (bytes <= TD_MAX_LINEAR_BYTES) return td_fault_point();
  return TD_FAIL(TD_LIMIT, "%l bytes are past the 4 GiB limit of linear memory", bytes);
}

td_status td_arena_expect(uint64_t bytes) {
  TD_TRY(admit(bytes));
  return grow_until_free(td_heap.free_bytes, bytes);
}

td_status td_arena_secure(uint64_t bytes) {
  TD_TRY(admit(bytes));
  return grow_above_pins(bytes);
}

uintptr_t td_arena_floor(void) {
  size_t free_below;
  return td_heap_end_of(highest_pinned(&free_below));
}

td_status td_memory_reserve(uint64_t bytes) {
  if (bytes == 0) return TD_OK;
  TD_TRY(admit(bytes));
  td_block *after;
  return td_heap_make_gap(td_block_span((size_t)bytes), &after);
}

td_status td_memory_cap(uint64_t max_bytes) {
  if (max_bytes < td_heap.host.linear_bytes) {
    return TD_FAIL(TD_ARGUMENT, "maxBytes %l is below the %l bytes that linear memory already has",
                   max_bytes, (int64_t)td_heap.host.linear_bytes);
  }
  td_heap.max_bytes = TD_MIN(max_bytes, TD_MAX_LINEAR_BYTES);
  return TD_OK;
}

void td_arena_pin(td_block *block) {
  td_heap.pinned_blocks += block->pins++ == 0;
}

void td_arena_unpin(td_block *block) {
  td_heap.pinned_blocks -= --block->pins == 0;
}

void td_arena_count_loan(int change) {
  td_heap.loans += (uint32_t)change;
}

bool td_arena_has_loans(void) {
  return td_heap.loans > 0;
}
