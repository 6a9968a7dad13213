// The public types of the batcher.
import type { Container } from '../api/container.js';
import type { TensorDict } from '../api/tensordict.js';
import type { Ints, Key } from '../api/types.js';
import type { CollateOptions, PlanOptions, Row, WindowRange } from '../collate/types.js';

/** The options that say how to cut the padding off one output of a batcher. */
export interface TrimOptions {
  /**
   * The input field whose length and padding side this output follows. The default is the batcher's
   * `lengthKey`.
   */
  like?: Key;
  /**
   * The dimension, or the dimensions, of the output to cut. They count within one row, without the
   * batch dimension.
   *
   * If the row has as many dimensions as the input field, the default is that field's `padDim`.
   * Otherwise it is the row's first dimension, or its first few if the field has several padded
   * ones. You must give `dim` if you give `length`, the two have equally many dimensions, and the
   * field's padded ones are not its first.
   */
  dim?: number | Ints;
  /**
   * Gives the output's length for a sample of a given length, for a model that changes the length.
   * By default the two are equal.
   *
   * It is given the sample's size in the field's `padDim`. If you left `padDim` at its default, and
   * the output plainly follows another dimension, the batch is refused.
   */
  length?: (length: number) => number;
}

/**
 * How one output of a sample's windows becomes one output of the sample.
 *
 * - `'list'`: an array of each window's record, also when there is only one.
 * - `'stitch'`: one record, as if the model had read the sample whole. The first half of each
 *   overlap, rounded down, comes from the earlier window, and the kept ends come from the first and
 *   the last. The output is trimmed as by `trim: true`, or by its own rule in `trim`, whose `length`
 *   then also says where the cuts fall. The windows must be a multiple of the model's stride apart.
 * - `'mean'`: the mean over the windows, each weighed by the size of its range. Integers give float32.
 * - `'max'`: the greatest value over the windows.
 */
export type Merge = 'list' | 'stitch' | 'mean' | 'max';

/** How a batcher cuts long samples into windows, and merges their outputs. */
// With `unknown`, `keep: (sample) => [sample.start, 1]` would not compile.
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export interface BatcherWindows<Sample = any> {
  /**
   * The most elements in a window, with those that it keeps. With several `padDim`s the windows are
   * tiles, in row-major order, and you may give a number for each.
   */
  length: number | Ints;
  /** How many elements each window shares with the next, given as `length` is. The default is 0. */
  overlap?: number | Ints;
  /**
   * How many elements at the sample's start, and how many at its end, every window repeats, such as
   * `[1, 1]` for `[CLS]` and `[SEP]`. A function is given the sample that `preprocess` made, so it
   * can keep a question of any length. Tiles keep nothing. The default is `[0, 0]`.
   */
  keep?: Ints | ((sample: Sample) => Ints);
  /**
   * The fields of the batch to cut, which must be equally long. Every window gets the others whole.
   * By default all the padded fields are cut.
   */
  fields?: readonly Key[];
  /** How each output is merged, by its key, or one way for all. The default is `'list'`. */
  merge?: Merge | Readonly<Record<string, Merge>>;
}

/** The third argument of `finish`, in a batcher that has `windows`. */
export interface WindowDetails<Position = number> {
  /** The part of the sample that each window read. A tile's has a position for each `padDim`. */
  windows: WindowRange<Position>[];
}

/** The host's own AbortSignal, where its types are there, so that it can be passed on. */
type Signal = typeof globalThis extends { AbortSignal: { prototype: infer Own } }
  ? Own
  : { readonly aborted: boolean; readonly reason: unknown };

export interface RunOptions {
  /** This signal aborts once all the samples in the batch have been aborted. */
  readonly signal: Signal;
}

type Outputs = Container | object | PromiseLike<Container | object>;

export type NoPromise = object & { then?: never };

/**
 * A function that runs a model on one batch, and may be async. It returns the outputs by key, as a
 * dict, or as a plain object of tensors or records, with one row for each sample.
 *
 * It may use the batch until it has returned or its promise has settled. The batcher then frees the
 * batch, the outputs, and all else that the function made before its first `await`, unless that was
 * given to {@link keep}. The `signal` in its second argument aborts once all the batch's samples
 * have been aborted.
 */
export interface Runner {
  (batch: TensorDict, options: RunOptions): Outputs;
  // Lets other code call a runner with only a batch.
  (batch: TensorDict, ...none: never[]): Outputs;
}

/**
 * The options of {@link createBatcher}, which include `maxBatchSize` and `maxTokens` of
 * {@link PlanOptions}. To type options that have several runners, give `Runner[]` as `Run`.
 */
export interface BatcherOptions<Sample = unknown, Result = Row, Run = Runner> extends Omit<
  PlanOptions,
  'callCost'
> {
  /**
   * The {@link Runner} that runs the model, or an array of them. Each takes one batch at a time,
   * and all work at once.
   */
  run: Run;
  /**
   * Makes the sample from what was submitted, such as token ids from a text. It runs once, inside
   * `submit`, or as `map` and `stream` read their source. It must be synchronous. It runs in a
   * scope, so you need not free what it makes, and must not keep any of it. By default, what was
   * submitted is the sample.
   */
  preprocess?: (input: Sample) => NoPromise;
  /** How to pad the samples into a batch. These are the options of the function `collate`. */
  collate?: CollateOptions;
  /**
   * Turns the outputs of the whole batch into those that are split into rows, for example by
   * pooling. It gets the outputs and the batch as dicts, still with their padding, and may return
   * whatever `run` may. Like `preprocess`, it must be synchronous, and runs in a scope.
   *
   * If some output does not have a row for each sample, `outputs` has the batch size `[]`, and you
   * must drop or rearrange that output.
   *
   * @example
   * const batcher = createBatcher({
   *   collate: { fields: { x: { mask: 'mask' } } },
   *   run: (batch) => ({ y: batch.get('x').add(1) }),
   *   postprocess: (outputs, batch) => outputs.mean('feature', { mask: batch.get('mask') }),
   * });
   * const rows = await batcher.map([{ x: [1, 3] }, { x: [5] }]);
   * console.log(rows.map((row) => row.y.data[0])); // [3, 6]
   */
  postprocess?: (outputs: TensorDict, batch: TensorDict) => NoPromise;
  /**
   * The outputs to cut the padding off, by key, each with `true` or with {@link TrimOptions}. The
   * keys are those that `postprocess` returns, if there is one. An output is never trimmed just
   * because its size matches an input's. But with `batching: 'auto'`, one that a test shows to be
   * longer by just the batch's padding is cut to the size that it has alone.
   *
   * `onnxRunner` trims some outputs by itself, and that holds for a tensor that `postprocess` hands
   * on, under any key. With `false` an output keeps its padding, which tests then pass over.
   */
  trim?: Readonly<Record<string, boolean | TrimOptions>>;
  /**
   * Makes each result from the sample's row, and may be async. Its second argument is the very
   * object that was submitted, not a copy. By default the result is the row.
   *
   * What it makes before its first `await` is freed once it has settled, and so is the row of a dict
   * that is being mapped. It can return those, alone or in arrays, plain objects, Maps and Sets, or
   * give them to {@link keep}.
   */
  finish?: (row: Row, sample: Sample, details: WindowDetails) => Result | PromiseLike<Result>;
  /**
   * Reads long samples whole. Each is cut into the windows of {@link planWindows}, which are batched
   * with everyone's, and is answered once, with their outputs merged. `finish` then gets their
   * ranges in a third argument. By default nothing is cut.
   *
   * The `length`, `maxLength` and `truncation` of `collate` apply to each window. One window's failure
   * rejects its sample, and drops its other windows. `maxQueue`, `onProgress` and `stats()` count
   * samples, not windows. A sample can have at most 2^22 windows.
   *
   * @example
   * const batcher = createBatcher({
   *   windows: { length: 4, overlap: 2, merge: { y: 'stitch', top: 'max' } },
   *   run: (batch) => ({ y: batch.get('x').mul(10), top: batch.get('x').amax(1) }),
   * });
   * const { y, top } = await batcher.submit({ x: [1, 2, 3, 4, 5, 6, 7] });
   * console.log(y.data, top.data[0]); // Float32Array(7) [10, 20, 30, 40, 50, 60, 70] 7
   */
  windows?: BatcherWindows;
  /**
   * Which samples may share a batch.
   *
   * - `'padded'`: any that can be padded together.
   * - `'equal'`: those that would each be padded to the same sizes alone. So `length` and
   *   `padToMultipleOf` sort the samples into buckets.
   * - `'alone'`: none. Several runners still work at once.
   * - `'auto'`, the default: the first of these that is seen to give each sample the answer that it
   *   gets alone. Any other value is taken on trust, so give one to a `run` that has state, side
   *   effects or a price.
   *
   * `'auto'` starts at `'padded'` if the padding is marked, and else at `'equal'`. It is marked if
   * `collate` makes a mask or lengths, or the samples have a field whose name ends in `mask`, and a
   * runner that lists its inputs takes that one.
   *
   * To test the choice, a batch's most padded sample runs again alone before anybody is answered.
   * That is done for each runner's first batch of unlike samples, then with a second sample too; for
   * each batch with twice the samples, the length or the ratio of padding to length yet tested; and
   * whenever the number of samples has trebled. A sample that is empty or all zeros shows little, so
   * it does not stand for the others. On a difference the batcher steps down for good, runs the
   * batch again, and starts its tests anew.
   *
   * Floats may differ by 1e-3 of the output's largest finite magnitude in the batch, values of
   * -1e4 and below aside, or by 2e-2 if the model's outputs hold only what float16 can. NaN equals
   * NaN. Where `postprocess` gives integers, bools or strings, the floats of `run` are compared
   * too, and a difference in those labels alone counts once a second sample shows it. An output that
   * differs between two runs alone is left out. A test that throws rejects nobody.
   */
  batching?: 'auto' | 'padded' | 'equal' | 'alone';
  /**
   * The field that gives a sample's length, by which samples are grouped. The length is the product
   * of that field's sizes in its `padDim`, as the sample would be padded alone. The default is the
   * first padded field.
   */
  lengthKey?: Key;
  /**
   * What one more call of the model costs, measured in elements of padding. With the default,
   * `'auto'`, the batcher learns it by timing its runs, and now and then runs a sample alone to do
   * so. Give a number, and a single runner, if the batches must be the same every time.
   */
  callCost?: number | 'auto';
  /**
   * How many milliseconds a sample may wait for its batch to fill. The default is 0, which still
   * groups the samples that are submitted together.
   */
  maxWaitMs?: number;
  /**
   * The most samples that may wait. When the queue is full, `submit` rejects with `LIMIT`, and
   * `map` and `stream` wait for room. By default there is no limit.
   */
  maxQueue?: number;
}

/** The options of a request that can be cancelled. */
export interface SubmitOptions {
  /**
   * An `AbortSignal` that cancels the request, whether it is waiting or running. The request then
   * rejects with the signal's reason.
   */
  signal?: { readonly aborted: boolean; readonly reason: unknown };
}

/** The options of a batcher's `map` and `stream`. */
export interface MapOptions extends SubmitOptions {
  /**
   * A function that is called for each result, in order. `total` is `undefined` until it is known.
   * An async function holds back no result, but the call ends only once all its promises have
   * settled, and rejects if one of them does.
   */
  onProgress?: (progress: { done: number; total: number | undefined }) => void;
}

/**
 * The counts that a batcher's `stats()` gives. The share of padding is
 * `1 - elements / paddedElements`.
 */
export interface BatcherStats {
  /** The number of samples that are waiting now. */
  queued: number;
  /** The number of samples that are being run now. */
  running: number;
  /** The number of samples that have got their result. */
  completed: number;
  /** The number of samples that were rejected for any reason, including an abort. */
  failed: number;
  /** The number of batches that have run. */
  batches: number;
  /** The total length of the samples that have run, without their padding. */
  elements: number;
  /** The total length of the samples that have run, with their padding. */
  paddedElements: number;
  /**
   * The `callCost` that is in use, or `undefined` until it has been learned. With several runners,
   * it is that of the first.
   */
  callCost: number | undefined;
  /** Which samples may share a batch now. */
  batching: 'padded' | 'equal' | 'alone';
  /**
   * Why, in a sentence or two. It names the output that differed or the mask that is missing, and
   * what would let more samples share a batch.
   */
  batchingReason: string;
  /** The extra runs that testing `batching` has cost, which no other figure counts. */
  checks: number;
}

/** A queue that runs samples through a model in batches. {@link createBatcher} makes one. */
export interface Batcher<Sample = unknown, Result = Row> {
  /**
   * Queues one sample, and gives a promise of its result. It copies the sample before it returns,
   * so you may reuse your arrays at once. Samples that are submitted in the same turn of the event
   * loop are planned together, about 4,096 at a time, and a whole plan starts before anything newer.
   *
   * @example
   * const batcher = createBatcher({ run: (batch) => ({ total: batch.get('x').sum(1) }) });
   * const row = await batcher.submit({ x: [1, 2, 3] });
   * console.log(row.total); // { data: Float32Array(1) [6], shape: [], dtype: 'float32' }
   */
  submit(sample: Sample, options?: SubmitOptions): Promise<Result>;
  /**
   * Runs many samples, and gives a promise of their results in the same order. The samples are an
   * array, an iterable, an async iterable, a stream, or the rows of a `TensorDict`. It reads at
   * most 16 batches ahead for each runner, and gives the event loop turns while it reads. The first
   * failure, or an abort, rejects the promise and cancels the source. A dict's row is freed once it
   * has settled, unless `finish` returns it or gives it to {@link keep}.
   *
   * @example
   * const batcher = createBatcher({ run: (batch) => ({ total: batch.get('x').sum(1) }) });
   * const rows = await batcher.map([{ x: [1, 2, 3] }, { x: [4] }]);
   * console.log(rows.map((row) => row.total.data[0])); // [6, 4]
   */
  map(samples: Iterable<Sample> | AsyncIterable<Sample>, options?: MapOptions): Promise<Result[]>;
  /**
   * Runs many samples as `map` does, but gives their results one at a time, in order. Leaving the
   * loop early cancels the source.
   *
   * @example
   * const batcher = createBatcher({ run: (batch) => ({ total: batch.get('x').sum(1) }) });
   * const totals = [];
   * for await (const row of batcher.stream([{ x: [1, 2] }, { x: [4] }])) {
   *   totals.push(row.total.data[0]);
   * }
   * console.log(totals); // [3, 4]
   */
  stream(
    samples: Iterable<Sample> | AsyncIterable<Sample>,
    options?: MapOptions,
  ): AsyncGenerator<Result, void, undefined>;
  /**
   * Gives counts of the samples and batches so far.
   *
   * @example
   * const batcher = createBatcher({ run: (batch) => batch, batching: 'padded', callCost: 100 });
   * await batcher.map([[1, 2, 3], [4]]);
   * const { batches, elements, paddedElements } = batcher.stats();
   * console.log(batches, elements, paddedElements); // 1 4 6
   */
  stats(): BatcherStats;
  /**
   * With `{ abort: true }`, closing also rejects everything that waits or runs, aborts the signal
   * that `run` got, cancels the source of every `map` and `stream`, and resolves at once.
   */
  close(options: { abort?: boolean } | undefined): Promise<void>;
  /**
   * Closes the batcher, so that new work is rejected with `DISPOSED`. It resolves when every
   * `submit` and `map` that is under way has settled. It does not close the runners.
   *
   * @example
   * const batcher = createBatcher({ run: (batch) => batch.clone() });
   * await batcher.close();
   * console.log(await batcher.submit([1, 2]).catch((error) => error.code)); // DISPOSED
   */
  close(): Promise<void>;
}
