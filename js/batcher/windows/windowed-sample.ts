// A long sample on its way through a batcher. Only a few of its windows wait or run at a time, so
// later samples get their turn in between.
import { withPlace } from '../../collate/error-location.js';
import { SampleJob, type Request } from '../queue/request.js';
import type { SampleReader, WholeSample } from '../queue/samples.js';
import type { TrimRules } from '../run/trim.js';
import { RowMerger } from './merging.js';
import type { WindowSettings } from './options.js';
import { Tiling } from './tiling.js';

/** What a windowed sample needs of its batcher. */
export interface Workshop {
  settings: WindowSettings;
  rules: TrimRules;
  reader: SampleReader;
  driver: {
    add(job: SampleJob): void;
    /** How many jobs of this length keep all the runners busy. */
    countToFill(length: number): number;
  };
}

export class WindowedSample {
  /** Each slot has one window that waits or runs, and takes the next when that has its row. */
  readonly #slots: SampleJob[] = [];
  #started = 0;
  #ended = 0;
  /** A later window does not begin `maxWaitMs` anew. */
  readonly #arrival = performance.now();
  readonly #workshop: Workshop;
  readonly #request: Request;
  readonly #whole: WholeSample;
  readonly #tiling: Tiling;
  readonly #merger: RowMerger;

  constructor(workshop: Workshop, request: Request, whole: WholeSample) {
    const { settings, rules } = workshop;
    this.#workshop = workshop;
    this.#request = request;
    this.#whole = whole;
    try {
      this.#tiling = new Tiling(settings, whole.structure, whole.values, whole.keep);
    } catch (error) {
      throw withPlace(error, [], whole.index);
    }
    this.#merger = new RowMerger(settings, rules, this.#tiling);
  }

  start(): void {
    if (!this.#request.begin(this.#slots)) return;
    do this.#startWindow(this.#slots.length);
    while (this.#hasWorkFor(this.#slots.length));
  }

  /** The batcher may step down to smaller batches, which then need fewer of the slots. */
  #hasWorkFor(slot: number): boolean {
    const slotsNeeded = this.#workshop.driver.countToFill(this.#slots[0].length);
    return this.#started < this.#tiling.count && slot < slotsNeeded;
  }

  #startWindow(slot: number): void {
    const { reader, driver } = this.#workshop;
    const window = this.#started++;
    const sample = reader.windowOf(this.#whole, this.#tiling.selectionsOf(window));
    const takeRow = (row: object): void => this.#takeRow(slot, window, row);
    this.#slots[slot] = new SampleJob(this.#request, sample, takeRow, this.#arrival);
    driver.add(this.#slots[slot]);
  }

  #takeRow(slot: number, window: number, row: object): void {
    try {
      this.#merger.add(window, row, this.#slots[slot].sample.layout);
      this.#ended++;
      if (this.#hasWorkFor(slot)) this.#startWindow(slot);
      if (this.#ended < this.#tiling.count) return;
      this.#request.takeRow(this.#merger.result(), { windows: this.#tiling.listWindows() });
    } catch (error) {
      this.#request.reject(error);
    }
  }
}
