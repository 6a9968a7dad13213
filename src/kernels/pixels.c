#include "kernels/pixels.h"

TD_INLINE td_bits4 channel_of(td_bits4 pixels, int channel) {
  return (pixels >> 8 * channel) & 255;
}

void td_load_strip(td_bits4 *strip, size_t width, const uint8_t *const *rows, size_t pixel_step) {
  for (size_t x = 0, at = 0; x < width; x++, at += pixel_step) {
    uint32_t column[TD_STRIP_ROWS];
#pragma GCC unroll 4
    for (int r = 0; r < TD_STRIP_ROWS; r++) memcpy(&column[r], rows[r] + at, sizeof *column);
    strip[x] = (td_bits4){column[0], column[1], column[2], column[3]};
  }
}

void td_colour_strip(td_bits4 *strip, size_t width) {
  for (size_t x = 0; x < width; x++) {
    strip[x] = channel_of(strip[x], 0) * 0x010101 | channel_of(strip[x], 1) << 24;
  }
}

void td_lay_strip_on(td_bits4 *strip, size_t width, uint32_t background) {
  for (size_t x = 0; x < width; x++) {
    td_bits4 alpha = channel_of(strip[x], 3), laid = {0};
    for (int c = 0; c < 3; c++) {
      uint32_t below = (background >> 8 * c) & 255;
      td_bits4 sum = channel_of(strip[x], c) * alpha + below * (255 - alpha) + 128;
      // With the 128 above, this divides by 255 and rounds.
      laid |= ((sum + (sum >> 8)) >> 8) << 8 * c;
    }
    strip[x] = laid;
  }
}

void td_gray_strip(td_bits4 *strip, size_t width) {
  // The weights of ITU-R BT.601, in 65536ths.
  enum { RED = 19595, GREEN = 38470, BLUE = 7471, HALF = 32768 };
  for (size_t x = 0; x < width; x++) {
    td_bits4 p = strip[x];
    td_bits4 sum = channel_of(p, 0) * RED + channel_of(p, 1) * GREEN + channel_of(p, 2) * BLUE;
    strip[x] = (sum + HALF) >> 16;
  }
}

// Bicubic and Lanczos weights can be negative, so a sum may lie outside the range of a byte.
TD_INLINE td_bits4 to_byte(td_bits4 sum) {
  td_ints4 value = (td_ints4)sum >> TD_WEIGHT_BITS;
  value = __builtin_elementwise_max(value, (td_ints4){0});
  return (td_bits4)__builtin_elementwise_min(value, (td_ints4){255, 255, 255, 255});
}

// The weighted sum of window `index`, in which vector `i` is `from[(i & mask) * step]`.
TD_INLINE td_bits4 blend(const td_bits4 *from, size_t step, size_t mask,
                         const td_pixel_windows *side, size_t index) {
  td_window window = side->windows[index];
  const int32_t *weights = side->weights + index * side->most_weights;
  td_bits4 half = (td_bits4){0} + (1U << (TD_WEIGHT_BITS - 1));
  td_bits4 first = half, second = half, third = half;
  for (size_t i = window.first, end = i + window.count; i < end; i++) {
    td_bits4 pixels = from[(i & mask) * step];
    uint32_t weight = (uint32_t)*weights++;
    first += channel_of(pixels, 0) * weight;
    second += channel_of(pixels, 1) * weight;
    third += channel_of(pixels, 2) * weight;
  }
  return to_byte(first) | to_byte(second) << 8 | to_byte(third) << 16;
}

void td_resize_strip(uint32_t *rows, size_t row_step, const td_bits4 *strip,
                     const td_pixel_windows *across) {
  for (size_t x = 0; x < across->count; x++) {
    td_bits4 column = blend(strip, 1, SIZE_MAX, across, x);
#pragma GCC unroll 4
    for (int r = 0; r < TD_STRIP_ROWS; r++) rows[r * row_step + x] = column[r];
  }
}

void td_blend_ring(uint32_t *row, const td_row_ring *ring, const td_pixel_windows *down, size_t y) {
  size_t vectors = ring->row_step / 4;
  for (size_t i = 0; i < vectors; i++) {
    ((td_bits4 *)row)[i] = blend((const td_bits4 *)ring->rows + i, vectors, ring->mask, down, y);
  }
}

void td_look_up_channel(uint8_t *to, size_t step, size_t element_width, const uint8_t *channel,
                        size_t count, const uint32_t *table) {
  for (size_t x = 0; x < count; x++, to += step) {
    uint32_t element = table[channel[x * sizeof(uint32_t)]];
    if (element_width == 4) {
      *(uint32_t *)to = element;
    } else if (element_width == 2) {
      *(uint16_t *)to = (uint16_t)element;
    } else {
      *to = (uint8_t)element;
    }
  }
}
