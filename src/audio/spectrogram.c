// Checking the options of a spectrogram, and counting its frames.
#include "audio/fft.h"
#include "audio/frames.h"
#include "audio/mel.h"

static td_status check_length(const char *what, int64_t length, int64_t least) {
  if (length >= least && length <= TD_MAX_FFT_LENGTH) return TD_OK;
  return TD_FAIL(length < least ? TD_ARGUMENT : TD_LIMIT, "expected %s to be from %l to %d, got %l",
                 what, least, TD_MAX_FFT_LENGTH, length);
}

static td_status check_window(const td_node *window, int64_t frame_length) {
  TD_TRY(td_check_signal("the window", window));
  if (window->shape.size[0] == frame_length) return TD_OK;
  return TD_FAIL(TD_SHAPE, "expected a window of frameLength, %l, got %S", frame_length,
                 &window->shape);
}

static td_status check_options(const td_spectrogram_options *options) {
  TD_TRY(check_length("frameLength", options->frame_length, 1));
  TD_TRY(check_length("fftLength", options->fft_length, options->frame_length));
  if (options->hop_length < 1) {
    return TD_FAIL(TD_ARGUMENT, "expected hopLength to be 1 or more, got %l", options->hop_length);
  }
  if (options->window) TD_TRY(check_window(options->window, options->frame_length));
  if (options->power <= 0) return TD_FAIL(TD_ARGUMENT, "expected power to be above 0");
  if (options->floor < 0) return TD_FAIL(TD_ARGUMENT, "expected floor to be 0 or more");
  if (options->mel.bins == TD_NONE) return TD_OK;
  return td_mel_check(&options->mel, td_fft_bins((size_t)options->fft_length));
}

td_status td_spectrogram(td_node *samples, const td_spectrogram_options *options,
                         td_node **result) {
  TD_TRY(td_check_signal("the samples", samples));
  TD_TRY(check_options(options));
  int64_t length = samples->shape.size[0], padded = length + 2 * td_border_of(options);
  if (length == 0) return TD_FAIL(TD_SHAPE, "there are no samples, so there is no frame");
  if (padded < options->frame_length) {
    return TD_FAIL(TD_SHAPE, "%l samples make no frame of frameLength %l without center", length,
                   options->frame_length);
  }
  int64_t frames = 1 + (padded - options->frame_length) / options->hop_length;
  return td_transform_frames(samples, options, (td_framing){length, frames, frames}, result);
}
