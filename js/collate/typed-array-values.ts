// A quick way to read the two commonest sources: a TypedArray, and a bare record of one.
// It gives what `readSource` would, and leaves anything unusual or wrong to that.
import { isPlainObject, readInts } from '../base/arguments.js';
import { numelOf, type AnyArray, type DType } from '../base/dtypes.js';
import { classOfArray, lengthOfArray } from '../base/typed-arrays.js';
import type { Elements } from '../input/source.js';

function commonDTypeOf(array: unknown): DType | undefined {
  switch (classOfArray(array)) {
    case 'Int32Array':
      return 'int32';
    case 'Float32Array':
      return 'float32';
    case 'Uint8Array':
      return 'uint8';
    default:
      return undefined;
  }
}

function readArray(array: unknown, dtype: DType | undefined): Elements | undefined {
  const from = commonDTypeOf(array);
  // An array with no elements may be a detached one.
  const length = from ? lengthOfArray(array) : 0;
  if (!from || length === 0) return undefined;
  return { data: array as AnyArray, from, dtype: dtype ?? from, shape: [length] };
}

export function readQuickly(
  op: string,
  source: unknown,
  dtype: DType | undefined,
): Elements | undefined {
  if (ArrayBuffer.isView(source)) return readArray(source, dtype);
  if (!isPlainObject(source)) return undefined;
  for (const key in source) {
    if (key !== 'data' && key !== 'shape' && key !== 'dtype') return undefined;
  }
  const { data, shape, dtype: ownDType } = source;
  const elements = readArray(data, dtype);
  if (!elements || !Array.isArray(shape)) return undefined;
  if (ownDType !== undefined && ownDType !== elements.from) return undefined;
  const length = elements.shape[0];
  elements.shape = readInts(op, 'shape', shape);
  return numelOf(elements.shape) === length ? elements : undefined;
}
