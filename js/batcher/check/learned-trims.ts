// Outputs that tests have shown to be longer in a batch by just its padding, such as the sigmoid of
// an output that its runner trims. They are cut to the size that they have alone.
import { setOwn } from '../../nodes/read.js';
import { shapeOf, valuesOf } from '../queue/row-values.js';
import { cutValue, unpaddedEnd } from './cutting.js';
import { explains, type PaddedDim } from './padded-dims.js';

/** For each of an output's dimensions that has padding, the ids of those that it may be following. */
type Followed = Map<number, string[]>;

export class LearnedTrims {
  readonly #byOutput = new Map<string, Followed>();

  /** Takes in one sample's value of an output, as it came in a batch and as it came alone. */
  learn(name: string, inBatch: unknown, alone: unknown, dims: PaddedDim[], row: number): void {
    const [shape, shapeAlone] = [shapeOf(inBatch), shapeOf(alone)];
    const followed = this.#byOutput.get(name) ?? new Map<number, string[]>();
    shape.forEach((size, dim) => {
      if (size === shapeAlone[dim] && !followed.has(dim)) return;
      const ids = dims
        .filter((input) => explains(input, row, size, shapeAlone[dim]))
        .map(({ id }) => id);
      followed.set(dim, followed.get(dim)?.filter((id) => ids.includes(id)) ?? ids);
      this.#byOutput.set(name, followed);
    });
  }

  /** The outputs that have followed an input and now do not, as one that is capped at some size. */
  findStrays(row: object, dims: PaddedDim[]): string[] {
    if (this.#byOutput.size === 0) return [];
    return [...valuesOf(row)].flatMap(([name, { value }]) => {
      const followed = [...(this.#byOutput.get(name)?.values() ?? [])];
      const expected = followed.filter((ids) => dims.some(({ id }) => ids.includes(id)));
      return this.#inputsOf(name, value, dims).length < expected.length ? name : [];
    });
  }

  /** A row that would be cut differently by the inputs that one output may be following. */
  rowInDoubt(rows: object[], dims: PaddedDim[]): number | undefined {
    if (this.#byOutput.size === 0) return undefined;
    for (const [name, { value }] of valuesOf(rows[0])) {
      for (const [, [first, ...others]] of this.#inputsOf(name, value, dims)) {
        const differs = (size: number, row: number): boolean =>
          others.some(({ sizesAlone }) => sizesAlone[row] !== size);
        const row = first.sizesAlone.findIndex(differs);
        if (row >= 0) return row;
      }
    }
    return undefined;
  }

  cut(name: string, value: unknown, dims: PaddedDim[], row: number): unknown {
    const windows = this.#inputsOf(name, value, dims)
      .filter(([, [input]]) => input.sizesAlone[row] < input.sizeInBatch)
      .map(([dim, [input]]) => unpaddedEnd(dim, input, input.sizesAlone[row]));
    return cutValue(value, windows);
  }

  cutInPlace(rows: object[], dims: PaddedDim[]): void {
    if (this.#byOutput.size === 0) return;
    rows.forEach((each, row) => {
      for (const [name, { value, parent, key }] of valuesOf(each)) {
        if (this.#byOutput.has(name)) setOwn(parent, key, this.cut(name, value, dims, row));
      }
    });
  }

  /** The output's dimensions that have padding here, each with the inputs that it may be following. */
  #inputsOf(name: string, value: unknown, dims: PaddedDim[]): [number, PaddedDim[]][] {
    const shape = shapeOf(value);
    return [...(this.#byOutput.get(name) ?? [])].flatMap(([dim, ids]): [number, PaddedDim[]][] => {
      const inputs = dims.filter(
        (each) => ids.includes(each.id) && each.sizeInBatch === shape[dim],
      );
      return inputs.length > 0 ? [[dim, inputs]] : [];
    });
  }
}
