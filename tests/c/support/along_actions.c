// The ops along a dimension, as actions. tests/oracle checks the values of the math.
#include "support/actions.h"
#include "support/build.h"
#include "support/choose.h"

static void choose_line(call *c) {
  c->dim = choose_dim(c->shape.ndim);
  c->variant = choose(8);
  c->length = one_in(2) ? TD_NONE : choose_int(0, 3);
}

static void choose_softmax(call *c) {
  choose_line(c);
  if (one_in(2)) choose_mask(c);
}

static td_status run_softmax(call *c, td_node **result) {
  return td_softmax(c->node, c->dim, c->variant % 2 == 1, c->operand, result);
}

static td_status run_cumsum(call *c, td_node **result) {
  return td_cumsum(c->node, c->dim, result);
}

static td_status run_normalize(call *c, td_node **result) {
  static const double powers[] = {2, 2, 2, 1, 0, 3, -1, __builtin_inf()};
  return td_normalize(c->node, c->dim, powers[c->variant], 1e-12, result);
}

// Mostly a tensor within the node, since a container is refused.
static void choose_sort(call *c) {
  choose_line(c);
  td_node *entry = choose_within(c->node);
  while (td_is_container(entry) && entry->children.first && !one_in(8))
    entry = entry->children.first;
  c->operand = entry;
  c->dim = choose_dim(entry->shape.ndim);
  if (entry->shape.ndim == 0 || one_in(2)) return;
  td_shape along_last = {1, {entry->shape.size[entry->shape.ndim - 1]}};
  if (along_last.size[0] <= SMALL_TREE)
    c->other = choose_table(c, &along_last, one_in(2) ? TD_BOOL : TD_INT64, 0, 1);
}

// The harness takes one result: the values if there are any, else the indices.
static td_status run_sort(call *c, td_node **result) {
  td_sort_options options = {c->dim, c->length, c->variant % 2 == 1, c->variant >= 2, c->other};
  td_sorted sorted;
  TD_TRY(td_sort(c->operand, &options, &sorted));
  *result = sorted.values ? sorted.values : sorted.indices;
  if (sorted.values) td_node_free(sorted.indices);
  return TD_OK;
}

static void choose_flip(call *c) {
  for (int left = choose(4); left > 0; left--) {
    c->dims.at[c->dims.count++] = choose_dim(c->shape.ndim);
  }
}

static td_status run_flip(call *c, td_node **result) {
  return td_flip(c->node, ints_of(&c->dims), result);
}

static int64_t flip_source(const call *c, const place *to) {
  place from = *to;
  for (int i = 0; i < c->dims.count && c->shape.ndim > 0; i++) {
    int64_t d = (c->dims.at[i] + c->shape.ndim) % c->shape.ndim;
    from.at[d] = c->shape.size[d] - 1 - from.at[d];
  }
  return flat_index(&c->shape, from.at);
}

const action along_actions[] = {
    {"softmax", MAKES_COPY, choose_softmax, .run = run_softmax},
    {"cumsum", MAKES_COPY, choose_line, .run = run_cumsum},
    {"normalize", MAKES_COPY, choose_line, .run = run_normalize},
    {"sort", MAKES_COPY, choose_sort, .run = run_sort},
    {"flip", MAKES_COPY, choose_flip, run_flip, .source = flip_source},
    {0},
};
