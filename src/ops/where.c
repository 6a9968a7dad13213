// where: each element from the receiver or from another tree, as a condition says.
#include "engine/align.h"
#include "engine/walk.h"
#include "ops/arguments.h"
#include "tree/values.h"

enum { OTHER, CONDITION };

// Equal values become one for each row too, so that the form of a result does not depend on its
// data.
static bool is_mixed_with_other(const td_node *constant, const td_place *place) {
  (void)constant;
  const td_node *other = place->operands[OTHER].node;
  return other && td_is_non_tensor(other);
}

// The op's params are the value that stands in for a key that only one side has.
static td_status prepare_where(td_job *job) {
  const td_scalar *pad = job->place.op->params;
  job->can_reuse = !job->place.is_from_operand;
  if (job->place.operands[OTHER].node || !pad) return TD_OK;
  return td_encode_fill(*pad, job->result->view.dtype, &job->bits);
}

static void run_where(const td_job *job, const td_view *to) {
  const td_node *other = job->place.operands[OTHER].node;
  td_element own_element, other_element;
  td_block pad = {.address = (uintptr_t)&job->bits};
  td_view condition = td_operand_over(job->place.operands[CONDITION], &to->shape);
  td_view own = td_view_of(job->source, to->dtype, &own_element);
  td_view others = other ? td_view_of(other, to->dtype, &other_element)
                         : (td_view){.shape = to->shape, .block = &pad, .dtype = to->dtype};
  if (job->place.is_from_operand) {
    td_kernel_select(to, &condition, &others, &own);
  } else {
    td_kernel_select(to, &condition, &own, &others);
  }
}

static const td_op_type where_op = {.prepare = prepare_where,
                                    .run = run_where,
                                    .needs_elements = is_mixed_with_other,
                                    .takes_operand_keys = true};

td_status td_where(td_node *node, td_node *condition, td_node *other, const td_scalar *pad,
                   td_node **result) {
  td_op op;
  td_op_init(&op, &where_op, node);
  op.params = pad;
  TD_TRY(td_copy_condition(condition, node, &op.operands[CONDITION]));
  td_align_rules rules = {
      .allows_missing = pad, .allows_extra = pad, .casts = true, .scalars_fill = true};
  td_status status = td_align(other, node, rules, &op.operands[OTHER]);
  if (status == TD_OK) status = td_op_run(&op, node, result);
  td_node_free(op.operands[OTHER]);
  td_node_free(op.operands[CONDITION]);
  return status;
}
