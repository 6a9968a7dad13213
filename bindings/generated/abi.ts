// Written by `npm run generate` from bindings/table/. Change the table, not this.
/** A node's address, or 0 for none. It can be negative: addresses are signed 32-bit here. */
export type NodePtr = number & { readonly brand: 'node' };
export const NO_NODE = 0 as NodePtr;

/** The fewest samples a second. */
export const MIN_SAMPLE_RATE = 1000;
/** The most samples a second. */
export const MAX_SAMPLE_RATE = 384000;
/** The most channels in a recording. */
export const MAX_AUDIO_CHANNELS = 1024;
/** The longest transform, and the most mel bins. */
export const MAX_FFT_LENGTH = 16384;
/** The most dimensions that a tensor or a batch size may have. */
export const MAX_DIMS = 16;
/** The most levels that containers may nest. */
export const MAX_DEPTH = 64;
/** One page short of 4 GiB, so that the address just past the last block fits 32 bits. */
export const MAX_LINEAR_BYTES = 4294901760;
/** How many numbers the block for arguments and results holds. */
export const SLOTS = 512;
/** The size of the block that bulk data passes through. */
export const SCRATCH_BYTES = 65536;
/** The most pixels on a side, before or after resizing. */
export const MAX_IMAGE_SIDE = 65535;
/** The most pixels in a picture, or in its result. */
export const MAX_IMAGE_PIXELS = 268435456;

export const MelScale = { htk: 0, slaney: 1, kaldi: 2 } as const;
export type MelScale = (typeof MelScale)[keyof typeof MelScale];
export const MEL_SCALE_NAMES = ['htk', 'slaney', 'kaldi'] as const;

export const Logarithm = { none: 0, log: 1, log10: 2 } as const;
export type Logarithm = (typeof Logarithm)[keyof typeof Logarithm];
export const LOGARITHM_NAMES = ['none', 'log', 'log10'] as const;

export const Cut = { none: 0, right: 1, left: 2 } as const;
export type Cut = (typeof Cut)[keyof typeof Cut];
export const CUT_NAMES = ['none', 'right', 'left'] as const;

export const SampleColumn = { offset: 0, rank: 1, sizes: 2 } as const;
export type SampleColumn = (typeof SampleColumn)[keyof typeof SampleColumn];
export const SAMPLE_COLUMN_NAMES = ['offset', 'rank', 'sizes'] as const;

export const Status = {
  OK: 0,
  ARGUMENT: 1,
  SHAPE: 2,
  DTYPE: 3,
  KEY: 4,
  INDEX: 5,
  LOCKED: 6,
  DISPOSED: 7,
  BORROWED: 8,
  OUT_OF_MEMORY: 9,
  LIMIT: 10,
} as const;
export type Status = (typeof Status)[keyof typeof Status];
export const STATUS_NAMES = [
  'OK',
  'ARGUMENT',
  'SHAPE',
  'DTYPE',
  'KEY',
  'INDEX',
  'LOCKED',
  'DISPOSED',
  'BORROWED',
  'OUT_OF_MEMORY',
  'LIMIT',
] as const;

export const Dtype = {
  bool: 0,
  uint8: 1,
  int8: 2,
  uint16: 3,
  int16: 4,
  uint32: 5,
  int32: 6,
  uint64: 7,
  int64: 8,
  float16: 9,
  bfloat16: 10,
  float32: 11,
  float64: 12,
  'non-tensor': 13,
} as const;
export type Dtype = (typeof Dtype)[keyof typeof Dtype];
export const DTYPE_NAMES = [
  'bool',
  'uint8',
  'int8',
  'uint16',
  'int16',
  'uint32',
  'int32',
  'uint64',
  'int64',
  'float16',
  'bfloat16',
  'float32',
  'float64',
  'non-tensor',
] as const;

export const Kind = { leaf: 0, constant: 1, dict: 2, lazy: 3 } as const;
export type Kind = (typeof Kind)[keyof typeof Kind];
export const KIND_NAMES = ['leaf', 'constant', 'dict', 'lazy'] as const;

export const ScalarKind = {
  real: 0,
  signed: 1,
  unsigned: 2,
  boolean: 3,
  huge: 4,
  atom: 5,
} as const;
export type ScalarKind = (typeof ScalarKind)[keyof typeof ScalarKind];
export const SCALAR_KIND_NAMES = ['real', 'signed', 'unsigned', 'boolean', 'huge', 'atom'] as const;

export const PadMode = {
  constant: 0,
  replicate: 1,
  reflect: 2,
  symmetric: 3,
  circular: 4,
} as const;
export type PadMode = (typeof PadMode)[keyof typeof PadMode];
export const PAD_MODE_NAMES = [
  'constant',
  'replicate',
  'reflect',
  'symmetric',
  'circular',
] as const;

export const CastFilter = { all: 0, float: 1, integer: 2 } as const;
export type CastFilter = (typeof CastFilter)[keyof typeof CastFilter];
export const CAST_FILTER_NAMES = ['all', 'float', 'integer'] as const;

export const IndexKind = { at: 0, slice: 1, newAxis: 2, ellipsis: 3, pick: 4 } as const;
export type IndexKind = (typeof IndexKind)[keyof typeof IndexKind];
export const INDEX_KIND_NAMES = ['at', 'slice', 'newAxis', 'ellipsis', 'pick'] as const;

export const Filter = {
  nearest: 0,
  'nearest-exact': 1,
  bilinear: 2,
  bicubic: 3,
  lanczos: 4,
} as const;
export type Filter = (typeof Filter)[keyof typeof Filter];
export const FILTER_NAMES = ['nearest', 'nearest-exact', 'bilinear', 'bicubic', 'lanczos'] as const;

export const Channels = { rgb: 0, bgr: 1, gray: 2 } as const;
export type Channels = (typeof Channels)[keyof typeof Channels];
export const CHANNELS_NAMES = ['rgb', 'bgr', 'gray'] as const;

export const BoxFormat = { xyxy: 0, xywh: 1, cxcywh: 2 } as const;
export type BoxFormat = (typeof BoxFormat)[keyof typeof BoxFormat];
export const BOX_FORMAT_NAMES = ['xyxy', 'xywh', 'cxcywh'] as const;

export const Reduction = {
  sum: 0,
  prod: 1,
  amax: 2,
  amin: 3,
  any: 4,
  all: 5,
  argmax: 6,
  argmin: 7,
  mean: 8,
  var: 9,
  std: 10,
  logsumexp: 11,
  norm: 12,
} as const;
export type Reduction = (typeof Reduction)[keyof typeof Reduction];
export const REDUCTION_NAMES = [
  'sum',
  'prod',
  'amax',
  'amin',
  'any',
  'all',
  'argmax',
  'argmin',
  'mean',
  'var',
  'std',
  'logsumexp',
  'norm',
] as const;

export const PointwiseOp = {
  add: 0,
  sub: 1,
  mul: 2,
  div: 3,
  pow: 4,
  remainder: 5,
  maximum: 6,
  minimum: 7,
  clamp: 8,
  neg: 9,
  abs: 10,
  sign: 11,
  floor: 12,
  ceil: 13,
  round: 14,
  sqrt: 15,
  rsqrt: 16,
  exp: 17,
  log: 18,
  log1p: 19,
  sin: 20,
  cos: 21,
  tanh: 22,
  sigmoid: 23,
  eq: 24,
  ne: 25,
  lt: 26,
  le: 27,
  gt: 28,
  ge: 29,
  isnan: 30,
  isfinite: 31,
  logicalAnd: 32,
  logicalOr: 33,
  logicalNot: 34,
} as const;
export type PointwiseOp = (typeof PointwiseOp)[keyof typeof PointwiseOp];
export const POINTWISE_OP_NAMES = [
  'add',
  'sub',
  'mul',
  'div',
  'pow',
  'remainder',
  'maximum',
  'minimum',
  'clamp',
  'neg',
  'abs',
  'sign',
  'floor',
  'ceil',
  'round',
  'sqrt',
  'rsqrt',
  'exp',
  'log',
  'log1p',
  'sin',
  'cos',
  'tanh',
  'sigmoid',
  'eq',
  'ne',
  'lt',
  'le',
  'gt',
  'ge',
  'isnan',
  'isfinite',
  'logicalAnd',
  'logicalOr',
  'logicalNot',
] as const;

/** The module as it is. The stubs in calls.ts are the way to call it. */
export interface Exports {
  memory: WebAssembly.Memory;
  softmax(node: NodePtr, dim: number, givesLog: number, mask: NodePtr): NodePtr;
  cumsum(node: NodePtr, dim: number): NodePtr;
  normalize(node: NodePtr, dim: number, p: number, eps: number): NodePtr;
  flip(node: NodePtr): NodePtr;
  sort(
    node: NodePtr,
    dim: number,
    k: number,
    descending: number,
    givesValues: number,
    mask: NodePtr,
  ): number;
  resampler_new(fromRate: number, toRate: number): NodePtr;
  resample_begin(
    resampler: NodePtr,
    length: number,
    channels: number,
    dtype: number,
    isInterleaved: number,
    isLast: number,
  ): number;
  resample_add_band(work: NodePtr): void;
  resample_finish(work: NodePtr): number;
  spectrogram(
    samples: NodePtr,
    frameLength: number,
    hopLength: number,
    fftLength: number,
    window: NodePtr,
    isCentered: number,
    padMode: number,
    removesDcOffset: number,
    preemphasis: number,
    power: number,
    melBins: number,
    sampleRate: number,
    minFrequency: number,
    maxFrequency: number,
    scale: number,
    hasEqualAreas: number,
    lowest: number,
    logarithm: number,
  ): NodePtr;
  whisper_features(samples: NodePtr, bins: number): NodePtr;
  collate_measure(neverPads: number, padLeft: number, cut: number, keep: number): number;
  collate_field(
    table: NodePtr,
    draft: NodePtr,
    key: number,
    dtype: number,
    maskKey: number,
    maskDtype: number,
    lengthsKey: number,
    lengthsDtype: number,
    positionsKey: number,
    positionsDtype: number,
    neverPads: number,
    padLeft: number,
    cut: number,
    keep: number,
  ): NodePtr;
  collate_find_misfit(
    table: NodePtr,
    neverPads: number,
    padLeft: number,
    cut: number,
    keep: number,
  ): number;
  collate_write(
    table: NodePtr,
    batch: NodePtr,
    sample: number,
    elements: NodePtr,
    neverPads: number,
    padLeft: number,
    cut: number,
    keep: number,
  ): void;
  collate_widen(table: NodePtr, batch: NodePtr): void;
  mask_windows(mask: NodePtr): NodePtr;
  plan_batches(
    items: number,
    count: number,
    maxBatchSize: number,
    maxTokens: number,
    callCost: number,
    sizes: number,
    workspace: number,
  ): number;
  append_rows(node: NodePtr, rows: NodePtr): number;
  delete_rows(node: NodePtr, rows: NodePtr): number;
  zeros_like(node: NodePtr): NodePtr;
  interpolate(node: NodePtr, filter: number, antialias: number, corners: number): NodePtr;
  image_begin(
    height: number,
    width: number,
    byteCount: number,
    channels: number,
    resizeHeight: number,
    resizeWidth: number,
    shortestEdge: number,
    longestEdge: number,
    cropHeight: number,
    cropWidth: number,
    boxHeight: number,
    boxWidth: number,
    alignsStart: number,
    filter: number,
    channelsLast: number,
    dtype: number,
  ): number;
  image_add_band(work: NodePtr): void;
  image_add_tensor(work: NodePtr, picture: NodePtr): void;
  convert_boxes(boxes: NodePtr, from: number, to: number): NodePtr;
  restore_boxes(
    boxes: NodePtr,
    height: number,
    width: number,
    resizeHeight: number,
    resizeWidth: number,
    shortestEdge: number,
    longestEdge: number,
    cropHeight: number,
    cropWidth: number,
    boxHeight: number,
    boxWidth: number,
    alignsStart: number,
  ): NodePtr;
  nms(
    boxes: NodePtr,
    scores: NodePtr,
    iou: number,
    classes: NodePtr,
    minScore: number,
    limit: number,
  ): NodePtr;
  start(firstSerial: number): void;
  next_serial(): number;
  slots_address(): number;
  scratch_address(): number;
  last_status(): number;
  last_message(): number;
  memory_stats(): number;
  node_count(): number;
  memory_reset_peak(): void;
  memory_cap(maxBytes: number): number;
  memory_reserve(bytes: number): number;
  memory_add_page(): number;
  memory_use_long_steps(): void;
  memory_next_block(cursor: number): number;
  loan_begin(node: NodePtr, reserveBytes: number): NodePtr;
  loan_end(loan: NodePtr): number;
  mark_atoms(first: number): number;
  view_shape(node: NodePtr): NodePtr;
  permute(node: NodePtr): NodePtr;
  transpose(node: NodePtr, a: number, b: number): NodePtr;
  squeeze(node: NodePtr, dim: number): NodePtr;
  unsqueeze(node: NodePtr, dim: number): NodePtr;
  expand(node: NodePtr): NodePtr;
  narrow(node: NodePtr, dim: number, start: number, length: number): NodePtr;
  index(node: NodePtr): NodePtr;
  select_keys(node: NodePtr, keys: NodePtr, excludes: number): NodePtr;
  unbind(node: NodePtr, dim: number): NodePtr;
  split(node: NodePtr, sizes: NodePtr, dim: number): NodePtr;
  chunk(node: NodePtr, chunks: number, dim: number): NodePtr;
  flatten_unordered(node: NodePtr, start: number, end: number): number;
  restore(node: NodePtr): NodePtr;
  pad(
    node: NodePtr,
    fromLast: number,
    mode: number,
    byKey: NodePtr,
    isStrict: number,
    inPlace: number,
  ): NodePtr;
  reshape(node: NodePtr, inPlace: number): NodePtr;
  flatten(node: NodePtr, start: number, end: number, inPlace: number): NodePtr;
  unflatten(node: NodePtr, dim: number, inPlace: number): NodePtr;
  contiguous(node: NodePtr, inPlace: number): NodePtr;
  repeat(node: NodePtr, inPlace: number): NodePtr;
  repeat_interleave(
    node: NodePtr,
    repeats: NodePtr,
    dim: number,
    outputSize: number,
    inPlace: number,
  ): NodePtr;
  roll(node: NodePtr, inPlace: number): NodePtr;
  gather(node: NodePtr, dim: number, picks: NodePtr, inPlace: number): NodePtr;
  index_select(node: NodePtr, dim: number, picks: NodePtr, inPlace: number): NodePtr;
  where(
    node: NodePtr,
    condition: NodePtr,
    other: NodePtr,
    hasPad: number,
    inPlace: number,
  ): NodePtr;
  to(node: NodePtr, dtype: number, only: number, inPlace: number): NodePtr;
  clone(node: NodePtr): NodePtr;
  to_dense(node: NodePtr): NodePtr;
  get_stacked(node: NodePtr): NodePtr;
  stack(node: NodePtr, dim: number): NodePtr;
  cat(node: NodePtr, dim: number): NodePtr;
  pad_sequence(
    node: NodePtr,
    padDim: number,
    batchFirst: number,
    padsLeft: number,
    byKey: NodePtr,
    maskKey: number,
  ): NodePtr;
  equals(node: NodePtr, other: NodePtr): number;
  pointwise(
    which: number,
    node: NodePtr,
    first: NodePtr,
    second: NodePtr,
    inPlace: number,
  ): NodePtr;
  assign(node: NodePtr, value: NodePtr): number;
  assign_cast(node: NodePtr, value: NodePtr): number;
  assign_masked(node: NodePtr, mask: NodePtr, value: NodePtr): number;
  assign_at(node: NodePtr, value: NodePtr): number;
  assign_out(node: NodePtr, value: NodePtr): number;
  rng_load(draws: number): void;
  rng_draws(): number;
  random_floats(dtype: number, isNormal: number): NodePtr;
  randint(dtype: number): NodePtr;
  randperm(count: number, dtype: number): NodePtr;
  multinomial(node: NodePtr, count: number, replaces: number): NodePtr;
  reduce(
    which: number,
    node: NodePtr,
    takesFeatures: number,
    keepsDims: number,
    mask: NodePtr,
    parameter: number,
  ): NodePtr;
  find_truth(node: NodePtr, mask: NodePtr, truth: number): number;
  matmul(node: NodePtr, other: NodePtr, hasDtype: number, dtype: number): NodePtr;
  isin(node: NodePtr, values: NodePtr): NodePtr;
  nonzero(node: NodePtr): NodePtr;
  unfold(node: NodePtr, dim: number, size: number, step: number): NodePtr;
  node_is_live(node: NodePtr, serial: number): number;
  node_serial(node: NodePtr): number;
  node_family(node: NodePtr): number;
  node_tag(node: NodePtr): number;
  node_key(node: NodePtr): number;
  node_parent(node: NodePtr): NodePtr;
  node_first(node: NodePtr): NodePtr;
  node_next(node: NodePtr): NodePtr;
  node_member(stack: NodePtr, index: number): NodePtr;
  members_unchanged(stack: NodePtr): number;
  node_data(node: NodePtr): number;
  node_free(node: NodePtr): void;
  node_dispose(node: NodePtr): void;
  node_detach(node: NodePtr): void;
  node_alias(node: NodePtr): NodePtr;
  byte_length(node: NodePtr): number;
  storage_version(node: NodePtr): number;
  snapshot(tensor: NodePtr): NodePtr;
  is_lent(tensor: NodePtr): number;
  shares_storage(a: NodePtr, b: NodePtr): number;
  tensor_new(dtype: number): NodePtr;
  tensor_full(dtype: number): NodePtr;
  tensor_arange(dtype: number): NodePtr;
  convert(to: number, toDtype: number, from: number, fromDtype: number, count: number): number;
  constant_new(): NodePtr;
  non_tensor_new(value: number): NodePtr;
  draft_dict(tag: number): NodePtr;
  draft_list(): NodePtr;
  draft_adopt(draft: NodePtr, node: NodePtr): void;
  draft_literal(leaf: NodePtr): void;
  draft_views_of(list: NodePtr, stack: NodePtr): void;
  unshare_draft(draft: NodePtr): void;
  draft_add(draft: NodePtr, key: number, child: NodePtr): void;
  draft_set_batch(draft: NodePtr): number;
  draft_stack(draft: NodePtr, dim: number): number;
  draft_stand_in(stack: NodePtr, dict: NodePtr): number;
  draft_finish(draft: NodePtr): void;
  find(container: NodePtr): NodePtr;
  has(node: NodePtr): number;
  describe(node: NodePtr, uniform: number): number;
  read(node: NodePtr, start: number, count: number, to: number): void;
  set(container: NodePtr, draft: NodePtr): number;
  update(container: NodePtr, draft: NodePtr): number;
  remove_key(container: NodePtr): number;
  rename_key(container: NodePtr): number;
  take_evicted(): number;
  replace(container: NodePtr, draft: NodePtr): number;
  set_batch_size(container: NodePtr): number;
  set_names(container: NodePtr): number;
  set_locked(container: NodePtr, isLocked: number): number;
  set_read_only(node: NodePtr, isReadOnly: number): void;
  check_unlocked(node: NodePtr): number;
}
