// Which batches are tested, and by which of their samples. n samples take O(log n) tests.
import { paddingRatio, type PaddedDim } from './padded-dims.js';

/** A batch is tested once it has this many times the ratio of padding yet tested. */
const RATIO_GROWTH = 2;
/** And once this many times the samples have run that had by the last test. */
const INTERVAL_GROWTH = 3;

function mostPaddedRow(dim: PaddedDim): number {
  const least = dim.sizesAlone.reduce((smallest, size) => Math.min(smallest, size));
  return dim.sizesAlone.lastIndexOf(least);
}

/** The tests of one way of batching. */
export class Schedule {
  /** By the id of a padded dimension. */
  readonly #testedRatios = new Map<string, number>();
  readonly #testedRunners = new Set<object>();
  #samples = 0;
  #samplesAtLastTest = 0;
  #testsThatThrew = 0;
  #batchesToSkip = 0;

  /** Counts a batch, and says whether it is to be tested if its samples are unlike. */
  isDue(runner: object, count: number, dims: readonly PaddedDim[]): boolean {
    this.#samples += count;
    if (this.#batchesToSkip-- > 0) return false;
    return (
      !this.#testedRunners.has(runner) ||
      this.#samples >= INTERVAL_GROWTH * this.#samplesAtLastTest ||
      this.rowWithUntestedPadding(dims) !== undefined
    );
  }

  /**
   * A runner's first test takes two samples. Any one may be just the sample that the others cannot
   * change: that which sets the batch's scale, or the first, into which no earlier row leaks.
   */
  samplesToTest(runner: object): number {
    return this.#testedRunners.has(runner) ? 1 : 2;
  }

  /** Each field may be padded most in another sample, so a batch can have several such rows. */
  rowWithUntestedPadding(dims: readonly PaddedDim[]): number | undefined {
    for (const dim of dims) {
      const row = mostPaddedRow(dim);
      const ratio = paddingRatio(dim, row);
      if (ratio > 0 && ratio >= RATIO_GROWTH * (this.#testedRatios.get(dim.id) ?? 0)) return row;
    }
    return undefined;
  }

  recordPass(runner: object, dims: readonly PaddedDim[], row: number): void {
    this.#testedRunners.add(runner);
    this.#samplesAtLastTest = this.#samples;
    for (const dim of dims) {
      const tested = this.#testedRatios.get(dim.id) ?? 0;
      this.#testedRatios.set(dim.id, Math.max(tested, paddingRatio(dim, row)));
    }
  }

  /** The next batch is tested instead. If tests go on throwing, they come ever more rarely. */
  recordNoAnswer(): void {
    this.#batchesToSkip = 2 ** this.#testsThatThrew - 1;
    this.#testsThatThrew++;
  }
}
