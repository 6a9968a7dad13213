// One prompt on its way through a decoder, and the stream of its tokens.
import { OpenRequest, type Ending, type OpenRequests } from '../async/open-requests.js';
import { Wakeup } from '../async/turns.js';
import { TensorDictError } from '../index.js';
import type { TensorRecord } from '../index.js';
import type { RequestSettings } from './options.js';
import { chooseToken } from './sampling.js';
import type { Generation, TokenStream } from './types.js';

export class Request extends OpenRequest<Generation> {
  readonly result: Promise<Generation>;
  readonly promptLength: number;
  /** The most tokens that it can come to hold. */
  readonly greatestLength: number;
  /** Wakes a stream's reader, at each new token and at the end. */
  readonly progress = new Wakeup();
  private resolveResult!: (generation: Generation) => void;
  private rejectResult!: (reason: unknown) => void;

  constructor(
    requests: OpenRequests,
    readonly op: string,
    /** The prompt, followed by the tokens so far. */
    readonly ids: number[],
    readonly settings: RequestSettings,
    private readonly onEnd: (request: Request) => void,
  ) {
    super(requests);
    this.promptLength = ids.length;
    this.greatestLength = ids.length + settings.maxNewTokens;
    this.result = new Promise((resolve, reject) => {
      this.resolveResult = resolve;
      this.rejectResult = reject;
    });
  }

  /** Adds the token that follows from `logits`, which may end the request. */
  advance(logits: TensorRecord): void {
    const token = chooseToken(this.op, logits, this.ids, this.settings);
    this.ids.push(token);
    this.progress.notify();
    if (this.settings.endIds.includes(token)) this.finish('eos');
    else if (this.ids.length === this.greatestLength) this.finish('length');
  }

  finish(finishReason: Generation['finishReason']): void {
    this.resolve({ tokens: this.ids.slice(this.promptLength), finishReason });
  }

  protected onSettled(ending: Ending, value: unknown): void {
    if (ending === 'completed') this.resolveResult(value as Generation);
    else this.rejectResult(value);
    this.progress.notify();
    this.onEnd(this);
  }
}

/**
 * The stream of a request, or of none if it was refused. This is no generator function, since one of
 * those does not notice being left before its first `next`.
 */
export function streamOf(request: Request | undefined, result: Promise<Generation>): TokenStream {
  const end = { done: true, value: undefined } as const;
  let nextPlace = request?.promptLength ?? 0;
  let hasEnded = false;
  // A reader who meets the error in the loop need not also handle `result`.
  result.catch(() => undefined);

  return {
    result,
    async next() {
      const place = nextPlace++;
      while (request && !request.isSettled && place >= request.ids.length) {
        await request.progress.next();
      }
      if (hasEnded) return end;
      if (request && place < request.ids.length) return { done: false, value: request.ids[place] };
      hasEnded = true;
      await result;
      return end;
    },
    return() {
      hasEnded = true;
      request?.cancel(new TensorDictError('DISPOSED', 'stream: its reader left before the end'));
      return Promise.resolve(end);
    },
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}
