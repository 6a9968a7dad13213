#include "ops/promote.h"

typedef enum { BOOLEANS, INTEGERS, FLOATS } family;

static family family_of(td_dtype dtype) {
  if (dtype == TD_BOOL) return BOOLEANS;
  return td_dtype_is_integer(dtype) ? INTEGERS : FLOATS;
}

static td_input_type literal_of(family kind) {
  static const td_dtype defaults[] = {
      [BOOLEANS] = TD_BOOL, [INTEGERS] = TD_INT64, [FLOATS] = TD_FLOAT32};
  return (td_input_type){defaults[kind], TD_WEIGHT_LITERAL};
}

td_input_type td_input_type_of(const td_node *node, bool is_scalar) {
  if (node->kind == TD_CONSTANT) {
    if (node->value.kind == TD_BOOLEAN) return literal_of(BOOLEANS);
    return literal_of(td_scalar_is_integer(node->value) ? INTEGERS : FLOATS);
  }
  if (!node->operand.has_no_dtype) {
    return (td_input_type){node->view.dtype, is_scalar ? TD_WEIGHT_SCALAR : TD_WEIGHT_TENSOR};
  }
  if (node->view.dtype == TD_BOOL) return literal_of(BOOLEANS);
  return literal_of(node->operand.holds_integers ? INTEGERS : FLOATS);
}

static td_status promote_mixed_signs(td_dtype with_sign, td_dtype without_sign, td_dtype *result) {
  if (without_sign == TD_UINT64) {
    return TD_FAIL(TD_DTYPE, "no dtype holds both uint64 and %T; convert one with to()", with_sign);
  }
  size_t width = TD_MAX(td_dtype_width(with_sign), 2 * td_dtype_width(without_sign));
  static const td_dtype signed_by_width[] = {[2] = TD_INT16, [4] = TD_INT32, [8] = TD_INT64};
  *result = signed_by_width[width];
  return TD_OK;
}

static td_status promote_pair(td_dtype a, td_dtype b, td_dtype *result) {
  if (family_of(a) != family_of(b)) {
    *result = family_of(a) > family_of(b) ? a : b;
  } else if (td_dtype_is_signed(a) != td_dtype_is_signed(b)) {
    return td_dtype_is_signed(a) ? promote_mixed_signs(a, b, result)
                                 : promote_mixed_signs(b, a, result);
  } else if (a != b && td_dtype_width(a) == td_dtype_width(b)) {
    *result = TD_FLOAT32; // neither float16 nor bfloat16 holds the other
  } else {
    *result = td_dtype_width(a) > td_dtype_width(b) ? a : b;
  }
  return TD_OK;
}

td_status td_promote(const td_input_type *inputs, int count, td_dtype *result) {
  *result = TD_BOOL;
  for (int weight = TD_WEIGHT_TENSOR; weight >= TD_WEIGHT_LITERAL; weight--) {
    td_dtype common = TD_BOOL;
    for (int i = 0; i < count; i++) {
      if ((int)inputs[i].weight == weight) TD_TRY(promote_pair(common, inputs[i].dtype, &common));
    }
    if (family_of(common) > family_of(*result)) *result = common;
  }
  return TD_OK;
}

bool td_can_narrow(td_dtype from, td_dtype to) {
  return family_of(from) <= family_of(to);
}
