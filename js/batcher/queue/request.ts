// The requests that a batcher has taken and not yet answered.
import { refuse } from '../../base/errors.js';
import type { ContextHold, Contexts } from '../contexts.js';
import type { QueuedSample } from './samples.js';
import type { Job } from '../policy/jobs.js';

/** Takes a request's result, or its error. */
export type Answer = (isFulfilled: boolean, value: unknown) => void;

export function readSignal(op: string, value: unknown): AbortSignal | undefined {
  const signal = value as Partial<AbortSignal> | null | undefined;
  if (signal === undefined || signal?.throwIfAborted) return signal as AbortSignal | undefined;
  return refuse(op, 'signal', 'an AbortSignal', value);
}

export class Request implements Job {
  readonly arrival = performance.now();
  readonly context: ContextHold;
  queued!: QueuedSample;
  length = 0;
  group = '';
  isSettled = false;
  /** Whether `finish` has been given the sample. */
  hasReachedFinish = false;
  signal: AbortSignal | undefined;
  /** Tells the run that has the sample, if there is one. */
  onRejected: ((reason: unknown) => void) | undefined;
  readonly #requests: Requests;
  readonly #answer: Answer;

  constructor(
    requests: Requests,
    readonly sample: unknown,
    answer: Answer,
  ) {
    this.#requests = requests;
    this.#answer = answer;
    this.context = requests.contexts.hold(() => requests.forget(this));
  }

  setQueued(queued: QueuedSample): void {
    this.queued = queued;
    this.length = queued.layout.length;
    this.group = queued.layout.group;
  }

  settle(isFulfilled: boolean, value: unknown): void {
    if (this.isSettled) return;
    this.isSettled = true;
    this.#requests.noteSettled(this, isFulfilled);
    this.context.post(() => {
      this.context.release();
      this.#requests.unwatch(this);
      this.#answer(isFulfilled, value);
    });
    this.onRejected?.(value);
  }
}

export class Requests {
  readonly open = new Set<Request>();
  completed = 0;
  failed = 0;
  /** The requests of each signal, so that it has one listener however many share it. */
  readonly #bySignal = new WeakMap<AbortSignal, { requests: Set<Request>; abort: () => void }>();
  /** Is called when a request stops being open. */
  readonly #onClosed: (request: Request) => void;

  constructor(
    readonly contexts: Contexts,
    onClosed: (request: Request) => void,
  ) {
    this.#onClosed = onClosed;
  }

  add(sample: unknown, answer: Answer): Request {
    const request = new Request(this, sample, answer);
    this.open.add(request);
    return request;
  }

  noteSettled(request: Request, isFulfilled: boolean): void {
    if (isFulfilled) this.completed++;
    else this.failed++;
    this.forget(request);
  }

  forget(request: Request): void {
    this.open.delete(request);
    this.#onClosed(request);
  }

  /** Rejects the request when `signal` aborts. */
  watch(request: Request, signal: AbortSignal): void {
    let watched = this.#bySignal.get(signal);
    if (!watched) {
      const requests = new Set<Request>();
      watched = { requests, abort: () => rejectAll(requests, signal.reason) };
      signal.addEventListener('abort', watched.abort);
      this.#bySignal.set(signal, watched);
    }
    watched.requests.add(request);
    request.signal = signal;
  }

  unwatch(request: Request): void {
    const { signal } = request;
    const watched = signal && this.#bySignal.get(signal);
    if (!watched) return;
    watched.requests.delete(request);
    if (watched.requests.size > 0) return;
    this.#bySignal.delete(signal);
    signal.removeEventListener('abort', watched.abort);
  }
}

export function rejectAll(requests: Iterable<Request>, reason: unknown): void {
  for (const request of requests) request.settle(false, reason);
}
