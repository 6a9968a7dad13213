// The Fourier transform of real frames of any length. It works on four frames at once, one in each
// lane of a vector, so a frame's result never depends on the others.
#ifndef TD_AUDIO_FFT_H
#define TD_AUDIO_FFT_H

#include "audio/butterflies.h"
#include "engine/work_area.h"

typedef struct {
  size_t length; // of a real frame
  // The complex transform that does the work. An even frame's samples pair up into half as many.
  size_t points;
  // The length that the butterflies run on: `points`, unless that has a prime factor above 5.
  size_t smooth;
  td_complex *roots;                  // of unity, `smooth` of them
  td_complex *turns;                  // the first quarter of the `length`-th roots of unity
  td_complex *chirp, *chirp_spectrum; // used where `smooth` is not `points`
  td_complex4 *values, *spare;
} td_fft;

static inline size_t td_fft_bins(size_t length) {
  return length / 2 + 1;
}

// Sets the sizes, and claims the arrays. Once those have addresses, td_fft_fill_tables follows.
void td_fft_claim(td_work_area *area, td_fft *fft, size_t length);
void td_fft_fill_tables(td_fft *fft);

// From `length` samples to the squared magnitudes of td_fft_bins(length) frequencies.
void td_fft_squared_magnitudes(td_fft *fft, const td_floats4 *samples, td_floats4 *squares);

#endif
