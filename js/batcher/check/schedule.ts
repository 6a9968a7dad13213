// Which batches are tested, and by which of their samples. n samples take O(log n) tests.
import { paddingRatio, type PaddedDim } from './padded-dims.js';

/** A batch is tested once it has this many times the size, or the ratio of padding, yet tested. */
const GROWTH = 2;
/** And once this many times the samples have run that had by the last test. */
const INTERVAL_GROWTH = 3;

/** What tests need to know of a batch before it has run. */
export interface Outline {
  count: number;
  dims: PaddedDim[];
  /** Whether a sample is empty or all zeros, as silence is. Most dependences leave that unchanged. */
  isBlank: (row: number) => boolean;
}

/** The greatest value of each of some figures that a test has passed with. */
class Highs {
  readonly #byName = new Map<string, number>();

  isFarAbove(name: string, value: number): boolean {
    return value > 0 && value >= GROWTH * (this.#byName.get(name) ?? 0);
  }

  raise(name: string, value: number): void {
    this.#byName.set(name, Math.max(this.#byName.get(name) ?? 0, value));
  }
}

/** The tests of one way of batching. */
export class Schedule {
  /** These go by the id of a padded dimension. */
  readonly #widths = new Highs();
  readonly #ratios = new Highs();
  readonly #ratiosOfBlanks = new Highs();
  readonly #testedRunners = new Set<object>();
  #mostRows = 0;
  #samples = 0;
  #samplesAtLastTest = 0;
  #testsThatThrew = 0;
  #batchesToSkip = 0;

  /** Counts a batch, and says whether it is to be tested if its samples are unlike. */
  isDue(runner: object, batch: Outline): boolean {
    this.#samples += batch.count;
    if (this.#batchesToSkip-- > 0) return false;
    return (
      !this.#testedRunners.has(runner) ||
      this.#samples >= INTERVAL_GROWTH * this.#samplesAtLastTest ||
      // Some models, and many runtimes, change their ways from some size on.
      batch.count >= GROWTH * this.#mostRows ||
      batch.dims.some(({ id, sizeInBatch }) => this.#widths.isFarAbove(id, sizeInBatch)) ||
      this.rowWithUntestedPadding(batch) !== undefined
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
  rowWithUntestedPadding(batch: Outline): number | undefined {
    for (const dim of batch.dims) {
      const isUntested = (row: number, ratios: Highs): boolean =>
        ratios.isFarAbove(dim.id, paddingRatio(dim, row));
      const rows = [...dim.sizesAlone.keys()].filter(
        (row) => isUntested(row, this.#ratios) && isUntested(row, this.#ratiosFor(batch, row)),
      );
      if (rows.length > 0) return rows.sort((a, b) => dim.sizesAlone[b] - dim.sizesAlone[a]).at(-1);
    }
    return undefined;
  }

  recordPass(runner: object, batch: Outline, row: number): void {
    this.#testedRunners.add(runner);
    this.#samplesAtLastTest = this.#samples;
    this.#mostRows = Math.max(this.#mostRows, batch.count);
    for (const dim of batch.dims) {
      this.#widths.raise(dim.id, dim.sizeInBatch);
      this.#ratiosFor(batch, row).raise(dim.id, paddingRatio(dim, row));
    }
  }

  /** The next batch is tested instead. If tests go on throwing, they come ever more rarely. */
  recordNoAnswer(): void {
    this.#batchesToSkip = 2 ** this.#testsThatThrew - 1;
    this.#testsThatThrew++;
  }

  /** A blank sample that passes vouches only for other blank ones. */
  #ratiosFor(batch: Outline, row: number): Highs {
    return batch.isBlank(row) ? this.#ratiosOfBlanks : this.#ratios;
  }
}
