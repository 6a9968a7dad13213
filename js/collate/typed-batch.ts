// The type of the batch that `collate` makes, worked out from those of its samples and options.
import type { Container } from '../api/container.js';
import type { NonTensor } from '../api/non-tensor.js';
import type { Shaped } from '../api/shaped.js';
import type { Tensor } from '../api/tensor.js';
import type { TensorDict } from '../api/tensordict.js';
import type { EntriesOf, EntryOf, TypedTensorDict } from '../api/typed-dict.js';
import type { DType } from '../base/dtypes.js';
import type { ArraySource, RecordSource } from '../input/source.js';
import type { CollateOptions } from './types.js';

/** Whether a value has only the options of `Expected`. A `string` passes for any one word. */
type Fits<Given, Expected> = 0 extends 1 & Given
  ? true
  : Given extends string
    ? string extends Given
      ? [Extract<Expected, string>] extends [never]
        ? false
        : true
      : Given extends Expected
        ? true
        : false
    : Given extends ArrayLike<unknown> | number | bigint | boolean | null | undefined
      ? Given extends Expected
        ? true
        : false
      : FitsByKey<Given, Exclude<Extract<Expected, object>, ArrayLike<unknown>>>;

type FitsByKey<Given, Expected> = [Expected] extends [never]
  ? false
  : false extends {
        [K in keyof Given]-?: K extends keyof Expected ? Fits<Given[K], Expected[K]> : false;
      }[keyof Given]
    ? false
    : true;

/**
 * Collate's options as they were written. In a variable, TypeScript widens `'int64'` to `string`,
 * which passes here and gives a dtype that is not known. A wrong word or a wrong name does not pass.
 */
export type GivenOptions<Options> =
  CollateOptions | (Fits<Options, CollateOptions> extends true ? Options : never);

export type NoOptions = Record<never, never>;

/** One sample of a list, or of an object of columns. A TypedArray has the dtype of its elements. */
export type SampleIn<Samples> = unknown extends Samples
  ? unknown
  : Samples extends readonly (infer Sample)[]
    ? Sample
    : Samples extends ArraySource
      ? Samples
      : { [K in keyof Samples]: SampleIn<Samples[K]> };

/** A sample's values by key. A class's instance with `data` may be a bare tensor or not. */
type ValuesOf<Sample> = unknown extends Sample
  ? unknown
  : Sample extends Container
    ? EntriesOf<Sample>
    : Sample extends Shaped | ArraySource | string | readonly unknown[]
      ? { data: Sample }
      : Sample extends RecordSource | ReadonlyMap<unknown, unknown>
        ? unknown
        : Sample;

/** The value at a key or a path of a sample. */
type ValueAt<Values, At> = At extends readonly [infer K, ...infer Rest]
  ? Rest extends []
    ? ValueAt<Values, K>
    : ValueAt<ValuesOf<ValueAt<Values, K>>, Rest>
  : At extends keyof Values
    ? Values[At]
    : unknown;

/** An option's type, with `undefined` where it may be left out. */
type Option<Options, Name> = Options extends unknown
  ? Name extends keyof Options
    ? Options[Name]
    : undefined
  : never;

/** The dtype that a `dtype` option gives. */
type OrElse<D, Otherwise extends DType> = D extends DType
  ? D
  : D extends undefined
    ? Otherwise
    : DType;

/** The `dtype` option of a field, which falls back on that for all keys. */
type DTypeOption<Field, Options> =
  | Exclude<Option<Field, 'dtype'>, undefined>
  | (undefined extends Option<Field, 'dtype'> ? Option<Options, 'dtype'> : never);

/** What the values of one entry become in the batch, under the `dtype` option `D`. */
type Padded<Entry, D> = Entry extends { readonly dtype: infer Own extends DType }
  ? Tensor<OrElse<D, Own>>
  : Entry extends Container
    ? unknown extends EntriesOf<Entry>
      ? TensorDict
      : TypedTensorDict<{ [K in keyof EntriesOf<Entry>]: Padded<EntriesOf<Entry>[K], D> }>
    : NonTensor<string>;

type FieldEntry<Values, Options, Name, Field> = Padded<
  EntryOf<ValueAt<Values, Field extends { readonly from: infer From } ? From : Name>>,
  DTypeOption<Field, Options>
>;

/** A constant field starts from the entry that it is `like`. */
type FieldOrConstant<Values, Options, Fields, Name extends keyof Fields> = Fields[Name] extends {
  readonly like: infer Like;
}
  ? Padded<
      Like extends keyof Fields ? FieldEntry<Values, Options, Like, Fields[Like]> : Tensor,
      DTypeOption<Fields[Name], Options>
    >
  : FieldEntry<Values, Options, Name, Fields[Name]>;

/** The key of a mask, lengths or positions. A key that is any `string` is left out. */
type ExtraKey<Given, Usual> = Given extends true | undefined
  ? Usual
  : Given extends string
    ? string extends Given
      ? never
      : Given
    : Given extends object
      ? ExtraKey<Option<Given, 'key'>, Usual>
      : never;

type ExtraDTypes = { mask: 'bool'; lengths: 'int64'; positions: 'int64' };

/** A `[key, entry]` for each of a field's mask, lengths and positions. */
type Extras<Name extends string, Field> = {
  [What in keyof ExtraDTypes & keyof Field]: [
    ExtraKey<NonNullable<Field[What]>, `${Name}_${What}`>,
    Tensor<OrElse<Option<NonNullable<Field[What]>, 'dtype'>, ExtraDTypes[What]>>,
  ];
}[keyof ExtraDTypes & keyof Field];

type FieldPairs<Values, Options, Fields> = {
  [Name in keyof Fields & string]:
    [Name, FieldOrConstant<Values, Options, Fields, Name>] | Extras<Name, Fields[Name]>;
}[keyof Fields & string];

type ValuePairs<Values, D> = {
  [Name in keyof Values & string]: [Name, Padded<EntryOf<Values[Name]>, D>];
}[keyof Values & string];

/** The batch of some `[key, entry]` pairs. With no key to know, it is a plain TensorDict. */
export type BatchOf<Pairs> = [Pairs] extends [never]
  ? TensorDict
  : TypedTensorDict<{ [Pair in Pairs & [string, unknown] as Pair[0]]: Pair[1] }>;

/** What `collate` gives for such samples and options. */
export type Collated<Sample, Options> = unknown extends Options
  ? TensorDict
  : Options extends { readonly fields: infer Fields extends object }
    ? string extends keyof Fields
      ? TensorDict
      : BatchOf<FieldPairs<ValuesOf<Sample>, Options, Fields>>
    : Option<Options, 'fields'> extends undefined
      ? BatchOf<ValuePairs<ValuesOf<Sample>, Option<Options, 'dtype'>>>
      : TensorDict;
