// Taking one batch of requests through collate, `run`, `postprocess`, the split into rows, and `finish`.
import { isThenable } from '../../base/returned.js';
import { splitPostprocessed, type Postprocess } from './postprocess.js';
import type { ContextHold } from '../contexts.js';
import type { LaneExecutor, Outcome } from '../policy/lanes.js';
import { splitOutputs, type SplitOutputs } from './outputs.js';
import { collateQueued, countElements } from '../queue/samples.js';
import type { Request } from '../queue/request.js';
import { ABANDONED, Run } from './runner-call.js';
import { isGone, isShortage, MemoryWait, offerMemory } from './shortage.js';
import type { TrimRules } from './trim.js';
import { Pacer } from '../../async/turns.js';
import type { Runner } from '../types.js';

/** A run is overdue after this many times the slowest recent one, and never before this time. */
const PATIENCE = 3;
const LEAST_PATIENCE_MS = 250;
/** How much of the slowest run's time is remembered after each later run. */
const MEMORY_OF_SLOWEST = 0.9;

export interface Steps {
  runner: Runner;
  postprocess: Postprocess | undefined;
  rules: TrimRules;
  finish: (row: object, sample: unknown) => unknown;
}

/** What all the executors of a batcher have run. */
export interface Totals {
  batches: number;
  elements: number;
  paddedElements: number;
}

export class Executor implements LaneExecutor<Request> {
  /** How many samples the runner has now. */
  running = 0;
  readonly #memoryWait = new MemoryWait();
  #round = 0;
  #current: Run | undefined;
  #slowestMs = 0;
  readonly #steps: Steps;
  readonly #totals: Totals;

  constructor(steps: Steps, totals: Totals) {
    this.#steps = steps;
    this.#totals = totals;
  }

  async execute(batch: Request[], context: ContextHold, round: number): Promise<Outcome> {
    if (round !== this.#round) this.#memoryWait.reset();
    this.#round = round;
    try {
      return await this.#attemptUntilItFits(batch, context);
    } finally {
      const offer = offerMemory();
      if (offer) await offer;
    }
  }

  /** Stops waiting for the run in progress, all of whose requests have been rejected. */
  abandon(): void {
    this.#current?.abandon();
  }

  /** Lets go of the run in progress, whose context has ended. */
  drop(): void {
    this.#current?.drop();
    this.#current = undefined;
    this.running = 0;
  }

  async #attemptUntilItFits(batch: Request[], context: ContextHold): Promise<Outcome> {
    const isUnwanted = (): boolean => batch.every((request) => request.isSettled);
    for (let isRetry = false; !isUnwanted(); isRetry = true) {
      try {
        const outcome = await this.#attempt(batch, context);
        if (isRetry) this.#memoryWait.reset();
        return outcome;
      } catch (error) {
        if (!isShortage(error)) throw error;
        if (batch.length > 1) return 'too large';
        await this.#memoryWait.outlast(error, context, isUnwanted);
      }
    }
    return 'failed';
  }

  async #attempt(batch: Request[], context: ContextHold): Promise<Outcome> {
    const start = performance.now();
    const samples = batch.map(({ queued }) => queued);
    const patienceMs = Math.max(LEAST_PATIENCE_MS, PATIENCE * this.#slowestMs);
    const inputs = collateQueued(samples);
    const run = new Run(batch, inputs, context, patienceMs);
    const { elements, paddedElements } = countElements(samples);
    this.#count(1, elements, paddedElements);
    this.running = batch.length;
    this.#current = run;
    let split: SplitOutputs;
    let pacer: Pacer;
    try {
      const { runner, postprocess, rules } = this.#steps;
      const outputs = await run.start(runner);
      if (outputs === ABANDONED) return 'failed';
      pacer = new Pacer();
      split = postprocess
        ? splitPostprocessed(postprocess, outputs, inputs, samples, rules)
        : splitOutputs('run', outputs, samples, rules);
    } catch (error) {
      // The samples will be counted when they are tried again.
      if (isShortage(error) || isGone(error)) this.#count(-1, -elements, -paddedElements);
      throw error;
    } finally {
      this.#current = undefined;
      this.running = 0;
      run.end();
    }
    const ms = performance.now() - start;
    this.#slowestMs = Math.max(ms, MEMORY_OF_SLOWEST * this.#slowestMs);
    for (const [row, error] of split.failures) batch[row].settle(false, error);
    for (const [row, request] of batch.entries()) {
      // A slow `finish`, times a whole batch, would block the thread that workers keep free.
      if (pacer.isTurnDue) await pacer.turn();
      request.context.post(() => this.#deliver(request, split.rows[row]));
    }
    return ms;
  }

  #count(batches: number, elements: number, paddedElements: number): void {
    this.#totals.batches += batches;
    this.#totals.elements += elements;
    this.#totals.paddedElements += paddedElements;
  }

  #deliver(request: Request, row: object): void {
    if (request.isSettled) return;
    const { finish } = this.#steps;
    try {
      request.hasReachedFinish = true;
      const result = finish(row, request.sample);
      if (!isThenable(result)) return request.settle(true, result);
      result.then(
        (value) => request.settle(true, value),
        (error) => request.settle(false, error),
      );
    } catch (error) {
      request.settle(false, error);
    }
  }
}
