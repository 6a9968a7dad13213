// Moving and filling one run of bytes. A bulk-memory instruction costs about 10 ns to start, so
// short runs go through vector registers instead.
#ifndef TD_KERNELS_RUNS_H
#define TD_KERNELS_RUNS_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef uint8_t td_vector __attribute__((vector_size(16)));
typedef uint64_t td_vector64 __attribute__((vector_size(16)));

#define TD_INLINE static inline __attribute__((always_inline))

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

TD_INLINE void td_store(uint8_t *to, td_vector value) {
  memcpy(to, &value, 16);
}

// Moves between `piece` and twice as many bytes, as two pieces that may overlap.
TD_INLINE void td_move_ends(uint8_t *to, const uint8_t *from, size_t bytes, size_t piece) {
  uint64_t head = 0, tail = 0;
  memcpy(&head, from, piece);
  memcpy(&tail, from + bytes - piece, piece);
  memcpy(to, &head, piece);
  memcpy(to + bytes - piece, &tail, piece);
}

// As memmove.
TD_INLINE void td_move(uint8_t *to, const uint8_t *from, size_t bytes) {
  if (bytes > 64) {
    memmove(to, from, bytes);
  } else if (bytes > 32) {
    td_vector a = td_load(from), b = td_load(from + 16);
    td_vector c = td_load(from + bytes - 32), d = td_load(from + bytes - 16);
    td_store(to, a);
    td_store(to + 16, b);
    td_store(to + bytes - 32, c);
    td_store(to + bytes - 16, d);
  } else if (bytes >= 16) {
    td_vector head = td_load(from), tail = td_load(from + bytes - 16);
    td_store(to, head);
    td_store(to + bytes - 16, tail);
  } else if (bytes >= 8) {
    td_move_ends(to, from, bytes, 8);
  } else if (bytes >= 4) {
    td_move_ends(to, from, bytes, 4);
  } else if (bytes >= 2) {
    td_move_ends(to, from, bytes, 2);
  } else if (bytes == 1) {
    *to = *from;
  }
}

// Repeats an element of `width` bytes through 64 bits.
TD_INLINE uint64_t td_pattern(uint64_t bits, size_t width) {
  for (size_t filled = width; filled < 8; filled *= 2) bits |= bits << 8 * filled;
  return bits;
}

// `bytes` is a whole number of the pattern's elements.
TD_INLINE void td_spread(uint8_t *to, size_t bytes, uint64_t pattern) {
  if (bytes > 256 && pattern == (pattern << 8 | pattern >> 56)) {
    memset(to, (uint8_t)pattern, bytes);
  } else if (bytes >= 16) {
    td_vector wide = (td_vector)(td_vector64){pattern, pattern};
    for (size_t done = 0; done + 16 < bytes; done += 16) td_store(to + done, wide);
    td_store(to + bytes - 16, wide);
  } else if (bytes >= 8) {
    memcpy(to, &pattern, 8);
    memcpy(to + bytes - 8, &pattern, 8);
  } else if (bytes >= 4) {
    memcpy(to, &pattern, 4);
    memcpy(to + bytes - 4, &pattern, 4);
  } else if (bytes >= 2) {
    memcpy(to, &pattern, 2);
    to[bytes - 1] = (uint8_t)(pattern >> 8);
  } else if (bytes == 1) {
    *to = (uint8_t)pattern;
  }
}

#endif
