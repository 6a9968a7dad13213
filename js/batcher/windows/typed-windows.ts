// The type of a sample's row once the outputs of its windows have been merged.
import type { DType, OwnRecord } from '../../base/dtypes.js';
import type { BatcherWindows, Merge, WindowDetails } from '../types.js';

/** The option as it was written. `Length` is `unknown` where a batcher has no windows. */
export interface TypedWindows<Sample, Length, Merges> extends Omit<
  BatcherWindows<Sample>,
  'length' | 'merge'
> {
  /** The most elements in a window, or in each dimension of a tile. */
  length: Length & BatcherWindows['length'];
  /** How each output is merged, by its key, or one way for all. */
  merge?: Merges & BatcherWindows['merge'];
}

export type DetailsOf<Length> = unknown extends Length
  ? undefined
  : WindowDetails<Length extends number ? number : number[]>;

type MeanOf<Value> = Value extends { dtype: infer D extends DType }
  ? OwnRecord<D extends `${string}float${string}` ? D : 'float32'>
  : never;

type MergedValue<Value, How> = How extends 'list'
  ? Value[]
  : How extends 'mean'
    ? MeanOf<Value>
    : Value;

/** `How` is what holds for the dict around the output, whose name is `Name`. */
type MergedEntry<Value, Name, Merges, How> = Value extends { dtype: DType } | unknown[] | string
  ? MergedValue<Value, Name extends keyof Merges ? Merges[Name] : How>
  : MergedDict<Value, `${Name & string}.`, Merges, Name extends keyof Merges ? Merges[Name] : How>;

type MergedDict<Dict, Prefix extends string, Merges, How> = {
  [K in keyof Dict]: MergedEntry<Dict[K], `${Prefix}${K & string}`, Merges, How>;
};

/** Where a row's keys are not known, those that `merge` names are. */
type NamedIn<Row, Merges> = string extends keyof Row
  ? { -readonly [K in keyof Merges]: MergedValue<Row[keyof Row], Merges[K]> }
  : unknown;

export type MergedRow<Row, Length, Merges> = unknown extends Length
  ? Row
  : [Merges] extends [Merge]
    ? MergedDict<Row, '', unknown, Merges>
    : NamedIn<Row, Merges> & MergedDict<Row, '', Merges, 'list'>;
