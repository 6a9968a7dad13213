// The differences between a browser's workers and Node's.
import { fail } from '../base/errors.js';
import { TensorDictError } from '../index.js';
import type { Port } from './messages.js';

/**
 * The part of a `Worker` that this package uses. A browser's worker fits, and so does one from
 * `node:worker_threads`.
 */
export interface WorkerLike {
  /**
   * Sends a message to the worker. Your own messages can use the same worker, if you skip those
   * that have the key `'tensordict-wasm'`.
   *
   * @example
   * import { once } from 'node:events';
   * import { Worker } from 'node:worker_threads';
   *
   * const echo = `const { parentPort } = require('node:worker_threads');
   *   parentPort.once('message', (message) => parentPort.postMessage(message));`;
   * const worker = new Worker(echo, { eval: true });
   * worker.postMessage('hello');
   * console.log(await once(worker, 'message')); // ['hello']
   */
  postMessage(message: unknown): void;
  /**
   * Ends the worker. If it has a runner, call the runner's `close` instead, because a browser does
   * not tell the runner about `terminate`.
   *
   * @example
   * import { Worker } from 'node:worker_threads';
   *
   * const worker = new Worker('for (;;);', { eval: true });
   * await worker.terminate();
   * console.log(worker.threadId); // -1
   */
  terminate(): unknown;
}

/** @internal */
export interface NodeWorker extends WorkerLike {
  readonly threadId: number;
  on(event: string, listener: (value: unknown) => void): void;
}

const op = 'workerRunner';

function ended(message: string): TensorDictError {
  return new TensorDictError('DISPOSED', `${op}: ${message}`);
}

/** A browser tells only the text of an uncaught error, and nothing of a script that did not load. */
function errorOf({ message, filename, lineno }: Partial<ErrorEvent>): Error {
  if (!message) return ended("the worker's script did not load; check its URL and its imports");
  return ended(`the worker failed: ${message}${filename ? ` (${filename}:${lineno})` : ''}`);
}

/** @internal */
export function isNodeWorker(worker: WorkerLike): worker is NodeWorker {
  return 'on' in worker;
}

/** @internal */
export function listenTo(
  worker: WorkerLike,
  onMessage: (data: unknown) => void,
  onGone: (cause: unknown) => void,
): void {
  const given = worker as Partial<NodeWorker & Worker> | null | undefined;
  if (typeof given?.terminate !== 'function' || !(given.on ?? given.addEventListener)) {
    fail(op, 'ARGUMENT', 'expected a Worker');
  }
  if (isNodeWorker(worker)) {
    worker.on('message', onMessage);
    worker.on('messageerror', onGone);
    worker.on('error', onGone);
    worker.on('exit', (code) => onGone(ended(`the worker exited with code ${code as number}`)));
    if (worker.threadId === -1) onGone(ended('the worker had already exited'));
    return;
  }
  const web = worker as Worker;
  web.addEventListener('message', ({ data }) => onMessage(data));
  web.addEventListener('messageerror', () => onGone(ended("the worker's answer cannot be read")));
  web.addEventListener('error', (event) => onGone(errorOf(event)));
}

interface NodeProcess {
  execPath: string;
  exit(): void;
  getBuiltinModule?: {
    (name: 'node:worker_threads'): { parentPort: MessagePort | null };
    (name: 'node:module'): { createRequire(path: string): { cache: object } };
  };
}

// Unlike an import, this is nothing that a bundler for browsers would try to resolve.
const nodeProcess = (): NodeProcess | undefined =>
  (globalThis as { process?: NodeProcess }).process;

/**
 * Whether this thread has loaded a native addon of Node.
 * @internal
 */
export function usesAddon(): boolean {
  const process = nodeProcess();
  const loaded = process?.getBuiltinModule?.('node:module').createRequire(process.execPath).cache;
  return Object.keys(loaded ?? {}).some((path) => path.endsWith('.node'));
}

/**
 * Inside a worker of Node, ends only that worker.
 * @internal
 */
export function exitThread(): void {
  nodeProcess()?.exit();
}

/**
 * Inside a worker, the way to the thread that started it.
 * @internal
 */
export function portToParent(): Port & Pick<MessagePort, 'addEventListener'> {
  if ('DedicatedWorkerGlobalScope' in globalThis) return globalThis as unknown as MessagePort;
  const port = nodeProcess()?.getBuiltinModule?.('node:worker_threads').parentPort;
  return (
    port ?? fail('serve', 'ARGUMENT', 'call it inside a worker; in Node, 20.16, 22.3 or later')
  );
}
