// Lets tests fail the Nth allocation of a call. The shipped module has none of this.
#ifndef TD_MEMORY_FAULT_H
#define TD_MEMORY_FAULT_H

#include "base/error.h"

#ifdef TD_FAULT_INJECTION
// Counts allocations down, failing the one that brings it to 0. At 0, none fails.
extern unsigned td_fault_countdown;

static inline td_status td_fault_point(void) {
  if (td_fault_countdown == 0 || --td_fault_countdown > 0) return TD_OK;
  return TD_FAIL(TD_OUT_OF_MEMORY, "an injected allocation failure");
}
#else
static inline td_status td_fault_point(void) {
  return TD_OK;
}
#endif

#endif
