// Joining several trees into one: stack, cat, padSequence, and making a lazy stack dense.
//
// The nodes at one place in every tree are chained through `peer`, from `first`.
#include "ops/shared.h"

typedef struct {
  int dim;
  bool stacks;                         // on a new dimension, where cat extends an old one
  bool is_deep;                        // lazy stacks come out dense
  bool is_lazy;                        // the items are one stack's members
  const td_sequence_options *sequence; // pad each leaf to the longest, if given
  const td_shape *mask_shape;          // the joined batch size, when masks are wanted
} rules;

// Whatever has been made is here, also after a failure.
typedef struct {
  td_node *value, *mask;
} joined;

#define EACH_PEER(item, first) for (td_node * (item) = (first); (item); (item) = (item)->peer)

static td_status join(const rules *r, td_node *first, const td_node *fill, joined *out);

// The dimension in which items may differ, or -1.
static int ragged_dim(const rules *r, int ndim) {
  if (!r->sequence) return r->stacks ? -1 : r->dim;
  int64_t dim = r->sequence->pad_dim;
  return dim >= -ndim && dim < ndim ? (int)(dim < 0 ? dim + ndim : dim) : -1;
}

static td_status refuse_keys(const rules *r, const td_node *item, const char *format, td_atom key) {
  return td_blame(item, TD_FAIL(r->is_lazy ? TD_SHAPE : TD_KEY, format, key));
}

static td_status joined_shape(const rules *r, td_node *first, td_shape *shape) {
  int ragged = ragged_dim(r, first->shape.ndim);
  int64_t total = 0, longest = 0;
  uint32_t count = 0;
  *shape = first->shape;
  EACH_PEER(item, first) {
    if (td_is_container(item) != td_is_container(first)) {
      return refuse_keys(r, item, "only some items have a container here", 0);
    }
    if (td_dtype_of(item) != td_dtype_of(first)) {
      return td_blame(item, TD_FAIL(TD_DTYPE, "expected %T, as in the first, got %T",
                                    td_dtype_of(first), td_dtype_of(item)));
    }
    if (ragged >= 0) shape->size[ragged] = item->shape.size[ragged];
    if (!td_shape_equal(shape, &item->shape)) {
      return td_blame(item, TD_FAIL(TD_SHAPE, "%S does not match %S, the first's", &item->shape,
                                    &first->shape));
    }
    total += ragged >= 0 ? shape->size[ragged] : 0;
    longest = ragged >= 0 ? TD_MAX(longest, shape->size[ragged]) : 0;
    count++;
  }
  if (ragged >= 0) TD_TRY(td_shape_set(shape, ragged, r->stacks ? longest : total));
  return td_blame(first, r->stacks ? td_shape_insert(shape, r->dim, count) : td_shape_check(shape));
}

// Narrows `slot` to the `length` elements that an item has along `dim`, and fills the rest.
static void pad_slot(const rules *r, td_view *slot, int dim, uint32_t length, uint64_t bits) {
  uint32_t missing = dim < 0 ? 0 : slot->shape.size[dim] - length;
  if (missing == 0) return;
  td_view padding = *slot;
  td_view_narrow(&padding, dim, r->sequence->pad_left ? 0 : length, missing);
  td_view_narrow(slot, dim, r->sequence->pad_left ? missing : 0, length);
  td_kernel_fill(&padding, bits);
}

static td_status make_mask(const rules *r, td_node *first, const td_shape *shape, td_node **mask) {
  int ragged = ragged_dim(r, first->shape.ndim), rank = r->mask_shape->ndim - 1;
  td_shape mask_shape = *r->mask_shape;
  if (ragged >= rank) TD_TRY(td_shape_insert(&mask_shape, rank + 1, shape->size[ragged + 1]));
  TD_TRY(td_leaf_new(&mask_shape, TD_BOOL, mask));
  size_t row = 0;
  EACH_PEER(item, first) {
    td_view slot = (*mask)->view;
    td_view_select(&slot, 0, row++);
    if (ragged >= 0) pad_slot(r, &slot, TD_MIN(ragged, rank), item->shape.size[ragged], 0);
    td_kernel_fill(&slot, 1);
  }
  return TD_OK;
}

static bool is_one_constant(td_node *first) {
  EACH_PEER(item, first) {
    if (item->kind != TD_CONSTANT || item->value.natural != first->value.natural) return false;
  }
  return true;
}

static td_status join_leaves(const rules *r, td_node *first, const td_node *fill,
                             const td_shape *shape, joined *out) {
  if (is_one_constant(first)) return td_node_like(first, shape, &out->value);
  td_dtype dtype = td_dtype_of(first);
  int ragged = ragged_dim(r, first->shape.ndim);
  uint64_t bits = 0;
  if (r->sequence && ragged >= 0) {
    TD_TRY(td_encode_fill(td_fill_at(fill, r->sequence->fill.value), dtype, &bits));
  }
  TD_TRY(td_leaf_new(shape, dtype, &out->value));
  size_t next = 0;
  EACH_PEER(item, first) {
    td_view slot = out->value->view;
    if (r->stacks) {
      td_view_select(&slot, r->dim, next++);
      if (ragged >= 0) pad_slot(r, &slot, ragged, item->shape.size[ragged], bits);
    } else {
      td_view_narrow(&slot, r->dim, next, item->shape.size[r->dim]);
      next += item->shape.size[r->dim];
    }
    td_element element;
    td_view values = td_view_of(item, dtype, &element);
    td_kernel_copy(&slot, &values);
  }
  return r->mask_shape && dtype != TD_OBJECT ? make_mask(r, first, shape, &out->mask) : TD_OK;
}

// Joins the children that every item has under `key`.
static td_status join_children(const rules *r, td_node *first, td_atom key, const td_node *fill,
                               joined *out) {
  td_node *head = NULL, **link = &head;
  EACH_PEER(item, first) {
    *link = td_child(item, key);
    if (!*link) return refuse_keys(r, item, "the key '%A' is missing", key);
    link = &(*link)->peer;
  }
  *link = NULL;
  joined child = {0};
  td_status status = join(r, head, fill, &child);
  if (child.mask) td_append(out->mask, key, child.mask);
  return td_append_made(out->value, key, status, &child.value);
}

static td_status join_dicts(const rules *r, td_node *first, const td_node *fill, joined *out) {
  EACH_PEER(item, first) {
    if (item->children.count <= first->children.count) continue;
    const td_node *extra = item->children.first;
    while (td_child(first, extra->key)) extra = extra->next;
    return refuse_keys(r, item, "the key '%A' is not in the first", extra->key);
  }
  if (r->mask_shape) TD_TRY(td_node_new(TD_DICT, r->mask_shape, &out->mask));
  TD_EACH_CHILD(entry, first) {
    const td_node *own_fill = fill && fill->kind == TD_DICT ? td_child(fill, entry->key) : fill;
    TD_TRY(join_children(r, first, entry->key, own_fill, out));
  }
  return TD_OK;
}

// Stacks that agree on their dimension are joined member by member, and stay lazy.
static td_status join_stacks(const rules *r, td_node *first, joined *out) {
  int dim = first->stack_dim;
  if (!r->stacks && r->dim == dim) {
    EACH_PEER(item, first) {
      TD_EACH_CHILD(member, item) {
        td_node *copy;
        TD_TRY(td_clone(member, &copy));
        td_append(out->value, 0, copy);
      }
    }
    return TD_OK;
  }
  rules within = *r;
  within.dim -= r->dim > dim;
  out->value->stack_dim += r->stacks && r->dim <= dim;
  TD_EACH_CHILD(member, first) TD_TRY(join_children(&within, first, member->key, NULL, out));
  return TD_OK;
}

static td_node *chain(td_node *list) {
  TD_EACH_CHILD(item, list) item->peer = item->next;
  return list->children.first;
}

static td_status list_dense(td_node *first, td_node *list) {
  EACH_PEER(item, first) {
    td_node *dense;
    TD_TRY(item->kind == TD_LAZY ? td_stack_members(item, true, &dense)
                                 : td_node_alias(item, &dense));
    td_append(list, 0, dense);
  }
  return TD_OK;
}

static td_status join_as_dense(const rules *r, td_node *first, const td_node *fill, joined *out) {
  td_node *list;
  TD_TRY(td_draft_list(&list));
  td_status status = list_dense(first, list);
  if (status == TD_OK) status = join(r, chain(list), fill, out);
  td_node_free(list);
  return status;
}

static td_status join(const rules *r, td_node *first, const td_node *fill, joined *out) {
  bool any_lazy = false, stays_lazy = !r->is_deep;
  EACH_PEER(item, first) {
    any_lazy |= item->kind == TD_LAZY;
    stays_lazy = stays_lazy && item->kind == TD_LAZY && item->stack_dim == first->stack_dim;
  }
  if (any_lazy && !stays_lazy) return join_as_dense(r, first, fill, out);
  td_shape shape;
  TD_TRY(joined_shape(r, first, &shape));
  if (!td_is_container(first)) return td_blame(first, join_leaves(r, first, fill, &shape, out));
  TD_TRY(td_node_like(first, &shape, &out->value));
  if (r->stacks) td_dims_insert(out->value->names, first->shape.ndim, r->dim, 0);
  return any_lazy ? join_stacks(r, first, out) : join_dicts(r, first, fill, out);
}

static td_status join_list(const rules *r, td_node *list, td_node **result) {
  // All but padding and masks, so that most refusals come before any work.
  TD_TRY(td_arena_expect(td_byte_length(list)));
  joined out = {0};
  td_status status = join(r, chain(list), r->sequence ? r->sequence->fill.by_key : NULL, &out);
  if (out.mask) td_append(out.value, r->sequence->mask_key, out.mask);
  if (out.mask && status == TD_OK) {
    td_inherit_names(out.mask);
    status = td_check_depth(NULL, out.value);
  }
  *result = out.value;
  return td_unless_failed(status, result);
}

td_status td_stack_members(td_node *stack, bool deep, td_node **result) {
  rules r = {.dim = stack->stack_dim, .stacks = true, .is_deep = deep, .is_lazy = true};
  TD_TRY(stack->children.first ? join_list(&r, stack, result)
                               : td_node_new(TD_DICT, &stack->shape, result));
  if (td_is_container(*result)) td_spread_names(*result, stack->names, stack->shape.ndim, false);
  return TD_OK;
}

td_status td_to_dense(td_node *stack, td_node **result) {
  return td_stack_members(stack, true, result);
}

static td_status check_not_empty(const td_node *list) {
  return list->children.first
             ? TD_OK
             : TD_FAIL(TD_ARGUMENT, "expected one item or more, got an empty list");
}

static td_status stack_or_cat(td_node *list, int64_t dim, bool stacks, td_node **result) {
  rules r = {.stacks = stacks};
  TD_TRY(check_not_empty(list));
  TD_TRY(td_dim_resolve(dim, list->children.first->shape.ndim + stacks, &r.dim));
  return join_list(&r, list, result);
}

td_status td_stack(td_node *list, int64_t dim, td_node **result) {
  return stack_or_cat(list, dim, true, result);
}

td_status td_cat(td_node *list, int64_t dim, td_node **result) {
  return stack_or_cat(list, dim, false, result);
}

td_status td_pad_sequence(td_node *list, const td_sequence_options *options, td_node **result) {
  TD_TRY(check_not_empty(list));
  td_node *first = list->children.first;
  rules r = {.dim = !options->batch_first, .stacks = true, .is_deep = true, .sequence = options};
  int unused;
  if (!td_is_container(first)) TD_TRY(td_dim_resolve(options->pad_dim, first->shape.ndim, &unused));
  if (td_is_container(first) && !options->batch_first) {
    return TD_FAIL(TD_ARGUMENT, "expected tensors, got a container; use padSequence");
  }
  TD_TRY(td_check_mirror(first, options->fill.by_key));
  td_shape batch_size;
  if (options->mask_key) {
    if (!td_is_container(first)) return TD_FAIL(TD_ARGUMENT, "masks need dicts, got tensors");
    if (td_has(first, (td_path){1, &options->mask_key})) {
      return TD_FAIL(TD_KEY, "the items already hold the key '%A'; give returnMask another key",
                     options->mask_key);
    }
    TD_TRY(joined_shape(&r, chain(list), &batch_size));
    r.mask_shape = &batch_size;
  }
  return join_list(&r, list, result);
}
