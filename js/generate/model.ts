// What the scheduler needs of a model. It knows no runtime, and never looks inside a cache.
import type { TensorRecord } from '../index.js';

/** What a model remembers of some rows of tokens. */
export interface Cache {
  /** The number of tokens in each row. */
  readonly lengths: readonly number[];
}

/** One row of a cache. */
export interface Row<C extends Cache = Cache> {
  readonly cache: C;
  readonly at: number;
}

/** The outcome of one run of a model. */
export interface Step<C extends Cache = Cache> {
  cache: C;
  /** For each row, the logits of the token after its last. */
  logits: TensorRecord[];
}

/** Which rows may share a step: any, those of equal length, or none. */
export type Sharing = 'padded' | 'equal' | 'none';

export function lengthOf(row: Row | undefined): number {
  return row ? row.cache.lengths[row.at] : 0;
}

/**
 * `read` and `step` use up the cache that they are given, also when they fail. `join`, `split` and
 * `concat` make copies. After them neither the copies nor their sources need `release`.
 */
export interface Model<C extends Cache = Cache, Input = unknown> {
  /** Undefined until the model has shown it. */
  readonly vocabularySize: number | undefined;
  /** Undefined until the model has been tried. */
  readonly sharing: Sharing | undefined;
  /** The most tokens for one `read`, where a prompt may be read in parts. */
  readonly chunkSize: number;
  /** `canResume` is known to be false past this length. */
  readonly longestResumable: number;

  /** Checks and copies a request's option `input`. */
  readInput(op: string, input: unknown): Input;
  /** Finds out what it can of `vocabularySize` and `sharing`. It never throws. */
  prepare(): Promise<void>;
  /** Whether a text of this length gives the same logits, however it is divided among runs. */
  canResume(length: number): Promise<boolean>;
  /** Rows with the same key may share their next step. A row with no key steps alone. */
  sharingKey(row: Row<C>): Promise<string | undefined>;

  /** Feeds one row more tokens, or with no `past` starts it. */
  read(past: C | undefined, ids: number[], input: Input): Promise<Step<C>>;
  /** Feeds each row one token. */
  step(past: C, ids: number[]): Promise<Step<C>>;
  release(cache: C): void;

  /** One cache of these rows, in order. */
  join(rows: Row<C>[]): Promise<C>;
  /** The parts of a row between neighbouring `bounds`, each as a cache of one row. */
  split(row: Row<C>, bounds: number[]): Promise<C[]>;
  /** One row of these parts, with the first `length` tokens of each. */
  concat(parts: { cache: C; length: number }[]): C;
  /** The bytes that one token of one row takes. */
  bytesPerToken(cache: C): number;
}
