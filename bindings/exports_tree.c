// Exports that make, read and edit nodes.
//
// JavaScript holds a node as its address and its serial, and asks `is_live` before each use.
#include "wire.h"

TD_EXPORT(is_live) bool is_live(const td_node *node, uint32_t serial) {
  return td_node_is_live(node, serial);
}

TD_EXPORT(node_serial) uint32_t node_serial(const td_node *node) {
  return td_node_serial(node);
}

// 0 for a tensor, 1 for a non-tensor, else the td_kind.
TD_EXPORT(node_family) int node_family(const td_node *node) {
  return td_node_is_non_tensor(node) ? TD_CONSTANT : (int)td_node_kind(node);
}

TD_EXPORT(node_tag) td_atom node_tag(const td_node *node) {
  return td_node_tag(node);
}
TD_EXPORT(node_key) td_atom node_key(const td_node *node) {
  return td_node_key(node);
}
TD_EXPORT(node_parent) td_node *node_parent(const td_node *node) {
  return td_node_parent(node);
}
TD_EXPORT(node_first) td_node *node_first(const td_node *node) {
  return td_node_first(node);
}
TD_EXPORT(node_next) td_node *node_next(const td_node *node) {
  return td_node_next(node);
}
TD_EXPORT(node_data) void *node_data(const td_node *node) {
  return td_tensor_data(node);
}
TD_EXPORT(node_free) void node_free(td_node *node) {
  td_node_free(node);
}
TD_EXPORT(node_detach) void node_detach(td_node *node) {
  td_node_detach(node);
}
TD_EXPORT(byte_length) double byte_length(td_node *node) {
  return (double)td_byte_length(node);
}

TD_EXPORT(shares_storage) bool shares_storage(const td_node *a, const td_node *b) {
  return td_shares_storage(a, b);
}

// ---- Making ----

TD_EXPORT(tensor_new) td_node *tensor_new(td_dtype dtype) {
  td_node *result;
  wire_begin();
  return wire_node(td_tensor_new(wire_ints(), dtype, &result), &result);
}

TD_EXPORT(tensor_full) td_node *tensor_full(td_dtype dtype) {
  td_node *result;
  wire_begin();
  td_ints shape = wire_ints();
  return wire_node(td_tensor_full(shape, dtype, wire_scalar(), &result), &result);
}

TD_EXPORT(tensor_arange) td_node *tensor_arange(td_dtype dtype) {
  td_node *result;
  wire_begin();
  td_scalar start = wire_scalar();
  td_scalar end = wire_scalar();
  return wire_node(td_tensor_arange(start, end, wire_scalar(), dtype, &result), &result);
}

TD_EXPORT(convert)
bool convert(void *to, td_dtype to_dtype, const void *from, td_dtype from_dtype, size_t count) {
  return wire_ok(td_convert(to, to_dtype, from, from_dtype, count));
}

TD_EXPORT(constant_new) td_node *constant_new(void) {
  td_node *result;
  wire_begin();
  return wire_node(td_constant_new(wire_scalar(), &result), &result);
}

TD_EXPORT(draft_dict) td_node *draft_dict(td_atom tag) {
  td_node *result;
  return wire_node(td_draft_dict(tag, &result), &result);
}

TD_EXPORT(draft_list) td_node *draft_list(void) {
  td_node *result;
  return wire_node(td_draft_list(&result), &result);
}

TD_EXPORT(draft_entry) td_node *draft_entry(td_node *node) {
  td_node *result;
  return wire_node(td_node_alias(node, &result), &result);
}

TD_EXPORT(draft_adopt) void draft_adopt(td_node *draft, td_node *node) {
  td_draft_adopt(draft, node);
}

TD_EXPORT(draft_literal) void draft_literal(td_node *tensor) {
  td_draft_literal(tensor);
}

TD_EXPORT(draft_views_of) void draft_views_of(td_node *list, const td_node *stack) {
  td_draft_views_of(list, stack);
}

TD_EXPORT(draft_add) void draft_add(td_node *draft, td_atom key, td_node *child) {
  td_draft_add(draft, key, child);
}

TD_EXPORT(draft_set_batch) bool draft_set_batch(td_node *draft) {
  wire_begin();
  return wire_ok(td_draft_set_batch(draft, wire_ints()));
}

TD_EXPORT(draft_stack) bool draft_stack(td_node *draft) {
  wire_begin();
  int64_t dim = wire_int();
  td_ints member_shape = wire_ints();
  return wire_ok(td_draft_stack(draft, dim, &member_shape));
}

TD_EXPORT(draft_finish) void draft_finish(td_node *draft) {
  td_draft_finish(draft);
}

// ---- Reading ----

TD_EXPORT(find) td_node *find(const td_node *container) {
  wire_begin();
  return td_find(container, wire_path());
}

TD_EXPORT(has) bool has(const td_node *node) {
  wire_begin();
  return td_has(node, wire_path());
}

// The slots come back as eight figures, then the sizes, then the strides or the names.
TD_EXPORT(describe) bool describe(const td_node *node, bool uniform) {
  td_info info;
  wire_begin();
  if (!wire_ok(td_describe(node, wire_path(), uniform, &info))) return false;
  double *slot = wire_slots;
  *slot++ = info.kind;
  *slot++ = info.dtype;
  *slot++ = info.shape.ndim;
  *slot++ = info.constant;
  *slot++ = info.stack_dim;
  *slot++ = info.is_contiguous;
  *slot++ = info.is_locked;
  *slot++ = (double)(uintptr_t)info.keys_like;
  const uint32_t *per_dim = info.strides ? info.strides : info.names;
  for (int d = 0; d < info.shape.ndim; d++) {
    slot[d] = info.shape.size[d];
    slot[info.shape.ndim + d] = per_dim ? per_dim[d] : 0;
  }
  return true;
}

TD_EXPORT(read_into_scratch)
void read_into_scratch(const td_node *node, size_t start, size_t count) {
  wire_begin();
  td_read(node, wire_path(), start, count, wire_scratch);
}

// ---- Editing ----

TD_EXPORT(set) bool set(td_node *container, td_node *draft) {
  wire_begin();
  return wire_ok(td_set(container, wire_path(), draft));
}

TD_EXPORT(update) bool update(td_node *container, td_node *draft) {
  return wire_ok(td_update(container, draft));
}

TD_EXPORT(remove_key) bool remove_key(td_node *container) {
  wire_begin();
  return wire_ok(td_remove(container, wire_path()));
}

TD_EXPORT(rename_key) bool rename_key(td_node *container) {
  wire_begin();
  td_path from = wire_path();
  return wire_ok(td_rename(container, from, wire_path()));
}

// Its former parent comes back in the first slot.
TD_EXPORT(take_evicted) td_node *take_evicted(void) {
  td_node *former_parent = NULL, *entry = td_take_evicted(&former_parent);
  wire_slots[0] = (double)(uintptr_t)former_parent;
  return entry;
}

TD_EXPORT(replace) bool replace(td_node *container, td_node *draft) {
  return wire_ok(td_replace(container, draft));
}

TD_EXPORT(set_batch_size) bool set_batch_size(td_node *container) {
  wire_begin();
  return wire_ok(td_set_batch_size(container, wire_ints()));
}

TD_EXPORT(set_names) bool set_names(td_node *container) {
  wire_begin();
  return wire_ok(td_set_names(container, wire_path()));
}

TD_EXPORT(set_locked) bool set_locked(td_node *container, bool locked) {
  return wire_ok(td_set_locked(container, locked));
}

TD_EXPORT(make_writable) void make_writable(td_node *node) {
  td_set_read_only(node, false);
}

TD_EXPORT(check_unlocked) bool check_unlocked(const td_node *node) {
  return wire_ok(td_check_unlocked(node));
}
