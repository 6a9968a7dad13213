// The inputs of a pointwise op at one leaf, stretched to one shape and given one dtype.
#ifndef TD_OPS_BROADCAST_H
#define TD_OPS_BROADCAST_H

#include "engine/operand.h"
#include "kernels/formulas.h"

typedef struct {
  const td_node *receiver;
  int count; // with the receiver
  // For each operand: whether it lines up with a leaf's first dimensions, and not its last.
  bool is_leading[TD_MAX_OPERANDS];
  bool takes_truths; // the inputs count as bools, whatever their dtypes
} td_input_rules;

typedef struct {
  td_view views[TD_MAX_INPUTS]; // the receiver's leaf, then each operand
  td_element elements[TD_MAX_OPERANDS];
  td_dtype dtype; // what they promote to
  bool has_bool;
} td_inputs;

// `batch_rank` is that of the leaf's container, or 0 for a lone tensor. Any dimensions that the
// leaf lacks are added after those. The views point into `inputs`, so it must not be copied.
td_status td_gather_inputs(const td_input_rules *rules, const td_node *leaf, int batch_rank,
                           const td_operand *operands, td_inputs *inputs);
// The same for two non-tensors, whose values are equal where their atoms are.
td_status td_gather_atoms(const td_input_rules *rules, const td_node *leaf, int batch_rank,
                          td_operand other, td_inputs *inputs);
// Checks that `dtype`, if it is an integer, can hold the numbers that the user typed out.
td_status td_check_literals(const td_input_rules *rules, const td_operand *operands,
                            td_dtype dtype);

// For a comparison with numbers that the user typed out: where the promoted dtype would change the
// answer, picks one that does not.
td_status td_compare_exactly(const td_input_rules *rules, const td_operand *operands,
                             td_inputs *inputs);

#endif
