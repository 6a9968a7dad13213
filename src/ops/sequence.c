// padSequence: stacking items of different lengths, with masks that say where the padding is.
#include "engine/join.h"
#include "kernels/kernels.h"
#include "ops/arguments.h"
#include "tree/values.h"

// Narrows `slot` to the `length` elements that an item has along `dim`, and fills the rest.
static void pad_slot(const td_join *join, td_view *slot, int dim, uint32_t length, uint64_t bits) {
  const td_sequence_options *options = join->params;
  uint32_t missing = slot->shape.size[dim] - length;
  if (missing == 0) return;
  td_view padding = *slot;
  td_view_narrow(&padding, dim, options->pad_left ? 0 : length, missing);
  td_view_narrow(slot, dim, options->pad_left ? missing : 0, length);
  td_kernel_fill(&padding, bits);
}

static td_status make_padded(const td_join *join, td_items items, td_node *model,
                             const td_shape *shape, td_node **result) {
  const td_sequence_options *options = join->params;
  int ragged = td_ragged_dim(join, model->shape.ndim);
  if (ragged < 0) return td_copy_items(join, items, model, shape, result);
  td_dtype dtype = td_dtype_of(model);
  uint64_t bits;
  TD_TRY(td_encode_fill(td_fill_at(items.operand.node, options->fill.value), dtype, &bits));
  TD_TRY(td_leaf_new(shape, dtype, result));
  size_t row = 0;
  TD_EACH_ITEM(item, items) {
    td_element element;
    td_view slot = (*result)->view, values = td_view_of(item, dtype, &element);
    td_view_select(&slot, join->dim, row++);
    pad_slot(join, &slot, ragged, td_item_shape(join, item, model).size[ragged], bits);
    if (td_shape_numel(&item->shape) > 0) td_kernel_copy(&slot, &values);
  }
  return TD_OK;
}

// A mask has the joined batch size, and one more dimension if the padded one lies past that.
static td_status make_mask(const td_join *join, td_items items, td_node *model,
                           const td_shape *shape, td_node **result) {
  if (td_is_non_tensor(model)) return TD_OK;
  td_shape mask_shape = *join->plain_batch_size;
  int ragged = td_ragged_dim(join, model->shape.ndim), item_rank = mask_shape.ndim - 1;
  if (ragged >= item_rank) {
    TD_TRY(td_shape_insert(&mask_shape, item_rank + 1, shape->size[ragged + 1]));
  }
  TD_TRY(td_leaf_new(&mask_shape, TD_BOOL, result));
  size_t row = 0;
  TD_EACH_ITEM(item, items) {
    td_view slot = (*result)->view;
    td_view_select(&slot, 0, row++);
    td_shape own = td_item_shape(join, item, model);
    if (ragged >= 0) pad_slot(join, &slot, TD_MIN(ragged, item_rank), own.size[ragged], 0);
    td_kernel_fill(&slot, 1);
  }
  return TD_OK;
}

static td_status add_masks(td_join join, td_node *list, td_atom key, td_node *padded) {
  join.plain_batch_size = &padded->shape;
  join.make_leaf = make_mask;
  td_node *masks;
  TD_TRY(td_join_items(&join, list, NULL, &masks));
  td_append(padded, key, masks);
  td_inherit_names(masks);
  return td_check_depth(NULL, padded);
}

static td_status check_options(td_node *first, const td_sequence_options *options) {
  if (!td_is_container(first)) {
    int unused;
    TD_TRY(td_dim_resolve(options->pad_dim, first->shape.ndim, &unused));
    if (options->mask_key) return TD_FAIL(TD_ARGUMENT, "masks need dicts, got tensors");
  } else if (!options->batch_first) {
    return TD_FAIL(TD_ARGUMENT, "expected tensors, got a container; use padSequence");
  } else if (options->mask_key && td_has(first, (td_path){1, &options->mask_key})) {
    return TD_FAIL(TD_KEY, "the items already hold the key '%A'; give returnMask another key",
                   options->mask_key);
  }
  return td_check_keys_exist(first, options->fill.by_key);
}

td_status td_pad_sequence(td_node *list, const td_sequence_options *options, td_node **result) {
  TD_TRY(td_check_not_empty(list));
  TD_TRY(check_options(td_model_of((td_items){.list = list}), options));
  td_join join = {.dim = options->batch_first ? 0 : 1,
                  .stacks = true,
                  .pads = true,
                  .pad_dim = options->pad_dim,
                  .makes_dense = true,
                  .make_leaf = make_padded,
                  .params = options};
  // This is all but the padding and the masks, so that most refusals come before any work.
  TD_TRY(td_arena_expect(td_byte_length(list)));
  TD_TRY(td_join_items(&join, list, options->fill.by_key, result));
  if (!options->mask_key) return TD_OK;
  return td_unless_failed(add_masks(join, list, options->mask_key, *result), result);
}
