// Whether two values of an output are the same but for rounding.
import { tensor } from '../../api/factories.js';
import { scope } from '../../api/scope.js';
import type { Tensor } from '../../api/tensor.js';
import type { DType, TensorRecord } from '../../base/dtypes.js';

/** The share of an output's largest magnitude that rounding may move it by. */
export const ROUNDING = 1e-3;
export const ROUNDING_OF_16_BITS = 2e-2;
/** Models mask with values from here down, which say nothing of how large the others are. */
const MASKING_VALUE = -1e4;
/** Records pass through linear memory in pieces of this many elements, so that it need not grow. */
const PIECE = 8192;

/** The greatest of `measure` over the same pieces of the records, or NaN if it gives any. */
function greatestOverPieces(
  records: TensorRecord[],
  dtype: DType,
  measure: (...pieces: Tensor[]) => Tensor,
): number {
  let greatest = 0;
  for (let start = 0; start < records[0].data.length; start += PIECE) {
    const measured = scope(() => {
      const pieces = records.map((record) => {
        const data = record.data.subarray(start, start + PIECE);
        return tensor({ data, shape: [data.length], dtype: record.dtype }).to(dtype);
      });
      return measure(...pieces)
        .amax()
        .item();
    });
    greatest = Math.max(greatest, Number(measured));
  }
  return greatest;
}

export function largestMagnitude(record: TensorRecord): number {
  return greatestOverPieces([record], 'float64', (x) =>
    x.abs().maskedFill_(x.isfinite().logicalAnd(x.gt(MASKING_VALUE)).logicalNot(), 0),
  );
}

/** The largest gap between the floats, over `scale`, or over the value itself where that is larger. */
export function relativeGap(one: TensorRecord, other: TensorRecord, scale: number): number {
  return greatestOverPieces([one, other], 'float64', (x, y) => {
    const areSame = x.eq(y).logicalOr(x.isnan().logicalAnd(y.isnan()));
    return x.sub(y).abs().div(x.abs().maximum(scale)).maskedFill_(areSame, 0);
  });
}

/** Whether the floats were computed in 16 bits. Whole numbers fit those too, and show nothing. */
export function have16Bits(records: TensorRecord[]): boolean {
  const holdsAny = (record: TensorRecord, test: (x: Tensor) => Tensor): boolean =>
    greatestOverPieces([record], 'float64', (x) => test(x).logicalAnd(x.isfinite())) > 0;
  return records.some(
    (record) =>
      record.dtype.endsWith('16') ||
      (holdsAny(record, (x) => x.ne(x.round())) &&
        !holdsAny(record, (x) => x.ne(x.to('float16').to('float64')))),
  );
}

/** For records of one dtype and shape that hold integers or bools. */
export function areEqualRecords(one: TensorRecord, other: TensorRecord): boolean {
  return greatestOverPieces([one, other], one.dtype, (x, y) => x.ne(y)) === 0;
}

/** For non-tensors, which may hold anything, themselves included. */
export function areSameValues(one: unknown, other: unknown, seen = new Set<unknown>()): boolean {
  if (Object.is(one, other)) return true;
  if (typeof one === 'number' && typeof other === 'number') {
    const areWhole = Number.isInteger(one) && Number.isInteger(other);
    return Math.abs(one - other) <= (areWhole ? 0 : ROUNDING * Math.abs(one));
  }
  if (typeof one !== 'object' || typeof other !== 'object' || !one || !other) return false;
  if (seen.has(one)) return true;
  seen.add(one);
  const [entries, otherEntries] = [one, other].map((object): [unknown, unknown][] =>
    object instanceof Map || object instanceof Set ? [...object.entries()] : Object.entries(object),
  );
  return (
    entries.length === otherEntries.length &&
    entries.every(([key, value], i) => {
      const [otherKey, otherValue] = otherEntries[i];
      return areSameValues(key, otherKey, seen) && areSameValues(value, otherValue, seen);
    })
  );
}
