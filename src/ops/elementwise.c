// where and to: ops that keep every element in its place.
#include "ops/shared.h"

static td_status plan_where(td_job *job) {
  job->can_reuse = !job->place.is_swapped;
  if (job->place.other) return TD_OK;
  return td_encode_fill(job->place.op->fill, job->result->view.dtype, &job->bits);
}

static void run_where(const td_job *job, const td_view *to) {
  td_element own, others;
  td_block pad = {.address = (uintptr_t)&job->bits};
  td_view condition = td_job_operand(job), yes = td_view_of(job->source, to->dtype, &own);
  td_view no = job->place.other ? td_view_of(job->place.other, to->dtype, &others)
                                : (td_view){.shape = to->shape, .block = &pad, .dtype = to->dtype};
  bool is_swapped = job->place.is_swapped;
  td_kernel_select(to, &condition, is_swapped ? &no : &yes, is_swapped ? &yes : &no);
}

static const td_op_type where_op = {.plan = plan_where, .run = run_where};

td_status td_where(td_node *node, td_node *condition, td_node *other, const td_scalar *pad,
                   td_node **result) {
  td_op op;
  td_op_init(&op, &where_op, node);
  if (pad) op.fill = *pad;
  td_node *mask, *conformed = NULL;
  TD_TRY(td_leading_mask(condition, node, &mask, &op.operand));
  td_conform_rules rules = {.allows_missing = pad, .allows_extra = pad, .casts = true};
  td_status status = td_conform(other, node, rules, &conformed);
  if (status == TD_OK) status = td_op_run(&op, node, conformed, result);
  td_node_free(conformed);
  td_node_free(mask);
  return status;
}

static td_status plan_cast(td_job *job) {
  if (!td_is_non_tensor(job->source)) job->result->view.dtype = job->place.op->dtype;
  job->can_reuse = true;
  return TD_OK;
}

static void run_cast(const td_job *job, const td_view *to) {
  if (!job->can_reuse || to->dtype != job->source->view.dtype)
    td_kernel_cast(to, &job->source->view);
}

static const td_op_type cast_op = {.plan = plan_cast, .run = run_cast};

td_status td_to(td_node *node, td_dtype dtype, td_node **result) {
  td_op op;
  td_op_init(&op, &cast_op, node);
  op.dtype = dtype;
  return td_op_run(&op, node, NULL, result);
}
