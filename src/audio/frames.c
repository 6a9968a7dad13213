// Frames go through every step four at a time, one in each lane of a vector.
#include "audio/frames.h"

#include "audio/fft.h"
#include "audio/mel.h"
#include "kernels/elementary.h"
#include "kernels/kernels.h"

enum { LANES = 4 };

typedef struct {
  const td_spectrogram_options *options;
  td_framing framing;
  size_t frame_length, fft_bins, rows;
  td_fft fft;
  td_mel_bank mel;
  float *window;
  float *copies; // room for a frame in each lane
  td_floats4 *frames, *spectrum, *mel_bins;
} frame_work;

td_status td_check_signal(const char *what, const td_node *node) {
  if (node->kind != TD_LEAF || node->view.dtype == TD_OBJECT) {
    return TD_FAIL(TD_ARGUMENT, "expected %s to be a tensor or an array of numbers", what);
  }
  if (!td_dtype_is_float(node->view.dtype)) {
    return TD_FAIL(TD_DTYPE, "expected %s to be floats, got %T; prepareAudio scales int16 samples",
                   what, node->view.dtype);
  }
  if (node->shape.ndim != 1) {
    return TD_FAIL(TD_SHAPE, "expected %s to have one dimension, got %S", what, &node->shape);
  }
  return TD_OK;
}

// ---- Reading frames ----

// Converts `count` elements of a view of one dimension, from `first` on.
static void copy_as_floats(float *to, const td_view *view, size_t first, size_t count) {
  td_view part = *view;
  td_view_narrow(&part, 0, first, count);
  td_block stand_in;
  td_view floats = td_view_over(&stand_in, to, &part.shape, TD_FLOAT32);
  td_kernel_cast(&floats, &part);
}

// The place that a place in a border repeats. As in NumPy, a border may be wider than the signal.
static int64_t repeated_place(td_pad_mode mode, int64_t place, int64_t length) {
  if (mode == TD_FILL || (place >= 0 && place < length)) return place;
  if (length == 1) return 0;
  if (mode == TD_REFLECT || mode == TD_SYMMETRIC) {
    // The signal and its mirror image take turns.
    place = td_border_source(TD_CIRCULAR, place, mode == TD_REFLECT ? 2 * length - 2 : 2 * length);
    if (place < length) return place;
  }
  return td_border_source(mode, place, length);
}

// Where a frame's samples lie as packed float32: in the tensor if they can, or else in `copy`.
static const float *find_frame(const frame_work *work, const td_view *samples, int64_t frame,
                               float *copy) {
  const td_spectrogram_options *options = work->options;
  int64_t start = frame * options->hop_length - td_border_of(options);
  int64_t count = samples->shape.size[0];
  if (start >= 0 && start + options->frame_length <= count) {
    if (samples->dtype == TD_FLOAT32 && samples->stride[0] == 1) {
      return (const float *)td_view_data(samples) + start;
    }
    copy_as_floats(copy, samples, (size_t)start, work->frame_length);
    return copy;
  }
  const uint8_t *data = td_view_data(samples);
  size_t step = samples->stride[0] * td_dtype_width(samples->dtype);
  for (int64_t i = 0; i < options->frame_length; i++) {
    int64_t place = repeated_place(options->pad_mode, start + i, work->framing.length);
    bool is_zero = place < 0 || place >= count;
    copy[i] = is_zero ? 0 : (float)td_kernel_decode(data + place * step, samples->dtype).real;
  }
  return copy;
}

// Lanes past the last frame repeat it.
static void load_frames(const frame_work *work, const td_view *samples, int64_t first) {
  const float *lanes[LANES];
  for (int lane = 0; lane < LANES; lane++) {
    int64_t frame = TD_MIN(first + lane, work->framing.frames - 1);
    lanes[lane] = find_frame(work, samples, frame, work->copies + lane * work->frame_length);
  }
  td_floats4 *frames = work->frames;
  for (size_t i = 0, length = work->frame_length; i < length; i++) {
    frames[i] = (td_floats4){lanes[0][i], lanes[1][i], lanes[2][i], lanes[3][i]};
  }
}

// ---- Before the transform ----

static void subtract_mean(td_floats4 *frames, size_t length) {
  td_floats4 sum = {0};
  for (size_t i = 0; i < length; i++) sum += frames[i];
  td_floats4 mean = sum / (float)length;
  for (size_t i = 0; i < length; i++) frames[i] -= mean;
}

static void shape_frames(const frame_work *work) {
  td_floats4 *frames = work->frames;
  const float *window = work->window;
  size_t length = work->frame_length;
  if (work->options->removes_dc_offset) {
    // A float32 sum under a large offset is inexact. The second pass removes what the first left.
    subtract_mean(frames, length);
    subtract_mean(frames, length);
  }
  float preemphasis = (float)work->options->preemphasis;
  if (preemphasis != 0) {
    for (size_t i = length - 1; i > 0; i--) frames[i] -= preemphasis * frames[i - 1];
    frames[0] *= 1 - preemphasis;
  }
  for (size_t i = 0; i < length; i++) frames[i] *= window[i];
}

// ---- After the transform ----

static void raise_magnitudes(td_floats4 *squares, size_t count, double power) {
  if (power == 2) return;
  td_floats4 exponent = td_splat4((float)(power / 2));
  for (size_t k = 0; k < count; k++) {
    squares[k] = power == 1 ? td_sqrt4(squares[k]) : td_pow4(squares[k], exponent);
  }
}

static bool has_mel(const td_spectrogram_options *options) {
  return options->mel.bins != TD_NONE;
}

// Gives the value of each row of the result.
static const td_floats4 *finish_spectrum(const frame_work *work) {
  const td_spectrogram_options *options = work->options;
  raise_magnitudes(work->spectrum, work->fft_bins, options->power);
  bool has_log = options->logarithm != TD_LOGARITHM_NONE;
  if (!has_mel(options) && !has_log) return work->spectrum;
  if (has_mel(options)) td_mel_apply(&work->mel, work->spectrum, work->mel_bins);
  td_floats4 *values = has_mel(options) ? work->mel_bins : work->spectrum;
  td_floats4 lowest = td_splat4((float)options->floor);
  float log_scale = options->logarithm == TD_LOGARITHM_LOG10 ? (float)(1 / TD_LN10) : 1;
  for (size_t row = 0; row < work->rows; row++) {
    td_floats4 value = td_at_least4(values[row], lowest);
    values[row] = has_log ? td_log4(value) * log_scale : value;
  }
  return values;
}

static void store_columns(float *to, const frame_work *work, const td_floats4 *values,
                          size_t count) {
  for (size_t row = 0; row < work->rows; row++, to += work->framing.columns) {
    if (count == LANES) {
      td_store4(to, values[row]);
    } else {
      memcpy(to, &values[row], count * sizeof(float));
    }
  }
}

// ---- The whole job ----

static void claim_arrays(td_work_area *area, frame_work *work) {
  size_t fft_length = (size_t)work->options->fft_length;
  td_fft_claim(area, &work->fft, fft_length);
  work->window = td_claim(area, work->frame_length, sizeof(float));
  work->copies = td_claim(area, work->frame_length, LANES * sizeof(float));
  work->frames = td_claim(area, fft_length, sizeof(td_floats4));
  work->spectrum = td_claim(area, work->fft_bins, sizeof(td_floats4));
  if (!has_mel(work->options)) return;
  td_mel_claim(area, &work->mel, work->rows, work->fft_bins);
  work->mel_bins = td_claim(area, work->rows, sizeof(td_floats4));
}

static void fill_tables(frame_work *work) {
  const td_spectrogram_options *options = work->options;
  td_fft_fill_tables(&work->fft);
  if (has_mel(options)) td_mel_fill(&work->mel, &options->mel);
  // The places past a frame's length stay zero.
  memset(work->frames, 0, work->fft.length * sizeof(td_floats4));
  if (options->window) {
    copy_as_floats(work->window, &options->window->view, 0, work->frame_length);
    return;
  }
  for (size_t i = 0; i < work->frame_length; i++) {
    double angle = 2 * TD_PI * (double)i / (double)work->frame_length;
    work->window[i] = (float)(0.5 - 0.5 * td_cos(angle));
  }
}

td_status td_transform_frames(const td_node *samples, const td_spectrogram_options *options,
                              td_framing framing, td_node **result) {
  frame_work work = {
      .options = options,
      .framing = framing,
      .frame_length = (size_t)options->frame_length,
      .fft_bins = td_fft_bins((size_t)options->fft_length),
  };
  work.rows = has_mel(options) ? (size_t)options->mel.bins : work.fft_bins;
  td_work_area area = {0};
  td_node *block;
  claim_arrays(&area, &work);
  int64_t shape[] = {(int64_t)work.rows, framing.columns};
  TD_TRY(td_tensor_new((td_ints){2, shape}, TD_FLOAT32, result));
  TD_TRY(td_unless_failed(td_work_area_allocate(&area, &block), result));
  claim_arrays(&area, &work);
  fill_tables(&work);

  float *columns = td_tensor_data(*result);
  for (int64_t first = 0; first < framing.frames; first += LANES) {
    load_frames(&work, &samples->view, first);
    shape_frames(&work);
    td_fft_squared_magnitudes(&work.fft, work.frames, work.spectrum);
    size_t count = (size_t)TD_MIN(LANES, framing.frames - first);
    store_columns(columns + first, &work, finish_spectrum(&work), count);
  }
  td_node_free(block);
  return TD_OK;
}
