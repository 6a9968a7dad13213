// All that a batcher asks of the event loop. js/workerd has another host, for Cloudflare Workers.
import { nextTask, Pacer } from '../async/turns.js';

export type Outcome =
  /** Each job has its row, or has been rejected for a fault of its own. */
  | { kind: 'done'; ms: number }
  | { kind: 'failed'; error: unknown }
  /** The batcher stopped waiting. Any job that is still wanted must run again. */
  | { kind: 'left' };

/** A batch in progress. */
export interface Execution {
  /** Tells the runner that nobody wants the batch. */
  abort(reason: unknown): void;
  /** Stops waiting for the runner, which keeps its batch until it settles. */
  abandon(): void;
  /** Stops waiting for a runner that can never settle, and frees its batch. */
  drop(): void;
}

export type Task = () => void;
export type OnOutcome = (outcome: Outcome) => void;

export interface Host {
  /** Calls `task` as soon as may be. `onError` is called instead if the host fails to. */
  soon(task: Task, onError: (error: unknown) => void): void;
  /** The same, but only once all who are submitting now have done so. */
  afterTurn(task: Task, onError: (error: unknown) => void): void;
  /** Gives the function that cancels the timer. */
  setTimer(task: Task, ms: number): () => void;
  /** Gives a long loop of submits a turn of the event loop to wait for, if one is due. */
  pause(): Promise<void> | undefined;
  /** Starts a batch, and sees to it that `onOutcome` is called once. */
  launch(start: (onOutcome: OnOutcome) => Execution, onOutcome: OnOutcome): Execution;
}

export class EventLoop implements Host {
  readonly #pacer = new Pacer();
  /** How many of those who submit have only stopped to give the event loop a turn. */
  #paused = 0;

  soon(task: Task, onError: (error: unknown) => void): void {
    (this.#pacer.isTurnDue ? this.#pacer.turn() : Promise.resolve()).then(task, onError);
  }

  afterTurn(task: Task, onError: (error: unknown) => void): void {
    nextTask().then(() => (this.#paused > 0 ? this.afterTurn(task, onError) : task()), onError);
  }

  setTimer(task: Task, ms: number): () => void {
    const timer = setTimeout(task, ms);
    return () => clearTimeout(timer);
  }

  pause(): Promise<void> | undefined {
    if (!this.#pacer.isTurnDue) return undefined;
    this.#paused++;
    return this.#pacer.turn().finally(() => this.#paused--);
  }

  launch(start: (onOutcome: OnOutcome) => Execution, onOutcome: OnOutcome): Execution {
    return start(onOutcome);
  }
}
