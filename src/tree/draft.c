// Drafts: trees that stand in for a caller's nodes until a call is sure to succeed, so that a
// failure adopts nothing.
#include "tree/node.h"

td_status td_draft_dict(td_atom tag, td_node **result) {
  TD_TRY(td_node_new(TD_DICT, &(td_shape){0}, result));
  (*result)->tag = tag;
  (*result)->draft.is_loose = true;
  return TD_OK;
}

td_status td_draft_list(td_node **result) {
  TD_TRY(td_node_new(TD_LAZY, &(td_shape){0}, result));
  (*result)->flags.is_list = true;
  return TD_OK;
}

void td_draft_adopt(td_node *draft, td_node *node) {
  draft->origin = node;
  draft->draft.role = TD_ADOPTS;
}

void td_draft_views_of(td_node *list, const td_node *stack) {
  list->flags.is_expanded = stack->flags.is_expanded;
}

void td_draft_add(td_node *draft, td_atom key, td_node *child) {
  td_node *earlier = draft->kind == TD_DICT ? td_child(draft, key) : NULL;
  if (earlier) {
    td_substitute(earlier, child);
    td_node_free(earlier);
  } else {
    td_append(draft, key, child);
  }
}

td_status td_draft_set_batch(td_node *draft, td_ints batch_size) {
  td_shape shape;
  TD_TRY(td_shape_from(batch_size, &shape));
  draft->draft.is_loose = true;
  TD_TRY(td_fit(draft, &shape));
  draft->draft.is_loose = false;
  return td_check_depth(NULL, draft);
}

td_status td_draft_stack(td_node *draft, int64_t dim, const td_ints *shape) {
  const td_node *first = draft->children.first;
  td_shape member = {0};
  if (first) member = first->shape;
  if (!first && shape) TD_TRY(td_shape_from(*shape, &member));
  TD_EACH_CHILD(item, draft) {
    if (!td_is_container(item)) {
      return td_blame(item, TD_FAIL(TD_ARGUMENT, "expected a container, got a tensor"));
    }
    if (!td_shape_equal(&item->shape, &member)) {
      return td_blame(item, TD_FAIL(TD_SHAPE, "expected the batch size %S of item 0, got %S",
                                    &member, &item->shape));
    }
  }
  TD_TRY(td_dim_resolve(dim, member.ndim + 1, &draft->stack_dim));
  draft->shape = member;
  TD_TRY(td_shape_insert(&draft->shape, draft->stack_dim, draft->children.count));
  for (int d = 0; first && d < member.ndim; d++) {
    draft->names[d + (d >= draft->stack_dim)] = first->names[d];
  }
  draft->flags.is_list = false;
  return td_check_depth(NULL, draft);
}

td_status td_draft_stand_in(td_node *stack, td_node *dict) {
  bool fits = stack->kind == TD_LAZY && !stack->children.first && !stack->stand_in &&
              dict->kind == TD_DICT && td_shape_equal(&dict->shape, &stack->shape);
  if (!fits) {
    td_node_free(dict);
    return TD_FAIL(TD_SHAPE,
                   "expected the keys of an empty lazy stack as a dict of its batch size");
  }
  td_draft_finish(dict);
  td_set_stand_in(stack, dict);
  return td_check_depth(NULL, stack);
}

td_node *td_adopt(td_node *entry) {
  td_node *original = entry->origin;
  if (entry->draft.role == TD_ADOPTS) {
    td_set_read_only(original, false);
    td_substitute(entry, original);
    // A leaf takes the draft's form, which for a non-tensor depends on the batch size.
    (td_is_container(entry) ? td_node_free : td_graft)(entry);
    entry = original;
  } else {
    td_draft_finish(entry);
  }
  td_inherit_names(entry);
  return entry;
}

void td_draft_finish(td_node *draft) {
  draft->draft = (td_draft){0};
  if (!td_is_container(draft)) return;
  for (td_node *child = draft->children.first; child; child = child->next) child = td_adopt(child);
}

void td_forget_origins(td_node *node) {
  node->origin = NULL;
  if (!td_is_container(node)) return;
  TD_EACH_CHILD(child, node) td_forget_origins(child);
}
