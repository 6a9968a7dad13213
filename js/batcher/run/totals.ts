// What all the runners of a batcher have run.
import { countElements, type QueuedSample } from '../queue/samples.js';

export class Totals {
  batches = 0;
  elements = 0;
  paddedElements = 0;

  /** Gives the function that takes the batch out again, for samples that are to run anew. */
  add(samples: QueuedSample[]): () => void {
    const { elements, paddedElements } = countElements(samples);
    const count = (sign: number): void => {
      this.batches += sign;
      this.elements += sign * elements;
      this.paddedElements += sign * paddedElements;
    };
    count(1);
    return () => count(-1);
  }
}
