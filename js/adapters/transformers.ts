// The adapter for Transformers.js, which accepts only its own Tensor class.
import { TensorDict } from '../index.js';
import type { Container, Entries } from '../index.js';
import { checkRuntime, convertLeaves, readAs, type FromOptions } from './shared.js';

/**
 * Copies a dict into the library's tensors, keeping its nesting. bfloat16 becomes float32.
 *
 * @example
 * const outputs = await model(toTensors(transformers, batch));
 */
export function toTensors<T>(
  lib: { Tensor: new (...args: never[]) => T },
  td: Container,
): Record<string, T> {
  const op = 'toTensors';
  checkRuntime(op, lib?.Tensor, 'Transformers.js');
  const Class = lib.Tensor as new (...args: unknown[]) => T;
  return convertLeaves(op, td, (leaf, key) => {
    const wanted = leaf.dtype === 'bfloat16' ? 'float32' : leaf.dtype;
    const { dtype, data, shape } = readAs(op, key, leaf, wanted);
    return new Class(dtype, data, shape);
  });
}

/** Copies a model's or a tokenizer's outputs into a dict. */
export function fromTensors(tensors: object, options?: FromOptions): TensorDict {
  // A model's output is an instance of a class, with undefined for what it did not compute.
  const isObject = typeof tensors === 'object' && tensors !== null && !Array.isArray(tensors);
  const entries = isObject && Object.entries(tensors).filter(([, value]) => value !== undefined);
  return new TensorDict(
    (entries ? Object.fromEntries(entries) : (tensors ?? null)) as Entries,
    options,
  );
}
