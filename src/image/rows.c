// Sending a picture's rows through a job. Each strip is resized across as it comes, and a row of
// the result is written as soon as all the rows in its window are there.
#include "image/job.h"
#include "tree/node.h"

// Some neighbouring columns of the result.
typedef struct {
  size_t first;
  td_pixel_windows across;
} slice;

static slice slice_from(const td_image_state *s, size_t first) {
  td_pixel_windows across = s->across;
  across.windows += first;
  across.weights += first * across.most_weights;
  across.count = TD_MIN(across.count - first, s->slice_columns);
  return (slice){first, across};
}

static void write_ready_rows(td_image_state *s, const slice *columns) {
  for (; s->rows_written < s->down.count; s->rows_written++) {
    td_window window = s->down.windows[s->rows_written];
    if (window.first + window.count > s->rows_read) return;
    td_blend_ring(s->row, &s->ring, &s->down, s->rows_written);
    size_t place = s->rows_written * s->result_steps.down + columns->first * s->result_steps.across;
    for (td_result_channel *c = s->channels; c < s->channels + s->channel_count; c++) {
      td_look_up_channel(c->start + place, s->result_steps.across, s->element_width,
                         (uint8_t *)s->row + c->source, columns->across.count, c->elements);
    }
  }
}

// A crop, or the nearest filter, leaves some rows out.
static bool needs_next_strip(const td_image_state *s) {
  return s->rows_written < s->down.count &&
         s->down.windows[s->rows_written].first < s->rows_read + TD_STRIP_ROWS;
}

// Only the pixels under the windows are read. A strip of fewer than four rows repeats its last.
static void add_strip(td_image_state *s, const td_pixel_windows *across, size_t first_row,
                      size_t last_row) {
  td_window last = across->windows[across->count - 1];
  size_t left = across->windows[0].first, width = last.first + last.count - left;
  const uint8_t *rows[TD_STRIP_ROWS];
  for (size_t r = 0; r < TD_STRIP_ROWS; r++) {
    size_t y = TD_MIN(first_row + r, last_row);
    rows[r] = s->band + y * s->band_steps.down + left * s->band_steps.across;
  }
  td_bits4 *pixels = s->strip + left;
  td_load_strip(pixels, width, rows, s->band_steps.across);
  if (s->given_channels < 3) td_colour_strip(pixels, width);
  if (s->has_background) td_lay_strip_on(pixels, width, s->background);
  if (s->turns_gray) td_gray_strip(pixels, width);
  uint32_t *resized = s->ring.rows + (s->rows_read & s->ring.mask) * s->ring.row_step;
  td_resize_strip(resized, s->ring.row_step, s->strip, across);
}

void td_image_add_band(td_node *work) {
  td_image_state *s = td_tensor_data(work);
  size_t rows = TD_MIN(s->band_rows, s->height - s->rows_read);
  for (size_t first = 0; first < s->across.count; first += s->slice_columns) {
    slice columns = slice_from(s, first);
    if (first > 0) s->rows_read = s->rows_written = 0;
    for (size_t y = 0; y < rows; y += TD_STRIP_ROWS) {
      if (needs_next_strip(s)) add_strip(s, &columns.across, y, rows - 1);
      s->rows_read += TD_STRIP_ROWS;
      write_ready_rows(s, &columns);
    }
  }
}

void td_image_add_tensor(td_node *work, const td_node *picture) {
  const td_image_state *s = td_tensor_data(work);
  size_t total = td_shape_numel(&picture->shape);
  size_t band_bytes = total / s->height * s->band_rows;
  for (size_t done = 0; done < total; done += band_bytes) {
    td_read(picture, (td_path){0}, done, TD_MIN(band_bytes, total - done), s->band);
    td_image_add_band(work);
  }
}
