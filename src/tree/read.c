// Reading a tree without allocating, so that it works during a loan and in a full arena. A path
// that crosses a lazy stack reads from the members where they lie.
#include "kernels/kernels.h"
#include "tree/node.h"

// Follows the path through dicts. It stops early at any other node, or at NULL for a missing key.
static const td_node *descend(const td_node *node, td_path *path) {
  for (; node && path->count > 0 && node->kind == TD_DICT; path->count--) {
    node = td_child(node, *path->at++);
  }
  return node;
}

td_node *td_find(const td_node *container, td_path path) {
  const td_node *node = descend(container, &path);
  return path.count == 0 ? (td_node *)node : NULL;
}

bool td_has(const td_node *node, td_path path) {
  node = descend(node, &path);
  if (!node || path.count == 0) return node != NULL;
  if (node->kind != TD_LAZY) return false;
  if (node->stand_in) return td_has(node->stand_in, path);
  TD_EACH_CHILD(member, node) {
    if (!td_has(member, path)) return false;
  }
  return node->children.count > 0;
}

static td_info own_info(const td_node *node) {
  td_info info = {.kind = node->kind, .dtype = TD_OBJECT, .shape = node->shape};
  if (node->kind == TD_LEAF) {
    info.dtype = node->view.dtype;
    info.strides = node->view.stride;
    info.is_contiguous = td_view_is_contiguous(&node->view);
  } else if (node->kind == TD_CONSTANT) {
    info.constant = (td_atom)node->value.natural;
  } else {
    info.names = node->names;
    info.stack_dim = node->stack_dim;
    info.is_locked = node->flags.is_locked;
    info.keys_like = node->kind == TD_DICT ? node : node->stand_in;
  }
  return info;
}

static uint32_t key_count(const td_info *info) {
  return info->keys_like ? info->keys_like->children.count : 0;
}

// Folds a later member's entry into `info`, which began as the first member's.
static td_status agree(td_info *info, const td_info *other) {
  bool is_container = info->kind >= TD_DICT;
  if (is_container != (other->kind >= TD_DICT) || key_count(info) != key_count(other)) {
    return TD_FAIL(TD_SHAPE, "the members of a lazy stack have different keys");
  }
  if (info->dtype != other->dtype) {
    return TD_FAIL(TD_DTYPE, "the members of a lazy stack hold both %T and %T", info->dtype,
                   other->dtype);
  }
  if (!td_shape_equal(&info->shape, &other->shape)) {
    return TD_FAIL(TD_SHAPE, "the members of a lazy stack hold the shapes %S and %S", &info->shape,
                   &other->shape);
  }
  return TD_OK;
}

static td_status describe_members(const td_node *stack, td_path path, bool uniform, td_info *info) {
  const td_node *first = stack->children.first;
  *info = (td_info){0};
  TD_TRY(td_describe(first, path, uniform, info));
  for (const td_node *member = first->next; uniform && member; member = member->next) {
    td_info other;
    TD_TRY(td_describe(member, path, true, &other));
    if (agree(info, &other) == TD_OK) continue;
    const td_node *entry = td_find(member, path);
    return td_blame(entry ? entry : member, agree(info, &other));
  }
  return TD_OK;
}

td_status td_describe(const td_node *node, td_path path, bool uniform, td_info *info) {
  td_path rest = path;
  const td_node *found = descend(node, &rest);
  if (found && rest.count > 0 && found->kind == TD_LAZY && found->stand_in) {
    TD_TRY(td_describe(found->stand_in, rest, uniform, info));
    info->is_contiguous = false;
    return TD_OK;
  }
  bool has_members = found && found->kind == TD_LAZY && found->children.count > 0;
  if (!found || (rest.count > 0 && !has_members)) {
    return td_blame(node,
                    TD_FAIL(TD_SHAPE, "a member of the lazy stack lacks the key '%P'", &path));
  }
  if (has_members) TD_TRY(describe_members(found, rest, uniform, info));
  if (rest.count > 0) {
    if (info->kind == TD_CONSTANT) info->kind = TD_LEAF;
    info->strides = info->names = NULL;
    info->is_contiguous = false;
    return td_shape_insert(&info->shape, found->stack_dim, found->children.count);
  }
  const td_node *keys_like = has_members ? info->keys_like : NULL;
  *info = own_info(found);
  if (keys_like) info->keys_like = keys_like;
  return TD_OK;
}

static void read_view(const td_view *view, size_t start, size_t count, uint8_t *out) {
  if (count == td_shape_numel(&view->shape)) {
    td_block stand_in;
    td_view to = td_view_over(&stand_in, out, &view->shape, view->dtype);
    td_kernel_copy(&to, view);
    return;
  }
  // At most three pieces: the rest of a row, some whole rows, and the start of another.
  size_t row = td_shape_product(&view->shape, 1, view->shape.ndim);
  while (count > 0) {
    td_view piece = *view;
    size_t within = start % row, length = TD_MIN(count, row - within);
    if (length == row) {
      length = count / row * row;
      td_view_narrow(&piece, 0, start / row, length / row);
    } else {
      td_view_select(&piece, 0, start / row);
    }
    read_view(&piece, within, length, out);
    out += length * td_dtype_width(view->dtype);
    start += length;
    count -= length;
  }
}

static void read_members(const td_node *stack, td_path path, size_t start, size_t count,
                         uint8_t *out) {
  td_info member;
  if (describe_members(stack, path, false, &member) != TD_OK) return;
  size_t run = td_shape_product(&member.shape, stack->stack_dim, member.shape.ndim);
  size_t members = stack->children.count;
  while (count > 0) {
    size_t turn = start / run, within = start % run, length = TD_MIN(count, run - within);
    td_read(td_child(stack, (td_atom)(turn % members)), path, turn / members * run + within, length,
            out);
    out += length * td_dtype_width(member.dtype);
    start += length;
    count -= length;
  }
}

void td_read(const td_node *node, td_path path, size_t start, size_t count, void *out) {
  if (count == 0) return;
  node = descend(node, &path);
  if (node->kind == TD_LEAF) {
    read_view(&node->view, start, count, out);
  } else if (node->kind == TD_LAZY) {
    read_members(node, path, start, count, out);
  } else {
    for (size_t i = 0; i < count; i++) ((td_atom *)out)[i] = (td_atom)node->value.natural;
  }
}
