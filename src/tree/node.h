// The one node type of the tree. A tensor is a tree of one node, so ops need no second form.
#ifndef TD_TREE_NODE_H
#define TD_TREE_NODE_H

#include "memory/storage.h"
#include "memory/view.h"
#include "tree/roles.h"

typedef struct {
  td_node *first, *last;
  td_node *root; // of the search tree over the children's keys
  uint32_t count;
} td_children;

typedef struct {
  bool is_locked : 1;
  bool is_read_only : 1; // a stacked copy, where a write would be silently lost
  bool is_expanded : 1;  // a lazy stack whose members are views of one member
  bool is_hidden : 1;    // on its parent's `hidden` list, not among its children
  bool is_list : 1;      // operands, with no shape of their own
  bool is_view : 1;      // a constant that shares another's value: see sharing.h
  bool is_part : 1;      // such a view of only some of the rows
  bool is_snapshot : 1;  // a leaf that is to keep its values: see snapshot.h
} td_flags;

struct td_node {
  uint32_t serial; // never 0, which is what the pool leaves in a free cell
  td_atom key;
  td_kind kind : 8;
  td_flags flags;
  td_draft draft;
  td_operand_traits operand;
  td_node *parent, *prev, *next, *branch[2];
  td_node *origin;                    // on a node made in this call: the node that it was made from
  td_node *next_sharer, *prev_sharer; // the nodes with the same value or storage: see sharing.h
  union {
    td_node *former_parent; // on an entry that an edit has taken out
    td_node *next_step;     // on a draft that waits in a list
  };
  union {
    td_view view; // a leaf's; a constant uses its shape
    struct {
      td_shape shape;
      union {
        struct {
          td_scalar value;
          // Where a shared constant's rows lie among the original's: see sharing.h.
          struct {
            uint32_t stride[TD_MAX_DIMS];
            size_t offset, shared_count;
            uint32_t ring; // the same for all that share, and for no others
          } rows;
        };
        struct {
          td_atom names[TD_MAX_DIMS];
          td_children children;
          td_node *hidden;   // a list of nodes that it owns, but that are no entries
          td_node *stand_in; // for a lazy stack with no members: see stand_in.h
          td_atom tag;
          int stack_dim;
          // How many of a lazy stack's first members are known to be unlocked and alone on their
          // storage. Padding its end in place passes those by, and so costs only what it adds.
          uint32_t settled;
          uint32_t
              listed; // how many of its first members are as td_members_unchanged last saw them
        };
      };
    };
  };
};

#define TD_EACH_CHILD(child, node)                                                                 \
  for (td_node * (child) = (node)->children.first; (child); (child) = (child)->next)

static inline bool td_is_container(const td_node *node) {
  return node->kind >= TD_DICT;
}

// TD_OBJECT for anything but a tensor.
static inline td_dtype td_dtype_of(const td_node *node) {
  return node->kind == TD_LEAF ? node->view.dtype : TD_OBJECT;
}

static inline bool td_is_non_tensor(const td_node *node) {
  if (node->kind == TD_CONSTANT) return node->value.kind == TD_ATOM;
  return node->kind == TD_LEAF && node->view.dtype == TD_OBJECT;
}

// Whether nothing else can see a leaf's block, so that an in-place op may work within it.
static inline bool td_owns_storage(const td_node *node) {
  return node->kind == TD_LEAF && node->view.block->refs == 1 && td_view_is_contiguous(&node->view);
}

// Whether td_graft is to hand the draft's contents to its origin.
static inline bool td_replaces_origin(const td_node *draft) {
  return draft->draft.role == TD_REPLACES || draft->draft.role == TD_REPLACES_END;
}

// Says what `result` was made from, and whether it is to replace that node's contents.
static inline void td_set_origin(td_node *result, td_node *origin, bool replaces) {
  result->origin = origin;
  result->draft.role = replaces ? TD_REPLACES : TD_ONLY_MADE_FROM;
}

// Tells the lazy stacks above `node` that it may now be shared or locked.
static inline void td_unsettle(const td_node *node) {
  for (; node->parent; node = node->parent) {
    td_node *parent = node->parent;
    if (parent->kind == TD_LAZY && node->key < parent->settled) parent->settled = node->key;
  }
}

// Takes a snapshot out of the ring of those that share storage. It is then an ordinary leaf.
static inline void td_end_snapshot(td_node *snapshot) {
  snapshot->prev->next = snapshot->next;
  snapshot->next->prev = snapshot->prev;
  snapshot->prev = snapshot->next = NULL;
  snapshot->flags.is_snapshot = false;
}

// The container that has a container's keys.
static inline td_node *td_stand_in_or_itself(const td_node *node) {
  return node->kind == TD_LAZY && node->stand_in ? node->stand_in : (td_node *)node;
}

// Gives a lazy stack with no members its stand-in, or NULL.
static inline void td_set_stand_in(td_node *stack, td_node *stand_in) {
  stack->stand_in = stand_in;
  if (stand_in) stand_in->parent = stack;
}

void td_nodes_init(uint32_t first_serial);
size_t td_node_count(void);

// A container is empty; a leaf has no storage.
td_status td_node_new(td_kind kind, const td_shape *shape, td_node **result);
// As td_node_new, with the class, names, stack dimension, dtype or value of `like`.
td_status td_node_like(td_node *like, const td_shape *shape, td_node **result);
// Contiguous and uninitialised.
td_status td_leaf_new(const td_shape *shape, td_dtype dtype, td_node **result);
td_status td_leaf_sharing(const td_view *view, td_node **result);
td_status td_check_bytes(const td_view *view);
// Refuses `count` copies of a tree that could never fit, before any is made.
td_status td_check_copies(const td_node *node, uint64_t count);

// Passes on `status`. After a failure it frees the half-made `*result` and clears it.
td_status td_unless_failed(td_status status, td_node **result);
// For messages: "a container", "a tensor" or "a non-tensor".
const char *td_kind_name(const td_node *node);
// Adds to the error message where `node` is in its tree.
void td_name_place(const td_node *node);

// Passes on `status`, naming the node's place after a failure.
static inline td_status td_blame(const td_node *node, td_status status) {
  if (status != TD_OK) td_name_place(node);
  return status;
}

// ---- Children, in insertion order. None of these can fail. ----

td_node *td_child(const td_node *parent, td_atom key);
// A stack or a list ignores `key`.
void td_append(td_node *parent, td_atom key, td_node *child);
// Appends `child` unless it is NULL, and passes on `status`.
td_status td_append_made(td_node *parent, td_atom key, td_status status, td_node *const *child);
void td_unlink(td_node *child);
// `child` leaves its parent, and `substitute` takes its key and its place in the order.
void td_substitute(td_node *child, td_node *substitute);
// Has `container` own `node` (or nothing) as a hidden node, in place of the one under `key`.
void td_hide(td_node *container, td_atom key, td_node *node);

// Whether a tree is a lazy stack, or has one anywhere in it.
bool td_holds_lazy_stack(const td_node *node);

// Stamps the blocks of a tree's leaves and no others, each with the range of bytes that those
// leaves lie in. It says whether two leaves may overlap.
bool td_stamp_leaves(const td_node *node);
// Adds one leaf to those that are stamped.
void td_stamp_leaf(const td_node *leaf);
// Whether the view reaches into a range that has been stamped.
bool td_meets_stamp(const td_view *view);

// ---- Rules that hold across a tree ----

// Checks that `entry` can live in a container of this batch size. Loose dicts and constants take
// the batch size on.
td_status td_fit(td_node *entry, const td_shape *batch_size);
// Checks that `node` may take on `shape` where it lives.
td_status td_check_parent(const td_node *node, const td_shape *shape);
// Checks that `entry` would not nest too deep under `container`, which may be NULL.
td_status td_check_depth(const td_node *container, const td_node *entry);
// Whether values may be written into it, and whether its keys and storage may change too.
td_status td_check_not_copy(const td_node *node);
td_status td_check_writable(const td_node *node);
// Names the first `count` dimensions of every container in a tree. Null clears only with `clears`.
void td_spread_names(td_node *node, const td_atom *names, int count, bool clears);
// Gives an entry its container's dimension names.
void td_inherit_names(td_node *entry);
// Makes a finished result fit to be a draft, whose origins must be nodes that are still alive.
void td_forget_origins(td_node *node);
// Finishes a draft's entry. What is returned stands in its place, and may be the adopted node.
td_node *td_adopt(td_node *entry);
// Hands the contents of each node that replaces its origin to that origin, and frees `result` with
// the old contents.
void td_graft(td_node *result);

#endif
