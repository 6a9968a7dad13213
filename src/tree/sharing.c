#include "tree/sharing.h"

#include <string.h>

static uint32_t last_ring;

td_view td_rows_of_constant(const td_node *constant) {
  td_view rows = {.shape = constant->shape, .dtype = TD_OBJECT};
  if (constant->next_sharer) {
    memcpy(rows.stride, constant->rows.stride, sizeof rows.stride);
    rows.offset = constant->rows.offset;
  } else {
    td_view_pack(&rows);
  }
  return rows;
}

static void place_rows(td_node *constant, const td_view *rows, size_t shared_count) {
  memcpy(constant->rows.stride, rows->stride, sizeof rows->stride);
  constant->rows.offset = rows->offset;
  constant->rows.shared_count = shared_count;
}

void td_join_ring(td_node *source, td_node *view) {
  if (!source->next_sharer) source->next_sharer = source->prev_sharer = source;
  view->prev_sharer = source;
  view->next_sharer = source->next_sharer;
  view->next_sharer->prev_sharer = view;
  source->next_sharer = view;
  td_unsettle(source);
}

void td_share_rows(td_node *source, td_node *view, const td_view *rows, bool is_part) {
  if (!source->next_sharer) {
    td_view packed = td_rows_of_constant(source);
    place_rows(source, &packed, td_shape_numel(&source->shape));
    source->rows.ring = ++last_ring;
  }
  place_rows(view, rows, source->rows.shared_count);
  view->rows.ring = source->rows.ring;
  view->flags.is_view = true;
  view->flags.is_part = is_part || source->flags.is_part;
  td_join_ring(source, view);
}

void td_share_value(td_node *source, td_node *view) {
  td_view rows = td_rows_of_constant(source);
  td_share_rows(source, view, &rows, false);
}

static void forget_ring(td_node *node) {
  node->next_sharer = node->prev_sharer = NULL;
  node->flags.is_view = node->flags.is_part = false;
}

// Makes a view of all the rows the original, if there is one.
static bool find_new_original(const td_node *original) {
  for (td_node *view = original->next_sharer; view != original; view = view->next_sharer) {
    if (view->flags.is_part) continue;
    view->flags.is_view = false;
    return true;
  }
  return false;
}

void td_leave_ring(td_node *node) {
  if (!node->next_sharer) return;
  if (node->kind == TD_CONSTANT && !node->flags.is_view && !find_new_original(node)) {
    for (td_node *next; (next = node->next_sharer); node = next) forget_ring(node);
    return;
  }
  td_node *neighbour = node->next_sharer;
  node->prev_sharer->next_sharer = neighbour;
  neighbour->prev_sharer = node->prev_sharer;
  forget_ring(node);
  if (neighbour->next_sharer == neighbour) forget_ring(neighbour);
}

void td_unshare_draft(td_node *draft) {
  if (draft->draft.role == TD_ADOPTS) return;
  if (draft->kind == TD_CONSTANT) td_leave_ring(draft);
  if (!td_is_container(draft)) return;
  TD_EACH_CHILD(child, draft) td_unshare_draft(child);
}

void td_pass_on_sharing(td_node *node, td_node *successor) {
  if (!node->next_sharer) return;
  successor->flags.is_view = node->flags.is_view;
  successor->flags.is_part = node->flags.is_part;
  successor->next_sharer = node->next_sharer;
  successor->prev_sharer = node->prev_sharer;
  successor->next_sharer->prev_sharer = successor;
  successor->prev_sharer->next_sharer = successor;
  forget_ring(node);
}

void td_set_shared_value(td_node *constant, td_scalar value) {
  constant->value = value;
  for (td_node *view = constant->next_sharer; view && view != constant; view = view->next_sharer) {
    view->value = value;
  }
}

void td_give_rows(td_node *constant, td_block *block) {
  td_node *node = constant;
  do {
    td_view rows = td_rows_of_constant(node);
    rows.block = td_storage_retain(block);
    node->flags.is_view = node->flags.is_part = false;
    node->kind = TD_LEAF;
    node->view = rows;
    td_unsettle(node);
    node = node->next_sharer;
  } while (node != constant);
}
