// Reading and comparing lists of token ids.
import { fail, refuse } from '../../base/errors.js';
import { scope, Tensor, tensor, TensorDictError } from '../../index.js';
import type { DType, Source } from '../../index.js';

/** A new tensor of a number, a list or a tensor. It refuses a value that `dtype` cannot hold. */
export function readTensor(op: string, what: string, value: unknown, dtype: DType): Tensor {
  try {
    return tensor(value instanceof Tensor ? value.toObject() : (value as Source), { dtype });
  } catch (error) {
    if (!(error instanceof TensorDictError)) throw error;
    return fail(op, error.code, `cannot read ${what} as ${dtype}: ${error.message}`);
  }
}

/** One id, or one list of them, which may be a batch of one. */
export function readIds(op: string, what: string, value: unknown): number[] {
  const { data, shape } = scope(() => readTensor(op, what, value, 'int64').toObject());
  const ids = Array.from(data as BigInt64Array, Number);
  const negative = ids.find((id) => id < 0);
  if (negative !== undefined) fail(op, 'INDEX', `${what} has the negative id ${negative}`);
  if ((shape.at(-1) ?? 1) !== ids.length) {
    const shapes = `[n] or [1, n], got [${shape.join(', ')}]`;
    fail(op, 'SHAPE', `expected ${what} to be one list, of the shape ${shapes}`);
  }
  return ids;
}

export function readIdList(op: string, what: string, value: unknown): number[] {
  if (typeof value === 'object' && value !== null) return readIds(op, what, value);
  return refuse(op, what, "a list of a tokenizer's ids", value);
}

/** How many elements two lists, or two strings, have in common at their start. */
export function commonLength<T>(a: ArrayLike<T>, b: ArrayLike<T>): number {
  let length = 0;
  while (length < a.length && length < b.length && a[length] === b[length]) length++;
  return length;
}
