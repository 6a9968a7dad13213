#include "tree/view_moves.h"

#include "kernels/kernels.h"
#include "tree/sharing.h"

#define EACH_OTHER_SHARER(other, leaf)                                                             \
  for (td_node * (other) = (leaf)->next_sharer; (other) != (leaf); (other) = (other)->next_sharer) \
    if ((other)->view.block == (leaf)->view.block)

static const td_node *root_of(const td_node *node) {
  while (node->parent) node = node->parent;
  return node;
}

// A view that meets no other needs none of the gaps between its elements.
static bool can_pack(const td_view *view, bool is_alone) {
  return td_view_bytes(view) == 0 || (is_alone && !td_view_overlaps(view));
}

// The most that moving a view can copy.
static uint64_t bytes_to_move(const td_view *view, bool is_alone) {
  if (can_pack(view, is_alone)) return td_view_bytes(view);
  return (uint64_t)(td_view_last(view) + 1 - view->offset) * td_dtype_width(view->dtype);
}

// Whether all else that holds the leaf's block is views, which can move for less than `limit`
// bytes.
static bool has_only_small_views(const td_node *leaf, uint64_t limit, bool may_pack) {
  const td_block *block = leaf->view.block;
  if (!leaf->next_sharer || block->pins > 0) return false;
  const td_node *root = root_of(leaf);
  uint64_t bytes = 0;
  uint32_t refs = 1;
  EACH_OTHER_SHARER(other, leaf) {
    bytes += bytes_to_move(&other->view, may_pack && block->refs == 2);
    refs++;
    // A view in the leaf's own tree may have a part in the same op.
    if (bytes >= limit || root_of(other) == root) return false;
  }
  return refs > 1 && refs == block->refs;
}

bool td_views_can_move(const td_node *leaf) {
  if (leaf->kind != TD_LEAF || !leaf->next_sharer) return false;
  size_t size = leaf->view.block->size;
  bool fills_block = td_view_is_contiguous(&leaf->view) && td_view_bytes(&leaf->view) == size;
  return fills_block && has_only_small_views(leaf, size, true);
}

// Where in the block a draft's view begins and ends, in elements. An empty view meets no other.
static size_t start_of(const td_node *move) {
  return td_shape_numel(&move->shape) == 0 ? 0 : move->origin->view.offset;
}

static size_t end_of(const td_node *move) {
  return td_shape_numel(&move->shape) == 0 ? 0 : td_view_last(&move->origin->view) + 1;
}

static bool comes_first(const td_node *a, const td_node *b) {
  return start_of(a) != start_of(b) ? start_of(a) < start_of(b) : end_of(a) < end_of(b);
}

// Takes `count` drafts, one or more, off the front of `*list`, and gives them in order of address.
static td_node *take_sorted(td_node **list, size_t count) {
  td_node *sorted = *list;
  if (count == 1) {
    *list = sorted->next_step;
    sorted->next_step = NULL;
    return sorted;
  }
  td_node *a = take_sorted(list, count / 2), *b = take_sorted(list, count - count / 2);
  td_node **end = &sorted;
  while (a && b) {
    td_node **lower = comes_first(b, a) ? &b : &a;
    *end = *lower;
    end = &(*end)->next_step;
    *lower = *end;
  }
  *end = a ? a : b;
  return sorted;
}

static td_status copy_elements(const td_view *from, td_view *copy) {
  *copy = (td_view){.shape = from->shape, .dtype = from->dtype};
  td_view_pack(copy);
  TD_TRY(td_storage_new(&copy->block));
  TD_TRY(td_arena_place(copy->block, (size_t)td_view_bytes(copy)));
  td_kernel_copy(copy, from);
  return TD_OK;
}

// Copies the stretch of the block that the views from `first` up to `after` lie in.
static td_status copy_together(td_node *first, const td_node *after, size_t end) {
  size_t start = start_of(first);
  td_view stretch = first->origin->view, copy;
  stretch.shape = (td_shape){1, {(uint32_t)(end - start)}};
  stretch.stride[0] = 1;
  td_status status = copy_elements(&stretch, &copy);
  for (td_node *move = first; status == TD_OK && move != after; move = move->next_step) {
    move->view = move->origin->view;
    move->view.block = td_storage_retain(copy.block);
    move->view.offset -= start;
    if (move != first) td_join_ring(first, move);
  }
  td_storage_release(copy.block);
  return status;
}

static td_status copy_views(td_node *first, const td_node *stop, bool may_pack) {
  for (td_node *after; first != stop; first = after) {
    size_t end = end_of(first);
    for (after = first->next_step; after != stop && start_of(after) < end;
         after = after->next_step) {
      end = TD_MAX(end, end_of(after));
    }
    const td_view *view = &first->origin->view;
    bool packs = can_pack(view, may_pack && first->next_step == after);
    TD_TRY(packs ? copy_elements(view, &first->view) : copy_together(first, after, end));
  }
  return TD_OK;
}

static td_status plan_moves(td_node *leaf, bool may_pack, td_node **moves) {
  size_t count = 0;
  EACH_OTHER_SHARER(other, leaf) {
    td_node *move;
    TD_TRY(td_node_new(TD_LEAF, &other->shape, &move));
    td_set_origin(move, other, true);
    move->next_step = *moves;
    *moves = move;
    count++;
  }
  td_node *earlier = *moves, *last = *moves = take_sorted(&earlier, count);
  while (last->next_step) last = last->next_step;
  last->next_step = earlier;
  return copy_views(*moves, earlier, may_pack);
}

td_status td_plan_view_moves(td_node *leaf, td_node **moves) {
  return plan_moves(leaf, true, moves);
}

void td_finish_view_moves(td_node *moves, bool commits) {
  for (td_node *next; moves; moves = next) {
    next = moves->next_step;
    (commits ? td_graft : td_node_free)(moves);
  }
}

// The views keep their strides, as the collector may free their base at any time. Only a leaf that
// has most of its block looks for them, so that freeing n rows takes O(n) time.
static void move_views_off(td_node *node) {
  if (td_is_container(node)) {
    TD_EACH_CHILD(child, node) move_views_off(child);
  }
  if (node->kind != TD_LEAF || !node->next_sharer) return;
  size_t size = node->view.block->size;
  if (td_view_bytes(&node->view) <= size / 2 || !has_only_small_views(node, size / 4, false))
    return;
  td_node *moves = NULL;
  td_status status = plan_moves(node, false, &moves);
  td_finish_view_moves(moves, status == TD_OK);
}

void td_node_dispose(td_node *node) {
  move_views_off(node);
  td_node_free(node);
}
