// Moving and filling runs of bytes, one at a time or many of one length. A bulk-memory instruction
// costs about 10 ns to start, so short runs go through vector registers instead.
#ifndef TD_KERNELS_RUNS_H
#define TD_KERNELS_RUNS_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __wasm_simd128__
#include <wasm_simd128.h>
#endif

typedef uint8_t td_vector __attribute__((vector_size(16)));
typedef uint64_t td_vector64 __attribute__((vector_size(16)));

#define TD_INLINE static inline __attribute__((always_inline))
// For code with many callers: one copy keeps the module small.
#define TD_OUTLINE __attribute__((noinline))
// For code that gains little from having its loops copied for each case.
#define TD_COMPACT __attribute__((minsize))

// Runs BODY(width) with the element width as a constant, so that each copy is one load and store.
#define TD_FOR_WIDTH(width, BODY)                                                                  \
  switch (width) {                                                                                 \
  case 1:                                                                                          \
    BODY(1);                                                                                       \
    break;                                                                                         \
  case 2:                                                                                          \
    BODY(2);                                                                                       \
    break;                                                                                         \
  case 4:                                                                                          \
    BODY(4);                                                                                       \
    break;                                                                                         \
  default:                                                                                         \
    BODY(8);                                                                                       \
  }

TD_INLINE td_vector td_load(const uint8_t *from) {
  td_vector value;
  memcpy(&value, from, 16);
  return value;
}

// For a loop that may read up to TD_GUARD_BYTES past a tensor's end, and ignores what it finds
// there. That is safe in the arena, which AddressSanitizer cannot know.
__attribute__((no_sanitize("address"))) static inline td_vector
td_load_past_end(const uint8_t *from) {
  typedef uint8_t unaligned __attribute__((vector_size(16), aligned(1)));
  return *(const unaligned *)from;
}

TD_INLINE void td_store(uint8_t *to, td_vector value) {
  memcpy(to, &value, 16);
}

#define TD_ASCENDING ((td_vector){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15})

// Byte `i` of the result is byte `order[i]` of `value`, or zero where that is 16 or more.
TD_INLINE td_vector td_swizzle(td_vector value, td_vector order) {
#ifdef __wasm_simd128__
  return (td_vector)wasm_i8x16_swizzle((v128_t)value, (v128_t)order);
#else
  td_vector result;
  for (int i = 0; i < 16; i++) result[i] = order[i] < 16 ? value[order[i]] : 0;
  return result;
#endif
}

// As memmove.
void td_move(uint8_t *to, const uint8_t *from, size_t bytes);

// Repeats an element of `width` bytes through 64 bits.
TD_INLINE uint64_t td_pattern(uint64_t bits, size_t width) {
  for (size_t filled = width; filled < 8; filled *= 2) bits |= bits << 8 * filled;
  return bits;
}

TD_INLINE td_vector td_pattern_vector(uint64_t pattern) {
  return (td_vector)(td_vector64){pattern, pattern};
}

// `bytes` is a whole number of the pattern's elements.
void td_spread(uint8_t *to, size_t bytes, uint64_t pattern);

// One or more runs of `bytes` each, which start a step apart on either side.
typedef struct {
  uint8_t *to;
  const uint8_t *from;
  size_t to_step, from_step;
  size_t count, bytes;
} td_runs;

// The two sides may overlap if no run moves down, or if none moves up.
void td_move_runs(const td_runs *runs);

// Fills every run with the pattern, and reads nothing.
void td_spread_runs(const td_runs *runs, uint64_t pattern);

// Fills each run with copies of the one element at its `from`. `width` is 1, 2, 4 or 8.
void td_repeat_runs(const td_runs *runs, size_t width);

// The same for one run.
TD_INLINE void td_spread_element(uint8_t *to, size_t bytes, const uint8_t *element, size_t width) {
  td_repeat_runs(&(td_runs){.to = to, .from = element, .count = 1, .bytes = bytes}, width);
}

// Copies each run, of 16 bytes or more, with its elements in reverse. `width` is 1, 2, 4 or 8.
void td_mirror_runs(const td_runs *runs, size_t width);

#endif
