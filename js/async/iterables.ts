// Reading the samples of a `map` or `stream` from any kind of source, and cancelling that source.
import { refuse } from '../base/errors.js';

type Step = IteratorResult<unknown>;

export interface SampleSource {
  next(): Step | Promise<Step>;
  /** Stops a source that has not ended, if it can even while a `next` is pending. */
  cancel(reason: unknown): unknown;
  /** Lets go of a source that has ended, failed or been cancelled. */
  release?(): void;
}

/** What the kinds of source are told apart by. */
type AnySource = Partial<
  Iterable<unknown> &
    AsyncIterable<unknown> &
    Pick<ReadableStream, 'getReader'> & { pipe: unknown; destroy(): void }
>;

export function checkSamples(op: string, samples: unknown): void {
  const source = (typeof samples === 'object' ? (samples ?? {}) : {}) as AnySource;
  if (source[Symbol.iterator] || source[Symbol.asyncIterator] || source.getReader) return;
  refuse(op, 'the samples', 'iterable', samples);
}

// An iterator's `return` waits behind a pending `next`, so streams are stopped by their own means.
export function openSource(samples: unknown): SampleSource {
  const source = samples as AnySource;
  if (source.getReader) {
    const reader = (samples as ReadableStream<unknown>).getReader();
    return {
      next: () => reader.read() as Promise<Step>,
      cancel: (reason) => reader.cancel(reason),
      release: () => reader.releaseLock(),
    };
  }
  const iterator =
    source[Symbol.asyncIterator]?.() ?? (samples as Iterable<unknown>)[Symbol.iterator]();
  const isNodeStream = typeof source.pipe === 'function';
  return {
    next: () => iterator.next(),
    cancel() {
      if (isNodeStream) source.destroy?.();
      return iterator.return?.();
    },
  };
}
