#include "ops/restack.h"

#include "engine/join.h"
#include "engine/mix.h"
#include "engine/views.h"
#include "engine/walk.h"

// The stack dimension lies in a group of source dimensions that hold just the elements of a group
// of result dimensions. The group is cut into pieces that each lie within one member.
typedef struct {
  const td_shape *shape; // the result's
  int first, end;        // the result dimensions that count pieces, and so become stack dimensions
  size_t pieces, pieces_per_run; // a run is what one member holds before the next takes its turn
  td_node *members;              // each reshaped, with its pieces from dimension `first` on
  int piece_dims;                // how many dimensions those take
} cutting;

// The result dimension that `elements` lie outside of: the last or the first such, or -1 if none.
static int boundary_at(const td_shape *shape, size_t elements, bool wants_last) {
  int found = -1;
  for (int d = 0; d <= shape->ndim; d++) {
    if (td_shape_product(shape, 0, d) == elements && (found < 0 || wants_last)) found = d;
  }
  return found;
}

static cutting find_pieces(const td_node *stack, const td_shape *shape) {
  const td_shape *source = &stack->shape;
  int first = -1, group_end = -1, source_end = stack->stack_dim;
  for (int d = stack->stack_dim; first < 0; d--) {
    first = boundary_at(shape, td_shape_product(source, 0, d), true);
  }
  while (group_end < 0) {
    group_end = boundary_at(shape, td_shape_product(source, 0, ++source_end), false);
  }
  size_t run = td_shape_product(source, stack->stack_dim + 1, source_end);
  int end = first;
  while (run % td_shape_product(shape, end, group_end) != 0) end++;
  return (cutting){shape, first, end, .pieces = td_shape_product(shape, first, end),
                   .pieces_per_run = run / td_shape_product(shape, end, group_end)};
}

static td_status reshape_members(td_node *stack, const td_op *whole, cutting *c) {
  td_op op;
  td_op_init(&op, whole->type, stack->children.first);
  op.regroups = true;
  op.rank = whole->rank - 1;
  op.shape = *c->shape;
  for (int d = c->first; d < c->end; d++) td_shape_remove(&op.shape, c->first);
  // Members that are rows of one tensor have gaps between their runs, so merging those would copy.
  size_t runs = c->pieces / stack->children.count / c->pieces_per_run;
  c->piece_dims = runs > 1 && c->pieces_per_run > 1 ? 2 : 1;
  if (c->piece_dims == 2) {
    TD_TRY(td_shape_insert(&op.shape, c->first, (uint32_t)c->pieces_per_run));
    TD_TRY(td_shape_insert(&op.shape, c->first, (uint32_t)runs));
  } else {
    TD_TRY(td_shape_insert(&op.shape, c->first, (uint32_t)(runs * c->pieces_per_run)));
  }
  for (int d = 0; d < op.shape.ndim; d++) op.axes[d] = td_axis_from(-1);
  TD_TRY(td_draft_list(&c->members));
  TD_EACH_CHILD(member, stack) {
    td_node *reshaped;
    TD_TRY(td_op_run(&op, member, &reshaped));
    td_append(c->members, 0, reshaped);
  }
  return TD_OK;
}

// The part of the result at a row-major `index` into its dimensions from `first` up to `dim`.
// Whatever it has made is in `*result`, also after a failure.
static td_status stack_pieces(const cutting *c, int dim, size_t index, td_node **result) {
  if (dim == c->end) {
    size_t run = index / c->pieces_per_run, count = c->members->children.count;
    size_t piece = run / count * c->pieces_per_run + index % c->pieces_per_run;
    td_node *member = td_child(c->members, (td_atom)(run % count));
    return td_select_flat(member, c->first, c->piece_dims, piece, result);
  }
  TD_TRY(td_draft_list(result));
  for (size_t j = 0; j < c->shape->size[dim]; j++) {
    td_node *part = NULL;
    td_status status = stack_pieces(c, dim + 1, index * c->shape->size[dim] + j, &part);
    TD_TRY(td_append_made(*result, 0, status, &part));
  }
  return td_draft_stack(*result, c->first, NULL);
}

// Replaces `*node` with the lazy stack of its rows along `axis`, unless it is that already.
static td_status stack_along(int axis, td_node **node) {
  if (axis < 0 || ((*node)->kind == TD_LAZY && (*node)->stack_dim == axis)) return TD_OK;
  td_node *rows;
  TD_TRY(td_rows(*node, axis, &rows));
  td_node_free(*node);
  *node = rows;
  return TD_OK;
}

static td_status restack(td_node *stack, const td_op *op, cutting *c, td_node **result) {
  TD_TRY(td_check_copies(stack->children.first, c->pieces));
  TD_TRY(reshape_members(stack, op, c));
  TD_TRY(stack_pieces(c, c->first, 0, result));
  TD_TRY(stack_along(td_regrouped_axis(op, stack), result));
  td_atom names[TD_MAX_DIMS];
  for (int d = 0; d < op->shape.ndim; d++) {
    names[d] = op->axes[d].from < 0 ? 0 : stack->names[op->axes[d].from];
  }
  td_spread_names(*result, names, op->shape.ndim, true);
  return td_check_depth(stack->parent, *result);
}

static bool is_expanded(const td_node *node) {
  if (!td_is_container(node)) return node->kind == TD_LEAF && td_view_overlaps(&node->view);
  TD_EACH_CHILD(child, node) {
    if (is_expanded(child)) return true;
  }
  return node->flags.is_expanded;
}

td_status td_restack_as_views(td_node *stack, const td_place *place, int axis, td_node **result) {
  if (td_shape_numel(&stack->shape) == 0) return td_mix_on_dense_copy(stack, place, axis, result);
  TD_TRY(td_check_members_alike(stack));
  cutting c = find_pieces(stack, &place->op->shape);
  td_status status = restack(stack, place->op, &c, result);
  td_node_free(c.members);
  // In place, the new members get storage of their own. Expanded ones would overlap each other.
  bool needs_copy = place->is_in_place || place->is_repeated || is_expanded(stack);
  if (status != TD_OK || !needs_copy) return status;
  td_node *views = *result;
  status = td_clone(views, result);
  td_node_free(views);
  TD_TRY(status);
  td_set_origin(*result, stack, place->is_in_place && td_regrouped_axis(place->op, stack) >= 0);
  return TD_OK;
}
