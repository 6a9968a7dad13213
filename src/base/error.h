// The message of the last failure, and the one early-return macro.
#ifndef TD_BASE_ERROR_H
#define TD_BASE_ERROR_H

#include "tensordict.h"

#define TD_TRY(call)                                                                               \
  do {                                                                                             \
    td_status failure = (call);                                                                    \
    if (failure != TD_OK) return failure;                                                          \
  } while (0)

// Formats: %d int, %l int64_t, %s string, %S const td_shape *, %I const td_ints *, %T td_dtype,
// %A td_atom, %P const td_path *, %V const td_scalar *.
void td_error_set(const char *format, ...) __attribute__((cold));
void td_error_append(const char *format, ...) __attribute__((cold));

// A macro, so that compilers and analysers see which status comes back.
#define TD_FAIL(status, ...) (td_error_set(__VA_ARGS__), (status))

#endif
