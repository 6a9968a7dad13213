// Reading what a model of Transformers.js or TensorFlow.js returns as the entries of a dict.
import type { Entries } from '../index.js';
import { fail } from '../base/errors.js';

const MAX_DEPTH = 64;

/** How to know a library's tensors, and make sources of them. */
export interface TensorReader {
  isTensor(value: object): boolean;
  toSource(tensor: object, key: string): unknown;
}

/** Whether it is an object of entries, of any class: a model's output and its cache have their own. */
function isGroup(value: unknown): value is object {
  if (value instanceof Map) return true;
  if (Object.prototype.toString.call(value) !== '[object Object]') return false;
  if (Object.getPrototypeOf(value) === Object.prototype) return true;
  // This package's own objects have `toList`, and other libraries' tensors have `data`.
  return !('toList' in (value as object)) && !('data' in (value as object));
}

/** Whether nested arrays end in objects, rather than in numbers or strings. */
function listsObjects(list: unknown[]): boolean {
  let first: unknown = list;
  for (let depth = 0; Array.isArray(first) && depth < MAX_DEPTH; depth++) {
    first = first.find((item) => item != null);
  }
  return typeof first === 'object' && !ArrayBuffer.isView(first);
}

/** Leaves out null and undefined, and nests an array of tensors under the keys '0', '1' and so on. */
export function toEntries(op: string, tensors: unknown, reader: TensorReader): Entries {
  function readValue(value: unknown, path: string[]): unknown {
    if (typeof value !== 'object' || value === null) return value;
    if (reader.isTensor(value)) return reader.toSource(value, path.join('.'));
    const nests = Array.isArray(value) ? listsObjects(value) : isGroup(value);
    return nests ? readGroup(value, path) : value;
  }

  function readGroup(group: object, path: string[]): Entries {
    if (path.length > MAX_DEPTH) fail(op, 'LIMIT', `the objects nest past ${MAX_DEPTH} levels`);
    const entries =
      group instanceof Map ? [...(group as Map<string, unknown>)] : Object.entries(group);
    const present = entries.filter(([, value]) => value != null);
    return Object.fromEntries(
      present.map(([key, value]) => [key, readValue(value, [...path, key])]),
    ) as Entries;
  }

  const expected = 'expected the entries to be tensors by key, as in { logits }';
  if (typeof tensors !== 'object' || tensors === null) fail(op, 'ARGUMENT', expected);
  if (reader.isTensor(tensors)) fail(op, 'ARGUMENT', `${expected}, got one tensor`);
  if (Array.isArray(tensors)) fail(op, 'ARGUMENT', `${expected}, got an array`);
  if (tensors instanceof Promise) fail(op, 'ARGUMENT', `${expected}, got a promise`);
  if (ArrayBuffer.isView(tensors) || 'toList' in tensors) fail(op, 'ARGUMENT', expected);
  return readGroup(tensors, []);
}
