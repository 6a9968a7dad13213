// Exports that start the core and look after its memory.
#include <string.h>

#include "wire.h"

#ifdef __wasm__
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker names it
extern uint8_t __heap_base;

static bool grow(size_t pages) {
  return __builtin_wasm_memory_grow(0, pages) != SIZE_MAX;
}

TD_EXPORT(start) void start(uint32_t first_serial) {
  td_init(&(td_host){.heap_start = (uintptr_t)&__heap_base,
                     .linear_bytes = __builtin_wasm_memory_size(0) * TD_PAGE_BYTES,
                     .grow = grow,
                     .first_serial = first_serial});
}
#endif

TD_EXPORT(next_serial) uint32_t next_serial(void) {
  return td_node_next_serial();
}

TD_EXPORT(memory_stats) void memory_stats(void) {
  td_stats stats = td_memory_stats();
  wire_slots[0] = (double)stats.live_bytes;
  wire_slots[1] = (double)stats.peak_live_bytes;
  wire_slots[2] = (double)stats.linear_bytes;
  wire_slots[3] = (double)stats.live_nodes;
}

TD_EXPORT(memory_reset_peak) void memory_reset_peak(void) {
  td_memory_reset_peak();
}

TD_EXPORT(memory_cap) bool memory_cap(double bytes) {
  return wire_ok(td_memory_cap((uint64_t)bytes));
}

TD_EXPORT(memory_reserve) bool memory_reserve(double bytes) {
  return wire_ok(td_memory_reserve((uint64_t)bytes));
}

TD_EXPORT(memory_next_block) const void *memory_next_block(const void *cursor) {
  td_block_info block = {0};
  cursor = td_memory_next_block(cursor, &block);
  wire_slots[0] = block.id;
  wire_slots[1] = (double)block.offset;
  wire_slots[2] = (double)block.bytes;
  wire_slots[3] = block.is_metadata;
  wire_slots[4] = block.is_lent;
  return cursor;
}

TD_EXPORT(loan_begin) td_node *loan_begin(td_node *node, double reserve_bytes) {
  td_node *loan;
  return wire_node(td_loan_begin(node, (uint64_t)reserve_bytes, &loan), &loan);
}

TD_EXPORT(loan_end) void loan_end(td_node *loan) {
  td_loan_end(loan);
}

static td_atom first_marked;

static void mark(td_atom atom) {
  size_t bit = atom - first_marked;
  if (bit / 8 < WIRE_SCRATCH_BYTES) wire_scratch[bit / 8] |= (uint8_t)(1U << bit % 8);
}

// Sets a bit in the scratch block for each atom in use, from `first` on.
TD_EXPORT(mark_atoms) void mark_atoms(td_atom first) {
  memset(wire_scratch, 0, WIRE_SCRATCH_BYTES);
  first_marked = first;
  td_visit_atoms(mark);
}
