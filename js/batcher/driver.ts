// Asks the policy what to do whenever something has changed, and does it.
import { planBatches } from '../collate/plan-batches.js';
import { Choice } from './check/choice.js';
import { LearnedTrims } from './check/learned-trims.js';
import { ShapeWatch } from './check/shape-watch.js';
import type { Host } from './host.js';
import type { BatcherSettings } from './options.js';
import { countToFill, decide } from './policy/decide.js';
import { JobQueue, type Limits } from './policy/jobs.js';
import { callCostOf, type Lane } from './policy/lanes.js';
import { unplanned, withJobsBack, type Plan } from './policy/plan.js';
import type { SampleJob } from './queue/request.js';
import { Roster } from './roster.js';
import type { BatchEnd } from './run/supervisor.js';
import { Totals } from './run/totals.js';

/** What a driver needs of its batcher. */
export interface Hooks {
  /** Runs before the jobs are planned, and may reject them or change their lengths and groups. */
  beforeRound(jobs: SampleJob[]): void;
  /** The queue has shrunk, or the work has ended. */
  onProgress(): void;
}

/** Timers overflow past this. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export class Driver {
  readonly queue = new JobQueue<SampleJob>();
  readonly totals = new Totals();
  readonly choice: Choice;
  readonly #roster: Roster;
  #plan: Plan<SampleJob> | undefined;
  #isAsking = false;
  #timer: { until: number; cancel(): void } | undefined;
  #limits: Limits;
  readonly #host: Host;
  readonly #hooks: Hooks;

  constructor(settings: BatcherSettings, host: Host, hooks: Hooks) {
    this.#limits = settings.limits;
    this.#host = host;
    this.#hooks = hooks;
    this.choice = new Choice(settings.batching, settings.collate);
    const tester = {
      choice: this.choice,
      trims: new LearnedTrims(),
      shapes: new ShapeWatch(),
      trimRuleOf: (name: string) => settings.steps.rules.get(name),
      hasSeenOtherLabels: false,
    };
    this.#roster = new Roster(settings, { totals: this.totals, tester }, host, {
      onChange: () => this.#askSoon(),
      onNoneLeft: (error) => this.#rejectWaiting(error),
    });
  }

  /** That of the first runner. */
  get callCost(): number | undefined {
    return callCostOf(this.#roster.lanes[0], this.#roster.lanes, this.#limits);
  }

  get isWorking(): boolean {
    return this.#roster.lanes.some(({ current }) => current);
  }

  /** The jobs that runners have, and that are still wanted. */
  get running(): SampleJob[] {
    return this.#roster.supervisors.flatMap(({ wantedJobs }) => wantedJobs);
  }

  add(job: SampleJob): void {
    this.queue.add(job);
    this.#askSoon();
  }

  /** How many jobs of this length keep all the runners busy. */
  countToFill(length: number): number {
    return countToFill(length, this.#roster.size, this.#limits, this.choice.batching);
  }

  /** Takes a job that nobody wants any more out of the queue, or tells the run that has it. */
  withdraw(job: SampleJob, reason: unknown): void {
    if (this.queue.remove(job)) return this.#askSoon();
    for (const supervisor of this.#roster.supervisors) supervisor.abortIfUnwanted(reason);
  }

  /** From now on, waits for no batch to fill. */
  hurry(): void {
    this.#limits = { ...this.#limits, maxWaitMs: 0 };
    this.#askSoon();
  }

  /** Stops waiting for the runs in progress, all of whose jobs have been withdrawn. */
  abandonAll(): void {
    for (const supervisor of this.#roster.supervisors) supervisor.abandon();
  }

  /** A round begins only after a turn, so that all the samples of one tick are planned together. */
  #askSoon(): void {
    if (this.queue.size === 0) {
      this.#plan = undefined;
      return this.#clearTimer();
    }
    this.#roster.askForDescriptions();
    if (this.#isAsking || !this.#roster.hasFreeLane) return;
    this.#isAsking = true;
    const needsTurn = !this.#plan;
    const ask = (): void => {
      this.#isAsking = false;
      this.#ask(needsTurn, performance.now());
    };
    const giveUp = (error: unknown): void => {
      this.#isAsking = false;
      this.#rejectWaiting(error);
    };
    if (needsTurn) this.#host.afterTurn(ask, giveUp);
    else this.#host.soon(ask, giveUp);
  }

  #rejectWaiting(error: unknown): void {
    for (const job of this.queue.oldest(Infinity)) job.reject(error);
  }

  #ask(mayBeginRound: boolean, now: number): void {
    const { queue, choice } = this;
    const { batching } = choice;
    const decision = decide({
      queue,
      plan: this.#plan,
      lanes: this.#roster.lanes,
      limits: this.#limits,
      batching,
      planner: planBatches,
      now,
    });
    switch (decision.action) {
      case 'rest':
        return;
      case 'gather':
        // The timer has the last word, as a test may fake it and not the clock.
        return this.#setTimer(decision.until, (due) => this.#ask(true, due));
      case 'stand by':
        return this.#setTimer(decision.until, () => this.#askSoon());
      case 'begin round':
        this.#plan = undefined;
        return mayBeginRound ? this.#beginRound(decision.jobs, now) : this.#askSoon();
      case 'run': {
        const { lane, batch, plan } = decision;
        choice.requireMark(batch[0].sample.layout, this.#roster.supervisorOf(lane).description);
        if (choice.batching !== batching) return this.#ask(mayBeginRound, now);
        this.#plan = plan;
        return this.#run(lane, batch);
      }
    }
  }

  #setTimer(until: number, task: (due: number) => void): void {
    if (this.#timer?.until === until) return;
    this.#clearTimer();
    const now = performance.now();
    const due = Math.min(until, now + LONGEST_TIMER_MS);
    const ring = (): void => {
      this.#timer = undefined;
      task(Math.max(due, performance.now()));
    };
    this.#timer = { until, cancel: this.#host.setTimer(ring, Math.max(Math.ceil(due - now), 0)) };
  }

  #clearTimer(): void {
    this.#timer?.cancel();
    this.#timer = undefined;
  }

  #beginRound(jobs: SampleJob[], now: number): void {
    this.#hooks.beforeRound(jobs);
    // Their lengths may have changed.
    for (const job of jobs) if (!job.isOver) this.queue.add(job);
    this.#plan = unplanned(jobs);
    for (const supervisor of this.#roster.supervisors) supervisor.beginRound();
    this.#ask(true, now);
  }

  #run(lane: Lane, batch: SampleJob[]): void {
    this.#clearTimer();
    for (const job of batch) this.queue.remove(job);
    this.#roster.supervisorOf(lane).run(batch, (end) => this.#end(lane, batch, end));
    this.#askSoon();
    this.#hooks.onProgress();
  }

  #end(lane: Lane, batch: SampleJob[], end: BatchEnd): void {
    if (end.kind === 'runner gone' && !this.#roster.retire(lane)) {
      for (const job of batch) job.reject(end.cause);
    }
    const unfinished = batch.filter((job) => !job.isOver);
    for (const job of unfinished) this.queue.add(job);
    if (unfinished.length > 0) this.#plan = withJobsBack(this.#plan, unfinished);
    this.#askSoon();
    this.#hooks.onProgress();
  }
}
