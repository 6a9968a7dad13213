// Lining an operand up with the receiver. It is done once here, for where, equals and every write,
// so that none of them has to pair a lazy stack with a dense dict, or a scalar with a tree.
#include "ops/shared.h"

typedef struct {
  td_conform_rules rules;
  const td_row *member;
  bool is_entry; // the value came out of a container, and so must match rather than broadcast
} context;

static td_status conform(td_node *value, td_node *like, context c, td_node **result);

static td_status stacked_shape(const td_node *like, const td_row *member, td_shape *shape) {
  *shape = like->shape;
  for (; member; member = member->outer) {
    TD_TRY(td_shape_insert(shape, member->dim, member->count));
  }
  return TD_OK;
}

static void select_view(td_view *view, const td_row *member) {
  if (!member) return;
  select_view(view, member->outer);
  td_view_select(view, member->dim, member->index);
}

// The part of a value that belongs to this member.
static td_status select_node(td_node *value, const td_row *member, td_node **result) {
  if (!member) return td_node_alias(value, result);
  td_node *outer = value;
  if (member->outer) TD_TRY(select_node(value, member->outer, &outer));
  int dim = member->dim;
  bool fits = dim < outer->shape.ndim && outer->shape.size[dim] == member->count;
  td_status status = fits ? td_select_flat(outer, dim, 1, member->index, result)
                          : TD_FAIL(TD_SHAPE, "expected the size %l in batch dimension %d, got %S",
                                    (int64_t)member->count, dim, &outer->shape);
  if (member->outer) td_node_free(outer);
  return status;
}

static const char *kind_name(const td_node *node) {
  return td_is_container(node)    ? "a container"
         : td_is_non_tensor(node) ? "a non-tensor"
                                  : "a tensor";
}

static td_status refuse_kind(const td_node *value, const td_node *like, td_status status) {
  return TD_FAIL(status, "expected %s, got %s", kind_name(like), kind_name(value));
}

static td_status conform_tensor(td_node *value, td_node *like, context c, td_node **result) {
  td_dtype dtype = td_dtype_of(like);
  td_view view = value->view;
  if (c.rules.is_exact && view.dtype != dtype) {
    return TD_FAIL(TD_DTYPE, "expected %T, got %T", dtype, view.dtype);
  }
  td_shape shape;
  TD_TRY(stacked_shape(like, c.member, &shape));
  bool must_match = c.rules.is_exact || (c.is_entry && view.shape.ndim > 0);
  if (must_match ? !td_shape_equal(&view.shape, &shape) : !td_view_broadcast(&view, &shape)) {
    return TD_FAIL(TD_SHAPE, "expected the shape %S, got %S", &shape, &value->shape);
  }
  select_view(&view, c.member);
  if (value->unchecked_dtypes >> dtype & 1) {
    TD_TRY(td_check_exact(td_tensor_data(value), view.dtype, td_shape_numel(&value->shape), dtype));
    value->unchecked_dtypes &= (uint16_t) ~(1U << dtype);
  }
  if (!c.rules.casts || view.dtype == dtype) return td_leaf_sharing(&view, result);
  TD_TRY(td_leaf_new(&view.shape, dtype, result));
  td_kernel_cast(&(*result)->view, &view);
  return TD_OK;
}

static td_status conform_leaf(td_node *value, td_node *like, context c, td_node **result) {
  if (td_is_container(value)) return refuse_kind(value, like, TD_KEY);
  if (td_is_non_tensor(value) != td_is_non_tensor(like)) {
    // Numbers meant for a whole container pass its non-tensors by.
    bool passes_by = td_is_non_tensor(like) && !c.is_entry && !c.rules.is_exact;
    return passes_by ? TD_OK : refuse_kind(value, like, TD_DTYPE);
  }
  if (value->kind == TD_LEAF) return conform_tensor(value, like, c, result);
  uint64_t bits;
  if (like->kind == TD_LEAF) TD_TRY(td_encode_fill(value->value, like->view.dtype, &bits));
  return td_node_like(value, &like->shape, result);
}

static td_status conform_child(td_node *value, td_node *like, context c, td_node *parent) {
  td_node *result = NULL;
  return td_append_made(parent, like->key, conform(value, like, c, &result), &result);
}

static td_status add_extras(td_node *value, td_node *like, context c, td_node *result) {
  TD_EACH_CHILD(entry, value) {
    if (td_child(like, entry->key)) continue;
    if (!c.rules.allows_extra) {
      return td_blame(like, TD_FAIL(TD_KEY, "only one side has the key '%A'", entry->key));
    }
    td_node *extra;
    TD_TRY(select_node(entry, c.member, &extra));
    td_append(result, entry->key, extra);
    extra->flags.is_extra = true;
    TD_TRY(td_fit(extra, &like->shape));
    TD_TRY(td_check_depth(like, extra));
  }
  return TD_OK;
}

static td_status conform_entries(td_node *value, td_node *like, context c, td_node *result) {
  bool is_keyed = td_is_container(value);
  c.is_entry = c.is_entry || is_keyed;
  TD_EACH_CHILD(child, like) {
    td_node *entry = is_keyed ? td_child(value, child->key) : value;
    if (entry) {
      TD_TRY(conform_child(entry, child, c, result));
    } else if (!c.rules.allows_missing) {
      return td_blame(like, TD_FAIL(TD_KEY, "only one side has the key '%A'", child->key));
    }
  }
  return is_keyed ? add_extras(value, like, c, result) : TD_OK;
}

static td_status conform_members(td_node *value, td_node *like, context c, td_node *result) {
  td_row place = {.outer = c.member, .dim = like->stack_dim, .count = like->children.count};
  c.member = &place;
  TD_EACH_CHILD(member, like) {
    place.index = member->key;
    TD_TRY(conform_child(value, member, c, result));
  }
  return TD_OK;
}

static td_status check_container(const td_node *value, const td_node *like, context c) {
  if (!td_is_container(value)) {
    bool spreads = !c.rules.is_exact && (!c.is_entry || value->kind == TD_CONSTANT);
    return spreads ? TD_OK : refuse_kind(value, like, TD_KEY);
  }
  td_shape shape;
  TD_TRY(stacked_shape(like, c.member, &shape));
  bool is_longer = td_shape_starts_with(&value->shape, &shape);
  bool is_shorter = td_shape_starts_with(&shape, &value->shape);
  if (c.rules.is_exact ? is_longer && is_shorter : is_longer || is_shorter) return TD_OK;
  return TD_FAIL(TD_SHAPE, "expected the batch size %S, got %S", &shape, &value->shape);
}

// A lazy value is first cut down to this member, and stacked only if `like` is dense there.
static td_status conform_lazy(td_node *value, td_node *like, context c, td_node **result) {
  td_node *simpler;
  TD_TRY(c.member ? select_node(value, c.member, &simpler)
                  : td_stack_members(value, false, &simpler));
  c.member = NULL;
  td_status status = conform(simpler, like, c, result);
  td_node_free(simpler);
  return status;
}

// Whatever it has made is in `*result`, also after a failure.
static td_status conform(td_node *value, td_node *like, context c, td_node **result) {
  if (!td_is_container(like)) return td_blame(like, conform_leaf(value, like, c, result));
  TD_TRY(td_blame(like, check_container(value, like, c)));
  if (value->kind == TD_LAZY && (c.member || like->kind != TD_LAZY)) {
    return conform_lazy(value, like, c, result);
  }
  TD_TRY(td_node_like(like, &like->shape, result));
  return (like->kind == TD_LAZY ? conform_members : conform_entries)(value, like, c, *result);
}

td_status td_conform(td_node *value, td_node *like, td_conform_rules rules, td_node **result) {
  *result = NULL;
  return td_unless_failed(
      conform(value, like, (context){.rules = rules, .member = rules.row}, result), result);
}

static bool are_equal(const td_node *a, const td_node *b) {
  if (td_is_container(a)) {
    TD_EACH_CHILD(child, a) {
      if (!are_equal(child, td_child(b, child->key))) return false;
    }
    return true;
  }
  td_element first, second;
  td_view x = td_view_of(a, TD_OBJECT, &first), y = td_view_of(b, TD_OBJECT, &second);
  return td_kernel_equal(&x, &y);
}

td_status td_equals(td_node *a, td_node *b, bool *equal) {
  td_node *conformed;
  td_status status = td_conform(b, a, (td_conform_rules){.is_exact = true}, &conformed);
  *equal = status == TD_OK && are_equal(a, conformed);
  td_node_free(conformed);
  return status == TD_SHAPE || status == TD_KEY || status == TD_DTYPE ? TD_OK : status;
}
