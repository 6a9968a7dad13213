// The plan of a round: which of its jobs share a batch, and in what order the batches start.
import type { PlanOptions } from '../../collate/types.js';
import { areAlike } from './cost-model.js';
import { meanLength, type Batching, type Job } from './jobs.js';

/** A list that is never changed, so that a plan shares it with the plan before. */
export interface Batches<J> {
  readonly first: readonly J[];
  readonly rest: Batches<J> | undefined;
}

export interface Plan<J> {
  readonly batches: Batches<J>;
  /** What the batches were planned for. Without it, they are to be planned anew. */
  readonly basis?: Basis;
}

/** What the batches are planned for. */
export interface Terms {
  readonly batching: Batching;
  readonly maxBatchSize: number;
  readonly maxTokens: number;
  readonly callCost: number | undefined;
}

export interface Basis {
  readonly terms: Terms;
  readonly jobs: number;
  readonly batchesStarted: number;
  /** Whether a batch has been split between runners since, which leaves an odd rest. */
  readonly wasSplit: boolean;
}

/** The function `planBatches`, which is in the core. */
export type Planner = (lengths: number[], options: PlanOptions) => number[][];

/** Before any timing, a call is taken to cost an average sample, or at least this many elements. */
const SMALLEST_GUESS = 64;
/** Planning this many jobs again is cheap beside one batch. */
const REPLANNED_PER_BATCH = 1024;

/** A plan for these jobs, which are still to be split into batches. */
export function unplanned<J>(jobs: readonly J[]): Plan<J> {
  return { batches: { first: jobs, rest: undefined } };
}

/** The plan with jobs that must run again. Their old batch may no longer be allowed. */
export function withJobsBack<J>(plan: Plan<J> | undefined, jobs: readonly J[]): Plan<J> {
  return { batches: { first: jobs, rest: plan?.batches } };
}

export function jobsOf<J>(plan: Plan<J>): J[] {
  const batches: (readonly J[])[] = [];
  for (let at: Batches<J> | undefined = plan.batches; at; at = at.rest) batches.push(at.first);
  return batches.flat();
}

/** Whether the batches are no longer allowed, or others would be better and planning is cheap. */
export function isOutdated({ terms, jobs, batchesStarted, wasSplit }: Basis, now: Terms): boolean {
  if (terms.batching !== now.batching) return true;
  const isAffordable = (batchesStarted + 1) * REPLANNED_PER_BATCH >= jobs;
  const suitsRunner =
    terms.maxBatchSize === now.maxBatchSize && areAlike(terms.callCost, now.callCost);
  return isAffordable && (wasSplit || !suitsRunner);
}

function split(jobs: Job[], terms: Terms, planner: Planner): number[][] {
  const { batching, maxBatchSize, maxTokens } = terms;
  const lengths = jobs.map((job) => job.length);
  const callCost = terms.callCost ?? Math.max(meanLength(jobs), SMALLEST_GUESS);
  try {
    const mayShare = batching !== 'alone' && callCost >= 0 && jobs.length > 1;
    if (mayShare) return planner(lengths, { maxBatchSize, maxTokens, callCost });
  } catch {
    // No memory to plan in. Each job alone still runs, or fails with an error of its own.
  }
  return lengths.map((_, i) => [i]);
}

/** The batch of the oldest job comes first, and each batch keeps the order of arrival. */
export function planJobs<J extends Job>(
  jobs: J[],
  terms: Terms,
  planner: Planner,
): Required<Plan<J>> {
  const groups = new Map<string, number[]>();
  jobs.forEach((job, i) => {
    const group = terms.batching === 'padded' ? job.group : job.sizeGroup;
    const members = groups.get(group);
    if (members) members.push(i);
    else groups.set(group, [i]);
  });
  const placesByBatch = [...groups.values()].flatMap((group) => {
    const members = group.map((i) => jobs[i]);
    return split(members, terms, planner).map((batch) =>
      batch.map((i) => group[i]).sort((a, b) => a - b),
    );
  });
  let batches: Batches<J> | undefined;
  for (const places of placesByBatch.sort((a, b) => b[0] - a[0])) {
    batches = { first: places.map((i) => jobs[i]), rest: batches };
  }
  const basis = { terms, jobs: jobs.length, batchesStarted: 0, wasSplit: false };
  return { batches: batches as Batches<J>, basis };
}
