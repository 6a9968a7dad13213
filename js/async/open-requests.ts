// The requests that a batcher or a decoder has taken and not yet answered: settling each of them
// once, aborting them by their signals, and closing.
import { isPlainObject, readFlag, readOptions } from '../base/arguments.js';
import { fail, refuse, TensorDictError } from '../base/errors.js';

/** How a request ended. One that is `cancelled` was given up by its own caller. */
export type Ending = 'completed' | 'failed' | 'cancelled';

export function readSignal(op: string, value: unknown): AbortSignal | undefined {
  const signal = value as Partial<AbortSignal> | null | undefined;
  if (signal === undefined || signal?.throwIfAborted) return signal as AbortSignal | undefined;
  return refuse(op, 'signal', 'an AbortSignal', value);
}

/** A request is open from its construction until it first settles. Later tries do nothing. */
export abstract class OpenRequest<Result = unknown> {
  isSettled = false;
  #stopWatching: (() => void) | undefined;
  readonly #requests: OpenRequests;

  constructor(requests: OpenRequests) {
    this.#requests = requests;
    requests.open.add(this);
  }

  /** Is called once, with the result or the error, after the request has been counted. */
  protected abstract onSettled(ending: Ending, value: unknown): void;

  resolve(result: Result): void {
    this.#settle('completed', result);
  }

  reject(reason: unknown): void {
    this.#settle('failed', reason);
  }

  cancel(reason: unknown): void {
    this.#settle('cancelled', reason);
  }

  /** Cancels the request when `signal` aborts, or at once if it has. */
  watch(signal: AbortSignal | undefined): void {
    if (!signal || this.isSettled) return;
    if (signal.aborted) this.cancel(signal.reason);
    else this.#stopWatching = watchSignal(signal, this);
  }

  #settle(ending: Ending, value: unknown): void {
    if (this.isSettled) return;
    this.isSettled = true;
    this.#requests.counts[ending]++;
    this.#requests.open.delete(this);
    this.#stopWatching?.();
    this.onSettled(ending, value);
  }
}

/** A signal has one listener however many requests share it, since Node warns of more than ten. */
const watchers = new WeakMap<AbortSignal, { requests: Set<OpenRequest>; abort: () => void }>();

/** Gives the function that stops watching. */
function watchSignal(signal: AbortSignal, request: OpenRequest): () => void {
  let watcher = watchers.get(signal);
  if (!watcher) {
    const requests = new Set<OpenRequest>();
    watcher = { requests, abort: () => requests.forEach((each) => each.cancel(signal.reason)) };
    signal.addEventListener('abort', watcher.abort);
    watchers.set(signal, watcher);
  }
  const { requests, abort } = watcher;
  requests.add(request);
  return () => {
    requests.delete(request);
    if (requests.size > 0) return;
    watchers.delete(signal);
    signal.removeEventListener('abort', abort);
  };
}

export class OpenRequests {
  readonly open = new Set<OpenRequest>();
  readonly counts: Record<Ending, number> = { completed: 0, failed: 0, cancelled: 0 };
  isClosed = false;
  /** What all open requests were rejected with, if `close` was told to abort. */
  abortError: TensorDictError | undefined;
  readonly #owner: string;

  /** `owner` is a word for messages, such as `'batcher'`. */
  constructor(owner: string) {
    this.#owner = owner;
  }

  checkOpen(op: string): void {
    if (this.isClosed) fail(op, 'DISPOSED', `the ${this.#owner} is closed`);
  }

  /** Takes the options of a public `close`. With `abort`, it rejects all that is open. */
  close(options: unknown): void {
    // As a listener or a promise's callback, `close` is handed values that are no options.
    const { abort } = readOptions('close', isPlainObject(options) ? options : {}, ['abort']);
    const aborts = readFlag('close', 'abort', abort);
    this.isClosed = true;
    if (!aborts) return;
    const message = `close: the ${this.#owner} was closed with abort`;
    this.abortError = new TensorDictError('DISPOSED', message);
    for (const request of this.open) request.reject(this.abortError);
  }
}
