// The methods that tensors, non-tensors and containers all have. Each reads its arguments and
// calls the core. None calls another through `this`, so no override or field can change a built-in.
import { CastFilter, type NodePtr } from '../../bindings/generated/abi.js';
import * as calls from '../../bindings/generated/calls.js';
import { append } from '../core/append.js';
import { deleteRows } from '../core/rows.js';
import {
  deliver,
  invoke,
  perform,
  performEach,
  performWrite,
  readOut,
  type CoreCall,
} from '../core/call.js';
import { makeDisposable } from '../nodes/dispose-symbol.js';
import { findHandle, freeRoot, handleOf, isLive, nodeOf } from '../nodes/handles.js';
import { toJson } from '../core/lists.js';
import { padObject } from '../core/pad.js';
import { print } from '../core/print.js';
import { describe } from '../nodes/read.js';
import { dtypeCode, readDType, type DType, type Scalar } from '../base/dtypes.js';
import { fail, refuse } from '../base/errors.js';
import { checked } from '../nodes/checked.js';
import {
  isList,
  readInPlace,
  readInt,
  readIntOrInts,
  readInts,
  readOptionalInt,
  readOptions,
  readScalar,
  splitOptions,
} from '../base/arguments.js';
import { readOperand, readTensorOperand, type Draft } from '../input/entries.js';
import { dimsAddedBy, readIndex, withArrays } from '../input/index-items.js';
import type { Source } from '../input/source.js';
import { targetsOf } from '../input/targets.js';
import { limitArguments } from './arity.js';
import type { InPlaceOptions, Ints, StrictPadOptions, RepeatInterleaveOptions } from './types.js';

/** Strings in nested arrays, one for each batch element. A `null` marks padding. */
export type Strings = readonly (string | null | Strings)[];

/**
 * Anything that can become an entry of a container: a tensor, a container, a source, strings, or a
 * plain object or Map of these.
 */
export type EntrySource = Shaped | Source | string | Strings | Entries;

/** The entries of a dict by key, as a plain object or a Map. */
export type Entries = { readonly [key: string]: EntrySource } | ReadonlyMap<string, EntrySource>;

/**
 * Anything that can be written into existing entries. Beside what can become an entry, that is any
 * object or list where the entry is a non-tensor.
 */
export type WriteSource = EntrySource | object | null;

/**
 * One item of an index: a number, a slice such as `'1:-1:2'`, `'...'` for all remaining dimensions,
 * `null` for a new dimension, an array of indices, or a mask of bools.
 */
export type Index = number | bigint | string | null | Shaped | Exclude<Source, Scalar>;

const IN_PLACE = ['inplace', 'safe'] as const;

function inPlaceOption(op: string, options: unknown): boolean {
  return readInPlace(op, readOptions(op, options, IN_PLACE));
}

/** @internal */
export function shapeOf(op: string, object: unknown, what?: string): number[] {
  return describe(op, nodeOf(op, object, what)).shape;
}

function reshape<T>(op: string, receiver: T, shape: number[], options: unknown): T {
  const inPlace = inPlaceOption(op, options);
  return perform(op, receiver, (node) => calls.reshape(node, shape, inPlace));
}

function view<T>(op: string, receiver: T, shape: number[]): T {
  return perform(op, receiver, (node) => calls.viewShape(node, shape));
}

function index<T>(receiver: T, indices: unknown[]): T {
  const { items, arrays } = readIndex('index', indices);
  return perform(
    'index',
    receiver,
    (node, built) => calls.index(node, withArrays(items, built)),
    arrays,
  );
}

/** @internal */
export function assign<T>(op: string, receiver: T, source: Draft): T {
  return performWrite(op, receiver, (node, [value]) => calls.assign(node, value), [source]);
}

/**
 * As `assign`, but it casts tensors and takes numbers as fill values.
 * @internal
 */
export function assignCast<T>(op: string, receiver: T, source: Draft): T {
  return performWrite(op, receiver, (node, [value]) => calls.assignCast(node, value), [source]);
}

function readCastFilter(only: unknown): CastFilter {
  if (only === undefined) return CastFilter.all;
  if (only === 'float' || only === 'integer') return CastFilter[only];
  return refuse('to', 'only', "'float' or 'integer'", only);
}

/** @internal */
export function castTo<T>(receiver: T, dtype: DType, options: unknown): T {
  const code = dtypeCode(readDType('to', dtype));
  const given = readOptions('to', options, [...IN_PLACE, 'only']);
  const inPlace = readInPlace('to', given);
  const only = readCastFilter(given.only);
  return perform('to', receiver, (node) => calls.to(node, code, only, inPlace));
}

function dispose(object: object): void {
  const handle = handleOf('dispose', object);
  if (!handle.parent) freeRoot(handle, 'dispose()');
}

function toText(object: object): string {
  const handle = findHandle(object);
  return handle && isLive(handle) ? print(handle.node) : `${object.constructor.name} (disposed)`;
}

/**
 * The methods that tensors, containers and non-tensors all have. On a container, each method acts
 * on the batch dimensions of every entry, and a negative dimension counts back from the last batch
 * dimension.
 *
 * Where a method takes an index, a condition or a mask, you can give a tensor or a source, such as
 * a plain array.
 *
 * @example
 * const td = new TensorDict({ ids: zeros([2, 3]), pixels: zeros([2, 8, 8]) }, { batchSize: [2] });
 * console.log(td.unsqueeze(-1).get('pixels').shape); // [2, 1, 8, 8]
 */
export abstract class Shaped {
  static {
    limitArguments(this.prototype, { index: Infinity, flatten: 3, roll: 3 });
  }

  /**
   * The number of dimensions of a tensor, or the number of batch dimensions of a container.
   *
   * @example
   * console.log(zeros([2, 3]).ndim); // 2
   */
  get ndim(): number {
    return shapeOf('ndim', this).length;
  }

  /**
   * The number of bytes that the elements of a tensor, or of all the tensors in a container, take.
   * A view counts as much as a copy of it would.
   *
   * @example
   * console.log(zeros([2, 3]).byteLength); // 24
   */
  get byteLength(): number {
    return calls.byteLength(nodeOf('byteLength', this));
  }

  /**
   * Says whether this and `other` use any of the same storage, as a view and its base do.
   *
   * @example
   * const t = zeros([2, 3]);
   * console.log(t.sharesStorage(t.index(0)), t.sharesStorage(t.clone())); // true false
   */
  sharesStorage(other: Shaped): boolean {
    const op = 'sharesStorage';
    return calls.sharesStorage(nodeOf(op, this), nodeOf(op, other, 'other'));
  }

  /**
   * Says whether this and `other` have the same keys, shapes, dtypes and values. The order of keys,
   * the names of dimensions, and whether a stack is lazy do not count. As in torch, NaN equals
   * nothing.
   *
   * @example
   * console.log(tensor([1, 2]).equals(tensor([1, 2]))); // true
   * console.log(tensor([1, 2]).equals(tensor([1n, 2n]))); // false
   */
  equals(other: Shaped): boolean {
    const op = 'equals';
    const otherNode = nodeOf(op, other, 'other');
    return checked(op, calls.equals(nodeOf(op, this), otherNode)).areEqual;
  }

  /**
   * Adds padding before and after the elements of each dimension. `padSize` holds `(before, after)`
   * pairs, starting with the first dimension, and a negative width crops instead. A dimension
   * cannot end up with a negative size. On a container, only the batch dimensions can be padded,
   * and its class and dimension names are kept.
   *
   * The result is a copy that shares no storage with the input. With `{ inplace: true }`, each
   * tensor grows where it lies instead, with no second copy, and after any failure everything is as
   * it was. A tensor still has to be copied if it is not contiguous, if it is lent by `borrow`, if
   * live views as large as itself share its storage, or if the mode reads elements that are cropped.
   * An entry can be padded in place by itself only in dimensions that its container does not share.
   *
   * A lazy stack stays lazy. Along its stack dimension, cropping drops members and padding adds
   * them. A new member is shaped like the one at that edge, or in other modes than `'constant'` is
   * a copy of the member that the mode selects. An empty stack cannot grow.
   *
   * @example
   * console.log(tensor([1, 2, 3]).pad([1, 2], { mode: 'reflect' }).toList()); // [2, 1, 2, 3, 2, 1]
   *
   * const td = new TensorDict({ ids: [5, 6], mask: [true, true] }, { batchSize: [2] });
   * td.pad([0, 1], { value: { ids: -100 }, inplace: true });
   * console.log(td.toList()); // { ids: [5, 6, -100], mask: [true, true, false] }
   */
  pad(padSize: Ints, options?: StrictPadOptions): this {
    return padObject('pad', this, padSize, options, false);
  }

  /**
   * Adds `rows` at the end of the first dimension, in place, and returns this object. The rows need
   * the same keys as this, and the same sizes in every other dimension. They are copied, and take
   * the dtypes that are here, as in `setAt_`. A non-tensor becomes one value for each row, and takes
   * objects and lists as well as strings.
   *
   * Many appends in a row cost only as much time as the rows that they add. A live view keeps its
   * values, at the cost of a copy of its own bytes. During a loan, the whole tensor is copied.
   *
   * After any error, this is as it was. A locked container throws `LOCKED`, and an entry that would
   * no longer fit its container's batch size throws `SHAPE`. Along its stack dimension, a lazy
   * stack gains one member for each row.
   *
   * @example
   * const log = new TensorDict({ reward: [1], move: ['up'] }, { batchSize: [1] });
   * log.append({ reward: [5], move: ['left'] });
   * console.log(log.toList()); // { reward: [1, 5], move: ['up', 'left'] }
   */
  append(rows: WriteSource): this {
    return append(this, rows);
  }

  /**
   * Deletes some rows of the first dimension in place, and returns this object. The other rows keep
   * their order and close the gaps. `rows` is one index or a list of them, which may repeat, and
   * which count from the end if they are negative. It may also be a bool for each row, where `true`
   * deletes.
   *
   * It makes no second copy, and takes time for the rows after the first gap, so delete many rows in
   * one call. A view or a loan keeps the data that it had, at the same cost as in `append`.
   *
   * After any error, this is as it was. An index out of range throws `INDEX`, a locked container
   * `LOCKED`, and an entry that would no longer fit its container's batch size `SHAPE`. A uint8 list
   * that could as well be a mask throws `DTYPE`. Along its stack dimension, a lazy stack loses members.
   *
   * @example
   * const td = new TensorDict({ id: [7, 8, 9], text: ['a', 'b', 'c'] }, { batchSize: [3] });
   * console.log(td.deleteRows([0]).toList()); // { id: [8, 9], text: ['b', 'c'] }
   * console.log(td.deleteRows(td.get('id').isin([9])).toList()); // { id: [8], text: ['b'] }
   */
  deleteRows(rows: Source | Shaped): this {
    return deleteRows(this, rows);
  }

  /**
   * Gives a view of the same elements in another shape. It works as `reshape` does, but throws
   * where that would have to copy.
   *
   * @example
   * console.log(tensor([1, 2, 3, 4]).view([2, -1]).toList()); // [[1, 2], [3, 4]]
   */
  view(shape: Ints): this {
    return view('view', this, readInts('view', 'shape', shape));
  }

  /**
   * Gives a view in the shape of `other`. It throws where that would need a copy.
   *
   * @example
   * console.log(zeros([6]).viewAs(zeros([2, 3])).shape); // [2, 3]
   */
  viewAs(other: Shaped): this {
    return view('viewAs', this, shapeOf('viewAs', other, 'other'));
  }

  /**
   * Gives a view with the dimensions in the order that `dims` lists.
   *
   * @example
   * console.log(zeros([480, 640, 3]).permute([2, 0, 1]).shape); // [3, 480, 640]
   */
  permute(dims: Ints): this {
    const op = 'permute';
    const order = readInts(op, 'dims', dims);
    return perform(op, this, (node) => calls.permute(node, order));
  }

  /**
   * Gives a view in which the dimensions `a` and `b` have changed places.
   *
   * @example
   * console.log(tensor([[1, 2], [3, 4]]).transpose(0, 1).toList()); // [[1, 3], [2, 4]]
   */
  transpose(a: number, b: number): this {
    const op = 'transpose';
    const first = readInt(op, 'the first dimension', a);
    const second = readInt(op, 'the second dimension', b);
    return perform(op, this, (node) => calls.transpose(node, first, second));
  }

  /**
   * Gives a view without the dimension `dim`, if its size is 1. With no `dim`, it drops every
   * dimension of size 1.
   *
   * @example
   * const t = zeros([1, 3, 1]);
   * console.log(t.squeeze(0).shape, t.squeeze().shape); // [3, 1] [3]
   */
  squeeze(dim?: number): this {
    const op = 'squeeze';
    const at = readOptionalInt(op, 'dim', dim);
    return perform(op, this, (node) => calls.squeeze(node, at));
  }

  /**
   * Gives a view with a new dimension of size 1 at the position `dim`.
   *
   * @example
   * console.log(tensor([1, 2]).unsqueeze(0).toList()); // [[1, 2]]
   */
  unsqueeze(dim: number): this {
    const op = 'unsqueeze';
    const at = readInt(op, 'dim', dim);
    return perform(op, this, (node) => calls.unsqueeze(node, at));
  }

  /**
   * Gives a view in which dimensions of size 1 are repeated to fill `shape`. It can also add
   * dimensions at the front, and -1 keeps a size. The repeated elements share their storage, so a
   * write through the view throws.
   *
   * @example
   * console.log(tensor([1, 2]).expand([2, -1]).toList()); // [[1, 2], [1, 2]]
   */
  expand(shape: Ints): this {
    const op = 'expand';
    const sizes = readInts(op, 'shape', shape);
    return perform(op, this, (node) => calls.expand(node, sizes));
  }

  /**
   * Gives a view of `length` elements along `dim`, beginning at `start`.
   *
   * @example
   * console.log(tensor([1, 2, 3, 4]).narrow(0, 1, 2).toList()); // [2, 3]
   */
  narrow(dim: number, start: number, length: number): this {
    const op = 'narrow';
    const along = readInt(op, 'dim', dim);
    const first = readInt(op, 'start', start);
    const count = readInt(op, 'length', length);
    return perform(op, this, (node) => calls.narrow(node, along, first, count));
  }

  /**
   * Selects elements, as square brackets do in torch and numpy. Each argument is for one dimension,
   * and a slice is written as a string. Numbers, slices, `'...'` and `null` give a view. Arrays of
   * indices and masks give a copy.
   *
   * As in torch, uint8 is always a mask, since that is how bools are read out. To pick by uint8
   * indices, use `indexSelect`.
   *
   * @example
   * const t = tensor([[1, 2, 3], [4, 5, 6]]);
   * console.log(t.index(-1).toList()); // [4, 5, 6]
   * console.log(t.index(':', '1:').toList()); // [[2, 3], [5, 6]]
   * console.log(t.index(0, [2, 0]).toList()); // [3, 1]
   * console.log(t.index(t.gt(4)).toList()); // [5, 6]
   */
  index(...indices: Index[]): this {
    return index(this, indices);
  }

  /**
   * Gives an array with one view for each index along `dim`, which is 0 by default. The views lack
   * that dimension.
   *
   * @example
   * const [left, right] = tensor([[1, 2], [3, 4]]).unbind(1);
   * console.log(left.toList(), right.toList()); // [1, 3] [2, 4]
   */
  unbind(dim?: number): this[] {
    const op = 'unbind';
    const along = readInt(op, 'dim', dim, 0);
    return performEach(op, this, (node) => calls.unbind(node, along));
  }

  /**
   * Cuts this into an array of views along `dim`, which is 0 by default. `size` is the size of each
   * piece, of which the last may be shorter, or a list of all their sizes.
   *
   * @example
   * console.log(tensor([1, 2, 3]).split(2).map((piece) => piece.toList())); // [[1, 2], [3]]
   */
  split(size: number | Ints, dim?: number): this[] {
    const op = 'split';
    const draft = readTensorOperand(op, 'size', isList(size) ? size : readInt(op, 'size', size));
    const along = readInt(op, 'dim', dim, 0);
    return performEach(op, this, (node, [sizes]) => calls.split(node, sizes, along), [draft]);
  }

  /**
   * Cuts this into at most `chunks` views of equal size along `dim`, which is 0 by default. The
   * last one may be shorter.
   *
   * @example
   * console.log(zeros([5]).chunk(2).map((piece) => piece.shape)); // [[3], [2]]
   */
  chunk(chunks: number, dim?: number): this[] {
    const op = 'chunk';
    const count = readInt(op, 'chunks', chunks);
    const along = readInt(op, 'dim', dim, 0);
    return performEach(op, this, (node) => calls.chunk(node, count, along));
  }

  /**
   * Lets a `for…of` loop go through the rows along the first dimension. Each row is a view, which
   * is yours to free.
   *
   * @example
   * const sums = [];
   * for (const row of tensor([[1, 2], [3, 4]])) sums.push(row.sum().item());
   * console.log(sums); // [3, 7]
   */
  *[Symbol.iterator](): IterableIterator<this> {
    const op = 'iterate';
    if (shapeOf(op, this).length === 0) fail(op, 'SHAPE', 'there is no dimension to iterate over');
    for (let row = 0; row < shapeOf(op, this)[0]; row++) yield index(this, [row]);
  }

  /**
   * Gives the same elements, in the same order, in another shape. One size may be -1, and is then
   * worked out from the others. The result is a view wherever torch gives one, and otherwise a
   * copy.
   *
   * @example
   * console.log(tensor([1, 2, 3, 4]).reshape([-1, 2]).toList()); // [[1, 2], [3, 4]]
   */
  reshape(shape: Ints, options?: InPlaceOptions): this {
    return reshape('reshape', this, readInts('reshape', 'shape', shape), options);
  }

  /**
   * Reshapes this to the shape of `other`, as `reshape` does.
   *
   * @example
   * console.log(zeros([6]).reshapeAs(zeros([3, 2])).shape); // [3, 2]
   */
  reshapeAs(other: Shaped, options?: InPlaceOptions): this {
    return reshape('reshapeAs', this, shapeOf('reshapeAs', other, 'other'), options);
  }

  /**
   * Merges the dimensions from `start` to `end`, both included, into one. By default it merges them
   * all. The result is a view where that is possible, as with `reshape`.
   *
   * @example
   * const t = zeros([2, 3, 4]);
   * console.log(t.flatten().shape, t.flatten(1).shape, t.flatten(0, 1).shape);
   * // [24] [2, 12] [6, 4]
   */
  flatten(options?: InPlaceOptions): this;
  flatten(start: number, options?: InPlaceOptions): this;
  flatten(start?: number, end?: number, options?: InPlaceOptions): this;
  flatten(...given: unknown[]): this {
    const op = 'flatten';
    const [[start, end], options] = splitOptions(op, given, 2);
    const first = readInt(op, 'start', start, 0);
    const last = readInt(op, 'end', end, -1);
    const inPlace = inPlaceOption(op, options);
    return perform(op, this, (node) => calls.flatten(node, first, last, inPlace));
  }

  /**
   * Splits the dimension `dim` into several dimensions with the given sizes, of which one may be
   * -1. The result is a view where that is possible, as with `reshape`.
   *
   * @example
   * console.log(zeros([2, 12]).unflatten(1, [3, -1]).shape); // [2, 3, 4]
   */
  unflatten(dim: number, sizes: Ints, options?: InPlaceOptions): this {
    const op = 'unflatten';
    const at = readInt(op, 'dim', dim);
    const parts = readInts(op, 'sizes', sizes);
    const inPlace = inPlaceOption(op, options);
    return perform(op, this, (node) => calls.unflatten(node, at, parts, inPlace));
  }

  /**
   * Gives the same values with each tensor's elements in row-major order and without gaps. It
   * copies the tensors that are not laid out so, and shares the storage of the others.
   *
   * @example
   * const turned = zeros([2, 3]).transpose(0, 1);
   * console.log(turned.isContiguous, turned.contiguous().isContiguous); // false true
   */
  contiguous(options?: InPlaceOptions): this {
    const op = 'contiguous';
    const inPlace = inPlaceOption(op, options);
    return perform(op, this, (node) => calls.contiguous(node, inPlace));
  }

  /**
   * Makes a copy that has storage of its own.
   *
   * @example
   * const t = tensor([1, 2]);
   * const copy = t.clone();
   * t.zero_();
   * console.log(copy.toList()); // [1, 2]
   */
  clone(): this {
    return perform('clone', this, calls.clone);
  }

  /**
   * Makes a copy in which the whole is repeated, `counts[d]` times along each dimension `d`.
   *
   * @example
   * console.log(tensor([1, 2]).repeat([2]).toList()); // [1, 2, 1, 2]
   */
  repeat(counts: Ints, options?: InPlaceOptions): this {
    const op = 'repeat';
    const times = readInts(op, 'counts', counts);
    const inPlace = inPlaceOption(op, options);
    return perform(op, this, (node) => calls.repeat(node, times, inPlace));
  }

  /**
   * Makes a copy in which each element is repeated. `repeats` is one count for all elements, or a
   * count for each. Without the option `dim`, the dimensions are flattened into one first.
   *
   * @example
   * console.log(tensor([1, 2]).repeatInterleave(2).toList()); // [1, 1, 2, 2]
   * console.log(tensor([[1, 2]]).repeatInterleave([2, 1], { dim: 1 }).toList()); // [[1, 1, 2]]
   */
  repeatInterleave(repeats: number | Source | Shaped, options?: RepeatInterleaveOptions): this {
    return repeatInterleave(this, repeats, options);
  }

  /**
   * Makes a copy with the elements shifted along `dims`, where those that fall off one end come
   * back at the other. With no `dims`, it shifts all the elements as one flat sequence, and keeps
   * the shape.
   *
   * @example
   * console.log(tensor([1, 2, 3]).roll(1).toList()); // [3, 1, 2]
   * console.log(tensor([[1, 2], [3, 4]]).roll(1, 0).toList()); // [[3, 4], [1, 2]]
   */
  roll(shifts: number | Ints, options?: InPlaceOptions): this;
  roll(shifts: number | Ints, dims?: number | Ints, options?: InPlaceOptions): this;
  roll(shifts: unknown, ...given: unknown[]): this {
    const op = 'roll';
    const [[dims = []], options] = splitOptions(op, given, 1);
    const by = readIntOrInts(op, 'shifts', shifts);
    const along = readIntOrInts(op, 'dims', dims);
    const inPlace = inPlaceOption(op, options);
    return perform(op, this, (node) => calls.roll(node, by, along, inPlace));
  }

  /**
   * Picks one element along `dim` for each element of `index`, and gives a copy in the shape of
   * `index`. The option `out` is an existing object of the result's shape, to write into and
   * return.
   *
   * @example
   * const scores = tensor([[1, 2, 3], [4, 5, 6]]);
   * console.log(scores.gather(1, [[2], [0]]).toList()); // [[3], [4]]
   */
  gather(dim: number, index: Source | Shaped, options?: InPlaceOptions & { out?: Shaped }): this {
    const op = 'gather';
    const given = readOptions(op, options, [...IN_PLACE, 'out']);
    const inPlace = readInPlace(op, given);
    const out = readOut(op, given.out, inPlace);
    const along = readInt(op, 'dim', dim);
    const operands = [readTensorOperand(op, 'index', index)];
    const call: CoreCall<NodePtr> = (node, [picks]) => calls.gather(node, along, picks, inPlace);
    if (!out) return perform(op, this, call, operands);
    return deliver(op, invoke(op, nodeOf(op, this), call, operands), out);
  }

  /**
   * Makes a copy of the slices along `dim` that `index` lists, in that order.
   *
   * In place, it makes no second copy of a leaf if `index` has no repeats or never decreases. It then
   * needs about 4 bytes for each index.
   *
   * @example
   * const td = new TensorDict({ id: [7, 8, 9], text: ['a', 'b', 'c'] }, { batchSize: [3] });
   * console.log(td.indexSelect(0, [2, 0]).toList()); // { id: [9, 7], text: ['c', 'a'] }
   */
  indexSelect(dim: number, index: Source | Shaped, options?: InPlaceOptions): this {
    const op = 'indexSelect';
    const along = readInt(op, 'dim', dim);
    const draft = readTensorOperand(op, 'index', index);
    const inPlace = inPlaceOption(op, options);
    return perform(op, this, (node, [picks]) => calls.indexSelect(node, along, picks, inPlace), [
      draft,
    ]);
  }

  /**
   * Makes a copy that has this object's values where `condition` is true, and those of `other`
   * elsewhere. The condition is bool or uint8, and lines up with the leading dimensions. `other` is
   * a single value, a tensor or a container, and the result keeps the dtypes that are here. A
   * single value is converted as in `fill_`, and a tensor as in `setAt_`. Between two containers,
   * the option `pad` is the value that stands in for a key that only one of them
   * has.
   *
   * @example
   * console.log(tensor([[1, 2], [3, 4]]).where([true, false], 0).toList()); // [[1, 2], [0, 0]]
   */
  where(
    condition: Source | Shaped,
    other: WriteSource,
    options?: InPlaceOptions & { pad?: Scalar },
  ): this {
    const op = 'where';
    const given = readOptions(op, options, [...IN_PLACE, 'pad']);
    const { pad } = given;
    const fill = readScalar(op, 'pad', pad ?? 0);
    const operands = [
      readTensorOperand(op, 'condition', condition),
      readOperand(op, other, shapeOf(op, this), targetsOf(op, this)),
    ];
    const inPlace = readInPlace(op, given);
    return perform(
      op,
      this,
      (node, [mask, others]) => calls.where(node, mask, others, pad !== undefined, fill, inPlace),
      operands,
    );
  }

  /**
   * Writes `value` into every element, and returns this object. A fraction is truncated for an
   * integer dtype, and a value that is out of the dtype's range throws.
   *
   * Like every method whose name ends in `_`, it writes into the existing storage, so views see the
   * change. Such methods work on a locked container too, and throw on a view whose elements
   * overlap, such as one from `expand`.
   *
   * @example
   * console.log(zeros([3]).fill_(7).toList()); // [7, 7, 7]
   */
  fill_(value: Scalar): this {
    return assignCast('fill_', this, {
      kind: 'scalar',
      value: readScalar('fill_', 'value', value),
    });
  }

  /**
   * Writes 0 into every element, and returns this object. Non-tensors in a container are left
   * alone.
   *
   * @example
   * console.log(tensor([1, 2]).zero_().toList()); // [0, 0]
   */
  zero_(): this {
    return assignCast('zero_', this, { kind: 'scalar', value: 0 });
  }

  /**
   * Writes the values of `source` into the existing storage, and returns this object. It is
   * broadcast to fit. A tensor or a container is cast to the dtypes that are here, as by `to`, even
   * where that changes its values. Any other source is converted as in `setAt_`.
   *
   * @example
   * console.log(zeros([2, 2]).copy_([1, 2]).toList()); // [[1, 2], [1, 2]]
   */
  copy_(source: WriteSource): this {
    const op = 'copy_';
    const draft = readOperand(op, source, [], targetsOf(op, this));
    return (findHandle(source) ? assignCast : assign)(op, this, draft);
  }

  /**
   * Writes `value` wherever `mask` is true, and returns this object. The mask lines up with the
   * leading dimensions. A fraction is truncated for an integer dtype.
   *
   * @example
   * console.log(ones([2, 2]).maskedFill_([false, true], 0).toList()); // [[1, 1], [0, 0]]
   */
  maskedFill_(mask: Source | Shaped, value: Scalar): this {
    const op = 'maskedFill_';
    const operands: Draft[] = [
      readTensorOperand(op, 'mask', mask),
      { kind: 'scalar', value: readScalar(op, 'value', value) },
    ];
    return performWrite(
      op,
      this,
      (node, [condition, fill]) => calls.assignMasked(node, condition, fill),
      operands,
    );
  }

  /**
   * Writes `value` at the places that `index(...indices)` would read, and returns this object.
   *
   * The values take the dtype that is here, and one that this would change throws `DTYPE`. An
   * integer dtype must hold each value exactly, and bool takes only 0 and 1. A float dtype rounds
   * fractions, and anything that comes from float32 or a 16-bit float. But it refuses to round any
   * other whole number, such as an id, or to make a finite value infinite. To allow such changes,
   * convert the values with `to` first. The same rule holds for `append`, `set_` and `update_`. A
   * Uint16Array that is written into float16 or bfloat16 is taken as bits.
   *
   * A lone number is a fill value, and loses its fraction for an integer dtype, as in `fill_`.
   *
   * @example
   * const t = zeros([2, 3]);
   * t.setAt_([0, '1:'], [8, 9]); // In torch, t[0, 1:] = [8, 9].
   * console.log(t.toList()); // [[0, 8, 9], [0, 0, 0]]
   */
  setAt_(indices: readonly Index[] | Exclude<Index, readonly unknown[]>, value: WriteSource): this {
    const op = 'setAt_';
    const { items, arrays } = readIndex(op, Array.isArray(indices) ? indices : [indices]);
    return performWrite(
      op,
      this,
      (node, [written, ...built]) => calls.assignAt(node, withArrays(items, built), written),
      [readOperand(op, value, [], targetsOf(op, this, dimsAddedBy(items))), ...arrays],
    );
  }

  /**
   * Frees this object now, after which using it throws `DISPOSED`. Views of it keep working,
   * because they hold on to the storage. On an entry of a container, or when called a second time,
   * it does nothing. A `using` declaration calls it for you.
   *
   * @example
   * const t = zeros([1000]);
   * t.dispose();
   * console.log(t); // Tensor (disposed)
   */
  dispose(): void {
    dispose(this);
  }

  /** Frees this object as `dispose` does, at the end of a block with a `using` declaration. */
  declare [Symbol.dispose]: () => void;

  static {
    makeDisposable(this.prototype, function (this: Shaped) {
      dispose(this);
    });
  }

  /**
   * Gives what `JSON.stringify` writes, which is the result of `toList()` without bigints. A 64-bit
   * integer becomes a number where that is exact, and otherwise a string.
   *
   * @example
   * console.log(JSON.stringify(new TensorDict({ ids: [1n, 2n ** 60n] })));
   * // {"ids":[1,"1152921504606846976"]}
   */
  toJSON(): unknown {
    return toJson(this);
  }

  /**
   * Describes the keys, shapes, dtypes and values as text, which is also what Node's `console.log`
   * shows. Of a tensor with more than 64 elements, it shows only the ends.
   *
   * @example
   * console.log(tensor([1, 2]).toString()); // Tensor float32 [2] = [1, 2]
   */
  toString(): string {
    return toText(this);
  }

  /** @internal */
  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return toText(this);
  }
}

/**
 * Repeats each element of `input`. It is {@link Shaped.repeatInterleave} as a function.
 *
 * @example
 * console.log(repeatInterleave(tensor([1, 2]), [2, 1]).toList()); // [1, 1, 2]
 */
export function repeatInterleave<T extends Shaped>(
  input: T,
  repeats: number | Source | Shaped,
  options?: RepeatInterleaveOptions,
): T {
  const op = 'repeatInterleave';
  const given = readOptions(op, options, ['dim', 'outputSize', ...IN_PLACE]);
  const counts = typeof repeats === 'object' ? repeats : readInt(op, 'repeats', repeats);
  const dim = readOptionalInt(op, 'dim', given.dim);
  const outputSize = readOptionalInt(op, 'outputSize', given.outputSize);
  const draft = readTensorOperand(op, 'repeats', counts);
  const inPlace = readInPlace(op, given);
  return perform(
    op,
    input,
    (node, [times]) => calls.repeatInterleave(node, times, dim, outputSize, inPlace),
    [draft],
  );
}
