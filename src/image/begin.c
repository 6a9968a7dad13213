// Setting up the preparation of a picture: its result, its buffers, and its tables of weights.
#include "engine/work_area.h"
#include "image/filters.h"
#include "image/job.h"
#include "image/sizes.h"
#include "kernels/kernels.h"

enum { BAND_ROWS = 2 * TD_STRIP_ROWS, SLICED_RING_BYTES = 1 << 20 };

// How many pixels of a side come from the picture, and are neither cropped nor padding.
static size_t shown_pixels(td_side_sizes side) {
  return (size_t)TD_MIN(side.resized, side.result);
}

static td_scaling scaling_of(td_side_sizes side, td_filter filter) {
  return (td_scaling){side.given == side.resized ? TD_NEAREST : filter, (uint32_t)side.given,
                      (double)side.given / side.resized};
}

static void claim_windows(td_work_area *area, td_pixel_windows *windows, td_side_sizes side,
                          td_filter filter) {
  td_scaling scaling = scaling_of(side, filter);
  windows->count = shown_pixels(side);
  windows->most_weights = td_most_weights(&scaling);
  windows->windows = td_claim(area, windows->count, sizeof(td_window));
  windows->weights = td_claim(area, windows->count, windows->most_weights * sizeof(int32_t));
}

// Only what the crop keeps gets a window.
static void fill_windows(const td_pixel_windows *windows, td_side_sizes side, td_filter filter,
                         double *weights) {
  td_scaling scaling = scaling_of(side, filter);
  int32_t cropped = TD_MAX(-side.offset, 0);
  // For the nearest pixel, Pillow adds up its steps. That rounds unlike a product.
  double running_centre = -scaling.scale / 2;
  for (int32_t i = 0; i < cropped + (int32_t)windows->count; i++) {
    running_centre += scaling.scale;
    if (i < cropped) continue;
    size_t index = (size_t)(i - cropped);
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

// The ring holds the longest window, and the rest of the strip that completes it.
static size_t ring_rows_for(td_side_sizes height, td_filter filter) {
  td_scaling scaling = scaling_of(height, filter);
  size_t rows = TD_STRIP_ROWS;
  while (rows < td_most_weights(&scaling) + TD_STRIP_ROWS - 1) rows *= 2;
  return rows;
}

// A picture that gets far wider and shorter would need a ring many times its own size. Then it is
// held whole instead, and the result is made in slices that need only a narrow ring.
static void choose_band(td_image_state *state, const td_image_sizes *sizes, td_filter filter,
                        bool lies_on_side) {
  size_t column_bytes = ring_rows_for(sizes->height, filter) * sizeof(uint32_t);
  size_t columns = shown_pixels(sizes->width);
  size_t picture_bytes = state->height * state->width * state->given_channels;
  bool is_sliced = (uint64_t)column_bytes * columns > picture_bytes + SLICED_RING_BYTES;
  state->slice_columns = is_sliced ? SLICED_RING_BYTES / column_bytes : columns;
  state->band_rows =
      is_sliced || lies_on_side ? state->height : TD_MIN(state->height, (size_t)BAND_ROWS);
}

// Gives room for the weights of one window, before they are rounded.
static double *claim_arrays(td_work_area *area, td_image_state *state, const td_image_sizes *sizes,
                            td_filter filter) {
  td_claim(area, 1, sizeof *state);
  state->band = td_claim(area, state->band_rows, state->width * state->given_channels);
  state->channels = td_claim(area, state->channel_count, sizeof(td_result_channel));
  claim_windows(area, &state->down, sizes->height, filter);
  claim_windows(area, &state->across, sizes->width, filter);
  state->strip = td_claim(area, state->width, sizeof(td_bits4));

  size_t ring_rows = ring_rows_for(sizes->height, filter);
  size_t row_step = (state->slice_columns + 3) / 4 * 4, row_bytes = row_step * sizeof(uint32_t);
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

// Pads each channel of the result, and notes where the picture goes in it.
static void set_up_result(td_image_state *state, const td_view *result, const td_image_sizes *sizes,
                          const td_image_options *options, uint32_t fill) {
  td_bits4 padding = {fill};
  if (options->channels == TD_GRAY) td_gray_strip(&padding, 1);
  size_t shown = shown_pixels(sizes->height) * shown_pixels(sizes->width);
  size_t width = state->element_width = td_dtype_width(result->dtype);
  for (size_t c = 0; c < state->channel_count; c++) {
    td_result_channel *channel = &state->channels[c];
    channel->source = options->channels == TD_BGR ? 2 - c : c;
    fill_elements(channel->elements, options, c);
    td_view plane = *result;
    td_view_select(&plane, options->channels_last ? 2 : 0, c);
    if (shown < td_shape_numel(&plane.shape)) {
      td_kernel_fill(&plane, channel->elements[(uint8_t)(padding[0] >> 8 * channel->source)]);
    }
    td_view_narrow(&plane, 0, (size_t)TD_MAX(sizes->height.offset, 0), shown_pixels(sizes->height));
    td_view_narrow(&plane, 1, (size_t)TD_MAX(sizes->width.offset, 0), shown_pixels(sizes->width));
    channel->start = td_view_data(&plane);
    state->result_steps = (td_pixel_steps){plane.stride[0] * width, plane.stride[1] * width};
  }
}

// No bytes stand for black.
static td_status read_colour(const char *what, td_ints bytes, uint32_t *pixel) {
  *pixel = 0;
  for (int c = 0; c < bytes.count; c++) {
    if (bytes.count != 3 || bytes.at[c] < 0 || bytes.at[c] > 255) {
      return TD_FAIL(TD_ARGUMENT, "expected %s to be 3 bytes, got %I", what, &bytes);
    }
    *pixel |= (uint32_t)bytes.at[c] << 8 * c;
  }
  return TD_OK;
}

static td_status count_channels(td_image_size size, int64_t byte_count, size_t *channels) {
  int64_t pixels = size.height * size.width;
  if (byte_count % pixels != 0 || byte_count < pixels || byte_count > 4 * pixels) {
    return TD_FAIL(TD_SHAPE, "data has %l bytes, but %l by %l pixels need 1, 2, 3 or 4 times %l",
                   byte_count, size.width, size.height, pixels);
  }
  *channels = (size_t)(byte_count / pixels);
  return TD_OK;
}

static td_pixel_steps swapped(td_pixel_steps steps) {
  return (td_pixel_steps){steps.across, steps.down};
}

td_status td_image_begin(td_image_size size, int64_t byte_count, const td_image_options *options,
                         td_image_job *job) {
  td_image_sizes upright;
  size_t channels;
  TD_TRY(td_find_image_sizes(size, &options->geometry, &upright));
  TD_TRY(count_channels(size, byte_count, &channels));
  td_image_state state = {
      .given_channels = channels,
      .band_steps = {(size_t)size.width * channels, channels},
      .has_background = (channels == 2 || channels == 4) && options->background.count > 0,
      .turns_gray = channels > 1 && options->channels == TD_GRAY,
      .channel_count = options->channels == TD_GRAY ? 1 : 3,
  };
  uint32_t fill;
  TD_TRY(read_colour("background", options->background, &state.background));
  TD_TRY(read_colour("letterbox.fill", options->fill, &fill));
  td_shape shape = {2, {(uint32_t)upright.height.result, (uint32_t)upright.width.result}};
  TD_TRY(td_shape_insert(&shape, options->channels_last ? 2 : 0, (uint32_t)state.channel_count));

  // Pillow resizes across first, but a very thin picture that gets shorter down first. The order
  // shows in the rounding. Such a picture is worked on lying on its side, so it is one whole band.
  bool lies_on_side = size.height > 100 * size.width && upright.height.resized < size.height;
  td_image_sizes sizes = lies_on_side ? (td_image_sizes){upright.width, upright.height} : upright;
  state.height = (size_t)sizes.height.given;
  state.width = (size_t)sizes.width.given;
  choose_band(&state, &sizes, options->filter, lies_on_side);

  td_work_area area = {0};
  claim_arrays(&area, &state, &sizes, options->filter);
  TD_TRY(td_leaf_new(&shape, options->dtype, &job->result));
  TD_TRY(td_unless_failed(td_work_area_allocate(&area, &job->work), &job->result));
  double *weights = claim_arrays(&area, &state, &sizes, options->filter);
  fill_windows(&state.down, sizes.height, options->filter, weights);
  fill_windows(&state.across, sizes.width, options->filter, weights);
  set_up_result(&state, &job->result->view, &upright, options, fill);
  if (lies_on_side) {
    state.band_steps = swapped(state.band_steps);
    state.result_steps = swapped(state.result_steps);
  }
  *(td_image_state *)td_tensor_data(job->work) = state;
  job->band = state.band;
  job->band_bytes = state.band_rows * state.width * channels;
  return TD_OK;
}
