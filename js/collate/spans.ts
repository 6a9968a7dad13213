// Taking some spans out of a value that is still in JavaScript's memory. A long sample stays there,
// since linear memory would grow by its size for good, so its pieces move as whole runs.
import { ARRAY_TYPES, numelOf, type AnyArray } from '../base/dtypes.js';
import { elementsOf, type Value } from './values.js';

/** Some neighbouring places of one dimension. */
export interface Span {
  start: number;
  size: number;
}

/** By dimension, the spans to join, in order. A dimension that has none is taken whole. */
export type Selection = (Span[] | undefined)[];

/** Elements in row-major order. */
export interface Packed {
  data: AnyArray | unknown[];
  shape: number[];
}

/** One dimension of a box that is copied: where it starts on each side, and its size. */
export interface Move {
  from: number;
  to: number;
  size: number;
}

function copyRun(source: Packed['data'], target: Packed['data'], { from, to, size }: Move): void {
  if (Array.isArray(target)) for (let i = 0; i < size; i++) target[to + i] = source[from + i];
  else target.set((source as AnyArray).subarray(from, from + size), to);
}

/** Makes each dimension's moves. Dimensions past the last of `moves` are copied whole. */
export function copyBoxes(source: Packed, target: Packed, moves: (Move[] | undefined)[]): void {
  const last = moves.length - 1;
  const inner = numelOf(source.shape.slice(moves.length));
  function copyDimension(dim: number, sourceRow: number, targetRow: number): void {
    for (const move of moves[dim] ?? [{ from: 0, to: 0, size: source.shape[dim] }]) {
      const from = sourceRow * source.shape[dim] + move.from;
      const to = targetRow * target.shape[dim] + move.to;
      if (dim < last) {
        for (let i = 0; i < move.size; i++) copyDimension(dim + 1, from + i, to + i);
      } else {
        const run = { from: from * inner, to: to * inner, size: move.size * inner };
        copyRun(source.data, target.data, run);
      }
    }
  }
  copyDimension(0, 0, 0);
}

function totalSize(spans: Span[]): number {
  return spans.reduce((sum, { size }) => sum + size, 0);
}

export function selectedShape(shape: number[], selection: Selection): number[] {
  return shape.map((size, dim) => {
    const spans = selection[dim];
    return spans ? totalSize(spans) : size;
  });
}

function movesThatJoin(spans: Span[]): Move[] {
  return spans.map(({ start, size }, i) => ({
    from: start,
    to: totalSize(spans.slice(0, i)),
    size,
  }));
}

/** How many of the selected places lie before a position. */
function countBefore(spans: Span[], position: number): number {
  const before = ({ start, size }: Span): number => Math.min(Math.max(position - start, 0), size);
  return spans.reduce((sum, span) => sum + before(span), 0);
}

/** The result may share its elements with the value. The selection's last dimension has spans. */
export function select(op: string, value: Value, selection: Selection): Value {
  const whole = value.from === 'string' ? value : elementsOf(op, value);
  const shape = selectedShape(whole.shape, selection);
  const spans = selection[selection.length - 1] as Span[];
  const firstSegment = value.firstSegment && countBefore(spans, value.firstSegment);
  if (whole.from !== 'string' && selection.length === 1 && spans.length === 1) {
    const start = spans[0].start * numelOf(shape.slice(1));
    const data = whole.data.subarray(start, start + numelOf(shape)) as AnyArray;
    return { data, from: whole.from, dtype: whole.dtype, shape, firstSegment };
  }
  const Type = whole.from === 'string' ? Array : ARRAY_TYPES[whole.from];
  const piece = { ...whole, data: new Type(numelOf(shape)), shape, firstSegment } as Value;
  const moves = Array.from(selection, (each) => each && movesThatJoin(each));
  copyBoxes(whole, piece, moves);
  return piece;
}
