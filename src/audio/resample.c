// Mixing a stream's channels down to one, and sending it through the filter. A whole recording is
// a stream of one part. Silence stands before a stream's start and after its end.
#include "audio/lowpass.h"
#include "audio/rates.h"
#include "engine/work_area.h"
#include "kernels/float_vectors.h"

// The most samples in a band, over all its channels.
enum { BAND_SAMPLES = 16384 };

// All that lasts from one part of a stream to the next.
typedef struct {
  td_lowpass filter;
  uint32_t phase;      // of the next output
  uint32_t held_count; // the inputs from the next output's first tap on: fewer than it needs
  _Alignas(TD_ALIGNMENT) float floats[]; // room for `taps` held inputs, and then the table
} resampler_state;

typedef struct {
  resampler_state *resampler;
  td_sound sound; // its length counts down
  void *band;
  size_t band_length;
  float *inputs; // the held inputs, and room for a band after them
  float *next_output;
} job_state;

static float *table_of(resampler_state *resampler) {
  return resampler->floats + resampler->filter.taps;
}

static size_t silence_after(const td_lowpass *filter) {
  return filter->taps / 2;
}

// The silence before the stream puts the first output on the first input, so there is no delay.
static void start_stream(resampler_state *resampler) {
  resampler->phase = 0;
  resampler->held_count = resampler->filter.taps == 0 ? 0 : resampler->filter.taps / 2 - 1;
  memset(resampler->floats, 0, resampler->filter.taps * sizeof(float));
}

td_status td_resampler_new(int64_t from_rate, int64_t to_rate, td_node **result) {
  TD_TRY(td_check_sample_rate("the input's sample rate", from_rate));
  TD_TRY(td_check_sample_rate("the new sample rate", to_rate));
  td_lowpass filter = td_lowpass_between((uint32_t)from_rate, (uint32_t)to_rate);
  size_t floats = filter.taps + td_lowpass_table_length(&filter);
  td_shape bytes = {1, {(uint32_t)(sizeof(resampler_state) + floats * sizeof(float))}};
  TD_TRY(td_leaf_new(&bytes, TD_UINT8, result));
  resampler_state *resampler = td_tensor_data(*result);
  resampler->filter = filter;
  start_stream(resampler);
  td_lowpass_fill_table(&filter, table_of(resampler));
  return TD_OK;
}

static uint64_t output_count(const resampler_state *resampler, uint64_t new_inputs) {
  if (resampler->filter.taps == 0) return new_inputs;
  uint64_t inputs = resampler->held_count + new_inputs;
  return td_lowpass_output_count(&resampler->filter, resampler->phase, inputs);
}

static td_status check_sound(const td_sound *sound) {
  if (sound->channels < 1 || sound->channels > TD_MAX_AUDIO_CHANNELS) {
    return TD_FAIL(sound->channels < 1 ? TD_ARGUMENT : TD_LIMIT,
                   "expected from 1 to %d channels, got %l", TD_MAX_AUDIO_CHANNELS,
                   sound->channels);
  }
  td_shape one_channel;
  return td_shape_set(&one_channel, 0, sound->length);
}

static void claim_arrays(td_work_area *area, job_state *state, const td_lowpass *filter) {
  td_claim(area, 1, sizeof *state);
  state->band = td_claim(area, state->band_length * (uint64_t)state->sound.channels,
                         td_dtype_width(state->sound.dtype));
  size_t most_new_inputs = TD_MAX(state->band_length, silence_after(filter));
  state->inputs = td_claim(area, filter->taps + most_new_inputs, sizeof(float));
}

td_status td_resample_begin(td_node *resampler, const td_sound *sound, td_resample_job *job) {
  TD_TRY(check_sound(sound));
  const resampler_state before = *(resampler_state *)td_tensor_data(resampler);
  uint64_t inputs = (uint64_t)sound->length + (sound->is_last ? silence_after(&before.filter) : 0);
  td_shape shape = {.ndim = 1};
  TD_TRY(td_shape_set(&shape, 0, (int64_t)output_count(&before, inputs)));

  job_state state = {
      .sound = *sound,
      .band_length = (size_t)TD_MIN(sound->length, BAND_SAMPLES / sound->channels),
  };
  td_work_area area = {0};
  claim_arrays(&area, &state, &before.filter);
  TD_TRY(td_leaf_new(&shape, TD_FLOAT32, &job->result));
  TD_TRY(td_unless_failed(td_work_area_allocate(&area, &job->work), &job->result));
  claim_arrays(&area, &state, &before.filter);
  state.resampler = td_tensor_data(resampler);
  state.next_output = td_tensor_data(job->result);
  memcpy(state.inputs, state.resampler->floats, before.held_count * sizeof(float));
  *(job_state *)td_tensor_data(job->work) = state;
  job->band = state.band;
  job->band_length = state.band_length;
  return TD_OK;
}

TD_INLINE float sample_at(const void *band, td_dtype dtype, size_t at) {
  return dtype == TD_INT16 ? (float)((const int16_t *)band)[at] / 32768 : ((const float *)band)[at];
}

// `dtype` is a constant where this is inlined.
TD_INLINE void mix_down(float *to, const job_state *state, size_t count, td_dtype dtype) {
  const void *band = state->band;
  size_t channels = (size_t)state->sound.channels;
  size_t time_step = state->sound.is_interleaved ? channels : 1;
  size_t channel_step = state->sound.is_interleaved ? 1 : state->band_length;
  for (size_t i = 0; i < count; i++) {
    float sum = sample_at(band, dtype, i * time_step);
    for (size_t c = 1; c < channels; c++) {
      sum += sample_at(band, dtype, i * time_step + c * channel_step);
    }
    to[i] = sum / (float)channels;
  }
}

// Writes the outputs that `count` more inputs complete, and drops the inputs that no others need.
static void filter_new_inputs(job_state *state, size_t count) {
  resampler_state *resampler = state->resampler;
  size_t outputs = (size_t)output_count(resampler, count);
  const float *end = state->inputs + resampler->held_count + count;
  if (resampler->filter.taps == 0) {
    memcpy(state->next_output, state->inputs, count * sizeof(float));
  } else {
    const float *needed = td_lowpass_run(&resampler->filter, table_of(resampler), state->inputs,
                                         &resampler->phase, state->next_output, outputs);
    resampler->held_count = (uint32_t)(end - needed);
    memmove(state->inputs, needed, resampler->held_count * sizeof(float));
  }
  state->next_output += outputs;
}

void td_resample_add_band(td_node *work) {
  job_state *state = td_tensor_data(work);
  size_t count = TD_MIN(state->band_length, (size_t)state->sound.length);
  float *to = state->inputs + state->resampler->held_count;
  if (state->sound.dtype == TD_INT16) {
    mix_down(to, state, count, TD_INT16);
  } else {
    mix_down(to, state, count, TD_FLOAT32);
  }
  filter_new_inputs(state, count);
  state->sound.length -= (int64_t)count;
}

size_t td_resample_finish(td_node *work) {
  job_state *state = td_tensor_data(work);
  resampler_state *resampler = state->resampler;
  if (state->sound.is_last) {
    size_t silence = silence_after(&resampler->filter);
    memset(state->inputs + resampler->held_count, 0, silence * sizeof(float));
    filter_new_inputs(state, silence);
    start_stream(resampler);
  } else {
    memcpy(resampler->floats, state->inputs, resampler->held_count * sizeof(float));
  }
  return sizeof *resampler + resampler->held_count * sizeof(float);
}
