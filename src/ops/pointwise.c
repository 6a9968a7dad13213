// Every op that works element by element, out of place and as a `method_`. The ops themselves are
// the rows of bindings/table/pointwise.js and the lines of kernels/formulas.c.
#include "engine/align.h"
#include "engine/visit.h"
#include "engine/walk.h"
#include "kernels/math.h"
#include "ops/broadcast.h"
#include "ops/promote.h"

// bindings/table/rows.d.ts says what these mean.
typedef enum { GIVES_COMMON, GIVES_FLOAT, GIVES_BOOL } result_rule;
typedef enum {
  TAKES_ANYTHING,
  TAKES_TRUTHS,
  TAKES_NUMBERS,
  TAKES_NO_BOOLS,
  TAKES_DIVISOR,
  TAKES_EXPONENT
} input_rule;

typedef struct {
  const td_formula *formula;
  int inputs : 8;
  result_rule gives : 8;
  input_rule takes : 8;
} definition;

#define DEFINE(name, inputs, gives, takes) {&td_formula_##name, inputs, gives, takes},
static const definition definitions[] = {TD_EACH_POINTWISE(DEFINE)};

// One call of an op. The nodes are its own, to free at the end.
typedef struct {
  const definition *op;
  td_input_rules rules;
  td_pointwise_kernel kernel;
  td_node *operands[TD_MAX_OPERANDS];
  bool has_only_scalars;
  bool compares_non_tensors; // where other ops pass them through
  td_inputs inputs;          // at the latest leaf
} call;

// ---- One leaf ----

static bool passes_through(const call *c, const td_node *leaf) {
  return td_is_non_tensor(leaf) && !c->compares_non_tensors;
}

static td_dtype result_dtype(const call *c) {
  return c->op->gives == GIVES_BOOL ? TD_BOOL : c->inputs.dtype;
}

// Sets the call's `inputs` to those at a leaf.
static td_status gather(call *c, const td_node *leaf, int batch_rank, const td_operand *operands) {
  td_inputs *inputs = &c->inputs;
  td_chunk_buffer_clear(&c->kernel.buffers[0]);
  // Beside scalars only the dtype matters, and most leaves have that of the one before.
  if (c->has_only_scalars && inputs->views[0].dtype == leaf->view.dtype) {
    inputs->views[0] = leaf->view;
    for (int i = 1; i < c->op->inputs; i++) td_shape_copy(&inputs->views[i].shape, &leaf->shape);
    return TD_OK;
  }
  for (int i = 1; i < TD_MAX_INPUTS; i++) td_chunk_buffer_clear(&c->kernel.buffers[i]);
  if (td_is_non_tensor(leaf))
    return td_gather_atoms(&c->rules, leaf, batch_rank, operands[0], inputs);
  TD_TRY(td_gather_inputs(&c->rules, leaf, batch_rank, operands, inputs));
  if (c->op->gives == GIVES_FLOAT && !td_dtype_is_float(inputs->dtype)) inputs->dtype = TD_FLOAT32;
  bool compares = c->op->gives == GIVES_BOOL && c->op->inputs == 2 && !c->rules.takes_truths;
  return compares ? td_compare_exactly(&c->rules, operands, inputs) : TD_OK;
}

static void run_formula(const call *c, const td_view *to) {
  td_kernel_pointwise(&c->kernel, c->inputs.dtype, to, c->inputs.views);
}

static td_status check_inputs(const call *c, const td_operand *operands) {
  const td_inputs *inputs = &c->inputs;
  input_rule takes = c->op->takes;
  bool takes_bools = takes == TAKES_ANYTHING || takes == TAKES_TRUTHS;
  if (takes == TAKES_NO_BOOLS ? inputs->has_bool : !takes_bools && inputs->dtype == TD_BOOL) {
    return TD_FAIL(TD_DTYPE, "expected numbers, got bool; convert it first with to()");
  }
  if (!td_dtype_is_integer(inputs->dtype)) return TD_OK;
  TD_TRY(td_check_literals(&c->rules, operands, inputs->dtype));
  if (takes == TAKES_DIVISOR && td_kernel_has_zero(&inputs->views[1], inputs->dtype)) {
    return TD_FAIL(TD_ARGUMENT, "cannot divide %T by zero", inputs->dtype);
  }
  const td_node *other = operands[0].node;
  if (takes == TAKES_EXPONENT && other->kind == TD_CONSTANT && td_scalar_real(other->value) < 0) {
    return TD_FAIL(TD_ARGUMENT, "cannot raise %T to a negative power; convert it first with to()",
                   inputs->dtype);
  }
  return TD_OK;
}

static td_status prepare_leaf(td_job *job) {
  const td_op *op = job->place.op;
  call *c = (call *)op->params;
  if (passes_through(c, job->source)) return TD_OK;
  TD_TRY(gather(c, job->source, op->rank, job->place.operands));
  if (!td_is_non_tensor(job->source)) TD_TRY(check_inputs(c, job->place.operands));
  const td_shape *shape = &c->inputs.views[0].shape;
  if (!td_shape_starts_with(shape, &op->shape)) {
    return TD_FAIL(TD_SHAPE, "the result's shape %S would not start with the batch size %S", shape,
                   &op->shape);
  }
  job->result->shape = *shape;
  job->result->view.dtype = result_dtype(c);
  return TD_OK;
}

static void run_leaf(const td_job *job, const td_view *to) {
  call *c = (call *)job->place.op->params;
  if (passes_through(c, job->source)) {
    td_kernel_copy(to, &job->source->view);
    return;
  }
  if (gather(c, job->source, job->place.op->rank, job->place.operands) != TD_OK) return;
  run_formula(c, to);
}

// Each leaf needs the batch size of its own container, which is what the identity on that gives.
static void keep_identity(td_op *op) {
  (void)op;
}

static bool is_compared(const td_node *constant, const td_place *place) {
  return !passes_through(place->op->params, constant);
}

static const td_op_type pointwise_op = {.prepare = prepare_leaf,
                                        .run = run_leaf,
                                        .needs_elements = is_compared,
                                        .cover_nested = keep_identity};

// The receiver's blocks have been stamped.
static td_status check_write(td_node *leaf, const td_operand *operands, void *context) {
  if (td_is_non_tensor(leaf)) return TD_OK;
  call *c = context;
  TD_TRY(gather(c, leaf, 0, operands));
  TD_TRY(check_inputs(c, operands));
  if (!td_shape_equal(&c->inputs.views[0].shape, &leaf->shape)) {
    return TD_FAIL(TD_SHAPE, "a result of the shape %S cannot be written into %S",
                   &c->inputs.views[0].shape, &leaf->shape);
  }
  if (!td_can_narrow(result_dtype(c), leaf->view.dtype)) {
    return TD_FAIL(TD_DTYPE, "a result of %T cannot be written into %T; convert it first with to()",
                   result_dtype(c), leaf->view.dtype);
  }
  for (int i = 1; i < c->op->inputs; i++) {
    const td_view *input = &c->inputs.views[i];
    td_node *other = operands[i - 1].node;
    bool is_written = other->kind == TD_LEAF && td_meets_stamp(input);
    if (is_written && !td_view_is_same(input, &leaf->view)) other->operand.is_overwritten = true;
  }
  return TD_OK;
}

static td_status write_leaf(td_node *leaf, const td_operand *operands, void *context) {
  if (td_is_non_tensor(leaf)) return TD_OK;
  call *c = context;
  TD_TRY(gather(c, leaf, 0, operands));
  run_formula(c, &leaf->view);
  return TD_OK;
}

// ---- The whole tree ----

static td_status expand_to(td_node *node, const td_shape *shape, td_node **result) {
  int64_t sizes[TD_MAX_DIMS];
  for (int d = 0; d < shape->ndim; d++) sizes[d] = shape->size[d];
  return td_expand(node, (td_ints){shape->ndim, sizes}, result);
}

// Two containers broadcast their batch sizes as torch does shapes, unless one of them has none.
static bool broadcasts_batch_size(const td_node *operand, const td_shape *batch_size) {
  return td_is_container(operand) && operand->shape.ndim > 0 && batch_size->ndim > 0;
}

// Widens a container's `batch_size` to what it and an operand broadcast to.
static td_status widen_batch_size(td_shape *batch_size, const td_node *operand) {
  td_shape leading = operand->shape;
  if (operand->kind == TD_LEAF) {
    for (int d = leading.ndim; d < batch_size->ndim; d++) leading.size[d] = 1;
    leading.ndim = batch_size->ndim;
  } else if (!broadcasts_batch_size(operand, batch_size)) {
    return TD_OK;
  }
  if (td_shape_broadcast(batch_size, &leading)) return TD_OK;
  return TD_FAIL(TD_SHAPE, "the batch size %S does not broadcast with %s %S", batch_size,
                 operand->kind == TD_LEAF ? "the first dimensions of" : "the batch size",
                 &operand->shape);
}

// A node that the engine can carry down the receiver's tree in place of `operand`.
static td_status line_up(const call *c, td_node *operand, td_node *receiver, td_node **result) {
  if (!td_is_container(operand)) return td_alias_operand(operand, result);
  if (!td_is_container(receiver)) {
    return TD_FAIL(TD_ARGUMENT, "expected a tensor or a number beside a tensor, got a container");
  }
  td_node *expanded = NULL;
  if (broadcasts_batch_size(operand, &receiver->shape) &&
      !td_shape_equal(&operand->shape, &receiver->shape)) {
    TD_TRY(expand_to(operand, &receiver->shape, &expanded));
  }
  td_align_rules rules = {.mode = TD_ALIGN_TO_BROADCAST,
                          .pairs_non_tensors = c->compares_non_tensors};
  td_status status = td_align(expanded ? expanded : operand, receiver, rules, result);
  td_node_free(expanded);
  return status;
}

static td_status line_up_operands(call *c, td_node *receiver, td_node *const *given) {
  c->rules.receiver = receiver;
  c->inputs.views[0].dtype = TD_OBJECT; // which no leaf of numbers has
  c->has_only_scalars = true;
  for (int i = 0; i < c->op->inputs - 1; i++) {
    c->has_only_scalars &= given[i]->kind == TD_CONSTANT && !c->compares_non_tensors;
    c->rules.is_leading[i] = td_is_container(receiver) && given[i]->kind == TD_LEAF;
    TD_TRY(line_up(c, given[i], receiver, &c->operands[i]));
  }
  return TD_OK;
}

// The batch size of the result. For a tensor it is of no use, and is the tensor's own shape.
static td_status result_batch_size(const call *c, const td_node *node, td_node *const *given,
                                   td_shape *batch_size) {
  *batch_size = node->shape;
  for (int i = 0; td_is_container(node) && i < c->op->inputs - 1; i++) {
    TD_TRY(widen_batch_size(batch_size, given[i]));
  }
  return TD_OK;
}

static td_status walk_call(const call *c, td_node *node, td_node **result) {
  td_op op;
  td_op_init(&op, &pointwise_op, node);
  if (!td_is_container(node)) td_op_reset_dims(&op, &(td_shape){0});
  op.params = c;
  for (int i = 0; i < TD_MAX_OPERANDS; i++) op.operands[i] = c->operands[i];
  return td_op_run(&op, node, result);
}

static td_status compute(call *c, td_node *node, td_node *const *given, td_node **result) {
  td_shape batch_size;
  TD_TRY(result_batch_size(c, node, given, &batch_size));
  td_node *expanded = NULL;
  if (!td_shape_equal(&batch_size, &node->shape)) TD_TRY(expand_to(node, &batch_size, &expanded));
  td_status status = line_up_operands(c, expanded ? expanded : node, given);
  if (status == TD_OK) status = walk_call(c, expanded ? expanded : node, result);
  td_node_free(expanded);
  return status;
}

static td_status write_from_result(td_node *leaf, const td_operand *operands, void *unused) {
  (void)unused;
  if (!td_is_non_tensor(leaf)) td_kernel_cast(&leaf->view, &operands[0].node->view);
  return TD_OK;
}

// Moves each leaf of an operand that would be overwritten to storage of its own.
static td_status save_overwritten(td_node *other) {
  if (td_is_container(other)) {
    TD_EACH_CHILD(child, other) TD_TRY(save_overwritten(child));
  } else if (other->operand.is_overwritten) {
    td_node *copy;
    TD_TRY(td_clone(other, &copy));
    td_storage_release(other->view.block);
    other->view = copy->view;
    td_storage_retain(other->view.block);
    td_node_free(copy);
  }
  return TD_OK;
}

static td_status write_into(call *c, td_node *node, td_node *const *given) {
  td_shape batch_size;
  TD_TRY(result_batch_size(c, node, given, &batch_size));
  if (!td_shape_equal(&batch_size, &node->shape)) {
    return TD_FAIL(TD_SHAPE, "a result of the batch size %S cannot be written into %S", &batch_size,
                   &node->shape);
  }
  TD_TRY(line_up_operands(c, node, given));
  bool leaves_may_overlap = td_stamp_leaves(node);
  TD_TRY(td_check_write(node, c->operands, check_write, c));
  if (!leaves_may_overlap) {
    for (int i = 0; i < TD_MAX_OPERANDS && c->operands[i]; i++)
      TD_TRY(save_overwritten(c->operands[i]));
    return td_visit(node, c->operands, write_leaf, c);
  }
  // An element that two leaves have must change only once, so all results are computed first.
  td_node *results[TD_MAX_OPERANDS] = {0};
  TD_TRY(walk_call(c, node, &results[0]));
  td_status status = td_visit(node, results, write_from_result, NULL);
  td_node_free(results[0]);
  return status;
}

// Numbers that are meant for a whole container pass its non-tensors by, in eq and ne too.
static bool compares_non_tensors(td_pointwise_op which, const td_node *node, const td_node *other) {
  if (which != TD_POINTWISE_EQ && which != TD_POINTWISE_NE) return false;
  return td_is_non_tensor(node) || td_is_non_tensor(other) || td_is_container(other);
}

td_status td_pointwise(td_pointwise_op which, td_node *node, td_node *const *operands,
                       td_node **result) {
  bool compares = result && compares_non_tensors(which, node, operands[0]);
  if (td_is_non_tensor(node) && !compares)
    return TD_FAIL(TD_DTYPE, "expected numbers, got a non-tensor");
  const definition *op = &definitions[which];
  bool takes_truths = op->takes == TAKES_TRUTHS;
  td_chunk_buffer buffers[TD_MAX_INPUTS];
  call c = {.op = op,
            .compares_non_tensors = compares,
            .rules = {.count = op->inputs, .takes_truths = takes_truths},
            .kernel = {op->formula, op->inputs, takes_truths, op->gives == GIVES_BOOL, buffers}};
  td_status status = result ? compute(&c, node, operands, result) : write_into(&c, node, operands);
  for (int i = 0; i < TD_MAX_OPERANDS; i++) td_node_free(c.operands[i]);
  return status;
}
