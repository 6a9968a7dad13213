#include "engine/align.h"

#include "engine/join.h"
#include "engine/operand.h"
#include "engine/views.h"
#include "tree/values.h"

typedef struct {
  td_align_rules rules;
  const td_row *member;
  bool is_entry;   // the value came out of a container, and so must match rather than broadcast
  bool is_row;     // the value is part of a lazy stack's member
  int new_dims_at; // where a tensor gets the dimensions that it lacks, to broadcast
} context;

static td_status align(td_node *value, td_node *like, context c, td_node **result);

static td_status stacked_shape(const td_node *like, const td_row *member, td_shape *shape) {
  *shape = like->shape;
  for (; member; member = member->outer) {
    TD_TRY(td_shape_insert(shape, member->dim, member->count));
  }
  return TD_OK;
}

static int stacked_rank(const td_node *like, context c) {
  int rank = like->shape.ndim;
  for (const td_row *member = c.member; member; member = member->outer) rank++;
  return rank;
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

static td_status refuse_kind(const td_node *value, const td_node *like, td_status status) {
  return TD_FAIL(status, "expected %s, got %s", td_kind_name(like), td_kind_name(value));
}

static td_status align_tensor(td_node *value, td_node *like, context c, td_node **result) {
  td_dtype dtype = td_dtype_of(like);
  td_view view = value->view;
  if (c.rules.mode == TD_ALIGN_EXACT && view.dtype != dtype) {
    return TD_FAIL(TD_DTYPE, "expected %T, got %T", dtype, view.dtype);
  }
  td_shape shape;
  TD_TRY(stacked_shape(like, c.member, &shape));
  bool must_match = c.rules.mode == TD_ALIGN_EXACT || (c.is_entry && view.shape.ndim > 0);
  if (must_match ? !td_shape_equal(&view.shape, &shape) : !td_view_broadcast(&view, &shape)) {
    return TD_FAIL(TD_SHAPE, "expected the shape %S, got %S", &shape, &value->shape);
  }
  select_view(&view, c.member);
  if (!c.rules.tensors_may_change) TD_TRY(td_check_kept(&view, dtype));
  td_unsettle(value);
  if (!c.rules.casts || view.dtype == dtype) return td_leaf_sharing(&view, result);
  TD_TRY(td_leaf_new(&view.shape, dtype, result));
  td_kernel_cast(&(*result)->view, &view);
  return TD_OK;
}

// As select_view, where a size of 1 stands for every member.
static bool select_or_repeat(td_view *view, const td_row *member) {
  if (!member) return true;
  if (!select_or_repeat(view, member->outer)) return false;
  uint32_t size = view->shape.size[member->dim];
  if (size != 1 && size != member->count) return false;
  td_view_select(view, member->dim, size == 1 ? 0 : member->index);
  return true;
}

static td_status align_to_broadcast(td_node *value, td_node *like, context c, td_node **result) {
  if (td_is_non_tensor(value) != td_is_non_tensor(like)) return refuse_kind(value, like, TD_DTYPE);
  td_shape shape;
  TD_TRY(stacked_shape(like, c.member, &shape));
  TD_TRY(td_alias_operand(value, result));
  if (value->kind == TD_CONSTANT) return TD_OK;
  if (c.is_row) (*result)->operand.was_scalar = false;
  td_view *view = &(*result)->view;
  while (view->shape.ndim < shape.ndim) td_view_insert(view, c.new_dims_at, 1, 0);
  if (select_or_repeat(view, c.member)) return TD_OK;
  return TD_FAIL(TD_SHAPE, "the shapes %S and %S do not broadcast", &shape, &value->shape);
}

static bool is_passed_by(const td_node *entry, context c) {
  return c.rules.mode == TD_ALIGN_TO_BROADCAST && !c.rules.pairs_non_tensors &&
         td_is_non_tensor(entry);
}

static td_status align_leaf(td_node *value, td_node *like, context c, td_node **result) {
  if (td_is_container(value)) return refuse_kind(value, like, TD_KEY);
  if (c.rules.mode == TD_ALIGN_TO_BROADCAST) {
    return is_passed_by(like, c) ? TD_OK : align_to_broadcast(value, like, c, result);
  }
  if (td_is_non_tensor(value) != td_is_non_tensor(like)) {
    // Numbers meant for a whole container pass its non-tensors by.
    bool passes_by = td_is_non_tensor(like) && !c.is_entry && c.rules.mode != TD_ALIGN_EXACT;
    return passes_by ? TD_OK : refuse_kind(value, like, TD_DTYPE);
  }
  if (value->kind == TD_LEAF) return align_tensor(value, like, c, result);
  if (!c.rules.scalars_fill && !td_is_non_tensor(value)) {
    TD_TRY(td_check_kept_scalar(value->value, td_dtype_of(like)));
  }
  uint64_t bits;
  if (like->kind == TD_LEAF) TD_TRY(td_encode_fill(value->value, like->view.dtype, &bits));
  return td_node_like(value, &like->shape, result);
}

static td_status align_child(td_node *value, td_node *like, context c, td_node *parent) {
  td_node *result = NULL;
  return td_append_made(parent, like->key, align(value, like, c, &result), &result);
}

static td_status add_extras(td_node *value, td_node *like, context c, td_node *result) {
  TD_EACH_CHILD(entry, value) {
    if (td_child(like, entry->key) || is_passed_by(entry, c)) continue;
    if (!c.rules.allows_extra) {
      return td_blame(like, TD_FAIL(TD_KEY, "only one side has the key '%A'", entry->key));
    }
    td_node *extra;
    TD_TRY(select_node(entry, c.member, &extra));
    td_append(result, entry->key, extra);
    TD_TRY(td_fit(extra, &like->shape));
    TD_TRY(td_check_depth(like, extra));
  }
  return TD_OK;
}

static td_status align_entries(td_node *value, td_node *like, context c, td_node *result) {
  bool is_keyed = td_is_container(value);
  c.is_entry = c.is_entry || is_keyed;
  // Where both have as many batch dimensions, those stay paired up, and the features broadcast.
  c.new_dims_at = is_keyed && value->shape.ndim == stacked_rank(like, c) ? value->shape.ndim : 0;
  TD_EACH_CHILD(child, like) {
    td_node *entry = is_keyed ? td_child(value, child->key) : value;
    if (entry) {
      TD_TRY(align_child(entry, child, c, result));
    } else if (!c.rules.allows_missing && !is_passed_by(child, c)) {
      return td_blame(like, TD_FAIL(TD_KEY, "only one side has the key '%A'", child->key));
    }
  }
  return is_keyed ? add_extras(value, like, c, result) : TD_OK;
}

// A stack that never had members has no keys to disagree about, and so stands for the other side.
static td_status align_stand_in(td_node *value, td_node *like, context c, td_node *result) {
  bool has_keys = value->kind != TD_LAZY || value->stand_in || value->children.first;
  if (!has_keys) c = (context){.rules = c.rules};
  td_node *aligned = NULL;
  td_status status = align(has_keys ? value : like->stand_in, like->stand_in, c, &aligned);
  td_set_stand_in(result, aligned);
  return status;
}

static td_status align_members(td_node *value, td_node *like, context c, td_node *result) {
  if (like->stand_in) return align_stand_in(value, like, c, result);
  td_row place = {.outer = c.member, .dim = like->stack_dim, .count = like->children.count};
  c.member = &place;
  TD_EACH_CHILD(member, like) {
    place.index = member->key;
    TD_TRY(align_child(value, member, c, result));
  }
  return TD_OK;
}

static td_status check_container(const td_node *value, const td_node *like, context c) {
  if (!td_is_container(value)) {
    bool spreads = c.rules.mode != TD_ALIGN_EXACT && (!c.is_entry || value->kind == TD_CONSTANT);
    return spreads ? TD_OK : refuse_kind(value, like, TD_KEY);
  }
  if (c.rules.mode == TD_ALIGN_TO_BROADCAST) return TD_OK;
  td_shape shape;
  TD_TRY(stacked_shape(like, c.member, &shape));
  bool is_longer = td_shape_starts_with(&value->shape, &shape);
  bool is_shorter = td_shape_starts_with(&shape, &value->shape);
  if (c.rules.mode == TD_ALIGN_EXACT ? is_longer && is_shorter : is_longer || is_shorter)
    return TD_OK;
  return TD_FAIL(TD_SHAPE, "expected the batch size %S, got %S", &shape, &value->shape);
}

// Whether a lazy value's rows are the receiver's. If it has to broadcast, they may not be.
static bool has_same_rows(const td_node *value, const td_node *like, context c) {
  if (c.rules.mode != TD_ALIGN_TO_BROADCAST) return true;
  td_shape shape;
  return stacked_shape(like, c.member, &shape) == TD_OK && td_shape_equal(&shape, &value->shape);
}

// A lazy value is first cut down to this member, and stacked only if `like` is dense there.
static td_status align_lazy(td_node *value, td_node *like, context c, td_node **result) {
  td_node *simpler;
  if (c.member && has_same_rows(value, like, c)) {
    TD_TRY(select_node(value, c.member, &simpler));
    c.member = NULL;
    c.is_row = true;
  } else {
    TD_TRY(td_stack_members(value, false, &simpler));
  }
  td_status status = align(simpler, like, c, result);
  td_node_free(simpler);
  return status;
}

// Whatever it has made is in `*result`, also after a failure.
static td_status align(td_node *value, td_node *like, context c, td_node **result) {
  if (!td_is_container(like)) return td_blame(like, align_leaf(value, like, c, result));
  TD_TRY(td_blame(like, check_container(value, like, c)));
  if (value->kind == TD_LAZY && (c.member || like->kind != TD_LAZY)) {
    return align_lazy(value, like, c, result);
  }
  TD_TRY(td_node_like(like, &like->shape, result));
  return (like->kind == TD_LAZY ? align_members : align_entries)(value, like, c, *result);
}

td_status td_align(td_node *value, td_node *like, td_align_rules rules, td_node **result) {
  *result = NULL;
  return td_unless_failed(
      align(value, like, (context){.rules = rules, .member = rules.row}, result), result);
}
