// isin: which elements of a tensor or a non-tensor are among some values.
#include <string.h>

#include "kernels/changes.h"
#include "kernels/kernels.h"
#include "kernels/lines.h"
#include "kernels/members.h"
#include "tree/node.h"

// Whether some element of `dtype` equals `value`. As in `eq`, a plain number is rounded to a float
// dtype where a write would round it, which a whole number such as an id never is.
static bool can_match(td_scalar value, td_dtype dtype, bool is_plain) {
  double real = td_scalar_real(value);
  if (dtype == TD_OBJECT) return true;
  if (dtype == TD_BOOL) return real == 0 || real == 1;
  if (!td_dtype_spans(dtype, value)) return false;
  if (td_dtype_is_integer(dtype)) return td_scalar_is_whole(value);
  if (is_plain) return td_kernel_keeps(value, TD_FLOAT64, dtype);
  uint64_t bits = td_kernel_encode(value, dtype);
  return td_kernel_decode(&bits, dtype).real == real;
}

static void add_value(td_value_set *set, td_scalar value, td_dtype dtype, bool is_plain) {
  if (!can_match(value, dtype, is_plain)) return;
  uint64_t bits = td_kernel_encode(value, dtype);
  td_value_set_add(set, td_kernel_decode(&bits, dtype));
}

static void add_values(td_value_set *set, const td_node *values, td_dtype dtype) {
  if (values->kind == TD_CONSTANT) {
    add_value(set, values->value, dtype, true);
    return;
  }
  int dim = values->shape.ndim - 1;
  for (size_t line = 0, lines = td_line_count(&values->shape, dim); line < lines; line++) {
    td_run run = td_line(&values->view, dim, line);
    for (size_t i = 0; i < td_line_length(&values->shape, dim); i++) {
      td_scalar value = td_kernel_decode(td_run_from(run, i).data, run.dtype);
      add_value(set, value, dtype, values->operand.has_no_dtype);
    }
  }
}

static void find_members(const td_node *node, const td_value_set *set, const td_view *to) {
  if (node->kind == TD_LEAF) {
    td_kernel_find_members(to, &node->view, set);
    return;
  }
  td_atom atom = (td_atom)node->value.natural;
  td_block block = {.address = (uintptr_t)&atom};
  td_view repeated = {.shape = node->shape, .block = &block, .dtype = TD_OBJECT};
  td_kernel_find_members(to, &repeated, set);
}

td_status td_isin(td_node *node, td_node *values, td_node **result) {
  if (td_is_container(node) || td_is_container(values)) {
    return TD_FAIL(TD_ARGUMENT, "expected a tensor or a list of values, got a container");
  }
  if (td_is_non_tensor(node) != td_is_non_tensor(values)) {
    return TD_FAIL(TD_DTYPE, "cannot look for the values of %s in %s", td_kind_name(values),
                   td_kind_name(node));
  }
  // A table that is mostly free tells most misses at the first slot.
  td_value_set set = {.bits = 8};
  uint64_t count = values->kind == TD_CONSTANT ? 1 : td_shape_numel(&values->shape);
  while (UINT64_C(1) << set.bits < 2 * count) set.bits++;
  td_node *slots;
  TD_TRY(td_tensor_new((td_ints){1, (int64_t[]){INT64_C(1) << set.bits}}, TD_UINT64, &slots));
  td_status status = td_leaf_new(&node->shape, TD_BOOL, result);
  if (status == TD_OK) {
    set.slots = memset(td_tensor_data(slots), 0, (size_t)td_view_bytes(&slots->view));
    add_values(&set, values, td_dtype_of(node));
    find_members(node, &set, &(*result)->view);
  }
  td_node_free(slots);
  return status;
}
