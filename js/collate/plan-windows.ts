// Cutting a long sample into windows that overlap.
import { readInt, readInts, readOptions } from '../base/arguments.js';
import { fail, refuse } from '../base/errors.js';
import type { WindowOptions, WindowRange } from './types.js';

/** A list of more ranges than this would take more memory than most samples do. */
export const MOST_WINDOWS = 2 ** 22;

/** How one dimension is cut. */
export interface Cutting {
  length: number;
  overlap: number;
  keep: readonly [atStart: number, atEnd: number];
}

export function readSize(op: string, what: string, value: unknown, least: number): number {
  const size = readInt(op, what, value);
  return size >= least ? size : refuse(op, what, `${least} or more`, value);
}

export function readKeep(op: string, value: unknown = [0, 0]): [number, number] {
  const counts = Array.isArray(value) ? readInts(op, 'keep', value) : [];
  if (counts.length !== 2) refuse(op, 'keep', 'two counts, as in [1, 1]', value);
  return [readSize(op, 'keep[0]', counts[0], 0), readSize(op, 'keep[1]', counts[1], 0)];
}

/** How far each window starts after the one before it. */
export function stepOf(op: string, { length, overlap, keep }: Cutting): number {
  const room = length - keep[0] - keep[1];
  if (room < 1) {
    fail(
      op,
      'ARGUMENT',
      `keep takes ${keep[0] + keep[1]} elements, which fills a length of ${length}`,
    );
  }
  if (overlap >= room) {
    const places = room < length ? `the ${room} places that keep leaves` : `the length, ${length}`;
    fail(op, 'ARGUMENT', `an overlap of ${overlap} leaves no room; it must be less than ${places}`);
  }
  return room - overlap;
}

/** One dimension of one sample, with the number of its windows. */
export interface Axis extends Cutting {
  size: number;
  count: number;
}

export function axisOf(op: string, size: number, cutting: Cutting): Axis {
  const { length, overlap, keep } = cutting;
  const kept = keep[0] + keep[1];
  if (kept > size)
    fail(op, 'SHAPE', `keep takes ${kept} elements, but the sample has only ${size}`);
  const count = size <= length ? 1 : Math.ceil((size - kept - overlap) / stepOf(op, cutting));
  if (count > MOST_WINDOWS) fail(op, 'LIMIT', `${count} windows are past the limit of 2^22`);
  return { length, overlap, keep, size, count };
}

export function rangeAt({ length, overlap, keep, size }: Axis, place: number): WindowRange {
  const room = length - keep[0] - keep[1];
  const start = keep[0] + place * (room - overlap);
  return { start, end: Math.min(start + room, size - keep[1]) };
}

/**
 * Cuts a sample of `size` elements into windows that a model can take, and gives their ranges in the
 * sample's own positions. Only the last window may be shorter than the others, and a sample that fits
 * gives one. These are the windows of a Hugging Face tokenizer whose `stride` is `overlap`.
 *
 * To have a batcher cut, run and merge them, use its option `windows`.
 *
 * @example
 * const windows = planWindows(10, { length: 6, overlap: 1, keep: [1, 1] });
 * console.log(windows); // [{ start: 1, end: 5 }, { start: 4, end: 8 }, { start: 7, end: 9 }]
 */
export function planWindows(size: number, options: WindowOptions): WindowRange[] {
  const op = 'planWindows';
  const { length, overlap = 0, keep } = readOptions(op, options, ['length', 'overlap', 'keep']);
  const cutting = {
    length: readSize(op, 'length', length, 1),
    overlap: readSize(op, 'overlap', overlap, 0),
    keep: readKeep(op, keep),
  };
  stepOf(op, cutting);
  const axis = axisOf(op, readSize(op, 'the size', size, 0), cutting);
  return Array.from({ length: axis.count }, (_, place) => rangeAt(axis, place));
}
