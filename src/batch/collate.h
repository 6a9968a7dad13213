// Collation: laying one field of many samples out as a padded batch, with no tensor per sample.
//
// The host describes the samples in a table, a contiguous float64 tensor with one row for each:
// its place, its rank, then its sizes. td_collate_begin writes the padding and fills in the places,
// and the host copies each sample straight to its own. Only a sample that is cut, or that does not
// lie in one piece, goes by way of td_collate_place.
#ifndef TD_BATCH_COLLATE_H
#define TD_BATCH_COLLATE_H

#include "tensordict.h"

// The columns of the table. A place counts elements, and is -1 for td_collate_place.
enum { TD_SAMPLE_PLACE, TD_SAMPLE_RANK, TD_SAMPLE_SIZES };

typedef enum { TD_CUT_NONE, TD_CUT_RIGHT, TD_CUT_LEFT } td_cut;

typedef struct {
  td_ints dims;
  // Each has no value, one for all of `dims`, or one for each. They fit 32 bits; no multiple is 0.
  td_ints multiple, length, max_length;
  bool pad_left;
  td_cut cut;
  uint32_t keep; // elements to save at the end that is cut, at most the shortest limit
  td_scalar fill;
} td_collate_options;

typedef struct {
  uint32_t padded_dims; // a bit for each
  td_shape kept, padded;
} td_sample_layout;

// Checks one sample, and says how it would be collated alone. It allocates nothing.
td_status td_collate_measure(const td_collate_options *options, td_ints shape,
                             td_sample_layout *layout);

// The table has a row or more. After a failure, `culprit` is the sample at fault, or else -1.
td_status td_collate_begin(const td_collate_options *options, td_node *table, td_dtype dtype,
                           int64_t *culprit, td_node **batch);

// These take the options, table and batch of a td_collate_begin that succeeded.
// `elements` holds the whole sample from its start, in the batch's dtype.
void td_collate_place(const td_collate_options *options, const td_node *table, td_node *batch,
                      size_t sample, const td_node *elements);
td_status td_collate_mask(const td_collate_options *options, const td_node *table,
                          const td_node *batch, td_dtype dtype, td_node **result);
td_status td_collate_lengths(const td_collate_options *options, const td_node *table,
                             td_dtype dtype, td_node **result);

// From a contiguous bool mask [B, ...sizes], the start and size of the true part of each row on
// each of those dimensions, as uint32. Fails unless each true part is a box.
td_status td_mask_windows(const td_node *mask, td_node **result);

#endif
