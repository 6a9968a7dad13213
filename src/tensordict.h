// The TensorDict core: a tree of strided tensors in an arena whose blocks can move.
//
// Contracts shared by every function here:
// - A call that returns a status other than TD_OK has changed nothing, and td_error_message() says
//   why it failed.
// - A node written to `result` is the caller's, to free with td_node_free. Other node arguments are
//   only read, unless the comment says "consumes": those are used up whether or not the call fails.
// - Any call that allocates may move storage, so a data pointer is good only until the next one,
//   or for the length of a loan.
// - The core is single-threaded and has one arena.
#ifndef TENSORDICT_H
#define TENSORDICT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "tensordict_constants.h"

enum { TD_PAGE_BYTES = 65536 };

// ---- Errors ----

// ASCII. The host spells out two placeholders: {atom:N}, and {real:N} for a double's bits.
const char *td_error_message(void);

// ---- Values ----

// Stands for a value that the host keeps: a key, a dimension name, a class or a non-tensor. Equal
// values have equal atoms, and 0 is null.
typedef uint32_t td_atom;

typedef struct {
  td_scalar_kind kind;
  union {
    double real;
    int64_t integer;
    uint64_t natural; // also holds an atom
  };
} td_scalar;

typedef struct {
  int ndim;
  uint32_t size[TD_MAX_DIMS];
} td_shape;

// Unchecked integers from a user, each within ±2^53.
typedef struct {
  int count;
  const int64_t *at;
} td_ints;

typedef struct {
  int count;
  const double *at;
} td_reals;

typedef struct {
  int count;
  const td_atom *at;
} td_path;

// Takes the place of an optional integer that was left out.
#define TD_NONE INT64_MIN

// ---- Memory ----

typedef struct {
  uintptr_t origin;    // the address of linear memory's first byte
  size_t heap_start;   // the arena takes everything from this offset on
  size_t linear_bytes; // a multiple of TD_PAGE_BYTES
  bool (*grow)(size_t pages);
  uint32_t first_serial; // lets a host keep serials unique from one arena to the next
} td_host;

// Starts an empty arena, forgetting any earlier one.
void td_init(const td_host *host);

typedef struct {
  size_t live_bytes, peak_live_bytes, linear_bytes, live_nodes;
} td_stats;

typedef struct {
  size_t offset, bytes;
  uint32_t id;
  bool is_metadata, is_lent;
} td_block_info;

td_stats td_memory_stats(void);
void td_memory_reset_peak(void);
td_status td_memory_cap(uint64_t max_bytes);
td_status td_memory_reserve(uint64_t bytes);
// Grows linear memory by a page if it may, so that the host can time a growth.
bool td_memory_add_page(void);
// For a host that copies all of linear memory to grow it: each later growth doubles it.
void td_memory_use_long_steps(void);
// Walks the blocks by address: pass NULL, then each return value, until NULL comes back.
const void *td_memory_next_block(const void *cursor, td_block_info *info);
// NULL when the arena is consistent, else the rule that it breaks.
const char *td_memory_check(void);

// ---- Nodes ----

typedef struct td_node td_node;

// Uninitialised: fill it through td_tensor_data.
td_status td_tensor_new(td_ints shape, td_dtype dtype, td_node **result);
td_status td_tensor_full(td_ints shape, td_dtype dtype, td_scalar value, td_node **result);
td_status td_tensor_arange(td_scalar start, td_scalar end, td_scalar step, td_dtype dtype,
                           td_node **result);
// Converts packed values, and fails on one that an integer dtype cannot hold exactly.
td_status td_convert(void *to, td_dtype to_dtype, const void *from, td_dtype from_dtype,
                     size_t count);
// NULL unless the node is a contiguous leaf.
void *td_tensor_data(const td_node *node);
td_status td_constant_new(td_scalar value, td_node **result);

// Frees a node that has no parent, and everything under it. NULL is ignored.
void td_node_free(td_node *node);
// As td_node_free, but small views of the tree first get copies of what they see, if there is room,
// so that they do not keep all of its storage alive. So this may allocate.
void td_node_dispose(td_node *node);
// Takes a node from its parent, locked or not: for saving one entry of a tree about to be freed.
void td_node_detach(td_node *node);
// Safe on any address: whether it still holds the node that was given this serial.
bool td_node_is_live(const td_node *node, uint32_t serial);
uint32_t td_node_serial(const td_node *node);
uint32_t td_node_next_serial(void);
td_kind td_node_kind(const td_node *node);
bool td_node_is_non_tensor(const td_node *node);
td_atom td_node_tag(const td_node *node);
// The key in its dict, or the position in its stack.
td_atom td_node_key(const td_node *node);
td_node *td_node_parent(const td_node *node);
td_node *td_node_first(const td_node *node);
td_node *td_node_next(const td_node *node);
td_node *td_node_member(const td_node *stack, uint32_t index);
// How many of a lazy stack's first members are the same as at the last call of this.
uint32_t td_members_unchanged(td_node *stack);
// Visits every atom that a live node holds, so that the host can drop the others.
void td_visit_atoms(void (*visit)(td_atom));
// NULL when the tree is consistent, else the rule that it breaks.
const char *td_node_check(const td_node *node);

// ---- Building containers ----
// A draft is a tree under construction. Nothing is checked as it grows: td_draft_finish or an edit
// checks it whole, and only then adopts the nodes that it stands in for.

// `tag` is the host's class, which every op carries over. The batch size comes from the parent.
td_status td_draft_dict(td_atom tag, td_node **result);
td_status td_draft_list(td_node **result);
// The same tree, unlocked, on the same storage.
td_status td_node_alias(td_node *node, td_node **result);
// Has `node` take the place of `draft`, an alias of it or a new leaf, if the call succeeds. It must
// have no parent, and be offered only once.
void td_draft_adopt(td_node *draft, td_node *node);
// Says that a user typed out this leaf's numbers. Its dtype only carries them, and is not one that
// math should promote to.
void td_draft_literal(td_node *leaf);
// Says that a list holds views of the members of `stack`, and so overlaps itself if that does.
void td_draft_views_of(td_node *list, const td_node *stack);
// Gives the draft whole-batch values of its own, in place of ones that it shares. A node that the
// draft adopts goes on sharing with its views.
void td_unshare_draft(td_node *draft);
// Consumes `child`. A list ignores `key`.
void td_draft_add(td_node *draft, td_atom key, td_node *child);
// These two fix a dict's batch size, or turn a list into a lazy stack. The draft stays the
// caller's; after a failure it is good only for freeing. `shape` is needed when the list is empty.
td_status td_draft_set_batch(td_node *draft, td_ints batch_size);
td_status td_draft_stack(td_node *draft, int64_t dim, const td_ints *shape);
// Consumes `dict`, a draft that adopts nothing, and gives its keys to a stack with no members.
td_status td_draft_stand_in(td_node *stack, td_node *dict);
void td_draft_finish(td_node *draft);

// ---- Editing containers ----
// What an edit replaces or removes waits for td_take_evicted.

// Both consume the draft. td_update merges nested containers, where td_set replaces them.
td_status td_set(td_node *container, td_path path, td_node *draft);
td_status td_update(td_node *container, td_node *draft);
td_status td_remove(td_node *container, td_path path);
td_status td_rename(td_node *container, td_path from, td_path to);
// The caller's, or NULL when none is left.
td_node *td_take_evicted(td_node **former_parent);
// Consumes a draft of the same keys, whose contents `container` and its entries take on.
td_status td_replace(td_node *container, td_node *draft);
td_status td_set_batch_size(td_node *container, td_ints batch_size);
td_status td_set_names(td_node *container, td_path names);
td_status td_set_locked(td_node *container, bool locked);
void td_set_read_only(td_node *node, bool is_read_only);
td_status td_check_unlocked(const td_node *node);

// ---- Reading ----
// These allocate nothing. A path may cross lazy stacks, and then reads as if they were dense.

typedef struct {
  td_kind kind; // TD_DICT or TD_LAZY for a container, as it is stored
  td_dtype dtype;
  td_shape shape;
  const uint32_t *strides; // NULL across a lazy stack
  const td_atom *names;
  td_atom constant;
  int stack_dim;
  bool is_contiguous, is_locked;
  const td_node *keys_like; // a dict with the keys to try under this container, or NULL
} td_info;

// The entry itself, or NULL if it is missing or lies across a lazy stack.
td_node *td_find(const td_node *container, td_path path);
bool td_has(const td_node *node, td_path path);
// With `uniform`, fails where members of a lazy stack differ in keys or leaf shapes.
td_status td_describe(const td_node *node, td_path path, bool uniform, td_info *info);
// Copies elements [start, start + count) in row-major order, from a leaf that td_describe passed.
void td_read(const td_node *node, td_path path, size_t start, size_t count, void *out);
uint64_t td_byte_length(const td_node *node);
bool td_shares_storage(const td_node *a, const td_node *b);
// A number that changes whenever an op writes to the storage under the node, or replaces it.
uint32_t td_storage_version(const td_node *node);

// A tree on the same storage, which neither moves nor is freed until td_loan_end.
td_status td_loan_begin(td_node *node, uint64_t reserve_bytes, td_node **loan);
// Says whether that was the last loan.
bool td_loan_end(td_node *loan);
// Whether a loan is open on a tensor's storage.
bool td_is_lent(const td_node *tensor);

// A view of a tensor that keeps its values: a later write or loan first gives it a copy of them.
// The tensor must not be lent. The result must not be written to, nor put in a container.
td_status td_snapshot(td_node *tensor, td_node **result);

// ---- Operations ----
// Each works on a tensor's dimensions, or on a container's batch dimensions. Where `result` is
// marked as optional, NULL runs the op in place.

// One value for every leaf, or a draft of constants that mirrors the tree.
typedef struct {
  td_scalar value;
  td_node *by_key;
} td_fill;

typedef struct {
  td_ints widths;
  bool from_last; // torch's order of pairs
  td_pad_mode mode;
  td_fill fill;
  bool is_strict; // in place, a leaf whose storage is shared is refused instead of copied
} td_pad_options;

typedef struct {
  td_index_kind kind;
  int64_t start, stop, step; // TD_AT uses `start`; a slice may leave any as TD_NONE
  td_node *picks;            // whole numbers, or a mask of bool or uint8
} td_index_item;

// Views.
td_status td_view_shape(td_node *node, td_ints shape, td_node **result);
td_status td_permute(td_node *node, td_ints dims, td_node **result);
td_status td_transpose(td_node *node, int64_t a, int64_t b, td_node **result);
td_status td_squeeze(td_node *node, int64_t dim, td_node **result);
td_status td_unsqueeze(td_node *node, int64_t dim, td_node **result);
td_status td_expand(td_node *node, td_ints shape, td_node **result);
td_status td_narrow(td_node *node, int64_t dim, int64_t start, int64_t length, td_node **result);
td_status td_index(td_node *node, const td_index_item *items, int count, td_node **result);
// `keys` is a draft with a constant at each path.
td_status td_select_keys(td_node *container, td_node *keys, bool exclude, td_node **result);
// These give a list. `sizes` is a 0-dimensional tensor, or one size per piece.
td_status td_unbind(td_node *node, int64_t dim, td_node **result);
td_status td_split(td_node *node, td_node *sizes, int64_t dim, td_node **result);
td_status td_chunk(td_node *node, int64_t chunks, int64_t dim, td_node **result);

// A flattened tensor, with its shape in memory order and the permutation that undoes that order.
typedef struct {
  td_node *flat;
  td_shape permuted;
  uint32_t inverse[TD_MAX_DIMS];
} td_flattened;
td_status td_flatten_unordered(td_node *tensor, int64_t start, int64_t end, td_flattened *result);
// Takes what td_flatten_unordered gave, and any tensor of the flat shape.
td_status td_restore(td_node *tensor, td_ints flat_shape, td_ints permuted, td_ints inverse,
                     td_node **result);

// Ops whose `result` is optional.
td_status td_pad(td_node *node, const td_pad_options *options, td_node **result);
td_status td_reshape(td_node *node, td_ints shape, td_node **result);
td_status td_flatten(td_node *node, int64_t start, int64_t end, td_node **result);
td_status td_unflatten(td_node *node, int64_t dim, td_ints sizes, td_node **result);
td_status td_contiguous(td_node *node, td_node **result);
td_status td_repeat(td_node *node, td_ints counts, td_node **result);
td_status td_repeat_interleave(td_node *node, td_node *repeats, int64_t dim, int64_t output_size,
                               td_node **result);
td_status td_roll(td_node *node, td_ints shifts, td_ints dims, td_node **result);
td_status td_gather(td_node *node, int64_t dim, td_node *index, td_node **result);
td_status td_index_select(td_node *node, int64_t dim, td_node *index, td_node **result);
// `pad`, if given, stands in for a key that only one side has.
td_status td_where(td_node *node, td_node *condition, td_node *other, const td_scalar *pad,
                   td_node **result);
td_status td_to(td_node *node, td_dtype dtype, td_cast_filter only, td_node **result);

// Copies.
td_status td_clone(td_node *node, td_node **result);
td_status td_to_dense(td_node *stack, td_node **result);
// A read-only copy of an entry that lies across a lazy stack.
td_status td_get_stacked(td_node *container, td_path path, td_node **result);
td_status td_stack(td_node *list, int64_t dim, td_node **result);
td_status td_cat(td_node *list, int64_t dim, td_node **result);

typedef struct {
  int64_t pad_dim;
  bool batch_first, pad_left;
  td_fill fill;
  td_atom mask_key; // 0 for no masks
} td_sequence_options;
td_status td_pad_sequence(td_node *list, const td_sequence_options *options, td_node **result);

// Buffers. `rows` is a draft that adopts nothing, and is consumed.
td_status td_append_rows(td_node *node, td_node *rows);
// `rows` is whole numbers, which may repeat or count from the end, or a bool for each row.
td_status td_delete_rows(td_node *node, td_node *rows);
// `batch_size` takes the place of all the node's own dimensions.
td_status td_zeros_like(td_node *node, td_ints batch_size, td_node **result);

td_status td_equals(td_node *a, td_node *b, bool *equal);

// Math. An operand is a constant, a tensor, or beside a container also a container. There is one
// for each input of the op after the first. A NULL `result` writes into the node's own storage.
td_status td_pointwise(td_pointwise_op which, td_node *node, td_node *const *operands,
                       td_node **result);

typedef struct {
  td_ints dims;        // none for every dimension of every leaf
  bool takes_features; // with no `dims`: only those that are not batch dimensions
  bool keeps_dims;
  td_node *mask;    // a tensor that lines up with the leading dimensions, or NULL
  double parameter; // the correction of var and std, or the p of norm
} td_reduce_options;
td_status td_reduce(td_reduction which, td_node *node, const td_reduce_options *options,
                    td_node **result);
// Whether any element in the tree that `mask` (or NULL) lets count has the given truth.
td_status td_find_truth(td_node *node, td_node *mask, bool truth, bool *is_found);

// For tensors only. `other` is a tensor too. With no `dtype`, the two are promoted.
td_status td_matmul(td_node *tensor, td_node *other, const td_dtype *dtype, td_node **result);
td_status td_nonzero(td_node *tensor, td_node **result);
// Also for a non-tensor, whose `values` are a non-tensor too. They may be a constant.
td_status td_isin(td_node *node, td_node *values, td_node **result);
// A view, whose windows may overlap.
td_status td_unfold(td_node *tensor, int64_t dim, int64_t size, int64_t step, td_node **result);

// Random numbers. A generator is a seed, and how many times it has given 64 bits.
typedef struct {
  uint64_t seed, draws;
} td_rng;
// Normal, or else uniform from 0 up to 1.
td_status td_random_floats(td_rng *rng, td_ints shape, td_dtype dtype, bool is_normal,
                           td_node **result);
// Both ends are included. They must be integers, and in order.
td_status td_randint(td_rng *rng, td_ints shape, td_dtype dtype, td_scalar lowest,
                     td_scalar highest, td_node **result);
td_status td_randperm(td_rng *rng, int64_t count, td_dtype dtype, td_node **result);
td_status td_multinomial(td_rng *rng, td_node *weights, int64_t count, bool replaces,
                         td_node **result);

// Along a dimension. Non-tensors stay as they are, except that they follow their rows in a flip.
// `mask` is as in a reduction.
td_status td_softmax(td_node *node, int64_t dim, bool gives_log, td_node *mask, td_node **result);
td_status td_cumsum(td_node *node, int64_t dim, td_node **result);
td_status td_normalize(td_node *node, int64_t dim, double p, double eps, td_node **result);
td_status td_flip(td_node *node, td_ints dims, td_node **result);

typedef struct {
  int64_t dim;
  int64_t k; // how many elements of each line to keep, or TD_NONE for all
  bool descending, gives_values;
  td_node *mask; // NULL, or says for each index along `dim` whether it counts; then `k` is a most
} td_sort_options;
typedef struct {
  td_node *values, *indices;
} td_sorted;
td_status td_sort(td_node *tensor, const td_sort_options *options, td_sorted *result);

// Writes into existing storage. `value` is a constant, a tensor to broadcast, or a container.
// These refuse a value that the dtype would not keep, as kernels/changes.h says.
td_status td_assign(td_node *node, td_node *value);
// A lone number is a fill value here, and so may lose its fraction.
td_status td_assign_at(td_node *node, const td_index_item *items, int count, td_node *value);
// These two cast a tensor as td_to does, and take a number as a fill value.
td_status td_assign_cast(td_node *node, td_node *value);
td_status td_assign_masked(td_node *node, td_node *mask, td_node *value);
// As td_assign, but keys, shapes and dtypes must all match.
td_status td_assign_out(td_node *out, td_node *value);

// ---- Pictures ----

// Resizes an [N, C, H, W] tensor as torch does. `size` is one number, or a height and a width.
td_status td_interpolate(td_node *tensor, td_ints size, td_filter filter, bool antialias,
                         bool aligns_corners, td_node **result);

typedef struct {
  int64_t height, width;
} td_image_size;

// How a picture gets its new size. Any size may be TD_NONE.
typedef struct {
  td_image_size resize;
  int64_t shortest_edge, longest_edge;
  td_image_size crop;
  td_image_size letterbox; // takes the place of all the others
  bool aligns_start;       // a letterbox has all its padding below and to the right
} td_image_geometry;

// The steps of preparing a picture for a model, in their order.
typedef struct {
  td_channels channels;
  td_ints background; // three bytes, or none to drop alpha
  td_image_geometry geometry;
  td_filter filter;
  td_ints fill;              // three bytes for the padding, or none for black
  td_reals scale, mean, std; // each one number, or one for each channel of the result
  bool channels_last;
  td_dtype dtype; // uint8, float16 or float32
} td_image_options;

typedef struct {
  td_node *work, *result; // both are the caller's to free
  uint8_t *band;          // room for some whole rows of the picture
  size_t band_bytes;
} td_image_job;

// A picture passes through in bands of rows, so that the arena never holds all of it. Nothing may
// allocate from td_image_begin until the last band has been added, and the result is then whole.
td_status td_image_begin(td_image_size size, int64_t byte_count, const td_image_options *options,
                         td_image_job *job);
// Takes the next rows from the job's `band`, which the caller has filled.
void td_image_add_band(td_node *work);
// Takes all the rows from a uint8 tensor that has the picture's bytes.
void td_image_add_tensor(td_node *work, const td_node *picture);

// ---- Audio ----

// A resampler at the start of a stream. It is a uint8 tensor that holds no address, so a host may
// keep its bytes outside the arena, and put them in a new tensor later.
td_status td_resampler_new(int64_t from_rate, int64_t to_rate, td_node **result);

// A recording, or the next part of a stream.
typedef struct {
  int64_t length, channels; // the length is that of one channel
  td_dtype dtype;           // float32 or int16
  bool is_interleaved;
  bool is_last; // the stream ends here, and the resampler is then ready for another
} td_sound;

typedef struct {
  td_node *work, *result; // both are the caller's to free
  // Room for `band_length` samples of each channel: interleaved, or one channel after another.
  void *band;
  size_t band_length;
} td_resample_job;

// Sound passes through in bands, so that the arena never holds all of it. Nothing may allocate from
// td_resample_begin until td_resample_finish, and the result, the mean of the channels at the new
// rate, is then whole.
td_status td_resample_begin(td_node *resampler, const td_sound *sound, td_resample_job *job);
// Takes the next samples from the job's `band`, which the caller has filled.
void td_resample_add_band(td_node *work);
// Gives the number of bytes, at the resampler's start, that the next job needs as they now are.
size_t td_resample_finish(td_node *work);

typedef struct {
  int64_t bins; // TD_NONE keeps the bins of the transform
  int64_t sample_rate;
  double min_frequency, max_frequency;
  td_mel_scale scale;
  bool has_equal_areas; // Slaney's norm
} td_mel_options;

// The steps from samples to a spectrogram, in their order. The real numbers must be finite.
typedef struct {
  int64_t frame_length, hop_length, fft_length;
  td_node *window; // NULL stands for a periodic Hann window
  bool is_centered;
  td_pad_mode pad_mode;
  bool removes_dc_offset;
  double preemphasis, power;
  td_mel_options mel;
  double floor; // applies with mel bins or a logarithm
  td_logarithm logarithm;
} td_spectrogram_options;

// Each takes a float tensor of one dimension, and gives float32 [bins, frames].
td_status td_spectrogram(td_node *samples, const td_spectrogram_options *options, td_node **result);
td_status td_whisper_features(td_node *samples, int64_t bins, td_node **result);

// ---- Boxes ----
// A box is four numbers along the last dimension. Results are float64 if the boxes are, and
// otherwise float32.

td_status td_convert_boxes(td_node *boxes, td_box_format from, td_box_format to, td_node **result);
// Takes corners in a prepared picture back to the original, which has `size`.
td_status td_restore_boxes(td_node *boxes, td_image_size size, const td_image_geometry *geometry,
                           td_node **result);

typedef struct {
  double iou;
  td_node *classes; // or NULL
  double min_score; // NaN for none
  int64_t limit;    // or TD_NONE
} td_nms_options;
td_status td_nms(td_node *boxes, td_node *scores, const td_nms_options *options, td_node **result);

#endif
