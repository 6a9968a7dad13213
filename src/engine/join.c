#include "engine/join.h"

#include "engine/views.h"
#include "kernels/kernels.h"

// Whatever it has made is in `*result`, also after a failure.
static td_status join_nodes(const td_join *join, td_items items, td_node **result);

td_node *td_follow(td_node *root, const td_trail *trail) {
  return root && trail ? td_child(td_follow(root, trail->before), trail->key) : root;
}

static td_node *first_of(td_items items) {
  return td_follow(items.list->children.first, items.trail);
}

// ---- Shapes ----

// An empty array that a user typed out, such as [], says nothing of a dtype.
static bool is_untyped(const td_node *item) {
  return item->operand.has_no_dtype && td_shape_numel(&item->shape) == 0;
}

td_node *td_model_of(td_items items) {
  td_node *model = first_of(items);
  TD_EACH_ITEM(item, items) {
    if (!is_untyped(item)) return item;
    if (item->shape.ndim > model->shape.ndim) model = item;
  }
  return model;
}

td_shape td_item_shape(const td_join *join, const td_node *item, const td_node *model) {
  bool lacks_rank = is_untyped(item) && item->shape.ndim == 1 && model->shape.ndim > 1;
  if (!lacks_rank) return item->shape;
  td_shape shape = model->shape;
  shape.size[TD_MAX(td_ragged_dim(join, shape.ndim), 0)] = 0;
  return shape;
}

int td_ragged_dim(const td_join *join, int ndim) {
  if (!join->pads) return join->stacks ? -1 : join->dim;
  if (join->pad_dim < -ndim || join->pad_dim >= ndim) return -1;
  return (int)(join->pad_dim < 0 ? join->pad_dim + ndim : join->pad_dim);
}

static td_status refuse_keys(const td_join *join, const td_node *item, const char *format,
                             td_atom key) {
  return td_blame(item, TD_FAIL(join->are_members ? TD_SHAPE : TD_KEY, format, key));
}

static td_status check_item(const td_join *join, const td_node *item, const td_node *model) {
  if (td_is_container(item) != td_is_container(model)) {
    return refuse_keys(join, item, "only some items have a container here", 0);
  }
  if (td_dtype_of(item) != td_dtype_of(model) && !is_untyped(item)) {
    return td_blame(item, TD_FAIL(TD_DTYPE, "expected %T, as in the first, got %T",
                                  td_dtype_of(model), td_dtype_of(item)));
  }
  int ragged = td_ragged_dim(join, model->shape.ndim);
  td_shape shape = td_item_shape(join, item, model);
  bool fits = shape.ndim == model->shape.ndim;
  for (int d = 0; fits && d < model->shape.ndim; d++) {
    fits = d == ragged || shape.size[d] == model->shape.size[d];
  }
  if (fits) return TD_OK;
  return td_blame(
      item, TD_FAIL(TD_SHAPE, "%S does not match %S, the first's", &item->shape, &model->shape));
}

static td_status joined_shape(const td_join *join, td_items items, const td_node *model,
                              td_shape *shape) {
  int ragged = td_ragged_dim(join, model->shape.ndim);
  int64_t total = 0, longest = 0;
  TD_EACH_ITEM(item, items) {
    TD_TRY(check_item(join, item, model));
    if (ragged < 0) continue;
    uint32_t length = td_item_shape(join, item, model).size[ragged];
    total += length;
    longest = TD_MAX(longest, length);
  }
  *shape = model->shape;
  if (ragged >= 0) TD_TRY(td_shape_set(shape, ragged, join->stacks ? longest : total));
  if (!join->stacks) return td_blame(model, td_shape_check(shape));
  return td_blame(model, td_shape_insert(shape, join->dim, items.list->children.count));
}

// ---- Leaves ----

td_status td_copy_items(const td_join *join, td_items items, td_node *model, const td_shape *shape,
                        td_node **result) {
  TD_TRY(td_leaf_new(shape, td_dtype_of(model), result));
  size_t next = 0;
  TD_EACH_ITEM(item, items) {
    // Where such an item is stacked, so are all empty, and there is nothing to copy.
    if (is_untyped(item)) continue;
    td_view slot = (*result)->view;
    if (join->stacks) {
      td_view_select(&slot, join->dim, next++);
    } else {
      td_view_narrow(&slot, join->dim, next, item->shape.size[join->dim]);
      next += item->shape.size[join->dim];
    }
    td_element element;
    td_view values = td_view_of(item, slot.dtype, &element);
    td_kernel_copy(&slot, &values);
  }
  return TD_OK;
}

// ---- Containers ----

// Joins the children that every item has under `key`.
static td_status join_children(const td_join *join, td_items items, td_atom key, td_node *parent) {
  TD_EACH_ITEM(item, items) {
    if (!td_child(item, key)) return refuse_keys(join, item, "the key '%A' is missing", key);
  }
  td_trail trail = {items.trail, key};
  td_items children = {items.list, &trail, td_operand_of_entry(items.operand, key)};
  td_node *child = NULL;
  return td_append_made(parent, key, join_nodes(join, children, &child), &child);
}

static td_status join_dicts(const td_join *join, td_items items, td_node *result) {
  const td_node *first = first_of(items);
  TD_EACH_ITEM(item, items) {
    if (item->children.count <= first->children.count) continue;
    const td_node *extra = item->children.first;
    while (td_child(first, extra->key)) extra = extra->next;
    return refuse_keys(join, item, "the key '%A' is not in the first", extra->key);
  }
  TD_EACH_CHILD(entry, first) TD_TRY(join_children(join, items, entry->key, result));
  return TD_OK;
}

static td_status append_all_members(td_items items, td_node *result) {
  TD_EACH_ITEM(item, items) {
    TD_EACH_CHILD(member, item) {
      td_node *copy;
      TD_TRY(td_clone(member, &copy));
      td_append(result, 0, copy);
    }
  }
  return TD_OK;
}

// Stacks that agree on their dimension are joined member by member, and stay lazy.
static td_status join_stacks(const td_join *join, td_items items, td_node *result) {
  const td_node *first = first_of(items);
  if (!join->stacks && join->dim == first->stack_dim) return append_all_members(items, result);
  td_join within = *join;
  if (join->dim > first->stack_dim) within.dim--;
  if (join->stacks && join->dim <= first->stack_dim) result->stack_dim++;
  TD_EACH_CHILD(member, first) TD_TRY(join_children(&within, items, member->key, result));
  return TD_OK;
}

// Makes the items all of one kind: lazy stacks along `stack_dim`, or dense dicts if that is -1.
static td_status convert_items(td_items items, int stack_dim, td_node *list) {
  TD_EACH_ITEM(item, items) {
    td_node *converted;
    if (stack_dim < 0 && item->kind == TD_LAZY) {
      TD_TRY(td_stack_members(item, true, &converted));
    } else if (stack_dim >= 0) {
      TD_TRY(td_rows(item, stack_dim, &converted));
    } else {
      TD_TRY(td_node_alias(item, &converted));
    }
    td_append(list, 0, converted);
  }
  return TD_OK;
}

static td_status join_converted(const td_join *join, td_items items, int stack_dim,
                                td_node **result) {
  td_node *list;
  TD_TRY(td_draft_list(&list));
  td_status status = convert_items(items, stack_dim, list);
  if (status == TD_OK) status = join_nodes(join, (td_items){list, NULL, items.operand}, result);
  td_node_free(list);
  return status;
}

// The stack dimension of the first item whose members differ, and so cannot be made dense; or -1.
static td_status find_ragged_stack(td_items items, int *stack_dim) {
  *stack_dim = -1;
  TD_EACH_ITEM(item, items) {
    td_status status = item->kind == TD_LAZY ? td_check_members_alike(item) : TD_OK;
    if (status == TD_SHAPE || status == TD_DTYPE) {
      *stack_dim = item->stack_dim;
      break;
    }
    TD_TRY(status);
  }
  return TD_OK;
}

// Items of different kinds join into a dense dict, unless only a lazy stack can hold them.
static td_status join_mixed_kinds(const td_join *join, td_items items, td_node **result) {
  int stack_dim = -1;
  if (!join->makes_dense && !join->are_members) TD_TRY(find_ragged_stack(items, &stack_dim));
  TD_EACH_ITEM(item, items) {
    if (!td_is_container(item) || item->shape.ndim <= stack_dim) stack_dim = -1;
  }
  return join_converted(join, items, stack_dim, result);
}

// Where no member is left to have the keys, the items' stand-ins give the result its own.
static td_status join_stand_ins(const td_join *join, td_items items, td_node *result) {
  TD_EACH_ITEM(item, items) {
    if (!item->stand_in) return TD_OK;
  }
  td_node *stand_in = NULL;
  td_status status = td_unless_failed(join_converted(join, items, -1, &stand_in), &stand_in);
  td_set_stand_in(result, stand_in);
  // Stacks may be joined whatever their keys are.
  return status == TD_KEY || status == TD_SHAPE || status == TD_DTYPE ? TD_OK : status;
}

static td_status join_nodes(const td_join *join, td_items items, td_node **result) {
  td_node *first = first_of(items);
  bool any_lazy = false, stays_lazy = !join->makes_dense;
  TD_EACH_ITEM(item, items) {
    any_lazy |= item->kind == TD_LAZY;
    stays_lazy = stays_lazy && item->kind == TD_LAZY && item->stack_dim == first->stack_dim;
  }
  if (any_lazy && !stays_lazy) return join_mixed_kinds(join, items, result);
  td_shape shape;
  td_node *model = td_model_of(items);
  TD_TRY(joined_shape(join, items, model, &shape));
  if (!td_is_container(model)) {
    return td_blame(model, join->make_leaf(join, items, model, &shape, result));
  }
  if (join->plain_batch_size) {
    TD_TRY(td_node_new(TD_DICT, join->plain_batch_size, result));
  } else {
    TD_TRY(td_node_like(first, &shape, result));
    if (join->stacks) td_dims_insert((*result)->names, first->shape.ndim, join->dim, 0);
  }
  if (!any_lazy) return join_dicts(join, items, *result);
  TD_TRY(join_stacks(join, items, *result));
  return join_stand_ins(join, items, *result);
}

td_status td_join_items(const td_join *join, td_node *list, td_node *operand, td_node **result) {
  *result = NULL;
  td_items items = {list, .operand.node = operand};
  return td_unless_failed(join_nodes(join, items, result), result);
}

td_status td_stack_members(td_node *stack, bool makes_dense, td_node **result) {
  td_join join = {.dim = stack->stack_dim,
                  .stacks = true,
                  .makes_dense = makes_dense,
                  .are_members = true,
                  .make_leaf = td_copy_items};
  if (stack->stand_in) return td_clone(stack->stand_in, result);
  TD_TRY(td_arena_expect(td_byte_length(stack)));
  TD_TRY(stack->children.first ? td_join_items(&join, stack, NULL, result)
                               : td_node_new(TD_DICT, &stack->shape, result));
  if (td_is_container(*result)) td_spread_names(*result, stack->names, stack->shape.ndim, false);
  return TD_OK;
}

static td_status make_no_leaf(const td_join *join, td_items items, td_node *model,
                              const td_shape *shape, td_node **result) {
  (void)join, (void)items, (void)model, (void)shape, (void)result;
  return TD_OK;
}

td_status td_check_members_alike(td_node *stack) {
  if (!stack->children.first) return TD_OK;
  td_join join = {
      .dim = stack->stack_dim, .stacks = true, .are_members = true, .make_leaf = make_no_leaf};
  td_node *outline;
  TD_TRY(td_join_items(&join, stack, NULL, &outline));
  td_node_free(outline);
  return TD_OK;
}
