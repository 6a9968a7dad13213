// Finding out which outputs have a row for each sample, where the model does not say. One size may
// equal that of the batch by chance, so an output must follow the batch through two sizes.
import type { Fetched, Output } from './onnx-outputs.js';

export class RowEvidence {
  /** The batch sizes that each output in doubt has matched. One that has ever not is left out. */
  readonly #matched = new Map<Output, Set<number>>();
  readonly #isOnlyOutput: boolean;
  #mayTry = true;

  constructor(outputs: Output[]) {
    for (const output of outputs) if (!output.isBatched) this.#matched.set(output, new Set());
    this.#isOnlyOutput = outputs.length === 1;
  }

  /** The size of a trial batch that could settle the doubt, if a batch of `count` leaves any. */
  sizeOfTrial(count: number): number | undefined {
    // One sample's only output is that sample's own, whatever its shape means.
    if (!this.#mayTry || (count === 1 && this.#isOnlyOutput)) return undefined;
    for (const sizes of this.#matched.values()) {
      const isSettled = sizes.size > (sizes.has(count) ? 1 : 0);
      if (!isSettled) return count === 1 ? 2 : 1;
    }
    return undefined;
  }

  record(count: number, fetched: Fetched): void {
    for (const [output, sizes] of this.#matched) {
      if (fetched.get(output)?.dims[output.axis] !== count) this.#matched.delete(output);
      else if (sizes.size < 2) sizes.add(count);
    }
  }

  /** The model takes no other batch size, or no made-up values, so the sizes must decide. */
  stopTrying(): void {
    this.#mayTry = false;
  }

  hasRows(output: Output): boolean {
    return output.isBatched || this.#matched.has(output);
  }
}
