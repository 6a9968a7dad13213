// The C side of the boundary: how arguments arrive and results leave.
//
// Nodes and flags are plain parameters. Everything else is read, in order, from a block of doubles,
// because a wasm parameter would silently wrap a large number. bindings/wire.ts writes that block.
// An export that can fail returns 0, and leaves its status for `last_status`.
#ifndef TD_BINDINGS_WIRE_H
#define TD_BINDINGS_WIRE_H

#include "tensordict.h"

#ifdef __wasm__
#define TD_EXPORT(name) __attribute__((export_name(#name)))
#else
#define TD_EXPORT(name)
#endif

enum { WIRE_SLOTS = 512, WIRE_SCRATCH_BYTES = 65536 };

// Numbers go both ways through here. Each export that reads it starts with wire_begin.
extern double wire_slots[WIRE_SLOTS];
// For bulk data on its way in or out, in pieces.
extern uint8_t wire_scratch[WIRE_SCRATCH_BYTES];

void wire_begin(void);
// NaN reads as TD_NONE.
int64_t wire_int(void);
td_ints wire_ints(void);
td_path wire_path(void);
td_scalar wire_scalar(void);

bool wire_ok(td_status status);
// `*result` is read after the call that gave `status`.
td_node *wire_node(td_status status, td_node *const *result);

#endif
