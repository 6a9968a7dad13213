// The one mechanism behind every shape op.
//
// An op resolves its arguments into a td_op: where each dimension of the result comes from. One
// walker (plan.c) carries that through dicts and lazy stacks, and builds the result's nodes with no
// data. Then commit.c secures the memory and fills them, in place or not. So an op is only its
// argument checks and its work on one leaf.
#ifndef TD_OPS_OP_H
#define TD_OPS_OP_H

#include "kernels/kernels.h"
#include "tree/node.h"

// How index j of a result dimension picks among the n indices of its source.
typedef enum {
  TD_AXIS_STEP,    // start + step * j
  TD_AXIS_PAD,     // start + j, and the op's mode outside what is kept
  TD_AXIS_WRAP,    // (start + j) % n
  TD_AXIS_STRETCH, // j / step
  TD_AXIS_TABLE,   // table[j]
  TD_AXIS_MIXED,   // it depends on other dimensions too
} td_axis_rule;

typedef struct {
  td_axis_rule rule : 8;
  bool drops_name;
  int16_t from; // the source dimension, or -1 for a new one
  uint32_t step;
  union {
    int64_t start;
    const td_block *table; // of uint32
  };
} td_axis;

typedef struct td_op td_op;
typedef struct td_job td_job;

// What the walker carries down the tree.
typedef struct {
  const td_op *op;
  td_node *other;        // this place in the op's second tree, or NULL
  size_t operand_offset; // this member's part of the op's operand
  bool is_heir;          // the source is to become the result
  bool is_blank;         // a new member of a lazy stack, which holds only the fill value
  bool is_repeated;      // a member of an expanded lazy stack, which only a view may go on sharing
  bool is_swapped;       // the source is an entry that only the second tree has
} td_place;

// The work on one leaf.
struct td_job {
  td_place place;
  td_node *source, *result;
  uint64_t bits;  // the fill value, encoded
  bool can_reuse; // `run` works when `to` starts where the source does
  size_t old_size;
  td_job *next;
};

typedef struct {
  // Checks the leaf. It may make the result a view (td_job_share), and then `run` is not called.
  td_status (*plan)(td_job *job);
  // Fills `to`, which is contiguous. It cannot fail.
  void (*run)(const td_job *job, const td_view *to);
  bool only_views;
} td_op_type;

struct td_op {
  const td_op_type *type;
  int rank;       // how many leading dimensions of each node the op replaces
  td_shape shape; // what it replaces them with
  td_axis axes[TD_MAX_DIMS];
  // Source dimensions that no axis comes from are merged or split, or else dropped at `fixed`.
  bool regroups;
  uint32_t fixed[TD_MAX_DIMS];
  bool is_flat; // `flat` maps all `rank` dimensions as one
  td_axis flat;
  td_view operand; // of the op's `shape`, if it has a block
  td_pad_mode mode;
  td_scalar fill;
  td_dtype dtype;
  td_op *next;
};

void td_ops_init(void);

// Starts `op` as the identity on the node's own dimensions.
void td_op_init(td_op *op, const td_op_type *type, const td_node *node);
// In an op that is still the identity, puts new dimensions in place of `count` from `first` on.
td_status td_op_swap_dims(td_op *op, int first, int count, const td_shape *sizes);
// The index that index `j` of `size` comes from, of `n`; or -1 for the fill value.
int64_t td_axis_source(const td_op *op, const td_axis *axis, uint32_t n, uint32_t size, uint32_t j);
// Runs in place when `result` is NULL. `other` is a tree to follow by key, or NULL.
td_status td_op_run(const td_op *op, td_node *node, td_node *other, td_node **result);

static inline td_axis td_axis_from(int dim) {
  return (td_axis){.from = (int16_t)dim, .step = 1};
}

void td_job_share(td_job *job, const td_view *view);
// The op's operand, stretched over the job's leaf.
td_view td_job_operand(const td_job *job);

// ---- Between plan.c and commit.c ----

typedef struct {
  td_job *first, **end;
} td_jobs;

// Copies run before heirs, since an heir frees or overwrites its source.
td_status td_commit(td_job *copies, td_job *heirs, bool in_place);

#endif
