// The batcher's policy: which waiting jobs run together, when, and on which lane. It changes nothing,
// and reads no clock. The driver asks it what to do, and does that.
//
// Work goes in rounds: the oldest jobs are planned, and the whole plan starts before anything newer.
// So no job starves, however badly it fits with the others.
import type { Batching, Job, JobQueue, Limits } from './jobs.js';
import { callCostOf, usableLanes, type Lane } from './lanes.js';
import { isOutdated, jobsOf, planJobs, type Batches, type Plan, type Planner } from './plan.js';
import { countShare, endOfStandBy } from './sharing.js';

export interface Situation<J extends Job> {
  queue: JobQueue<J>;
  /** What is left of the round, if one is under way. Some of its jobs may have left the queue. */
  plan: Plan<J> | undefined;
  lanes: readonly Lane[];
  limits: Limits;
  batching: Batching;
  planner: Planner;
  now: number;
}

export type Decision<J> =
  /** Nothing is to be done until a job comes or a lane is free. */
  | { action: 'rest' }
  /** The oldest job waits for others to fill its batch. */
  | { action: 'gather'; until: number }
  /** The free lane leaves the last jobs to a faster one. */
  | { action: 'stand by'; until: number }
  | { action: 'begin round'; jobs: J[] }
  | { action: 'run'; lane: Lane; batch: J[]; plan: Plan<J> | undefined };

/** Planning cannot pause, so a round takes about this many jobs at most. More save no padding. */
const JOBS_PER_ROUND = 4096;

/**
 * How many jobs of one length fill every lane, with a batch to spare for each but one. With fewer, a
 * free lane would take the queue for the end of the work, and split it with the others.
 */
export function countToFill(
  length: number,
  lanes: number,
  { maxBatchSize, maxTokens }: Limits,
  batching: Batching,
): number {
  const fitting = Math.max(Math.floor(maxTokens / length), 1);
  const batchSize = batching === 'alone' ? 1 : Math.min(maxBatchSize, fitting, JOBS_PER_ROUND);
  return batchSize * (2 * lanes - 1);
}

export function decide<J extends Job>(given: Situation<J>): Decision<J> {
  const situation = { ...given, lanes: usableLanes(given.lanes) };
  const { queue, plan, lanes, limits, batching, planner } = situation;
  const [lane] = lanes.filter(({ current }) => !current).sort((a, b) => b.rank - a.rank);
  if (!lane || queue.size === 0) return { action: 'rest' };

  let batches = plan?.batches;
  while (batches && !batches.first.some((job) => queue.has(job))) batches = batches.rest;
  if (!plan || !batches) return decideOnRound(situation, lane);

  const { basis } = plan;
  const terms = {
    batching,
    maxBatchSize: Math.min(limits.maxBatchSize, lane.maxBatchSize),
    maxTokens: limits.maxTokens,
    callCost: callCostOf(lane, lanes, limits),
  };
  if (basis && !isOutdated(basis, terms)) return takeBatch(situation, lane, { batches, basis });
  const jobs = jobsOf(plan).filter((job) => queue.has(job));
  jobs.sort((a, b) => a.arrival - b.arrival);
  return takeBatch(situation, lane, planJobs(jobs, terms, planner));
}

function decideOnRound<J extends Job>(
  { queue, limits, batching, now }: Situation<J>,
  lane: Lane,
): Decision<J> {
  const { maxBatchSize, maxQueue, maxTokens, maxWaitMs } = limits;
  const enough = batching === 'alone' ? 1 : Math.min(maxBatchSize, lane.maxBatchSize, maxQueue);
  const isFull = queue.size >= enough || queue.totalLength >= maxTokens;
  const until = queue.oldest(1)[0].arrival + maxWaitMs;
  if (!isFull && now < until) return { action: 'gather', until };
  const most = Math.max(maxBatchSize, JOBS_PER_ROUND - (JOBS_PER_ROUND % maxBatchSize));
  return { action: 'begin round', jobs: queue.oldest(most) };
}

/** Gives the lane the plan's next batch, or its part of it. */
function takeBatch<J extends Job>(
  { queue, lanes, limits, now }: Situation<J>,
  lane: Lane,
  { batches, basis }: Required<Plan<J>>,
): Decision<J> {
  let batch = batches.first.filter((job) => queue.has(job));
  let rest: Batches<J> | undefined = batches.rest;
  const keepFirst = (count: number): void => {
    rest = { first: batch.slice(count), rest };
    batch = batch.slice(0, count);
  };

  const offer = { own: lane, lanes, batch, work: queue.totalLength + queue.size, now };
  const until = endOfStandBy(offer);
  if (until !== undefined) return { action: 'stand by', until };
  const share = countShare(offer, callCostOf(lane, lanes, limits));
  const wasSplit = basis.wasSplit || share < batch.length;
  if (share < batch.length) keepFirst(share);
  if (batch.length > lane.maxBatchSize) keepFirst(lane.maxBatchSize);
  while (batch.length > 1 && lane.isTooLarge(batch)) keepFirst(Math.ceil(batch.length / 2));
  if (batch.length > 1 && lane.costs.wantsLoneRun) {
    const shortest = batch.reduce((best, job) => (job.length < best.length ? job : best));
    batch = [shortest, ...batch.filter((job) => job !== shortest)];
    keepFirst(1);
  }
  const later = { ...basis, wasSplit, batchesStarted: basis.batchesStarted + 1 };
  return { action: 'run', lane, batch, plan: rest && { batches: rest, basis: later } };
}
