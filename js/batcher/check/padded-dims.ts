// The dimensions in which the samples of one batch are padded.
import type { QueuedSample } from '../queue/samples.js';

/** One padded dimension of one field. The lists have an entry for each row of the batch. */
export interface PaddedDim {
  /** It is equal for that dimension of that field in any batch. */
  id: string;
  padsLeft: boolean;
  sizeInBatch: number;
  /** What each sample would be padded to in a batch of its own. */
  sizesAlone: number[];
  realSizes: number[];
}

export function paddedDimsOf(samples: readonly QueuedSample[]): PaddedDim[] {
  return samples[0].layout.parts.flatMap(({ field, padDims }, part) =>
    padDims.map(({ dim }, at) => {
      const own = samples.map(({ layout }) => layout.parts[part].padDims[at]);
      const sizesAlone = own.map(({ paddedSize }) => paddedSize);
      return {
        id: `${field.id} ${dim}`,
        padsLeft: field.settings.padsLeft,
        sizeInBatch: sizesAlone.reduce((most, size) => Math.max(most, size)),
        sizesAlone,
        realSizes: own.map(({ size }) => size),
      };
    }),
  );
}

/** The padding that a sample owes to the other samples, over its own length. */
export function paddingRatio({ sizeInBatch, sizesAlone }: PaddedDim, row: number): number {
  return (sizeInBatch - sizesAlone[row]) / Math.max(sizesAlone[row], 1);
}

/** Whether some sample is padded further than it would be alone. */
export function hasSharedPadding(dims: readonly PaddedDim[]): boolean {
  return dims.some(({ sizeInBatch, sizesAlone }) => sizesAlone.some((size) => size < sizeInBatch));
}

/** Whether an output's dimension, of these two sizes for one sample, is as long as `dim` both times. */
export function explains(dim: PaddedDim, row: number, inBatch: number, alone: number): boolean {
  return dim.sizeInBatch === inBatch && dim.sizesAlone[row] === alone;
}
