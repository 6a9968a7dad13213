// One submitted sample, from the queue to its caller's answer.
import { OpenRequest, type Ending, type OpenRequests } from '../../async/open-requests.js';
import { isThenable } from '../../base/returned.js';
import type { Job, JobQueue } from '../policy/jobs.js';
import type { QueuedSample } from './samples.js';

export type Finish = (row: object, input: unknown) => unknown;
/** Takes a request's result, or its error. */
export type Answer = (isFulfilled: boolean, value: unknown) => void;

/** The one who waits for a request. */
export interface Caller {
  finish: Finish | undefined;
  answer: Answer;
}

/** What a request needs of its batcher. */
export interface Desk {
  requests: OpenRequests;
  driver: {
    readonly queue: JobQueue<SampleJob>;
    add(job: SampleJob): void;
    withdraw(job: SampleJob, reason: unknown): void;
  };
  onProgress(): void;
}

/** What a request needs run: one row of a batch. */
export class SampleJob implements Job {
  readonly arrival = performance.now();
  /** Whether it has got its row, or nobody wants that any more. */
  isOver = false;

  constructor(
    readonly request: Request,
    public sample: QueuedSample,
  ) {}

  get length(): number {
    return this.sample.layout.length;
  }

  get group(): string {
    return this.sample.layout.group;
  }

  resolve(row: object): void {
    if (this.isOver) return;
    this.isOver = true;
    this.request.finishWith(row);
  }

  reject(error: unknown): void {
    if (!this.isOver) this.request.reject(error);
  }
}

export class Request extends OpenRequest {
  #job: SampleJob | undefined;
  readonly #desk: Desk;
  readonly #caller: Caller;

  constructor(
    desk: Desk,
    /** What was submitted. */
    readonly input: unknown,
    caller: Caller,
  ) {
    super(desk.requests);
    this.#desk = desk;
    this.#caller = caller;
  }

  get isQueued(): boolean {
    return this.#job !== undefined && this.#desk.driver.queue.has(this.#job);
  }

  start(sample: QueuedSample): void {
    if (this.isSettled) return;
    this.#job = new SampleJob(this, sample);
    this.#desk.driver.add(this.#job);
  }

  finishWith(row: object): void {
    const { finish } = this.#caller;
    if (!finish) return this.resolve(row);
    try {
      const result = finish(row, this.input);
      if (!isThenable(result)) return this.resolve(result);
      result.then(
        (value) => this.resolve(value),
        (error) => this.reject(error),
      );
    } catch (error) {
      this.reject(error);
    }
  }

  protected onSettled(ending: Ending, value: unknown): void {
    const job = this.#job;
    if (job && !job.isOver) {
      job.isOver = true;
      this.#desk.driver.withdraw(job, value);
    }
    this.#desk.onProgress();
    this.#caller.answer(ending === 'completed', value);
  }
}
