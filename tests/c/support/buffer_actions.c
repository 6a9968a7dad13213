// append, deleteRows and zerosLike, as actions.
#include "engine/join.h"
#include "support/actions.h"
#include "support/build.h"
#include "support/check.h"
#include "support/choose.h"

// New members take the dtypes that the first and last have, which the model does not know of.
static bool has_unlike_middle(td_node *node) {
  if (!td_is_container(node)) return false;
  TD_EACH_CHILD(child, node) {
    if (has_unlike_middle(child)) return true;
  }
  return node->kind == TD_LAZY && node->children.count > 2 && td_check_members_alike(node) != TD_OK;
}

// Some of the first rows of a tree that is mostly like the node.
static void choose_rows(call *c) {
  choose_other(c);
  c->is_unmodelled |= has_unlike_middle(c->node);
  if (!c->other || c->other->shape.ndim == 0 || one_in(2)) return;
  td_node *rows = NULL;
  td_narrow(c->other, 0, 0, choose((int)c->other->shape.size[0] + 1), &rows);
  c->other = temporary(c, rows);
}

static td_status run_append(call *c, td_node **result) {
  (void)result;
  td_node *draft;
  TD_TRY(td_node_alias(c->other, &draft));
  return td_append_rows(c->node, draft);
}

// The model numbers the other tree's rows on from the node's, which is just where they go.
static int64_t append_source(const call *c, const place *to) {
  (void)c;
  return to->flat;
}

static void choose_gaps(call *c) {
  int64_t size = c->shape.ndim > 0 ? c->shape.size[0] : 1;
  c->operand = choose_table(c, &(td_shape){1, {(uint32_t)choose(5)}}, TD_INT64, 0, size - 1);
}

static td_status run_delete_rows(call *c, td_node **result) {
  (void)result;
  return td_delete_rows(c->node, c->operand);
}

static bool is_deleted(const call *c, int64_t row) {
  for (uint32_t i = 0; i < c->operand->shape.size[0]; i++) {
    if (c->table[i] == row) return true;
  }
  return false;
}

static int64_t kept_source(const call *c, const place *to) {
  place from = *to;
  for (int64_t row = 0; row <= from.at[0]; row++) from.at[0] += is_deleted(c, row);
  return flat_index(&c->shape, from.at);
}

static void choose_batch_size(call *c) {
  td_shape sizes = one_in(3) ? c->shape : choose_longer((td_shape){0}, 3);
  for (int d = 0; d < sizes.ndim; d++) c->ints.at[c->ints.count++] = sizes.size[d];
}

static td_status run_zeros_like(call *c, td_node **result) {
  return td_zeros_like(c->node, ints_of(&c->ints), result);
}

static void verify_zeros(const call *c, const td_node *result) {
  CHECK(result->kind != TD_CONSTANT);
  if (td_is_container(result)) {
    TD_EACH_CHILD(child, result) verify_zeros(c, child);
    return;
  }
  const uint8_t *bytes = td_tensor_data(result);
  for (size_t i = 0; i < td_view_bytes(&result->view); i++) CHECK(bytes[i] == 0);
}

const action buffer_actions[] = {
    {"append", EDITS, choose_rows, run_append, .source = append_source},
    {"deleteRows", EDITS, choose_gaps, run_delete_rows, .source = kept_source},
    {"zerosLike", MAKES_COPY, choose_batch_size, run_zeros_like, .verify = verify_zeros},
    {0},
};
