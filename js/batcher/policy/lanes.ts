// A lane is one of a batcher's runners as the policy sees it: its batch, and what its runs have shown.
import { CostModel } from './cost-model.js';
import { countPadded, type Job, type Limits } from './jobs.js';

/** A size that did not fit in memory is tried again after this many batches. */
const BATCHES_BEFORE_RETRY = 16;
/** How much of a lane's earlier runs counts toward its speed after each later one. */
const MEMORY_OF_SPEED = 0.75;
/** A run is overdue after this many times the slowest recent one, and never before this time. */
const PATIENCE = 3;
const LEAST_PATIENCE_MS = 250;
/** How much of the slowest run's time is remembered after each later run. */
const MEMORY_OF_SLOWEST = 0.9;

/** The padded elements, and one more for each job, since even an empty one takes time. */
export function workOf(batch: readonly Job[]): number {
  return countPadded(batch) + batch.length;
}

export class Lane {
  readonly costs = new CostModel();
  /** The batch in progress. */
  current: { batch: readonly Job[]; start: number } | undefined;
  /** False until a runner that is loading its model has described it. */
  isReady = true;
  /** Whether a run that was abandoned has not settled yet, and none has since. */
  isStuck = false;
  /** The model's own limit. */
  maxBatchSize = Infinity;
  /** The work done in a millisecond, or 0 until a run has been timed. */
  speed = 0;
  #runs = 0;
  #work = 0;
  #ms = 0;
  #slowestMs = 0;
  /** The padded size of a recent batch that did not fit in memory. */
  #tooLarge = 0;
  #batchesLeft = 0;

  /** The free lane that ranks highest gets the next batch. A new one must be tried to be known. */
  get rank(): number {
    return this.#runs < 2 ? Infinity : this.speed;
  }

  /** How long a run may take before it is thought to be stuck. */
  get patienceMs(): number {
    return Math.max(LEAST_PATIENCE_MS, PATIENCE * this.#slowestMs);
  }

  isTooLarge(batch: readonly Job[]): boolean {
    return this.#batchesLeft > 0 && countPadded(batch) >= this.#tooLarge;
  }

  recordTooLarge(batch: readonly Job[]): void {
    this.#tooLarge = countPadded(batch);
    this.#batchesLeft = BATCHES_BEFORE_RETRY;
  }

  /** Counts a run that gave no time, as one that fails does. */
  recordUntimed(): void {
    this.#batchesLeft--;
    this.#runs++;
  }

  recordTime(batch: readonly Job[], ms: number, { callCost }: Limits): void {
    this.recordUntimed();
    this.#slowestMs = Math.max(ms, MEMORY_OF_SLOWEST * this.#slowestMs);
    if (callCost === 'auto') this.costs.record(batch.length, countPadded(batch), ms);
    // The first run pays for loading and compiling.
    if (this.#runs === 1) return;
    this.#work = MEMORY_OF_SPEED * this.#work + workOf(batch);
    // Browsers round their clocks, to a millisecond at worst.
    this.#ms = MEMORY_OF_SPEED * this.#ms + (ms || 1);
    this.speed = this.#work / this.#ms;
  }
}

/** The lanes to count on. One that is stuck is used only for want of any other. */
export function usableLanes(lanes: readonly Lane[]): Lane[] {
  const ready = lanes.filter(({ isReady }) => isReady);
  const healthy = ready.filter(({ isStuck }) => !isStuck);
  return healthy.length > 0 ? healthy : ready;
}

/**
 * The cost in use for a lane: undefined until it is learned, negative where batching is a loss.
 * Runners are mostly alike, so one that has none yet takes another's.
 */
export function callCostOf(own: Lane, lanes: readonly Lane[], limits: Limits): number | undefined {
  if (limits.callCost !== 'auto') return limits.callCost;
  return [own, ...lanes].find(({ costs }) => costs.callCost !== undefined)?.costs.callCost;
}
