// Ops with answers written out, their limits, and cases that once went wrong.
#include "support/build.h"
#include "support/digest.h"
#include "support/host.h"

static td_node *one_to_four(void) {
  return make_int64(INTS(4), INTS(1, 2, 3, 4));
}

static void check_pad(td_pad_mode mode, td_ints widths, td_ints expected) {
  td_node *tensor = one_to_four(), *copy;
  td_pad_options options = {.widths = widths, .mode = mode};
  CHECK_OK(td_pad(tensor, &options, &copy));
  CHECK_OK(td_pad(tensor, &options, NULL));
  CHECK(holds(copy, expected) && holds(tensor, expected));
  td_node_free(tensor);
  td_node_free(copy);
}

static void each_mode_crops_and_pads_by_its_own_rule(void) {
  check_pad(TD_FILL, INTS(-1, 2), INTS(2, 3, 4, 0, 0));
  check_pad(TD_REPLICATE, INTS(-5, 3), INTS(4, 4));
  check_pad(TD_REFLECT, INTS(-3, 3), INTS(4, 3, 2, 1));
  check_pad(TD_REFLECT, INTS(-2, 2), INTS(3, 4, 3, 2));
  check_pad(TD_SYMMETRIC, INTS(2, 1), INTS(2, 1, 1, 2, 3, 4, 4));
  check_pad(TD_CIRCULAR, INTS(-2, 3), INTS(3, 4, 3, 4, 3));
}

static void check_refused(td_node *node, td_pad_options options, td_status status) {
  uint64_t before = digest_exactly(node, NULL);
  CHECK_STATUS(td_pad(node, &options, NULL), status);
  CHECK(digest_exactly(node, NULL) == before);
}

static void a_pad_that_fails_at_the_last_leaf_changes_none(void) {
  td_node *inner = DICT(INTS(4), make_noise(INTS(4), TD_UINT8, 1));
  td_node *dict = DICT(INTS(4), one_to_four(), inner);
  td_pad_options grow = {.widths = INTS(1, 1)};
  check_refused(dict, (td_pad_options){grow.widths, .fill.value = NUMBER(256)}, TD_DTYPE);
  check_refused(dict, (td_pad_options){.widths = INTS(-5, 3)}, TD_SHAPE);
  check_refused(dict, (td_pad_options){INTS(4, 0), .mode = TD_REFLECT}, TD_SHAPE);
  check_refused(dict, (td_pad_options){INTS(0, 5), .mode = TD_SYMMETRIC}, TD_SHAPE);
  check_refused(dict, (td_pad_options){INTS(-4, 2), .mode = TD_CIRCULAR}, TD_SHAPE);
  check_refused(inner, grow, TD_SHAPE);
  CHECK_OK(td_set_locked(inner, true));
  check_refused(dict, grow, TD_LOCKED);
  td_node_free(dict);
}

static void an_index_that_is_an_entry_is_read_as_it_was(void) {
  td_node *order = make_int64(INTS(4), INTS(3, 0, 0, 1)), *values = one_to_four();
  td_node *dict = DICT(INTS(4), order, values);
  CHECK_OK(td_index_select(dict, 0, order, NULL));
  CHECK(holds(order, INTS(1, 3, 3, 0)) && holds(values, INTS(4, 1, 1, 2)));
  td_node_free(dict);
}

static void a_write_from_an_overlapping_view_reads_the_old_values(void) {
  td_node *square = make_int64(INTS(2, 2), INTS(1, 2, 3, 4)), *transposed;
  CHECK_OK(td_transpose(square, 0, 1, &transposed));
  CHECK_OK(td_assign(square, transposed));
  CHECK(holds(square, INTS(1, 3, 2, 4)));
  td_node_free(square);
  td_node_free(transposed);
}

static void members_keep_their_identity_when_a_stack_is_padded(void) {
  td_node *first = DICT(NO_INTS, one_to_four()), *second = DICT(NO_INTS, one_to_four());
  td_node *stack = LAZY(0, first, second);
  CHECK_OK(td_pad(stack, &(td_pad_options){INTS(1, 1), .mode = TD_REFLECT}, NULL));
  CHECK(td_child(stack, 1) == first && td_child(stack, 2) == second);
  CHECK(!overlaps_itself(stack));
  td_node_free(stack);
}

// A strided leaf needs a new block, but the next one can have its old block.
static void an_op_in_place_needs_room_for_only_one_spare_leaf(void) {
  enum { LEAVES = 8, SIDE = 256, LEAF_BYTES = SIDE * SIDE };
  td_node *leaves[LEAVES + 1] = {0}, *dict;
  for (int i = 0; i < LEAVES; i++) leaves[i] = make_noise(INTS(SIDE, SIDE), TD_UINT8, i);
  td_node *base = make_dict(INTS(SIDE, SIDE), leaves), *spare = make_marked(LEAF_BYTES, 0);
  td_node *rest = make_marked(host_free_bytes(), 1);
  CHECK_OK(td_transpose(base, 0, 1, &dict));
  CHECK_OK(td_memory_cap(host_linear_bytes()));
  td_node_free(spare);
  // While the base holds the old blocks, none of them comes free.
  CHECK_STATUS(td_contiguous(dict, NULL), TD_OUT_OF_MEMORY);
  td_node_free(base);
  CHECK_OK(td_contiguous(dict, NULL));
  td_node_free(dict);
  td_node_free(rest);
}

static void nesting_stops_at_its_limit(void) {
  td_atom keys[TD_MAX_DEPTH + 1] = {0};
  td_node *dict = DICT(INTS(4), NULL);
  CHECK_STATUS(td_set(dict, (td_path){TD_MAX_DEPTH + 1, keys}, one_to_four()), TD_LIMIT);
  CHECK_OK(td_set(dict, (td_path){TD_MAX_DEPTH, keys}, one_to_four()));
  CHECK_OK(td_roll(dict, INTS(1), NO_INTS, NULL));
  CHECK(holds(td_find(dict, (td_path){TD_MAX_DEPTH, keys}), INTS(4, 1, 2, 3)));
  td_node_free(dict);
}

static void a_mask_spares_a_value_of_the_whole_batch(void) {
  td_node *dict = DICT(INTS(2), make_constant(ATOM(1))), *mask;
  td_node *other = DICT(INTS(2), make_constant(ATOM(2)));
  CHECK_OK(td_tensor_full(INTS(2), TD_BOOL, NUMBER(0), &mask));
  CHECK_STATUS(td_assign_masked(dict, mask, other), TD_SHAPE);
  CHECK(td_child(dict, 'a')->value.natural == 1);
  td_node_free(dict);
  td_node_free(other);
  td_node_free(mask);
}

static void typed_out_numbers_are_checked_against_every_member(void) {
  td_node *wide = DICT(NO_INTS, make_noise(NO_INTS, TD_INT64, 1));
  td_node *stack = LAZY(0, wide, DICT(NO_INTS, make_noise(NO_INTS, TD_UINT8, 2)));
  td_node *values = make_int64(INTS(2), INTS(1, 300));
  uint64_t before = digest_exactly(stack, NULL);
  td_draft_literal(values);
  CHECK_STATUS(td_assign(stack, values), TD_DTYPE);
  CHECK(digest_exactly(stack, NULL) == before);
  td_node_free(stack);
  td_node_free(values);
}

int main(void) {
  RUN(each_mode_crops_and_pads_by_its_own_rule);
  RUN(a_pad_that_fails_at_the_last_leaf_changes_none);
  RUN(an_index_that_is_an_entry_is_read_as_it_was);
  RUN(a_write_from_an_overlapping_view_reads_the_old_values);
  RUN(members_keep_their_identity_when_a_stack_is_padded);
  RUN(an_op_in_place_needs_room_for_only_one_spare_leaf);
  RUN(nesting_stops_at_its_limit);
  RUN(a_mask_spares_a_value_of_the_whole_batch);
  RUN(typed_out_numbers_are_checked_against_every_member);
}
