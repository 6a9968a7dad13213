// The public types of collating and planning.
import type { PaddingSide } from '../api/functions.js';
import type { FillValue, Ints, Key } from '../api/types.js';
import type { DType, TensorRecord } from '../base/dtypes.js';

/**
 * The options that say how samples are padded. Give them to {@link collate} for all keys, or inside
 * `fields` for one key. `padToMultipleOf`, `length` and `maxLength` take one number, or one for
 * each `padDim`.
 */
export interface PaddingOptions {
  /**
   * The dtype in the batch. A value that an integer dtype cannot hold exactly throws. By default it
   * is the dtype that {@link tensor} would choose, and then all samples must agree on it.
   */
  dtype?: DType;
  /**
   * With `false`, nothing is padded: `collate` throws if sizes differ, and a batcher puts only
   * samples of equal size together. Truncation still applies. A field that sets this does not
   * inherit `length` from the options for all keys. The default is `true`.
   */
  pad?: boolean;
  /**
   * What to pad with, as one value or as an object of values by key. The default is 0. One nonzero
   * value for several padded fields throws, because it would also fill a tokenizer's own mask.
   */
  paddingValue?: FillValue;
  /** Which end gets the padding. The default is `'right'`. */
  paddingSide?: PaddingSide;
  /**
   * The dimension, or the dimensions, in which samples may differ in size. They count within one
   * sample, without the batch dimension. All other dimensions must be equal in all samples. The
   * default is 0.
   */
  padDim?: number | Ints;
  /**
   * Rounds the padded size up to a multiple of this, but not past `maxLength`. The default is 1.
   */
  padToMultipleOf?: number | Ints;
  /**
   * Pads to exactly this size. A longer sample throws, unless there is a `truncation`. By default,
   * samples are padded to the longest one.
   */
  length?: number | Ints;
  /**
   * The greatest size that a sample may have. A longer one throws, unless there is a `truncation`.
   * By default there is no limit.
   */
  maxLength?: number | Ints;
  /**
   * The end at which to cut a sample that is longer than `length` or `maxLength`. With
   * `{ side, keep }`, the `keep` outermost elements at that end survive the cut, such as a final
   * `[SEP]` token. A pair of texts is cut by {@link PairTruncation}. By default nothing is cut.
   */
  truncation?: PaddingSide | { side?: PaddingSide; keep?: number } | PairTruncation;
}

/**
 * How to cut a sample of two segments, such as a query and a passage, as the strategy
 * `longest_first` of a Hugging Face tokenizer does. The longer segment is cut first. If both must be
 * cut, an odd place goes to the longer, or to the second on a tie. All the fields are cut alike. A
 * sample with one segment is cut at its end, and one with more than two throws.
 */
export interface PairTruncation {
  /**
   * The sample's key of segment numbers, such as `token_type_ids`. It has one for each element, and
   * need not be among the `fields`.
   */
  segments: Key;
  /**
   * How many elements survive at the sample's start, and at the end of each segment. It is `[1, 1]`
   * for BERT. Three counts give each segment's end its own, as in RoBERTa's `[1, 2, 1]`. The default
   * is `[0, 0]`.
   */
  keep?: Ints;
  /** The end at which each segment is cut. The default is `'right'`. */
  side?: PaddingSide;
}

/** The options for one key of a batch. They override the options for all keys. */
export interface FieldOptions extends PaddingOptions {
  /**
   * The key, or the path, at which each sample has this field's values. The default is the field's
   * own key.
   */
  from?: Key;
  /**
   * Adds a mask that is true where a sample has elements, and false in the padding. Its shape is
   * the batch size followed by the padded sizes. With `true` it is bool, under the key
   * `<field>_mask`. A string names another key, and `{ key, dtype }` can set both. By default there
   * is no mask.
   */
  mask?: boolean | string | { key?: string; dtype?: DType };
  /**
   * Adds the length of each sample, in the shape `[batch]`, or `[batch, k]` if `padDim` lists k
   * dimensions. It is written as `mask` is, and with `true` it is int64, under the key
   * `<field>_lengths`. By default there are no lengths.
   */
  lengths?: boolean | string | { key?: string; dtype?: DType };
  /**
   * Adds positions in the shape of the mask, which count each sample's elements from 0, and are 0
   * in the padding. It is written as `mask` is, and with `true` it is int64, under the key
   * `<field>_positions`. By default there are no positions.
   */
  positions?: boolean | string | { key?: string; dtype?: DType };
  /**
   * Makes this field a constant in the shape of the field that it names, as `token_type_ids` often
   * is. Such a field is not read from the samples, and takes only `fill` and `dtype`. Where no
   * option gives a dtype, it has that of the other field.
   */
  like?: string;
  /** The value of every element of a field that has `like`. The default is 0. */
  fill?: number | bigint | boolean;
}

/** The options of {@link collate} and {@link uncollate}. */
export interface CollateOptions extends PaddingOptions {
  /**
   * The keys that the batch should have, each with `true` or with options of its own. Keys that are
   * not listed are left out. By default, the batch has every key of the samples.
   */
  fields?: Readonly<Record<string, true | FieldOptions>>;
}

/**
 * The outputs for one sample: a record for each key, without the batch dimension. Where outputs
 * hold strings or nested dicts, give a type of your own instead.
 */
export type Row = Record<string, TensorRecord>;

/** The options that say how samples are grouped into batches. */
export interface PlanOptions {
  /**
   * The most samples in one batch. The default is 32 in a batcher, and no limit in `planBatches`.
   */
  maxBatchSize?: number;
  /**
   * The most elements in one batch, counted as the number of samples times the longest one's
   * length. Set it to bound the model's memory. A sample that is longer than this goes in a batch
   * by itself. By default there is no limit.
   */
  maxTokens?: number;
  /**
   * What one more call of the model costs, measured in elements of padding. A higher cost gives
   * fewer batches with more padding. The default is the mean length of the samples.
   */
  callCost?: number;
}

/** The options of {@link planWindows}. */
export interface WindowOptions {
  /** The most elements in a window, with those that it keeps. */
  length: number;
  /** How many elements each window shares with the next. The default is 0. */
  overlap?: number;
  /**
   * How many elements at the sample's start, and how many at its end, every window repeats, such as
   * `[CLS]` and `[SEP]`. The ranges cover what lies between them. The default is `[0, 0]`.
   */
  keep?: Ints;
}

/** The part of a sample that one window reads, besides the ends that every window keeps. */
export interface WindowRange<Position = number> {
  /** The position of its first element. */
  start: Position;
  /** The position after its last element. */
  end: Position;
}
