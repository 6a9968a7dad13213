// The macros that turn one line of formulas.c into a function with a loop for each dtype. An
// expression gives one element of the result from the inputs `a`, `b` and `c`.
#ifndef TD_KERNELS_FORMULA_LOOPS_H
#define TD_KERNELS_FORMULA_LOOPS_H

#include "kernels/float_vectors.h"
#include "kernels/formulas.h"

// `loops` is one or more of the macros at the end of this file.
// NOLINTBEGIN(bugprone-macro-parentheses): cases and types cannot stand in parentheses
#define FORMULA(name, loops)                                                                       \
  static void run_##name(td_dtype dtype, void *out, const void *const *inputs, size_t count) {     \
    __attribute__((unused)) td_formula_loop *self = run_##name;                                    \
    const void *first = inputs[0], *second = inputs[1], *third = inputs[2];                        \
    if (count == 0) return;                                                                        \
    switch (dtype) { loops default : __builtin_unreachable(); }                                    \
  }                                                                                                \
  const td_formula td_formula_##name = {run_##name}

// The compiler turns a SIMD loop into vector code where it can, and it is right where it cannot.
// Engines have no quick way to compare 64-bit integers in vectors, so those loops stay scalar.
#pragma clang diagnostic ignored "-Wpass-failed"
#define SIMD _Pragma("clang loop vectorize(assume_safety) interleave(disable)")
#define UNROLLED _Pragma("clang loop vectorize(assume_safety) interleave_count(4)")
#define SCALAR _Pragma("clang loop vectorize(disable)")

#define LOOP_INTO(result_type, dtype, type, how, expression)                                       \
  case dtype:                                                                                      \
    how for (size_t i = 0; i < count; i++) {                                                       \
      __attribute__((unused)) type a = ((const type *)first)[i], b = ((const type *)second)[i],    \
                                   c = ((const type *)third)[i];                                   \
      ((result_type *)out)[i] = (result_type)(expression);                                         \
    }                                                                                              \
    return;
// NOLINTEND(bugprone-macro-parentheses)

#define LOOP(dtype, type, how, expression) LOOP_INTO(type, dtype, type, how, expression)

// Runs a loop of whole vectors on padded copies of the last one to three elements.
TD_OUTLINE static void finish_vectors(td_formula_loop *loop, float *out, const float *first,
                                      const float *second, size_t count) {
  size_t rest = count % 4, done = count - rest;
  if (rest == 0) return;
  float a[4] = {1, 1, 1, 1}, b[4] = {1, 1, 1, 1};
  memcpy(a, first + done, rest * sizeof *a);
  memcpy(b, second + done, rest * sizeof *b);
  loop(TD_FLOAT32, a, (const void *[]){a, b, b}, 4);
  memcpy(out + done, a, rest * sizeof *a);
}

// ---- Loops that give the dtype of their inputs. `how` is SIMD, UNROLLED or SCALAR. ----

#define INTEGERS(how, expression)                                                                  \
  LOOP(TD_INT32, int32_t, how, expression)                                                         \
  LOOP(TD_INT64, int64_t, SCALAR, expression)                                                      \
  LOOP(TD_UINT64, uint64_t, SCALAR, expression)

// For an expression that gives the same bits whether or not its integers have a sign.
#define WRAPPING_INTEGERS(expression)                                                              \
  LOOP(TD_INT32, int32_t, SIMD, expression)                                                        \
  case TD_INT64:                                                                                   \
    LOOP(TD_UINT64, uint64_t, SIMD, expression)

#define UNCHANGED_INTEGERS                                                                         \
  case TD_INT32:                                                                                   \
  case TD_INT64:                                                                                   \
  case TD_UINT64:                                                                                  \
    memmove(out, first, count *td_dtype_width(dtype));                                             \
    return;

#define FLOATS(how, expression)                                                                    \
  LOOP(TD_FLOAT32, float, how, expression)                                                         \
  LOOP(TD_FLOAT64, double, how, expression)

#define NUMBERS(expression) INTEGERS(SIMD, expression) FLOATS(SIMD, expression)

// `a` and `b` are each a td_floats4 in one expression, and a double in the other.
#define VECTORS(of_vectors, of_doubles)                                                            \
  case TD_FLOAT32:                                                                                 \
    for (size_t i = 0; i < count - count % 4; i += 4) {                                            \
      __attribute__((unused)) td_floats4 a = td_load4((const float *)first + i),                   \
                                         b = td_load4((const float *)second + i);                  \
      td_store4((float *)out + i, of_vectors);                                                     \
    }                                                                                              \
    finish_vectors(self, out, first, second, count);                                               \
    return;                                                                                        \
    LOOP(TD_FLOAT64, double, SCALAR, of_doubles)

// ---- Loops that give bools ----

#define TESTS(expression)                                                                          \
  LOOP_INTO(uint8_t, TD_INT32, int32_t, SIMD, expression)                                          \
  LOOP_INTO(uint8_t, TD_INT64, int64_t, SCALAR, expression)                                        \
  LOOP_INTO(uint8_t, TD_UINT64, uint64_t, SCALAR, expression)                                      \
  LOOP_INTO(uint8_t, TD_FLOAT32, float, SIMD, expression)                                          \
  LOOP_INTO(uint8_t, TD_FLOAT64, double, SCALAR, expression)

// For an op that takes truths.
#define TRUTHS(expression) LOOP(TD_BOOL, uint8_t, SIMD, expression)

#endif
