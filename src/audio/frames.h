// Cutting samples into frames, and turning each into a column of a spectrogram.
#ifndef TD_AUDIO_FRAMES_H
#define TD_AUDIO_FRAMES_H

#include "tree/node.h"

typedef struct {
  // The samples are followed by zeros up to this length, and the borders lie around that.
  int64_t length;
  int64_t columns; // of the result
  int64_t frames;  // how many of the columns to fill, from the first on
} td_framing;

// The padding on either side of the samples.
static inline int64_t td_border_of(const td_spectrogram_options *options) {
  return options->is_centered ? options->frame_length / 2 : 0;
}

// `what` names the node in the message.
td_status td_check_signal(const char *what, const td_node *node);

// All the arguments have been checked.
td_status td_transform_frames(const td_node *samples, const td_spectrogram_options *options,
                              td_framing framing, td_node **result);

#endif
