// Sources: the JavaScript values that a tensor can be copied from.
import {
  ARRAY_TYPES,
  numelOf,
  readDType,
  type AnyArray,
  type DType,
  type Scalar,
  type TypedArray,
} from '../base/dtypes.js';
import { fail, refuse, showList } from '../base/errors.js';
import { isList, isPlainObject, isScalar, lengthOf, readInts } from '../base/arguments.js';
import { bufferOf, byteOffsetOf, classOfArray, lengthOfArray } from '../base/typed-arrays.js';
import { probe, readNumbers } from './lists.js';
import { layoutOf, readStrided, type Layout } from './strided.js';

/** A TypedArray of any kind, a single value, or nested arrays of values. */
export type ArraySource = Scalar | TypedArray | ArrayLike<Scalar> | readonly ArraySource[];

/**
 * A tensor as plain data, as this package, ONNX Runtime and Transformers.js hand it out. It has
 * `data`, either `shape` or `dims`, and perhaps `dtype` or `type`. As an entry of a dict, a plain
 * object with any other key is a nested dict instead. An array from a library such as numpy-ts is
 * read by its own strides and offset.
 */
export type RecordSource = {
  /** The elements in row-major order, usually as a TypedArray. */
  readonly data: unknown;
  /** The dtype of the elements. By default it follows from `data`. */
  readonly dtype?: string;
  /** The dtype, under the name that ONNX Runtime uses for it. */
  readonly type?: string;
} & ({ readonly shape: ArrayLike<number> } | { readonly dims: ArrayLike<number> });

/** Anything that a tensor can be copied from. {@link tensor} gives the rules. */
export type Source = ArraySource | RecordSource;

/**
 * A source once it has been read: elements of dtype `from`, bound for a tensor of `dtype`.
 * @internal
 */
export interface Elements {
  data: AnyArray;
  from: DType;
  dtype: DType;
  shape: number[];
}

const DTYPE_BY_ARRAY: Partial<Record<string, DType>> = {
  Uint8Array: 'uint8',
  Uint8ClampedArray: 'uint8',
  Int8Array: 'int8',
  Uint16Array: 'uint16',
  Int16Array: 'int16',
  Uint32Array: 'uint32',
  Int32Array: 'int32',
  BigUint64Array: 'uint64',
  BigInt64Array: 'int64',
  Float16Array: 'float16',
  Float32Array: 'float32',
  Float64Array: 'float64',
};

/**
 * Undefined for anything but a TypedArray.
 * @internal
 */
export function dtypeOfArray(value: unknown): DType | undefined {
  return ArrayBuffer.isView(value) ? DTYPE_BY_ARRAY[classOfArray(value) ?? ''] : undefined;
}

const RECORD_KEYS = ['data', 'shape', 'dims', 'dtype', 'type'];

/**
 * The parts of a record, or undefined if `value` is something else.
 * @internal
 */
export function asRecord(
  value: unknown,
): { data: unknown; shape: unknown; dtype: unknown; layout: Layout | undefined } | undefined {
  if (typeof value !== 'object' || value === null || !('data' in value)) return undefined;
  if (isPlainObject(value) && !Object.keys(value).every((key) => RECORD_KEYS.includes(key))) {
    return undefined;
  }
  const { data, shape, dims, dtype, type } = value as Record<string, unknown>;
  const isRecord = isList(shape ?? dims) && (isList(data) || isScalar(data));
  if (!isRecord) return undefined;
  const layout = isPlainObject(value) ? undefined : layoutOf(value);
  return { data, shape: shape ?? dims, dtype: dtype ?? type, layout };
}

/** @internal */
export function isHalf(dtype: DType | undefined): dtype is DType {
  return dtype === 'float16' || dtype === 'bfloat16';
}

function readTypedArray(op: string, array: AnyArray, own: DType, given?: DType): Elements {
  const length = lengthOfArray(array);
  if (length === 0) lengthOf(op, array);
  if (own === 'float16') {
    array = new ARRAY_TYPES[own](bufferOf(array), byteOffsetOf(array), length);
  }
  const from = own === 'uint16' && isHalf(given) ? given : own;
  return { data: array, from, dtype: given ?? own, shape: [length] };
}

function refuseRounding(op: string, numbers: Float64Array): void {
  for (const value of numbers) {
    const rounded = Math.fround(value);
    if (rounded === value) continue;
    if (Number.isSafeInteger(value)) {
      fail(op, 'DTYPE', `float32, the default, would round ${value}; give a dtype such as 'int64'`);
    }
    if (Math.abs(rounded) === Infinity) {
      fail(op, 'DTYPE', `float32, the default, cannot hold ${value}; give the dtype 'float64'`);
    }
  }
}

function readBits(op: string, numbers: Float64Array, dtype: DType, shape: number[]): Elements {
  const bits = Uint16Array.from(numbers);
  if (bits.some((each, i) => each !== numbers[i]))
    fail(op, 'DTYPE', 'rows of bits are mixed with values');
  return { data: bits as AnyArray, from: dtype, dtype, shape };
}

function readList(op: string, value: unknown, given?: DType, plain?: DType): Elements {
  const { shape, firstRow, first } = probe(op, value);
  if (!isScalar(first) && !shape.includes(0)) {
    if (shape.length > 0) refuse(op, 'element 0', 'a number, a bigint or a boolean', first);
    refuse(op, 'the source', 'a typed array, a number, nested arrays or { data, shape }', value);
  }
  const wanted = given ?? dtypeOfArray(firstRow);
  const { data, from, natural } = readNumbers(op, value, shape, !wanted || wanted.includes('int'));
  // An operand's bigints may be bound for uint64, so those past int64 are left for the op to judge.
  const own = plain && from === 'uint64' ? from : natural;
  const dtype = wanted ?? (own === 'float32' ? (plain ?? own) : own);
  if (!given && dtype === 'float32') refuseRounding(op, data as Float64Array);
  // Rows of Uint16Array are bits, as a flat one is.
  if (isHalf(given) && dtypeOfArray(firstRow) === 'uint16') {
    return readBits(op, data as Float64Array, given, shape);
  }
  return { data, from, dtype, shape };
}

/** @internal */
export interface SourceOptions {
  dtype?: DType;
  shape?: number[];
  /** The dtype for plain numbers when nothing else gives one. */
  plain?: DType;
}

/** @internal */
export function readSource(op: string, source: unknown, options: SourceOptions): Elements {
  const record = asRecord(source);
  const data = record ? record.data : source;
  const given = record?.dtype === undefined ? options.dtype : readDType(op, record.dtype);
  const own = dtypeOfArray(data);
  const elements = own
    ? readTypedArray(op, data as AnyArray, own, given)
    : readList(op, data, given, options.plain);
  elements.dtype = options.dtype ?? elements.dtype;
  // Nested arrays say by themselves where each element is.
  if (record?.layout && elements.shape.length === 1) {
    const ownShape = readInts(op, 'shape', record.shape);
    elements.data = readStrided(op, elements, elements.shape[0], ownShape, record.layout);
    elements.shape = [lengthOfArray(elements.data)];
  }
  const shape = options.shape ?? (record && readInts(op, 'shape', record.shape));
  if (shape) {
    const count = numelOf(elements.shape);
    if (numelOf(shape) !== count) {
      fail(op, 'SHAPE', `the shape ${showList(shape)} does not hold ${count} elements`);
    }
    elements.shape = shape;
  }
  return elements;
}
