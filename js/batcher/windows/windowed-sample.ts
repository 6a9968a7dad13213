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
  /** The windows that wait or run. */
  readonly #jobs = new Set<SampleJob>();
  #nextWindow = 0;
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
    if (this.#request.begin(this.#jobs)) this.#addJobs();
  }

  #addJobs(): void {
    const { reader, driver } = this.#workshop;
    while (this.#nextWindow < this.#tiling.count) {
      const window = this.#nextWindow++;
      const sample = reader.windowOf(this.#whole, this.#tiling.selectionsOf(window));
      const takeRow = (row: object): void => this.#takeRow(job, window, row);
      const job: SampleJob = new SampleJob(this.#request, sample, takeRow, this.#arrival);
      this.#jobs.add(job);
      driver.add(job);
      if (this.#jobs.size >= driver.countToFill(job.length)) return;
    }
  }

  #takeRow(job: SampleJob, window: number, row: object): void {
    this.#jobs.delete(job);
    try {
      this.#merger.add(window, row, job.sample.layout);
      if (this.#jobs.size < this.#workshop.driver.countToFill(job.length)) this.#addJobs();
      if (this.#jobs.size > 0) return;
      this.#request.takeRow(this.#merger.result(), { windows: this.#tiling.listWindows() });
    } catch (error) {
      this.#request.reject(error);
    }
  }
}
