// Securing memory for an op in place when pinned blocks split the arena. Free bytes on two sides of
// a pin cannot be merged, so a plan that only adds them up would run out after bytes had moved.
#include "support/build.h"
#include "support/host.h"
#include "tree/node.h"

#define MIB ((int64_t)1 << 20)

static td_status lengthen(td_node *node, int64_t added) {
  return td_pad(node, &(td_pad_options){.widths = INTS(0, added)}, NULL);
}

// A node whose slab stays pinned just above every block so far.
static td_node *pin_above_all(void) {
  td_node *lent = make_marked(1, 0), *loan, *node, *hoard = hoard_nodes(0);
  CHECK_OK(td_loan_begin(lent, TD_PAGE_BYTES, &loan));
  for (node = make_constant(NUMBER(0)); host_metadata_blocks() == 1;) {
    td_draft_add(hoard, 0, node);
    node = make_constant(NUMBER(0));
  }
  td_node_free(hoard);
  td_loan_end(loan);
  td_node_free(lent);
  return node;
}

// One element in two, of a block that nothing else holds.
static td_node *stepped(int64_t count) {
  td_node *base = make_noise(INTS(2 * count), TD_UINT8, 0), *view;
  td_index_item every_other = {TD_SLICE, TD_NONE, TD_NONE, 2, NULL};
  CHECK_OK(td_index(base, &every_other, 1, &view));
  td_node_free(base);
  return view;
}

static void a_hole_below_a_pin_does_not_count_towards_a_larger_block(void) {
  td_node *leaf = stepped(MIB), *hole = make_marked(MIB, 0), *pin = pin_above_all();
  td_node_free(hole);
  CHECK_OK(lengthen(leaf, MIB));
  td_node_free(leaf);
  td_node_free(pin);
}

static void nor_does_a_block_that_the_op_frees_there(void) {
  td_node *first = stepped(MIB), *second = stepped(MIB), *pin = pin_above_all();
  td_node *dict = DICT(INTS(MIB), first, second);
  CHECK_OK(lengthen(dict, 2 * MIB));
  td_node_free(dict);
  td_node_free(pin);
}

static void a_block_that_moves_past_a_pin_leaves_room_for_the_new_ones(void) {
  td_node *grower = make_marked(MIB, 1), *copied = stepped(MIB), *pin = pin_above_all();
  td_node *dict = DICT(INTS(MIB), grower, copied);
  CHECK_OK(lengthen(dict, MIB));
  CHECK(has_mark(grower, MIB, 1));
  td_node_free(dict);
  td_node_free(pin);
}

static void during_a_loan_a_hole_below_it_is_used_but_not_merged(void) {
  td_node *hole = make_marked(2 * MIB, 0), *lent = make_marked(MIB, 1), *loan;
  CHECK_OK(td_loan_begin(lent, MIB, &loan));
  td_node_free(hole);
  CHECK_STATUS(lengthen(lent, MIB + 1), TD_BORROWED);
  CHECK_OK(lengthen(lent, MIB));
  CHECK(has_mark(lent, MIB, 1) && has_mark(loan, MIB, 1));
  td_loan_end(loan);
  td_node_free(lent);
}

int main(void) {
  RUN(a_hole_below_a_pin_does_not_count_towards_a_larger_block);
  RUN(nor_does_a_block_that_the_op_frees_there);
  RUN(a_block_that_moves_past_a_pin_leaves_room_for_the_new_ones);
  RUN(during_a_loan_a_hole_below_it_is_used_but_not_merged);
}
