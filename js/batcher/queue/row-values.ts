// The values in a sample's row: records, and whatever the row has of non-tensors.
import { MAX_DIMS } from '../../../bindings/generated/abi.js';
import { isPlainObject } from '../../base/arguments.js';
import type { TensorRecord } from '../../base/dtypes.js';

export function isRecord(value: unknown): value is TensorRecord {
  return isPlainObject(value) && ArrayBuffer.isView(value.data) && Array.isArray(value.shape);
}

export function isFloatRecord(value: unknown): value is TensorRecord {
  return isRecord(value) && value.dtype.includes('float');
}

export function isNested(value: unknown): value is Record<string, unknown> {
  return isPlainObject(value) && !isRecord(value);
}

/** A record's shape, or the lengths of nested lists. */
export function shapeOf(value: unknown): number[] {
  if (isRecord(value)) return value.shape;
  const shape: number[] = [];
  for (let list = value; Array.isArray(list) && shape.length < MAX_DIMS; list = list[0]) {
    shape.push(list.length);
  }
  return shape;
}

/** A value of a row, and where it is. */
export interface RowValue {
  value: unknown;
  parent: Record<string, unknown>;
  key: string;
}

/**
 * The row's values by their names, in which nested keys are joined with dots. `opens` says whether a
 * nested object has values of its own, or is one.
 */
export function valuesOf(
  row: object,
  opens: (name: string, nested: object) => boolean = () => true,
): Map<string, RowValue> {
  const values = new Map<string, RowValue>();
  // A Map's iterator takes in what is added on the way. A non-tensor may hold itself.
  const prefixes = new Map([[row as Record<string, unknown>, '']]);
  for (const [parent, prefix] of prefixes) {
    for (const [key, value] of Object.entries(parent)) {
      const name = prefix + key;
      if (!isNested(value) || !opens(name, value)) values.set(name, { value, parent, key });
      else if (!prefixes.has(value)) prefixes.set(value, `${name}.`);
    }
  }
  return values;
}
