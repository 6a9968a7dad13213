// The arguments that several actions take: index tables, masks, indices and second trees.
#include "support/actions.h"
#include "support/build.h"
#include "support/choose.h"
#include "support/world.h"

td_node *temporary(call *c, td_node *node) {
  CHECK(c->temporary_count < (int)COUNT(c->temporaries));
  c->is_incomplete |= !node;
  return c->temporaries[c->temporary_count++] = node;
}

td_node *choose_table(call *c, const td_shape *shape, td_dtype dtype, int64_t low, int64_t high) {
  size_t count = td_shape_numel(shape);
  td_node *table = temporary(c, count <= SMALL_TREE ? choose_leaf(shape, dtype) : NULL);
  if (!table) return NULL;
  // A long table repeats its first few choices, so as not to use up the input.
  enum { CHOICES = 7 };
  for (size_t i = 0; i < count; i++) {
    if (i >= CHOICES) c->table[i] = c->table[i - CHOICES];
    if (i < CHOICES) c->table[i] = dtype == TD_BOOL ? choose(2) : choose_int(low, high);
  }
  CHECK_OK(td_convert(td_tensor_data(table), dtype, c->table, TD_INT64, count));
  return table;
}

void choose_other(call *c) {
  int kind = choose(10);
  c->is_unmodelled |= kind >= 7;
  if (kind >= 8) {
    td_node *scalar = NULL;
    if (kind == 8) scalar = choose_leaf(&(td_shape){choose(2), {1}}, choose_dtype());
    if (kind == 9) td_constant_new(one_in(2) ? ATOM(1) : NUMBER(1), &scalar);
    c->other = temporary(c, scalar);
    return;
  }
  if (kind >= 6) {
    c->other = kind == 6 ? c->node : choose_within(world_choose_tree());
    return;
  }
  c->other = temporary(c, choose_twin(c->node));
  td_node *dense;
  if (kind >= 4 && c->other && c->other->kind == TD_LAZY &&
      td_to_dense(c->other, &dense) == TD_OK) {
    c->other = temporary(c, dense);
  }
}

void choose_mask(call *c) {
  td_shape shape = c->shape;
  shape.ndim -= choose(shape.ndim + 1);
  c->operand = choose_table(c, &shape, TD_BOOL, 0, 1);
}

bool mask_at(const call *c, const place *row) {
  return c->table[flat_index(&c->operand->shape, row->at)];
}

static int64_t choose_bound(int64_t n) {
  return one_in(2) ? choose_int(-n - 1, n + 1) : TD_NONE;
}

// The model knows one array of one dimension.
static td_node *choose_picks(call *c, int64_t n) {
  int kind = choose(4);
  c->is_unmodelled |= kind >= 2 || c->operand;
  if (kind == 3) return choose_table(c, &(td_shape){1, {(uint32_t)n}}, TD_BOOL, 0, 1);
  td_shape shape =
      kind == 2 ? choose_longer((td_shape){0}, 2) : (td_shape){1, {(uint32_t)choose(4)}};
  return choose_table(c, &shape, TD_INT64, -n, n - 1);
}

void choose_index(call *c) {
  c->item_count = 1 + choose(TD_MIN(c->shape.ndim + 1, MOST_ITEMS));
  for (int i = 0, d = 0; i < c->item_count; i++) {
    td_index_item *item = &c->items[i];
    int64_t n = d < c->shape.ndim ? c->shape.size[d] : 1;
    item->kind = one_in(6) ? TD_PICK : (td_index_kind)choose(TD_PICK + 1);
    item->start = item->kind == TD_SLICE ? choose_bound(n) : choose_int(-n, n - 1);
    if (item->kind == TD_SLICE) {
      item->stop = choose_bound(n);
      item->step = choose_int(1, 2);
    }
    if (item->kind == TD_PICK) c->operand = item->picks = choose_picks(c, n);
    d += item->kind != TD_NEW_AXIS && item->kind != TD_ELLIPSIS;
  }
}

int64_t index_source(const call *c, const place *to) {
  int64_t from[TD_MAX_DIMS] = {0};
  const int64_t *at = to->at;
  int d = 0, skipped = c->shape.ndim;
  for (int i = 0; i < c->item_count; i++) {
    skipped -= c->items[i].kind != TD_NEW_AXIS && c->items[i].kind != TD_ELLIPSIS;
  }
  for (const td_index_item *item = c->items; item < c->items + c->item_count; item++) {
    if (item->kind == TD_NEW_AXIS) {
      at++;
    } else if (item->kind == TD_ELLIPSIS) {
      for (int i = 0; i < skipped; i++) from[d++] = *at++;
    } else {
      int64_t start = item->kind == TD_PICK ? c->table[*at++] : item->start;
      if (start < 0) start = start == TD_NONE ? 0 : TD_MAX(start + c->shape.size[d], 0);
      from[d++] = item->kind == TD_SLICE ? start + item->step * *at++ : start;
    }
  }
  while (d < c->shape.ndim) from[d++] = *at++;
  return flat_index(&c->shape, from);
}

td_status wrap_in_path(td_path path, td_node **draft) {
  for (int i = path.count - 1; i >= 0; i--) {
    td_node *dict;
    TD_TRY(td_unless_failed(td_draft_dict(0, &dict), draft));
    td_draft_add(dict, path.at[i], *draft);
    *draft = dict;
  }
  return TD_OK;
}

td_status draft_by_key(td_path path, td_scalar value, td_node **draft) {
  TD_TRY(td_constant_new(value, draft));
  return wrap_in_path(path, draft);
}

void spoil_arguments(call *c) {
  if (c->ints.count == 0 && !c->operand) return;
  c->is_unmodelled = true;
  c->ints.count += c->ints.count > 0 && one_in(2) ? -1 : 1;
  td_shape shape = choose_longer((td_shape){0}, 3);
  if (c->operand) c->operand = temporary(c, choose_leaf(&shape, (td_dtype)choose(TD_OBJECT + 1)));
}

place place_of(const td_shape *shape, size_t flat) {
  place p = {.shape = shape, .flat = (int64_t)flat};
  for (int d = shape->ndim - 1; d >= 0; flat /= shape->size[d--]) {
    p.at[d] = (int64_t)(flat % shape->size[d]);
  }
  return p;
}

int64_t flat_index(const td_shape *shape, const int64_t *at) {
  int64_t flat = 0;
  for (int d = 0; d < shape->ndim; d++) {
    CHECK(at[d] >= 0 && at[d] < shape->size[d]);
    flat = flat * shape->size[d] + at[d];
  }
  return flat;
}

int64_t same_row(const call *c, const place *to) {
  CHECK(td_shape_numel(to->shape) == td_shape_numel(&c->shape));
  return to->flat;
}
