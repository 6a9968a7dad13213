// Noticing an output whose size follows the padded length, but not one to one, as a strided model's
// does. A test can miss that, since a little padding often leaves such a size as it is.
import { isRecord, valuesOf } from '../queue/row-values.js';
import type { PaddedDim } from './padded-dims.js';

/** Samples may bring new groups for ever. */
const MOST_SIZES = 4096;

export class ShapeWatch {
  /** The first size seen of each dimension of each output, for the samples of each group. */
  readonly #sizes = new Map<string, number>();

  /** Takes a batch's first row, and gives the outputs that have an unexplained new size in it. */
  findChanging(group: string, firstRow: object, dims: PaddedDim[]): string[] {
    const inputSizes = dims.flatMap((dim) => [
      dim.sizeInBatch,
      dim.sizesAlone[0],
      dim.realSizes[0],
    ]);
    if (this.#sizes.size > MOST_SIZES) this.#sizes.clear();
    const changing: string[] = [];
    for (const [name, { value }] of valuesOf(firstRow)) {
      if (!isRecord(value)) continue;
      value.shape.forEach((size, dim) => {
        if (inputSizes.includes(size)) return;
        const key = `${group} ${dim} ${name}`;
        if (!this.#sizes.has(key)) this.#sizes.set(key, size);
        if (this.#sizes.get(key) !== size) changing.push(name);
      });
    }
    return changing;
  }
}
