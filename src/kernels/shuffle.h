// Rearranges many short rows in one way. Row by row, they would spend their time on branches and
// calls; here the way is worked out once, as vector shuffles that each write up to 16 bytes, of
// one row or of several. Padding in any mode, cropping, repeating and rolling all come to this.
#ifndef TD_KERNELS_SHUFFLE_H
#define TD_KERNELS_SHUFFLE_H

#include <stdbool.h>

#include "kernels/runs.h"

enum {
  TD_SHUFFLE_BYTES = 320, // the longest output row
  TD_SHUFFLE_ROWS = 8,    // the fewest rows worth a call
  TD_SHUFFLE_STEPS = 40,
  TD_SHUFFLE_FILL = -1,
};

typedef struct {
  td_vector order, fill;
  size_t to, from;
} td_shuffle_step;

typedef struct {
  // The caller sets these. Output rows lie end to end; input rows start `from_step` apart.
  size_t to_bytes, from_bytes, from_step;
  int16_t source[TD_SHUFFLE_BYTES]; // of each output byte in its input row, or TD_SHUFFLE_FILL

  size_t group;  // how many rows the steps cover
  size_t margin; // how many rows hold a vector's worth on both sides
  size_t count;
  td_shuffle_step steps[TD_SHUFFLE_STEPS];
} td_shuffle;

// Whether rows are short enough, and in all many enough, to repay the planning.
static inline bool td_shuffle_pays(size_t row_bytes, size_t rows) {
  return row_bytes <= TD_SHUFFLE_BYTES && rows >= 64 + row_bytes / 2;
}

// False when the input lies too far apart. `pattern` is what TD_SHUFFLE_FILL stands for.
bool td_shuffle_plan(td_shuffle *shuffle, uint64_t pattern);

// The two sides may overlap if no row moves down, or if none moves up.
void td_shuffle_rows(const td_shuffle *shuffle, uint8_t *to, const uint8_t *from, size_t rows);

#endif
