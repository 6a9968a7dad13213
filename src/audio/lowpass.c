#include "audio/lowpass.h"

#include "base/shape.h"
#include "kernels/elementary.h"

// The filter's reach to either side, in samples at the lower rate. The cutoff is a share of the
// lower Nyquist frequency. Together they lose 0.03 dB at 0.9 of it, and 88 dB from 1 on. That
// leaves room for a tone and its image, which add up where the two rates are nearly equal.
enum { REACH = 52 };
#define CUTOFF 0.945
#define KAISER_BETA 8.8F

enum {
  TAPS_AT_A_TIME = 8,
  OUTPUTS_AT_A_TIME = 4,
  MOST_EXACT_WEIGHTS = 128 * 1024,
  // Blending rows that lie this close, in samples at the lower rate, errs by less than -100 dB.
  BLENDED_PARTS = 256,
};

static uint32_t greatest_common_divisor(uint32_t a, uint32_t b) {
  return b == 0 ? a : greatest_common_divisor(b, a % b);
}

static uint64_t divide_up(uint64_t dividend, uint64_t divisor) {
  return (dividend + divisor - 1) / divisor;
}

td_lowpass td_lowpass_between(uint32_t from_rate, uint32_t to_rate) {
  uint32_t divisor = greatest_common_divisor(from_rate, to_rate);
  td_lowpass filter = {.step = from_rate / divisor, .phases = to_rate / divisor};
  if (from_rate == to_rate) return filter;
  uint64_t lower_rate = TD_MIN(from_rate, to_rate);
  uint64_t least_taps = divide_up((uint64_t)2 * REACH * from_rate, lower_rate);
  filter.taps = (uint32_t)divide_up(least_taps, TAPS_AT_A_TIME) * TAPS_AT_A_TIME;
  bool is_exact = (uint64_t)filter.phases * filter.taps <= MOST_EXACT_WEIGHTS;
  filter.parts =
      is_exact ? filter.phases : (uint32_t)divide_up(BLENDED_PARTS * lower_rate, from_rate);
  return filter;
}

// Kaiser's window at `x`, from -1 to 1, before it is scaled: I0(β·√(1 - x²)), by its power series.
static td_floats4 kaiser_window(td_floats4 x) {
  td_floats4 y = KAISER_BETA * KAISER_BETA / 4 * (1.0F - x * x), sum = td_splat4(1);
#pragma clang loop unroll(full)
  for (int k = 16; k > 0; k--) sum = 1.0F + sum * (y * (1.0F / (float)(k * k)));
  return sum;
}

static td_floats4 sinc(td_floats4 x) {
  td_floats4 angle = x * (float)TD_PI;
  return td_select4(x == 0, td_splat4(1), td_sin4(angle) / angle);
}

void td_lowpass_fill_table(const td_lowpass *filter, float *table) {
  // The cutoff as a share of the input's Nyquist frequency.
  float cutoff = (float)(CUTOFF * TD_MIN(1, (double)filter->phases / filter->step));
  float gain = cutoff / kaiser_window(td_splat4(0))[0], reach = (float)filter->taps / 2;
  for (uint32_t row = 0; row <= filter->parts; row++) {
    for (uint32_t tap = 0; tap < filter->taps; tap += 4, table += 4) {
      // At phase 0, the output lies on the last input of the first half of its taps.
      td_floats4 whole_inputs = (float)tap - (reach - 1) + (td_floats4){0, 1, 2, 3};
      td_floats4 distance = whole_inputs - (float)row / (float)filter->parts;
      td_store4(table, gain * sinc(distance * cutoff) * kaiser_window(distance / reach));
    }
  }
}

uint64_t td_lowpass_output_count(const td_lowpass *filter, uint32_t phase, uint64_t inputs) {
  if (inputs < filter->taps) return 0;
  return divide_up((inputs - filter->taps + 1) * filter->phases - phase, filter->step);
}

// Applies one row of weights at `count` places, which lie `step` inputs apart. `count` is a
// constant where this is inlined. It has no bearing on the order of a sum's additions, so an output
// has the same bits however the input was split.
TD_INLINE void weighted_sums(float *sums, int count, const float *inputs, size_t step,
                             const float *weights, size_t taps) {
  td_floats4 low[OUTPUTS_AT_A_TIME] = {0}, high[OUTPUTS_AT_A_TIME] = {0};
  for (const float *end = weights + taps; weights < end;) {
    td_floats4 low_weights = td_load4(weights), high_weights = td_load4(weights + 4);
#pragma clang loop unroll(full)
    for (int i = 0; i < count; i++) {
      low[i] += td_load4(inputs + i * step) * low_weights;
      high[i] += td_load4(inputs + i * step + 4) * high_weights;
    }
    inputs += TAPS_AT_A_TIME;
    weights += TAPS_AT_A_TIME;
  }
#pragma clang loop unroll(full)
  for (int i = 0; i < count; i++) {
    td_floats4 lanes = low[i] + high[i];
    sums[i] = (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]);
  }
}

TD_INLINE float weighted_sum(const float *inputs, const float *weights, size_t taps) {
  float sum;
  weighted_sums(&sum, 1, inputs, 0, weights, taps);
  return sum;
}

// Where an output's taps start, and its phase.
typedef struct {
  const float *inputs;
  uint32_t phase;
} cursor;

TD_INLINE cursor next_output(const td_lowpass *filter, cursor at) {
  uint32_t phase = at.phase + filter->step;
  return (cursor){at.inputs + phase / filter->phases, phase % filter->phases};
}

static float one_output(const td_lowpass *filter, const float *table, cursor at) {
  size_t taps = filter->taps;
  if (filter->parts == filter->phases)
    return weighted_sum(at.inputs, table + at.phase * taps, taps);
  uint32_t place = at.phase * filter->parts;
  const float *row = table + place / filter->phases * taps;
  float before = weighted_sum(at.inputs, row, taps);
  float after = weighted_sum(at.inputs, row + taps, taps);
  return before + (after - before) * ((float)(place % filter->phases) / (float)filter->phases);
}

// The phases repeat in a cycle of `phases` outputs and `step` inputs. This writes several cycles
// side by side, which loads each weight once for all of them.
static void run_cycles(const td_lowpass *filter, const float *table, cursor at, float *outputs) {
  size_t phases = filter->phases, taps = filter->taps;
  for (size_t i = 0; i < phases; i++, at = next_output(filter, at)) {
    float sums[OUTPUTS_AT_A_TIME];
    weighted_sums(sums, OUTPUTS_AT_A_TIME, at.inputs, filter->step, table + at.phase * taps, taps);
#pragma clang loop unroll(full)
    for (size_t cycle = 0; cycle < OUTPUTS_AT_A_TIME; cycle++) {
      outputs[cycle * phases + i] = sums[cycle];
    }
  }
}

const float *td_lowpass_run(const td_lowpass *filter, const float *table, const float *inputs,
                            uint32_t *phase, float *outputs, size_t count) {
  cursor at = {inputs, *phase};
  size_t done = 0, group = (size_t)OUTPUTS_AT_A_TIME * filter->phases;
  for (; filter->parts == filter->phases && done + group <= count; done += group) {
    run_cycles(filter, table, at, outputs + done);
    at.inputs += (size_t)OUTPUTS_AT_A_TIME * filter->step;
  }
  for (; done < count; done++, at = next_output(filter, at)) {
    outputs[done] = one_output(filter, table, at);
  }
  *phase = at.phase;
  return at.inputs;
}
