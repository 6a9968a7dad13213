// A lane is one of a batcher's runners, with what has been learned of it.
import type { ContextHold } from '../contexts.js';
import { CostModel } from './cost-model.js';
import { countPadded, meanLength, type Job } from './jobs.js';

/** The time that a batch took, or why there is none. One that is too large is left unsettled. */
export type Outcome = number | 'failed' | 'too large';

/** Takes batches through one runner. */
export interface LaneExecutor<J> {
  /** Settles the jobs, or throws what they all fail with. `round` is equal within one round. */
  execute(batch: J[], context: ContextHold, round: number): Promise<Outcome>;
  /** The batch in progress will never end, because its context has. */
  drop(): void;
}

/** A size that did not fit in memory is tried again after this many batches. */
const BATCHES_BEFORE_RETRY = 16;
/** How much of a lane's earlier runs counts toward its speed after each later one. */
const MEMORY_OF_SPEED = 0.75;
/** A lane is faster than another, and not just by chance, at this many times its speed. */
const CLEAR_LEAD = 1.5;
/** The speed of all lanes until one is timed. It is so low that no running batch seems to advance. */
const UNKNOWN_SPEED = 1e-9;

/** The padded elements, and one more for each job, since even an empty one takes time. */
function workOf(batch: Job[]): number {
  return countPadded(batch) + batch.length;
}

export class Lane<J extends Job> {
  readonly model = new CostModel();
  /** The batch in progress, and when it started. */
  batch: J[] | undefined;
  start = 0;
  /** The work done in a millisecond, or 0 until a run has been timed. */
  speed = 0;
  #runs = 0;
  #work = 0;
  #ms = 0;
  /** The padded size of a recent batch that did not fit in memory. */
  #tooLarge = 0;
  #batchesLeft = 0;

  constructor(readonly executor: LaneExecutor<J>) {}

  /** The free lane that ranks highest gets the next batch. A new one must be tried to be known. */
  get rank(): number {
    return this.#runs < 2 ? Infinity : this.speed;
  }

  /** A batch that is overdue is expected to be as late again, so nobody counts on it for long. */
  msUntilFree(speed = this.speed): number {
    return this.batch ? Math.abs(this.start + workOf(this.batch) / speed - performance.now()) : 0;
  }

  isTooLarge(batch: J[]): boolean {
    return this.#batchesLeft > 0 && countPadded(batch) >= this.#tooLarge;
  }

  record(batch: J[], outcome: Outcome, learnsCallCost: boolean): void {
    const elements = countPadded(batch);
    if (outcome === 'too large') {
      this.#tooLarge = elements;
      this.#batchesLeft = BATCHES_BEFORE_RETRY;
      return;
    }
    this.#batchesLeft--;
    this.#runs++;
    if (outcome === 'failed') return;
    if (learnsCallCost) this.model.record(batch.length, elements, outcome);
    // The first run pays for loading and compiling.
    if (this.#runs === 1) return;
    this.#work = MEMORY_OF_SPEED * this.#work + workOf(batch);
    // Browsers round their clocks, to a millisecond at worst.
    this.#ms = MEMORY_OF_SPEED * this.#ms + (outcome || 1);
    this.speed = this.#work / this.#ms;
  }
}

/** The part of `work` that the free lane `own` should take, for all lanes to finish together. */
function shareOf<J extends Job>(own: Lane<J>, lanes: Lane<J>[], work: number): number {
  const fastest = Math.max(UNKNOWN_SPEED, ...lanes.map(({ speed }) => speed));
  const forecasts = lanes.map((lane) => {
    const speed = lane.speed || fastest;
    return { speed, ms: lane.msUntilFree(speed) };
  });
  // Each lane joins in as it comes free, unless the work is done by then.
  let finishMs = Infinity;
  let jointSpeed = 0;
  for (const { speed, ms } of forecasts.sort((a, b) => a.ms - b.ms)) {
    work += speed * ms;
    jointSpeed += speed;
    finishMs = Math.min(finishMs, work / jointSpeed);
  }
  return finishMs * (own.speed || fastest);
}

/**
 * How many jobs of `batch` the free lane `own` should take, so that a short queue leaves no lane
 * idle. `work` is that of all the jobs that wait. It is 0 if a faster lane would end them all
 * before this one ends one.
 */
export function countShare<J extends Job>(
  own: Lane<J>,
  lanes: Lane<J>[],
  batch: J[],
  work: number,
  callCost: number | undefined,
): number {
  if (lanes.length === 1) return batch.length;
  const workOfJob = meanLength(batch) + 1;
  const endsSooner = (other: Lane<J>): boolean =>
    other.speed > CLEAR_LEAD * own.speed &&
    other.msUntilFree() + work / other.speed < workOfJob / own.speed;
  if (own.speed > 0 && lanes.some(endsSooner)) return 0;
  const count = Math.max(1, Math.round(shareOf(own, lanes, work) / workOfJob));
  // A lane that is busy would need one more call for the rest, which a small rest is not worth.
  const isRestSmall = (batch.length - count) * workOfJob <= (callCost ?? workOfJob);
  return isRestSmall && lanes.every((lane) => lane === own || lane.batch) ? batch.length : count;
}
