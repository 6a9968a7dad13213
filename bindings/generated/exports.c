// Written by `npm run generate` from bindings/table/. Change the table, not this.
// clang-format off
#include "../host.h"
#include "../wire.h"
#include "batch/collate.h"
#include "batch/mask.h"
#include "batch/padding.h"
#include "batch/plan.h"
#include "batch/rows.h"
#include "batch/samples.h"

TD_EXPORT(softmax)
td_node *export_softmax(td_node *node, double given_dim, bool gives_log, td_node *mask) {
  int64_t dim = (int64_t)given_dim;
  td_node *out, **result = &out;
  return wire_ok(td_softmax(node, dim, gives_log, mask, result)) ? out : NULL;
}

TD_EXPORT(cumsum)
td_node *export_cumsum(td_node *node, double given_dim) {
  int64_t dim = (int64_t)given_dim;
  td_node *out, **result = &out;
  return wire_ok(td_cumsum(node, dim, result)) ? out : NULL;
}

TD_EXPORT(normalize)
td_node *export_normalize(td_node *node, double given_dim, double p, double eps) {
  int64_t dim = (int64_t)given_dim;
  td_node *out, **result = &out;
  return wire_ok(td_normalize(node, dim, p, eps, result)) ? out : NULL;
}

TD_EXPORT(flip)
td_node *export_flip(td_node *node) {
  wire_begin();
  td_ints dims = wire_ints();
  td_node *out, **result = &out;
  return wire_ok(td_flip(node, dims, result)) ? out : NULL;
}

TD_EXPORT(sort)
bool export_sort(td_node *node, double given_dim, double given_k, bool descending, bool gives_values, td_node *mask) {
  int64_t dim = (int64_t)given_dim;
  int64_t k = wire_optional_int(given_k);
  td_sorted out, *result = &out;
  if (!wire_ok(td_sort(node, &(td_sort_options){dim, k, descending, gives_values, mask}, result))) return false;
  wire_begin();
  wire_put((double)(uintptr_t)out.values);
  wire_put((double)(uintptr_t)out.indices);
  return true;
}

TD_EXPORT(resampler_new)
td_node *export_resampler_new(double given_from_rate, double given_to_rate) {
  int64_t from_rate = (int64_t)given_from_rate;
  int64_t to_rate = (int64_t)given_to_rate;
  td_node *out, **result = &out;
  return wire_ok(td_resampler_new(from_rate, to_rate, result)) ? out : NULL;
}

TD_EXPORT(resample_begin)
bool export_resample_begin(td_node *resampler, double given_length, double given_channels, td_dtype dtype, bool is_interleaved, bool is_last) {
  int64_t length = (int64_t)given_length;
  int64_t channels = (int64_t)given_channels;
  td_resample_job out, *result = &out;
  if (!wire_ok(td_resample_begin(resampler,
      &(td_sound){length, channels, dtype, is_interleaved, is_last}, result))) return false;
  wire_begin();
  wire_put((double)(uintptr_t)out.work);
  wire_put((double)(uintptr_t)out.result);
  wire_put((double)(uintptr_t)out.band);
  wire_put((double)out.band_length);
  return true;
}

TD_EXPORT(resample_add_band)
void export_resample_add_band(td_node *work) {
  td_resample_add_band(work);
}

TD_EXPORT(resample_finish)
uint32_t export_resample_finish(td_node *work) {
  return (uint32_t)(td_resample_finish(work));
}

TD_EXPORT(spectrogram)
td_node *export_spectrogram(td_node *samples, double given_frame_length, double given_hop_length, double given_fft_length, td_node *window, bool is_centered, td_pad_mode pad_mode, bool removes_dc_offset, double preemphasis, double power, double given_mel_bins, double given_sample_rate, double min_frequency, double max_frequency, td_mel_scale scale, bool has_equal_areas, double lowest, td_logarithm logarithm) {
  int64_t frame_length = (int64_t)given_frame_length;
  int64_t hop_length = (int64_t)given_hop_length;
  int64_t fft_length = (int64_t)given_fft_length;
  int64_t mel_bins = wire_optional_int(given_mel_bins);
  int64_t sample_rate = (int64_t)given_sample_rate;
  td_node *out, **result = &out;
  return wire_ok(td_spectrogram(samples, &(td_spectrogram_options){
      frame_length, hop_length, fft_length, window, is_centered, pad_mode, removes_dc_offset,
      preemphasis, power, {mel_bins, sample_rate, min_frequency, max_frequency, scale,
      has_equal_areas}, lowest, logarithm}, result)) ? out : NULL;
}

TD_EXPORT(whisper_features)
td_node *export_whisper_features(td_node *samples, double given_bins) {
  int64_t bins = (int64_t)given_bins;
  td_node *out, **result = &out;
  return wire_ok(td_whisper_features(samples, bins, result)) ? out : NULL;
}

TD_EXPORT(collate_measure)
bool export_collate_measure(bool never_pads, bool pad_left, td_cut cut, uint32_t keep) {
  wire_begin();
  td_ints shape = wire_ints();
  td_ints dims = wire_ints();
  td_ints multiple = wire_ints();
  td_ints length = wire_ints();
  td_ints max_length = wire_ints();
  td_sample_sizes out, *result = &out;
  if (!wire_ok(td_collate_measure(&(td_collate_options){dims, multiple, length, max_length, never_pads, pad_left, cut, keep}, shape, result))) return false;
  wire_begin();
  wire_put_list(out.dims, out.count);
  wire_put_list(out.sizes, out.count);
  wire_put_list(out.padded_sizes, out.count);
  return true;
}

TD_EXPORT(collate_field)
td_node *export_collate_field(td_node *table, td_node *draft, td_atom key, td_dtype dtype, td_atom mask_key, td_dtype mask_dtype, td_atom lengths_key, td_dtype lengths_dtype, td_atom positions_key, td_dtype positions_dtype, bool never_pads, bool pad_left, td_cut cut, uint32_t keep) {
  wire_begin();
  td_scalar fill = wire_scalar();
  td_ints dims = wire_ints();
  td_ints multiple = wire_ints();
  td_ints length = wire_ints();
  td_ints max_length = wire_ints();
  td_node *out, **result = &out;
  return wire_ok(td_collate_field(&(td_collate_options){dims, multiple, length, max_length, never_pads, pad_left, cut, keep},
    &(td_field){fill, {key, dtype}, {mask_key, mask_dtype}, {lengths_key, lengths_dtype},
    {positions_key, positions_dtype}},
    table, draft, result)) ? out : NULL;
}

TD_EXPORT(collate_find_misfit)
uint32_t export_collate_find_misfit(td_node *table, bool never_pads, bool pad_left, td_cut cut, uint32_t keep) {
  wire_begin();
  td_ints dims = wire_ints();
  td_ints multiple = wire_ints();
  td_ints length = wire_ints();
  td_ints max_length = wire_ints();
  return (uint32_t)(td_collate_find_misfit(&(td_collate_options){dims, multiple, length, max_length, never_pads, pad_left, cut, keep}, table));
}

TD_EXPORT(collate_write)
void export_collate_write(td_node *table, td_node *batch, uint32_t sample, td_node *elements, bool never_pads, bool pad_left, td_cut cut, uint32_t keep) {
  wire_begin();
  td_scalar fill = wire_scalar();
  td_ints dims = wire_ints();
  td_ints multiple = wire_ints();
  td_ints length = wire_ints();
  td_ints max_length = wire_ints();
  td_collate_write(&(td_collate_options){dims, multiple, length, max_length, never_pads, pad_left, cut, keep}, fill, table, batch, sample, elements);
}

TD_EXPORT(collate_widen)
void export_collate_widen(td_node *table, td_node *batch) {
  td_collate_widen(table, batch);
}

TD_EXPORT(mask_windows)
td_node *export_mask_windows(td_node *mask) {
  td_node *out, **result = &out;
  return wire_ok(td_mask_windows(mask, result)) ? out : NULL;
}

TD_EXPORT(plan_batches)
uint32_t export_plan_batches(void *items, uint32_t count, double max_batch_size, double max_tokens, double call_cost, void *sizes, void *workspace) {
  return (uint32_t)(td_plan_batches(items, count, &(td_plan_limits){max_batch_size, max_tokens, call_cost},
    sizes, workspace));
}

TD_EXPORT(append_rows)
bool export_append_rows(td_node *node, td_node *rows) {
  return wire_ok(td_append_rows(node, rows));
}

TD_EXPORT(delete_rows)
bool export_delete_rows(td_node *node, td_node *rows) {
  return wire_ok(td_delete_rows(node, rows));
}

TD_EXPORT(zeros_like)
td_node *export_zeros_like(td_node *node) {
  wire_begin();
  td_ints batch_size = wire_ints();
  td_node *out, **result = &out;
  return wire_ok(td_zeros_like(node, batch_size, result)) ? out : NULL;
}

TD_EXPORT(interpolate)
td_node *export_interpolate(td_node *node, td_filter filter, bool antialias, bool corners) {
  wire_begin();
  td_ints size = wire_ints();
  td_node *out, **result = &out;
  return wire_ok(td_interpolate(node, size, filter, antialias, corners, result)) ? out : NULL;
}

TD_EXPORT(image_begin)
bool export_image_begin(double given_height, double given_width, double given_byte_count, td_channels channels, double given_resize_height, double given_resize_width, double given_shortest_edge, double given_longest_edge, double given_crop_height, double given_crop_width, double given_box_height, double given_box_width, bool aligns_start, td_filter filter, bool channels_last, td_dtype dtype) {
  wire_begin();
  int64_t height = (int64_t)given_height;
  int64_t width = (int64_t)given_width;
  int64_t byte_count = (int64_t)given_byte_count;
  td_ints background = wire_ints();
  int64_t resize_height = wire_optional_int(given_resize_height);
  int64_t resize_width = wire_optional_int(given_resize_width);
  int64_t shortest_edge = wire_optional_int(given_shortest_edge);
  int64_t longest_edge = wire_optional_int(given_longest_edge);
  int64_t crop_height = wire_optional_int(given_crop_height);
  int64_t crop_width = wire_optional_int(given_crop_width);
  int64_t box_height = wire_optional_int(given_box_height);
  int64_t box_width = wire_optional_int(given_box_width);
  td_ints fill = wire_ints();
  td_reals scale = wire_reals();
  td_reals mean = wire_reals();
  td_reals std = wire_reals();
  td_image_job out, *result = &out;
  if (!wire_ok(td_image_begin((td_image_size){height, width}, byte_count, &(td_image_options){
      channels, background, {{resize_height, resize_width}, shortest_edge, longest_edge,
  {crop_height, crop_width}, {box_height, box_width}, aligns_start}, filter, fill, scale, mean, std, channels_last,
      dtype}, result))) return false;
  wire_begin();
  wire_put((double)(uintptr_t)out.work);
  wire_put((double)(uintptr_t)out.result);
  wire_put((double)(uintptr_t)out.band);
  wire_put((double)out.band_bytes);
  return true;
}

TD_EXPORT(image_add_band)
void export_image_add_band(td_node *work) {
  td_image_add_band(work);
}

TD_EXPORT(image_add_tensor)
void export_image_add_tensor(td_node *work, td_node *picture) {
  td_image_add_tensor(work, picture);
}

TD_EXPORT(convert_boxes)
td_node *export_convert_boxes(td_node *boxes, td_box_format from, td_box_format to) {
  td_node *out, **result = &out;
  return wire_ok(td_convert_boxes(boxes, from, to, result)) ? out : NULL;
}

TD_EXPORT(restore_boxes)
td_node *export_restore_boxes(td_node *boxes, double given_height, double given_width, double given_resize_height, double given_resize_width, double given_shortest_edge, double given_longest_edge, double given_crop_height, double given_crop_width, double given_box_height, double given_box_width, bool aligns_start) {
  int64_t height = (int64_t)given_height;
  int64_t width = (int64_t)given_width;
  int64_t resize_height = wire_optional_int(given_resize_height);
  int64_t resize_width = wire_optional_int(given_resize_width);
  int64_t shortest_edge = wire_optional_int(given_shortest_edge);
  int64_t longest_edge = wire_optional_int(given_longest_edge);
  int64_t crop_height = wire_optional_int(given_crop_height);
  int64_t crop_width = wire_optional_int(given_crop_width);
  int64_t box_height = wire_optional_int(given_box_height);
  int64_t box_width = wire_optional_int(given_box_width);
  td_node *out, **result = &out;
  return wire_ok(td_restore_boxes(boxes, (td_image_size){height, width},
      &(td_image_geometry){{resize_height, resize_width}, shortest_edge, longest_edge,
  {crop_height, crop_width}, {box_height, box_width}, aligns_start}, result)) ? out : NULL;
}

TD_EXPORT(nms)
td_node *export_nms(td_node *boxes, td_node *scores, double iou, td_node *classes, double min_score, double given_limit) {
  int64_t limit = wire_optional_int(given_limit);
  td_node *out, **result = &out;
  return wire_ok(td_nms(boxes, scores, &(td_nms_options){iou, classes, min_score, limit}, result)) ? out : NULL;
}

TD_EXPORT(start)
void export_start(uint32_t first_serial) {
  host_start(first_serial);
}

TD_EXPORT(next_serial)
uint32_t export_next_serial(void) {
  return (uint32_t)(td_node_next_serial());
}

TD_EXPORT(slots_address)
void *export_slots_address(void) {
  return (void *)(wire_slots);
}

TD_EXPORT(scratch_address)
void *export_scratch_address(void) {
  return (void *)(wire_scratch);
}

TD_EXPORT(last_status)
td_status export_last_status(void) {
  return (td_status)(wire_last_status());
}

TD_EXPORT(last_message)
void *export_last_message(void) {
  return (void *)(td_error_message());
}

TD_EXPORT(memory_stats)
bool export_memory_stats(void) {
  td_stats out = td_memory_stats();
  wire_begin();
  wire_put((double)out.live_bytes);
  wire_put((double)out.peak_live_bytes);
  wire_put((double)out.linear_bytes);
  wire_put((double)out.live_nodes);
  return true;
}

TD_EXPORT(node_count)
uint32_t export_node_count(void) {
  return (uint32_t)(td_memory_stats().live_nodes);
}

TD_EXPORT(memory_reset_peak)
void export_memory_reset_peak(void) {
  td_memory_reset_peak();
}

TD_EXPORT(memory_cap)
bool export_memory_cap(double given_max_bytes) {
  uint64_t max_bytes = (uint64_t)given_max_bytes;
  return wire_ok(td_memory_cap(max_bytes));
}

TD_EXPORT(memory_reserve)
bool export_memory_reserve(double given_bytes) {
  uint64_t bytes = (uint64_t)given_bytes;
  return wire_ok(td_memory_reserve(bytes));
}

TD_EXPORT(memory_add_page)
bool export_memory_add_page(void) {
  return (bool)(td_memory_add_page());
}

TD_EXPORT(memory_use_long_steps)
void export_memory_use_long_steps(void) {
  td_memory_use_long_steps();
}

TD_EXPORT(memory_next_block)
bool export_memory_next_block(void *cursor) {
  host_block out = host_next_block(cursor);
  wire_begin();
  wire_put((double)(uintptr_t)out.cursor);
  wire_put((double)out.info.id);
  wire_put((double)out.info.offset);
  wire_put((double)out.info.bytes);
  wire_put((double)out.info.is_metadata);
  wire_put((double)out.info.is_lent);
  return true;
}

TD_EXPORT(loan_begin)
td_node *export_loan_begin(td_node *node, double given_reserve_bytes) {
  uint64_t reserve_bytes = (uint64_t)given_reserve_bytes;
  td_node *out, **result = &out;
  return wire_ok(td_loan_begin(node, reserve_bytes, result)) ? out : NULL;
}

TD_EXPORT(loan_end)
bool export_loan_end(td_node *loan) {
  return (bool)(td_loan_end(loan));
}

TD_EXPORT(mark_atoms)
uint32_t export_mark_atoms(uint32_t first) {
  return (uint32_t)(host_mark_atoms(first));
}

TD_EXPORT(view_shape)
td_node *export_view_shape(td_node *node) {
  wire_begin();
  td_ints shape = wire_ints();
  td_node *out, **result = &out;
  return wire_ok(td_view_shape(node, shape, result)) ? out : NULL;
}

TD_EXPORT(permute)
td_node *export_permute(td_node *node) {
  wire_begin();
  td_ints dims = wire_ints();
  td_node *out, **result = &out;
  return wire_ok(td_permute(node, dims, result)) ? out : NULL;
}

TD_EXPORT(transpose)
td_node *export_transpose(td_node *node, double given_a, double given_b) {
  int64_t a = (int64_t)given_a;
  int64_t b = (int64_t)given_b;
  td_node *out, **result = &out;
  return wire_ok(td_transpose(node, a, b, result)) ? out : NULL;
}

TD_EXPORT(squeeze)
td_node *export_squeeze(td_node *node, double given_dim) {
  int64_t dim = wire_optional_int(given_dim);
  td_node *out, **result = &out;
  return wire_ok(td_squeeze(node, dim, result)) ? out : NULL;
}

TD_EXPORT(unsqueeze)
td_node *export_unsqueeze(td_node *node, double given_dim) {
  int64_t dim = (int64_t)given_dim;
  td_node *out, **result = &out;
  return wire_ok(td_unsqueeze(node, dim, result)) ? out : NULL;
}

TD_EXPORT(expand)
td_node *export_expand(td_node *node) {
  wire_begin();
  td_ints shape = wire_ints();
  td_node *out, **result = &out;
  return wire_ok(td_expand(node, shape, result)) ? out : NULL;
}

TD_EXPORT(narrow)
td_node *export_narrow(td_node *node, double given_dim, double given_start, double given_length) {
  int64_t dim = (int64_t)given_dim;
  int64_t start = (int64_t)given_start;
  int64_t length = (int64_t)given_length;
  td_node *out, **result = &out;
  return wire_ok(td_narrow(node, dim, start, length, result)) ? out : NULL;
}

TD_EXPORT(index)
td_node *export_index(td_node *node) {
  wire_begin();
  wire_index items = wire_index_items();
  td_node *out, **result = &out;
  return wire_ok(td_index(node, items.at, items.count, result)) ? out : NULL;
}

TD_EXPORT(select_keys)
td_node *export_select_keys(td_node *node, td_node *keys, bool excludes) {
  td_node *out, **result = &out;
  return wire_ok(td_select_keys(node, keys, excludes, result)) ? out : NULL;
}

TD_EXPORT(unbind)
td_node *export_unbind(td_node *node, double given_dim) {
  int64_t dim = (int64_t)given_dim;
  td_node *out, **result = &out;
  return wire_ok(td_unbind(node, dim, result)) ? out : NULL;
}

TD_EXPORT(split)
td_node *export_split(td_node *node, td_node *sizes, double given_dim) {
  int64_t dim = (int64_t)given_dim;
  td_node *out, **result = &out;
  return wire_ok(td_split(node, sizes, dim, result)) ? out : NULL;
}

TD_EXPORT(chunk)
td_node *export_chunk(td_node *node, double given_chunks, double given_dim) {
  int64_t chunks = (int64_t)given_chunks;
  int64_t dim = (int64_t)given_dim;
  td_node *out, **result = &out;
  return wire_ok(td_chunk(node, chunks, dim, result)) ? out : NULL;
}

TD_EXPORT(flatten_unordered)
bool export_flatten_unordered(td_node *node, double given_start, double given_end) {
  int64_t start = (int64_t)given_start;
  int64_t end = (int64_t)given_end;
  td_flattened out, *result = &out;
  if (!wire_ok(td_flatten_unordered(node, start, end, result))) return false;
  wire_begin();
  wire_put((double)(uintptr_t)out.flat);
  wire_put_shape(&out.permuted);
  wire_put_list(out.inverse, out.permuted.ndim);
  return true;
}

TD_EXPORT(restore)
td_node *export_restore(td_node *node) {
  wire_begin();
  td_ints flat_shape = wire_ints();
  td_ints permuted = wire_ints();
  td_ints inverse = wire_ints();
  td_node *out, **result = &out;
  return wire_ok(td_restore(node, flat_shape, permuted, inverse, result)) ? out : NULL;
}

TD_EXPORT(pad)
td_node *export_pad(td_node *node, bool from_last, td_pad_mode mode, td_node *by_key, bool is_strict, bool in_place) {
  wire_begin();
  td_ints widths = wire_ints();
  td_scalar value = wire_scalar();
  td_node *out = node, **result = in_place ? NULL : &out;
  return wire_ok(td_pad(node, &(td_pad_options){widths, from_last, mode, {value, by_key}, is_strict}, result)) ? out : NULL;
}

TD_EXPORT(reshape)
td_node *export_reshape(td_node *node, bool in_place) {
  wire_begin();
  td_ints shape = wire_ints();
  td_node *out = node, **result = in_place ? NULL : &out;
  return wire_ok(td_reshape(node, shape, result)) ? out : NULL;
}

TD_EXPORT(flatten)
td_node *export_flatten(td_node *node, double given_start, double given_end, bool in_place) {
  int64_t start = (int64_t)given_start;
  int64_t end = (int64_t)given_end;
  td_node *out = node, **result = in_place ? NULL : &out;
  return wire_ok(td_flatten(node, start, end, result)) ? out : NULL;
}

TD_EXPORT(unflatten)
td_node *export_unflatten(td_node *node, double given_dim, bool in_place) {
  wire_begin();
  int64_t dim = (int64_t)given_dim;
  td_ints sizes = wire_ints();
  td_node *out = node, **result = in_place ? NULL : &out;
  return wire_ok(td_unflatten(node, dim, sizes, result)) ? out : NULL;
}

TD_EXPORT(contiguous)
td_node *export_contiguous(td_node *node, bool in_place) {
  td_node *out = node, **result = in_place ? NULL : &out;
  return wire_ok(td_contiguous(node, result)) ? out : NULL;
}

TD_EXPORT(repeat)
td_node *export_repeat(td_node *node, bool in_place) {
  wire_begin();
  td_ints counts = wire_ints();
  td_node *out = node, **result = in_place ? NULL : &out;
  return wire_ok(td_repeat(node, counts, result)) ? out : NULL;
}

TD_EXPORT(repeat_interleave)
td_node *export_repeat_interleave(td_node *node, td_node *repeats, double given_dim, double given_output_size, bool in_place) {
  int64_t dim = wire_optional_int(given_dim);
  int64_t output_size = wire_optional_int(given_output_size);
  td_node *out = node, **result = in_place ? NULL : &out;
  return wire_ok(td_repeat_interleave(node, repeats, dim, output_size, result)) ? out : NULL;
}

TD_EXPORT(roll)
td_node *export_roll(td_node *node, bool in_place) {
  wire_begin();
  td_ints shifts = wire_ints();
  td_ints dims = wire_ints();
  td_node *out = node, **result = in_place ? NULL : &out;
  return wire_ok(td_roll(node, shifts, dims, result)) ? out : NULL;
}

TD_EXPORT(gather)
td_node *export_gather(td_node *node, double given_dim, td_node *picks, bool in_place) {
  int64_t dim = (int64_t)given_dim;
  td_node *out = node, **result = in_place ? NULL : &out;
  return wire_ok(td_gather(node, dim, picks, result)) ? out : NULL;
}

TD_EXPORT(index_select)
td_node *export_index_select(td_node *node, double given_dim, td_node *picks, bool in_place) {
  int64_t dim = (int64_t)given_dim;
  td_node *out = node, **result = in_place ? NULL : &out;
  return wire_ok(td_index_select(node, dim, picks, result)) ? out : NULL;
}

TD_EXPORT(where)
td_node *export_where(td_node *node, td_node *condition, td_node *other, bool has_pad, bool in_place) {
  wire_begin();
  td_scalar fill = wire_scalar();
  td_node *out = node, **result = in_place ? NULL : &out;
  return wire_ok(td_where(node, condition, other, has_pad ? &fill : NULL, result)) ? out : NULL;
}

TD_EXPORT(to)
td_node *export_to(td_node *node, td_dtype dtype, td_cast_filter only, bool in_place) {
  td_node *out = node, **result = in_place ? NULL : &out;
  return wire_ok(td_to(node, dtype, only, result)) ? out : NULL;
}

TD_EXPORT(clone)
td_node *export_clone(td_node *node) {
  td_node *out, **result = &out;
  return wire_ok(td_clone(node, result)) ? out : NULL;
}

TD_EXPORT(to_dense)
td_node *export_to_dense(td_node *node) {
  td_node *out, **result = &out;
  return wire_ok(td_to_dense(node, result)) ? out : NULL;
}

TD_EXPORT(get_stacked)
td_node *export_get_stacked(td_node *node) {
  wire_begin();
  td_path path = wire_path();
  td_node *out, **result = &out;
  return wire_ok(td_get_stacked(node, path, result)) ? out : NULL;
}

TD_EXPORT(stack)
td_node *export_stack(td_node *node, double given_dim) {
  int64_t dim = (int64_t)given_dim;
  td_node *out, **result = &out;
  return wire_ok(td_stack(node, dim, result)) ? out : NULL;
}

TD_EXPORT(cat)
td_node *export_cat(td_node *node, double given_dim) {
  int64_t dim = (int64_t)given_dim;
  td_node *out, **result = &out;
  return wire_ok(td_cat(node, dim, result)) ? out : NULL;
}

TD_EXPORT(pad_sequence)
td_node *export_pad_sequence(td_node *node, double given_pad_dim, bool batch_first, bool pads_left, td_node *by_key, td_atom mask_key) {
  wire_begin();
  int64_t pad_dim = (int64_t)given_pad_dim;
  td_scalar value = wire_scalar();
  td_node *out, **result = &out;
  return wire_ok(td_pad_sequence(node, &(td_sequence_options){pad_dim, batch_first, pads_left, {value, by_key}, mask_key}, result)) ? out : NULL;
}

TD_EXPORT(equals)
bool export_equals(td_node *node, td_node *other) {
  bool out, *result = &out;
  if (!wire_ok(td_equals(node, other, result))) return false;
  wire_begin();
  wire_put((double)out);
  return true;
}

TD_EXPORT(pointwise)
td_node *export_pointwise(td_pointwise_op which, td_node *node, td_node *first, td_node *second, bool in_place) {
  td_node *out = node, **result = in_place ? NULL : &out;
  return wire_ok(td_pointwise(which, node, (td_node *[]){first, second}, result)) ? out : NULL;
}

TD_EXPORT(assign)
bool export_assign(td_node *node, td_node *value) {
  return wire_ok(td_assign(node, value));
}

TD_EXPORT(assign_cast)
bool export_assign_cast(td_node *node, td_node *value) {
  return wire_ok(td_assign_cast(node, value));
}

TD_EXPORT(assign_masked)
bool export_assign_masked(td_node *node, td_node *mask, td_node *value) {
  return wire_ok(td_assign_masked(node, mask, value));
}

TD_EXPORT(assign_at)
bool export_assign_at(td_node *node, td_node *value) {
  wire_begin();
  wire_index items = wire_index_items();
  return wire_ok(td_assign_at(node, items.at, items.count, value));
}

TD_EXPORT(assign_out)
bool export_assign_out(td_node *node, td_node *value) {
  return wire_ok(td_assign_out(node, value));
}

TD_EXPORT(rng_load)
void export_rng_load(double given_draws) {
  wire_begin();
  td_scalar seed = wire_scalar();
  uint64_t draws = (uint64_t)given_draws;
  host_rng = (td_rng){seed.natural, draws};
}

TD_EXPORT(rng_draws)
double export_rng_draws(void) {
  return (double)(host_rng.draws);
}

TD_EXPORT(random_floats)
td_node *export_random_floats(td_dtype dtype, bool is_normal) {
  wire_begin();
  td_ints shape = wire_ints();
  td_node *out, **result = &out;
  return wire_ok(td_random_floats(&host_rng, shape, dtype, is_normal, result)) ? out : NULL;
}

TD_EXPORT(randint)
td_node *export_randint(td_dtype dtype) {
  wire_begin();
  td_ints shape = wire_ints();
  td_scalar lowest = wire_scalar();
  td_scalar highest = wire_scalar();
  td_node *out, **result = &out;
  return wire_ok(td_randint(&host_rng, shape, dtype, lowest, highest, result)) ? out : NULL;
}

TD_EXPORT(randperm)
td_node *export_randperm(double given_count, td_dtype dtype) {
  int64_t count = (int64_t)given_count;
  td_node *out, **result = &out;
  return wire_ok(td_randperm(&host_rng, count, dtype, result)) ? out : NULL;
}

TD_EXPORT(multinomial)
td_node *export_multinomial(td_node *node, double given_count, bool replaces) {
  int64_t count = (int64_t)given_count;
  td_node *out, **result = &out;
  return wire_ok(td_multinomial(&host_rng, node, count, replaces, result)) ? out : NULL;
}

TD_EXPORT(reduce)
td_node *export_reduce(td_reduction which, td_node *node, bool takes_features, bool keeps_dims, td_node *mask, double parameter) {
  wire_begin();
  td_ints dims = wire_ints();
  td_node *out, **result = &out;
  return wire_ok(td_reduce(which, node, &(td_reduce_options){dims, takes_features, keeps_dims, mask, parameter}, result)) ? out : NULL;
}

TD_EXPORT(find_truth)
bool export_find_truth(td_node *node, td_node *mask, bool truth) {
  bool out, *result = &out;
  if (!wire_ok(td_find_truth(node, mask, truth, result))) return false;
  wire_begin();
  wire_put((double)out);
  return true;
}

TD_EXPORT(matmul)
td_node *export_matmul(td_node *node, td_node *other, bool has_dtype, td_dtype dtype) {
  td_node *out, **result = &out;
  return wire_ok(td_matmul(node, other, has_dtype ? &dtype : NULL, result)) ? out : NULL;
}

TD_EXPORT(isin)
td_node *export_isin(td_node *node, td_node *values) {
  td_node *out, **result = &out;
  return wire_ok(td_isin(node, values, result)) ? out : NULL;
}

TD_EXPORT(nonzero)
td_node *export_nonzero(td_node *node) {
  td_node *out, **result = &out;
  return wire_ok(td_nonzero(node, result)) ? out : NULL;
}

TD_EXPORT(unfold)
td_node *export_unfold(td_node *node, double given_dim, double given_size, double given_step) {
  int64_t dim = (int64_t)given_dim;
  int64_t size = (int64_t)given_size;
  int64_t step = (int64_t)given_step;
  td_node *out, **result = &out;
  return wire_ok(td_unfold(node, dim, size, step, result)) ? out : NULL;
}

TD_EXPORT(node_is_live)
bool export_node_is_live(td_node *node, uint32_t serial) {
  return (bool)(td_node_is_live(node, serial));
}

TD_EXPORT(node_serial)
uint32_t export_node_serial(td_node *node) {
  return (uint32_t)(td_node_serial(node));
}

TD_EXPORT(node_family)
td_kind export_node_family(td_node *node) {
  return (td_kind)(td_node_is_non_tensor(node) ? TD_CONSTANT : td_node_kind(node));
}

TD_EXPORT(node_tag)
td_atom export_node_tag(td_node *node) {
  return (td_atom)(td_node_tag(node));
}

TD_EXPORT(node_key)
td_atom export_node_key(td_node *node) {
  return (td_atom)(td_node_key(node));
}

TD_EXPORT(node_parent)
td_node *export_node_parent(td_node *node) {
  return (td_node *)(td_node_parent(node));
}

TD_EXPORT(node_first)
td_node *export_node_first(td_node *node) {
  return (td_node *)(td_node_first(node));
}

TD_EXPORT(node_next)
td_node *export_node_next(td_node *node) {
  return (td_node *)(td_node_next(node));
}

TD_EXPORT(node_member)
td_node *export_node_member(td_node *stack, uint32_t index) {
  return (td_node *)(td_node_member(stack, index));
}

TD_EXPORT(members_unchanged)
uint32_t export_members_unchanged(td_node *stack) {
  return (uint32_t)(td_members_unchanged(stack));
}

TD_EXPORT(node_data)
void *export_node_data(td_node *node) {
  return (void *)(td_tensor_data(node));
}

TD_EXPORT(node_free)
void export_node_free(td_node *node) {
  td_node_free(node);
}

TD_EXPORT(node_dispose)
void export_node_dispose(td_node *node) {
  td_node_dispose(node);
}

TD_EXPORT(node_detach)
void export_node_detach(td_node *node) {
  td_node_detach(node);
}

TD_EXPORT(node_alias)
td_node *export_node_alias(td_node *node) {
  td_node *out, **result = &out;
  return wire_ok(td_node_alias(node, result)) ? out : NULL;
}

TD_EXPORT(byte_length)
double export_byte_length(td_node *node) {
  return (double)(td_byte_length(node));
}

TD_EXPORT(storage_version)
uint32_t export_storage_version(td_node *node) {
  return (uint32_t)(td_storage_version(node));
}

TD_EXPORT(snapshot)
td_node *export_snapshot(td_node *tensor) {
  td_node *out, **result = &out;
  return wire_ok(td_snapshot(tensor, result)) ? out : NULL;
}

TD_EXPORT(is_lent)
bool export_is_lent(td_node *tensor) {
  return (bool)(td_is_lent(tensor));
}

TD_EXPORT(shares_storage)
bool export_shares_storage(td_node *a, td_node *b) {
  return (bool)(td_shares_storage(a, b));
}

TD_EXPORT(tensor_new)
td_node *export_tensor_new(td_dtype dtype) {
  wire_begin();
  td_ints shape = wire_ints();
  td_node *out, **result = &out;
  return wire_ok(td_tensor_new(shape, dtype, result)) ? out : NULL;
}

TD_EXPORT(tensor_full)
td_node *export_tensor_full(td_dtype dtype) {
  wire_begin();
  td_ints shape = wire_ints();
  td_scalar value = wire_scalar();
  td_node *out, **result = &out;
  return wire_ok(td_tensor_full(shape, dtype, value, result)) ? out : NULL;
}

TD_EXPORT(tensor_arange)
td_node *export_tensor_arange(td_dtype dtype) {
  wire_begin();
  td_scalar start = wire_scalar();
  td_scalar end = wire_scalar();
  td_scalar step = wire_scalar();
  td_node *out, **result = &out;
  return wire_ok(td_tensor_arange(start, end, step, dtype, result)) ? out : NULL;
}

TD_EXPORT(convert)
bool export_convert(void *to, td_dtype to_dtype, void *from, td_dtype from_dtype, uint32_t count) {
  return wire_ok(td_convert(to, to_dtype, from, from_dtype, count));
}

TD_EXPORT(constant_new)
td_node *export_constant_new(void) {
  wire_begin();
  td_scalar value = wire_scalar();
  td_node *out, **result = &out;
  return wire_ok(td_constant_new(value, result)) ? out : NULL;
}

TD_EXPORT(non_tensor_new)
td_node *export_non_tensor_new(td_atom value) {
  td_node *out, **result = &out;
  return wire_ok(td_constant_new((td_scalar){.kind = TD_ATOM, .natural = value}, result)) ? out : NULL;
}

TD_EXPORT(draft_dict)
td_node *export_draft_dict(td_atom tag) {
  td_node *out, **result = &out;
  return wire_ok(td_draft_dict(tag, result)) ? out : NULL;
}

TD_EXPORT(draft_list)
td_node *export_draft_list(void) {
  td_node *out, **result = &out;
  return wire_ok(td_draft_list(result)) ? out : NULL;
}

TD_EXPORT(draft_adopt)
void export_draft_adopt(td_node *draft, td_node *node) {
  td_draft_adopt(draft, node);
}

TD_EXPORT(draft_literal)
void export_draft_literal(td_node *leaf) {
  td_draft_literal(leaf);
}

TD_EXPORT(draft_views_of)
void export_draft_views_of(td_node *list, td_node *stack) {
  td_draft_views_of(list, stack);
}

TD_EXPORT(unshare_draft)
void export_unshare_draft(td_node *draft) {
  td_unshare_draft(draft);
}

TD_EXPORT(draft_add)
void export_draft_add(td_node *draft, td_atom key, td_node *child) {
  td_draft_add(draft, key, child);
}

TD_EXPORT(draft_set_batch)
bool export_draft_set_batch(td_node *draft) {
  wire_begin();
  td_ints batch_size = wire_ints();
  return wire_ok(td_draft_set_batch(draft, batch_size));
}

TD_EXPORT(draft_stack)
bool export_draft_stack(td_node *draft, double given_dim) {
  wire_begin();
  int64_t dim = (int64_t)given_dim;
  td_ints member_shape = wire_ints();
  return wire_ok(td_draft_stack(draft, dim, &member_shape));
}

TD_EXPORT(draft_stand_in)
bool export_draft_stand_in(td_node *stack, td_node *dict) {
  return wire_ok(td_draft_stand_in(stack, dict));
}

TD_EXPORT(draft_finish)
void export_draft_finish(td_node *draft) {
  td_draft_finish(draft);
}

TD_EXPORT(find)
td_node *export_find(td_node *container) {
  wire_begin();
  td_path path = wire_path();
  return (td_node *)(td_find(container, path));
}

TD_EXPORT(has)
bool export_has(td_node *node) {
  wire_begin();
  td_path path = wire_path();
  return (bool)(td_has(node, path));
}

TD_EXPORT(describe)
bool export_describe(td_node *node, bool uniform) {
  wire_begin();
  td_path path = wire_path();
  td_info out, *result = &out;
  if (!wire_ok(td_describe(node, path, uniform, result))) return false;
  wire_begin();
  wire_put((double)out.kind);
  wire_put((double)out.dtype);
  wire_put_shape(&out.shape);
  wire_put_list(out.strides, out.shape.ndim);
  wire_put_list(out.names, out.shape.ndim);
  wire_put((double)out.constant);
  wire_put((double)out.stack_dim);
  wire_put((double)out.is_contiguous);
  wire_put((double)out.is_locked);
  wire_put((double)(uintptr_t)out.keys_like);
  return true;
}

TD_EXPORT(read)
void export_read(td_node *node, uint32_t start, uint32_t count, void *to) {
  wire_begin();
  td_path path = wire_path();
  td_read(node, path, start, count, to);
}

TD_EXPORT(set)
bool export_set(td_node *container, td_node *draft) {
  wire_begin();
  td_path path = wire_path();
  return wire_ok(td_set(container, path, draft));
}

TD_EXPORT(update)
bool export_update(td_node *container, td_node *draft) {
  return wire_ok(td_update(container, draft));
}

TD_EXPORT(remove_key)
bool export_remove_key(td_node *container) {
  wire_begin();
  td_path path = wire_path();
  return wire_ok(td_remove(container, path));
}

TD_EXPORT(rename_key)
bool export_rename_key(td_node *container) {
  wire_begin();
  td_path from = wire_path();
  td_path to = wire_path();
  return wire_ok(td_rename(container, from, to));
}

TD_EXPORT(take_evicted)
bool export_take_evicted(void) {
  host_evicted out = host_take_evicted();
  wire_begin();
  wire_put((double)(uintptr_t)out.entry);
  wire_put((double)(uintptr_t)out.former_parent);
  return true;
}

TD_EXPORT(replace)
bool export_replace(td_node *container, td_node *draft) {
  return wire_ok(td_replace(container, draft));
}

TD_EXPORT(set_batch_size)
bool export_set_batch_size(td_node *container) {
  wire_begin();
  td_ints batch_size = wire_ints();
  return wire_ok(td_set_batch_size(container, batch_size));
}

TD_EXPORT(set_names)
bool export_set_names(td_node *container) {
  wire_begin();
  td_path names = wire_path();
  return wire_ok(td_set_names(container, names));
}

TD_EXPORT(set_locked)
bool export_set_locked(td_node *container, bool is_locked) {
  return wire_ok(td_set_locked(container, is_locked));
}

TD_EXPORT(set_read_only)
void export_set_read_only(td_node *node, bool is_read_only) {
  td_set_read_only(node, is_read_only);
}

TD_EXPORT(check_unlocked)
bool export_check_unlocked(td_node *node) {
  return wire_ok(td_check_unlocked(node));
}
