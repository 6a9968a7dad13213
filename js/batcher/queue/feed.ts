// Feeds an iterable through a batcher and gives the results in order, reading only so far ahead.
// Reading runs beside the consumer, so a slow source never holds back a finished result.
import { readOptions } from '../../base/arguments.js';
import { refuse } from '../../base/errors.js';
import { isThenable } from '../../base/returned.js';
import { checkSamples, openSource, type SampleSource } from '../../async/iterables.js';
import { readSignal } from '../../async/open-requests.js';
import { Wakeup } from '../../async/turns.js';
import type { MapOptions } from '../types.js';
import type { Answer, Request } from './request.js';

/** What a feed needs of its batcher. */
export interface Outlet {
  /** The most samples that are read and not yet handed on. */
  readAhead: number;
  isFull(): boolean;
  /** Settles when the queue may have room. */
  nextProgress(): Promise<void>;
  /** Gives a promise to wait for, if the event loop is due a turn. */
  pause(): Promise<void> | undefined;
  submit(sample: unknown, index: number, answer: Answer): Request;
  /** Gives `stop` the reason if the batcher is aborted, until the returned function is called. */
  onAbort(stop: (reason: unknown) => void): () => void;
}

interface Outcome {
  isFulfilled: boolean;
  value: unknown;
  /** Frees a result that its caller will never get. */
  discard?: () => void;
}

/** A sample's place in the order of the results. */
interface Slot {
  request?: Request;
  outcome?: Outcome;
}

const ignore = (): void => undefined;

/** One `map` or `stream`, from its first sample to its end. */
class Feed {
  readonly #slots: Slot[] = [];
  readonly #room = new Wakeup();
  readonly #news = new Wakeup();
  readonly #onProgress: MapOptions['onProgress'];
  readonly #stopListening: () => void;
  /** Undefined once it has ended or been cancelled. */
  #source: SampleSource | undefined;
  #total: number | undefined;
  #done = 0;
  /** The calls of an async `onProgress` that have not settled. */
  #reporting = 0;
  #stopped: { reason: unknown } | undefined;
  #isLeaving = false;
  readonly #outlet: Outlet;

  constructor(op: string, samples: unknown, options: unknown, outlet: Outlet) {
    this.#outlet = outlet;
    const given = readOptions(op, options, ['onProgress', 'signal']);
    const signal = readSignal(op, given.signal);
    const { onProgress = ignore } = given as MapOptions;
    if (typeof onProgress !== 'function') refuse(op, 'onProgress', 'a function', onProgress);
    checkSamples(op, samples);
    signal?.throwIfAborted();
    this.#onProgress = onProgress;
    this.#total = Array.isArray(samples) ? samples.length : undefined;
    this.#source = openSource(samples);

    const abort = (): void => this.stop(signal?.reason);
    const leaveOutlet = outlet.onAbort((reason) => this.stop(reason));
    signal?.addEventListener('abort', abort);
    this.#stopListening = () => {
      signal?.removeEventListener('abort', abort);
      leaveOutlet();
    };
    void this.#read(this.#source);
  }

  /** Whether all results have been taken. It throws if the feed was stopped. */
  get isOver(): boolean {
    if (this.#stopped) throw this.#stopped.reason;
    if (this.#slots.length > 0) return false;
    return this.#isLeaving || (!this.#source && this.#reporting === 0);
  }

  /** Gives a promise to wait for, unless a result can be taken now. */
  wait(): Promise<void> | undefined {
    return this.#slots[0]?.outcome ? this.#outlet.pause() : this.#news.next();
  }

  get hasResult(): boolean {
    return !this.#stopped && this.#slots[0]?.outcome !== undefined;
  }

  /** Gives the next result, or throws its error. */
  take(): Outcome {
    const { outcome } = this.#slots.shift() as Required<Slot>;
    if (!outcome.isFulfilled) throw outcome.value;
    this.#room.notify();
    this.#done++;
    try {
      this.#report();
    } catch (error) {
      outcome.discard?.();
      throw error;
    }
    return outcome;
  }

  /** From now on, waits for no more samples from the source. */
  leave(): void {
    this.#isLeaving = true;
    this.#news.notify();
  }

  /** Rejects the samples under way, and cancels the source. */
  stop(reason: unknown): void {
    if (this.#stopped) return;
    this.#stopped = { reason };
    this.#stopListening();
    for (const { request, outcome } of this.#slots.splice(0)) {
      request?.cancel(reason);
      outcome?.discard?.();
    }
    this.#room.notify();
    this.#news.notify();
    const source = this.#source;
    this.#source = undefined;
    // A generator that has caused the stop is still running, and cannot be closed until it yields.
    if (source) void Promise.resolve().then(() => cancel(source, reason));
  }

  /** A slow `onProgress` holds back no result, but the feed does not end before it has settled. */
  #report(): void {
    const onProgress = this.#onProgress;
    const done = this.#done;
    const total = this.#total;
    const reported: unknown = onProgress?.({ done, total });
    if (!isThenable(reported)) return;
    this.#reporting++;
    Promise.resolve(reported).then(
      () => {
        this.#reporting--;
        this.#news.notify();
      },
      (error) => this.stop(error),
    );
  }

  async #read(source: SampleSource): Promise<void> {
    const outlet = this.#outlet;
    const slots = this.#slots;
    try {
      for (let index = 0; !this.#stopped; index++) {
        let step = source.next();
        if (isThenable(step)) step = await step;
        if (step.done) {
          this.#total = index;
          break;
        }
        let sample: unknown = step.value;
        if (isThenable(sample)) sample = await sample;
        while (!this.#stopped && outlet.isFull()) await outlet.nextProgress();
        this.#submit(sample, index);
        while (!this.#stopped && slots.length >= outlet.readAhead) await this.#room.next();
        const pause = outlet.pause();
        if (pause) await pause;
      }
    } catch (error) {
      slots.push({ outcome: { isFulfilled: false, value: error } });
      // The fault may not be the source's own, so it stays open, for `stop` to cancel.
      this.#news.notify();
      return;
    }
    this.#source?.release?.();
    this.#source = undefined;
    this.#news.notify();
  }

  #submit(sample: unknown, index: number): void {
    const slot: Slot = { request: undefined, outcome: undefined };
    this.#slots.push(slot);
    slot.request = this.#outlet.submit(sample, index, (isFulfilled, value, discard) => {
      if (this.#stopped) return discard?.();
      slot.request = undefined;
      slot.outcome = { isFulfilled, value, discard };
      if (slot === this.#slots[0]) this.#news.notify();
    });
    if (this.#stopped) slot.request.cancel(this.#stopped.reason);
  }
}

/** A source may never finish closing, so nobody waits for that, and its errors come too late. */
function cancel(source: SampleSource, reason: unknown): void {
  try {
    const cancelled = source.cancel(reason);
    Promise.resolve(cancelled).catch(ignore);
    source.release?.();
  } catch {
    // The error that stopped the feed is the one to see.
  }
}

export async function mapThrough<Result>(
  samples: unknown,
  options: unknown,
  outlet: Outlet,
): Promise<Result[]> {
  const feed = new Feed('map', samples, options, outlet);
  const outcomes: Outcome[] = [];
  try {
    while (!feed.isOver) {
      const waiting = feed.wait();
      if (waiting) await waiting;
      if (feed.hasResult) outcomes.push(feed.take());
    }
    return outcomes.map(({ value }) => value as Result);
  } catch (error) {
    for (const { discard } of outcomes) discard?.();
    feed.stop(error);
    throw error;
  } finally {
    feed.stop(undefined);
  }
}

export function streamThrough<Result>(
  samples: unknown,
  options: unknown,
  outlet: Outlet,
): AsyncGenerator<Result, void, undefined> {
  let feed: Feed | undefined;

  async function* generate(): AsyncGenerator<Result, void, undefined> {
    feed = new Feed('stream', samples, options, outlet);
    try {
      while (!feed.isOver) {
        const waiting = feed.wait();
        if (waiting) await waiting;
        if (feed.hasResult) yield feed.take().value as Result;
      }
    } catch (error) {
      feed.stop(error);
      throw error;
    } finally {
      feed.stop(undefined);
    }
  }

  // A generator's own `return` would wait behind a `next` that a stalled source never answers.
  const results = generate();
  const close = results.return.bind(results);
  results.return = (value) => {
    feed?.leave();
    return close(value);
  };
  return results;
}
