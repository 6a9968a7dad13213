// A batcher's host in workerd. The batcher's own work belongs to no HTTP request, so it runs on the
// ticks of one that has a reason to last: that whose sample has waited longest.
import type { Execution, Host, OnOutcome, Task } from '../batcher/host.js';
import type { Request } from '../batcher/queue/request.js';
import { Contexts, type Context } from './contexts.js';

export class WorkerdHost implements Host {
  readonly contexts = new Contexts((context) => this.#runDueTasks(context));
  /** The context of each open request, oldest first. */
  readonly callers = new Map<Request, Context>();
  readonly #tasks = new Set<{ task: Task; due: number }>();

  soon(task: Task): void {
    this.setTimer(task, 0);
  }

  afterTurn(task: Task): void {
    this.setTimer(task, 0);
  }

  setTimer(task: Task, ms: number): () => void {
    const entry = { task, due: performance.now() + ms };
    this.#tasks.add(entry);
    return () => this.#tasks.delete(entry);
  }

  /** A turn that several requests waited for would belong to just one of them. */
  pause(): undefined {
    return undefined;
  }

  /** If the context ends before the batch does, the batch is dropped, and so runs again in another. */
  launch(start: (onOutcome: OnOutcome) => Execution, onOutcome: OnOutcome): Execution {
    const hold = this.contexts.hold(() => execution.drop());
    const execution = start((outcome) => {
      hold.release();
      onOutcome(outcome);
    });
    return {
      abort: (reason) => hold.post(() => execution.abort(reason)),
      abandon: () => hold.post(() => execution.abandon()),
      drop: () => execution.drop(),
    };
  }

  #longestWaiting(): Context | undefined {
    for (const [request, context] of this.callers) {
      if (request.isQueued && this.contexts.alive.has(context)) return context;
    }
    return undefined;
  }

  #runDueTasks(context: Context): void {
    const now = performance.now();
    for (const entry of [...this.#tasks].filter(({ due }) => due <= now)) {
      // Each task may start a batch, after which another request has waited longest.
      if ((this.#longestWaiting() ?? context) !== context) return;
      if (this.#tasks.delete(entry)) entry.task();
    }
  }
}
