// Entries that hold JavaScript values. The core moves an index to each, as it moves any element.
import { Kind } from '../../bindings/generated/abi.js';
import { build } from '../core/build.js';
import { prototypes, wrapResult } from '../nodes/handles.js';
import { toArray, toList } from '../core/lists.js';
import { compareValues } from '../core/pointwise.js';
import { valuesAreIn } from '../core/rows.js';
import { fail, refuse } from '../base/errors.js';
import { probe, readValues } from '../input/lists.js';
import { limitArguments } from './arity.js';
import { Shaped, shapeOf } from './shaped.js';
import type { Tensor } from './tensor.js';
import type { ToListOptions } from './types.js';

/**
 * An entry that holds JavaScript values, such as strings. It has either one value for the whole
 * batch, or a value for each batch element. Those values move with their rows in every shape
 * operation.
 *
 * One value for the whole batch is shared with views, as storage is. A write to only some rows
 * turns it into one value for each row, in all of those views. A dict that is given the entry by
 * `set`, `update` or its constructor has a value of its own.
 *
 * @example
 * const td = new TensorDict({ text: ['a', 'b', 'c'] }, { batchSize: [3] });
 * console.log(td.roll(1).get('text').toList()); // ['c', 'a', 'b']
 */
export class NonTensor<T = unknown> extends Shaped {
  static {
    prototypes[Kind.constant] = this.prototype;
    limitArguments(this.prototype);
  }

  private constructor() {
    super();
    fail('NonTensor', 'ARGUMENT', 'make one with nonTensor(value) or nonTensorStack(values)');
  }

  /**
   * The size of each dimension that the values are laid out in.
   *
   * @example
   * console.log(nonTensorStack(['a', 'b', 'c']).shape); // [3]
   */
  get shape(): number[] {
    return shapeOf('shape', this);
  }

  /**
   * Gives a bool tensor that says where each value equals `other`. That is one value, an array with
   * a value for each element, or a non-tensor, and shapes broadcast. Strings and numbers are
   * compared by value, and objects by identity.
   *
   * @example
   * const td = tensorDict({ id: [7, 8, 9], lang: ['en', 'de', 'en'] }, { batchSize: [3] });
   * console.log(td.index(td.get('lang').eq('en')).get('id').toList()); // [7, 9]
   */
  eq(other: unknown): Tensor<'bool'> {
    return compareValues('eq', this, other);
  }

  /**
   * Gives a bool tensor that says where each value differs from `other`, which is as in `eq`.
   *
   * @example
   * console.log(nonTensorStack(['a', 'b']).pad([0, 1]).ne(null).toList()); // [true, true, false]
   */
  ne(other: unknown): Tensor<'bool'> {
    return compareValues('ne', this, other);
  }

  /**
   * Gives the one value, or nested arrays of the values, with `null` where there is padding.
   * TypeScript does not know the shape, so it takes the type that you assign the result to, such as
   * `string[]`.
   *
   * @example
   * console.log(nonTensorStack(['a', 'b']).pad([0, 1]).toList()); // ['a', 'b', null]
   */
  toList<List extends T | NonTensorList<T> = T | NonTensorList<T>>(options?: ToListOptions): List {
    return toList(this, options) as List;
  }

  /**
   * Gives one flat array with the value of each element, in row-major order. So strings are a
   * `string[]` whatever the shape. Padding gives `null`, which the type does not show.
   *
   * @example
   * const td = tensorDict({ text: ['a', 'b'], split: 'train' }, { batchSize: [2] });
   * console.log(td.get('text').toArray(), td.get('split').toArray()); // ['a', 'b'] ['train', 'train']
   */
  toArray(): T[] {
    return toArray(this) as T[];
  }

  /**
   * Says for each element whether its value is among `values`, as a bool tensor. Strings and numbers
   * are compared by value, and objects by identity.
   *
   * @example
   * console.log(nonTensorStack(['en', 'de', 'fr']).isin(['fr', 'en']).toList()); // [true, false, true]
   */
  isin(values: readonly unknown[] | ReadonlySet<unknown> | NonTensor): Tensor<'bool'> {
    return valuesAreIn(this, values);
  }
}

/** The values of a non-tensor in nested arrays, with `null` where there is padding. */
export type NonTensorList<T> = (T | null | NonTensorList<T>)[];

/**
 * Makes an entry that holds one JavaScript value for the whole batch. A string becomes such an
 * entry by itself. It turns into one value for each row once rows can differ: after a write that
 * changes some of them, an `append`, a `where`, or a join such as `stack`. A lazy stack reads as one
 * value for each row too.
 *
 * @example
 * const td = new TensorDict({ x: [1, 2], audio: nonTensor({ rate: 16000 }) }, { batchSize: [2] });
 * console.log(td.index(0).toList()); // { x: 1, audio: { rate: 16000 } }
 */
export function nonTensor<T>(value: T): NonTensor<T> {
  return wrapResult(build('nonTensor', { kind: 'constant', value }));
}

/**
 * Makes an entry that holds a JavaScript value for each batch element. An array of strings becomes
 * such an entry by itself. In a container with several batch dimensions, `values` is nested that
 * deep, and any arrays below that depth are ordinary values.
 *
 * @example
 * const td = new TensorDict({ user: nonTensorStack([{ id: 7 }, { id: 8 }]) }, { batchSize: [2] });
 * console.log(td.index(1).toList()); // { user: { id: 8 } }
 */
export function nonTensorStack<T>(values: readonly T[]): NonTensor<T> {
  const op = 'nonTensorStack';
  if (!Array.isArray(values)) refuse(op, 'values', 'an array', values);
  const { shape } = probe(op, values, 1);
  return wrapResult(build(op, { kind: 'values', values: readValues(op, values, shape), shape }));
}
