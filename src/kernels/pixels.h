// The loops that resize a picture of bytes, with Pillow's arithmetic.
//
// A pixel is 32 bits, with its first channel in the lowest byte, and a vector holds four pixels
// that share their weights. To resize across, those are one column of four rows, and such columns
// make a strip. To resize down, they are neighbours in a row.
#ifndef TD_KERNELS_PIXELS_H
#define TD_KERNELS_PIXELS_H

#include "kernels/float_vectors.h"
#include "kernels/window.h"

enum {
  TD_STRIP_ROWS = 4,
  TD_WEIGHT_BITS = 22, // a weight is a whole number of 2^-22
};

// How every pixel along one side is made.
typedef struct {
  td_window *windows;
  int32_t *weights; // `most_weights` for each window
  size_t count, most_weights;
} td_pixel_windows;

// Makes a strip from four rows. It reads four bytes at each pixel, however many channels it has.
void td_load_strip(td_bits4 *strip, size_t width, const uint8_t *const *rows, size_t pixel_step);
// Turns gray pixels, whose second channel may be alpha, into red, green, blue and alpha.
void td_colour_strip(td_bits4 *strip, size_t width);
// Lays pixels with alpha on an opaque one.
void td_lay_strip_on(td_bits4 *strip, size_t width, uint32_t background);
// Leaves each pixel's brightness in its first channel.
void td_gray_strip(td_bits4 *strip, size_t width);

// Resizes a strip across, into four rows that lie `row_step` pixels apart.
void td_resize_strip(uint32_t *rows, size_t row_step, const td_bits4 *strip,
                     const td_pixel_windows *across);

// The latest rows, each a whole number of vectors. Row `y` is at place `y & mask`.
typedef struct {
  uint32_t *rows;
  size_t row_step, mask;
} td_row_ring;

// Makes row `y` of the result from the rows in its window.
void td_blend_ring(uint32_t *row, const td_row_ring *ring, const td_pixel_windows *down, size_t y);

// For each of `count` bytes, which lie a pixel apart, writes the element that `table` has for it.
void td_look_up_channel(uint8_t *to, size_t step, size_t element_width, const uint8_t *channel,
                        size_t count, const uint32_t *table);

#endif
