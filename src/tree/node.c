// Making and freeing nodes.
#include "tree/node.h"

#include <string.h>

#include "memory/pool.h"
#include "tree/sharing.h"

// Serials stay below 2^30, which JavaScript engines hold without boxing.
enum { SERIAL_MASK = (1 << 30) - 1 };

static td_pool nodes;
static uint32_t last_serial;

void td_nodes_init(uint32_t first_serial) {
  nodes = TD_POOL_OF(td_node);
  last_serial = first_serial;
}

size_t td_node_count(void) {
  return nodes.live_cells;
}

uint32_t td_node_next_serial(void) {
  return last_serial;
}

bool td_node_is_live(const td_node *node, uint32_t serial) {
  return td_pool_owns(&nodes, node) && *(const uint32_t *)(const void *)node == serial;
}

td_status td_node_new(td_kind kind, const td_shape *shape, td_node **result) {
  void *cell;
  TD_TRY(td_pool_take(&nodes, &cell));
  td_node *node = cell;
  last_serial = last_serial == SERIAL_MASK ? 1 : last_serial + 1;
  // A leaf's sizes and strides are most of its bytes, and are all written before they are read.
  memset(node, 0, offsetof(td_node, view));
  if (kind == TD_LEAF) {
    node->view.block = NULL;
    node->view.offset = 0;
  } else {
    memset(node->names, 0, sizeof *node - offsetof(td_node, names));
  }
  node->serial = last_serial;
  node->kind = kind;
  td_shape_copy(&node->shape, shape);
  *result = node;
  return TD_OK;
}

td_status td_node_like(td_node *like, const td_shape *shape, td_node **result) {
  TD_TRY(td_node_new(like->kind, shape, result));
  td_node *node = *result;
  node->origin = like;
  if (like->kind == TD_LEAF) {
    node->view.dtype = like->view.dtype;
  } else if (like->kind == TD_CONSTANT) {
    node->value = like->value;
  } else {
    memcpy(node->names, like->names, sizeof node->names);
    node->tag = like->tag;
    node->stack_dim = like->stack_dim;
    node->draft = (td_draft){.is_loose = like->draft.is_loose, .is_path = like->draft.is_path};
  }
  return TD_OK;
}

static td_status alias_children(td_node *node, td_node *alias) {
  alias->flags.is_expanded = node->flags.is_expanded;
  if (node->stand_in) {
    td_node *stand_in;
    TD_TRY(td_node_alias(node->stand_in, &stand_in));
    td_set_stand_in(alias, stand_in);
  }
  TD_EACH_CHILD(child, node) {
    td_node *entry;
    TD_TRY(td_node_alias(child, &entry));
    td_append(alias, child->key, entry);
  }
  return TD_OK;
}

td_status td_node_alias(td_node *node, td_node **result) {
  TD_TRY(td_node_like(node, &node->shape, result));
  if (td_is_container(node)) return td_unless_failed(alias_children(node, *result), result);
  if (node->kind == TD_LEAF) {
    (*result)->view = node->view;
    td_storage_retain(node->view.block);
    td_join_ring(node, *result);
  } else if (node->parent && td_is_non_tensor(node)) {
    td_share_value(node, *result);
  }
  td_unsettle(node);
  return TD_OK;
}

td_status td_check_bytes(const td_view *view) {
  if (td_view_bytes(view) <= TD_MAX_LINEAR_BYTES) return TD_OK;
  return TD_FAIL(TD_LIMIT, "%T of shape %S takes %l bytes, past the 4 GiB limit of linear memory",
                 view->dtype, &view->shape, td_view_bytes(view));
}

static uint64_t count_nodes(const td_node *node) {
  uint64_t count = 1;
  if (!td_is_container(node)) return count;
  TD_EACH_CHILD(child, node) count += count_nodes(child);
  return count;
}

td_status td_check_copies(const td_node *node, uint64_t count) {
  if (count <= TD_MAX_LINEAR_BYTES / sizeof(td_node) / count_nodes(node)) return TD_OK;
  return TD_FAIL(TD_LIMIT, "%l separate pieces are past the 4 GiB limit of linear memory", count);
}

static td_status give_storage(td_view *view) {
  td_view_pack(view);
  TD_TRY(td_check_bytes(view));
  TD_TRY(td_storage_new(&view->block));
  return td_arena_place(view->block, (size_t)td_view_bytes(view));
}

td_status td_leaf_new(const td_shape *shape, td_dtype dtype, td_node **result) {
  TD_TRY(td_node_new(TD_LEAF, shape, result));
  (*result)->view.dtype = dtype;
  return td_unless_failed(give_storage(&(*result)->view), result);
}

td_status td_leaf_sharing(const td_view *view, td_node **result) {
  TD_TRY(td_node_new(TD_LEAF, &view->shape, result));
  (*result)->view = *view;
  td_storage_retain(view->block);
  return TD_OK;
}

void *td_tensor_data(const td_node *node) {
  bool is_packed = node->kind == TD_LEAF && td_view_is_contiguous(&node->view);
  return is_packed ? td_view_data(&node->view) : NULL;
}

td_status td_constant_new(td_scalar value, td_node **result) {
  TD_TRY(td_node_new(TD_CONSTANT, &(td_shape){0}, result));
  (*result)->value = value;
  return TD_OK;
}

static void free_siblings(td_node *node) {
  for (td_node *next; node; node = next) {
    next = node->next;
    td_node_free(node);
  }
}

void td_node_free(td_node *node) {
  if (!node) return;
  if (node->kind == TD_LEAF) td_storage_release(node->view.block);
  if (td_is_container(node)) {
    free_siblings(node->children.first);
    free_siblings(node->hidden);
    td_node_free(node->stand_in);
  }
  if (node->next_sharer) td_leave_ring(node);
  if (node->flags.is_snapshot) td_end_snapshot(node);
  td_pool_give(&nodes, node);
}

void td_hide(td_node *container, td_atom key, td_node *node) {
  td_node *earlier = container->hidden;
  while (earlier && earlier->key != key) earlier = earlier->next;
  if (earlier) td_node_detach(earlier);
  td_node_free(earlier);
  if (!node) return;
  node->key = key;
  node->parent = container;
  node->next = container->hidden;
  node->flags.is_hidden = true;
  container->hidden = node;
}

td_status td_unless_failed(td_status status, td_node **result) {
  if (status != TD_OK) {
    td_node_free(*result);
    *result = NULL;
  }
  return status;
}

static void (*atom_visitor)(td_atom);

static void visit_atoms_of(void *cell) {
  const td_node *node = cell;
  if (node->parent && node->parent->kind == TD_DICT) {
    atom_visitor(node->key);
  }
  if (td_is_container(node)) {
    atom_visitor(node->tag);
    for (int d = 0; d < node->shape.ndim; d++) atom_visitor(node->names[d]);
  } else if (td_is_non_tensor(node) && node->kind == TD_CONSTANT) {
    atom_visitor((td_atom)node->value.natural);
  } else if (td_is_non_tensor(node) && !td_stamp(node->view.block)) {
    const td_atom *atoms = (const td_atom *)node->view.block->address;
    for (size_t i = 0; i < node->view.block->size / sizeof(td_atom); i++) atom_visitor(atoms[i]);
  }
}

void td_visit_atoms(void (*visit)(td_atom)) {
  atom_visitor = visit;
  td_stamps_clear();
  td_pool_visit(&nodes, visit_atoms_of);
}
