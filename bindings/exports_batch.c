// Exports for collation and the batch planner.
#include "batch/collate.h"
#include "batch/plan.h"
#include "wire.h"

// Each collate export starts with these, as js/batching/assemble.ts writes them.
static const td_collate_options *read_options(void) {
  static td_collate_options options;
  wire_begin();
  options.dims = wire_ints();
  options.multiple = wire_ints();
  options.length = wire_ints();
  options.max_length = wire_ints();
  options.pad_left = wire_int();
  options.cut = (td_cut)wire_int();
  options.keep = (uint32_t)wire_int();
  options.fill = wire_scalar();
  return &options;
}

// Leaves three numbers for each dimension: whether it is padded, its kept and its padded size.
TD_EXPORT(collate_measure) bool collate_measure(void) {
  const td_collate_options *options = read_options();
  td_sample_layout layout;
  if (!wire_ok(td_collate_measure(options, wire_ints(), &layout))) return false;
  double *out = wire_slots;
  for (int d = 0; d < layout.kept.ndim; d++) {
    *out++ = layout.padded_dims >> d & 1;
    *out++ = layout.kept.size[d];
    *out++ = layout.padded.size[d];
  }
  return true;
}

// Leaves the sample at fault in the first slot.
TD_EXPORT(collate_begin) td_node *collate_begin(td_node *table, td_dtype dtype) {
  td_node *result;
  int64_t culprit;
  td_status status = td_collate_begin(read_options(), table, dtype, &culprit, &result);
  wire_slots[0] = (double)culprit;
  return wire_node(status, &result);
}

TD_EXPORT(collate_place)
void collate_place(td_node *table, td_node *batch, size_t sample, td_node *elements) {
  td_collate_place(read_options(), table, batch, sample, elements);
}

TD_EXPORT(collate_mask) td_node *collate_mask(td_node *table, td_dtype dtype, td_node *batch) {
  td_node *result;
  return wire_node(td_collate_mask(read_options(), table, batch, dtype, &result), &result);
}

TD_EXPORT(collate_lengths) td_node *collate_lengths(td_node *table, td_dtype dtype) {
  td_node *result;
  return wire_node(td_collate_lengths(read_options(), table, dtype, &result), &result);
}

TD_EXPORT(mask_windows) td_node *mask_windows(td_node *mask) {
  td_node *result;
  return wire_node(td_mask_windows(mask, &result), &result);
}

// `words` has room for 8 * (count + 1): the items, the sizes, then the workspace.
TD_EXPORT(plan_batches)
uint32_t plan_batches(uint32_t *words, size_t count, double max_batch_size, double max_tokens,
                      double call_cost) {
  td_plan_limits limits = {max_batch_size, max_tokens, call_cost};
  return td_plan_batches(words, (uint32_t)count, &limits, words + count, words + 2 * count);
}
