// Putting one output of all a sample's windows together, as if the model had read the sample whole.
import { ARRAY_TYPES, numelOf, type DType } from '../../base/dtypes.js';
import { fail, showList } from '../../base/errors.js';
import { copyBoxes, type Move, type Packed } from '../../collate/spans.js';
import type { Layout } from '../queue/layout.js';
import { isRecord, shapeOf } from '../queue/row-values.js';
import { followedDims, type Rule } from '../run/trim.js';
import { Seams } from './seams.js';
import type { Tiling } from './tiling.js';

const op = 'windows';

const sameLength = (size: number): number => size;

/** Without a dtype, its elements are those of nested lists. */
interface Output extends Packed {
  dtype?: DType;
}

/** Lists are opened only `rank` deep, since each of their elements may be a list too. */
function toOutput(value: unknown, rank: number): Output {
  if (isRecord(value)) return value as Output;
  return { data: (value as unknown[]).flat(rank - 1), shape: shapeOf(value).slice(0, rank) };
}

function toLists(data: unknown[], [size, ...inner]: number[]): unknown[] {
  if (inner.length === 0) return data;
  const step = numelOf(inner);
  const rowAt = (row: number): unknown[] =>
    toLists(data.slice(row * step, (row + 1) * step), inner);
  return Array.from({ length: size }, (_, row) => rowAt(row));
}

/** The output's dimension for each axis of the tiling. */
function dimsByAxis(rule: Rule, layout: Layout, tiling: Tiling, shape: number[]): number[] {
  const { part, dims } = followedDims(op, rule, layout, shape);
  const { at, field, padDims } = layout.parts[part];
  const inputDims = tiling.dimsByField[at];
  if (!inputDims) {
    fail(op, 'ARGUMENT', `it follows '${field.name}', which is not cut; give trim another like`);
  }
  if (dims.length !== padDims.length) {
    fail(op, 'ARGUMENT', 'to stitch it, trim must give just one dim for each padDim');
  }
  if (tiling.count === 1) return dims;
  return inputDims.map((inputDim) => dims[padDims.findIndex(({ dim }) => dim === inputDim)]);
}

export class Stitch {
  #whole: Output | undefined;
  #dims: number[] = [];
  readonly #seams: Seams[];
  readonly #tiling: Tiling;
  readonly #rule: Rule;

  constructor(tiling: Tiling, rule: Rule) {
    this.#tiling = tiling;
    this.#rule = rule;
    this.#seams = tiling.axes.map((axis) => new Seams(axis, rule.length ?? sameLength));
  }

  add(window: number, value: unknown, layout: Layout): void {
    if (!this.#whole) this.#dims = dimsByAxis(this.#rule, layout, this.#tiling, shapeOf(value));
    const piece = toOutput(value, Math.max(...this.#dims) + 1);
    const moves: (Move[] | undefined)[] = [];
    const shape = [...piece.shape];
    this.#tiling.placesOf(window).forEach((place, axis) => {
      const dim = this.#dims[axis];
      moves[dim] = [this.#seams[axis].moveOf(place, piece.shape[dim])];
      shape[dim] = this.#seams[axis].size;
    });
    if (this.#tiling.count === 1) this.#whole = piece;
    else copyBoxes(piece, this.#wholeOf(shape, piece.dtype), moves);
  }

  result(): unknown {
    const whole = this.#whole as Output;
    return whole.dtype ? whole : toLists(whole.data as unknown[], whole.shape);
  }

  /** The first window makes the result, and the others must agree with it. */
  #wholeOf(shape: number[], dtype: DType | undefined): Output {
    const Type = dtype ? ARRAY_TYPES[dtype] : Array;
    const whole = (this.#whole ??= { data: new Type(numelOf(shape)), shape, dtype });
    if (dtype === whole.dtype && shape.every((size, dim) => size === whole.shape[dim]))
      return whole;
    const [one, other] = [whole, { shape, dtype }].map(
      (it) => (it.dtype ?? '') + showList(it.shape),
    );
    return fail(op, 'SHAPE', `one window would stitch to ${one}, and another to ${other}`);
  }
}
