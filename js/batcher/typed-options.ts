// A batcher's options and rows, in which each step has the types that the steps before it give.
import type { Container } from '../api/container.js';
import type { EntriesOf, EntryOf } from '../api/typed-dict.js';
import type { TypedRow } from '../collate/typed-row.js';
import type { BatchOf, Collated, GivenOptions } from '../collate/typed-batch.js';
import type { BatcherOptions, NoPromise, RunOptions } from './types.js';
import type { DetailsOf, MergedRow, TypedWindows } from './windows/typed-windows.js';

export type OneOrMore<T> = T | readonly T[];

/** Whether the type of an object lists its keys. */
type HasKeys<Outputs> = [Outputs] extends [ReadonlyMap<unknown, unknown>]
  ? false
  : string extends keyof Outputs
    ? false
    : [Exclude<keyof Outputs, 'then'>] extends [never]
      ? false
      : true;

/** The entries that some outputs become, or `unknown` where their keys are not known. */
type EntriesIn<Outputs> = Outputs extends Container
  ? EntriesOf<Outputs>
  : HasKeys<Outputs> extends true
    ? { [K in keyof Outputs]-?: EntryOf<Outputs[K]> }
    : unknown;

/** `Declared` is a runner's `rowType`. `Processed` is `unknown` where there is no `postprocess`. */
export type RowOf<Outputs, Declared, Processed> = unknown extends Processed
  ? HasKeys<Declared> extends true
    ? Declared
    : TypedRow<EntriesIn<Outputs>>
  : TypedRow<EntriesIn<Processed>>;

type PairsOf<E> = { [K in keyof E & string]: [K, E[K]] }[keyof E & string];

/** The outputs as `postprocess` gets them. */
type OutputBatch<Outputs, Declared> = BatchOf<
  PairsOf<EntriesIn<HasKeys<Declared> extends true ? Declared : Outputs>>
>;

type Run<Batch, Outputs> = (batch: Batch, options: RunOptions) => Outputs | PromiseLike<Outputs>;

// Were `rowType` optional, TypeScript would prefer the untyped overload for a plain function.
type TypedRunner<Batch, Outputs, Declared> =
  Run<Batch, Outputs> | (Run<Batch, Outputs> & { readonly rowType: Declared | undefined });

/** {@link BatcherOptions}, in which each step has the types that the steps before it give. */
export interface TypedBatcherOptions<
  Prepared,
  Collate,
  Outputs,
  Declared,
  Processed,
  Sample,
  Length,
  Merges,
  Result,
> extends Omit<
  BatcherOptions,
  'preprocess' | 'collate' | 'run' | 'postprocess' | 'finish' | 'windows'
> {
  /** Makes the sample from what was submitted. It runs inside `submit`, in a scope. */
  preprocess?: (input: Sample) => Prepared & NoPromise;
  /** How the samples are padded into a batch. */
  collate?: GivenOptions<Collate>;
  /** A runner, or an array of them. Each is lent one batch at a time, until it settles. */
  run: OneOrMore<TypedRunner<NoInfer<Collated<Prepared, Collate>>, Outputs, Declared>>;
  /** Makes the outputs to split into rows, from those of the whole batch. It runs in a scope. */
  postprocess?: (
    outputs: NoInfer<OutputBatch<Outputs, Declared>>,
    batch: NoInfer<Collated<Prepared, Collate>>,
  ) => Processed & NoPromise;
  /** Cuts long samples into windows, and merges their outputs. */
  windows?: TypedWindows<NoInfer<unknown extends Prepared ? Sample : Prepared>, Length, Merges>;
  /** Makes a sample's result from its row. */
  finish?: (
    row: NoInfer<MergedRow<RowOf<Outputs, Declared, Processed>, Length, Merges>>,
    sample: Sample,
    details: NoInfer<DetailsOf<Length>>,
  ) => Result | PromiseLike<Result>;
}
