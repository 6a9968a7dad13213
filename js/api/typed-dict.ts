// A TensorDict whose keys and dtypes the type checker knows. At run time it is like any other.
import type { DType, OwnRecord, TensorRecord } from '../base/dtypes.js';
import type { ArraySource, RecordSource } from '../input/source.js';
import type { ApplyOptions, Container, KeysOptions, PlainTree } from './container.js';
import type { DefaultDType } from './factories.js';
import type { NonTensor, NonTensorList } from './non-tensor.js';
import type { DTypeRule, MATH_RESULT } from './pointwise.js';
import type { Entries, EntrySource, Shaped, Strings } from './shaped.js';
import type { Tensor } from './tensor.js';
import { TensorDict, type TensorDictOptions } from './tensordict.js';
import type { BorrowOptions, CastOptions, FloatDType, Key } from './types.js';

/** The keys of members that exist only for the type checker. */
export declare const ENTRY_TYPES: unique symbol;
export declare const UNTYPED: unique symbol;
export declare const COMPUTED: unique symbol;

interface PlainDict extends TensorDict {
  readonly [UNTYPED]?: true;
}

/**
 * The type of a dict after an operation that may have changed its keys or dtypes in a way that
 * TypeScript cannot follow. You read it as you read a plain `TensorDict`.
 */
export type Untyped<Before> = PlainDict & Before;

/** The types of a container's entries by key, or `unknown` where its type does not have them. */
export type EntriesOf<C> = typeof UNTYPED extends keyof C
  ? unknown
  : typeof COMPUTED extends keyof C
    ? Extract<C[typeof COMPUTED], [unknown]>[0]
    : typeof ENTRY_TYPES extends keyof C
      ? Extract<C[typeof ENTRY_TYPES], [unknown]>[0]
      : unknown;

/** A plain object with other keys than a record's is a nested dict. A class's instance never is. */
type IsRecord<S> = S extends RecordSource
  ? S extends Record<string, unknown>
    ? keyof S extends 'data' | 'shape' | 'dims' | 'dtype' | 'type'
      ? true
      : false
    : true
  : false;

/** The type of the entry that a source becomes in a dict. */
export type EntryOf<S> = unknown extends S ? Tensor : EntryOfEach<S, NonNullable<S>>;

/** Goes through a union `All`. Its objects make one dict, as a union of dicts could not be read. */
type EntryOfEach<S, All> = S extends Shaped
  ? S
  : S extends null | undefined
    ? never
    : S extends readonly never[]
      ? Tensor<'float32'>
      : S extends ArraySource
        ? Tensor<DefaultDType<S>>
        : S extends string | Strings
          ? NonTensor<string>
          : S extends ReadonlyMap<string, unknown>
            ? TensorDict
            : S extends readonly unknown[]
              ? Tensor
              : IsRecord<S> extends false
                ? DictOf<All>
                : S extends { readonly dtype: 'string' } | { readonly type: 'string' }
                  ? NonTensor<string>
                  : Tensor<DefaultDType<S>>;

/** The dict that an object of sources becomes. `NonNullable` keeps a union of them in one piece. */
export type DictOf<S> = [S] extends [unknown]
  ? TypedTensorDict<{
      -readonly [K in keyof NonNullable<S> as `${K & (string | number)}`]-?: EntryOf<
        NonNullable<S>[K]
      >;
    }>
  : never;

/** Every path to an entry. Inside a container whose keys are not known, any path will do. */
type PathIn<E> = {
  [K in keyof E & string]:
    | readonly [K]
    | (unknown extends EntriesOf<E[K]>
        ? E[K] extends Container
          ? readonly [K, ...string[]]
          : never
        : readonly [K, ...PathIn<EntriesOf<E[K]>>]);
}[keyof E & string];

/** The entry at a key or a path. */
type EntryAt<E, At> = At extends keyof E
  ? E[At]
  : At extends readonly [infer K extends keyof E, ...infer Rest]
    ? Rest extends []
      ? E[K]
      : EntryAt<EntriesOf<E[K]>, Rest>
    : Tensor;

type AsPath<At> = At extends string ? readonly [At] : At;

/** What is left of the paths that go through `K`. It is `[]` for one that ends there. */
type Below<At, K> = At extends readonly [K, ...infer Rest] ? Rest : never;

/** A container with only the entries on some paths. */
type Selected<C, Paths> = [] extends Paths
  ? C
  : unknown extends EntriesOf<C>
    ? C
    : TypedTensorDict<{
        [K in keyof EntriesOf<C> as [Below<Paths, K>] extends [never] ? never : K]: Selected<
          EntriesOf<C>[K],
          Below<Paths, K>
        >;
      }>;

/** A container without the entries at some paths. */
type Excluded<C, Paths> = [Paths] extends [never]
  ? C
  : unknown extends EntriesOf<C>
    ? C
    : string extends keyof EntriesOf<C>
      ? C
      : TypedTensorDict<{
          [K in keyof EntriesOf<C> as [] extends Below<Paths, K> ? never : K]: Excluded<
            EntriesOf<C>[K],
            Below<Paths, K>
          >;
        }>;

/** The dtypes that `to` converts, by its option `only`. */
type Family<Only> = Only extends 'float'
  ? FloatDType
  : Only extends 'integer'
    ? Exclude<DType, FloatDType | 'bool'>
    : DType;

type CastDType<D, To, Only> = Only extends unknown ? (D extends Family<Only> ? To : D) : never;

/** An entry after `to`. */
type Cast<Entry, To extends DType, Only> = Entry extends {
  readonly dtype: infer D extends DType;
}
  ? Tensor<CastDType<D, To, Only>>
  : unknown extends EntriesOf<Entry>
    ? Entry
    : TypedTensorDict<{ [K in keyof EntriesOf<Entry>]: Cast<EntriesOf<Entry>[K], To, Only> }>;

/** Is `true` if math can make an entry's type untrue. `Compares` is `true` or `never`. */
type Outdated<Entry, Compares> = Entry extends { readonly dtype: infer D }
  ? DType extends D
    ? never
    : true
  : unknown extends EntriesOf<Entry>
    ? Entry extends { readonly batchSize: unknown }
      ? never
      : Compares
    : Outdated<EntriesOf<Entry>[keyof EntriesOf<Entry>], Compares>;

/**
 * Entries after math. A second op gives the very same type, or else TypeScript would follow ever
 * longer chains of ops when it compares two dicts.
 */
type AfterMath<E, Compares> = [Outdated<E[keyof E], Compares>] extends [never]
  ? E
  : { [K in keyof E]: EntryAfterMath<E[K], Compares> };

type EntryAfterMath<Entry, Compares> = [Outdated<Entry, Compares>] extends [never]
  ? Entry
  : unknown extends EntriesOf<Entry>
    ? Tensor
    : TypedTensorDict<AfterMath<EntriesOf<Entry>, Compares>>;

/**
 * The type of a typed dict after math. It has the same keys, and each tensor reads as a plain
 * `Tensor`. A reduction leaves out a non-tensor that has a value for each row, but the type goes on
 * listing its key.
 */
export interface ComputedTensorDict<E> extends TypedTensorDict<E> {
  readonly [COMPUTED]?: [E];
}

/** A dict after `set`. */
type With<E, At, Entry> = At extends string
  ? string extends At | keyof E
    ? TensorDict
    : TypedTensorDict<{ [K in keyof E | At]: K extends At ? Entry : E[K & keyof E] }>
  : TensorDict;

/** The masks that `padSequence` makes for some entries. */
type MasksOf<E> = {
  [K in keyof E as E[K] extends { dtype: DType } | Container ? K : never]: E[K] extends Container
    ? unknown extends EntriesOf<E[K]>
      ? TensorDict
      : TypedTensorDict<MasksOf<EntriesOf<E[K]>>>
    : Tensor<'bool'>;
};

/** A dict after `padSequence`, which puts the masks under the key that `ReturnMask` gives. */
export type WithMasks<E, ReturnMask> = With<
  E,
  ReturnMask extends true ? 'masks' : ReturnMask,
  TypedTensorDict<{ [K in keyof MasksOf<E>]: MasksOf<E>[K] }>
>;

/**
 * The type that `toObject()` gives for an entry. With `Lent` set to `true`, it is the type that
 * `borrow` lends.
 */
export type ObjectOf<Entry, Lent = false> = Entry extends { readonly dtype: infer D extends DType }
  ? Lent extends true
    ? TensorRecord<D>
    : OwnRecord<D>
  : Entry extends Container
    ? unknown extends EntriesOf<Entry>
      ? PlainTree
      : { [K in keyof EntriesOf<Entry>]: ObjectOf<EntriesOf<Entry>[K], Lent> }
    : Entry extends NonTensor<infer T>
      ? T | NonTensorList<T>
      : never;

// TensorDict says that `select` and its like return `this`, and an interface that extends it must
// say so too. The overloads with `this: never` do, and no call can reach them.
/**
 * The type of dict that {@link tensorDict} and {@link collate} give, which has an entry of the type
 * `E[key]` under each key. It has the methods of a `TensorDict`, but `get` and `pop` do not compile
 * for an unknown key, unless you give a fallback.
 *
 * Keys and dtypes carry through the shape operations, `select`, `exclude`, `set`, `to` and
 * `toObject`. Math keeps the keys, as a {@link ComputedTensorDict}. The other operations that can
 * change them give an {@link Untyped} dict.
 */
export interface TypedTensorDict<E> extends TensorDict {
  readonly [ENTRY_TYPES]: [E];
  readonly [MATH_RESULT]: { dtype: never } & Record<
    Exclude<DTypeRule, 'equality'>,
    ComputedTensorDict<AfterMath<E, never>> & this
  > &
    Record<'equality', ComputedTensorDict<AfterMath<E, true>> & this>;

  /** Lends an entry. Without a fallback, a key that the dict was not made with does not compile. */
  get<const At extends (keyof E & string) | PathIn<E>>(key: At): EntryAt<E, At>;
  get<const At extends (keyof E & string) | PathIn<E>, Fallback>(
    key: At,
    fallback: Fallback,
  ): EntryAt<E, At> | Fallback;
  get<Entry extends Shaped = Tensor, Fallback = undefined>(
    key: Key,
    fallback: Fallback,
  ): Entry | Fallback;

  /** Takes an entry out and hands it to the caller. The dict's type goes on listing the key. */
  pop<const At extends (keyof E & string) | PathIn<E>>(key: At): EntryAt<E, At>;
  pop<Entry extends Shaped = Tensor, Fallback = undefined>(
    key: Key,
    fallback: Fallback,
  ): Entry | Fallback;

  keys(options?: KeysOptions & { nested?: false }): (keyof E & string)[];
  keys(options: KeysOptions): (string | string[])[];

  /** A copy as plain objects, with `{ data, shape, dtype }` for each tensor. */
  toObject(): { [K in keyof E]: ObjectOf<E[K]> };

  /** Lends `fn` all the tensors at once, laid out as `toObject()` but with live, writable views. */
  borrow<Result>(
    fn: (views: { [K in keyof E]: ObjectOf<E[K], true> }) => Result,
    options?: BorrowOptions,
  ): Result;

  select(this: never): this;
  /** A new dict of only these entries, on the same storage. */
  select<const Keys extends readonly ((keyof E & string) | PathIn<E>)[]>(
    ...keys: Keys
  ): Selected<TypedTensorDict<E>, AsPath<Keys[number]>>;

  exclude(this: never): this;
  /** A new dict of all the other entries, on the same storage. */
  exclude<const Keys extends readonly ((keyof E & string) | PathIn<E>)[]>(
    ...keys: Keys
  ): Excluded<TypedTensorDict<E>, AsPath<Keys[number]>>;

  to(this: never): this;
  /** Converts every tensor to `dtype`, or only those of one family. */
  to<To extends DType, Only extends CastOptions['only'] = undefined>(
    dtype: To,
    options?: CastOptions & { only?: Only },
  ): TypedTensorDict<{ [K in keyof E]: Cast<E[K], To, Only> }>;

  set(this: never): this;
  /** Sets an entry and returns the same dict, under a type that has the new key. */
  set<const At extends Key, const S extends EntrySource>(
    key: At,
    value: S,
  ): With<E, At, EntryOf<S>>;

  update(...args: Parameters<TensorDict['update']>): Untyped<this>;
  delete(key: Key): Untyped<this>;
  rename(...args: Parameters<TensorDict['rename']>): Untyped<this>;
  flattenKeys(...args: Parameters<TensorDict['flattenKeys']>): Untyped<this>;
  unflattenKeys(...args: Parameters<TensorDict['unflattenKeys']>): Untyped<this>;
  apply<Entry extends Shaped = Tensor>(
    fn: (entry: Entry) => EntrySource | null | undefined | void,
    options?: ApplyOptions,
  ): Untyped<this>;
}

/** Checks entries key by key, as an interface does not fit the index signature of `Entries`. */
type Sources<S> = {
  [K in keyof S]: S[K] extends EntrySource | undefined
    ? S[K]
    : S[K] extends readonly unknown[] | ((...args: never[]) => unknown) | null | symbol
      ? EntrySource
      : Sources<S[K]>;
};

/**
 * Makes what `new TensorDict(entries, options)` makes, but lets TypeScript infer its keys, nesting
 * and dtypes. An entry then has its exact type, and a mistyped key does not compile. The type
 * cannot follow a change that is made in place.
 *
 * @example
 * const td = tensorDict({ ids: Int32Array.of(1, 2), obs: { x: zeros([2, 8]) } });
 * console.log(td.get('ids').toTypedArray()); // Int32Array(2) [1, 2]
 * console.log(td.get('obs').get('x').shape); // [2, 8]
 */
export function tensorDict<const S extends object & Sources<S>>(
  entries: S,
  options?: TensorDictOptions,
): DictOf<S>;
/**
 * TypeScript does not know the keys of a Map or of a plain container. Those of a typed container
 * carry over.
 */
export function tensorDict<C extends Entries | Container = Entries>(
  entries?: C,
  options?: TensorDictOptions,
): unknown extends EntriesOf<C> ? TensorDict : TypedTensorDict<EntriesOf<C>>;
export function tensorDict(entries?: Entries | Container, options?: TensorDictOptions): TensorDict {
  return new TensorDict(entries, options);
}
