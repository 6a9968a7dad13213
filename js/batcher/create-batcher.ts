// The batcher: its options, its methods, and how its parts fit together.
import { isPlainObject, readAmount, readCount, readFlag, readOptions } from '../base/arguments.js';
import { fail, refuse, TensorDictError } from '../base/errors.js';
import { eachReturned } from '../base/returned.js';
import { findHandle, freeRoot, rootOf } from '../nodes/handles.js';
import { readPreprocessed, type Preprocess } from './run/postprocess.js';
import { createContexts } from './contexts.js';
import { Executor, type Steps } from './run/execution.js';
import type { Limits } from './policy/jobs.js';
import { readCollateOptions } from '../collate/options.js';
import { NO_SAMPLE } from '../collate/error-location.js';
import { SampleReader } from './queue/samples.js';
import { readSignal, rejectAll, Requests, type Answer, type Request } from './queue/request.js';
import { Scheduler } from './driver.js';
import { mapThrough, streamThrough, type Outlet } from './queue/feed.js';
import { readName, readTrim } from './run/trim.js';
import type { OneOrMore, RowOf, TypedBatcherOptions } from './typed-options.js';
import type { Batcher, BatcherOptions, Runner } from './types.js';
import type { Row } from '../collate/types.js';

const OPTIONS = [
  'run',
  'preprocess',
  'collate',
  'postprocess',
  'trim',
  'finish',
  'lengthKey',
  'maxBatchSize',
  'maxTokens',
  'callCost',
  'maxWaitMs',
  'maxQueue',
] as const;

/** The batches that `map` and `stream` read ahead for each runner. Sorting them removes padding. */
const WINDOW_BATCHES = 16;
const LARGEST_WINDOW = 16384;

/** Frees a row of a dict that was mapped, unless `finish` has passed some of it on in `result`. */
function freeUnlessIn(result: unknown, row: unknown): void {
  const handle = findHandle(row);
  if (!handle || handle.parent) return;
  let isPassedOn = false;
  eachReturned(result, (value) => {
    const found = findHandle(value);
    if (found && rootOf(found) === handle) isPassedOn = true;
  });
  if (!isPassedOn) freeRoot(handle, 'the batcher, once its sample had settled');
}

function abortError(): TensorDictError {
  return new TensorDictError('DISPOSED', 'close: the batcher was closed with abort');
}

function readRunners(op: string, run: unknown): Runner[] {
  const runners: unknown[] = Array.isArray(run) ? [...(run as unknown[])] : [run];
  if (runners.length === 0) fail(op, 'ARGUMENT', 'run is an empty array');
  for (const runner of runners) {
    if (typeof runner !== 'function') refuse(op, 'run', 'a function, or an array of them', runner);
  }
  return runners as Runner[];
}

/**
 * Makes a batcher, which groups samples of similar length, pads them, runs a model on each batch,
 * and gives each sample its own row of the outputs. A sample passes through `preprocess`,
 * `collate`, `run`, `postprocess`, `trim` and `finish`, in that order. Samples that differ in their
 * keys, their dtypes or their unpadded sizes go in separate batches.
 *
 * A malformed sample, or a failure in its `preprocess`, `trim` or `finish`, rejects only that
 * sample. A failure in `run` or `postprocess` rejects its batch. After `OUT_OF_MEMORY`, the batch
 * is halved and tried again, so `run` may see a sample more than once.
 *
 * @example
 * const batcher = createBatcher({
 *   collate: { fields: { x: { mask: 'mask' } } },
 *   run: (batch) => ({ mean: batch.get('x').mean(1, { mask: batch.get('mask') }) }),
 *   finish: (row) => row.mean.data[0],
 * });
 * console.log(await batcher.map([{ x: [1, 2, 3] }, { x: [8] }])); // [2, 8]
 */
export function createBatcher<
  Prepared,
  const Collate,
  Outputs extends object,
  Declared,
  Processed,
  // With `unknown`, `preprocess: (text) => text.split(' ')` would not compile.
  Sample = any, // eslint-disable-line @typescript-eslint/no-explicit-any
  Result = RowOf<Outputs, Declared, Processed>,
>(
  options: TypedBatcherOptions<Prepared, Collate, Outputs, Declared, Processed, Sample, Result>,
): Batcher<Sample, Result>;
/**
 * TypeScript infers the type of each result from `run`, `postprocess` and `finish`. Where it
 * cannot, you can write `createBatcher<Sample, Result>(options)`.
 */
export function createBatcher<Sample = unknown, Result = Row>(
  options: BatcherOptions<Sample, Result, OneOrMore<Runner>>,
): Batcher<Sample, Result>;
export function createBatcher<Sample, Result>(
  options: BatcherOptions<Sample, Result, OneOrMore<Runner>>,
): Batcher<Sample, Result> {
  const op = 'createBatcher';
  const given = readOptions(op, options, OPTIONS);
  const { run, preprocess, postprocess, finish = (row) => row as Result } = given as typeof options;
  const runners = readRunners(op, run);
  for (const [name, step] of Object.entries({ preprocess, postprocess, finish })) {
    if (step !== undefined && typeof step !== 'function') refuse(op, name, 'a function', step);
  }
  const settings = readCollateOptions(op, given.collate);
  const rules = readTrim(op, given.trim);
  const lengthKey = readName(op, 'lengthKey', given.lengthKey);
  if (settings.fields && lengthKey !== undefined) {
    const isField = [...settings.fields.keys()].some((key) =>
      `${lengthKey}.`.startsWith(`${key}.`),
    );
    if (!isField) fail(op, 'KEY', `lengthKey '${lengthKey}' is no field`);
  }
  const { callCost = 'auto' } = given;
  const limits: Limits = {
    maxBatchSize: readCount(op, 'maxBatchSize', given.maxBatchSize, 32),
    maxTokens: readCount(op, 'maxTokens', given.maxTokens, Infinity),
    maxQueue: readCount(op, 'maxQueue', given.maxQueue, Infinity),
    maxWaitMs: readAmount(op, 'maxWaitMs', given.maxWaitMs, 0),
    callCost: callCost === 'auto' ? callCost : readAmount(op, 'callCost', callCost, 0),
  };

  const contexts = createContexts();
  const reader = new SampleReader(settings, lengthKey);
  const totals = { batches: 0, elements: 0, paddedElements: 0 };
  const executors = runners.map((own) => {
    // `postprocess` needs every output with its batch first, which the runner's twin does not give.
    const twin: unknown = postprocess
      ? undefined
      : Reflect.get(own, Symbol.for('tensordict-wasm.runUnmoved'));
    const runner = (twin ?? own) as Runner;
    return new Executor({ runner, postprocess, rules, finish: finish as Steps['finish'] }, totals);
  });
  const requests = new Requests(contexts, (request) => {
    if (request.isSettled) scheduler.remove(request);
    noteProgress();
  });
  const scheduler = new Scheduler<Request>(limits, contexts, executors, {
    beforeRound: completeEmptyLists,
    reject: rejectAll,
    onProgress: noteProgress,
  });
  // What stops each stream and map. `close` waits only for maps: a stream's reader may have left.
  const streams = new Set<(reason: unknown) => void>();
  const maps = new Set<(reason: unknown) => void>();
  const sleepers: (() => void)[] = [];
  let isClosed = false;
  let isAborted = false;

  const isFull = (): boolean => scheduler.waiting.size >= limits.maxQueue;

  function checkOpen(op: string): void {
    if (isClosed) fail(op, 'DISPOSED', 'the batcher is closed');
  }

  function noteProgress(): void {
    if (sleepers.length > 0) for (const wake of sleepers.splice(0)) wake();
  }

  /** Settles when the queue may have room, or the work may have ended. */
  function nextProgress(): Promise<void> {
    return new Promise((resolve) => {
      const context = contexts.hold(() => undefined);
      const wake = (): void => {
        context.release();
        resolve();
      };
      sleepers.push(() => context.post(wake));
    });
  }

  /** `admit` throws if the request may not join. */
  function enqueue(request: Request, index: number, admit?: () => void): void {
    try {
      admit?.();
      if (isFull()) fail('submit', 'LIMIT', `the queue is at maxQueue, ${limits.maxQueue}`);
      const { sample } = request;
      request.setQueued(
        preprocess
          ? readPreprocessed(preprocess as Preprocess, reader, sample, index)
          : reader.read(sample, index),
      );
      if (!request.isSettled) scheduler.add(request);
    } catch (error) {
      request.settle(false, error);
    }
  }

  function completeEmptyLists(round: Request[]): void {
    for (const request of round) {
      try {
        if (request.queued.layout.isIncomplete) request.setQueued(reader.complete(request.queued));
      } catch (error) {
        request.settle(false, error);
      }
    }
  }

  /** For a row that was made by iterating over a dict or a tensor, so that nobody else has it. */
  function addRow(row: unknown, answer: Answer): Request {
    const request = requests.add(row, (isFulfilled, value) => {
      // A `finish` that takes a second argument, or a list of them, may have kept the row.
      const mayBeKept = request.hasReachedFinish && finish.length !== 1;
      if (!mayBeKept) freeUnlessIn(value, row);
      answer(isFulfilled, value);
    });
    return request;
  }

  function outletFor(op: 'map' | 'stream', samples: unknown): Outlet {
    const makesRows = findHandle(samples) !== undefined;
    const admit = op === 'stream' ? () => checkOpen(op) : undefined;
    return {
      window: Math.min(WINDOW_BATCHES * runners.length * limits.maxBatchSize, LARGEST_WINDOW),
      isFull,
      nextProgress,
      pause: () => scheduler.pause(),
      submit(sample, index, answer) {
        const request = makesRows ? addRow(sample, answer) : requests.add(sample, answer);
        enqueue(request, index, admit);
        return request;
      },
      onAbort: op === 'map' ? trackMap : trackStream,
    };
  }

  function trackStream(stop: (reason: unknown) => void): () => void {
    if (isAborted) void Promise.resolve(abortError()).then(stop);
    streams.add(stop);
    return () => streams.delete(stop);
  }

  function trackMap(stop: (reason: unknown) => void): () => void {
    const context = contexts.hold(forget);
    const stopInContext = (reason: unknown): void => context.post(() => stop(reason));
    function forget(): void {
      maps.delete(stopInContext);
      noteProgress();
    }
    maps.add(stopInContext);
    return () => {
      context.release();
      forget();
    };
  }

  function abortAll(): void {
    isAborted = true;
    const reason = abortError();
    rejectAll(requests.open, reason);
    for (const executor of executors) executor.abandon();
    for (const stop of [...maps, ...streams]) stop(reason);
    noteProgress();
  }

  return {
    submit: (sample, options) =>
      new Promise((resolve, reject) => {
        const request = requests.add(sample, (isFulfilled, value) =>
          (isFulfilled ? resolve : reject)(value as Result),
        );
        enqueue(request, NO_SAMPLE, () => {
          checkOpen('submit');
          if (options === undefined) return;
          const signal = readSignal('submit', readOptions('submit', options, ['signal']).signal);
          signal?.throwIfAborted();
          if (signal) requests.watch(request, signal);
        });
      }),
    stream: (samples, options) => streamThrough(samples, options, outletFor('stream', samples)),
    async map(samples, options) {
      checkOpen('map');
      return mapThrough<Result>(samples, options, outletFor('map', samples));
    },
    stats() {
      const callCost = scheduler.callCost();
      return {
        queued: scheduler.waiting.size,
        running: isAborted ? 0 : executors.reduce((sum, { running }) => sum + running, 0),
        completed: requests.completed,
        failed: requests.failed,
        ...totals,
        callCost: callCost && Math.max(callCost, 0),
      };
    },
    async close(options?: unknown) {
      // As a listener or a promise's callback, `close` is handed values that are no options.
      const { abort } = readOptions('close', isPlainObject(options) ? options : {}, ['abort']);
      const aborts = readFlag('close', 'abort', abort, false);
      isClosed = true;
      scheduler.hurry();
      if (aborts) abortAll();
      const isBusy = (): boolean => requests.open.size + maps.size > 0 || scheduler.isWorking;
      while (!isAborted && isBusy()) await nextProgress();
    },
  };
}
