// How an op describes itself to the engine.
//
// An op resolves its arguments into a td_op, which says where each dimension of the result comes
// from. The walker (walk.c) carries that through dicts and lazy stacks, and builds the result's
// nodes with no data. Then commit.c secures the memory and fills them, in place or not. So an op is
// only its argument checks and its work on one leaf.
#ifndef TD_ENGINE_OP_H
#define TD_ENGINE_OP_H

#include "engine/operand.h"
#include "kernels/kernels.h"

// How index j of a result dimension picks among the n indices of its source.
typedef enum {
  TD_AXIS_STEP,    // start + step * j
  TD_AXIS_PAD,     // start + j, and by the pad mode outside the source
  TD_AXIS_WRAP,    // (start + j) % n
  TD_AXIS_STRETCH, // j / step
  TD_AXIS_TABLE,   // table[j]
  TD_AXIS_SKIP,    // j, plus how many of the table's entries are at most j; those are in order
  TD_AXIS_MIXED,   // no one index: it depends on other dimensions, or takes in several
} td_axis_rule;

typedef struct {
  td_axis_rule rule : 8;
  td_pad_mode mode : 8;
  bool drops_name : 1;
  bool is_sorted : 1; // a table that is known never to decrease
  int from : 8;       // the source dimension, or -1 for a new one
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
  td_operand operands[TD_MAX_OPERANDS];
  bool is_in_place;     // the source node is to take on the result's contents
  bool is_blank;        // a new member of a lazy stack, which holds only the fill value
  bool is_repeated;     // a member of an expanded lazy stack, which only a view may go on sharing
  bool is_from_operand; // the source is an entry that only the first operand has
} td_place;

// The work on one leaf.
struct td_job {
  td_place place;
  td_node *source, *result;
  uint64_t bits;    // the fill value, encoded
  bool can_reuse;   // `run` works when `to` starts where the source does
  bool is_left_out; // the result is to have no such entry
  size_t old_size;
  td_job *next;
};

// Where one member of a resulting lazy stack comes from.
typedef struct {
  uint32_t index;
  bool is_blank; // it has only the keys and shapes of that member
  bool is_copy; // in place, that member goes somewhere else, and not to the first place it is given
} td_member_source;

// The hooks through which the walker reaches an op. Any that an op has no use for may be NULL.
typedef struct {
  // Checks a leaf. It may change the result's dtype, and its shape past the op's dimensions. It may
  // also make the result a view (td_job_share) or leave it out, and then `run` is not called.
  td_status (*prepare)(td_job *job);
  // Fills `to`, which is contiguous. It cannot fail.
  void (*run)(const td_job *job, const td_view *to);
  // Makes the result for a lazy stack whose stack dimension the op merges, splits, mixes or
  // reduces. `axis` is the result dimension that comes from it, or -1. See mix.h.
  td_status (*mix_members)(td_node *stack, const td_place *place, int axis, td_node **result);
  // The source of member `j` of `size`, among `n`. Without this, it is what td_axis_source says.
  td_member_source (*find_member)(const td_axis *axis, uint32_t n, uint32_t size, uint32_t j);
  // Whether the op only adds or drops members at the end of this stack. In place, the walker can
  // then pass the others by.
  bool (*only_resizes_end)(const td_op *op, const td_node *stack);
  // Whether a non-tensor that is one value for the whole batch becomes a leaf of one per element.
  bool (*needs_elements)(const td_node *constant, const td_place *place);
  // For an op that acts on all the batch dimensions of each nested container, however many it has:
  // describes it anew, given `op` as the identity on those.
  void (*cover_nested)(td_op *op);
  bool takes_operand_keys; // the result also gets the entries that only the first operand has
  bool only_views;
  bool prefers_views; // it copies only the leaves that it must
} td_op_type;

struct td_op {
  const td_op_type *type;
  const void *params; // the op's own arguments, which only its hooks read
  td_node *operands[TD_MAX_OPERANDS];
  int rank;       // how many leading dimensions of each node the op replaces
  td_shape shape; // what it replaces them with
  td_axis axes[TD_MAX_DIMS];
  // Source dimensions that no axis comes from are merged or split if `regroups`. Otherwise a view
  // drops them at the index in `fixed`.
  bool regroups;
  uint32_t fixed[TD_MAX_DIMS];
  td_op *next;
};

// Starts `op` as the identity on the node's own dimensions, with no params and no operands.
void td_op_init(td_op *op, const td_op_type *type, const td_node *node);
// Makes `op` the identity on `shape`, and leaves its type, params and operands as they are.
void td_op_reset_dims(td_op *op, const td_shape *shape);
// In an op that is still the identity, puts new dimensions in place of `count` from `first` on.
td_status td_op_swap_dims(td_op *op, int first, int count, const td_shape *sizes);
// Takes a dimension out of the result.
void td_op_drop_axis(td_op *op, int dim);
// The result dimension that comes from the source's `dim`, or -1.
int td_op_axis_from(const td_op *op, int dim);

static inline td_axis td_axis_from(int dim) {
  return (td_axis){.from = dim, .step = 1};
}

// The index that index `j` of `size` comes from, of `n`; or -1 for the fill value.
int64_t td_axis_source(const td_axis *axis, uint32_t n, uint32_t size, uint32_t j);

// Makes the job's result a view.
void td_job_share(td_job *job, const td_view *view);

#endif
