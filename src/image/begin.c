// Setting up the preparation of a picture: its result, its buffers, and its tables of weights.
#include "engine/work_area.h"
#include "image/filters.h"
#include "image/job.h"
#include "image/sizes.h"
#include "kernels/kernels.h"

enum { BAND_ROWS = 2 * TD_STRIP_ROWS };

static td_scaling scaling_of(td_side_sizes side, td_filter filter) {
  return (td_scaling){side.given == side.resized ? TD_NEAREST : filter, (uint32_t)side.given,
                      (double)side.given / side.resized};
}

static void claim_windows(td_work_area *area, td_pixel_windows *windows, td_side_sizes side,
                          td_filter filter) {
  td_scaling scaling = scaling_of(side, filter);
  windows->count = (size_t)side.cropped;
  windows->most_weights = td_most_weights(&scaling);
  windows->windows = td_claim(area, windows->count, sizeof(td_window));
  windows->weights = td_claim(area, windows->count, windows->most_weights * sizeof(int32_t));
}

// Only what the crop keeps gets a window. The rest of a larger crop has empty ones, and so is
// black.
static void fill_windows(const td_pixel_windows *windows, td_side_sizes side, td_filter filter,
                         double *weights) {
  td_scaling scaling = scaling_of(side, filter);
  int32_t offset = (int32_t)__builtin_floor((side.resized - side.cropped) / 2.0);
  memset(windows->windows, 0, windows->count * sizeof(td_window));
  // For the nearest pixel, Pillow adds up its steps. That rounds unlike a product.
  double running_centre = -scaling.scale / 2;
  for (int32_t i = 0; i < side.resized; i++) {
    running_centre += scaling.scale;
    if (i < offset || i >= offset + side.cropped) continue;
    size_t index = (size_t)(i - offset);
    td_window window = scaling.filter == TD_NEAREST
                           ? td_nearest_window(&scaling, running_centre, weights)
                           : td_antialiased_window(&scaling, (i + 0.5) * scaling.scale, weights);
    windows->windows[index] = window;
    for (size_t k = 0; k < window.count; k++) {
      double scaled = weights[k] * (1 << TD_WEIGHT_BITS);
      windows->weights[index * windows->most_weights + k] =
          (int32_t)(scaled + __builtin_copysign(0.5, scaled));
    }
  }
}

// Gives room for the weights of one window, before they are rounded.
static double *claim_arrays(td_work_area *area, td_image_state *state, const td_image_sizes *sizes,
                            td_filter filter) {
  td_claim(area, 1, sizeof *state);
  state->band = td_claim(area, state->band_rows, state->width * sizes->channels);
  state->channels = td_claim(area, state->channel_count, sizeof(td_result_channel));
  claim_windows(area, &state->down, sizes->height, filter);
  claim_windows(area, &state->across, sizes->width, filter);
  state->strip = td_claim(area, state->width, sizeof(td_bits4));

  // The ring holds the longest window, and the rest of the strip that completes it.
  size_t ring_rows = TD_STRIP_ROWS;
  while (ring_rows < state->down.most_weights + TD_STRIP_ROWS - 1) ring_rows *= 2;
  size_t row_step = (state->across.count + 3) / 4 * 4, row_bytes = row_step * sizeof(uint32_t);
  state->ring = (td_row_ring){td_claim(area, ring_rows, row_bytes), row_step, ring_rows - 1};
  state->row = td_claim(area, 1, row_bytes);
  return td_claim(area, TD_MAX(state->down.most_weights, state->across.most_weights),
                  sizeof(double));
}

static double for_channel(td_reals values, size_t channel) {
  return values.at[values.count == 1 ? 0 : channel];
}

static void fill_elements(uint32_t *elements, const td_image_options *options, size_t channel) {
  for (uint32_t byte = 0; byte < TD_BYTE_VALUES; byte++) {
    double scaled = byte * for_channel(options->scale, channel);
    td_scalar value = {TD_REAL, .real = (scaled - for_channel(options->mean, channel)) /
                                        for_channel(options->std, channel)};
    elements[byte] =
        options->dtype == TD_UINT8 ? byte : (uint32_t)td_kernel_encode(value, options->dtype);
  }
}

static void describe_result(td_image_state *state, const td_view *result,
                            const td_image_options *options, bool is_colour) {
  size_t width = state->element_width = td_dtype_width(result->dtype);
  const uint32_t *strides = result->stride + !options->channels_last;
  state->result_steps = (td_pixel_steps){strides[0] * width, strides[1] * width};
  size_t channel_step = options->channels_last ? width : result->stride[0] * width;
  for (size_t c = 0; c < state->channel_count; c++) {
    td_result_channel *channel = &state->channels[c];
    channel->start = td_view_data(result) + c * channel_step;
    channel->source = !is_colour ? 0 : options->channels == TD_BGR ? 2 - c : c;
    fill_elements(channel->elements, options, c);
  }
}

static td_status read_background(td_ints background, uint32_t *pixel) {
  for (int c = 0; c < background.count; c++) {
    if (background.count != 3 || background.at[c] < 0 || background.at[c] > 255) {
      return TD_FAIL(TD_ARGUMENT, "expected background to be 3 bytes, got %I", &background);
    }
    *pixel |= (uint32_t)background.at[c] << 8 * c;
  }
  return TD_OK;
}

static td_pixel_steps swapped(td_pixel_steps steps) {
  return (td_pixel_steps){steps.across, steps.down};
}

td_status td_image_begin(td_image_size size, int64_t byte_count, const td_image_options *options,
                         td_image_job *job) {
  td_image_sizes sizes;
  TD_TRY(td_find_image_sizes(size, byte_count, options, &sizes));
  td_image_state state = {
      .band_steps = {(size_t)sizes.width.given * sizes.channels, sizes.channels},
      .has_background = sizes.channels == 4 && options->background.count > 0,
      .turns_gray = sizes.channels > 1 && options->channels == TD_GRAY,
      .channel_count = options->channels == TD_GRAY ? 1 : 3,
  };
  TD_TRY(read_background(options->background, &state.background));
  td_shape shape = {2, {(uint32_t)sizes.height.cropped, (uint32_t)sizes.width.cropped}};
  TD_TRY(td_shape_insert(&shape, options->channels_last ? 2 : 0, (uint32_t)state.channel_count));

  // Pillow resizes across first, but a very thin picture that gets shorter down first. The order
  // shows in the rounding. Such a picture is worked on lying on its side, so it is one whole band.
  bool lies_on_side = size.height > 100 * size.width && sizes.height.resized < size.height;
  if (lies_on_side) sizes = (td_image_sizes){sizes.width, sizes.height, sizes.channels};
  state.height = (size_t)sizes.height.given;
  state.width = (size_t)sizes.width.given;
  state.band_rows = lies_on_side ? state.height : TD_MIN(state.height, (size_t)BAND_ROWS);

  td_work_area area = {0};
  claim_arrays(&area, &state, &sizes, options->filter);
  TD_TRY(td_leaf_new(&shape, options->dtype, &job->result));
  TD_TRY(td_unless_failed(td_work_area_allocate(&area, &job->work), &job->result));
  double *weights = claim_arrays(&area, &state, &sizes, options->filter);
  fill_windows(&state.down, sizes.height, options->filter, weights);
  fill_windows(&state.across, sizes.width, options->filter, weights);
  describe_result(&state, &job->result->view, options, sizes.channels > 1 && !state.turns_gray);
  if (lies_on_side) {
    state.band_steps = swapped(state.band_steps);
    state.result_steps = swapped(state.result_steps);
  }
  *(td_image_state *)td_tensor_data(job->work) = state;
  job->band = state.band;
  job->band_bytes = state.band_rows * state.width * sizes.channels;
  return TD_OK;
}
