// Comparing one sample's outputs in a batch with those that it gives alone.
import type { TensorRecord } from '../../base/dtypes.js';
import { showList } from '../../base/errors.js';
import { isFloatRecord, isRecord, shapeOf } from '../queue/row-values.js';
import {
  areEqualRecords,
  areSameValues,
  largestMagnitude,
  relativeGap,
  ROUNDING,
} from './closeness.js';
import { cutValue, unpaddedEnd } from './cutting.js';
import { explains, type PaddedDim } from './padded-dims.js';

/** Two values of one output for one sample. The second is from a run alone. */
export interface Pair {
  value: unknown;
  alone: unknown;
  /** The output's real places in the batch's other rows. They are needed only where a gap is in doubt. */
  others: () => unknown[];
}

/** Labels are integers, bools and strings, in which a near tie can make a difference. */
export type Difference = 'none' | 'labels' | 'values';

function areClose({ value, alone, others }: Pair, roundingOfModel: () => number): boolean {
  const [one, other] = [value, alone] as TensorRecord[];
  const ownScale = largestMagnitude(other);
  if (relativeGap(one, other, ownScale) <= ROUNDING) return true;
  const scales = others().filter(isFloatRecord).map(largestMagnitude);
  const scale = scales.reduce((most, each) => Math.max(most, each), ownScale);
  return relativeGap(one, other, scale) <= roundingOfModel();
}

export function findDifference(pair: Pair, roundingOfModel: () => number): Difference {
  const { value, alone } = pair;
  if (!isRecord(value) || !isRecord(alone)) {
    if (isRecord(value) || isRecord(alone)) return 'values';
    return areSameValues(value, alone) ? 'none' : 'labels';
  }
  if (value.dtype !== alone.dtype || showList(value.shape) !== showList(alone.shape)) {
    return 'values';
  }
  if (isFloatRecord(value)) return areClose(pair, roundingOfModel) ? 'none' : 'values';
  return areEqualRecords(value, alone) ? 'none' : 'labels';
}

/**
 * The pair for an output that keeps its padding, which is not to be compared. `values` has the
 * output by row of the batch, and may lack it for other rows than `row`.
 */
export function pairOfOwnPlaces(
  values: unknown[],
  alone: unknown,
  dims: PaddedDim[],
  row: number,
): Pair {
  const [shape, shapeAlone] = [shapeOf(values[row]), shapeOf(alone)];
  const inputs = shape.map((size, dim) =>
    dims.find((input) => explains(input, row, size, shapeAlone[dim])),
  );
  // A dimension that follows no input one to one is cut to its size alone, which only `row` has shown.
  const unexplained = [...shape.keys()].filter(
    (dim) => !inputs[dim] && shape[dim] > shapeAlone[dim],
  );
  const realPlaces = (value: unknown, at: number): unknown =>
    cutValue(value, [
      ...inputs.flatMap((input, dim) =>
        input ? unpaddedEnd(dim, input, input.realSizes[at]) : [],
      ),
      ...unexplained.map((dim) => unpaddedEnd(dim, dims.at(0), shapeAlone[dim])),
    ]);
  return {
    value: realPlaces(values[row], row),
    alone: realPlaces(alone, row),
    others: () =>
      unexplained.length > 0 ? [] : values.map((value, at) => value && realPlaces(value, at)),
  };
}
