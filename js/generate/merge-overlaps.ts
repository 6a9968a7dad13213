// Joining the tokens that a model wrote for overlapping windows of one recording.
import { refuse } from '../base/errors.js';
import { readIdList } from './requests/ids.js';
import type { Prompt } from './types.js';

const op = 'mergeOverlaps';

/**
 * What a step of an alignment adds to its score. Windows that overlap in a pause share no words, yet
 * a few ids agree by chance. With these, a score is above 0 only if over a third of the ids agree.
 */
const POINTS = { equal: 2, unequal: -1, unpaired: -2 };

/** What each step adds to an alignment's share of equal ids, so that the longer of two equals wins. */
const BONUS_PER_STEP = 1e-4;

/** A place in each of two lists. */
type Places = [inLeft: number, inRight: number];

/** A way to lay the start of one list over the end of another, in which an id may have no partner. */
interface Alignment {
  score: number;
  steps: number;
  matches: number;
  lastPair?: Pair;
}

interface Pair {
  places: Places;
  before?: Pair;
}

const EMPTY: Alignment = { score: 0, steps: 0, matches: 0 };

function withUnpaired({ score, steps, matches, lastPair }: Alignment): Alignment {
  return { score: score + POINTS.unpaired, steps: steps + 1, matches, lastPair };
}

function withPair(alignment: Alignment, places: Places, isEqual: boolean): Alignment {
  return {
    score: alignment.score + (isEqual ? POINTS.equal : POINTS.unequal),
    steps: alignment.steps + 1,
    matches: alignment.matches + Number(isEqual),
    lastPair: { places, before: alignment.lastPair },
  };
}

/** For each `n`, the best alignment of the first `n` ids of `right` with any end of `left`. */
function alignmentsOf(left: number[], right: number[]): Alignment[] {
  let row = [EMPTY];
  for (const at of right.keys()) row.push(withUnpaired(row[at]));
  for (const [inLeft, id] of left.entries()) {
    const next = [EMPTY];
    for (let inRight = 0; inRight < right.length; inRight++) {
      const paired = withPair(row[inRight], [inLeft, inRight], id === right[inRight]);
      const other = row[inRight + 1].score > next[inRight].score ? row[inRight + 1] : next[inRight];
      next.push(other.score + POINTS.unpaired > paired.score ? withUnpaired(other) : paired);
    }
    row = next;
  }
  return row;
}

/** A way to join two lists: where to cut each, and how many ids agree in how many steps. */
interface Join {
  cuts: Places;
  matches: number;
  steps: number;
}

const meritOf = ({ matches, steps }: Alignment | Join) => matches / steps + steps * BONUS_PER_STEP;

/** The first of those in which the greatest share agrees. One equal id is too likely to be chance. */
function bestOf<T extends Alignment | Join>(candidates: T[]): T | undefined {
  const likely = candidates.filter(({ matches }) => matches > 1);
  if (likely.length === 0) return undefined;
  return likely.reduce((a, b) => (meritOf(b) > meritOf(a) ? b : a));
}

/** Hugging Face's join, which slides `right` back over `left`, unless it may be chance. */
function joinBySliding(left: number[], right: number[]): Join | undefined {
  const joins: (Join & { pairs: number })[] = [];
  for (let steps = 1; steps < left.length + right.length; steps++) {
    const [inLeft, inRight] = [Math.max(0, left.length - steps), Math.max(0, steps - left.length)];
    const pairs = Math.min(left.length - inLeft, right.length - inRight);
    let matches = 0;
    for (let at = 0; at < pairs; at++) if (left[inLeft + at] === right[inRight + at]) matches++;
    const half = Math.floor(pairs / 2);
    joins.push({ cuts: [inLeft + half, inRight + half], matches, steps, pairs });
  }
  const best = bestOf(joins);
  // There are fewer pairs than steps where one list lies inside the other. A short list fits
  // somewhere in a long one by chance, so more of it must agree.
  const isReal = best && (best.matches > best.steps / 3 || best.matches > (2 * best.pairs) / 3);
  return isReal ? best : undefined;
}

/** The join at the middle pair of the best alignment. */
function joinWithSkips(left: number[], right: number[]): Join | undefined {
  const best = bestOf(alignmentsOf(left, right).filter(({ score }) => score > 0));
  if (!best) return undefined;
  const pairs: Places[] = [];
  for (let pair = best.lastPair; pair; pair = pair.before) pairs.push(pair.places);
  const cuts = pairs.reverse()[Math.floor(pairs.length / 2)];
  return { cuts, matches: best.matches, steps: best.steps };
}

function findCuts(left: number[], right: number[]): Places {
  const sliding = joinBySliding(left, right);
  const skipping = joinWithSkips(left, right);
  if (!sliding || !skipping) return (sliding ?? skipping)?.cuts ?? [left.length, 0];
  // A skip often gains one equal id by chance.
  const skipsHelp = skipping.matches > sliding.matches + 1 && meritOf(skipping) > meritOf(sliding);
  return skipsHelp ? skipping.cuts : sliding.cuts;
}

/**
 * Joins the token lists of overlapping windows into one list, with each overlap once.
 *
 * Neighbours are joined in the middle of their best match, as Hugging Face's Whisper tokenizer
 * does. So a word that a window's edge has cut is taken from the window that heard it whole. Take
 * any end tokens off the lists first.
 *
 * Two rules differ from Hugging Face's. A match skips ids where that makes at least two more agree,
 * since two windows often spell a word with unequal numbers of them. And lists are joined end to
 * end unless over a third of the overlap agrees, or over two thirds of a list that lies inside the
 * other, so that a chance match drops no words where windows overlap in a pause.
 *
 * @example
 * import { mergeOverlaps } from 'tensordict-wasm/generate';
 *
 * const windows = [
 *   [1, 2, 3, 4, 5, 6, 99],
 *   [98, 4, 5, 6, 7, 8, 9],
 * ];
 * console.log(mergeOverlaps(windows).join(' ')); // 1 2 3 4 5 6 7 8 9
 */
export function mergeOverlaps(lists: readonly Prompt[]): number[] {
  if (!Array.isArray(lists)) refuse(op, 'the lists', 'an array of lists of ids', lists);
  const parts: number[][] = [];
  let left: number[] = [];
  for (const [at, list] of lists.entries()) {
    const right = readIdList(op, `lists[${at}]`, list);
    const [leftCut, rightCut] = findCuts(left, right);
    parts.push(left.slice(0, leftCut));
    left = right.slice(rightCut);
  }
  return [...parts, left].flat();
}
