// Padding and cropping, in five modes.
#include "engine/take.h"
#include "engine/walk.h"
#include "ops/arguments.h"
#include "tree/values.h"

static const char *const mode_names[] = {TD_PAD_MODE_NAMES};

// One dimension of a pad, as a crop followed by growth.
typedef struct {
  int64_t first_kept, kept, before, after;
} extent;

static const td_pad_options *options_of(const td_job *job) {
  return job->place.op->params;
}

static extent extent_of(int64_t n, int64_t start, int64_t size) {
  int64_t first_kept = TD_MAX(start, 0), kept = TD_MIN(start + size, n) - first_kept;
  return (extent){first_kept, kept, TD_MAX(-start, 0), TD_MAX(start + size - n, 0)};
}

static extent extent_at(const td_job *job, int d) {
  return extent_of(job->source->shape.size[d], job->place.op->axes[d].start,
                   job->result->shape.size[d]);
}

static bool reads_cropped(const td_job *job) {
  td_pad_mode mode = options_of(job)->mode;
  if (mode == TD_FILL || mode == TD_CIRCULAR) return false;
  for (int d = 0; d < job->place.op->rank; d++) {
    extent e = extent_at(job, d);
    int64_t widest = TD_MAX(e.before, e.after);
    int64_t reach = mode == TD_REPLICATE ? 1 : mode == TD_REFLECT ? widest + 1 : widest;
    if (widest > 0 && reach > e.kept) return true;
  }
  return false;
}

static bool changes_nothing(const td_job *job) {
  for (int d = 0; d < job->place.op->rank; d++) {
    if (job->place.op->axes[d].start != 0) return false;
  }
  return td_shape_equal(&job->source->shape, &job->result->shape);
}

static td_status prepare_pad(td_job *job) {
  bool is_held = job->place.is_in_place && !td_owns_storage(job->source);
  if (options_of(job)->is_strict && is_held && td_shape_numel(&job->source->shape) > 0) {
    if (!changes_nothing(job)) {
      return TD_FAIL(TD_BORROWED,
                     "a view or a loan would force a second copy, which inplace 'strict' forbids");
    }
    td_job_share(job, &job->source->view);
  }
  job->can_reuse = !reads_cropped(job);
  td_scalar fill = td_fill_at(job->place.operands[0].node, options_of(job)->fill.value);
  return td_encode_fill(fill, job->result->view.dtype, &job->bits);
}

// What is left of the job's source after cropping.
static td_view crop(const td_job *job) {
  td_view kept = job->source->view;
  for (int d = 0; d < job->place.op->rank; d++) {
    extent e = extent_at(job, d);
    td_view_narrow(&kept, d, (size_t)e.first_kept, (size_t)e.kept);
  }
  if (!job->can_reuse) return kept;
  // Within one block, cropping moves rows down and growth moves them up: a pass for each.
  td_view packed = kept;
  packed.offset = 0;
  td_view_pack(&packed);
  td_kernel_copy(&packed, &kept);
  return packed;
}

static void run_pad(const td_job *job, const td_view *to) {
  if (td_shape_numel(&to->shape) == 0) return;
  if (job->place.is_blank) {
    td_kernel_fill(to, job->bits);
    return;
  }
  if (reads_cropped(job)) {
    td_take_through_axes(job, to);
    return;
  }
  const td_view *from = &job->source->view;
  uint32_t before[TD_MAX_DIMS] = {0};
  bool crops = false;
  for (int d = 0; d < job->place.op->rank; d++) {
    int64_t start = job->place.op->axes[d].start;
    crops |= start > 0 || start + to->shape.size[d] < from->shape.size[d];
    before[d] = (uint32_t)TD_MAX(-start, 0);
  }
  td_view kept;
  if (crops) {
    kept = crop(job);
    from = &kept;
  }
  if (job->can_reuse && td_shape_equal(&from->shape, &to->shape)) return;
  td_kernel_pad(to, from, before, options_of(job)->mode, job->bits);
}

// A new member is shaped like the one at its edge. One that is not cropped stays where it was.
static td_member_source find_member(const td_axis *axis, uint32_t n, uint32_t size, uint32_t j) {
  int64_t index = td_axis_source(axis, n, size, j), own_place = index - axis->start;
  if (index < 0) return (td_member_source){axis->start + j < 0 ? 0 : n - 1, .is_blank = true};
  bool is_kept = own_place >= 0 && own_place < size;
  return (td_member_source){(uint32_t)index, .is_copy = is_kept && own_place != j};
}

static bool only_pads_the_end(const td_op *op, const td_node *stack) {
  if (stack->stack_dim >= op->rank || op->axes[stack->stack_dim].rule != TD_AXIS_PAD) return false;
  for (int d = 0; d < op->rank; d++) {
    bool is_resized = d != stack->stack_dim && op->shape.size[d] != stack->shape.size[d];
    if (is_resized || op->axes[d].start != 0) return false;
  }
  return true;
}

static const td_op_type pad_op = {.prepare = prepare_pad,
                                  .run = run_pad,
                                  .find_member = find_member,
                                  .only_resizes_end = only_pads_the_end};

// Which rule of its mode a pair of widths breaks, or NULL.
static const char *broken_rule(td_pad_mode mode, int64_t n, int64_t before, int64_t after) {
  int64_t size = n + before + after, widest = TD_MAX(before, after);
  int64_t kept = n + TD_MIN(before, 0) + TD_MIN(after, 0);
  if (size < 0 || (kept < 0 && (mode == TD_FILL || mode == TD_CIRCULAR))) {
    return "it crops more than there is";
  }
  if (widest <= 0 || mode == TD_FILL) return NULL;
  if (mode == TD_REPLICATE) return n == 0 && size > 0 ? "there is no edge to repeat" : NULL;
  if (mode == TD_REFLECT) return widest >= n ? "each width must be less than the size" : NULL;
  if (widest > n) return "each width must be at most the size";
  return mode == TD_CIRCULAR && kept == 0 ? "the crop leaves nothing to wrap" : NULL;
}

static bool is_all_zero(const td_node *by_key) {
  if (by_key->kind == TD_CONSTANT) return td_scalar_real(by_key->value) == 0;
  TD_EACH_CHILD(child, by_key) {
    if (!is_all_zero(child)) return false;
  }
  return true;
}

td_status td_pad(td_node *node, const td_pad_options *options, td_node **result) {
  td_ints widths = options->widths;
  td_fill fill = options->fill;
  td_pad_mode mode = options->mode;
  td_op op;
  td_op_init(&op, &pad_op, node);
  op.params = options;
  op.operands[0] = fill.by_key;
  if (widths.count % 2 != 0) {
    return TD_FAIL(TD_ARGUMENT, "expected pairs of (before, after) widths, got %I", &widths);
  }
  if (widths.count / 2 > op.rank) {
    return TD_FAIL(TD_SHAPE, "expected at most %d pairs of widths for the %s %S, got %I", op.rank,
                   td_is_container(node) ? "batch size" : "shape", &node->shape, &widths);
  }
  if (mode != TD_FILL &&
      (fill.by_key ? !is_all_zero(fill.by_key) : td_scalar_real(fill.value) != 0)) {
    return TD_FAIL(TD_ARGUMENT, "mode '%s' takes no value", mode_names[mode]);
  }
  for (int i = 0; i < widths.count; i += 2) {
    int d = options->from_last ? op.rank - 1 - i / 2 : i / 2;
    int64_t n = node->shape.size[d], before = widths.at[i], after = widths.at[i + 1];
    const char *broken = broken_rule(mode, n, before, after);
    if (broken) {
      return TD_FAIL(TD_SHAPE, "cannot pad dimension %d of size %l by (%l, %l) in mode '%s': %s", d,
                     n, before, after, mode_names[mode], broken);
    }
    TD_TRY(td_shape_set(&op.shape, d, n + before + after));
    op.axes[d].rule = TD_AXIS_PAD;
    op.axes[d].mode = mode;
    op.axes[d].start = -before;
  }
  TD_TRY(td_check_keys_exist(node, fill.by_key));
  return td_op_run(&op, node, result);
}
