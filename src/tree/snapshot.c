#include "tree/snapshot.h"

#include "kernels/kernels.h"
#include "tree/sharing.h"

// The snapshots that have no copy yet are in a ring with this node. They have no parent, so the
// ring can use their `prev` and `next`.
static td_node ring;

void td_snapshots_init(void) {
  ring.prev = ring.next = &ring;
}

bool td_has_snapshots(void) {
  return ring.next != &ring;
}

td_status td_snapshot(td_node *tensor, td_node **result) {
  TD_TRY(td_node_alias(tensor, result));
  td_node *snapshot = *result;
  snapshot->flags.is_snapshot = true;
  snapshot->prev = ring.prev;
  snapshot->next = &ring;
  ring.prev->next = snapshot;
  ring.prev = snapshot;
  return TD_OK;
}

bool td_is_lent(const td_node *tensor) {
  return tensor->view.block->pins > 0;
}

static td_status part(td_node *snapshot) {
  td_node *copy;
  TD_TRY(td_leaf_new(&snapshot->shape, snapshot->view.dtype, &copy));
  td_kernel_copy(&copy->view, &snapshot->view);
  td_view shared = snapshot->view;
  snapshot->view = copy->view;
  copy->view = shared;
  td_node_free(copy);
  td_leave_ring(snapshot);
  td_end_snapshot(snapshot);
  return TD_OK;
}

static td_status part_all(bool (*is_written)(const td_view *view)) {
  uint64_t bytes = 0;
  for (const td_node *each = ring.next; each != &ring; each = each->next) {
    if (is_written(&each->view)) bytes += td_block_span((size_t)td_view_bytes(&each->view));
  }
  if (bytes == 0) return TD_OK;
  TD_TRY(td_arena_expect(bytes));
  for (td_node *each = ring.next, *next; each != &ring; each = next) {
    next = each->next;
    if (is_written(&each->view)) TD_TRY(part(each));
  }
  return TD_OK;
}

td_status td_part_snapshots(bool (*is_written)(const td_view *view)) {
  td_status status = part_all(is_written);
  if (status != TD_OK) td_error_append("; a save still needs the old values, so await it first");
  return status;
}
