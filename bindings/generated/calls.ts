// Written by `npm run generate` from bindings/table/. Change the table, not this.
// A stub that can fail then gives undefined or false, and `lastFailure` in wire.ts says why.
import { atomOf, valueOf } from '../atoms.js';
import { core } from '../instance.js';
import * as wire from '../wire.js';
import type * as abi from './abi.js';
import type { NodePtr } from './abi.js';

export function softmax(
  node: NodePtr,
  dim: number,
  givesLog: boolean,
  mask: NodePtr,
): NodePtr | undefined {
  return core().softmax(node, dim, Number(givesLog), mask) || undefined;
}

export function cumsum(node: NodePtr, dim: number): NodePtr | undefined {
  return core().cumsum(node, dim) || undefined;
}

export function normalize(node: NodePtr, dim: number, p: number, eps: number): NodePtr | undefined {
  return core().normalize(node, dim, p, eps) || undefined;
}

export function flip(node: NodePtr, dims: readonly number[]): NodePtr | undefined {
  const wasm = wire.begin();
  wire.putNumbers(dims);
  return wasm.flip(node) || undefined;
}

export function sort(
  node: NodePtr,
  dim: number,
  k: number | undefined,
  descending: boolean,
  givesValues: boolean,
  mask: NodePtr,
): { values: NodePtr; indices: NodePtr } | undefined {
  if (core().sort(node, dim, k ?? NaN, Number(descending), Number(givesValues), mask) === 0)
    return undefined;
  wire.beginResults();
  return {
    values: (wire.takeNumber() | 0) as NodePtr,
    indices: (wire.takeNumber() | 0) as NodePtr,
  };
}

export function resamplerNew(fromRate: number, toRate: number): NodePtr | undefined {
  return core().resampler_new(fromRate, toRate) || undefined;
}

export function resampleBegin(
  resampler: NodePtr,
  length: number,
  channels: number,
  dtype: abi.Dtype,
  isInterleaved: boolean,
  isLast: boolean,
): { work: NodePtr; result: NodePtr; band: number; bandLength: number } | undefined {
  if (
    core().resample_begin(
      resampler,
      length,
      channels,
      dtype,
      Number(isInterleaved),
      Number(isLast),
    ) === 0
  )
    return undefined;
  wire.beginResults();
  return {
    work: (wire.takeNumber() | 0) as NodePtr,
    result: (wire.takeNumber() | 0) as NodePtr,
    band: wire.takeNumber() >>> 0,
    bandLength: wire.takeNumber() >>> 0,
  };
}

export function resampleAddBand(work: NodePtr): void {
  core().resample_add_band(work);
}

export function resampleFinish(work: NodePtr): number {
  return core().resample_finish(work) >>> 0;
}

export function spectrogram(
  samples: NodePtr,
  frameLength: number,
  hopLength: number,
  fftLength: number,
  window: NodePtr,
  isCentered: boolean,
  padMode: abi.PadMode,
  removesDcOffset: boolean,
  preemphasis: number,
  power: number,
  melBins: number | undefined,
  sampleRate: number,
  minFrequency: number,
  maxFrequency: number,
  scale: abi.MelScale,
  hasEqualAreas: boolean,
  lowest: number,
  logarithm: abi.Logarithm,
): NodePtr | undefined {
  return (
    core().spectrogram(
      samples,
      frameLength,
      hopLength,
      fftLength,
      window,
      Number(isCentered),
      padMode,
      Number(removesDcOffset),
      preemphasis,
      power,
      melBins ?? NaN,
      sampleRate,
      minFrequency,
      maxFrequency,
      scale,
      Number(hasEqualAreas),
      lowest,
      logarithm,
    ) || undefined
  );
}

export function whisperFeatures(samples: NodePtr, bins: number): NodePtr | undefined {
  return core().whisper_features(samples, bins) || undefined;
}

export function collateMeasure(
  shape: readonly number[],
  dims: readonly number[],
  multiple: readonly number[],
  length: readonly number[],
  maxLength: readonly number[],
  neverPads: boolean,
  padLeft: boolean,
  cut: abi.Cut,
  keep: number,
): { dims: number[]; sizes: number[]; paddedSizes: number[] } | undefined {
  const wasm = wire.begin();
  wire.putNumbers(shape);
  wire.putNumbers(dims);
  wire.putNumbers(multiple);
  wire.putNumbers(length);
  wire.putNumbers(maxLength);
  if (wasm.collate_measure(Number(neverPads), Number(padLeft), cut, keep) === 0) return undefined;
  wire.beginResults();
  return { dims: wire.takeList(), sizes: wire.takeList(), paddedSizes: wire.takeList() };
}

export function collateField(
  table: NodePtr,
  draft: NodePtr,
  fill: number | bigint | boolean,
  key: unknown,
  dtype: abi.Dtype,
  maskKey: unknown,
  maskDtype: abi.Dtype,
  lengthsKey: unknown,
  lengthsDtype: abi.Dtype,
  positionsKey: unknown,
  positionsDtype: abi.Dtype,
  dims: readonly number[],
  multiple: readonly number[],
  length: readonly number[],
  maxLength: readonly number[],
  neverPads: boolean,
  padLeft: boolean,
  cut: abi.Cut,
  keep: number,
): NodePtr | undefined {
  const wasm = wire.begin();
  wire.putScalar(fill);
  wire.putNumbers(dims);
  wire.putNumbers(multiple);
  wire.putNumbers(length);
  wire.putNumbers(maxLength);
  return (
    wasm.collate_field(
      table,
      draft,
      atomOf(key),
      dtype,
      atomOf(maskKey),
      maskDtype,
      atomOf(lengthsKey),
      lengthsDtype,
      atomOf(positionsKey),
      positionsDtype,
      Number(neverPads),
      Number(padLeft),
      cut,
      keep,
    ) || undefined
  );
}

export function collateFindMisfit(
  table: NodePtr,
  dims: readonly number[],
  multiple: readonly number[],
  length: readonly number[],
  maxLength: readonly number[],
  neverPads: boolean,
  padLeft: boolean,
  cut: abi.Cut,
  keep: number,
): number {
  const wasm = wire.begin();
  wire.putNumbers(dims);
  wire.putNumbers(multiple);
  wire.putNumbers(length);
  wire.putNumbers(maxLength);
  return wasm.collate_find_misfit(table, Number(neverPads), Number(padLeft), cut, keep) >>> 0;
}

export function collateWrite(
  table: NodePtr,
  batch: NodePtr,
  fill: number | bigint | boolean,
  sample: number,
  elements: NodePtr,
  dims: readonly number[],
  multiple: readonly number[],
  length: readonly number[],
  maxLength: readonly number[],
  neverPads: boolean,
  padLeft: boolean,
  cut: abi.Cut,
  keep: number,
): void {
  const wasm = wire.begin();
  wire.putScalar(fill);
  wire.putNumbers(dims);
  wire.putNumbers(multiple);
  wire.putNumbers(length);
  wire.putNumbers(maxLength);
  wasm.collate_write(table, batch, sample, elements, Number(neverPads), Number(padLeft), cut, keep);
}

export function collateWiden(table: NodePtr, batch: NodePtr): void {
  core().collate_widen(table, batch);
}

export function maskWindows(mask: NodePtr): NodePtr | undefined {
  return core().mask_windows(mask) || undefined;
}

export function planBatches(
  items: number,
  count: number,
  maxBatchSize: number,
  maxTokens: number,
  callCost: number,
  sizes: number,
  workspace: number,
): number {
  return (
    core().plan_batches(items, count, maxBatchSize, maxTokens, callCost, sizes, workspace) >>> 0
  );
}

export function appendRows(node: NodePtr, rows: NodePtr): boolean {
  return core().append_rows(node, rows) !== 0;
}

export function deleteRows(node: NodePtr, rows: NodePtr): boolean {
  return core().delete_rows(node, rows) !== 0;
}

export function zerosLike(node: NodePtr, batchSize: readonly number[]): NodePtr | undefined {
  const wasm = wire.begin();
  wire.putNumbers(batchSize);
  return wasm.zeros_like(node) || undefined;
}

export function interpolate(
  node: NodePtr,
  size: readonly number[],
  filter: abi.Filter,
  antialias: boolean,
  corners: boolean,
): NodePtr | undefined {
  const wasm = wire.begin();
  wire.putNumbers(size);
  return wasm.interpolate(node, filter, Number(antialias), Number(corners)) || undefined;
}

export function imageBegin(
  height: number,
  width: number,
  byteCount: number,
  channels: abi.Channels,
  background: readonly number[],
  resizeHeight: number | undefined,
  resizeWidth: number | undefined,
  shortestEdge: number | undefined,
  longestEdge: number | undefined,
  cropHeight: number | undefined,
  cropWidth: number | undefined,
  boxHeight: number | undefined,
  boxWidth: number | undefined,
  alignsStart: boolean,
  filter: abi.Filter,
  fill: readonly number[],
  scale: readonly number[],
  mean: readonly number[],
  std: readonly number[],
  channelsLast: boolean,
  dtype: abi.Dtype,
): { work: NodePtr; result: NodePtr; band: number; bandBytes: number } | undefined {
  const wasm = wire.begin();
  wire.putNumbers(background);
  wire.putNumbers(fill);
  wire.putNumbers(scale);
  wire.putNumbers(mean);
  wire.putNumbers(std);
  if (
    wasm.image_begin(
      height,
      width,
      byteCount,
      channels,
      resizeHeight ?? NaN,
      resizeWidth ?? NaN,
      shortestEdge ?? NaN,
      longestEdge ?? NaN,
      cropHeight ?? NaN,
      cropWidth ?? NaN,
      boxHeight ?? NaN,
      boxWidth ?? NaN,
      Number(alignsStart),
      filter,
      Number(channelsLast),
      dtype,
    ) === 0
  )
    return undefined;
  wire.beginResults();
  return {
    work: (wire.takeNumber() | 0) as NodePtr,
    result: (wire.takeNumber() | 0) as NodePtr,
    band: wire.takeNumber() >>> 0,
    bandBytes: wire.takeNumber() >>> 0,
  };
}

export function imageAddBand(work: NodePtr): void {
  core().image_add_band(work);
}

export function imageAddTensor(work: NodePtr, picture: NodePtr): void {
  core().image_add_tensor(work, picture);
}

export function convertBoxes(
  boxes: NodePtr,
  from: abi.BoxFormat,
  to: abi.BoxFormat,
): NodePtr | undefined {
  return core().convert_boxes(boxes, from, to) || undefined;
}

export function restoreBoxes(
  boxes: NodePtr,
  height: number,
  width: number,
  resizeHeight: number | undefined,
  resizeWidth: number | undefined,
  shortestEdge: number | undefined,
  longestEdge: number | undefined,
  cropHeight: number | undefined,
  cropWidth: number | undefined,
  boxHeight: number | undefined,
  boxWidth: number | undefined,
  alignsStart: boolean,
): NodePtr | undefined {
  return (
    core().restore_boxes(
      boxes,
      height,
      width,
      resizeHeight ?? NaN,
      resizeWidth ?? NaN,
      shortestEdge ?? NaN,
      longestEdge ?? NaN,
      cropHeight ?? NaN,
      cropWidth ?? NaN,
      boxHeight ?? NaN,
      boxWidth ?? NaN,
      Number(alignsStart),
    ) || undefined
  );
}

export function nms(
  boxes: NodePtr,
  scores: NodePtr,
  iou: number,
  classes: NodePtr,
  minScore: number,
  limit: number | undefined,
): NodePtr | undefined {
  return core().nms(boxes, scores, iou, classes, minScore, limit ?? NaN) || undefined;
}

export function start(firstSerial: number): void {
  core().start(firstSerial);
}

export function nextSerial(): number {
  return core().next_serial() >>> 0;
}

export function slotsAddress(): number {
  return core().slots_address() >>> 0;
}

export function scratchAddress(): number {
  return core().scratch_address() >>> 0;
}

export function lastStatus(): abi.Status {
  return core().last_status() as abi.Status;
}

export function lastMessage(): number {
  return core().last_message() >>> 0;
}

export function memoryStats(): {
  liveBytes: number;
  peakLiveBytes: number;
  linearBytes: number;
  liveNodes: number;
} {
  core().memory_stats();
  wire.beginResults();
  return {
    liveBytes: wire.takeNumber() >>> 0,
    peakLiveBytes: wire.takeNumber() >>> 0,
    linearBytes: wire.takeNumber() >>> 0,
    liveNodes: wire.takeNumber() >>> 0,
  };
}

export function nodeCount(): number {
  return core().node_count() >>> 0;
}

export function memoryResetPeak(): void {
  core().memory_reset_peak();
}

export function memoryCap(maxBytes: number): boolean {
  return core().memory_cap(maxBytes) !== 0;
}

export function memoryReserve(bytes: number): boolean {
  return core().memory_reserve(bytes) !== 0;
}

export function memoryAddPage(): boolean {
  return core().memory_add_page() !== 0;
}

export function memoryUseLongSteps(): void {
  core().memory_use_long_steps();
}

/** The block after `cursor`, or the first one after 0. Past the last, `cursor` comes back 0. */
export function memoryNextBlock(cursor: number): {
  cursor: number;
  id: number;
  offset: number;
  bytes: number;
  isMetadata: boolean;
  isLent: boolean;
} {
  core().memory_next_block(cursor);
  wire.beginResults();
  return {
    cursor: wire.takeNumber() >>> 0,
    id: wire.takeNumber() >>> 0,
    offset: wire.takeNumber() >>> 0,
    bytes: wire.takeNumber() >>> 0,
    isMetadata: wire.takeNumber() !== 0,
    isLent: wire.takeNumber() !== 0,
  };
}

export function loanBegin(node: NodePtr, reserveBytes: number): NodePtr | undefined {
  return core().loan_begin(node, reserveBytes) || undefined;
}

/** Says whether that was the last loan. */
export function loanEnd(loan: NodePtr): boolean {
  return core().loan_end(loan) !== 0;
}

/** Sets a bit in the scratch block for each atom in use, from `first` on, and counts the uses. */
export function markAtoms(first: number): number {
  return core().mark_atoms(first) >>> 0;
}

export function viewShape(node: NodePtr, shape: readonly number[]): NodePtr | undefined {
  const wasm = wire.begin();
  wire.putNumbers(shape);
  return wasm.view_shape(node) || undefined;
}

export function permute(node: NodePtr, dims: readonly number[]): NodePtr | undefined {
  const wasm = wire.begin();
  wire.putNumbers(dims);
  return wasm.permute(node) || undefined;
}

export function transpose(node: NodePtr, a: number, b: number): NodePtr | undefined {
  return core().transpose(node, a, b) || undefined;
}

export function squeeze(node: NodePtr, dim: number | undefined): NodePtr | undefined {
  return core().squeeze(node, dim ?? NaN) || undefined;
}

export function unsqueeze(node: NodePtr, dim: number): NodePtr | undefined {
  return core().unsqueeze(node, dim) || undefined;
}

export function expand(node: NodePtr, shape: readonly number[]): NodePtr | undefined {
  const wasm = wire.begin();
  wire.putNumbers(shape);
  return wasm.expand(node) || undefined;
}

export function narrow(
  node: NodePtr,
  dim: number,
  start: number,
  length: number,
): NodePtr | undefined {
  return core().narrow(node, dim, start, length) || undefined;
}

export function index(node: NodePtr, items: readonly wire.IndexItem[]): NodePtr | undefined {
  const wasm = wire.begin();
  wire.putIndexItems(items);
  return wasm.index(node) || undefined;
}

export function selectKeys(node: NodePtr, keys: NodePtr, excludes: boolean): NodePtr | undefined {
  return core().select_keys(node, keys, Number(excludes)) || undefined;
}

export function unbind(node: NodePtr, dim: number): NodePtr | undefined {
  return core().unbind(node, dim) || undefined;
}

export function split(node: NodePtr, sizes: NodePtr, dim: number): NodePtr | undefined {
  return core().split(node, sizes, dim) || undefined;
}

export function chunk(node: NodePtr, chunks: number, dim: number): NodePtr | undefined {
  return core().chunk(node, chunks, dim) || undefined;
}

export function flattenUnordered(
  node: NodePtr,
  start: number,
  end: number,
): { flat: NodePtr; permuted: number[]; inverse: number[] } | undefined {
  if (core().flatten_unordered(node, start, end) === 0) return undefined;
  wire.beginResults();
  return {
    flat: (wire.takeNumber() | 0) as NodePtr,
    permuted: wire.takeList(),
    inverse: wire.takeList(),
  };
}

export function restore(
  node: NodePtr,
  flatShape: readonly number[],
  permuted: readonly number[],
  inverse: readonly number[],
): NodePtr | undefined {
  const wasm = wire.begin();
  wire.putNumbers(flatShape);
  wire.putNumbers(permuted);
  wire.putNumbers(inverse);
  return wasm.restore(node) || undefined;
}

export function pad(
  node: NodePtr,
  widths: readonly number[],
  fromLast: boolean,
  mode: abi.PadMode,
  value: number | bigint | boolean,
  byKey: NodePtr,
  isStrict: boolean,
  inPlace: boolean,
): NodePtr | undefined {
  const wasm = wire.begin();
  wire.putNumbers(widths);
  wire.putScalar(value);
  return (
    wasm.pad(node, Number(fromLast), mode, byKey, Number(isStrict), Number(inPlace)) || undefined
  );
}

export function reshape(
  node: NodePtr,
  shape: readonly number[],
  inPlace: boolean,
): NodePtr | undefined {
  const wasm = wire.begin();
  wire.putNumbers(shape);
  return wasm.reshape(node, Number(inPlace)) || undefined;
}

export function flatten(
  node: NodePtr,
  start: number,
  end: number,
  inPlace: boolean,
): NodePtr | undefined {
  return core().flatten(node, start, end, Number(inPlace)) || undefined;
}

export function unflatten(
  node: NodePtr,
  dim: number,
  sizes: readonly number[],
  inPlace: boolean,
): NodePtr | undefined {
  const wasm = wire.begin();
  wire.putNumbers(sizes);
  return wasm.unflatten(node, dim, Number(inPlace)) || undefined;
}

export function contiguous(node: NodePtr, inPlace: boolean): NodePtr | undefined {
  return core().contiguous(node, Number(inPlace)) || undefined;
}

export function repeat(
  node: NodePtr,
  counts: readonly number[],
  inPlace: boolean,
): NodePtr | undefined {
  const wasm = wire.begin();
  wire.putNumbers(counts);
  return wasm.repeat(node, Number(inPlace)) || undefined;
}

export function repeatInterleave(
  node: NodePtr,
  repeats: NodePtr,
  dim: number | undefined,
  outputSize: number | undefined,
  inPlace: boolean,
): NodePtr | undefined {
  return (
    core().repeat_interleave(node, repeats, dim ?? NaN, outputSize ?? NaN, Number(inPlace)) ||
    undefined
  );
}

export function roll(
  node: NodePtr,
  shifts: readonly number[],
  dims: readonly number[],
  inPlace: boolean,
): NodePtr | undefined {
  const wasm = wire.begin();
  wire.putNumbers(shifts);
  wire.putNumbers(dims);
  return wasm.roll(node, Number(inPlace)) || undefined;
}

export function gather(
  node: NodePtr,
  dim: number,
  picks: NodePtr,
  inPlace: boolean,
): NodePtr | undefined {
  return core().gather(node, dim, picks, Number(inPlace)) || undefined;
}

export function indexSelect(
  node: NodePtr,
  dim: number,
  picks: NodePtr,
  inPlace: boolean,
): NodePtr | undefined {
  return core().index_select(node, dim, picks, Number(inPlace)) || undefined;
}

export function where(
  node: NodePtr,
  condition: NodePtr,
  other: NodePtr,
  hasPad: boolean,
  fill: number | bigint | boolean,
  inPlace: boolean,
): NodePtr | undefined {
  const wasm = wire.begin();
  wire.putScalar(fill);
  return wasm.where(node, condition, other, Number(hasPad), Number(inPlace)) || undefined;
}

export function to(
  node: NodePtr,
  dtype: abi.Dtype,
  only: abi.CastFilter,
  inPlace: boolean,
): NodePtr | undefined {
  return core().to(node, dtype, only, Number(inPlace)) || undefined;
}

export function clone(node: NodePtr): NodePtr | undefined {
  return core().clone(node) || undefined;
}

export function toDense(node: NodePtr): NodePtr | undefined {
  return core().to_dense(node) || undefined;
}

export function getStacked(node: NodePtr, path: readonly unknown[]): NodePtr | undefined {
  const wasm = wire.begin();
  wire.putAtoms(path);
  return wasm.get_stacked(node) || undefined;
}

export function stack(node: NodePtr, dim: number): NodePtr | undefined {
  return core().stack(node, dim) || undefined;
}

export function cat(node: NodePtr, dim: number): NodePtr | undefined {
  return core().cat(node, dim) || undefined;
}

export function padSequence(
  node: NodePtr,
  padDim: number,
  batchFirst: boolean,
  padsLeft: boolean,
  value: number | bigint | boolean,
  byKey: NodePtr,
  maskKey: unknown,
): NodePtr | undefined {
  const wasm = wire.begin();
  wire.putScalar(value);
  return (
    wasm.pad_sequence(node, padDim, Number(batchFirst), Number(padsLeft), byKey, atomOf(maskKey)) ||
    undefined
  );
}

export function equals(node: NodePtr, other: NodePtr): { areEqual: boolean } | undefined {
  if (core().equals(node, other) === 0) return undefined;
  wire.beginResults();
  return { areEqual: wire.takeNumber() !== 0 };
}

export function pointwise(
  which: abi.PointwiseOp,
  node: NodePtr,
  first: NodePtr,
  second: NodePtr,
  inPlace: boolean,
): NodePtr | undefined {
  return core().pointwise(which, node, first, second, Number(inPlace)) || undefined;
}

export function assign(node: NodePtr, value: NodePtr): boolean {
  return core().assign(node, value) !== 0;
}

export function assignCast(node: NodePtr, value: NodePtr): boolean {
  return core().assign_cast(node, value) !== 0;
}

export function assignMasked(node: NodePtr, mask: NodePtr, value: NodePtr): boolean {
  return core().assign_masked(node, mask, value) !== 0;
}

export function assignAt(node: NodePtr, items: readonly wire.IndexItem[], value: NodePtr): boolean {
  const wasm = wire.begin();
  wire.putIndexItems(items);
  return wasm.assign_at(node, value) !== 0;
}

export function assignOut(node: NodePtr, value: NodePtr): boolean {
  return core().assign_out(node, value) !== 0;
}

/** The seed must be a bigint of 64 bits. */
export function rngLoad(seed: number | bigint | boolean, draws: number): void {
  const wasm = wire.begin();
  wire.putScalar(seed);
  wasm.rng_load(draws);
}

export function rngDraws(): number {
  return core().rng_draws();
}

export function randomFloats(
  shape: readonly number[],
  dtype: abi.Dtype,
  isNormal: boolean,
): NodePtr | undefined {
  const wasm = wire.begin();
  wire.putNumbers(shape);
  return wasm.random_floats(dtype, Number(isNormal)) || undefined;
}

export function randint(
  shape: readonly number[],
  dtype: abi.Dtype,
  lowest: number | bigint | boolean,
  highest: number | bigint | boolean,
): NodePtr | undefined {
  const wasm = wire.begin();
  wire.putNumbers(shape);
  wire.putScalar(lowest);
  wire.putScalar(highest);
  return wasm.randint(dtype) || undefined;
}

export function randperm(count: number, dtype: abi.Dtype): NodePtr | undefined {
  return core().randperm(count, dtype) || undefined;
}

export function multinomial(node: NodePtr, count: number, replaces: boolean): NodePtr | undefined {
  return core().multinomial(node, count, Number(replaces)) || undefined;
}

export function reduce(
  which: abi.Reduction,
  node: NodePtr,
  dims: readonly number[],
  takesFeatures: boolean,
  keepsDims: boolean,
  mask: NodePtr,
  parameter: number,
): NodePtr | undefined {
  const wasm = wire.begin();
  wire.putNumbers(dims);
  return (
    wasm.reduce(which, node, Number(takesFeatures), Number(keepsDims), mask, parameter) || undefined
  );
}

export function findTruth(
  node: NodePtr,
  mask: NodePtr,
  truth: boolean,
): { isFound: boolean } | undefined {
  if (core().find_truth(node, mask, Number(truth)) === 0) return undefined;
  wire.beginResults();
  return { isFound: wire.takeNumber() !== 0 };
}

export function matmul(
  node: NodePtr,
  other: NodePtr,
  hasDtype: boolean,
  dtype: abi.Dtype,
): NodePtr | undefined {
  return core().matmul(node, other, Number(hasDtype), dtype) || undefined;
}

export function isin(node: NodePtr, values: NodePtr): NodePtr | undefined {
  return core().isin(node, values) || undefined;
}

export function nonzero(node: NodePtr): NodePtr | undefined {
  return core().nonzero(node) || undefined;
}

export function unfold(
  node: NodePtr,
  dim: number,
  size: number,
  step: number,
): NodePtr | undefined {
  return core().unfold(node, dim, size, step) || undefined;
}

export function nodeIsLive(node: NodePtr, serial: number): boolean {
  return core().node_is_live(node, serial) !== 0;
}

export function nodeSerial(node: NodePtr): number {
  return core().node_serial(node) >>> 0;
}

/** As its kind, except that every non-tensor counts as a constant. */
export function nodeFamily(node: NodePtr): abi.Kind {
  return core().node_family(node) as abi.Kind;
}

export function nodeTag(node: NodePtr): unknown {
  return valueOf(core().node_tag(node));
}

export function nodeKey(node: NodePtr): unknown {
  return valueOf(core().node_key(node));
}

export function nodeParent(node: NodePtr): NodePtr {
  return core().node_parent(node);
}

export function nodeFirst(node: NodePtr): NodePtr {
  return core().node_first(node);
}

export function nodeNext(node: NodePtr): NodePtr {
  return core().node_next(node);
}

export function nodeMember(stack: NodePtr, index: number): NodePtr {
  return core().node_member(stack, index);
}

export function membersUnchanged(stack: NodePtr): number {
  return core().members_unchanged(stack) >>> 0;
}

export function nodeData(node: NodePtr): number {
  return core().node_data(node) >>> 0;
}

export function nodeFree(node: NodePtr): void {
  core().node_free(node);
}

export function nodeDispose(node: NodePtr): void {
  core().node_dispose(node);
}

export function nodeDetach(node: NodePtr): void {
  core().node_detach(node);
}

export function nodeAlias(node: NodePtr): NodePtr | undefined {
  return core().node_alias(node) || undefined;
}

export function byteLength(node: NodePtr): number {
  return core().byte_length(node);
}

export function storageVersion(node: NodePtr): number {
  return core().storage_version(node) >>> 0;
}

export function snapshot(tensor: NodePtr): NodePtr | undefined {
  return core().snapshot(tensor) || undefined;
}

export function isLent(tensor: NodePtr): boolean {
  return core().is_lent(tensor) !== 0;
}

export function sharesStorage(a: NodePtr, b: NodePtr): boolean {
  return core().shares_storage(a, b) !== 0;
}

export function tensorNew(shape: readonly number[], dtype: abi.Dtype): NodePtr | undefined {
  const wasm = wire.begin();
  wire.putNumbers(shape);
  return wasm.tensor_new(dtype) || undefined;
}

export function tensorFull(
  shape: readonly number[],
  dtype: abi.Dtype,
  value: number | bigint | boolean,
): NodePtr | undefined {
  const wasm = wire.begin();
  wire.putNumbers(shape);
  wire.putScalar(value);
  return wasm.tensor_full(dtype) || undefined;
}

export function tensorArange(
  start: number | bigint | boolean,
  end: number | bigint | boolean,
  step: number | bigint | boolean,
  dtype: abi.Dtype,
): NodePtr | undefined {
  const wasm = wire.begin();
  wire.putScalar(start);
  wire.putScalar(end);
  wire.putScalar(step);
  return wasm.tensor_arange(dtype) || undefined;
}

export function convert(
  to: number,
  toDtype: abi.Dtype,
  from: number,
  fromDtype: abi.Dtype,
  count: number,
): boolean {
  return core().convert(to, toDtype, from, fromDtype, count) !== 0;
}

export function constantNew(value: number | bigint | boolean): NodePtr | undefined {
  const wasm = wire.begin();
  wire.putScalar(value);
  return wasm.constant_new() || undefined;
}

export function nonTensorNew(value: unknown): NodePtr | undefined {
  const wasm = wire.begin();
  return wasm.non_tensor_new(atomOf(value)) || undefined;
}

export function draftDict(tag: unknown): NodePtr | undefined {
  const wasm = wire.begin();
  return wasm.draft_dict(atomOf(tag)) || undefined;
}

export function draftList(): NodePtr | undefined {
  return core().draft_list() || undefined;
}

export function draftAdopt(draft: NodePtr, node: NodePtr): void {
  core().draft_adopt(draft, node);
}

export function draftLiteral(leaf: NodePtr): void {
  core().draft_literal(leaf);
}

export function draftViewsOf(list: NodePtr, stack: NodePtr): void {
  core().draft_views_of(list, stack);
}

export function unshareDraft(draft: NodePtr): void {
  core().unshare_draft(draft);
}

export function draftAdd(draft: NodePtr, key: unknown, child: NodePtr): void {
  const wasm = wire.begin();
  wasm.draft_add(draft, atomOf(key), child);
}

export function draftSetBatch(draft: NodePtr, batchSize: readonly number[]): boolean {
  const wasm = wire.begin();
  wire.putNumbers(batchSize);
  return wasm.draft_set_batch(draft) !== 0;
}

export function draftStack(draft: NodePtr, dim: number, memberShape: readonly number[]): boolean {
  const wasm = wire.begin();
  wire.putNumbers(memberShape);
  return wasm.draft_stack(draft, dim) !== 0;
}

export function draftStandIn(stack: NodePtr, dict: NodePtr): boolean {
  return core().draft_stand_in(stack, dict) !== 0;
}

export function draftFinish(draft: NodePtr): void {
  core().draft_finish(draft);
}

export function find(container: NodePtr, path: readonly unknown[]): NodePtr {
  const wasm = wire.begin();
  wire.putAtoms(path);
  return wasm.find(container);
}

export function has(node: NodePtr, path: readonly unknown[]): boolean {
  const wasm = wire.begin();
  wire.putAtoms(path);
  return wasm.has(node) !== 0;
}

export function describe(
  node: NodePtr,
  path: readonly unknown[],
  uniform: boolean,
):
  | {
      kind: abi.Kind;
      dtype: abi.Dtype;
      shape: number[];
      strides: number[];
      names: unknown[];
      constant: unknown;
      stackDim: number;
      isContiguous: boolean;
      isLocked: boolean;
      keysLike: NodePtr;
    }
  | undefined {
  const wasm = wire.begin();
  wire.putAtoms(path);
  if (wasm.describe(node, Number(uniform)) === 0) return undefined;
  wire.beginResults();
  return {
    kind: wire.takeNumber() as abi.Kind,
    dtype: wire.takeNumber() as abi.Dtype,
    shape: wire.takeList(),
    strides: wire.takeList(),
    names: wire.takeAtoms(),
    constant: valueOf(wire.takeNumber()),
    stackDim: wire.takeNumber() >>> 0,
    isContiguous: wire.takeNumber() !== 0,
    isLocked: wire.takeNumber() !== 0,
    keysLike: (wire.takeNumber() | 0) as NodePtr,
  };
}

export function read(
  node: NodePtr,
  path: readonly unknown[],
  start: number,
  count: number,
  to: number,
): void {
  const wasm = wire.begin();
  wire.putAtoms(path);
  wasm.read(node, start, count, to);
}

export function set(container: NodePtr, path: readonly unknown[], draft: NodePtr): boolean {
  const wasm = wire.begin();
  wire.putAtoms(path);
  return wasm.set(container, draft) !== 0;
}

export function update(container: NodePtr, draft: NodePtr): boolean {
  return core().update(container, draft) !== 0;
}

export function removeKey(container: NodePtr, path: readonly unknown[]): boolean {
  const wasm = wire.begin();
  wire.putAtoms(path);
  return wasm.remove_key(container) !== 0;
}

export function renameKey(
  container: NodePtr,
  from: readonly unknown[],
  to: readonly unknown[],
): boolean {
  const wasm = wire.begin();
  wire.putAtoms(from);
  wire.putAtoms(to);
  return wasm.rename_key(container) !== 0;
}

export function takeEvicted(): { entry: NodePtr; formerParent: NodePtr } {
  core().take_evicted();
  wire.beginResults();
  return {
    entry: (wire.takeNumber() | 0) as NodePtr,
    formerParent: (wire.takeNumber() | 0) as NodePtr,
  };
}

export function replace(container: NodePtr, draft: NodePtr): boolean {
  return core().replace(container, draft) !== 0;
}

export function setBatchSize(container: NodePtr, batchSize: readonly number[]): boolean {
  const wasm = wire.begin();
  wire.putNumbers(batchSize);
  return wasm.set_batch_size(container) !== 0;
}

export function setNames(container: NodePtr, names: readonly unknown[]): boolean {
  const wasm = wire.begin();
  wire.putAtoms(names);
  return wasm.set_names(container) !== 0;
}

export function setLocked(container: NodePtr, isLocked: boolean): boolean {
  return core().set_locked(container, Number(isLocked)) !== 0;
}

export function setReadOnly(node: NodePtr, isReadOnly: boolean): void {
  core().set_read_only(node, Number(isReadOnly));
}

export function checkUnlocked(node: NodePtr): boolean {
  return core().check_unlocked(node) !== 0;
}
