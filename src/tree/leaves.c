// What concerns the storage under a whole tree: its size, who shares it, and lending it.
#include "tree/node.h"
#include "tree/snapshot.h"

typedef void leaf_visitor(const td_node *leaf, void *context);

static void each_leaf(const td_node *node, leaf_visitor *visit, void *context) {
  if (node->kind == TD_LEAF) visit(node, context);
  if (!td_is_container(node)) return;
  TD_EACH_CHILD(child, node) each_leaf(child, visit, context);
}

static void add_bytes(const td_node *leaf, void *total) {
  if (!td_is_non_tensor(leaf)) *(uint64_t *)total += td_view_bytes(&leaf->view);
}

uint64_t td_byte_length(const td_node *node) {
  uint64_t total = 0;
  each_leaf(node, add_bytes, &total);
  return total;
}

static void add_version(const td_node *leaf, void *version) {
  const td_block *block = leaf->view.block;
  *(uint32_t *)version += block->id * 65599 + block->writes;
}

uint32_t td_storage_version(const td_node *node) {
  uint32_t version = 0;
  each_leaf(node, add_version, &version);
  return version;
}

bool td_holds_lazy_stack(const td_node *node) {
  if (node->kind != TD_DICT) return node->kind == TD_LAZY;
  TD_EACH_CHILD(child, node) {
    if (td_holds_lazy_stack(child)) return true;
  }
  return false;
}

typedef struct {
  size_t start, end;
} byte_range;

// The bytes of its block that a view's elements lie between.
static byte_range range_of(const td_view *view) {
  size_t width = td_dtype_width(view->dtype);
  return (byte_range){view->offset * width, (td_view_last(view) + 1) * width};
}

bool td_meets_stamp(const td_view *view) {
  const td_block *block = view->block;
  if (!td_is_stamped(block)) return false;
  byte_range range = range_of(view);
  return range.start < block->stamp_end && range.end > block->stamp_start;
}

void td_stamp_leaf(const td_node *leaf) {
  td_block *block = leaf->view.block;
  byte_range range = range_of(&leaf->view);
  bool was_stamped = td_stamp(block);
  block->stamp_start = was_stamped ? TD_MIN(block->stamp_start, range.start) : range.start;
  block->stamp_end = was_stamped ? TD_MAX(block->stamp_end, range.end) : range.end;
}

static void stamp(const td_node *leaf, void *may_overlap) {
  *(bool *)may_overlap |= !td_is_non_tensor(leaf) && td_meets_stamp(&leaf->view);
  td_stamp_leaf(leaf);
}

bool td_stamp_leaves(const td_node *node) {
  bool may_overlap = false;
  td_stamps_clear();
  each_leaf(node, stamp, &may_overlap);
  return may_overlap;
}

static void find_stamp(const td_node *leaf, void *found) {
  *(bool *)found |= td_is_stamped(leaf->view.block);
}

bool td_shares_storage(const td_node *a, const td_node *b) {
  bool found = false;
  td_stamp_leaves(a);
  each_leaf(b, find_stamp, &found);
  return found;
}

static td_status check_lendable(const td_node *node) {
  if (node->kind == TD_LAZY) {
    return td_blame(node, TD_FAIL(TD_SHAPE, "a lazy stack is not contiguous; borrow its members, "
                                            "or the result of toTensorDict()"));
  }
  if (node->kind == TD_DICT) {
    TD_EACH_CHILD(child, node) TD_TRY(check_lendable(child));
  } else if (!td_is_non_tensor(node) && !td_view_is_contiguous(&node->view)) {
    return td_blame(node,
                    TD_FAIL(TD_SHAPE, "the tensor is not contiguous; call contiguous() first"));
  }
  return TD_OK;
}

static void pin(const td_node *leaf, void *is_lent) {
  if (!td_is_non_tensor(leaf)) (*(bool *)is_lent ? td_arena_pin : td_arena_unpin)(leaf->view.block);
}

td_status td_loan_begin(td_node *node, uint64_t reserve_bytes, td_node **loan) {
  TD_TRY(check_lendable(node));
  if (td_has_snapshots()) {
    td_stamp_leaves(node);
    TD_TRY(td_part_snapshots(td_meets_stamp));
  }
  TD_TRY(td_node_alias(node, loan));
  TD_TRY(td_unless_failed(td_memory_reserve(reserve_bytes), loan));
  each_leaf(*loan, pin, &(bool){true});
  td_arena_count_loan(1);
  return TD_OK;
}

bool td_loan_end(td_node *loan) {
  each_leaf(loan, pin, &(bool){false});
  td_arena_count_loan(-1);
  td_node_free(loan);
  return !td_arena_has_loans();
}
