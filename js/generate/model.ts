// What the scheduler needs of a model. It knows no runtime, and never looks inside a cache.
import type { TensorRecord } from '../index.js';

/** What a model remembers of some rows of tokens. */
export interface Cache {
  /** The number of tokens in each row. */
  readonly lengths: readonly number[];
}

/** Some rows of a cache. */
export interface Selection<C extends Cache = Cache> {
  cache: C;
  rows: number[];
}

/** The outcome of one run of a model. */
export interface Step<C extends Cache = Cache> {
  cache: C;
  /** For each row, the logits of the token after its last. */
  logits: TensorRecord[];
}

/** `read`, `step` and `join` use up the caches that they are given, also when they fail. */
export interface Model<C extends Cache = Cache> {
  /** Undefined until `prepare` has found it out. */
  readonly vocabularySize: number | undefined;
  /** Whether rows may share a step. Undefined until `prepare` has found it out. */
  readonly isBatched: boolean | undefined;
  /** Finds out what is still unknown of the model. */
  prepare(): Promise<void>;
  /** How many tokens of a prompt of this length one `read` may take. */
  chunkSizeFor(promptLength: number): Promise<number>;
  /** Feeds one row more of its prompt, or with no `past` starts it. */
  read(past: C | undefined, ids: number[]): Promise<Step<C>>;
  /** Feeds each row one token. */
  step(past: C, ids: number[]): Promise<Step<C>>;
  /** One cache of all the selected rows, in order. */
  join(selections: Selection<C>[]): Promise<C>;
  release(cache: C): void;
}
