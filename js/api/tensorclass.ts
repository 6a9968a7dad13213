// Classes of containers whose entries are typed properties.
import * as calls from '../../bindings/generated/calls.js';
import { getEntry, setEntry } from '../core/edit.js';
import { containerOf, nodeOf } from '../nodes/handles.js';
import { readDType, type DType } from '../base/dtypes.js';
import { fail, refuse } from '../base/errors.js';
import { isPlainObject } from '../base/arguments.js';
import { blamingKeys, FIELDS, type Field } from '../input/entries.js';
import type { Source } from '../input/source.js';
import type { Container } from './container.js';
import type { NonTensor } from './non-tensor.js';
import type { Strings } from './shaped.js';
import type { Tensor } from './tensor.js';
import { TensorDict, type TensorDictOptions } from './tensordict.js';

/** The fields of a tensorclass. Each is a dtype, `'string'`, or another container class. */
export type Schema = Record<string, DType | 'string' | (new (...args: never[]) => TensorDict)>;

/**
 * The properties that an instance of a tensorclass has. A field that takes the name of a method,
 * such as `sum`, is typed `any`, because no other type lets it be read and assigned while the class
 * stays a TensorDict.
 */
export type FieldValues<S extends Schema> = {
  -readonly [Name in keyof S]: Name extends keyof TensorDict
    ? any // eslint-disable-line @typescript-eslint/no-explicit-any
    : S[Name] extends DType
      ? Tensor<S[Name]>
      : S[Name] extends new (...args: never[]) => infer Instance
        ? Instance
        : NonTensor<string>;
};

/** The values that the constructor of a tensorclass takes for its fields. */
export type FieldSources<S extends Schema> = {
  [Name in keyof S]: S[Name] extends DType
    ? Tensor<S[Name]> | Source
    : S[Name] extends new (fields: infer Fields, ...rest: never[]) => infer Instance
      ? Instance | Fields
      : NonTensor | string | Strings;
};

/** A class that {@link tensorclass} makes. */
export interface TensorClass<S extends Schema> {
  /**
   * Makes an instance from a value for each field, or from the entries of a container.
   *
   * @example
   * const Point = tensorclass({ x: 'int32' });
   * console.log(new Point({ x: [1, 2] }).x.dtype); // int32
   * console.log(new Point(new TensorDict({ x: Int32Array.of(3) })).x.toList()); // [3]
   */
  new (container: Container, options?: TensorDictOptions): TensorDict & FieldValues<S>;
  new (fields: FieldSources<S>, options?: TensorDictOptions): TensorDict & FieldValues<S>;
  /**
   * Rebuilds an instance from the `value` that `toTransferable()` gave.
   *
   * @example
   * const Point = tensorclass({ x: 'int32' });
   * const { value } = new Point({ x: [1, 2] }).toTransferable();
   * console.log(Point.fromTransferable(value).x.toList()); // [1, 2]
   */
  fromTransferable<Instance>(this: new (...args: never[]) => Instance, value: unknown): Instance;
}

/** What frees an instance, and what files, adapters and workers read one through. */
const NEEDED_MEMBERS = [
  'batchSize',
  'dispose',
  'entries',
  'flattenKeys',
  'get',
  'keys',
  'names',
  'toTransferable',
];

function readField(op: string, name: string, field: unknown): Field {
  if (NEEDED_MEMBERS.includes(name) || name in Object.prototype) {
    fail(op, 'KEY', `the field '${name}' has the name of a member that the class needs`);
  }
  if (typeof field === 'string')
    return field === 'string' ? field : blamingKeys([name], () => readDType(op, field));
  const isClass =
    typeof field === 'function' && (field === TensorDict || field.prototype instanceof TensorDict);
  return isClass
    ? field
    : refuse(op, `the field '${name}'`, "a dtype, 'string' or a container class", field);
}

/**
 * Makes a subclass of `TensorDict` whose entries are fixed fields, which you read and assign as
 * properties. Every operation keeps the class. The class converts sources to its fields' dtypes,
 * and refuses missing and unknown fields.
 *
 * A field that is named like a method, such as `index` or `sum`, takes that method's place. The
 * class itself needs `batchSize`, `dispose`, `entries`, `flattenKeys`, `get`, `keys`, `names`,
 * `toTransferable` and the members of every object, so a field of such a name throws `KEY`.
 *
 * @example
 * class Step extends tensorclass({ reward: 'float32', move: 'string' }) {}
 * const steps = new Step({ reward: [1, 2], move: ['up', 'left'] }, { batchSize: [2] });
 * console.log(steps.roll(1).move.toList()); // ['left', 'up']
 */
export function tensorclass<const S extends Schema>(schema: S): TensorClass<S> {
  const op = 'tensorclass';
  if (!isPlainObject(schema)) refuse(op, 'the fields', 'a plain object', schema);
  const fields = new Map(
    Object.entries(schema).map(([name, field]) => [name, readField(op, name, field)]),
  );
  const made = class extends TensorDict {
    static readonly [FIELDS] = fields;
  };
  Object.defineProperty(made, 'name', { value: 'TensorClass' });
  for (const name of fields.keys()) {
    Object.defineProperty(made.prototype, name, {
      // A field is absent only where select, exclude or delete has taken it out.
      get(this: TensorDict): unknown {
        return calls.has(nodeOf('get', this), [name])
          ? getEntry('get', containerOf('get', this), [name])
          : undefined;
      },
      set(this: TensorDict, value: unknown): void {
        setEntry('set', containerOf('set', this), [name], value);
      },
      configurable: true,
    });
  }
  return made as unknown as TensorClass<S>;
}
