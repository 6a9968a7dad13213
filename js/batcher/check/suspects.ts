// Which samples of a batch are the likeliest to be changed by the others.
import { scope } from '../../api/scope.js';
import { Tensor } from '../../api/tensor.js';
import type { TensorDict } from '../../api/tensordict.js';
import { hasSharedPadding, paddingRatio, type PaddedDim } from './padded-dims.js';
import type { Outline } from './schedule.js';

/** The rows from the highest score down. Of equals the later comes first, as more rows precede it. */
function rowsByScore(scores: number[]): number[] {
  return [...scores.keys()].sort((a, b) => scores[b] - scores[a] || b - a);
}

/** For each row, the sum over the tensors of their largest magnitudes. */
function magnitudesOf(batch: TensorDict): number[] {
  const sums = new Array<number>(batch.batchSize[0]).fill(0);
  for (const key of batch.keys({ nested: true, leavesOnly: true })) {
    const leaf: unknown = batch.get(key);
    if (!(leaf instanceof Tensor) || leaf.numel === 0) continue;
    const rows = (leaf as Tensor).reshape([sums.length, -1]);
    const ends = [rows.amax(1), rows.amin(1)].map((end) => end.to('float64').abs());
    const largest = ends[0].maximum(ends[1]).toTypedArray();
    sums.forEach((sum, row) => (sums[row] = sum + (Number(largest[row]) || 0)));
  }
  return sums;
}

function areAlike(batch: TensorDict): boolean {
  const others = batch.batchSize[0] - 1;
  return batch.narrow(0, 0, others).equals(batch.narrow(0, 1, others));
}

/** Padding sways the most padded sample most. With none, a shared scale sways the smallest values. */
function scoresOf(batch: TensorDict, dims: readonly PaddedDim[]): number[] {
  if (hasSharedPadding(dims)) {
    const ratioOf = (row: number): number => Math.max(...dims.map((dim) => paddingRatio(dim, row)));
    return dims[0].sizesAlone.map((_, row) => ratioOf(row));
  }
  return scope(() => (areAlike(batch) ? [] : magnitudesOf(batch).map((magnitude) => -magnitude)));
}

/** The rows to test, the best first, or none if the samples are all alike. */
export function rankSuspects(batch: TensorDict, { dims, isBlank }: Outline): number[] {
  return rowsByScore(scoresOf(batch, dims).map((score, row) => (isBlank(row) ? -Infinity : score)));
}
