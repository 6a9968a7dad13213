// A plain batcher, wrapped so that the HTTP requests of a Cloudflare Worker can share it. All that it
// would tell a caller is passed to that caller's own context first.
import type { Stop } from '../batcher/core.js';
import type { Answer, Request } from '../batcher/queue/request.js';
import { internal, type Batcher } from '../index.js';
import { WorkerdHost } from './host.js';

class SharedCore extends internal.BatcherCore {
  declare readonly host: WorkerdHost;

  constructor(options: unknown) {
    super(options, new WorkerdHost());
  }

  override open(input: unknown, answer: Answer): Request {
    const { contexts, callers } = this.host;
    // The request of a context that has ended can never be finished, so `close` must not wait for it.
    const hold = contexts.hold(() => {
      callers.delete(request);
      this.requests.open.delete(request);
      this.noteProgress();
    });
    const request: Request = super.open(input, (...outcome) => {
      callers.delete(request);
      hold.post(() => {
        hold.release();
        answer(...outcome);
      });
    });
    request.whereToFinish = (task) => hold.post(task);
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
