// One submitted sample, from the queue to its caller's answer.
import { CallScope } from '../../api/scope.js';
import { OpenRequest, type Ending, type OpenRequests } from '../../async/open-requests.js';
import { isThenable } from '../../base/returned.js';
import type { Job, JobQueue } from '../policy/jobs.js';
import type { QueuedSample } from './samples.js';

export type Finish = (row: object, input: unknown) => unknown;
/** Takes a request's result, or its error. */
export type Answer = (isFulfilled: boolean, value: unknown) => void;

/** What a request needs of its batcher. */
export interface Desk {
  requests: OpenRequests;
  finish: Finish | undefined;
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

  get sizeGroup(): string {
    return this.sample.layout.sizeGroup;
  }

  resolve(row: object): void {
    if (this.isOver) return;
    this.isOver = true;
    this.request.takeRow(row);
  }

  reject(error: unknown): void {
    if (!this.isOver) this.request.reject(error);
  }
}

export class Request extends OpenRequest {
  /** A host sets this if `finish` must not run where the batch did. */
  whereToFinish: ((task: () => void) => void) | undefined;
  #job: SampleJob | undefined;
  /** A `finish` that is under way keeps what it has made, even if the request is aborted. */
  #isFinishing = false;
  readonly #scope = new CallScope('finish');
  readonly #desk: Desk;
  readonly #answer: Answer;

  constructor(
    desk: Desk,
    /** What was submitted. */
    readonly input: unknown,
    answer: Answer,
  ) {
    super(desk.requests);
    this.#desk = desk;
    this.#answer = answer;
  }

  get isQueued(): boolean {
    return this.#job !== undefined && this.#desk.driver.queue.has(this.#job);
  }

  start(sample: QueuedSample): void {
    if (this.isSettled) return;
    this.#job = new SampleJob(this, sample);
    this.#desk.driver.add(this.#job);
  }

  /** For a row of a dict that is being mapped, which nobody else has. It is freed with the request. */
  adoptInput(): void {
    this.#scope.adopt(this.input);
    this.#scope.watch();
  }

  takeRow(row: object): void {
    if (this.whereToFinish) this.whereToFinish(() => this.#finish(row));
    else this.#finish(row);
  }

  #finish(row: object): void {
    const { finish } = this.#desk;
    if (this.isSettled) return;
    if (!finish) return this.resolve(row);
    const end = (isFulfilled: boolean, value: unknown): void => {
      this.#isFinishing = false;
      if (this.isSettled) this.#scope.end();
      else if (isFulfilled) this.resolve(value);
      else this.reject(value);
    };
    this.#isFinishing = true;
    try {
      const result = this.#scope.run(() => finish(row, this.input));
      if (!isThenable(result)) return end(true, result);
      this.#scope.watch();
      result.then(
        (value) => end(true, value),
        (error) => end(false, error),
      );
    } catch (error) {
      end(false, error);
    }
  }

  protected onSettled(ending: Ending, value: unknown): void {
    const job = this.#job;
    if (job && !job.isOver) {
      job.isOver = true;
      this.#desk.driver.withdraw(job, value);
    }
    if (!this.#isFinishing) this.#scope.end(value);
    this.#desk.onProgress();
    this.#answer(ending === 'completed', value);
  }
}
