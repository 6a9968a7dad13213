// Reductions: which dimensions they take, their masks, and what they leave of non-tensors.
#include "engine/mix.h"
#include "engine/outline.h"
#include "engine/views.h"
#include "engine/visit.h"
#include "engine/walk.h"
#include "ops/arguments.h"
#include "ops/statistics.h"

typedef struct {
  td_reduction which;
  const td_reduce_options *options;
  bool takes_batch_dims, takes_features; // all of them, of every container and leaf
} reduction;

// ---- Dimensions ----

static void reduce_dim(td_op *op, int dim) {
  const reduction *r = op->params;
  if (r->options->keeps_dims) {
    op->shape.size[dim] = 1;
    op->axes[dim].rule = TD_AXIS_MIXED;
  } else {
    td_op_drop_axis(op, dim);
  }
}

static void cover_batch_dims(td_op *op) {
  const reduction *r = op->params;
  for (int d = op->rank - 1; r->takes_batch_dims && d >= 0; d--) reduce_dim(op, d);
}

static td_status reduce_listed_dims(td_op *op, const td_node *node, td_ints dims) {
  unsigned listed;
  TD_TRY(td_math_dims(node, dims, &listed));
  for (int d = op->rank - 1; d >= 0; d--) {
    if (listed >> d & 1) reduce_dim(op, d);
  }
  return TD_OK;
}

// A bit for each dimension of a leaf that is reduced.
static unsigned reduced_dims(const td_op *op) {
  const reduction *r = op->params;
  unsigned reduced = r->takes_features ? ~0U : (1U << op->rank) - 1;
  for (int d = 0; d < op->shape.ndim; d++) {
    if (op->axes[d].rule != TD_AXIS_MIXED) reduced &= ~(1U << op->axes[d].from);
  }
  return reduced;
}

// ---- One leaf ----

static td_status prepare_leaf(td_job *job) {
  const td_op *op = job->place.op;
  const reduction *r = op->params;
  job->is_left_out = td_is_non_tensor(job->source);
  if (job->is_left_out) return TD_OK;
  td_view mask, *result = &job->result->view;
  TD_TRY(td_stretch_mask(job->place.operands[0], job->source, &mask));
  result->dtype = td_reduced_dtype(r->which, result->dtype);
  if (!r->takes_features) return TD_OK;
  for (int d = op->shape.ndim; d < result->shape.ndim; d++) result->shape.size[d] = 1;
  if (!r->options->keeps_dims) result->shape.ndim = op->shape.ndim;
  return TD_OK;
}

static void run_leaf(const td_job *job, const td_view *to) {
  const reduction *r = job->place.op->params;
  td_view mask;
  td_stretch_mask(job->place.operands[0], job->source, &mask);
  td_tile tile;
  td_tiles_begin(&tile, job->source, r->options->mask ? &mask : NULL, reduced_dims(job->place.op),
                 td_gives_indices(r->which));
  while (td_tiles_next(&tile)) {
    td_reduce_tile(&tile, r->which, r->options->parameter);
    td_tile_store(&tile, td_view_data(to), to->dtype);
  }
}

// Reduces a lazy stack's own dimension, reading the members where they lie if it can.
static td_status reduce_members(td_node *stack, const td_place *place, int axis, td_node **result) {
  if (!td_can_outline(stack)) return td_mix_on_dense_copy(stack, place, axis, result);
  td_node *outline, *dense;
  TD_TRY(td_outline(stack, &outline));
  td_status status = td_op_run_at(place, outline, axis < 0 ? result : &dense);
  td_node_free(outline);
  if (status != TD_OK || axis < 0) return status;
  status = td_rows(dense, axis, result);
  td_node_free(dense);
  return status;
}

static const td_op_type listed_dims_op = {
    .prepare = prepare_leaf, .run = run_leaf, .mix_members = reduce_members};
static const td_op_type whole_leaves_op = {.prepare = prepare_leaf,
                                           .run = run_leaf,
                                           .mix_members = reduce_members,
                                           .cover_nested = cover_batch_dims};

// ---- The whole tree ----

// A member's whole-batch value is one row's value to its lazy stack, and so is left out.
static void drop_per_member_values(td_node *node, bool is_in_stack) {
  if (!td_is_container(node)) return;
  for (td_node *child = node->children.first, *next; child; child = next) {
    next = child->next;
    drop_per_member_values(child, is_in_stack || node->kind == TD_LAZY);
    if (!is_in_stack || child->kind != TD_CONSTANT) continue;
    td_unlink(child);
    td_node_free(child);
  }
}

td_status td_reduce(td_reduction which, td_node *node, const td_reduce_options *options,
                    td_node **result) {
  if (td_is_non_tensor(node)) return TD_FAIL(TD_DTYPE, "expected numbers, got a non-tensor");
  if (options->takes_features && !td_is_container(node)) {
    return TD_FAIL(TD_ARGUMENT, "only a container has 'feature' dimensions; list the dimensions");
  }
  TD_TRY(td_check_mask(options->mask));
  reduction r = {which, options, .takes_features = options->dims.count == 0};
  r.takes_batch_dims = r.takes_features && !options->takes_features;
  td_op op;
  td_op_init(&op, r.takes_features ? &whole_leaves_op : &listed_dims_op, node);
  op.params = &r;
  op.operands[0] = options->mask;
  cover_batch_dims(&op);
  TD_TRY(reduce_listed_dims(&op, node, options->dims));
  TD_TRY(td_op_run(&op, node, result));
  drop_per_member_values(*result, false);
  return TD_OK;
}

// ---- One answer for a whole tree ----

typedef struct {
  bool truth, is_found;
} truth_search;

static td_status search_leaf(td_node *leaf, const td_operand *operands, void *context) {
  truth_search *search = context;
  if (td_is_non_tensor(leaf)) return TD_OK;
  td_view mask;
  TD_TRY(td_stretch_mask(operands[0], leaf, &mask));
  if (search->is_found) return TD_OK;
  td_tile tile;
  td_tiles_begin(&tile, leaf, operands[0].node ? &mask : NULL, ~0U, false);
  td_tiles_next(&tile);
  td_reduce_tile(&tile, search->truth ? TD_REDUCE_ANY : TD_REDUCE_ALL, 0);
  uint8_t answer;
  td_tile_store(&tile, &answer, TD_BOOL);
  search->is_found = answer == search->truth;
  return TD_OK;
}

td_status td_find_truth(td_node *node, td_node *mask, bool truth, bool *is_found) {
  TD_TRY(td_check_mask(mask));
  truth_search search = {.truth = truth};
  TD_TRY(td_visit(node, (td_node *[TD_MAX_OPERANDS]){mask}, search_leaf, &search));
  *is_found = search.is_found;
  return TD_OK;
}
