// Whisper's input: the log-mel spectrogram of 30 seconds, of which the end may be padding. Frames
// that hold only padding all have one value, so they are filled in and never transformed.
#include "audio/fft.h"
#include "audio/frames.h"
#include "audio/mel.h"

enum {
  SAMPLE_RATE = 16000,
  LENGTH = 30 * SAMPLE_RATE,
  FRAME_LENGTH = 400,
  HOP_LENGTH = 160,
  COLUMNS = LENGTH / HOP_LENGTH,
};

#define FLOOR 1e-10
#define LOG_OF_FLOOR (-10.0F)
// Whisper keeps this many powers of ten below the loudest value.
#define KEPT_RANGE 8.0F

static float loudest_of(const float *logs, size_t bins, size_t frames) {
  td_floats4 loudest = td_splat4(LOG_OF_FLOOR);
  for (const float *row = logs; row < logs + bins * COLUMNS; row += COLUMNS) {
    for (size_t i = 0; i < frames; i += 4) loudest = td_at_least4(loudest, td_load4(row + i));
  }
  return TD_MAX(TD_MAX(loudest[0], loudest[1]), TD_MAX(loudest[2], loudest[3]));
}

TD_INLINE td_floats4 normalised(td_floats4 logs, td_floats4 quietest) {
  return (td_at_least4(logs, quietest) + 4.0F) * 0.25F;
}

static void normalise(float *logs, size_t bins, size_t frames) {
  td_floats4 quietest = td_splat4(loudest_of(logs, bins, frames) - KEPT_RANGE);
  td_floats4 padding = normalised(td_splat4(LOG_OF_FLOOR), quietest);
  for (float *row = logs; row < logs + bins * COLUMNS; row += COLUMNS) {
    size_t i = 0;
    for (; i < frames; i += 4) td_store4(row + i, normalised(td_load4(row + i), quietest));
    for (; i < COLUMNS; i += 4) td_store4(row + i, padding);
  }
}

td_status td_whisper_features(td_node *samples, int64_t bins, td_node **result) {
  td_spectrogram_options options = {
      .frame_length = FRAME_LENGTH,
      .hop_length = HOP_LENGTH,
      .fft_length = FRAME_LENGTH,
      .is_centered = true,
      .pad_mode = TD_REFLECT,
      .power = 2,
      .mel = {bins, SAMPLE_RATE, 0, SAMPLE_RATE / 2.0, TD_MEL_SLANEY, .has_equal_areas = true},
      .floor = FLOOR,
      .logarithm = TD_LOGARITHM_LOG10,
  };
  TD_TRY(td_check_signal("the samples", samples));
  TD_TRY(td_mel_check(&options.mel, td_fft_bins(FRAME_LENGTH)));
  int64_t length = samples->shape.size[0];
  if (length > LENGTH) {
    return TD_FAIL(TD_LIMIT,
                   "%l samples are past the limit of %d, which is 30 seconds at 16 kHz; "
                   "cut them into windows with planWindows",
                   length, LENGTH);
  }
  // The frames that start before the samples end, rounded up to whole vectors.
  int64_t reached = (length + td_border_of(&options) + HOP_LENGTH - 1) / HOP_LENGTH;
  int64_t frames = TD_MIN((reached + 3) / 4 * 4, COLUMNS);
  TD_TRY(td_transform_frames(samples, &options, (td_framing){LENGTH, COLUMNS, frames}, result));
  normalise(td_tensor_data(*result), (size_t)bins, (size_t)frames);
  return TD_OK;
}
