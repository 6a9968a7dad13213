// Exports for the ops. They all have one signature, so that JavaScript has one way to call them:
// the receiver, whether to work in place, and up to two operand nodes. Each returns its result, or
// the receiver if it worked in place.
#include "wire.h"

// Defines the export `op_NAME`, whose body reads the slots and returns the core's status.
#define OP(name)                                                                                   \
  static td_status call_##name(td_node *node, td_node *a, td_node *b, td_node **result);           \
  TD_EXPORT(op_##name) td_node *op_##name(td_node *node, bool in_place, td_node *a, td_node *b) {  \
    td_node *result = node;                                                                        \
    wire_begin();                                                                                  \
    return wire_node(call_##name(node, a, b, in_place ? NULL : &result), &result);                 \
  }                                                                                                \
  static td_status call_##name(td_node *node, __attribute__((unused)) td_node *a,                  \
                               __attribute__((unused)) td_node *b,                                 \
                               __attribute__((unused)) td_node **result)

OP(pad) {
  td_pad_options options = {.fill.by_key = a};
  options.widths = wire_ints();
  options.from_last = wire_int();
  options.mode = (td_pad_mode)wire_int();
  options.fill.value = wire_scalar();
  return td_pad(node, &options, result);
}

OP(pad_sequence) {
  td_sequence_options options = {.fill.by_key = a};
  options.pad_dim = wire_int();
  options.batch_first = wire_int();
  options.pad_left = wire_int();
  options.mask_key = (td_atom)wire_int();
  options.fill.value = wire_scalar();
  return td_pad_sequence(node, &options, result);
}

OP(view) {
  return td_view_shape(node, wire_ints(), result);
}
OP(permute) {
  return td_permute(node, wire_ints(), result);
}
OP(squeeze) {
  return td_squeeze(node, wire_int(), result);
}
OP(unsqueeze) {
  return td_unsqueeze(node, wire_int(), result);
}
OP(expand) {
  return td_expand(node, wire_ints(), result);
}
OP(unbind) {
  return td_unbind(node, wire_int(), result);
}
OP(split) {
  return td_split(node, a, wire_int(), result);
}
OP(select_keys) {
  return td_select_keys(node, a, wire_int(), result);
}
OP(reshape) {
  return td_reshape(node, wire_ints(), result);
}
OP(contiguous) {
  return td_contiguous(node, result);
}
OP(repeat) {
  return td_repeat(node, wire_ints(), result);
}
OP(gather) {
  return td_gather(node, wire_int(), a, result);
}
OP(index_select) {
  return td_index_select(node, wire_int(), a, result);
}
OP(to) {
  return td_to(node, (td_dtype)wire_int(), result);
}
OP(clone) {
  return td_clone(node, result);
}
OP(to_dense) {
  return td_to_dense(node, result);
}
OP(get_stacked) {
  return td_get_stacked(node, wire_path(), result);
}
OP(stack) {
  return td_stack(node, wire_int(), result);
}
OP(cat) {
  return td_cat(node, wire_int(), result);
}
OP(assign) {
  return td_assign(node, a);
}
OP(assign_masked) {
  return td_assign_masked(node, a, b);
}
OP(assign_out) {
  return td_assign_out(node, a);
}

OP(transpose) {
  int64_t first = wire_int();
  return td_transpose(node, first, wire_int(), result);
}

OP(narrow) {
  int64_t dim = wire_int();
  int64_t start = wire_int();
  return td_narrow(node, dim, start, wire_int(), result);
}

OP(chunk) {
  int64_t chunks = wire_int();
  return td_chunk(node, chunks, wire_int(), result);
}

OP(flatten) {
  int64_t start = wire_int();
  return td_flatten(node, start, wire_int(), result);
}

OP(unflatten) {
  int64_t dim = wire_int();
  return td_unflatten(node, dim, wire_ints(), result);
}

OP(repeat_interleave) {
  int64_t dim = wire_int();
  return td_repeat_interleave(node, a, dim, wire_int(), result);
}

OP(roll) {
  td_ints shifts = wire_ints();
  return td_roll(node, shifts, wire_ints(), result);
}

OP(where) {
  bool has_pad = wire_int();
  td_scalar pad = wire_scalar();
  return td_where(node, a, b, has_pad ? &pad : NULL, result);
}

// The answer comes back in the first slot.
OP(equals) {
  bool equal = false;
  td_status status = td_equals(node, a, &equal);
  wire_slots[0] = equal;
  return status;
}

// Four slots to an item. The index arrays are the list `arrays`, in order.
static int read_index(td_node *arrays, td_index_item *items) {
  int count = (int)wire_int();
  td_node *next_array = td_node_first(arrays);
  for (td_index_item *item = items; item < items + count; item++) {
    item->kind = (td_index_kind)wire_int();
    item->start = wire_int();
    item->stop = wire_int();
    item->step = wire_int();
    item->picks = next_array;
    if (item->kind == TD_PICK) next_array = td_node_next(next_array);
  }
  return count;
}

OP(index) {
  td_index_item items[WIRE_SLOTS / 4];
  return td_index(node, items, read_index(a, items), result);
}

OP(assign_at) {
  td_index_item items[WIRE_SLOTS / 4];
  return td_assign_at(node, items, read_index(a, items), b);
}

// How it was flattened goes out through the scratch block, and comes back the same way.
OP(flatten_unordered) {
  int64_t start = wire_int();
  wire_slots[2] = sizeof(td_flattening);
  return td_flatten_unordered(node, start, wire_int(), (void *)wire_scratch, result);
}

OP(restore) {
  return td_restore(node, (const void *)wire_scratch, result);
}
