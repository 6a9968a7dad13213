// Sharing a short queue between several lanes, so that they finish together.
import { meanLength, type Job } from './jobs.js';
import { workOf, type Lane } from './lanes.js';

/** A lane is faster than another, and not just by chance, at this many times its speed. */
const CLEAR_LEAD = 1.5;
/** The speed of all lanes until one is timed. It is so low that no running batch seems to advance. */
const UNKNOWN_SPEED = 1e-9;

/** A free lane, and the batch that the plan has next. */
export interface Offer {
  own: Lane;
  lanes: readonly Lane[];
  batch: readonly Job[];
  /** The work of all the jobs that wait. */
  work: number;
  now: number;
}

/** When the lane should be free. That is in the past for a batch that is overdue. */
function expectedEnd({ current }: Lane, speed: number, now: number): number {
  return current ? current.start + workOf(current.batch) / speed : now;
}

/** A batch that is overdue is expected to be as late again, so nobody counts on it for long. */
function msUntilFree(lane: Lane, speed: number, now: number): number {
  return Math.abs(expectedEnd(lane, speed, now) - now);
}

/**
 * If a faster lane would end all the work before `own` ends one job, `own` stands by. This gives the
 * time at which the faster is so overdue that it no longer would.
 */
export function endOfStandBy({ own, lanes, batch, work, now }: Offer): number | undefined {
  if (own.speed === 0) return undefined;
  const faster = lanes.filter(({ speed }) => speed > CLEAR_LEAD * own.speed);
  const ends = faster.flatMap((other) => {
    const msToSpare = (meanLength(batch) + 1) / own.speed - work / other.speed;
    const endsSooner = msUntilFree(other, other.speed, now) < msToSpare;
    return endsSooner ? [expectedEnd(other, other.speed, now) + msToSpare] : [];
  });
  return ends.length > 0 ? Math.max(...ends) : undefined;
}

/** The part of the work that `own` should take, for all lanes to finish together. */
function shareOf({ own, lanes, work, now }: Offer): number {
  const fastest = Math.max(UNKNOWN_SPEED, ...lanes.map(({ speed }) => speed));
  const forecasts = lanes.map((lane) => {
    const speed = lane.speed || fastest;
    return { speed, ms: msUntilFree(lane, speed, now) };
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

/** How many jobs of the batch `own` should take, so that a short queue leaves no lane idle. */
export function countShare(offer: Offer, callCost: number | undefined): number {
  const { own, lanes, batch } = offer;
  if (lanes.length === 1) return batch.length;
  const workOfJob = meanLength(batch) + 1;
  const count = Math.max(1, Math.round(shareOf(offer) / workOfJob));
  // A lane that is busy would need one more call for the rest, which a small rest is not worth.
  const isRestSmall = (batch.length - count) * workOfJob <= (callCost ?? workOfJob);
  return isRestSmall && lanes.every((lane) => lane === own || lane.current) ? batch.length : count;
}
