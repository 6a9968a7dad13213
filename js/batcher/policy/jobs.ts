// A request as the scheduler sees it, and planning which of them share a batch.
import type { ContextHold } from '../contexts.js';
import { planBatches } from '../../collate/plan-batches.js';

export interface Job {
  /** The padded size, which is what the planner goes by. */
  length: number;
  /** Only jobs of one group can share a batch. */
  group: string;
  readonly arrival: number;
  readonly isSettled: boolean;
  readonly context: ContextHold;
}

export interface Limits {
  maxBatchSize: number;
  maxTokens: number;
  callCost: number | 'auto';
  maxWaitMs: number;
  maxQueue: number;
}

/** Before any timing, a call is taken to cost an average sample, or at least this many elements. */
const SMALLEST_GUESS = 64;

export function countPadded(batch: Job[]): number {
  return batch.length * batch.reduce((most, job) => Math.max(most, job.length), 0);
}

export function meanLength(jobs: Job[]): number {
  return jobs.reduce((sum, job) => sum + job.length, 0) / jobs.length;
}

function split(jobs: Job[], { maxBatchSize, maxTokens }: Limits, knownCost?: number): number[][] {
  const lengths = jobs.map((job) => job.length);
  const callCost = knownCost ?? Math.max(meanLength(jobs), SMALLEST_GUESS);
  try {
    if (callCost >= 0) return planBatches(lengths, { maxBatchSize, maxTokens, callCost });
  } catch {
    // No memory to plan in. Each job alone still runs, or fails with an error of its own.
  }
  return lengths.map((_, i) => [i]);
}

/** The batches as a stack, with that of the oldest job on top. Each keeps the order of arrival. */
export function planJobs<J extends Job>(jobs: J[], limits: Limits, callCost?: number): J[][] {
  const groups = new Map<string, number[]>();
  jobs.forEach(({ group }, i) => {
    const members = groups.get(group);
    if (members) members.push(i);
    else groups.set(group, [i]);
  });
  return [...groups.values()]
    .flatMap((group) => {
      const members = group.map((i) => jobs[i]);
      return split(members, limits, callCost).map((batch) =>
        batch.map((i) => group[i]).sort((a, b) => a - b),
      );
    })
    .sort((a, b) => b[0] - a[0])
    .map((batch) => batch.map((i) => jobs[i]));
}
