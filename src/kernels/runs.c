#include "kernels/runs.h"

// From this length on, a bulk-memory instruction has made up for its slow start.
enum { BULK_BYTES = 1024 };

typedef struct {
  td_vector low, high;
} vector_pair;

TD_INLINE vector_pair load_pair(const uint8_t *from) {
  return (vector_pair){td_load(from), td_load(from + 16)};
}

TD_INLINE void store_pair(uint8_t *to, vector_pair pair) {
  td_store(to, pair.low);
  td_store(to + 16, pair.high);
}

// Moves between `piece` and twice as many bytes, as two pieces that may overlap.
TD_INLINE void move_ends(uint8_t *to, const uint8_t *from, size_t bytes, size_t piece) {
  uint64_t head = 0, tail = 0;
  memcpy(&head, from, piece);
  memcpy(&tail, from + bytes - piece, piece);
  memcpy(to, &head, piece);
  memcpy(to + bytes - piece, &tail, piece);
}

// Both ends are read first and written last, so the middle can run over into either.
TD_INLINE void move_pairs(uint8_t *to, const uint8_t *from, size_t bytes) {
  size_t last = bytes - 32;
  vector_pair head = load_pair(from), tail = load_pair(from + last);
  if ((uintptr_t)to - (uintptr_t)from >= bytes) {
    for (size_t at = 32; at < last; at += 32) store_pair(to + at, load_pair(from + at));
  } else {
    for (size_t at = last; at > 32; at -= 32) store_pair(to + at - 32, load_pair(from + at - 32));
  }
  store_pair(to, head);
  store_pair(to + last, tail);
}

TD_OUTLINE void td_move(uint8_t *to, const uint8_t *from, size_t bytes) {
  if (bytes >= BULK_BYTES) {
    memmove(to, from, bytes);
  } else if (bytes > 32) {
    move_pairs(to, from, bytes);
  } else if (bytes >= 16) {
    td_vector head = td_load(from), tail = td_load(from + bytes - 16);
    td_store(to, head);
    td_store(to + bytes - 16, tail);
  } else if (bytes >= 8) {
    move_ends(to, from, bytes, 8);
  } else if (bytes >= 4) {
    move_ends(to, from, bytes, 4);
  } else if (bytes >= 2) {
    move_ends(to, from, bytes, 2);
  } else if (bytes == 1) {
    *to = *from;
  }
}

TD_OUTLINE void td_spread(uint8_t *to, size_t bytes, uint64_t pattern) {
  td_vector wide = (td_vector)(td_vector64){pattern, pattern};
  if (bytes >= BULK_BYTES && pattern == (pattern << 8 | pattern >> 56)) {
    memset(to, (uint8_t)pattern, bytes);
  } else if (bytes > 32) {
    vector_pair pair = {wide, wide};
    for (size_t at = 0; at < bytes - 32; at += 32) store_pair(to + at, pair);
    store_pair(to + bytes - 32, pair);
  } else if (bytes >= 16) {
    td_store(to, wide);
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

TD_OUTLINE void td_spread_element(uint8_t *to, size_t bytes, const uint8_t *element, size_t width) {
  uint64_t bits = 0;
#define READ(WIDTH) memcpy(&bits, element, WIDTH), bits = td_pattern(bits, WIDTH)
  TD_FOR_WIDTH(width, READ)
#undef READ
  td_spread(to, bytes, bits);
}
