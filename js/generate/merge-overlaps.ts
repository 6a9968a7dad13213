// Joining the tokens that a model wrote for overlapping windows of one recording.
import { refuse } from '../base/errors.js';
import { readIdList } from './requests/ids.js';
import type { Prompt } from './types.js';

const op = 'mergeOverlaps';

/** What each token of overlap adds to a score, so that the longer of two equal matches wins. */
const BONUS_PER_TOKEN = 1e-4;

/**
 * Slides `right` back over `left`, and gives the place to cut each: the middle of the overlap in
 * which the greatest share of ids agree. Windows that overlap in a pause share no words, yet
 * a few ids agree by chance at some shift. So a match takes two ids, and a third of the overlap.
 */
function findCuts(left: number[], right: number[]): [number, number] {
  let best: [number, number] = [left.length, 0];
  let bestScore = 0;
  for (let shift = 1; shift < left.length + right.length; shift++) {
    // `right[at]` now lies on `left[at + offset]`.
    const offset = left.length - shift;
    const [start, end] = [Math.max(0, -offset), Math.min(right.length, shift)];
    let matches = 0;
    for (let at = start; at < end; at++) if (right[at] === left[at + offset]) matches++;
    const score = matches / shift + shift * BONUS_PER_TOKEN;
    if (matches < Math.max(2, shift / 3) || score <= bestScore) continue;
    const middle = Math.floor((start + end) / 2);
    best = [middle + offset, middle];
    bestScore = score;
  }
  return best;
}

/**
 * Joins the token lists of overlapping windows into one list, with each overlap once.
 *
 * Neighbours are joined in the middle of their best match, as Hugging Face's Whisper tokenizer
 * does. So a word that a window's edge has cut is taken from the window that heard it whole. Lists
 * are joined end to end unless two ids, and a third of the overlap, agree: Hugging Face has only the
 * first rule, and so drops words where windows overlap in a pause. Take any end tokens off the lists first.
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
