// A bank of triangular filters, evenly spaced on a mel scale, as transformers.audio_utils makes it.
#ifndef TD_AUDIO_MEL_H
#define TD_AUDIO_MEL_H

#include "engine/work_area.h"
#include "kernels/float_vectors.h"
#include "kernels/window.h"

typedef struct {
  size_t count, fft_bins;
  td_window *windows; // the bins of the transform that lie under each triangle
  float *weights;     // of those bins, one triangle after another
} td_mel_bank;

td_status td_mel_check(const td_mel_options *options, size_t fft_bins);

// Sets the sizes, and claims the arrays. Once those have addresses, td_mel_fill follows.
void td_mel_claim(td_work_area *area, td_mel_bank *bank, size_t count, size_t fft_bins);
void td_mel_fill(const td_mel_bank *bank, const td_mel_options *options);

// For four frames at once, one in each lane.
void td_mel_apply(const td_mel_bank *bank, const td_floats4 *spectrum, td_floats4 *bins);

#endif
