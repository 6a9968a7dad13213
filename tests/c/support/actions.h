// Every call of the C API that can fail, with a way to choose its arguments and a plain model of
// its result. An entry here joins the allocation-failure test, the sequence test and the fuzzer.
#ifndef TESTS_SUPPORT_ACTIONS_H
#define TESTS_SUPPORT_ACTIONS_H

#include "support/digest.h"

enum { MOST_ITEMS = 4, MOST_INTS = 2 * TD_MAX_DIMS + 2 };

typedef struct {
  int count;
  int64_t at[MOST_INTS];
} int_list;

typedef struct {
  int count;
  td_atom at[TD_MAX_DIMS];
} atom_list;

// The arguments of one call. Each action uses a few of them.
typedef struct {
  td_node *node;
  td_shape shape; // the node's, before the call
  td_node *other; // a second tree; its rows follow the node's in the model
  td_node *operand;
  int64_t table[SMALL_TREE]; // the operand's elements
  int64_t dim, start, length;
  int variant;
  int_list ints, dims;
  atom_list path, new_path;
  td_index_item items[MOST_ITEMS];
  int item_count;
  int fill;
  bool adopts, is_unmodelled, is_incomplete;
  split_digest expected;
  td_node *temporaries[3 * MOST_ITEMS];
  int temporary_count;
} call;

// A row of the result, by its index and in row-major order.
typedef struct {
  const td_shape *shape;
  int64_t at[TD_MAX_DIMS], flat;
} place;

typedef enum {
  MAKES_VIEW, // gives a result that may share storage
  MAKES_COPY, // gives a result that shares none
  EDITS,      // changes the node's entries, and no element
  WRITES,     // changes elements where they lie
} effect;

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the order is that of the tables
typedef struct {
  const char *name;
  effect effect;
  void (*choose)(call *c);
  td_status (*run)(call *c, td_node **result);
  // The row that a row of the result equals; or FILLED_LIKE(row) where it holds the fill value.
  int64_t (*source)(const call *c, const place *to);
  void (*verify)(const call *c, const td_node *result);
  bool works_in_place, needs_container;
} action;

#define FILLED_LIKE(row) (-1 - (row))

// Each list ends at an entry with no name.
extern const action shape_actions[], tree_actions[], math_actions[], batch_actions[];
extern const action tensor_actions[], audio_actions[];

extern const action buffer_actions[];
extern const action along_actions[];

// ---- For writing actions ----

static inline td_ints ints_of(const int_list *list) {
  return (td_ints){list->count, list->at};
}

static inline td_path path_of(const atom_list *list) {
  return (td_path){list->count, list->at};
}

// Has the node freed after the call. NULL, for want of memory, calls the whole call off.
td_node *temporary(call *c, td_node *node);
// A tensor of numbers from `low` to `high`, which are also put in `table`.
td_node *choose_table(call *c, const td_shape *shape, td_dtype dtype, int64_t low, int64_t high);
// Mostly a twin of the node, dense or not; else the node itself, any live node, or a scalar.
void choose_other(call *c);
// A bool operand over the node's leading dimensions, and its value at a row.
void choose_mask(call *c);
bool mask_at(const call *c, const place *row);
void choose_index(call *c);
int64_t index_source(const call *c, const place *to);

// Consumes `*draft`, and leaves in its place a draft that has it under `path`.
td_status wrap_in_path(td_path path, td_node **draft);
td_status draft_by_key(td_path path, td_scalar value, td_node **draft);
// Gives a list the wrong length, and an operand any shape and dtype.
void spoil_arguments(call *c);

place place_of(const td_shape *shape, size_t flat);
int64_t flat_index(const td_shape *shape, const int64_t *at);
int64_t same_row(const call *c, const place *to);

#endif
