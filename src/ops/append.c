// append: more rows at the end of the first dimension, in place.
//
// A buffer takes one row at a time, so this op does not build a second tree as the walker would.
// It plans on the draft of the rows instead: each of the draft's nodes becomes a step, whose
// `origin` is the node that it lengthens. Only when all memory is secured are the steps taken.
#include <string.h>

#include "engine/join.h"
#include "engine/views.h"
#include "ops/joining_rows.h"
#include "tree/values.h"
#include "tree/view_moves.h"

typedef struct {
  uint32_t count; // of rows
  // Linked by `next_step`. One that replaces its origin is the plan's own, and not the draft's.
  td_node *steps;
  td_node *view_moves;
} plan;

static td_status plan_node(plan *p, td_node *node, td_node *rows);

static void add_step(plan *p, td_node *step, td_node *node) {
  step->origin = node;
  step->next_step = p->steps;
  p->steps = step;
}

static td_status lengthen(const td_node *node, uint32_t count, td_shape *longer) {
  td_shape_copy(longer, &node->shape);
  TD_TRY(td_shape_set(longer, 0, (int64_t)node->shape.size[0] + count));
  return td_shape_check(longer);
}

// ---- Planning ----

static td_status plan_leaf(plan *p, td_node *leaf, td_node *rows) {
  td_view longer;
  longer.dtype = td_dtype_of(leaf);
  TD_TRY(lengthen(leaf, p->count, &longer.shape));
  if (rows->kind == TD_LEAF) TD_TRY(td_check_kept(&rows->view, longer.dtype));
  bool moves_views = td_views_can_move(leaf);
  if (moves_views || td_owns_storage(leaf)) {
    add_step(p, rows, leaf);
    TD_TRY(td_check_bytes(&longer));
    return moves_views ? td_plan_view_moves(leaf, &p->view_moves) : TD_OK;
  }
  td_node *copy;
  TD_TRY(td_leaf_new(&longer.shape, longer.dtype, &copy));
  td_write_rows(copy, 0, leaf);
  td_write_rows(copy, leaf->shape.size[0], rows);
  copy->draft.role = TD_REPLACES;
  add_step(p, copy, leaf);
  return TD_OK;
}

static bool shares_anything(const td_node *node) {
  if (node->kind == TD_LEAF) return !td_owns_storage(node);
  if (node->kind == TD_CONSTANT) return node->next_sharer != NULL;
  TD_EACH_CHILD(child, node) {
    if (shares_anything(child)) return true;
  }
  return false;
}

// The new members wait in the draft's `hidden`. Old ones part from their views, as leaves do.
static td_status plan_new_members(plan *p, td_node *stack, td_node *rows) {
  TD_TRY(td_make_members(stack, rows, &rows->hidden));
  for (td_node *member = td_child(stack, stack->settled); member; member = member->next) {
    if (!shares_anything(member)) continue;
    td_node *copy;
    TD_TRY(td_clone(member, &copy));
    copy->draft.role = TD_REPLACES;
    add_step(p, copy, member);
  }
  return TD_OK;
}

static td_status plan_children(plan *p, td_node *node, td_node *rows) {
  TD_EACH_CHILD(child, node) TD_TRY(plan_node(p, child, td_child(rows, child->key)));
  return TD_OK;
}

static bool gains_members(const td_node *node) {
  return node->kind == TD_LAZY && node->stack_dim == 0;
}

// Where the rows must first be stacked or cut up, that form of them waits in their `hidden`.
static td_status plan_container(plan *p, td_node *node, td_node *rows) {
  if (node->kind == TD_DICT && rows->kind == TD_LAZY) {
    TD_TRY(td_stack_members(rows, false, &rows->hidden));
    return plan_container(p, node, rows->hidden);
  }
  td_shape longer;
  TD_TRY(td_blame(node, lengthen(node, p->count, &longer)));
  add_step(p, rows, node);
  if (node->kind == TD_DICT) {
    TD_TRY(td_blame(node, td_check_same_keys(rows, node)));
    return plan_children(p, node, rows);
  }
  if (gains_members(node)) return plan_new_members(p, node, rows);
  if (node->stand_in) {
    TD_TRY(td_node_alias(rows, &rows->hidden));
    return plan_container(p, node->stand_in, rows->hidden);
  }
  TD_TRY(td_rows(rows, node->stack_dim, &rows->hidden));
  return plan_children(p, node, rows->hidden);
}

static td_status plan_node(plan *p, td_node *node, td_node *rows) {
  td_shape expected;
  td_shape_copy(&expected, &node->shape);
  expected.size[0] = p->count;
  TD_TRY(td_blame(node, td_check_joins(rows, node)));
  if (rows->draft.is_loose || rows->kind == TD_CONSTANT) {
    TD_TRY(td_fit(rows, &expected));
  } else if (td_is_no_rows(rows) ? p->count > 0 : !td_shape_equal(&rows->shape, &expected)) {
    return td_blame(node, TD_FAIL(TD_SHAPE, "expected rows of the shape %S to join %S, got %S",
                                  &expected, &node->shape, &rows->shape));
  }
  if (td_is_container(node)) return plan_container(p, node, rows);
  return td_blame(node, plan_leaf(p, node, rows));
}

// What says how many rows a draft has: itself, or in a plain object the first entry with a shape.
static const td_node *find_counted(const td_node *rows) {
  if (!rows->draft.is_loose) return rows->shape.ndim > 0 ? rows : NULL;
  TD_EACH_CHILD(entry, rows) {
    const td_node *counted = find_counted(entry);
    if (counted) return counted;
  }
  return NULL;
}

static td_status plan_root(plan *p, td_node *node, td_node *rows) {
  const td_node *counted = find_counted(rows);
  if (node->shape.ndim == 0) return TD_FAIL(TD_SHAPE, "there is no dimension to append along");
  if (!counted) {
    return TD_FAIL(TD_SHAPE, "the rows have no first dimension; give one row as row.unsqueeze(0)");
  }
  p->count = counted->shape.size[0];
  td_shape longer;
  TD_TRY(td_check_unlocked(node));
  TD_TRY(lengthen(node, p->count, &longer));
  TD_TRY(td_check_parent(node, &longer));
  return plan_node(p, node, rows);
}

// ---- Taking the steps ----

static size_t bytes_with(const td_node *leaf, uint32_t count) {
  size_t row = td_shape_product(&leaf->shape, 1, leaf->shape.ndim);
  return row * (leaf->shape.size[0] + count) * td_dtype_width(leaf->view.dtype);
}

static td_status enlarge_blocks(const plan *p) {
  for (const td_node *step = p->steps; step; step = step->next_step) {
    if (td_replaces_origin(step) || td_is_container(step)) continue;
    td_arena_want(step->origin->view.block, bytes_with(step->origin, p->count));
  }
  return td_arena_enlarge();
}

static void extend_leaf(td_node *leaf, td_node *rows, uint32_t count) {
  td_view *view = &leaf->view;
  size_t old_bytes = bytes_with(leaf, 0), new_bytes = bytes_with(leaf, count);
  if (view->offset > 0) {
    memmove((void *)view->block->address, td_view_data(view), old_bytes);
    view->offset = 0;
  }
  td_arena_shrink(view->block, new_bytes);
  view->shape.size[0] += count;
  td_view_pack(view);
  // For one short row, setting up a strided copy would take longer than the copy.
  const void *packed = td_dtype_of(rows) == view->dtype ? td_tensor_data(rows) : NULL;
  if (packed) {
    memcpy((void *)(view->block->address + old_bytes), packed, new_bytes - old_bytes);
  } else {
    td_write_rows(leaf, view->shape.size[0] - count, rows);
  }
}

static void extend_container(td_node *node, td_node *rows, uint32_t count) {
  node->shape.size[0] += count;
  node->flags.is_expanded = false;
  if (!gains_members(node)) return;
  for (td_node *member; (member = rows->hidden->children.first);) {
    td_unlink(member);
    td_append(node, 0, member);
    td_node_free(node->stand_in);
    node->stand_in = NULL;
  }
  node->settled = node->children.count;
}

static void take_step(td_node *step, uint32_t count) {
  td_node *node = step->origin;
  if (!td_replaces_origin(step)) {
    (td_is_container(node) ? extend_container : extend_leaf)(node, step, count);
  } else if (td_is_container(node)) {
    td_replace(node, step); // It cannot fail, as the member is unlocked and keeps its shape.
  } else {
    td_graft(step);
  }
}

td_status td_append_rows(td_node *node, td_node *rows) {
  plan p = {0};
  td_status status = plan_root(&p, node, rows);
  if (status == TD_OK) status = enlarge_blocks(&p);
  td_finish_view_moves(p.view_moves, status == TD_OK);
  for (td_node *step = p.steps, *next; step; step = next) {
    next = step->next_step;
    if (status == TD_OK) {
      take_step(step, p.count);
    } else if (td_replaces_origin(step)) {
      td_node_free(step);
    }
  }
  td_node_free(rows);
  return status;
}
