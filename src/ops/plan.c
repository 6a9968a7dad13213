// The walker: carries an op through every kind of container, and lists the work on each leaf.
#include "memory/pool.h"
#include "ops/op.h"
#include "ops/shared.h"

typedef struct {
  td_jobs copies, heirs;
  td_op *member_ops;
} plan;

static td_pool job_pool, op_pool;

void td_ops_init(void) {
  job_pool = TD_POOL_OF(td_job);
  op_pool = TD_POOL_OF(td_op);
}

static td_status plan_node(plan *p, td_node *source, td_place place, td_node **result);
static td_status run_at(td_node *node, td_place place, td_node **result);

// In place, a leaf that nothing else can see is worked on within its own block.
static bool is_sole_owner(const td_node *leaf) {
  return leaf->kind == TD_LEAF && leaf->view.block->refs == 1 && td_view_is_contiguous(&leaf->view);
}

static td_status plan_leaf(plan *p, td_node *source, td_place place, td_node *result) {
  td_job job = {.place = place, .source = source, .result = result};
  TD_TRY(place.op->type->plan(&job));
  if (result->view.block) return TD_OK;
  td_view_pack(&result->view);
  TD_TRY(td_check_bytes(&result->view));
  job.can_reuse = job.can_reuse && place.is_heir && is_sole_owner(source);
  if (!job.can_reuse) TD_TRY(td_storage_new(&result->view.block));
  void *cell;
  TD_TRY(td_pool_take(&job_pool, &cell));
  td_jobs *jobs = place.is_heir ? &p->heirs : &p->copies;
  *jobs->end = cell;
  **jobs->end = job;
  jobs->end = &(*jobs->end)->next;
  return TD_OK;
}

// One value for the whole batch stays so, unless the op mixes another one in.
static td_status plan_constant(plan *p, td_node *source, td_place place, td_node *result) {
  const td_node *other = place.other;
  if (place.is_blank) result->value.natural = 0;
  if (!other || !td_is_non_tensor(other)) return TD_OK;
  if (other->kind == TD_CONSTANT && other->value.natural == source->value.natural) return TD_OK;
  result->kind = TD_LEAF;
  result->view = (td_view){.shape = result->shape, .dtype = TD_OBJECT};
  return td_blame(source, plan_leaf(p, source, place, result));
}

static td_status plan_child(plan *p, td_node *source, td_place place, td_node *parent) {
  td_node *result = NULL;
  return td_append_made(parent, source->key, plan_node(p, source, place, &result), &result);
}

static td_status plan_dict(plan *p, td_node *source, td_place place, td_node *result) {
  td_node *other = place.other && place.other->kind == TD_DICT ? place.other : NULL;
  TD_EACH_CHILD(child, source) {
    if (other) place.other = td_child(other, child->key);
    TD_TRY(plan_child(p, child, place, result));
  }
  if (!other) return TD_OK;
  place = (td_place){place.op, .operand_offset = place.operand_offset, .is_swapped = true};
  TD_EACH_CHILD(extra, other) {
    if (extra->flags.is_extra) TD_TRY(plan_child(p, extra, place, result));
  }
  return TD_OK;
}

// The op as a member sees it: without the stack dimension, or the result's axis from it (if >= 0).
static td_status derive_member_op(plan *p, const td_op *op, int stack_dim, int axis,
                                  const td_op **member_op) {
  void *cell;
  TD_TRY(td_pool_take(&op_pool, &cell));
  td_op *derived = cell;
  *derived = *op;
  derived->next = p->member_ops;
  p->member_ops = derived;
  td_dims_remove(derived->fixed, derived->rank--, stack_dim);
  if (axis >= 0) td_shape_remove(&derived->shape, axis);
  if (axis >= 0 && op->operand.block) td_view_select(&derived->operand, axis, 0);
  for (int d = 0; d < derived->shape.ndim; d++) {
    derived->axes[d] = op->axes[d + (axis >= 0 && d >= axis)];
    if (derived->axes[d].from > stack_dim) derived->axes[d].from--;
  }
  *member_op = derived;
  return TD_OK;
}

// A member that appears several times keeps its identity once: where a pad left it, else first.
static bool claim(td_node *member, const td_axis *axis, uint32_t size, uint32_t j) {
  int64_t own_place = (int64_t)member->key - axis->start;
  bool stays_elsewhere = axis->rule == TD_AXIS_PAD && own_place >= 0 && own_place < size;
  if (member->flags.is_marked || (stays_elsewhere && own_place != j)) return false;
  member->flags.is_marked = true;
  return true;
}

static td_status plan_members(plan *p, td_node *source, td_place place, int axis, td_node *result) {
  const td_op *op = place.op;
  bool is_touched = source->stack_dim < op->rank;
  td_axis map = is_touched ? op->axes[axis] : td_axis_from(0);
  uint32_t n = source->children.count, size = result->shape.size[axis];
  result->stack_dim = axis;
  if (n == 0 && size > 0) {
    return td_blame(source, TD_FAIL(TD_SHAPE, "an empty lazy stack has no member to grow from"));
  }
  if (size > n) TD_TRY(td_check_copies(source->children.first, size));
  if (op->type->only_views && size > 1) {
    result->flags.is_expanded = source->flags.is_expanded || map.step == 0;
  }
  td_place base = place;
  base.is_repeated |= source->flags.is_expanded && !op->type->only_views;
  if (is_touched) TD_TRY(derive_member_op(p, op, source->stack_dim, axis, &base.op));
  size_t operand_step = is_touched && op->operand.block ? op->operand.stride[axis] : 0;
  if (place.is_heir) {
    TD_EACH_CHILD(member, source) member->flags.is_marked = false;
  }
  for (uint32_t j = 0; j < size; j++) {
    int64_t index = td_axis_source(op, &map, n, size, j);
    td_node *member = td_child(source, index >= 0 ? (td_atom)index : map.start + j < 0 ? 0 : n - 1);
    td_place at = base;
    at.is_blank = base.is_blank || index < 0;
    at.is_heir = base.is_heir && index >= 0 && claim(member, &map, size, j);
    at.operand_offset += j * operand_step;
    if (base.other && base.other->kind == TD_LAZY) at.other = td_child(base.other, j);
    TD_TRY(plan_child(p, member, at, result));
  }
  return TD_OK;
}

// The result dimension in which a regrouped source dimension begins.
static int regrouped_axis(const td_op *op, const td_shape *source, int dim) {
  int axis = 0;
  size_t outer = td_shape_product(source, 0, dim);
  while (axis + 1 < op->shape.ndim && td_shape_product(&op->shape, 0, axis + 1) <= outer) axis++;
  return axis;
}

// Where an op mixes members, it runs on a dense copy, which is then cut into new members.
static td_status plan_mixed(td_node *source, td_place place, int axis, td_node **result) {
  if (place.op->type->only_views) {
    return td_blame(source, TD_FAIL(TD_SHAPE, "merging or splitting the stack dimension of a lazy "
                                              "stack takes a copy; use reshape"));
  }
  td_node *dense = NULL, *mixed = NULL, *pieces = NULL;
  TD_TRY(td_stack_members(source, false, &dense));
  td_status status =
      run_at(dense, (td_place){place.op, .operand_offset = place.operand_offset}, &mixed);
  td_node_free(dense);
  TD_TRY(status);
  if (place.op->shape.ndim == 0) {
    *result = mixed;
    return TD_OK;
  }
  status = td_unbind(mixed, axis, &pieces);
  td_node_free(mixed);
  if (status == TD_OK) status = td_clone(pieces, result);
  td_node_free(pieces);
  TD_TRY(status);
  (*result)->origin = source;
  (*result)->flags.is_heir = place.is_heir;
  return TD_OK;
}

static td_status start_result(td_node *source, td_place place, td_node **result) {
  const td_op *op = place.op;
  td_shape shape;
  TD_TRY(td_blame(source, td_shape_rehead(&source->shape, op->rank, &op->shape, &shape)));
  TD_TRY(td_node_like(source, &shape, result));
  td_node *node = *result;
  node->flags.is_heir = place.is_heir;
  if (!td_is_container(node)) return TD_OK;
  node->flags.is_read_only = source->flags.is_read_only && op->type->only_views;
  for (int d = 0; d < shape.ndim; d++) {
    int from = d >= op->shape.ndim      ? d - op->shape.ndim + op->rank
               : op->axes[d].drops_name ? -1
                                        : op->axes[d].from;
    node->names[d] = from < 0 ? 0 : source->names[from];
  }
  return TD_OK;
}

static td_status plan_lazy(plan *p, td_node *source, td_place place, td_node **result) {
  const td_op *op = place.op;
  int dim = source->stack_dim, axis = op->shape.ndim - 1;
  if (dim >= op->rank) {
    axis = dim - op->rank + op->shape.ndim;
  } else {
    while (axis >= 0 && op->axes[axis].from != dim) axis--;
    bool is_lone_view = op->type->only_views && source->children.count == 1;
    if (axis < 0 && (!op->regroups || is_lone_view)) {
      TD_TRY(derive_member_op(p, op, dim, -1, &place.op));
      return plan_node(p, td_child(source, op->fixed[dim]), place, result);
    }
    if (axis < 0 || op->axes[axis].rule == TD_AXIS_MIXED) {
      if (op->regroups) axis = regrouped_axis(op, &source->shape, dim);
      return plan_mixed(source, place, axis, result);
    }
  }
  TD_TRY(start_result(source, place, result));
  return plan_members(p, source, place, axis, *result);
}

// Whatever it has made is in `*result`, also after a failure.
static td_status plan_node(plan *p, td_node *source, td_place place, td_node **result) {
  if (source->kind == TD_LAZY) return plan_lazy(p, source, place, result);
  TD_TRY(start_result(source, place, result));
  if (source->kind == TD_DICT) return plan_dict(p, source, place, *result);
  if (source->kind == TD_CONSTANT) return plan_constant(p, source, place, *result);
  return td_blame(source, plan_leaf(p, source, place, *result));
}

static void free_jobs(td_job *job) {
  for (td_job *next; job; job = next) {
    next = job->next;
    td_pool_give(&job_pool, job);
  }
}

static td_status run_at(td_node *node, td_place place, td_node **result) {
  plan p = {.copies.end = &p.copies.first, .heirs.end = &p.heirs.first};
  *result = NULL;
  td_status status = plan_node(&p, node, place, result);
  if (status == TD_OK && place.is_heir && !(*result && (*result)->flags.is_heir)) {
    status = TD_FAIL(TD_SHAPE, "a lazy stack cannot lose its stack dimension in place");
  }
  if (status == TD_OK) status = td_commit(p.copies.first, p.heirs.first, place.is_heir);
  free_jobs(p.copies.first);
  free_jobs(p.heirs.first);
  for (td_op *next; p.member_ops; p.member_ops = next) {
    next = p.member_ops->next;
    td_pool_give(&op_pool, p.member_ops);
  }
  return td_unless_failed(status, result);
}

td_status td_op_run(const td_op *op, td_node *node, td_node *other, td_node **result) {
  td_place place = {.op = op, .other = other, .is_heir = !result};
  if (result) return run_at(node, place, result);
  TD_TRY(td_check_unlocked(node));
  TD_TRY(td_check_parent(node, &op->shape));
  td_node *successor;
  TD_TRY(run_at(node, place, &successor));
  td_graft(successor);
  return TD_OK;
}
