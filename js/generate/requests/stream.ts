// Handing out a request's tokens, or the pieces of its text, as they come.
import { TensorDictError } from '../../index.js';
import type { Generation, TokenStream } from '../types.js';
import type { Request } from './request.js';

const END = { done: true, value: undefined } as const;

/**
 * The stream of a list that grows while a request runs. A request that was refused is undefined.
 * This is no generator function, since one of those does not notice being left before its first `next`.
 */
export function streamOf<Item>(
  request: Request | undefined,
  result: Promise<Generation>,
  items: readonly Item[] = [],
): TokenStream<Generation, Item> {
  let nextPlace = 0;
  let hasEnded = false;
  // A reader who meets the error in the loop need not also handle `result`.
  result.catch(() => undefined);

  return {
    result,
    async next() {
      const place = nextPlace++;
      while (request && !request.isSettled && place >= items.length) await request.progress.next();
      if (hasEnded) return END;
      if (place < items.length) return { done: false, value: items[place] };
      hasEnded = true;
      await result;
      return END;
    },
    return() {
      hasEnded = true;
      const message = `${request?.op}: its reader left before the end`;
      request?.cancel(new TensorDictError('DISPOSED', message));
      return Promise.resolve(END);
    },
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}
