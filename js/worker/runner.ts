// The side that stands in for the worker, on the batcher's thread.
import { checkContainer } from '../adapters/shared.js';
import { fail } from '../base/errors.js';
import { Wakeup } from '../async/turns.js';
import { runnerGone, type DescribedRunner, type RunnerDescription } from '../base/runners.js';
import { TensorDictError, type Container, type SubmitOptions } from '../index.js';
import { endWorker, type WorkerState } from './ending.js';
import { packError, unpackError, type PackedError } from './errors.js';
import { open, send, type FromWorker } from './messages.js';
import { unpackOutputs, type PackedOutputs } from './outputs.js';
import { listenTo, type WorkerLike } from './threads.js';

/** A batcher's `run` that hands each batch to a worker. {@link workerRunner} makes one. */
export interface WorkerRunner {
  (batch: Container, options?: SubmitOptions): Promise<object>;
  /**
   * Ends the worker, and at once rejects the batch that it is running with `DISPOSED`. Closing a
   * batcher does not do this for you, and Node does not exit while a worker is open.
   *
   * Terminating a worker inside a native addon, such as `onnxruntime-node`, would abort the process.
   * So in Node a worker that has loaded one gets up to 60 s to leave it, and one that is still
   * starting gets 5 s. The promise resolves once the worker has ended.
   *
   * @example
   * import { isMainThread, Worker } from 'node:worker_threads';
   * import { collate } from 'tensordict-wasm';
   * import { serve, workerRunner } from 'tensordict-wasm/worker';
   *
   * if (isMainThread) {
   *   const runner = workerRunner(new Worker(new URL(import.meta.url)));
   *   const answer = runner(collate([[1, 2]])).catch((error) => error.code);
   *   await runner.close();
   *   console.log(await answer); // DISPOSED
   * } else {
   *   serve(() => new Promise(() => {})); // It never answers.
   * }
   */
  close(): Promise<void>;
}

const op = 'workerRunner';

/** A browser gives no sign of a worker that will never serve, so the wait for that must end. */
const MS_TO_CALL_SERVE = 30_000;

/** Two runners on one worker would take each other's answers. */
const taken = new WeakSet<WorkerLike>();

interface Call {
  /** Sends the batch. It is undefined once that is done. */
  start: (() => void) | undefined;
  resolve(outputs: PackedOutputs): void;
  reject(error: unknown): void;
}

/** What ended a worker, as an error. A runtime may throw a bare number. */
function toError(cause: unknown): Error {
  if (cause instanceof Error) return cause;
  const text = (cause as Partial<Error> | null | undefined)?.message ?? String(cause);
  const error = new TensorDictError('DISPOSED', `${op}: the worker failed: ${text}`);
  return Object.assign(error, { cause });
}

function refuseSilence(): never {
  const cause = `the worker has not called serve in ${MS_TO_CALL_SERVE / 1000} s`;
  const advice = 'call it at once, with a promise if the model takes long to load';
  return fail(op, 'LIMIT', `${cause}; ${advice}, and make the runner as soon as the worker`);
}

class Connection {
  private readonly calls = new Map<number, Call>();
  private nextId = 0;
  /** It comes once the worker is ready. */
  private description: RunnerDescription | undefined;
  private state: WorkerState | undefined;
  private readonly news = new Wakeup();
  private gone: { cause: PackedError; ended: Promise<unknown> } | undefined;

  constructor(private readonly worker: WorkerLike) {
    listenTo(
      worker,
      (data) => this.receive(open(data)),
      (cause) => void this.end(cause),
    );
    send(worker, { kind: 'ask' });
  }

  private checkAlive(): void {
    if (this.gone) throw runnerGone(unpackError(this.gone.cause) as Error);
  }

  async describe(): Promise<RunnerDescription> {
    let isOverdue = false;
    const timer = setTimeout(() => {
      isOverdue = true;
      this.news.notify();
    }, MS_TO_CALL_SERVE);
    try {
      while (!this.description) {
        this.checkAlive();
        if (isOverdue && !this.state) refuseSilence();
        await this.news.next();
      }
      return this.description;
    } finally {
      clearTimeout(timer);
    }
  }

  async run(batch: Container, signal: AbortSignal | undefined): Promise<object> {
    this.checkAlive();
    checkContainer(op, batch);
    signal?.throwIfAborted();
    const { value, transfer } = batch.toTransferable();
    const id = this.nextId++;
    const abort = (): void => this.abort(id, signal?.reason);
    signal?.addEventListener('abort', abort);
    try {
      const outputs = await new Promise<PackedOutputs>((resolve, reject) => {
        const start = (): void => send(this.worker, { kind: 'run', id, batch: value }, transfer);
        this.calls.set(id, { start, resolve, reject });
        if (this.description) this.startCalls();
        else this.describe().catch(reject);
      });
      return unpackOutputs(outputs);
    } catch (error) {
      // The worker's error is then at best a copy of the reason.
      signal?.throwIfAborted();
      throw error;
    } finally {
      this.calls.delete(id);
      signal?.removeEventListener('abort', abort);
    }
  }

  /** Ends the worker, if it has not ended, and rejects its batches. */
  end(cause: unknown): Promise<unknown> {
    this.gone ??= {
      cause: packError(toError(cause)),
      ended: endWorker(this.worker, this.state),
    };
    for (const call of this.calls.values()) call.reject(unpackError(this.gone.cause));
    this.news.notify();
    return this.gone.ended;
  }

  private startCalls(): void {
    for (const call of this.calls.values()) {
      const { start } = call;
      call.start = undefined;
      try {
        start?.();
      } catch (error) {
        call.reject(error);
      }
    }
  }

  /** A batch that the worker has stays open until it answers, since the worker is busy till then. */
  private abort(id: number, reason: unknown): void {
    const call = this.calls.get(id) as Call;
    if (!call.start) return send(this.worker, { kind: 'abort', id, reason: packError(reason) });
    call.start = undefined;
    call.reject(reason);
  }

  private receive(message: FromWorker | undefined): void {
    switch (message?.kind) {
      case 'loading':
        this.state = { hasLoaded: false, usesAddon: message.usesAddon };
        return;
      case 'ready':
        if (this.gone) return;
        this.state = { hasLoaded: true, usesAddon: message.usesAddon };
        this.description = message.description;
        this.news.notify();
        return this.startCalls();
      case 'gone':
        return void this.end(unpackError(message.error));
      case 'done':
        return this.calls.get(message.id)?.resolve(message.outputs);
      case 'failed':
        return this.calls.get(message.id)?.reject(unpackError(message.error));
    }
  }
}

/**
 * Makes a batcher's `run` that hands each batch to a worker, which must call {@link serve}. Make
 * the runner as soon as you make the worker, and give a batcher an array of runners to use several
 * cores.
 *
 * A worker gets no batch until its model has loaded. If it fails or exits, only the batch that it had
 * is lost, and the other runners take the rest. With no runner left, every request rejects. So do
 * those that wait 30 s in which no worker has even called `serve`.
 *
 * @example
 * import { isMainThread, Worker } from 'node:worker_threads';
 * import { createBatcher } from 'tensordict-wasm';
 * import { serve, workerRunner } from 'tensordict-wasm/worker';
 *
 * if (isMainThread) {
 *   const runners = [1, 2].map(() => workerRunner(new Worker(new URL(import.meta.url))));
 *   const batcher = createBatcher({ run: runners, finish: (row) => row.total.data[0] });
 *   console.log(await batcher.map([[1, 2, 3], [4], [5, 6]])); // [6, 4, 11]
 *   await Promise.all(runners.map((runner) => runner.close()));
 * } else {
 *   serve((batch) => ({ total: batch.get('data').sum(1) }));
 * }
 */
export function workerRunner(worker: WorkerLike): WorkerRunner {
  if (taken.has(worker)) fail(op, 'ARGUMENT', 'this worker already has a runner; use that one');
  const connection = new Connection(worker);
  taken.add(worker);
  const run = (batch: Container, options?: SubmitOptions): Promise<object> =>
    connection.run(batch, options?.signal as AbortSignal | undefined);
  async function close(): Promise<void> {
    await connection.end(new TensorDictError('DISPOSED', `${op}: the runner was closed`));
  }
  const described: DescribedRunner = { describeModel: () => connection.describe() };
  return Object.assign(run, described, { close });
}
