// The side that runs inside the worker.
import { fail } from '../base/errors.js';
import { describeRunner } from '../base/runners.js';
import { internal, TensorDict, type Runner } from '../index.js';
import { packError, unpackError } from './errors.js';
import { open, send, type FromWorker, type Port, type ToWorker } from './messages.js';
import { packOutputs } from './outputs.js';
import { exitThread, portToParent, usesAddon } from './threads.js';

let isServing = false;

function checkRunner(run: unknown): asserts run is Runner {
  if (typeof run === 'function') return;
  fail('serve', 'ARGUMENT', 'expected run to be a function, or a promise of one');
}

type RunnerCall = InstanceType<typeof internal.RunnerCall>;

/** Runs one batch, and sends its outputs or its error. `calls` has the call while it runs. */
async function answer(
  port: Port,
  run: Runner,
  { id, batch: packed }: ToWorker & { kind: 'run' },
  calls: Map<number, RunnerCall>,
): Promise<void> {
  try {
    const batch = TensorDict.fromTransferable(packed);
    const batchSize = batch.batchSize.slice(0, 1);
    const transfer: ArrayBuffer[] = [];
    const call = new internal.RunnerCall(batch);
    calls.set(id, call);
    try {
      const outputs = packOutputs(await call.start(run), batchSize, transfer);
      send(port, { kind: 'done', id, outputs }, transfer);
    } finally {
      calls.delete(id);
      call.end();
    }
  } catch (error) {
    send(port, { kind: 'failed', id, error: packError(error) });
  }
}

/**
 * Runs the batches that a {@link workerRunner} sends, and frees each batch, its outputs and
 * what `run` made before its first `await`. Call it once, inside the worker, as soon as that starts.
 * In Node it needs version 20.16, 22.3 or later.
 *
 * `run` may be a promise of a runner, such as one that first loads a model, and batches then wait
 * for it. If that promise rejects, the worker is ended. An error that `run` throws rejects only its
 * batch, and keeps its name, message and `code`.
 *
 * @example
 * import { isMainThread, Worker } from 'node:worker_threads';
 * import { createBatcher } from 'tensordict-wasm';
 * import { serve, workerRunner } from 'tensordict-wasm/worker';
 *
 * if (isMainThread) {
 *   const run = workerRunner(new Worker(new URL(import.meta.url)));
 *   const { y } = await createBatcher({ run }).submit({ x: [1, 2] });
 *   console.log(y.data); // Float32Array(2) [2, 4]
 *   await run.close();
 * } else {
 *   serve((batch) => ({ y: batch.get('x').mul(2) }));
 * }
 */
export function serve(run: Runner | PromiseLike<Runner>): void {
  if (typeof (run as Partial<PromiseLike<Runner>> | null)?.then !== 'function') checkRunner(run);
  const port = portToParent();
  if (isServing) fail('serve', 'ARGUMENT', 'a worker serves one runner, and this one has its own');
  isServing = true;

  const calls = new Map<number, RunnerCall>();
  let runner: Runner;
  let state: FromWorker;

  function report(newState: FromWorker): void {
    state = newState;
    send(port, state);
  }
  const giveUp = (error: unknown): void => report({ kind: 'gone', error: packError(error) });

  port.addEventListener('message', ({ data }: MessageEvent) => {
    const message = open<ToWorker>(data);
    if (message?.kind === 'ask') send(port, state);
    if (message?.kind === 'exit') exitThread();
    if (message?.kind === 'abort') calls.get(message.id)?.abort(unpackError(message.reason));
    if (message?.kind === 'run') void answer(port, runner, message, calls);
  });
  // Nothing tells whose message it was, so its batch would wait for ever.
  port.addEventListener('messageerror', () => giveUp(new Error('serve: a message cannot be read')));

  report({ kind: 'loading', usesAddon: usesAddon() });
  Promise.resolve(run)
    .then(async (loaded) => {
      checkRunner(loaded);
      runner = loaded;
      report({ kind: 'ready', usesAddon: usesAddon(), description: await describeRunner(loaded) });
    })
    .catch(giveUp);
}
