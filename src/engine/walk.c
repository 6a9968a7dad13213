#include "engine/walk.h"

#include "engine/commit.h"
#include "engine/constant_view.h"
#include "memory/pool.h"
#include "tree/stand_in.h"
#include "tree/view_moves.h"

typedef struct {
  td_job *first, **end;
} job_list;

// What one walk has gathered.
typedef struct {
  job_list copies, replacements;
  td_node *view_moves;
  td_op *derived_ops; // the op as members and nested containers see it
} walk;

static td_pool job_pool, op_pool;

void td_walker_init(void) {
  job_pool = TD_POOL_OF(td_job);
  op_pool = TD_POOL_OF(td_op);
}

// Whatever it has made is in `*result`, also after a failure. That stays NULL for a leaf left out.
static td_status walk_node(walk *w, td_node *source, const td_place *place, td_node **result);

static td_status derive_op(walk *w, const td_op *op, td_op **derived) {
  void *cell;
  TD_TRY(td_pool_take(&op_pool, &cell));
  *derived = cell;
  **derived = *op;
  (*derived)->next = w->derived_ops;
  w->derived_ops = *derived;
  return TD_OK;
}

// The result's node, with its shape and names but no entries and no storage.
static td_status start_result(td_node *source, const td_place *place, td_node **result) {
  const td_op *op = place->op;
  TD_TRY(td_node_like(source, &op->shape, result));
  td_node *node = *result;
  td_set_origin(node, source, place->is_in_place);
  TD_TRY(td_blame(source, td_shape_extend(&node->shape, &source->shape, op->rank)));
  if (!td_is_container(node)) return TD_OK;
  node->flags.is_read_only = source->flags.is_read_only && op->type->only_views;
  for (int d = 0; d < node->shape.ndim; d++) {
    int from = d - op->shape.ndim + op->rank;
    if (d < op->shape.ndim) from = op->axes[d].drops_name ? -1 : op->axes[d].from;
    node->names[d] = from < 0 ? 0 : source->names[from];
  }
  return TD_OK;
}

// ---- Leaves ----

static td_status add_job(walk *w, td_job *job) {
  td_view *view = &job->result->view;
  td_view_pack(view);
  TD_TRY(td_check_bytes(view));
  bool moves_views = job->place.is_in_place && td_views_can_move(job->source);
  if (moves_views) TD_TRY(td_plan_view_moves(job->source, &w->view_moves));
  job->can_reuse &= job->place.is_in_place && (moves_views || td_owns_storage(job->source));
  if (!job->can_reuse) TD_TRY(td_storage_new(&view->block));
  void *cell;
  TD_TRY(td_pool_take(&job_pool, &cell));
  job_list *jobs = job->place.is_in_place ? &w->replacements : &w->copies;
  *jobs->end = cell;
  **jobs->end = *job;
  jobs->end = &(*jobs->end)->next;
  return TD_OK;
}

static td_status walk_leaf(walk *w, td_node *source, const td_place *place, td_node **result) {
  td_job job = {.place = *place, .source = source, .result = *result};
  if (place->op->type->prepare) TD_TRY(place->op->type->prepare(&job));
  if (job.is_left_out) {
    td_node_free(*result);
    *result = NULL;
    return TD_OK;
  }
  bool is_view = job.result->view.block != NULL;
  return is_view ? TD_OK : add_job(w, &job);
}

// One value for the whole batch stays so, unless the op mixes another one in.
static td_status walk_constant(walk *w, td_node *source, const td_place *place, td_node **result) {
  const td_op_type *type = place->op->type;
  td_node *node = *result;
  if (place->is_blank) node->value.natural = 0;
  if (td_is_non_tensor(source)) td_view_constant(source, place, node);
  if (!type->needs_elements || !type->needs_elements(source, place)) return TD_OK;
  node->kind = TD_LEAF;
  node->view = (td_view){.shape = node->shape, .dtype = TD_OBJECT};
  return walk_leaf(w, source, place, result);
}

// ---- Dicts ----

static td_status walk_child(walk *w, td_node *source, const td_place *place, td_node *parent) {
  td_node *result = NULL;
  return td_append_made(parent, source->key, walk_node(w, source, place, &result), &result);
}

static td_status walk_entries(walk *w, td_node *source, const td_place *place, td_node *result) {
  td_place at = *place;
  TD_EACH_CHILD(entry, source) {
    for (int i = 0; i < TD_MAX_OPERANDS; i++) {
      at.operands[i] = td_operand_of_entry(place->operands[i], entry->key);
    }
    TD_TRY(walk_child(w, entry, &at, result));
  }
  return TD_OK;
}

// The entries that td_align has let the first operand add.
static td_status walk_extras(walk *w, const td_node *source, const td_place *place,
                             td_node *result) {
  td_node *operand = place->operands[0].node;
  if (!operand || operand->kind != TD_DICT) return TD_OK;
  td_place at = *place;
  at.operands[0].node = NULL;
  at.is_in_place = false;
  at.is_from_operand = true;
  TD_EACH_CHILD(entry, operand) {
    if (!td_child(source, entry->key)) TD_TRY(walk_child(w, entry, &at, result));
  }
  return TD_OK;
}

// ---- Lazy stacks ----

// The op as a member sees it: without the stack dimension, or the result's `axis` from it (if any).
static td_status derive_member_op(walk *w, int stack_dim, int axis, const td_op **op) {
  td_op *derived;
  TD_TRY(derive_op(w, *op, &derived));
  td_dims_remove(derived->fixed, derived->rank--, stack_dim);
  if (axis >= 0) td_op_drop_axis(derived, axis);
  for (int d = 0; d < derived->shape.ndim; d++) {
    if (derived->axes[d].from > stack_dim) derived->axes[d].from--;
  }
  *op = derived;
  return TD_OK;
}

// Dealing a stack's members out to the places of the result, from place `first` on.
typedef struct {
  td_axis axis;
  uint32_t first;
  // In place, a bool for each member from `first` on: whether it has been given a place. One that
  // appears several times keeps its identity only there. NULL where none can appear twice.
  td_node *is_placed;
} dealing;

static td_member_source find_member(const td_op *op, const td_axis *axis, uint32_t n, uint32_t size,
                                    uint32_t j) {
  if (op->type->find_member) return op->type->find_member(axis, n, size, j);
  return (td_member_source){.index = (uint32_t)td_axis_source(axis, n, size, j)};
}

// Whether the member itself goes to the place at hand, and not a copy of it.
static bool claim(const dealing *deal, td_member_source from) {
  if (from.is_blank || from.is_copy) return false;
  if (!deal->is_placed) return true;
  uint8_t *is_placed = td_view_data(&deal->is_placed->view) + (from.index - deal->first);
  if (*is_placed) return false;
  *is_placed = true;
  return true;
}

// Makes member `j` of the result.
static td_status walk_member(walk *w, td_node *source, td_place place, const dealing *deal,
                             uint32_t j, td_node *result) {
  uint32_t size = result->shape.size[result->stack_dim];
  td_member_source from = find_member(place.op, &deal->axis, source->children.count, size, j);
  place.is_blank |= from.is_blank;
  place.is_in_place = place.is_in_place && claim(deal, from);
  for (int i = 0; i < TD_MAX_OPERANDS; i++) {
    TD_TRY(td_blame(source, td_operand_to_member(&place.operands[i], source->stack_dim, j, size)));
  }
  return walk_child(w, td_child(source, from.index), &place, result);
}

static td_status deal_members(walk *w, td_node *source, const td_place *place, td_axis axis,
                              td_node *result) {
  dealing deal = {axis, .first = result->settled};
  td_shape dealt = {1, {source->children.count - deal.first}};
  if (place->is_in_place && axis.rule != TD_AXIS_STEP && dealt.size[0] > 0) {
    TD_TRY(td_leaf_new(&dealt, TD_BOOL, &deal.is_placed));
    td_kernel_fill(&deal.is_placed->view, false);
  }
  td_status status = TD_OK;
  for (uint32_t j = deal.first; status == TD_OK && j < result->shape.size[result->stack_dim]; j++) {
    status = walk_member(w, source, *place, &deal, j, result);
  }
  td_node_free(deal.is_placed);
  return status;
}

// Gives a result with no members the keys that its source had.
static td_status walk_stand_in(td_node *source, const td_place *place, td_node *result) {
  if (!source->stand_in && !source->children.first) return TD_OK;
  td_node *made = NULL, *stand_in;
  if (!source->stand_in) TD_TRY(td_stand_in_like(source, &made));
  td_place at = *place;
  for (int i = 0; i < TD_MAX_OPERANDS; i++) {
    if (at.operands[i].node) at.operands[i].node = td_stand_in_or_itself(at.operands[i].node);
  }
  td_status status = td_op_run_at(&at, made ? made : source->stand_in, &stand_in);
  td_node_free(made);
  td_set_stand_in(result, stand_in);
  return status;
}

static td_status walk_members(walk *w, td_node *source, td_place place, td_node *result) {
  const td_op *op = place.op;
  bool is_touched = source->stack_dim < op->rank;
  td_axis axis = is_touched ? op->axes[result->stack_dim] : td_axis_from(0);
  uint32_t count = source->children.count, size = result->shape.size[result->stack_dim];
  if (count == 0 && size > 0) {
    return td_blame(source, TD_FAIL(TD_SHAPE, "an empty lazy stack has no member to grow from"));
  }
  if (size == 0) return walk_stand_in(source, &place, result);
  if (size > count) TD_TRY(td_check_copies(source->children.first, size));
  if (op->type->only_views && size > 1) {
    result->flags.is_expanded = source->flags.is_expanded || axis.step == 0;
  }
  if (place.is_in_place && op->type->only_resizes_end && op->type->only_resizes_end(op, source)) {
    result->draft.role = TD_REPLACES_END;
    result->settled = TD_MIN(source->settled, size);
  }
  place.is_repeated |= source->flags.is_expanded && !op->type->only_views;
  if (is_touched) TD_TRY(derive_member_op(w, source->stack_dim, result->stack_dim, &place.op));
  return deal_members(w, source, &place, axis, result);
}

// A view that drops the stack dimension is a view of one member.
static td_status walk_one_member(walk *w, td_node *source, td_place place, td_node **result) {
  td_node *member = td_child(source, place.op->fixed[source->stack_dim]);
  TD_TRY(derive_member_op(w, source->stack_dim, -1, &place.op));
  return walk_node(w, member, &place, result);
}

static td_status walk_stack(walk *w, td_node *source, const td_place *place, td_node **result) {
  const td_op *op = place->op;
  bool is_touched = source->stack_dim < op->rank;
  int axis = is_touched ? td_op_axis_from(op, source->stack_dim)
                        : source->stack_dim - op->rank + op->shape.ndim;
  if (axis < 0 && op->type->only_views && (!op->regroups || source->children.count == 1)) {
    return walk_one_member(w, source, *place, result);
  }
  if (axis < 0 || (is_touched && op->axes[axis].rule == TD_AXIS_MIXED)) {
    return op->type->mix_members(source, place, axis, result);
  }
  TD_TRY(start_result(source, place, result));
  (*result)->stack_dim = axis;
  return walk_members(w, source, *place, *result);
}

// ---- Whole trees ----

static td_status walk_container(walk *w, td_node *source, td_place place, td_node **result) {
  if (place.op->type->cover_nested && source->shape.ndim > place.op->rank) {
    td_op *covering;
    TD_TRY(derive_op(w, place.op, &covering));
    td_op_reset_dims(covering, &source->shape);
    covering->type->cover_nested(covering);
    place.op = covering;
  }
  if (source->kind == TD_LAZY) return walk_stack(w, source, &place, result);
  TD_TRY(start_result(source, &place, result));
  TD_TRY(walk_entries(w, source, &place, *result));
  return place.op->type->takes_operand_keys ? walk_extras(w, source, &place, *result) : TD_OK;
}

static td_status walk_node(walk *w, td_node *source, const td_place *place, td_node **result) {
  if (td_is_container(source)) return walk_container(w, source, *place, result);
  TD_TRY(start_result(source, place, result));
  if (source->kind == TD_CONSTANT) return td_blame(source, walk_constant(w, source, place, result));
  return td_blame(source, walk_leaf(w, source, place, result));
}

static void free_jobs(td_job *job) {
  for (td_job *next; job; job = next) {
    next = job->next;
    td_pool_give(&job_pool, job);
  }
}

static td_status walk_and_commit(const td_place *place, td_node *node, td_node **result) {
  walk w = {.copies.end = &w.copies.first, .replacements.end = &w.replacements.first};
  *result = NULL;
  td_status status = walk_node(&w, node, place, result);
  if (status == TD_OK && place->is_in_place && !(*result && td_replaces_origin(*result))) {
    status = TD_FAIL(TD_SHAPE, "a lazy stack cannot lose its stack dimension in place");
  }
  if (status == TD_OK)
    status = td_secure_jobs(w.copies.first, w.replacements.first, place->is_in_place);
  td_finish_view_moves(w.view_moves, status == TD_OK);
  if (status == TD_OK) td_run_jobs(w.copies.first, w.replacements.first);
  free_jobs(w.copies.first);
  free_jobs(w.replacements.first);
  for (td_op *next; w.derived_ops; w.derived_ops = next) {
    next = w.derived_ops->next;
    td_pool_give(&op_pool, w.derived_ops);
  }
  return td_unless_failed(status, result);
}

td_status td_op_run_at(const td_place *place, td_node *node, td_node **result) {
  td_place out_of_place = *place;
  out_of_place.is_in_place = false;
  return walk_and_commit(&out_of_place, node, result);
}

td_status td_op_run(const td_op *op, td_node *node, td_node **result) {
  td_place place = {.op = op, .is_in_place = !result};
  for (int i = 0; i < TD_MAX_OPERANDS; i++) place.operands[i].node = op->operands[i];
  if (result) return walk_and_commit(&place, node, result);
  TD_TRY(td_check_unlocked(node));
  TD_TRY(td_check_parent(node, &op->shape));
  td_node *replacement;
  TD_TRY(walk_and_commit(&place, node, &replacement));
  td_graft(replacement);
  return TD_OK;
}
