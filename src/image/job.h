// The state of a picture that is being prepared. It lies at the start of the job's work area.
// begin.c sets it up, and rows.c sends the picture through it.
#ifndef TD_IMAGE_JOB_H
#define TD_IMAGE_JOB_H

#include "kernels/pixels.h"

enum { TD_BYTE_VALUES = 256 };

// The distances in bytes from a pixel to the one below it, and to the one on its right.
typedef struct {
  size_t down, across;
} td_pixel_steps;

// One channel of the result.
typedef struct {
  uint8_t *start;                    // the picture's first pixel, past any padding
  size_t source;                     // which byte of a pixel it comes from
  uint32_t elements[TD_BYTE_VALUES]; // the scaled and normalised element for each value of the byte
} td_result_channel;

typedef struct {
  size_t height, width, given_channels;
  uint8_t *band;
  size_t band_rows;
  td_pixel_steps band_steps;

  bool has_background, turns_gray;
  uint32_t background;

  td_pixel_windows down, across;
  // How many columns of the result are made at a time. It is all of them, unless the band is the
  // whole picture.
  size_t slice_columns;
  td_bits4 *strip;
  td_row_ring ring; // rows that have been resized across
  uint32_t *row;    // one row that has been resized both ways
  size_t rows_read, rows_written;

  td_pixel_steps result_steps;
  size_t element_width, channel_count;
  td_result_channel *channels;
} td_image_state;

#endif
