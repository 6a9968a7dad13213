#include "audio/mel.h"

#include "audio/rates.h"
#include "kernels/elementary.h"

// Slaney's scale is linear up to a knee, and then takes 27 mels for each factor of 6.4.
#define KNEE_HERTZ 1000.0
#define KNEE_MELS 15.0
#define SLANEY_MELS_PER_LOG (27 / 1.8562979903656263)

// The other two are 1127·ln(1 + f / 700) and 2595·log10(1 + f / 700).
#define CORNER_HERTZ 700.0

static double mels_per_log(td_mel_scale scale) {
  return scale == TD_MEL_KALDI ? 1127 : 2595 / TD_LN10;
}

static double mels_of(double hertz, td_mel_scale scale) {
  if (scale != TD_MEL_SLANEY) return mels_per_log(scale) * td_log1p(hertz / CORNER_HERTZ);
  if (hertz < KNEE_HERTZ) return hertz * KNEE_MELS / KNEE_HERTZ;
  return KNEE_MELS + SLANEY_MELS_PER_LOG * td_log(hertz / KNEE_HERTZ);
}

static double hertz_of(double mels, td_mel_scale scale) {
  if (scale != TD_MEL_SLANEY) return CORNER_HERTZ * (td_exp(mels / mels_per_log(scale)) - 1);
  if (mels < KNEE_MELS) return mels * KNEE_HERTZ / KNEE_MELS;
  return KNEE_HERTZ * td_exp((mels - KNEE_MELS) / SLANEY_MELS_PER_LOG);
}

td_status td_mel_check(const td_mel_options *options, size_t fft_bins) {
  if (options->bins < 1 || options->bins > TD_MAX_FFT_LENGTH) {
    return TD_FAIL(options->bins < 1 ? TD_ARGUMENT : TD_LIMIT,
                   "expected from 1 to %d mel bins, got %l", TD_MAX_FFT_LENGTH, options->bins);
  }
  TD_TRY(td_check_sample_rate("mel.sampleRate", options->sample_rate));
  if (options->min_frequency < 0 || options->min_frequency >= options->max_frequency ||
      options->max_frequency > TD_MAX_SAMPLE_RATE) {
    td_scalar low = {TD_REAL, .real = options->min_frequency};
    td_scalar high = {TD_REAL, .real = options->max_frequency};
    return TD_FAIL(TD_ARGUMENT,
                   "expected 0 <= mel.minFrequency < mel.maxFrequency <= %d, got %V and %V",
                   TD_MAX_SAMPLE_RATE, &low, &high);
  }
  if (fft_bins < 2) return TD_FAIL(TD_ARGUMENT, "mel bins need an fftLength of 2 or more");
  return TD_OK;
}

void td_mel_claim(td_work_area *area, td_mel_bank *bank, size_t count, size_t fft_bins) {
  *bank = (td_mel_bank){.count = count, .fft_bins = fft_bins};
  bank->windows = td_claim(area, count, sizeof(td_window));
  // A bin lies under at most two triangles.
  bank->weights = td_claim(area, fft_bins, 2 * sizeof(float));
}

// Triangles are drawn along an axis, which is in mels for Kaldi's scale and in hertz for the
// others. Triangle i rises from corner i to corner i + 1, and falls to corner i + 2.
static double corner_on_axis(const td_mel_options *options, size_t corner) {
  double low = mels_of(options->min_frequency, options->scale);
  double high = mels_of(options->max_frequency, options->scale);
  double mels = low + (high - low) * (double)corner / (double)(options->bins + 1);
  return options->scale == TD_MEL_KALDI ? mels : hertz_of(mels, options->scale);
}

// As in transformers, the last bin counts as the Nyquist frequency even for an odd transform, and
// only Kaldi's scale keeps the half hertz of an odd sample rate.
static double bin_on_axis(const td_mel_bank *bank, const td_mel_options *options, size_t bin) {
  double nyquist = (double)options->sample_rate / 2;
  double share = (double)bin / (double)(bank->fft_bins - 1);
  if (options->scale == TD_MEL_KALDI) return mels_of(nyquist * share, TD_MEL_KALDI);
  return __builtin_floor(nyquist) * share;
}

TD_COMPACT void td_mel_fill(const td_mel_bank *bank, const td_mel_options *options) {
  float *weight = bank->weights;
  double left = corner_on_axis(options, 0), peak = TD_MAX(left, corner_on_axis(options, 1));
  uint32_t first = 0;
  for (size_t i = 0; i < bank->count; i++) {
    // Rounding must not put corners out of order, or a bin could lie under a third triangle.
    double right = TD_MAX(peak, corner_on_axis(options, i + 2));
    double height = options->has_equal_areas ? 2 / (right - left) : 1;
    while (first < bank->fft_bins && bin_on_axis(bank, options, first) <= left) first++;
    uint32_t bin = first;
    for (; bin < bank->fft_bins; bin++) {
      double place = bin_on_axis(bank, options, bin);
      if (!(place < right)) break;
      double rising = (place - left) / (peak - left), falling = (right - place) / (right - peak);
      *weight++ = (float)(height * TD_MIN(rising, falling));
    }
    bank->windows[i] = (td_window){first, bin - first};
    left = peak;
    peak = right;
  }
}

void td_mel_apply(const td_mel_bank *bank, const td_floats4 *spectrum, td_floats4 *bins) {
  const float *weight = bank->weights;
  for (size_t i = 0; i < bank->count; i++) {
    td_window window = bank->windows[i];
    td_floats4 sum = {0};
    for (size_t k = 0; k < window.count; k++) sum += spectrum[window.first + k] * *weight++;
    bins[i] = sum;
  }
}
