// Which waiting requests may take a seat now.
import type { Limits } from '../requests/options.js';
import type { Request } from '../requests/request.js';

/** The most steps that waiting requests are held back for, so that they start together. */
const GATHERING_STEPS = 16;

/** The first of `waiting` that fit. Order of arrival holds, so a long one is never passed over. */
export function thoseThatFit(
  waiting: Iterable<Request>,
  seated: Request[],
  places: number,
  { maxTokens }: Limits,
): Request[] {
  const admitted: Request[] = [];
  let longest = Math.max(0, ...seated.map((each) => each.greatestLength));
  for (const request of waiting) {
    const rows = seated.length + admitted.length + 1;
    longest = Math.max(longest, request.greatestLength);
    if (rows > places || rows * longest > maxTokens) break;
    admitted.push(request);
  }
  return admitted;
}

/**
 * Where only rows of equal length step together, each start costs a run of its own in every round.
 * So requests wait until half the places are free, or enough for all of them, and a third start
 * does not follow closely on the second.
 */
export function isTimeToStart(waitingCount: number, seated: Request[], places: number): boolean {
  if (places - seated.length < Math.min(waitingCount, places / 2)) return false;
  const answerLengths = new Set(seated.map(({ tokens }) => tokens.length));
  return answerLengths.size < 2 || Math.min(...answerLengths) >= GATHERING_STEPS;
}
