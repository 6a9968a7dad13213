// Copying a submitted value. The copy is outside linear memory, which a long queue would otherwise
// grow for good.
import { SCRATCH_BYTES } from '../../../bindings/generated/abi.js';
import * as calls from '../../../bindings/generated/calls.js';
import { ARRAY_TYPES, numelOf, type AnyArray, type DType } from '../../base/dtypes.js';
import { writeElements } from '../../core/build.js';
import type { Elements } from '../../input/source.js';
import { copyIds, elementsOf, type Value } from '../../collate/values.js';

// Small copies share a buffer, since making one costs more than filling it.
const SHARED_BYTES = 65536;
let shared: ArrayBuffer | undefined;
let sharedUsed = 0;

function allocate(dtype: DType, length: number): AnyArray {
  const type = ARRAY_TYPES[dtype];
  const bytes = 8 * Math.ceil((length * type.BYTES_PER_ELEMENT) / 8);
  if (bytes > SHARED_BYTES / 4) return new type(length);
  if (!shared || sharedUsed + bytes > SHARED_BYTES) {
    shared = new ArrayBuffer(SHARED_BYTES);
    sharedUsed = 0;
  }
  const array = new type(shared, sharedUsed, length);
  sharedUsed += bytes;
  return array;
}

/** Converts the elements and drops the result, to find a value that would fail a whole batch. */
function checkConversion(op: string, { data, from, dtype }: Elements): void {
  const most = SCRATCH_BYTES / 8;
  for (let start = 0; start < data.length; start += most) {
    const piece = data.subarray(start, start + most) as AnyArray;
    const scratch = calls.scratchAddress();
    writeElements(op, { data: piece, from, dtype, shape: [piece.length] }, scratch);
  }
}

export function copyOf(op: string, value: Value): Value {
  if (value.from === 'string') return value;
  if (value.from === 'ids') {
    const { dtype, shape } = value;
    const data = allocate('int32', shape[0]);
    if (copyIds(value, data as Int32Array, 0)) return { data, from: 'int32', dtype, shape };
  }
  const { data: source, from, dtype, shape } = elementsOf(op, value);
  const copy = { data: allocate(from, numelOf(shape)), from, dtype, shape };
  copy.data.set(source);
  const isAlwaysExact = from === dtype || (from === 'int32' && dtype === 'int64');
  if (!isAlwaysExact) checkConversion(op, copy);
  return copy;
}
