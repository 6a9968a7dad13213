#include "audio/fft.h"

#include "kernels/elementary.h"

// e^(-2πi·k / n).
static td_complex root_of_unity(size_t k, size_t n) {
  double angle = 2 * TD_PI * (double)k / (double)n;
  return (td_complex){(float)td_cos(angle), (float)-td_sin(angle)};
}

static bool uses_chirp(const td_fft *fft) {
  return fft->smooth != fft->points;
}

static size_t turn_count(const td_fft *fft) {
  return fft->length / 4 + 1;
}

void td_fft_claim(td_work_area *area, td_fft *fft, size_t length) {
  fft->length = length;
  fft->points = length % 2 == 0 ? length / 2 : length;
  // A convolution of this many points must not wrap round onto itself.
  fft->smooth = td_is_smooth(fft->points) ? fft->points : 2 * fft->points - 1;
  while (!td_is_smooth(fft->smooth)) fft->smooth++;
  fft->roots = td_claim(area, fft->smooth, sizeof(td_complex));
  fft->turns = td_claim(area, turn_count(fft), sizeof(td_complex));
  fft->chirp = td_claim(area, uses_chirp(fft) ? fft->points : 0, sizeof(td_complex));
  fft->chirp_spectrum = td_claim(area, uses_chirp(fft) ? fft->smooth : 0, sizeof(td_complex));
  fft->values = td_claim(area, fft->smooth, sizeof(td_complex4));
  fft->spare = td_claim(area, fft->smooth, sizeof(td_complex4));
}

static void run_butterflies(td_fft *fft) {
  td_run_butterflies(&fft->values, &fft->spare, fft->smooth, fft->roots);
}

// ---- Other lengths, by Bluestein's method ----
// As 2jk = j² + k² - (k - j)², a transform is three steps: multiply by the chirp e^(-πi·j² / n),
// convolve with its conjugate, and multiply by it again. The convolution can have a smooth length.

static void fill_chirp(td_fft *fft) {
  size_t n = fft->points;
  memset(fft->values, 0, fft->smooth * sizeof(td_complex4));
  for (size_t j = 0; j < n; j++) {
    td_complex chirp = fft->chirp[j] = root_of_unity(j * j % (2 * n), 2 * n);
    td_complex4 conjugate = {td_splat4(chirp.re), td_splat4(-chirp.im)};
    fft->values[j] = fft->values[j == 0 ? 0 : fft->smooth - j] = conjugate;
  }
  run_butterflies(fft);
  // The inverse transform's division by its length is made here, once.
  float length = (float)fft->smooth;
  for (size_t k = 0; k < fft->smooth; k++) {
    td_complex4 value = fft->values[k];
    fft->chirp_spectrum[k] = (td_complex){value.re[0] / length, value.im[0] / length};
  }
}

static void multiply_each(td_complex4 *values, const td_complex *factors, size_t count) {
  for (size_t i = 0; i < count; i++) values[i] = td_complex_times(values[i], factors[i]);
}

static void transform_with_chirp(td_fft *fft) {
  multiply_each(fft->values, fft->chirp, fft->points);
  memset(fft->values + fft->points, 0, (fft->smooth - fft->points) * sizeof(td_complex4));
  run_butterflies(fft);
  multiply_each(fft->values, fft->chirp_spectrum, fft->smooth);
  // The inverse transform is the forward one, read backwards from its first place.
  run_butterflies(fft);
  for (size_t k = 1; k < fft->points; k++) fft->values[k] = fft->values[fft->smooth - k];
  multiply_each(fft->values, fft->chirp, fft->points);
}

// ---- Real frames ----

void td_fft_fill_tables(td_fft *fft) {
  for (size_t k = 0; k < fft->smooth; k++) fft->roots[k] = root_of_unity(k, fft->smooth);
  for (size_t k = 0; k < turn_count(fft); k++) fft->turns[k] = root_of_unity(k, fft->length);
  if (uses_chirp(fft)) fill_chirp(fft);
}

TD_INLINE td_floats4 squared_magnitude(td_floats4 re, td_floats4 im) {
  return re * re + im * im;
}

// The even samples went in as real parts, and the odd ones as imaginary parts. The spectrum of real
// samples is symmetric, which tells the two apart. One more butterfly then joins them.
static void join_evens_and_odds(const td_fft *fft, td_floats4 *squares) {
  size_t half = fft->points;
  for (size_t k = 0; k <= half / 2; k++) {
    td_complex4 a = fft->values[k], b = fft->values[k == 0 ? 0 : half - k];
    td_complex4 evens = {(a.re + b.re) * 0.5F, (a.im - b.im) * 0.5F};
    td_complex4 odds = {(a.im + b.im) * 0.5F, (b.re - a.re) * 0.5F};
    odds = td_complex_times(odds, fft->turns[k]);
    squares[k] = squared_magnitude(evens.re + odds.re, evens.im + odds.im);
    squares[half - k] = squared_magnitude(evens.re - odds.re, evens.im - odds.im);
  }
}

void td_fft_squared_magnitudes(td_fft *fft, const td_floats4 *samples, td_floats4 *squares) {
  bool is_paired = fft->length % 2 == 0;
  if (is_paired) {
    memcpy(fft->values, samples, fft->length * sizeof(td_floats4));
  } else {
    for (size_t i = 0; i < fft->length; i++) fft->values[i] = (td_complex4){.re = samples[i]};
  }

  if (uses_chirp(fft)) {
    transform_with_chirp(fft);
  } else {
    run_butterflies(fft);
  }

  if (is_paired) {
    join_evens_and_odds(fft, squares);
  } else {
    for (size_t k = 0; k < td_fft_bins(fft->length); k++) {
      squares[k] = squared_magnitude(fft->values[k].re, fft->values[k].im);
    }
  }
}
