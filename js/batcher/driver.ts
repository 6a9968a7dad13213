// Decides which waiting requests run together, when, and on which runner.
//
// Work goes in rounds: the oldest jobs are planned, and the whole plan starts before anything newer.
// So no request starves, however badly it fits with the others.
import type { ContextHold, Contexts } from './contexts.js';
import { areAlike } from './policy/cost-model.js';
import { planJobs, type Job, type Limits } from './policy/jobs.js';
import { countShare, Lane, type LaneExecutor } from './policy/lanes.js';
import { isGone } from './run/shortage.js';
import { nextTask, Pacer, sleep } from '../async/turns.js';

/** What a scheduler needs of its batcher. */
export interface Hooks<J> {
  /** Runs before the jobs are planned, and may settle them or change their lengths and groups. */
  beforeRound(jobs: J[]): void;
  reject(jobs: J[], error: unknown): void;
  /** The queue has shrunk, or the work has ended. */
  onProgress(): void;
}

/** Planning cannot pause, so a round takes about this many jobs at most. More save no padding. */
const JOBS_PER_ROUND = 4096;
/** Planning this many jobs again is cheap beside one batch. */
const REPLANNED_PER_BATCH = 1024;
/** A runner that stands by for a faster one looks this often whether that one is overdue. */
const STAND_BY_MS = 5;
/** Timers overflow past this. */
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

export class Scheduler<J extends Job> {
  /** Jobs that have not started, oldest first. */
  readonly waiting = new Set<J>();
  #waitingLength = 0;
  /** The runners that have not been retired. */
  #lanes: Lane<J>[];
  /** Where the next batch is being started, while one is. */
  #starter: { context: ContextHold } | undefined;
  #isHurried = false;
  #wake: (() => void) | undefined;
  /** How many of those who add jobs have only stopped to give the event loop a turn. */
  #paused = 0;
  readonly #pacer = new Pacer();
  /** The number of the round, and its jobs that have not ended. */
  #round = 0;
  #left = new Set<J>();
  #plan: J[][] = [];
  /** The call cost that the plan was made for. NaN is like no cost, so it asks for a new plan. */
  #plannedCost: number | undefined;
  #sincePlan = 0;
  readonly #limits: Limits;
  readonly #contexts: Contexts;
  readonly #hooks: Hooks<J>;

  constructor(limits: Limits, contexts: Contexts, executors: LaneExecutor<J>[], hooks: Hooks<J>) {
    this.#limits = limits;
    this.#contexts = contexts;
    this.#hooks = hooks;
    this.#lanes = executors.map((executor) => new Lane(executor));
  }

  /**
   * The cost in use for a runner, by default the first: undefined until it is learned, negative
   * where batching is a loss. Runners are mostly alike, so one that has none yet takes another's.
   */
  callCost(lane = this.#lanes[0]): number | undefined {
    const { callCost } = this.#limits;
    if (callCost !== 'auto') return callCost;
    return [lane, ...this.#lanes].find(({ model }) => model.callCost !== undefined)?.model.callCost;
  }

  get isWorking(): boolean {
    return this.#starter !== undefined || this.#lanes.some((lane) => lane.batch);
  }

  add(job: J): void {
    this.#enter(job);
    this.#startNext();
    this.#wakeIfReady();
  }

  /** Takes a job out of the queue, and says whether it was there. */
  remove(job: J): boolean {
    if (!this.waiting.delete(job)) return false;
    this.#waitingLength -= job.length;
    this.#wakeIfReady();
    return true;
  }

  /** From now on, waits for no batch-mates. */
  hurry(): void {
    this.#isHurried = true;
    this.#wakeIfReady();
  }

  /**
   * Gives a turn of the event loop to wait for, if one is due. No round starts meanwhile, so the
   * jobs that are added before and after it are still planned together.
   */
  pause(): Promise<void> | undefined {
    if (this.#contexts.areSeparate || !this.#pacer.isTurnDue) return undefined;
    this.#paused++;
    return this.#pacer.turn().finally(() => this.#paused--);
  }

  #enter(job: J): void {
    this.waiting.add(job);
    this.#waitingLength += job.length;
  }

  get #isReady(): boolean {
    const { maxBatchSize, maxQueue, maxTokens } = this.#limits;
    const count = this.waiting.size;
    const isFull = count >= Math.min(maxBatchSize, maxQueue) || this.#waitingLength >= maxTokens;
    return isFull || count === 0 || this.#isHurried || this.#plan.length > 0;
  }

  #wakeIfReady(): void {
    if (this.#wake && this.#isReady) this.#starter?.context.post(this.#wake);
  }

  /** A batch starts in the context of a job that waits, since that one has a reason to last. */
  #startNext(): void {
    if (this.#starter || this.waiting.size === 0 || this.#lanes.every((lane) => lane.batch)) return;
    const restart = (): void => this.#endStarter();
    let context: ContextHold | undefined;
    for (const job of this.waiting) {
      context = job.context.share(restart);
      if (context) break;
    }
    const starter = { context: context ?? this.#contexts.hold(restart) };
    this.#starter = starter;
    starter.context.post(() => void this.#startWhenReady(starter));
  }

  #endStarter(): void {
    this.#starter?.context.release();
    this.#starter = undefined;
    this.#wake = undefined;
    this.#moveOn();
  }

  #moveOn(): void {
    if (this.waiting.size === 0) this.#endRound();
    // In the other order, a starter that stands by would be woken at once, for ever.
    this.#wakeIfReady();
    this.#startNext();
    this.#hooks.onProgress();
  }

  async #startWhenReady(starter: object): Promise<void> {
    try {
      if (this.#plan.length === 0) {
        if (!this.#contexts.areSeparate) {
          do await nextTask();
          while (this.#paused > 0);
        }
        await this.#waitForMates();
      } else if (this.#pacer.isTurnDue && !this.#contexts.areSeparate) {
        await this.#pacer.turn();
      }
      if (this.#starter === starter && !this.#startBatch()) {
        await sleep(STAND_BY_MS, (wake) => (this.#wake = wake));
      }
    } catch (error) {
      this.#hooks.reject([...this.waiting], error);
    }
    if (this.#starter === starter) this.#endStarter();
  }

  async #waitForMates(): Promise<void> {
    while (!this.#isReady) {
      const [oldest] = this.waiting;
      const delay = oldest.arrival + this.#limits.maxWaitMs - performance.now();
      if (delay <= 0) return;
      const ms = Math.min(Math.ceil(delay), LONGEST_TIMEOUT_MS);
      const wasWoken = await sleep(ms, (wake) => (this.#wake = wake));
      this.#wake = undefined;
      // The timer has the last word, as a test may fake it and not the clock.
      if (!wasWoken && ms >= delay && this.waiting.has(oldest)) return;
    }
  }

  #startRound(): void {
    const { maxBatchSize } = this.#limits;
    const most = maxBatchSize * Math.max(1, Math.floor(JOBS_PER_ROUND / maxBatchSize));
    const jobs: J[] = [];
    for (const job of this.waiting) {
      if (jobs.length >= most) break;
      jobs.push(job);
    }
    for (const job of jobs) this.#waitingLength -= job.length;
    this.#hooks.beforeRound(jobs);
    for (const job of jobs) this.#waitingLength += job.length;
    this.#left = new Set(jobs);
    this.#round++;
  }

  #endRound(): void {
    this.#left.clear();
    this.#plan = [];
  }

  /** Gives the best free runner a batch that suits its cost. False if it had better stand by. */
  #startBatch(): boolean {
    const [lane] = this.#lanes.filter(({ batch }) => !batch).sort((a, b) => b.rank - a.rank);
    const callCost = this.callCost(lane);
    const isNewRound = this.#plan.length === 0;
    if (isNewRound) this.#startRound();
    const mayPlanAgain = ++this.#sincePlan * REPLANNED_PER_BATCH >= this.#left.size;
    if (isNewRound || (mayPlanAgain && !areAlike(callCost, this.#plannedCost))) {
      const jobs = [...this.#left].filter((job) => this.waiting.has(job));
      this.#plan = planJobs(jobs, this.#limits, callCost);
      this.#plannedCost = callCost;
      this.#sincePlan = 0;
    }
    while (this.#plan.length > 0) {
      const batch = this.#takeBatch(lane);
      if (!batch) return false;
      if (batch.length === 0) continue;
      void this.#runBatch(lane, batch);
      break;
    }
    return true;
  }

  /** Takes the next batch, or this runner's part of it, off the plan and out of the queue. */
  #takeBatch(lane: Lane<J>): J[] | undefined {
    const plan = this.#plan;
    let next = (plan.pop() as J[]).filter((job) => this.waiting.has(job));
    const keep = (count: number): void => {
      plan.push(next.slice(count));
      next = next.slice(0, count);
    };
    const work = this.#waitingLength + this.waiting.size;
    const share = countShare(lane, this.#lanes, next, work, this.callCost(lane));
    if (share === 0 && next.length > 0) return void keep(0);
    if (share < next.length) {
      keep(share);
      this.#plannedCost = NaN;
    }
    while (next.length > 1 && lane.isTooLarge(next)) keep(Math.ceil(next.length / 2));
    if (next.length > 1 && lane.model.wantsLoneRun) {
      const shortest = next.reduce((best, job) => (job.length < best.length ? job : best));
      plan.push(next.filter((job) => job !== shortest));
      next = [shortest];
    }
    return next.filter((job) => this.remove(job));
  }

  async #runBatch(lane: Lane<J>, batch: J[]): Promise<void> {
    const end = (mustRunAgain: boolean): void => {
      if (lane.batch !== batch) return;
      lane.batch = undefined;
      context.release();
      if (mustRunAgain) this.#putBack(batch);
      else for (const job of batch) this.#left.delete(job);
      // Each context may end once its own job has an answer, so the oldest job must go next.
      if (this.#contexts.areSeparate) this.#endRound();
      this.#moveOn();
    };
    const context = this.#contexts.hold(() => {
      lane.executor.drop();
      end(true);
    });
    lane.batch = batch;
    lane.start = performance.now();
    let mustRunAgain: boolean;
    try {
      const outcome = await lane.executor.execute(batch, context, this.#round);
      lane.record(batch, outcome, this.#limits.callCost === 'auto');
      mustRunAgain = outcome === 'too large';
    } catch (error) {
      lane.record(batch, 'failed', false);
      // The last runner stays even if it is gone, so that every request rejects with its error.
      mustRunAgain = isGone(error) && this.#lanes.length > 1;
      if (mustRunAgain) this.#lanes = this.#lanes.filter((other) => other !== lane);
      else this.#hooks.reject(batch, error);
    }
    end(mustRunAgain);
  }

  /** Returns the jobs that are still wanted to the queue, and to the top of the plan. */
  #putBack(batch: J[]): void {
    const wanted = batch.filter((job) => !job.isSettled);
    for (const job of wanted) {
      this.#enter(job);
      this.#left.add(job);
    }
    this.#plan.push(wanted);
  }
}
