// What the adapters have in common.
import { fail } from '../base/errors.js';
import { scope, Tensor, tensor, TensorDictError } from '../index.js';
import type { Container, DType, Ints, TensorRecord } from '../index.js';

/** The options of a function that copies a runtime's tensors into a dict. */
export interface FromOptions {
  /** The batch size of the dict. The default is `[]`. */
  batchSize?: Ints;
}

/** A dict's keys and nesting, with a runtime's tensors and any non-tensors as plain values. */
export type Converted<T> = Record<string, T>;

export function checkRuntime(op: string, member: unknown, name: string): void {
  if (typeof member !== 'function') fail(op, 'ARGUMENT', `expected the ${name} module first`);
}

export function isContainer(value: unknown): value is Container {
  return typeof (value as Partial<Container> | null | undefined)?.flattenKeys === 'function';
}

export function checkContainer(op: string, value: unknown): void {
  if (!isContainer(value)) fail(op, 'ARGUMENT', 'expected a TensorDict');
}

/** The entries of an optional object, whose keys must be among `names`. */
export function readEntries(
  op: string,
  what: string,
  value: unknown,
  names: readonly string[],
): Map<string, unknown> {
  if (value === undefined) return new Map();
  if (typeof value !== 'object' || value === null) {
    fail(op, 'ARGUMENT', `expected ${what} to be an object`);
  }
  for (const name of Object.keys(value)) {
    if (names.includes(name)) continue;
    fail(op, 'ARGUMENT', `unknown key '${name}' in ${what}; expected ${names.join(', ')}`);
  }
  return new Map(Object.entries(value));
}

/** Whether it is a tensor of ONNX Runtime or Transformers.js whose `data` cannot be read yet. */
export function isOnDevice(value: unknown): boolean {
  const location = (value as { location?: unknown } | null | undefined)?.location;
  return location === 'gpu-buffer' || location === 'ml-tensor' || location === 'texture';
}

export function checkOnCpu(op: string, key: string, value: unknown, download: string): void {
  if (isOnDevice(value))
    fail(op, 'ARGUMENT', `'${key}' is on the GPU; await its ${download} first`);
}

/** A copy as `dtype`. Unlike `to`, it refuses a value that an integer dtype cannot hold. */
export function readAs(op: string, key: string, leaf: Tensor, dtype: DType): TensorRecord {
  if (dtype === leaf.dtype) return leaf.toObject();
  try {
    return scope(() => tensor(leaf.toObject(), { dtype }).toObject());
  } catch (error) {
    if (!(error instanceof TensorDictError)) throw error;
    return fail(op, error.code, `'${key}' does not convert: ${error.message}`);
  }
}

export function convertLeaves<T>(
  op: string,
  td: Container,
  convert: (leaf: Tensor, key: string) => T,
): Converted<T> {
  checkContainer(op, td);
  const walk = (dict: Container, prefix: string): Converted<T> =>
    Object.fromEntries(
      (dict.entries() as [string, unknown][]).map(([key, entry]) => {
        if (entry instanceof Tensor) return [key, convert(entry as Tensor, prefix + key)];
        return [
          key,
          isContainer(entry) ? walk(entry, `${prefix}${key}.`) : (entry as Tensor).toList(),
        ];
      }),
    ) as Converted<T>;
  // A lazy stack's entries are copies, which the scope frees.
  return scope(() => walk(td, ''));
}
