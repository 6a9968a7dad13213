// Which part of each window's output goes where in the stitched one, along one dimension.
import { fail } from '../../base/errors.js';
import { rangeAt, stepOf, type Axis } from '../../collate/plan-windows.js';
import type { Move } from '../../collate/spans.js';

const op = 'windows';

/** An output's size for an input's. */
export type LengthMap = (size: number) => number;

/** The steps that have been seen to suit each map. There are at most as many as a window is long. */
const goodSteps = new WeakMap<LengthMap, Set<number>>();

/**
 * How far the outputs move when the input moves by `step`. It must be as far wherever they start, or
 * the outputs of one window would fall between those of the next.
 */
function shiftOf(lengthOf: LengthMap, { length, overlap }: Axis, step: number): number {
  const shiftAt = (size: number): number => lengthOf(size + step) - lengthOf(size);
  const shift = shiftAt(length);
  const known = goodSteps.get(lengthOf) ?? new Set();
  if (known.has(step)) return shift;
  for (let size = length + 1; size <= 2 * length; size++) {
    if (shiftAt(size) === shift) continue;
    const cause = `with an overlap of ${overlap}, the windows are ${step} apart`;
    fail(op, 'ARGUMENT', `${cause}, which is no multiple of the model's stride; change overlap`);
  }
  goodSteps.set(lengthOf, known.add(step));
  return shift;
}

export class Seams {
  /** The size of the stitched output. */
  readonly size: number;
  readonly #shift: number = 0;
  /** The size of a full window's output. */
  readonly #windowSize: number = 0;
  readonly #axis: Axis;
  readonly #lengthOf: LengthMap;

  constructor(axis: Axis, lengthOf: LengthMap) {
    this.#axis = axis;
    this.#lengthOf = lengthOf;
    this.size = lengthOf(axis.size);
    if (axis.count === 1) return;
    this.#shift = shiftOf(lengthOf, axis, stepOf(op, axis));
    this.#windowSize = lengthOf(axis.length);
    if (this.#shift > this.#windowSize) {
      const cause = `with an overlap of ${axis.overlap}, some outputs lie between two windows`;
      fail(op, 'ARGUMENT', `${cause}; make overlap larger`);
    }
  }

  /** What is taken of the window at `place`, whose output has `size` elements. */
  moveOf(place: number, size: number): Move {
    const { keep } = this.#axis;
    const { start, end } = rangeAt(this.#axis, place);
    const expected = this.#lengthOf(keep[0] + end - start + keep[1]);
    const to = this.#seamBefore(place);
    const move = { from: to - place * this.#shift, to, size: this.#seamBefore(place + 1) - to };
    if (size === expected && move.size >= 0 && move.from + move.size <= size) return move;
    const cause = `to stitch it, a window must give ${expected} elements, and one gave ${size}`;
    return fail(
      op,
      'SHAPE',
      `${cause}; windows.length must be within collate's length and maxLength`,
    );
  }

  /** The first output that comes from the window at `place`. */
  #seamBefore(place: number): number {
    const { count, overlap } = this.#axis;
    if (place === 0) return 0;
    if (place === count) return this.size;
    const middle = this.#lengthOf(rangeAt(this.#axis, place).start + Math.floor(overlap / 2));
    // A model that shortens its input may have no output there in one of the two windows.
    const [earliest, latest] = [place * this.#shift, (place - 1) * this.#shift + this.#windowSize];
    return Math.min(Math.max(middle, earliest), latest);
  }
}
