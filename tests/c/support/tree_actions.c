// The calls that work by key or write into storage, and the others that are no shape ops.
#include "kernels/kernels.h"
#include "support/actions.h"
#include "support/build.h"
#include "support/choose.h"
#include "support/world.h"

static void choose_keys(atom_list *path) {
  for (int left = 1 + one_in(3) + one_in(8); left > 0; left--)
    path->at[path->count++] = choose_key();
}

static void choose_path(call *c) {
  choose_keys(&c->path);
  c->expected = digest_at(c->node, path_of(&c->path));
}

static uint64_t all_numbers(const td_node *node) {
  return digest_at(node, (td_path){0}).inside;
}

// ---- Reading by key ----

static td_status run_get(call *c, td_node **result) {
  return td_get_stacked(c->node, path_of(&c->path), result);
}

static void verify_entry(const call *c, const td_node *result) {
  CHECK(all_numbers(result) == c->expected.inside);
}

static void choose_read(call *c) {
  if (td_is_container(c->node)) choose_keys(&c->path);
  c->expected = digest_at(c->node, path_of(&c->path));
  c->length = 1 + choose(40);
}

static td_status run_read(call *c, td_node **result) {
  td_info info;
  TD_TRY(td_describe(c->node, path_of(&c->path), true, &info));
  if (info.kind >= TD_DICT) return TD_KEY;
  TD_TRY(td_leaf_new(&info.shape, info.dtype, result));
  size_t total = td_shape_numel(&info.shape), piece = (size_t)c->length;
  for (size_t done = 0; done < total; done += piece) {
    uint8_t *out = (uint8_t *)td_tensor_data(*result) + done * td_dtype_width(info.dtype);
    td_read(c->node, path_of(&c->path), done, TD_MIN(total - done, piece), out);
  }
  return TD_OK;
}

static td_status select_keys(const call *c, bool excludes, td_node **result) {
  td_node *keys;
  TD_TRY(draft_by_key(path_of(&c->path), NUMBER(0), &keys));
  td_status status = td_select_keys(c->node, keys, excludes, result);
  td_node_free(keys);
  return status;
}

static td_status run_select(call *c, td_node **result) {
  return select_keys(c, false, result);
}

static void verify_selected(const call *c, const td_node *result) {
  split_digest found = digest_at(result, path_of(&c->path));
  CHECK(found.inside == c->expected.inside && found.outside == 0);
}

static td_status run_exclude(call *c, td_node **result) {
  return select_keys(c, true, result);
}

static void verify_removed(const call *c, const td_node *result) {
  split_digest found = digest_at(result, path_of(&c->path));
  CHECK(found.inside == 0 && found.outside == c->expected.outside);
  CHECK(!td_has(result, path_of(&c->path)));
}

// Math can leave a NaN, which does not equal itself.
static bool holds_nan(const td_node *node) {
  if (node->kind == TD_LEAF)
    return td_dtype_is_float(node->view.dtype) && !td_kernel_equal(&node->view, &node->view);
  if (!td_is_container(node)) return false;
  for (const td_node *child = node->children.first; child; child = child->next) {
    if (holds_nan(child)) return true;
  }
  return false;
}

static td_status run_equals(call *c, td_node **result) {
  bool is_equal;
  TD_TRY(td_equals(c->node, c->other, &is_equal));
  CHECK(is_equal || c->other != c->node || holds_nan(c->node));
  *result = NULL;
  return TD_OK;
}

// ---- Edits ----

static void choose_entry(call *c) {
  choose_path(c);
  if (one_in(2)) {
    c->other = choose_within(world_choose_tree());
  } else {
    c->other = temporary(c, choose_tree(&c->shape, one_in(2)));
  }
  c->adopts = c->other && !c->other->parent && c->other->kind != TD_CONSTANT && !one_in(4);
  if (c->other && is_small(c->other)) c->expected.inside = all_numbers(c->other);
}

static td_status draft_of_other(const call *c, td_node **draft) {
  TD_TRY(td_node_alias(c->other, draft));
  if (c->adopts) td_draft_adopt(*draft, c->other);
  return TD_OK;
}

static td_status run_set(call *c, td_node **result) {
  (void)result;
  td_node *draft;
  TD_TRY(draft_of_other(c, &draft));
  return td_set(c->node, path_of(&c->path), draft);
}

static void verify_set(const call *c, const td_node *result) {
  split_digest found = digest_at(result, path_of(&c->path));
  CHECK(found.inside == c->expected.inside && found.outside == c->expected.outside);
}

static td_status run_update_entry(call *c, td_node **result) {
  (void)result;
  td_node *draft;
  TD_TRY(draft_of_other(c, &draft));
  TD_TRY(wrap_in_path(path_of(&c->path), &draft));
  return td_update(c->node, draft);
}

static void choose_container(call *c) {
  choose_other(c);
  c->is_incomplete |= c->other && !td_is_container(c->other);
}

static td_status run_update(call *c, td_node **result) {
  (void)result;
  td_node *draft;
  TD_TRY(td_node_alias(c->other, &draft));
  return td_update(c->node, draft);
}

static td_status run_replace(call *c, td_node **result) {
  (void)result;
  td_node *draft;
  TD_TRY(td_node_alias(c->other, &draft));
  return td_replace(c->node, draft);
}

static int64_t other_row(const call *c, const place *to) {
  return (int64_t)td_shape_numel(&c->shape) + same_row(c, to);
}

static td_status run_new_dict(call *c, td_node **result) {
  int64_t sizes[TD_MAX_DIMS];
  for (int d = 0; d < c->shape.ndim; d++) sizes[d] = c->shape.size[d];
  TD_TRY(draft_of_other(c, result));
  TD_TRY(wrap_in_path(path_of(&c->path), result));
  TD_TRY(td_unless_failed(td_draft_set_batch(*result, (td_ints){c->shape.ndim, sizes}), result));
  td_draft_finish(*result);
  return TD_OK;
}

static td_status run_remove(call *c, td_node **result) {
  (void)result;
  return td_remove(c->node, path_of(&c->path));
}

static void choose_renaming(call *c) {
  choose_path(c);
  choose_keys(&c->new_path);
}

static td_status run_rename(call *c, td_node **result) {
  (void)result;
  return td_rename(c->node, path_of(&c->path), path_of(&c->new_path));
}

static void verify_renamed(const call *c, const td_node *result) {
  CHECK(digest_at(result, path_of(&c->new_path)).inside == c->expected.inside);
}

static void choose_batch_size(call *c) {
  const td_node *like = c->node->children.first ? c->node->children.first : c->node;
  c->ints.count = choose(like->shape.ndim + 1);
  for (int d = 0; d < c->ints.count; d++) c->ints.at[d] = like->shape.size[d];
  c->expected.inside = all_numbers(c->node);
}

static td_status run_set_batch_size(call *c, td_node **result) {
  (void)result;
  return td_set_batch_size(c->node, ints_of(&c->ints));
}

static void choose_names(call *c) {
  c->path.count = c->shape.ndim;
  for (int d = 0; d < c->shape.ndim; d++) c->path.at[d] = one_in(4) ? 0 : 'n' + (td_atom)choose(8);
}

static td_status run_set_names(call *c, td_node **result) {
  (void)result;
  return td_set_names(c->node, path_of(&c->path));
}

static void choose_lock(call *c) {
  c->variant = one_in(3);
}

static td_status run_lock(call *c, td_node **result) {
  (void)result;
  return td_set_locked(c->node, c->variant);
}

// ---- Writes ----

static td_status run_assign(call *c, td_node **result) {
  (void)result;
  return (c->shape.ndim % 2 ? td_assign : td_assign_cast)(c->node, c->other);
}

static td_status run_assign_out(call *c, td_node **result) {
  (void)result;
  return td_assign_out(c->node, c->other);
}

static td_status run_fill(call *c, td_node **result) {
  (void)result;
  td_node *value;
  TD_TRY(td_constant_new(NUMBER(c->fill), &value));
  td_status status = td_assign_cast(c->node, value);
  td_node_free(value);
  return status;
}

static void choose_fill(call *c) {
  c->fill = one_in(8) ? -1 : choose(2);
  c->is_unmodelled = c->fill < 0;
}

static int64_t filled_row(const call *c, const place *to) {
  return FILLED_LIKE(same_row(c, to));
}

static void choose_masked(call *c) {
  choose_mask(c);
  choose_other(c);
}

static td_status run_assign_masked(call *c, td_node **result) {
  (void)result;
  return td_assign_masked(c->node, c->operand, c->other);
}

static int64_t masked_source(const call *c, const place *to) {
  return mask_at(c, to) ? other_row(c, to) : to->flat;
}

// The value is the other tree's rows at the index, so a row picked twice gets one answer.
static void choose_assign_at(call *c) {
  choose_index(c);
  choose_other(c);
  td_node *picked = NULL;
  if (!c->is_incomplete) td_index(c->other, c->items, c->item_count, &picked);
  c->operand = temporary(c, picked);
}

static td_status run_assign_at(call *c, td_node **result) {
  (void)result;
  return td_assign_at(c->node, c->items, c->item_count, c->operand);
}

static int64_t assign_at_source(const call *c, const place *to) {
  for (size_t i = 0; i < td_shape_numel(&c->operand->shape); i++) {
    place picked = place_of(&c->operand->shape, i);
    if (index_source(c, &picked) == to->flat) return other_row(c, to);
  }
  return to->flat;
}

// ---- The rest ----

static void choose_length(call *c) {
  c->length = choose_int(0, 100);
  c->variant = (int)choose_dtype();
}

static td_status run_full(call *c, td_node **result) {
  return td_tensor_full(INTS(2, c->length), (td_dtype)c->variant, NUMBER(1), result);
}

static td_status run_arange(call *c, td_node **result) {
  return td_tensor_arange(NUMBER(0), NUMBER((double)c->length), NUMBER(1), (td_dtype)c->variant,
                          result);
}

static td_status run_borrow(call *c, td_node **result) {
  td_node *loan;
  TD_TRY(td_loan_begin(c->node, (uint64_t)TD_MAX(c->length, 0), &loan));
  td_loan_end(loan);
  *result = NULL;
  return TD_OK;
}

#define OF_CONTAINERS .needs_container = true

const action tree_actions[] = {
    {"get", MAKES_VIEW, choose_path, run_get, .verify = verify_entry, OF_CONTAINERS},
    {"read", MAKES_COPY, choose_read, run_read, .verify = verify_entry},
    {"select", MAKES_VIEW, choose_path, run_select, .verify = verify_selected, OF_CONTAINERS},
    {"exclude", MAKES_VIEW, choose_path, run_exclude, .verify = verify_removed, OF_CONTAINERS},
    {"equals", MAKES_COPY, choose_other, .run = run_equals},
    {"new dict", MAKES_VIEW, choose_entry, .run = run_new_dict},
    {"set", EDITS, choose_entry, run_set, .verify = verify_set, OF_CONTAINERS},
    {"update an entry", EDITS, choose_entry, run_update_entry, OF_CONTAINERS},
    {"update", EDITS, choose_container, run_update, other_row, OF_CONTAINERS},
    {"replace", EDITS, choose_container, run_replace, other_row, OF_CONTAINERS},
    {"remove", EDITS, choose_path, run_remove, .verify = verify_removed, OF_CONTAINERS},
    {"rename", EDITS, choose_renaming, run_rename, .verify = verify_renamed, OF_CONTAINERS},
    {"set batch size", EDITS, choose_batch_size, run_set_batch_size, .verify = verify_entry,
     OF_CONTAINERS},
    {"set names", EDITS, choose_names, run_set_names, same_row, OF_CONTAINERS},
    {"lock", EDITS, choose_lock, run_lock, same_row, OF_CONTAINERS},
    {"assign", WRITES, choose_other, run_assign, .source = other_row},
    {"assign out", WRITES, choose_other, run_assign_out, .source = other_row},
    {"fill", WRITES, choose_fill, run_fill, .source = filled_row},
    {"assign masked", WRITES, choose_masked, run_assign_masked, .source = masked_source},
    {"assign at", WRITES, choose_assign_at, run_assign_at, .source = assign_at_source},
    {"full", MAKES_COPY, choose_length, .run = run_full},
    {"arange", MAKES_COPY, choose_length, .run = run_arange},
    {"borrow", MAKES_COPY, choose_length, .run = run_borrow},
    {0},
};
