// The adapter for TensorFlow.js, which has only float32, int32 and bool.
import { TensorDict } from '../index.js';
import type { Container, DType, Entries } from '../index.js';
import { checkRuntime, convertLeaves, fail, readAs, type FromOptions } from './shared.js';

interface TfTensor {
  shape: number[];
  dtype: string;
  dataSync(): unknown;
}

const MAX_DEPTH = 64;

function nearestDType(dtype: DType): DType {
  if (dtype === 'bool') return dtype;
  return dtype.includes('int') ? 'int32' : 'float32';
}

/**
 * Copies a dict into TensorFlow.js tensors, which are the caller's to dispose. Floats become
 * float32, and integers int32: one that does not fit throws.
 *
 * @example
 * const logits = tf.tidy(() => model.predict(toTensors(tf, batch)));
 */
export function toTensors<T extends { dispose(): void }>(
  tf: { tensor: (...args: never[]) => T },
  td: Container,
): Record<string, T> {
  const op = 'toTensors';
  checkRuntime(op, tf?.tensor, 'TensorFlow.js');
  const create = tf.tensor as (...args: unknown[]) => T;
  const made: T[] = [];
  try {
    return convertLeaves(op, td, (leaf, key) => {
      const { data, shape, dtype } = readAs(op, key, leaf, nearestDType(leaf.dtype));
      return made[made.push(create(data, shape, dtype)) - 1];
    });
  } catch (error) {
    for (const each of made) each.dispose();
    throw error;
  }
}

function toRecords(value: unknown, depth: number): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (depth > MAX_DEPTH) fail('fromTensors', 'LIMIT', `the objects nest past ${MAX_DEPTH} levels`);
  if ('dataSync' in value) {
    if (depth === 0) fail('fromTensors', 'ARGUMENT', 'expected tensors by key, got one tensor');
    const found = value as TfTensor;
    return { data: found.dataSync(), shape: found.shape, dtype: found.dtype };
  }
  if (Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(Object.entries(value).map(([k, v]) => [k, toRecords(v, depth + 1)]));
}

/** Copies TensorFlow.js tensors, by key, into a dict. They stay the caller's to dispose. */
export function fromTensors(tensors: object, options?: FromOptions): TensorDict {
  return new TensorDict(toRecords(tensors ?? null, 0) as Entries, options);
}
