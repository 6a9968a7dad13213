// Sees one runner's batches to their end, when they fail, run short of memory or are aborted too.
import { isRunnerGone, type RunnerDescription } from '../../base/runners.js';
import { announceFreeMemory, waitForMemory } from '../../core/memory-waiters.js';
import type { Execution, Host, Outcome } from '../host.js';
import type { Limits } from '../policy/jobs.js';
import type { Lane } from '../policy/lanes.js';
import { FixedSizes } from '../queue/fixed-sizes.js';
import type { SampleJob } from '../queue/request.js';
import { BatchExecution, type Crew } from './execution.js';
import { holdingLanes, isHeldUp, isShortage, longestWaitMs, withHintOfWait } from './shortage.js';

/** The jobs of a batch that are not over by its end must run again. */
export type BatchEnd = { kind: 'ended' } | { kind: 'runner gone'; cause: Error };

export class Supervisor {
  description: RunnerDescription = {};
  #batch: SampleJob[] = [];
  #onEnd: ((end: BatchEnd) => void) | undefined;
  #execution: Execution | undefined;
  /** Ends the wait for an aborted run, or that for memory. */
  #stopWaiting: (() => void) | undefined;
  /** Samples that are held up one after another share one time limit, which counts from here. */
  #heldUpSince: number | undefined;
  #hasWaited = false;
  readonly #crew: Crew;
  readonly #lane: Lane;
  readonly #limits: Limits;
  readonly #host: Host;

  constructor(crew: Crew, lane: Lane, limits: Limits, host: Host) {
    this.#crew = crew;
    this.#lane = lane;
    this.#limits = limits;
    this.#host = host;
  }

  get wantedJobs(): SampleJob[] {
    return this.#batch.filter((job) => !job.isOver);
  }

  takeDescription(description: RunnerDescription): void {
    const { batchSize = Infinity, inputs = [] } = description;
    this.description = description;
    this.#lane.isReady = true;
    this.#lane.maxBatchSize = batchSize;
    const fixesSizes = inputs.some(({ fixedSizes }) => fixedSizes.some((size) => size));
    if (fixesSizes) this.#crew.fixedSizes = new FixedSizes(inputs);
  }

  beginRound(): void {
    if (!this.#lane.current) this.#heldUpSince = undefined;
  }

  run(batch: SampleJob[], onEnd: (end: BatchEnd) => void): void {
    this.#batch = batch;
    this.#onEnd = onEnd;
    this.#hasWaited = false;
    this.#lane.current = { batch, start: performance.now() };
    this.#attempt();
  }

  /** An aborted run gets some time to settle, since the next run would overlap it. */
  abortIfUnwanted(reason: unknown): void {
    if (this.#batch.length === 0 || !this.#batch.every((job) => job.isOver)) return;
    const execution = this.#execution;
    if (!execution) return this.#end();
    this.#stopWaiting ??= this.#host.setTimer(() => execution.abandon(), this.#lane.patienceMs);
    execution.abort(reason);
  }

  abandon(): void {
    this.#execution?.abandon();
  }

  #attempt(): void {
    holdingLanes.add(this.#lane);
    this.#execution = this.#host.launch(
      (onOutcome) => new BatchExecution(this.#crew, this.#batch, onOutcome),
      (outcome) => this.#takeOutcome(outcome),
    );
  }

  #takeOutcome(outcome: Outcome): void {
    this.#execution = undefined;
    this.#endWait();
    holdingLanes.delete(this.#lane);
    if (outcome.kind === 'failed' && isShortage(outcome.error)) {
      return this.#takeShortage(outcome.error);
    }
    if (outcome.kind === 'done') this.#lane.recordTime(this.#batch, outcome.ms, this.#limits);
    else this.#lane.recordUntimed();
    if (this.#hasWaited) this.#heldUpSince = undefined;
    if (outcome.kind !== 'failed') return this.#end();
    const { error } = outcome;
    if (isRunnerGone(error)) this.#end({ kind: 'runner gone', cause: error.cause });
    else this.#fail(error);
  }

  /** A batch is split, and a single sample waits if the memory may come free. */
  #takeShortage(error: unknown): void {
    if (this.#batch.length > 1) {
      this.#lane.recordTooLarge(this.#batch);
      return this.#end();
    }
    if (!isHeldUp(error) || this.#batch[0].isOver) return this.#fail(error);
    this.#heldUpSince ??= performance.now();
    const since = this.#heldUpSince;
    const giveUp = (waitedMs: number): void => {
      this.#heldUpSince = performance.now() - waitedMs;
      this.#fail(withHintOfWait(error, waitedMs));
    };
    const limitMs = longestWaitMs();
    const msLeft = since + limitMs - performance.now();
    if (msLeft <= 0) return giveUp(limitMs);

    const stopTimer = this.#host.setTimer(() => giveUp(limitMs), msLeft);
    const stopListening = waitForMemory(() => this.#tryAgain());
    this.#stopWaiting = () => {
      stopTimer();
      stopListening();
    };
  }

  #tryAgain(): void {
    const batch = this.#batch;
    this.#endWait();
    this.#hasWaited = true;
    // The sample may be aborted meanwhile, and the runner be given another batch.
    const ifStillDue = (task: (error?: unknown) => void) => (error?: unknown) => {
      if (this.#batch === batch) task(error);
    };
    this.#host.soon(
      ifStillDue(() => this.#attempt()),
      ifStillDue((error) => this.#fail(error)),
    );
  }

  #endWait(): void {
    this.#stopWaiting?.();
    this.#stopWaiting = undefined;
  }

  #fail(error: unknown): void {
    const batch = this.#batch;
    // Rejecting the jobs must not look like their callers' abort.
    this.#batch = [];
    for (const job of batch) job.reject(error);
    this.#end();
  }

  #end(end: BatchEnd = { kind: 'ended' }): void {
    this.#endWait();
    this.#batch = [];
    const free = (): void => {
      this.#lane.current = undefined;
      this.#onEnd?.(end);
    };
    // Those who wait for memory get to try before this runner's next batch takes its place.
    if (announceFreeMemory()) this.#host.afterTurn(free, free);
    else free();
  }
}
