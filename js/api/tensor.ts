// The Tensor class.
import { Kind } from '../../bindings/generated/abi.js';
import * as calls from '../../bindings/generated/calls.js';
import { nodeOf, prototypes, wrapResult } from '../nodes/handles.js';
import { perform } from '../core/call.js';
import { argsort, sort, topk } from '../core/along.js';
import { toArray, toList } from '../core/lists.js';
import { borrow } from '../core/loan.js';
import { draw } from '../core/rng.js';
import { numbersAreIn } from '../core/rows.js';
import { describe, readElements, readRecord, type Info } from '../nodes/read.js';
import {
  dtypeCode,
  numelOf,
  readDType,
  type DType,
  type Nested,
  type OwnArrays,
  type Scalar,
  type ScalarOf,
  type TensorRecord,
  type TypedArrays,
} from '../base/dtypes.js';
import { fail, refuse, showList } from '../base/errors.js';
import { checked } from '../nodes/checked.js';
import { readFlag, readFunction, readInt, readOptions } from '../base/arguments.js';
import { readOperand } from '../input/entries.js';
import type { Source } from '../input/source.js';
import { limitArguments } from './arity.js';
import { Numeric, type AlongArguments, type SortOptions, type TopkOptions } from './numeric.js';
import type { MATH_RESULT, Promoted } from './pointwise.js';
import { castTo } from './shaped.js';
import type {
  FloatDType,
  BorrowOptions,
  CastOptions,
  InPlaceOptions,
  MultinomialOptions,
  ToListOptions,
} from './types.js';

function infoOf(op: string, tensor: Tensor): Info {
  const info = describe(op, nodeOf(op, tensor));
  return info.dtype ? info : refuse(op, 'the input', 'a tensor', tensor);
}

/**
 * A table of what each dtype becomes in an operation that keeps floats, and turns the other dtypes
 * into `Otherwise`.
 */
export type DTypeAfter<Otherwise extends DType> = {
  [D in DType]: D extends FloatDType ? D : Otherwise;
};

/** What {@link Tensor.flattenUnordered} gives. */
export interface Flattened<D extends DType> {
  /** The tensor with its dimensions merged. */
  flat: Tensor<D>;
  /**
   * Takes any tensor with the shape of `flat`, and gives a view of it in the original shape and
   * order.
   */
  restore: <R extends DType>(result: Tensor<R>) => Tensor<R>;
}

/**
 * An array of numbers or bools with any number of dimensions, which lives in WebAssembly's linear
 * memory. Make one with {@link tensor}, {@link zeros}, {@link ones}, {@link full} or
 * {@link arange}, not with `new`.
 *
 * @example
 * const t = tensor([[1, 2, 3], [4, 5, 6]]);
 * console.log(t); // Tensor float32 [2, 3] = [[1, 2, 3], [4, 5, 6]]
 */
export class Tensor<D extends DType = DType> extends Numeric {
  declare readonly [MATH_RESULT]: {
    dtype: D;
    any: Tensor;
    same: Tensor<D>;
    float: Tensor<DTypeAfter<'float32'>[D]>;
    total: Tensor<DTypeAfter<'int64' | 'uint64'>[D]>;
    withNumber: Tensor<D | DTypeAfter<'int64' | 'float32'>[D]>;
    bool: Tensor<'bool'>;
    equality: Tensor<'bool'>;
    index: Tensor<'int64'>;
  };

  static {
    prototypes[Kind.leaf] = this.prototype;
    limitArguments(this.prototype, { sort: 2, argsort: 2 });
  }

  private constructor() {
    super();
    fail('Tensor', 'ARGUMENT', 'make a tensor with tensor(source), not with new');
  }

  /**
   * The size of each dimension.
   *
   * @example
   * console.log(tensor([[1, 2, 3], [4, 5, 6]]).shape); // [2, 3]
   */
  get shape(): number[] {
    return infoOf('shape', this).shape;
  }

  /**
   * How far apart in storage the neighbours along each dimension are, counted in elements.
   *
   * @example
   * const t = zeros([2, 3]);
   * console.log(t.strides, t.transpose(0, 1).strides); // [3, 1] [1, 3]
   */
  get strides(): number[] {
    return infoOf('strides', this).strides;
  }

  /**
   * The type of the elements.
   *
   * @example
   * console.log(tensor([1, 2]).dtype, tensor([1n, 2n]).dtype); // float32 int64
   */
  get dtype(): D {
    return infoOf('dtype', this).dtype as D;
  }

  /**
   * The number of elements.
   *
   * @example
   * console.log(zeros([2, 3]).numel); // 6
   */
  get numel(): number {
    return numelOf(infoOf('numel', this).shape);
  }

  /**
   * Says whether the elements lie in storage in row-major order, without gaps.
   *
   * @example
   * const t = zeros([2, 3]);
   * console.log(t.isContiguous, t.transpose(0, 1).isContiguous); // true false
   */
  get isContiguous(): boolean {
    return infoOf('isContiguous', this).isContiguous;
  }

  /**
   * Copies the elements into a TypedArray in row-major order, on an ArrayBuffer of its own. Bools
   * come as a `Uint8Array`, and float16 and bfloat16 as a `Uint16Array` of raw bits.
   *
   * @example
   * console.log(tensor([[1, 2], [3, 4]]).toTypedArray()); // Float32Array(4) [1, 2, 3, 4]
   */
  toTypedArray(): OwnArrays[D] {
    return readRecord('toTypedArray', infoOf('toTypedArray', this)).data as OwnArrays[D];
  }

  /**
   * Copies the tensor into a plain record, `{ data, shape, dtype }`, where `data` is what
   * `toTypedArray` gives.
   *
   * @example
   * console.log(tensor([[1, 2]]).toObject());
   * // { data: Float32Array(2) [1, 2], shape: [1, 2], dtype: 'float32' }
   */
  toObject(): TensorRecord<D> {
    return readRecord('toObject', infoOf('toObject', this)) as TensorRecord<D>;
  }

  /**
   * Copies the elements into nested arrays. They are booleans for bool, bigints for int64 and
   * uint64, and otherwise numbers. It gives at most 2²⁵ elements, where each array counts as 4, and
   * past that throws `LIMIT`.
   *
   * @example
   * console.log(tensor(Int32Array.of(1, 2, 3, 4), { shape: [2, 2] }).toList()); // [[1, 2], [3, 4]]
   */
  toList(options?: ToListOptions): Nested<ScalarOf<D>> {
    infoOf('toList', this);
    return toList(this, options) as Nested<ScalarOf<D>>;
  }

  /**
   * Copies the elements into one flat array of numbers, in row-major order. Bools give 0 and 1. An
   * integer that a number cannot hold exactly throws `DTYPE`. It has the limit of `toList`.
   *
   * @example
   * console.log(tensor([5, 9, 7]).topk(2).indices.toArray()); // [1, 2]
   */
  toArray(): number[] {
    infoOf('toArray', this);
    return toArray(this) as number[];
  }

  /**
   * Gives the value of a tensor that has exactly one element. Any other tensor throws `SHAPE`.
   *
   * @example
   * console.log(tensor([1, 2, 3]).sum().item()); // 6
   */
  item(): ScalarOf<D> {
    const info = infoOf('item', this);
    if (numelOf(info.shape) !== 1) {
      fail('item', 'SHAPE', `expected one element, got the shape ${showList(info.shape)}`);
    }
    return readElements('item', info)[0] as ScalarOf<D>;
  }

  /**
   * Makes a copy with the elements converted to another dtype, as torch does. A float loses its
   * fraction on the way to an integer dtype, and NaN gives 0. A float that is out of that dtype's
   * range is first limited to 64 bits, and then wraps around.
   *
   * @example
   * console.log(tensor([1.75, -1.75]).to('int32').toList()); // [1, -1]
   */
  to<To extends DType>(dtype: To, options?: InPlaceOptions & { only?: undefined }): Tensor<To>;
  /** With the option `only`, it converts a tensor of that kind, and any other keeps its dtype. */
  to<To extends DType>(dtype: To, options: CastOptions): Tensor<To | D>;
  to(dtype: DType, options?: CastOptions): Tensor {
    return castTo<Tensor>(this, dtype, options);
  }

  /**
   * Sorts along `dim`, which is the last by default, and gives the sorted `values` with the
   * `indices` that they came from. Equal elements keep their order in either direction. NaN counts
   * as the greatest value, and `-0` equals `0`.
   *
   * @example
   * const { values, indices } = tensor([3, 1, 2]).sort();
   * console.log(values.toList(), indices.toList()); // [1, 2, 3] [1n, 2n, 0n]
   */
  sort(...args: AlongArguments<SortOptions>): { values: Tensor<D>; indices: Tensor<'int64'> } {
    return sort(this, args);
  }

  /**
   * Gives the indices that would sort the tensor, which are the `indices` of {@link Tensor.sort}.
   * Give them to `indexSelect` to sort a whole container.
   *
   * @example
   * const hits = new TensorDict({ score: [2, 9, 4], text: ['a', 'b', 'c'] }, { batchSize: [3] });
   * const order = hits.get('score').argsort({ descending: true });
   * console.log(hits.indexSelect(0, order).get('text').toList()); // ['b', 'c', 'a']
   */
  argsort(...args: AlongArguments<SortOptions>): Tensor<'int64'> {
    return argsort(this, args);
  }

  /**
   * Gives the `k` greatest `values` along a dimension, from the greatest down, with their
   * `indices`. Ties go to the lowest index, and NaN counts as the greatest value. A `k` below 0
   * throws `INDEX`, and so does one past the size of the dimension, unless there is a `mask`.
   *
   * @example
   * const { values, indices } = tensor([5, 9, 7]).topk(2);
   * console.log(values.toList(), indices.toList()); // [9, 7] [1n, 2n]
   */
  topk(k: number, options?: TopkOptions): { values: Tensor<D>; indices: Tensor<'int64'> } {
    return topk(this, k, options);
  }

  /**
   * Lends `fn` the elements as a live, writable TypedArray, without a copy, and returns what `fn`
   * returns. The tensor must be contiguous. The loan lasts until `fn` returns or its promise
   * settles.
   *
   * During the loan, the lent bytes are never moved or freed. An operation that would have to grow
   * linear memory throws `BORROWED`, unless the option `reserve` has secured enough room.
   *
   * Returning the array from `fn` throws `BORROWED`, and an array that you keep in a variable has
   * length 0 once the last loan has ended. Do not post it to a worker, which would copy all of
   * linear memory, or give it to a runtime that transfers its inputs. A generator is refused as `fn`.
   *
   * Ending the last loan takes some microseconds, and up to a millisecond once linear memory has
   * tens of MiB. A loan inside another does not pay this.
   *
   * @example
   * const t = zeros([4]);
   * t.borrow((view) => view.set([1, 2], 1));
   * console.log(t.toList()); // [0, 1, 2, 0]
   */
  borrow<Result>(fn: (view: TypedArrays[D]) => Result, options?: BorrowOptions): Result {
    readFunction('borrow', fn);
    return borrow(this, (record: TensorRecord<D>) => fn(record.data), options);
  }

  /**
   * Merges the dimensions from `start` to `end` (by default all) in the order that they have in
   * memory. So a transposed tensor flattens without a copy, where `flatten` would need one. It
   * copies only if there are gaps between the elements. Use the `restore` that it gives to put a
   * result back into the original shape and order.
   *
   * @example
   * const turned = tensor([[1, 2], [3, 4]]).transpose(0, 1);
   * const { flat, restore } = turned.flattenUnordered();
   * console.log(flat.toList()); // [1, 2, 3, 4]
   * console.log(restore(flat.mul(10)).toList()); // [[10, 30], [20, 40]]
   */
  flattenUnordered(start?: number, end?: number): Flattened<D> {
    const op = 'flattenUnordered';
    const first = readInt(op, 'start', start, 0);
    const last = readInt(op, 'end', end, -1);
    const { node } = infoOf(op, this);
    const { flat, permuted, inverse } = checked(op, calls.flattenUnordered(node, first, last));
    const flatShape = describe(op, flat).shape;
    const restore = <R extends DType>(result: Tensor<R>): Tensor<R> => {
      const restored = calls.restore(infoOf('restore', result).node, flatShape, permuted, inverse);
      return wrapResult(checked('restore', restored));
    };
    return { flat: wrapResult(flat), restore };
  }

  /**
   * Gives the matrix product of this and `other`. As in torch, a vector counts as one row on the
   * left and as one column on the right, and any dimensions before the last two broadcast.
   *
   * The dtypes may differ, and are promoted as in other math. Integers wrap around, and a product
   * of bools is true where any pair is true. 16-bit floats are multiplied in float32 and rounded
   * once. A row of the result does not depend on the strides, or on the other rows.
   *
   * It is fastest when the dimension that is summed over is the last in memory on both
   * sides. So keep a large matrix with one vector in each row, and multiply by its
   * `transpose(0, 1)`, which copies nothing.
   *
   * @example
   * const vectors = tensor([[1, 0], [0, 1], [1, 1]]);
   * console.log(tensor([[2, 3]]).matmul(vectors.transpose(0, 1)).toList()); // [[2, 3, 5]]
   */
  matmul<Other extends Tensor | Source>(
    other: Other,
    options?: { dtype?: undefined },
  ): Promoted<this, Other>;
  /**
   * With the option `dtype`, it multiplies in that dtype and gives it, without a converted copy of
   * either side. So int8 by int8 into `'int32'` does not wrap. An integer dtype for floats, or bool
   * for numbers, throws `DTYPE`.
   */
  matmul<To extends DType>(other: Tensor | Source, options: { dtype: To }): Tensor<To>;
  matmul(other: Tensor | Source, options?: { dtype?: DType }): unknown {
    const op = 'matmul';
    const { dtype } = readOptions(op, options, ['dtype']);
    const hasDtype = dtype !== undefined;
    const code = dtypeCode(hasDtype ? readDType(op, dtype) : 'float32');
    const operands = [readOperand(op, other)];
    return perform(
      op,
      this,
      (node, [right]) => calls.matmul(node, right, hasDtype, code),
      operands,
    );
  }

  /**
   * Says for each element whether it is among `values`, which may have any shape and dtype. NaN is
   * among nothing. As in `eq`, a plain fraction is first rounded to the dtype of a float tensor, and
   * an id is compared exactly. So are the values of a tensor or a TypedArray. It takes time for the
   * elements plus the values.
   *
   * @example
   * console.log(tensor([7n, 8n, 9n]).isin([9, 7]).toList()); // [true, false, true]
   */
  isin(values: Tensor | Source | ReadonlySet<Scalar>): Tensor<'bool'> {
    return numbersAreIn(this, values);
  }

  /**
   * Gives the indices of the elements that are not zero, which includes NaN. The result is int64,
   * with one row for each such element, in row-major order.
   *
   * @example
   * console.log(tensor([[0, 5], [7, 0]]).nonzero().toList()); // [[0n, 1n], [1n, 0n]]
   */
  nonzero(): Tensor<'int64'> {
    return perform<Tensor>('nonzero', this, calls.nonzero) as Tensor<'int64'>;
  }

  /**
   * Gives a view of sliding windows along `dim`, which have `size` elements each and start `step`
   * apart. That dimension then counts the windows, and a new last dimension runs along each one.
   * Elements past the last whole window are left out.
   *
   * Windows overlap when `step` is less than `size`. You can read them, and use
   * `{ inplace: true }`, which leaves the base unchanged. But writing into them with a method such
   * as `fill_`, or with `out`, throws `ARGUMENT`, so clone them first.
   *
   * @example
   * console.log(tensor([1, 2, 3, 4, 5, 6]).unfold(0, 3, 2).toList()); // [[1, 2, 3], [3, 4, 5]]
   */
  unfold(dim: number, size: number, step: number): Tensor<D> {
    const op = 'unfold';
    const along = readInt(op, 'dim', dim);
    const length = readInt(op, 'size', size);
    const gap = readInt(op, 'step', step);
    return perform(op, this, (node) => calls.unfold(node, along, length, gap));
  }

  /**
   * Draws `n` random indices along the last dimension, each with a chance in proportion to the
   * weight there. The result is int64. The weights may have any dtype, and need not add up to 1.
   *
   * A weight that is negative or NaN throws `ARGUMENT`, and so does a row that adds up to 0 or to
   * `Infinity`. Without `replacement`, each row needs at least `n` weights above 0.
   *
   * @example
   * const probabilities = tensor([0.1, 0, 0.9]);
   * console.log(probabilities.multinomial(1, { rng: createRng(7) }).toList()); // [2n]
   */
  multinomial(n: number, options?: MultinomialOptions): Tensor<'int64'> {
    const op = 'multinomial';
    const count = readInt(op, 'n', n);
    const { replacement, rng } = readOptions(op, options, ['replacement', 'rng']);
    const replaces = readFlag(op, 'replacement', replacement);
    return draw(op, rng, () => calls.multinomial(nodeOf(op, this), count, replaces));
  }
}
