// The ops that only tensors have, and random numbers, as actions.
// On a container, an op takes its first tensor.
#include "support/actions.h"
#include "support/build.h"
#include "support/choose.h"

static void choose_tensor(call *c) {
  while (td_is_container(c->node) && c->node->children.first && !one_in(16)) {
    c->node = c->node->children.first;
  }
  c->shape = c->node->shape;
}

static void choose_matmul(call *c) {
  choose_tensor(c);
  c->variant = choose(3);
  c->fill = (int)choose_dtype();
  if (c->shape.ndim == 0 || one_in(4)) {
    choose_other(c);
    return;
  }
  // A vector, a matrix, or a batch of matrices with a dimension that may not broadcast.
  uint32_t length = c->shape.size[c->shape.ndim - 1];
  td_shape shapes[] = {{1, {length}}, {2, {length, choose(20)}}, {3, {choose(3), length, 2}}};
  const td_shape *shape = &shapes[choose(COUNT(shapes))];
  bool is_too_large = td_shape_numel(shape) > SMALL_TREE;
  c->other = temporary(c, is_too_large ? NULL : choose_leaf(shape, choose_dtype()));
}

static td_status run_matmul(call *c, td_node **result) {
  td_dtype dtype = (td_dtype)c->fill;
  return td_matmul(c->node, c->other, c->variant == 0 ? &dtype : NULL, result);
}

static void choose_isin(call *c) {
  choose_tensor(c);
  choose_other(c);
}

static td_status run_isin(call *c, td_node **result) {
  return td_isin(c->node, c->other, result);
}

static td_status run_nonzero(call *c, td_node **result) {
  return td_nonzero(c->node, result);
}

static void choose_unfold(call *c) {
  choose_tensor(c);
  c->dim = choose_dim(c->shape.ndim);
  c->length = choose_int(0, 3);
  c->start = choose_int(1, 3);
  c->is_unmodelled = c->shape.ndim == 0;
}

static td_status run_unfold(call *c, td_node **result) {
  return td_unfold(c->node, c->dim, c->length, c->start, result);
}

static int64_t unfold_source(const call *c, const place *to) {
  place from = *to;
  int64_t dim = c->dim < 0 ? c->dim + c->shape.ndim : c->dim;
  from.at[dim] = to->at[dim] * c->start + to->at[c->shape.ndim];
  return flat_index(&c->shape, from.at);
}

// Passes on `status`. A failure must leave the generator where it was.
static td_status check_draws(const td_rng *rng, td_status status) {
  CHECK(status == TD_OK || rng->draws == 0);
  return status;
}

static void choose_random(call *c) {
  for (int left = choose(3); left > 0; left--) c->ints.at[c->ints.count++] = choose_int(0, 20);
  c->variant = choose(256);
  c->fill = (int)choose_dtype();
  c->start = choose_int(-2, 2);
  c->length = choose_int(0, 200);
}

static td_status run_random(call *c, td_node **result) {
  td_dtype dtype = (td_dtype)c->fill;
  td_ints shape = ints_of(&c->ints);
  td_scalar lowest = {TD_SIGNED, .integer = TD_MIN(c->start, c->length)};
  td_scalar highest = {TD_SIGNED, .integer = TD_MAX(c->start, c->length)};
  td_rng rng = {.seed = (uint64_t)c->variant};
  switch (c->variant % 3) {
  case 0:
    return check_draws(&rng, td_randperm(&rng, c->length, dtype, result));
  case 1:
    return check_draws(&rng, td_randint(&rng, shape, dtype, lowest, highest, result));
  default:
    return check_draws(&rng, td_random_floats(&rng, shape, dtype, c->variant % 2, result));
  }
}

// Noise is seldom fit to be weights, so mostly these are small whole numbers.
static void choose_multinomial(call *c) {
  choose_tensor(c);
  c->variant = choose(256);
  c->length = choose_int(1, 3);
  td_shape shape = choose_longer((td_shape){1, {1 + choose(5)}}, 1);
  if (!one_in(4)) c->operand = choose_table(c, &shape, TD_FLOAT32, 0, 5);
}

static td_status run_multinomial(call *c, td_node **result) {
  td_rng rng = {.seed = (uint64_t)c->variant};
  td_node *weights = c->operand ? c->operand : c->node;
  return check_draws(&rng, td_multinomial(&rng, weights, c->length, c->variant % 2, result));
}

static void choose_interpolate(call *c) {
  td_shape shape = {4, {choose(3), 1 + choose(2), 1 + choose(5), 1 + choose(5)}};
  choose_tensor(c);
  if (!one_in(4)) c->operand = temporary(c, choose_leaf(&shape, TD_FLOAT16 + choose(4)));
  for (int d = 0; d < 2; d++) c->ints.at[c->ints.count++] = choose_int(1, 7);
  c->variant = choose(256);
}

static td_status run_interpolate(call *c, td_node **result) {
  return td_interpolate(c->operand ? c->operand : c->node, ints_of(&c->ints),
                        (td_filter)(c->variant % 4), c->variant & 4, c->variant & 8, result);
}

// Some pictures are thin enough to be resized lying on their side.
static void choose_picture(call *c) {
  td_shape shape = {3, {1 + choose(20), 1 + choose(6), 1 + choose(4)}};
  if (one_in(8)) shape = (td_shape){3, {101 + choose(20), 1, 1}};
  c->operand = temporary(c, choose_leaf(&shape, TD_UINT8));
  for (int i = 0; i < 4; i++) c->table[i] = one_in(4) ? TD_NONE : 1 + choose(9);
  c->variant = choose(256);
  c->fill = choose(256);
}

static td_image_geometry geometry_of(const call *c) {
  td_image_size none = {TD_NONE, TD_NONE}, first = {c->table[0], c->table[1]};
  td_image_size second = {c->table[3] == TD_NONE ? TD_NONE : c->table[2], c->table[3]};
  switch (c->variant >> 4 & 3) {
  case 0:
    return (td_image_geometry){none, TD_NONE, TD_NONE, none, second, c->variant & 64};
  case 1:
    return (td_image_geometry){none, first.height, first.width, second, none, false};
  default:
    return (td_image_geometry){first, TD_NONE, TD_NONE, second, none, false};
  }
}

static td_status run_prepare_image(call *c, td_node **result) {
  static const td_filter filters[] = {TD_NEAREST, TD_BILINEAR, TD_BICUBIC, TD_LANCZOS};
  static const td_dtype dtypes[] = {TD_UINT8, TD_FLOAT16, TD_FLOAT32};
  const td_shape *shape = &c->operand->shape;
  // The host checks this much of a picture, so a spoiled one must not reach the core.
  if (td_dtype_of(c->operand) != TD_UINT8 || shape->ndim != 3) {
    return TD_FAIL(TD_ARGUMENT, "not a picture");
  }
  td_reals one = {1, (double[]){1}};
  td_image_options options = {
      .channels = (td_channels)(c->fill % 3),
      .background = {c->variant & 4 ? 3 : 0, (int64_t[]){1, 2, 255}},
      .geometry = geometry_of(c),
      .filter = filters[c->variant % 4],
      .fill = {c->variant & 128 ? 3 : 0, (int64_t[]){3, 2, 1}},
      .scale = one,
      .mean = one,
      .std = one,
      .channels_last = c->variant & 8,
      .dtype = dtypes[c->fill / 3 % 3],
  };
  td_image_size size = {shape->size[0], shape->size[1]};
  td_image_job job;
  TD_TRY(td_image_begin(size, (int64_t)td_shape_numel(shape), &options, &job));
  td_image_add_tensor(job.work, c->operand);
  td_node_free(job.work);
  *result = job.result;
  return TD_OK;
}

// The boxes are `other`. The operand serves as both the scores and the classes.
static void choose_boxes(call *c) {
  td_shape shape = {2, {choose(12), 4}};
  c->other = temporary(c, choose_leaf(&shape, choose_dtype()));
  c->operand = choose_table(c, &(td_shape){1, {shape.size[0]}}, TD_FLOAT64, 0, 2);
  for (int i = 0; i < 4; i++) c->table[i] = one_in(4) ? TD_NONE : 1 + choose(9);
  c->variant = choose(256);
  c->length = one_in(2) ? TD_NONE : choose_int(0, 5);
}

static td_status run_convert_boxes(call *c, td_node **result) {
  return td_convert_boxes(c->other, (td_box_format)(c->variant % 3),
                          (td_box_format)(c->variant / 3 % 3), result);
}

static td_status run_restore_boxes(call *c, td_node **result) {
  td_image_geometry geometry = geometry_of(c);
  return td_restore_boxes(c->other, (td_image_size){5, 7}, &geometry, result);
}

static td_status run_nms(call *c, td_node **result) {
  td_nms_options options = {0.3, c->variant & 1 ? c->operand : NULL,
                            c->variant & 2 ? 1 : __builtin_nan(""), c->length};
  return td_nms(c->other, c->operand, &options, result);
}

const action tensor_actions[] = {
    {"matmul", MAKES_COPY, choose_matmul, .run = run_matmul},
    {"isin", MAKES_COPY, choose_isin, .run = run_isin},
    {"nonzero", MAKES_COPY, choose_tensor, .run = run_nonzero},
    {"unfold", MAKES_VIEW, choose_unfold, .run = run_unfold, .source = unfold_source},
    {"random", MAKES_COPY, choose_random, .run = run_random},
    {"multinomial", MAKES_COPY, choose_multinomial, .run = run_multinomial},
    {"interpolate", MAKES_COPY, choose_interpolate, .run = run_interpolate},
    {"prepare_image", MAKES_COPY, choose_picture, .run = run_prepare_image},
    {"convert_boxes", MAKES_COPY, choose_boxes, .run = run_convert_boxes},
    {"restore_boxes", MAKES_COPY, choose_boxes, .run = run_restore_boxes},
    {"nms", MAKES_COPY, choose_boxes, .run = run_nms},
    {0},
};
