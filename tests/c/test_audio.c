// The fast transform against its definition, and the resampler's table and streams.
#include <math.h>
#include <string.h>

#include "audio/lowpass.h"
#include "kernels/elementary.h"
#include "support/build.h"
#include "tree/node.h"

static float noise_at(size_t place) {
  return (float)(mix(7, place) % 2001) / 1000 - 1;
}

static td_node *make_floats(int64_t length, bool is_noise) {
  td_node *tensor;
  CHECK_OK(td_tensor_new(INTS(length), TD_FLOAT32, &tensor));
  float *values = td_tensor_data(tensor);
  for (int64_t i = 0; i < length; i++) values[i] = is_noise ? noise_at((size_t)i) : 1;
  return tensor;
}

static double magnitude_by_definition(size_t first, size_t length, size_t bin) {
  double re = 0, im = 0;
  for (size_t i = 0; i < length; i++) {
    double angle = 2 * TD_PI * (double)(i * bin % length) / (double)length;
    re += noise_at(first + i) * cos(angle);
    im += noise_at(first + i) * sin(angle);
  }
  return hypot(re, im);
}

static void check_transform(int64_t length) {
  enum { FRAMES = 5, MOST_BINS_CHECKED = 20 };
  td_node *samples = make_floats(length + FRAMES - 1, true), *result;
  td_spectrogram_options options = {.frame_length = length,
                                    .hop_length = 1,
                                    .fft_length = length,
                                    .window = make_floats(length, false),
                                    .power = 1,
                                    .mel.bins = TD_NONE};
  CHECK_OK(td_spectrogram(samples, &options, &result));
  size_t bins = (size_t)length / 2 + 1;
  CHECK(result->shape.size[0] == bins && result->shape.size[1] == FRAMES);
  const float *found = td_tensor_data(result);
  for (size_t bin = 0; bin < bins; bin += 1 + bins / MOST_BINS_CHECKED) {
    for (size_t frame = 0; frame < FRAMES; frame++) {
      double expected = magnitude_by_definition(frame, (size_t)length, bin);
      CHECK(fabs(found[bin * FRAMES + frame] - expected) < 2e-6 * sqrt((double)length));
    }
  }
  td_node_free(result);
  td_node_free(options.window);
  td_node_free(samples);
}

static void transforms_of_every_length_follow_the_definition(void) {
  for (int64_t length = 1; length <= 260; length++) check_transform(length);
  for (int64_t length = TD_MAX_FFT_LENGTH - 3; length <= TD_MAX_FFT_LENGTH; length++) {
    check_transform(length);
  }
}

static void every_table_is_under_a_mebibyte(void) {
  const uint32_t others[] = {TD_MIN_SAMPLE_RATE, 1001, 16000, 44100, TD_MAX_SAMPLE_RATE};
  for (uint32_t rate = TD_MIN_SAMPLE_RATE; rate <= TD_MAX_SAMPLE_RATE; rate++) {
    for (size_t i = 0; i < COUNT(others); i++) {
      td_lowpass down = td_lowpass_between(rate, others[i]);
      td_lowpass up = td_lowpass_between(others[i], rate);
      CHECK(td_lowpass_table_length(&down) * sizeof(float) < 1 << 20);
      CHECK(td_lowpass_table_length(&up) * sizeof(float) < 1 << 20);
    }
  }
}

// Sends noise from place `first` on through the resampler.
static td_node *resample_part(td_node *resampler, size_t first, size_t length, bool is_last) {
  td_sound sound = {(int64_t)length, 1, TD_FLOAT32, .is_last = is_last};
  td_resample_job job;
  CHECK_OK(td_resample_begin(resampler, &sound, &job));
  for (size_t done = 0; done < length; done += job.band_length) {
    for (size_t i = 0; i < job.band_length; i++)
      ((float *)job.band)[i] = noise_at(first + done + i);
    td_resample_add_band(job.work);
  }
  td_resample_finish(job.work);
  td_node_free(job.work);
  return job.result;
}

static void check_stream(int64_t from, int64_t to, size_t length) {
  td_node *resampler;
  CHECK_OK(td_resampler_new(from, to, &resampler));
  td_node *whole = resample_part(resampler, 0, length, true);
  CHECK(whole->shape.size[0] == (length * to + from - 1) / from);
  size_t outputs = 0;
  for (size_t done = 0, size = 0; done < length; done += size) {
    size = TD_MIN(3 * size + 1, length - done);
    td_node *part = resample_part(resampler, done, size, done + size == length);
    const float *expected = (float *)td_tensor_data(whole) + outputs;
    CHECK(memcmp(td_tensor_data(part), expected, td_byte_length(part)) == 0);
    outputs += part->shape.size[0];
    td_node_free(part);
  }
  CHECK(outputs == whole->shape.size[0]);
  td_node_free(whole);
  td_node_free(resampler);
}

static void parts_of_a_stream_add_up_to_the_whole(void) {
  check_stream(44100, 16000, 30000);
  check_stream(16000, 16000, 30000);
  check_stream(16001, 16000, 10000);
  check_stream(383999, 1000, 60000);
  check_stream(1000, 384000, 70);
}

int main(void) {
  RUN(transforms_of_every_length_follow_the_definition);
  RUN(every_table_is_under_a_mebibyte);
  RUN(parts_of_a_stream_add_up_to_the_whole);
}
