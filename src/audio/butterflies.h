// The complex Fourier transform, for lengths whose only prime factors are 2, 3 and 5: smooth ones.
#ifndef TD_AUDIO_BUTTERFLIES_H
#define TD_AUDIO_BUTTERFLIES_H

#include "kernels/float_vectors.h"

typedef struct {
  float re, im;
} td_complex;

// One complex number in each lane.
typedef struct {
  td_floats4 re, im;
} td_complex4;

TD_INLINE td_complex4 td_complex_times(td_complex4 a, td_complex b) {
  return (td_complex4){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

bool td_is_smooth(size_t length);

// `roots[k]` is e^(-2πik / length). The two arrays may change places, and the result is in
// `*values`.
void td_run_butterflies(td_complex4 **values, td_complex4 **spare, size_t length,
                        const td_complex *roots);

#endif
