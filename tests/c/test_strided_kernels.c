// Each kernel against a loop over single elements, on seeded shapes: short rows, long rows, many
// rows, and permuted, stepped and expanded strides.
#include <math.h>
#include <string.h>

#include "kernels/kernels.h"
#include "support/actions.h"
#include "support/build.h"
#include "support/choose.h"

#define EACH_SEED(count)                                                                           \
  for (uint64_t seed = 0; seed < (count) && (choose_from_seed(seed, 100), true); seed++)

#define EACH_PLACE(p, of)                                                                          \
  for (place(p) = {.shape = (of)}; (size_t)(p).flat < td_shape_numel(of); step(&(p)))

UNGUIDED static void step(place *p) {
  p->flat++;
  for (int d = p->shape->ndim - 1; d >= 0 && ++p->at[d] == p->shape->size[d]; d--) p->at[d] = 0;
}

UNGUIDED static uint64_t element(const td_view *view, const place *p) {
  size_t offset = 0, width = td_dtype_width(view->dtype);
  for (int d = 0; d < view->shape.ndim; d++) offset += (size_t)p->at[d] * view->stride[d];
  uint64_t bits = 0;
  const uint8_t *bytes = td_view_data(view) + offset * width;
  while (width-- > 0) bits = bits << 8 | bytes[width];
  return bits;
}

// The tensors that a test's views lie on.
static td_node *tensors[8];
static size_t tensor_count;

static td_view packed(const td_shape *shape, td_dtype dtype) {
  CHECK(tensor_count < COUNT(tensors));
  return (tensors[tensor_count++] = choose_leaf(shape, dtype))->view;
}

static void free_tensors(void) {
  while (tensor_count > 0) td_node_free(tensors[--tensor_count]);
}

static td_dtype any_width(void) {
  return (td_dtype[]){TD_UINT8, TD_UINT16, TD_UINT32, TD_UINT64}[choose(4)];
}

static td_shape any_shape(void) {
  static const int longest[] = {4, 4, 12, 70, 256};
  td_shape shape = {.ndim = 1 + choose(4)};
  for (int d = 0; d < shape.ndim; d++) shape.size[d] = 1 + choose(longest[choose(COUNT(longest))]);
  if (one_in(4)) shape.size[choose(shape.ndim)] *= 8;
  for (int d = choose(shape.ndim); td_shape_numel(&shape) > 12000; d = (d + 1) % shape.ndim) {
    shape.size[d] = (shape.size[d] + 1) / 2;
  }
  return shape;
}

static void swap_dims(td_view *view, int a, int b) {
  td_view old = *view;
  view->shape.size[a] = old.shape.size[b];
  view->shape.size[b] = old.shape.size[a];
  view->stride[a] = old.stride[b];
  view->stride[b] = old.stride[a];
}

static td_view strided(const td_shape *shape, td_dtype dtype) {
  int a = choose(shape->ndim), b = one_in(2) ? choose(shape->ndim) : a;
  int d = choose(shape->ndim), every = 1 + one_in(4), skipped = choose(3);
  td_view view = {.shape = *shape};
  swap_dims(&view, a, b);
  uint32_t size = view.shape.size[d];
  view.shape.size[d] = size * every + skipped;
  view = packed(&view.shape, dtype);
  td_view_narrow(&view, d, skipped, size);
  view.stride[d] *= every;
  swap_dims(&view, a, b);
  return view;
}

static td_view readable(const td_shape *shape, td_dtype dtype) {
  td_view view = strided(shape, dtype);
  if (one_in(4)) view.stride[choose(shape->ndim)] = 0;
  return view;
}

// The same view on a copy of its block.
static td_view duplicate(td_view view) {
  const td_block *block = view.block;
  view.block = packed(&(td_shape){1, {(uint32_t)block->size}}, TD_UINT8).block;
  memcpy((void *)view.block->address, (void *)block->address, block->size);
  return view;
}

// Undoes the writes through `to`, and checks that there were no others in its block.
static void check_nothing_else_written(const td_view *to, const td_view *before) {
  td_kernel_copy(to, before);
  CHECK(memcmp((void *)to->block->address, (void *)before->block->address, to->block->size) == 0);
}

static void copy_follows_any_strides(void) {
  EACH_SEED(900) {
    td_shape shape = any_shape();
    td_dtype dtype = any_width();
    td_view from = readable(&shape, dtype), to = (one_in(2) ? strided : packed)(&shape, dtype);
    td_kernel_copy(&to, &from);
    EACH_PLACE(p, &shape) CHECK(element(&to, &p) == element(&from, &p));
    free_tensors();
  }
}

static void fill_writes_only_its_own_elements(void) {
  EACH_SEED(300) {
    td_shape shape = any_shape();
    td_view to = strided(&shape, any_width()), before = duplicate(to);
    uint64_t bits = one_in(3) ? UINT64_MAX : mix(seed, 0);
    bits >>= 64 - 8 * td_dtype_width(to.dtype);
    td_kernel_fill(&to, bits);
    EACH_PLACE(p, &shape) CHECK(element(&to, &p) == bits);
    check_nothing_else_written(&to, &before);
    free_tensors();
  }
}

static void select_takes_each_side_where_told(void) {
  EACH_SEED(400) {
    td_shape shape = any_shape();
    td_dtype dtype = any_width();
    td_view condition = readable(&shape, TD_BOOL), no = readable(&shape, dtype);
    td_view yes = strided(&shape, dtype), to = one_in(2) ? duplicate(yes) : packed(&shape, dtype);
    td_kernel_copy(&to, &yes);
    td_kernel_select(&to, &condition, one_in(2) ? &to : &yes, &no);
    EACH_PLACE(p, &shape) {
      CHECK(element(&to, &p) == element(element(&condition, &p) ? &yes : &no, &p));
    }
    free_tensors();
  }
}

static void gather_follows_its_index(void) {
  EACH_SEED(400) {
    td_shape shape = any_shape();
    int dim = choose(shape.ndim);
    td_view from = readable(&shape, any_width()), to = packed(&shape, from.dtype);
    td_view index = packed(&shape, TD_UINT32), start = from;
    uint32_t *indices = (uint32_t *)index.block->address;
    for (size_t i = 0; i < td_shape_numel(&shape); i++) indices[i] %= shape.size[dim];
    for (int d = choose(shape.ndim + 1); d < shape.ndim; d++) index.stride[d] = 0;
    start.stride[dim] = 0;
    td_kernel_gather(&to, &start, &index, from.stride[dim]);
    EACH_PLACE(p, &shape) {
      place source = p;
      source.at[dim] = (int64_t)element(&index, &p);
      CHECK(element(&to, &p) == element(&from, &source));
    }
    free_tensors();
  }
}

static void rotate_rolls_in_place(void) {
  EACH_SEED(600) {
    // Every third is long enough for both parts to outgrow the kernel's buffer.
    td_shape shape = seed % 3 ? any_shape() : (td_shape){1, {3000 + 20 * (uint32_t)choose(256)}};
    int dim = choose(shape.ndim);
    td_view view = packed(&shape, any_width()), before = duplicate(view);
    uint32_t first = mix(seed, 0) % shape.size[dim];
    td_kernel_rotate(&view, dim, first);
    EACH_PLACE(p, &shape) {
      place source = p;
      source.at[dim] = (p.at[dim] + first) % shape.size[dim];
      CHECK(element(&view, &p) == element(&before, &source));
    }
    free_tensors();
  }
}

// This goes through td_pad, which is what sets the kernel to work within one block.
static void pad_matches_its_model_in_every_mode(void) {
  const action *pad = &shape_actions[0];
  size_t valid = 0;
  EACH_SEED(2500) {
    call c = {.shape = any_shape(), .variant = (int)(seed % (TD_CIRCULAR + 1))};
    c.fill = c.variant == TD_FILL ? 200 * choose(2) : 0;
    for (int d = 0, wide = choose(c.shape.ndim); d < c.shape.ndim; d++) {
      int most = d == wide ? TD_MIN((int)c.shape.size[d], 40) : 1;
      bool is_padded = d == wide || one_in(3);
      for (int side = 0; side < 2; side++) {
        c.ints.at[c.ints.count++] = !is_padded ? 0 : one_in(5) ? -choose(3) : choose(most + 1);
      }
    }
    td_view own = (one_in(3) ? readable : packed)(&c.shape, any_width()), before = duplicate(own);
    td_node *result = c.node = tensors[0];
    c.node->view = own;
    if (pad->run(&c, one_in(2) ? NULL : &result) == TD_OK) {
      valid++;
      EACH_PLACE(p, &result->shape) {
        int64_t row = pad->source(&c, &p);
        place source = place_of(&c.shape, (size_t)TD_MAX(row, 0));
        uint64_t expected = row < 0 ? (uint64_t)c.fill : element(&before, &source);
        CHECK(element(&result->view, &p) == expected);
      }
      if (result != c.node) td_node_free(result);
    }
    free_tensors();
  }
  CHECK(valid > 1500);
}

static double half_value(uint64_t bits) {
  int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
  double magnitude = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
  if (exponent == 31) magnitude = fraction ? NAN : INFINITY;
  return bits >> 15 ? -magnitude : magnitude;
}

static double value_of(uint64_t bits, td_dtype dtype) {
  union {
    uint64_t bits;
    float single;
    double real;
  } as = {dtype == TD_BFLOAT16 ? bits << 16 : bits};
  if (dtype == TD_FLOAT16) return half_value(bits);
  if (dtype > TD_FLOAT16) return dtype == TD_FLOAT64 ? as.real : as.single;
  return (double)bits;
}

// Every dtype but bool holds the numbers below 128, so any cast of them has one right answer.
static void cast_keeps_small_numbers_between_all_dtypes(void) {
  enum { PAIRS = TD_OBJECT * TD_OBJECT };
  EACH_SEED(4 * PAIRS) {
    td_dtype from_dtype = seed % TD_OBJECT, to_dtype = seed / TD_OBJECT % TD_OBJECT;
    bool in_place = seed / PAIRS % 2, has_bool = from_dtype == TD_BOOL || to_dtype == TD_BOOL;
    td_shape shape = {2, {1 + (uint32_t)choose(6), 1 + (uint32_t)choose(256)}};
    td_view numbers = packed(&shape, TD_UINT8), to = packed(&shape, TD_UINT64);
    for (size_t i = 0; i < td_shape_numel(&shape); i++) td_view_data(&numbers)[i] %= 128;
    td_view from = in_place ? to : strided(&shape, from_dtype);
    from.dtype = from_dtype;
    to.dtype = to_dtype;
    td_kernel_cast(&from, &numbers);
    td_kernel_cast(&to, &from);
    EACH_PLACE(p, &shape) {
      uint64_t number = element(&numbers, &p);
      CHECK(value_of(element(&to, &p), to_dtype) == (double)(has_bool ? number != 0 : number));
    }
    free_tensors();
  }
}

static uint64_t half_of(double value) {
  return td_kernel_encode(NUMBER(value), TD_FLOAT16);
}

static void every_float16_survives_and_ties_go_to_even(void) {
  for (uint32_t bits = 0; bits <= UINT16_MAX; bits++) {
    double value = half_value(bits), decoded = td_kernel_decode(&bits, TD_FLOAT16).real;
    CHECK(isnan(value) ? isnan(decoded) : decoded == value && half_of(value) == bits);
    if ((bits & 0x7FFF) >= 0x7BFF) continue;
    float tie = (float)((value + half_value(bits + 1)) / 2);
    CHECK(half_of(tie) == bits + bits % 2);
    CHECK(half_of(nextafterf(tie, 0)) == bits && half_of(nextafterf(tie, 2 * tie)) == bits + 1);
  }
  CHECK(half_of(65519) == 0x7BFF && half_of(65520) == 0x7C00 && isnan(half_value(half_of(NAN))));
}

static void floats_past_an_integer_range_have_defined_results(void) {
  float values[] = {1.9F, -1.9F, 300, -129, 0x1p31F, NAN, INFINITY, -INFINITY};
  int64_t wide[] = {1, -1, 300, -129, INT64_C(1) << 31, 0, INT64_MAX, INT64_MIN};
  td_shape shape = {1, {COUNT(values)}};
  td_block block;
  td_view from = td_view_over(&block, values, &shape, TD_FLOAT32);
  for (td_dtype dtype = TD_UINT8; dtype <= TD_INT64; dtype++) {
    if (dtype == TD_UINT64) continue;
    td_view to = packed(&shape, dtype);
    td_kernel_cast(&to, &from);
    uint64_t mask = UINT64_MAX >> (64 - 8 * td_dtype_width(dtype));
    EACH_PLACE(p, &shape) CHECK(element(&to, &p) == ((uint64_t)wide[p.flat] & mask));
    free_tensors();
  }
}

static void equal_sees_one_changed_element_anywhere(void) {
  EACH_SEED(200) {
    td_shape shape = any_shape();
    td_view a = readable(&shape, choose_dtype()), b = packed(&shape, a.dtype);
    td_kernel_copy(&b, &a);
    CHECK(td_kernel_equal(&a, &b));
    td_view_data(&b)[mix(seed, 0) % td_shape_numel(&shape) * td_dtype_width(b.dtype)] ^= 1;
    CHECK(!td_kernel_equal(&a, &b));
    free_tensors();
  }
}

int main(void) {
  RUN(copy_follows_any_strides);
  RUN(fill_writes_only_its_own_elements);
  RUN(select_takes_each_side_where_told);
  RUN(gather_follows_its_index);
  RUN(rotate_rolls_in_place);
  RUN(pad_matches_its_model_in_every_mode);
  RUN(cast_keeps_small_numbers_between_all_dtypes);
  RUN(every_float16_survives_and_ties_go_to_even);
  RUN(floats_past_an_integer_range_have_defined_results);
  RUN(equal_sees_one_changed_element_anywhere);
}
