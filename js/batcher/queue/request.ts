// One submitted sample, from the queue to its caller's answer.
import { CallScope } from '../../api/scope.js';
import { OpenRequest, type Ending, type OpenRequests } from '../../async/open-requests.js';
import { isThenable } from '../../base/returned.js';
import type { Job, JobQueue } from '../policy/jobs.js';
import type { QueuedSample } from './samples.js';

export type Finish = (row: object, input: unknown, details?: object) => unknown;
/** Takes a request's result, or its error. `discard` frees what `finish` made for that result. */
export type Answer = (isFulfilled: boolean, value: unknown, discard?: () => void) => void;

/** What a request needs of its batcher. */
export interface Desk {
  requests: OpenRequests;
  finish: Finish | undefined;
  /** The requests that have begun, and have not got their row. */
  withoutRow: Set<Request>;
  driver: {
    readonly queue: JobQueue<SampleJob>;
    add(job: SampleJob): void;
    withdraw(job: SampleJob, reason: unknown): void;
  };
  onProgress(): void;
}

/** What a request needs run: one row of a batch. */
export class SampleJob implements Job {
  /** Whether it has got its row, or nobody wants that any more. */
  isOver = false;

  constructor(
    readonly request: Request,
    public sample: QueuedSample,
    /** Without it, the row is the request's own. */
    private readonly takeRow?: (row: object) => void,
    readonly arrival = performance.now(),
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
    if (this.takeRow) this.takeRow(row);
    else this.request.takeRow(row);
  }

  reject(error: unknown): void {
    if (!this.isOver) this.request.reject(error);
  }
}

export class Request extends OpenRequest {
  /** A host sets this if `finish` must not run where the batch did. */
  whereToFinish: ((task: () => void) => void) | undefined;
  #jobs: Iterable<SampleJob> = [];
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
    return [...this.#jobs].some((job) => this.#desk.driver.queue.has(job));
  }

  /** Runs a sample as one job. */
  start(sample: QueuedSample): void {
    const job = new SampleJob(this, sample);
    if (this.begin([job])) this.#desk.driver.add(job);
  }

  /** Says whether the request is still wanted. It withdraws `jobs` as they are when it settles. */
  begin(jobs: Iterable<SampleJob>): boolean {
    if (this.isSettled) return false;
    this.#jobs = jobs;
    this.#desk.withoutRow.add(this);
    return true;
  }

  /** For a row of a dict that is being mapped, which nobody else has. It is freed with the request. */
  adoptInput(): void {
    this.#scope.adopt(this.input);
    this.#scope.watch();
  }

  /** `details` is a third argument for `finish`. */
  takeRow(row: object, ...details: [object?]): void {
    this.#desk.withoutRow.delete(this);
    if (this.whereToFinish) this.whereToFinish(() => this.#finish(row, details));
    else this.#finish(row, details);
  }

  #finish(row: object, details: [object?]): void {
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
      const result = this.#scope.run(() => finish(row, this.input, ...details));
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
    if (this.#desk.withoutRow.delete(this)) {
      const unfinished = [...this.#jobs].filter((job) => !job.isOver);
      // A run is aborted only once all its jobs are over.
      for (const job of unfinished) job.isOver = true;
      for (const job of unfinished) this.#desk.driver.withdraw(job, value);
    }
    const discard = this.#isFinishing ? undefined : this.#scope.end(value);
    this.#desk.onProgress();
    this.#answer(ending === 'completed', value, discard);
  }
}
