// The filter that changes a sample rate: a sinc under Kaiser's window. It is flat to 0.1 dB up to
// 0.9 of the lower Nyquist frequency, and 80 dB down from that frequency on.
//
// An output is a weighted sum of the `taps` inputs around it. Its weights depend on where it falls
// between two inputs, its phase, so the filter's table has a row of weights for each phase.
#ifndef TD_AUDIO_LOWPASS_H
#define TD_AUDIO_LOWPASS_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
  // Outputs lie `step / phases` inputs apart, in lowest terms.
  uint32_t step, phases;
  // This is 0 for equal rates, which need no filter.
  uint32_t taps;
  // The rows cut the distance between two inputs into this many parts. That is `phases`, unless the
  // table would be too large. An output then blends the two rows nearest to its phase.
  uint32_t parts;
} td_lowpass;

td_lowpass td_lowpass_between(uint32_t from_rate, uint32_t to_rate);

// The number of floats in the table. They take less than 1 MiB.
static inline size_t td_lowpass_table_length(const td_lowpass *filter) {
  return ((size_t)filter->parts + 1) * filter->taps;
}

void td_lowpass_fill_table(const td_lowpass *filter, float *table);

// How many outputs have all their taps among `inputs` inputs, if the first has this phase.
uint64_t td_lowpass_output_count(const td_lowpass *filter, uint32_t phase, uint64_t inputs);

// Writes `count` outputs. The first has `*phase`, and its taps start at `inputs`. This leaves the
// next output's phase there, and gives the place where its taps start.
const float *td_lowpass_run(const td_lowpass *filter, const float *table, const float *inputs,
                            uint32_t *phase, float *outputs, size_t count);

#endif
