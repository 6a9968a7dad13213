// The sample rates that all of the audio functions take.
#ifndef TD_AUDIO_RATES_H
#define TD_AUDIO_RATES_H

#include "base/error.h"

static inline td_status td_check_sample_rate(const char *what, int64_t rate) {
  if (rate >= TD_MIN_SAMPLE_RATE && rate <= TD_MAX_SAMPLE_RATE) return TD_OK;
  return TD_FAIL(TD_ARGUMENT, "expected %s to be from %d to %d Hz, got %l", what,
                 TD_MIN_SAMPLE_RATE, TD_MAX_SAMPLE_RATE, rate);
}

#endif
