#include "support/build.h"

#include <string.h>

#include "tree/node.h"

td_node *make_dict(td_ints batch_size, td_node *const *entries) {
  td_node *dict;
  CHECK_OK(td_draft_dict(0, &dict));
  for (td_atom key = 'a'; *entries; entries++) td_draft_add(dict, key++, *entries);
  CHECK_OK(td_draft_set_batch(dict, batch_size));
  td_draft_finish(dict);
  return dict;
}

td_node *make_lazy(int dim, td_node *const *members) {
  td_node *stack;
  CHECK_OK(td_draft_list(&stack));
  for (; *members; members++) td_draft_add(stack, 0, *members);
  CHECK_OK(td_draft_stack(stack, dim, NULL));
  td_draft_finish(stack);
  return stack;
}

UNGUIDED uint64_t mix(uint64_t hash, uint64_t value) {
  hash = (hash * 31 + value + 1) * UINT64_C(0x9E3779B97F4A7C15);
  hash = (hash ^ hash >> 32) * UINT64_C(0x9E3779B97F4A7C15);
  return hash ^ hash >> 29;
}

UNGUIDED void fill_with_noise(td_node *tensor, uint64_t seed) {
  td_dtype dtype = tensor->view.dtype;
  size_t width = td_dtype_width(dtype);
  uint8_t *data = td_tensor_data(tensor);
  for (size_t i = 0; i < td_shape_numel(&tensor->shape); i++) {
    uint64_t bits = mix(seed, i);
    if (dtype == TD_BOOL) bits &= 1;
    // A float whose exponent starts with a 0 is finite.
    if (dtype >= TD_FLOAT16) bits &= ~(UINT64_C(1) << (8 * width - 2));
    memcpy(data + i * width, &bits, width);
  }
}

td_node *make_noise(td_ints shape, td_dtype dtype, uint64_t seed) {
  td_node *tensor;
  CHECK_OK(td_tensor_new(shape, dtype, &tensor));
  fill_with_noise(tensor, seed);
  return tensor;
}

td_node *make_int64(td_ints shape, td_ints values) {
  td_node *tensor;
  CHECK_OK(td_tensor_new(shape, TD_INT64, &tensor));
  CHECK(td_shape_numel(&tensor->shape) == (size_t)values.count);
  memcpy(td_tensor_data(tensor), values.at, values.count * sizeof(int64_t));
  return tensor;
}

td_node *make_constant(td_scalar value) {
  td_node *constant;
  CHECK_OK(td_constant_new(value, &constant));
  return constant;
}

td_node *hoard_nodes(size_t count) {
  td_node *list, *node;
  if (td_draft_list(&list) != TD_OK) return NULL;
  for (; count > 0 && td_constant_new(NUMBER(0), &node) == TD_OK; count--)
    td_draft_add(list, 0, node);
  return list;
}

// A prime, so that bytes shifted by a multiple of the alignment differ.
enum { MARK_PERIOD = 251 };

UNGUIDED static const uint8_t *mark_pattern(uint8_t mark) {
  static uint8_t ramp[UINT8_MAX + MARK_PERIOD];
  for (size_t i = 0; !ramp[sizeof ramp - 1]; i++) ramp[i] = (uint8_t)i;
  return ramp + mark;
}

UNGUIDED void fill_with_mark(td_node *bytes, uint8_t mark) {
  uint8_t *data = td_tensor_data(bytes);
  for (size_t done = 0, count = bytes->shape.size[0]; done < count; done += MARK_PERIOD) {
    memcpy(data + done, mark_pattern(mark), TD_MIN(count - done, (size_t)MARK_PERIOD));
  }
}

td_node *make_marked(size_t bytes, uint8_t mark) {
  td_node *tensor;
  CHECK_OK(td_tensor_new(INTS((int64_t)bytes), TD_UINT8, &tensor));
  fill_with_mark(tensor, mark);
  return tensor;
}

UNGUIDED bool has_mark(const td_node *bytes, size_t count, uint8_t mark) {
  const uint8_t *data = td_tensor_data(bytes);
  for (size_t done = 0; done < count; done += MARK_PERIOD) {
    size_t length = TD_MIN(count - done, (size_t)MARK_PERIOD);
    if (memcmp(data + done, mark_pattern(mark), length) != 0) return false;
  }
  return true;
}

bool holds(const td_node *tensor, td_ints values) {
  if (td_shape_numel(&tensor->shape) != (size_t)values.count) return false;
  for (int i = 0; i < values.count; i++) {
    int64_t value;
    td_read(tensor, (td_path){0}, (size_t)i, 1, &value);
    if (value != values.at[i]) return false;
  }
  return true;
}

size_t free_evicted(void) {
  size_t count = 0;
  for (td_node *entry, *parent; (entry = td_take_evicted(&parent)); count++) td_node_free(entry);
  return count;
}
