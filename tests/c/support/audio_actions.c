// Resampling and spectrograms, as actions. Each makes samples of its own, of any bits.
#include <string.h>

#include "support/actions.h"
#include "support/build.h"
#include "support/choose.h"

static void choose_samples(call *c) {
  td_shape shape = {1, {choose(120)}};
  c->operand = temporary(c, choose_leaf(&shape, one_in(2) ? TD_FLOAT32 : TD_FLOAT16 + choose(4)));
  c->variant = choose(256);
}

static void choose_spectrogram(call *c) {
  choose_samples(c);
  int frame_length = 1 + choose(40);
  c->table[0] = choose_int(frame_length, frame_length);
  c->table[1] = choose_int(1, 30);
  c->table[2] = choose_int(frame_length, frame_length + 9);
  c->table[3] = one_in(2) ? TD_NONE : choose_int(1, 30);
  c->fill = choose(256);
  if (one_in(2)) c->other = temporary(c, choose_leaf(&(td_shape){1, {frame_length}}, TD_FLOAT64));
}

static td_status run_spectrogram(call *c, td_node **result) {
  td_spectrogram_options options = {
      .frame_length = c->table[0],
      .hop_length = c->table[1],
      .fft_length = c->table[2],
      .window = c->other,
      .is_centered = c->variant & 1,
      .pad_mode = (td_pad_mode)(c->fill % 5),
      .removes_dc_offset = c->variant & 2,
      .preemphasis = c->variant & 4 ? 0.97 : 0,
      .power = 1 + c->fill % 3,
      .mel = {c->table[3], 8000, c->fill, 300 + 20 * c->variant, (td_mel_scale)(c->variant % 3),
              c->variant & 8},
      .floor = 1e-10,
      .logarithm = (td_logarithm)(c->fill / 16 % 3),
  };
  return td_spectrogram(c->operand, &options, result);
}

static td_status run_whisper_features(call *c, td_node **result) {
  return td_whisper_features(c->operand, 1, result);
}

static void choose_sound(call *c) {
  static const int64_t rates[] = {1000, 1001, 1500, 2000, 4410};
  c->table[0] = one_in(16) ? choose_int(0, 1) : rates[choose(COUNT(rates))];
  c->table[1] = rates[choose(COUNT(rates))];
  c->table[2] = choose_int(1, 3);
  c->length = choose(100);
  c->variant = choose(256);
}

static td_status run_resample(call *c, td_node **result) {
  td_sound sound = {c->length, c->table[2], c->variant & 1 ? TD_INT16 : TD_FLOAT32, c->variant & 2,
                    c->variant & 4};
  td_node *resampler;
  td_resample_job job;
  TD_TRY(td_resampler_new(c->table[0], c->table[1], &resampler));
  TD_TRY(td_unless_failed(td_resample_begin(resampler, &sound, &job), &resampler));
  for (size_t done = 0; done < (size_t)sound.length; done += job.band_length) {
    size_t bytes = job.band_length * (size_t)sound.channels * td_dtype_width(sound.dtype);
    memset(job.band, c->variant, bytes);
    td_resample_add_band(job.work);
  }
  td_resample_finish(job.work);
  td_node_free(job.work);
  td_node_free(resampler);
  *result = job.result;
  return TD_OK;
}

const action audio_actions[] = {
    {"resample", MAKES_COPY, choose_sound, .run = run_resample},
    {"spectrogram", MAKES_COPY, choose_spectrogram, .run = run_spectrogram},
    {"whisper_features", MAKES_COPY, choose_samples, .run = run_whisper_features},
    {0},
};
