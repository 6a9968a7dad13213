// A plain batcher, wrapped so that the HTTP requests of a Cloudflare Worker can share it. All that it
// would tell a caller is passed to that caller's own context first.
import type { Stop } from '../batcher/core.js';
import type { Caller, Finish, Request } from '../batcher/queue/request.js';
import { internal, type Batcher } from '../index.js';
import type { Hold } from './contexts.js';
import { WorkerdHost } from './host.js';

/** This gives no real promise, whose callbacks would run in the context that made it. */
function finishingIn(hold: Hold, finish: Finish, isWanted: () => boolean): Finish {
  return (...args) => ({
    then(onResult: (result: unknown) => void, onError: (error: unknown) => void): void {
      hold.post(() => {
        if (isWanted()) new Promise((resolve) => resolve(finish(...args))).then(onResult, onError);
      });
    },
  });
}

class SharedCore extends internal.BatcherCore {
  declare readonly host: WorkerdHost;

  constructor(options: unknown) {
    super(options, new WorkerdHost());
  }

  override open(input: unknown, { finish, answer }: Caller): Request {
    const { contexts, callers } = this.host;
    // The request of a context that has ended can never be finished, so `close` must not wait for it.
    const hold = contexts.hold(() => {
      callers.delete(request);
      this.requests.open.delete(request);
      this.noteProgress();
    });
    const request: Request = super.open(input, {
      finish: finish && finishingIn(hold, finish, () => !request.isSettled),
      answer(isFulfilled, value) {
        callers.delete(request);
        hold.post(() => {
          hold.release();
          answer(isFulfilled, value);
        });
      },
    });
    callers.set(request, hold.context);
    return request;
  }

  override onProgress(wake: () => void): void {
    const hold = this.host.contexts.hold();
    super.onProgress(() =>
      hold.post(() => {
        hold.release();
        wake();
      }),
    );
  }

  /** A stream holds no context, since its reader may have left it for good. */
  override addFeed(kind: 'map' | 'stream', stop: Stop): () => void {
    if (kind === 'stream') return super.addFeed(kind, stop);
    const hold = this.host.contexts.hold(() => remove());
    const remove = super.addFeed(kind, (reason) => hold.post(() => stop(reason)));
    return () => {
      hold.release();
      remove();
    };
  }
}

export function createBatcher(options: unknown): Batcher<unknown, unknown> {
  return internal.methodsOf(new SharedCore(options));
}
