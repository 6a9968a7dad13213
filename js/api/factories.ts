// The functions that make tensors.
import type { Dtype } from '../../bindings/generated/abi.js';
import * as calls from '../../bindings/generated/calls.js';
import { buildTensor } from '../core/build.js';
import { perform } from '../core/call.js';
import { containerOf, nodeOf, wrapResult } from '../nodes/handles.js';
import { describe, readRecord } from '../nodes/read.js';
import { dtypeCode, readDType, type DType, type Scalar, type TypedArrays } from '../base/dtypes.js';
import { refuse, showList } from '../base/errors.js';
import { checked } from '../nodes/checked.js';
import { readInts, readOptions, readScalar, splitOptions } from '../base/arguments.js';
import { readSource, type Source } from '../input/source.js';
import { shapeOf, type Shaped } from './shaped.js';
import { Tensor } from './tensor.js';
import type { Ints } from './types.js';

/** The dtype that a source gets when none is given. */
export type DefaultDType<S> =
  S extends Tensor<infer D>
    ? D
    : S extends { readonly data: infer Data }
      ? S extends { readonly dtype: infer D } | { readonly type: infer D }
        ? D extends DType
          ? D
          : DType
        : DefaultDType<Data>
      : S extends boolean
        ? 'bool'
        : S extends bigint
          ? 'int64'
          : S extends number
            ? 'float32'
            : S extends readonly (infer Element)[]
              ? Source extends S | Exclude<Source, readonly unknown[]>
                ? DType
                : DefaultDType<Element>
              : ArrayDType<S>;

/** The dtype that goes with a kind of TypedArray. */
export type ArrayDType<S> = S extends Uint8ClampedArray
  ? 'uint8'
  : S extends { readonly [Symbol.toStringTag]: 'Float16Array' }
    ? 'float16'
    : S extends TypedArrays[DType]
      ? { [D in DType]: S extends TypedArrays[D] ? D : never }[Exclude<
          DType,
          'bool' | 'float16' | 'bfloat16'
        >]
      : DType;

/** The option of every function that makes a tensor. */
export interface DTypeOption<D extends DType> {
  /** The dtype of the result. Each function says what its default is. */
  dtype?: D;
}

/**
 * Copies JavaScript data into a new tensor. The source is a TypedArray (a Buffer or a subarray
 * too), a single value, nested arrays, a record such as `{ data, shape }`, or another tensor. The
 * option `shape` arranges flat data into dimensions.
 *
 * By default the dtype is that of the TypedArray or the record. Otherwise it is float32 for
 * numbers, int64 for bigints and bool for booleans. A `Uint16Array` that is given as float16 or
 * bfloat16 is read as raw bits.
 *
 * It throws for rows of unequal length, for holes in an array, and for a value that an integer
 * dtype cannot hold exactly. If you give no dtype, it also throws for a whole number that float32
 * would round, such as a timestamp, and for a number past its range.
 *
 * @example
 * console.log(tensor([[1, 2], [3, 4]], { dtype: 'int64' }).toList()); // [[1n, 2n], [3n, 4n]]
 * console.log(tensor(new Float32Array(6), { shape: [2, 3] }).shape); // [2, 3]
 */
export function tensor<S extends Source | Tensor, D extends DType = DefaultDType<S>>(
  source: S,
  options?: DTypeOption<D> & { shape?: Ints },
): Tensor<NoInfer<D>> {
  const op = 'tensor';
  const { dtype, shape } = readOptions(op, options, ['shape', 'dtype']);
  const plain =
    source instanceof Tensor ? readRecord(op, describe(op, nodeOf(op, source))) : source;
  const elements = readSource(op, plain, {
    dtype: dtype === undefined ? undefined : readDType(op, dtype),
    shape: shape === undefined ? undefined : readInts(op, 'shape', shape),
  });
  return wrapResult(buildTensor(op, elements));
}

function readDTypeOption(op: string, options: unknown, fallback: DType): Dtype {
  const { dtype = fallback } = readOptions(op, options, ['dtype']);
  return dtypeCode(readDType(op, dtype));
}

/**
 * Reads a function's first argument as a shape. Given sizes one by one, it shows the right call.
 * @internal
 */
export function readShape(op: string, shape: unknown, next: unknown): number[] {
  if (typeof shape === 'number') {
    const sizes = showList(typeof next === 'number' ? [shape, next] : [shape]);
    refuse(op, 'shape', `an array, as in ${op}(${sizes}${op === 'full' ? ', value' : ''})`, shape);
  }
  return readInts(op, 'shape', shape);
}

function filled<D extends DType>(
  op: string,
  shape: Ints,
  value: Scalar,
  options: unknown,
): Tensor<D> {
  const sizes = readShape(op, shape, options);
  const fill = readScalar(op, 'value', value);
  const dtype = readDTypeOption(op, options, 'float32');
  return wrapResult(checked(op, calls.tensorFull(sizes, dtype, fill)));
}

/**
 * Makes a tensor that is filled with 0. The dtype is float32 by default.
 *
 * @example
 * console.log(zeros([2, 2]).toList()); // [[0, 0], [0, 0]]
 */
export function zeros<D extends DType = 'float32'>(
  shape: Ints,
  options?: DTypeOption<D>,
): Tensor<NoInfer<D>> {
  return filled('zeros', shape, 0, options);
}

/**
 * Makes zeros with the shapes and dtypes of a tensor or a container. A container keeps its class,
 * keys and dimension names, and each row of a non-tensor is `null`.
 *
 * The option `batchSize` replaces a container's batch dimensions, so `[0]` makes an empty buffer to
 * `append` to. A lazy stack stays lazy if the new batch size still has its stack dimension.
 *
 * @example
 * const step = new TensorDict({ obs: [0.5, 1], note: 'first' });
 * console.log(zerosLike(step, { batchSize: [2] }).toList());
 * // { obs: [[0, 0], [0, 0]], note: [null, null] }
 */
export function zerosLike<T extends Shaped>(input: T, options?: { batchSize?: Ints }): T {
  const op = 'zerosLike';
  const { batchSize } = readOptions(op, options, ['batchSize']);
  const sizes = batchSize === undefined ? shapeOf(op, input) : readInts(op, 'batchSize', batchSize);
  if (batchSize !== undefined) containerOf(op, input, 'an input that takes a batchSize');
  return perform(op, input, (node) => calls.zerosLike(node, sizes));
}

/**
 * Makes a tensor that is filled with 1. The dtype is float32 by default.
 *
 * @example
 * console.log(ones([2], { dtype: 'int64' }).toList()); // [1n, 1n]
 */
export function ones<D extends DType = 'float32'>(
  shape: Ints,
  options?: DTypeOption<D>,
): Tensor<NoInfer<D>> {
  return filled('ones', shape, 1, options);
}

/**
 * Makes a tensor that is filled with `value`. The dtype is float32 by default.
 *
 * @example
 * console.log(full([3], 0.5).toList()); // [0.5, 0.5, 0.5]
 */
export function full<D extends DType = 'float32'>(
  shape: Ints,
  value: Scalar,
  options?: DTypeOption<D>,
): Tensor<NoInfer<D>> {
  return filled('full', shape, value, options);
}

/**
 * Makes a tensor that counts from `start` up to, but not including, `end`. By default `start` is 0
 * and `step` is 1. The default dtype is int64 if all the arguments are whole numbers, and otherwise
 * float32.
 *
 * @example
 * console.log(arange(3).toList()); // [0n, 1n, 2n]
 * console.log(arange(1, 2, 0.25).toList()); // [1, 1.25, 1.5, 1.75]
 */
export function arange<D extends DType = 'int64' | 'float32'>(
  ...args:
    | [end: number | bigint, options?: DTypeOption<D>]
    | [start: number | bigint, end: number | bigint, options?: DTypeOption<D>]
    | [
        start: number | bigint,
        end: number | bigint,
        step: number | bigint,
        options?: DTypeOption<D>,
      ]
): Tensor<NoInfer<D>> {
  const op = 'arange';
  const [[first, second, step = 1], options] = splitOptions(op, args, 3);
  const range = (second === undefined ? [0, first, step] : [first, second, step]).map((value, i) =>
    readScalar(op, ['start', 'end', 'step'][i], value),
  );
  const isWhole = range.every((value) => typeof value === 'bigint' || Number.isInteger(value));
  const dtype = readDTypeOption(op, options, isWhole ? 'int64' : 'float32');
  return wrapResult(checked(op, calls.tensorArange(range[0], range[1], range[2], dtype)));
}
