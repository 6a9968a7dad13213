// Taking one batch of jobs through collate, `run`, `postprocess` and the split into rows.
import { Pacer } from '../../async/turns.js';
import { isRunnerGone } from '../../base/runners.js';
import type { Execution, Outcome } from '../host.js';
import type { SampleJob } from '../queue/request.js';
import { collateQueued, countElements, type QueuedSample } from '../queue/samples.js';
import type { Runner } from '../types.js';
import { splitOutputs, type SplitOutputs } from './outputs.js';
import { splitPostprocessed, type Postprocess } from './postprocess.js';
import { RunnerCall } from './runner-call.js';
import { isShortage } from './shortage.js';
import type { TrimRules } from './trim.js';

/** What comes after `run`. */
export interface Steps {
  postprocess: Postprocess | undefined;
  rules: TrimRules;
}

/** What all the runners of a batcher have run. */
export class Totals {
  batches = 0;
  elements = 0;
  paddedElements = 0;

  /** Gives the function that takes the batch out again. */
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

/** All that it takes to run a batch. */
export interface Crew {
  runner: Runner;
  steps: Steps;
  totals: Totals;
}

export class BatchExecution implements Execution {
  #call: RunnerCall | undefined;
  /** Undefined once it has been called. */
  #onOutcome: ((outcome: Outcome) => void) | undefined;
  readonly #crew: Crew;

  constructor(crew: Crew, batch: SampleJob[], onOutcome: (outcome: Outcome) => void) {
    this.#crew = crew;
    this.#onOutcome = onOutcome;
    // The runner is called in a later microtask, since it may abort this very batch.
    Promise.resolve()
      .then(() => this.#execute(batch))
      .then(
        (outcome) => this.#report(outcome),
        (error: unknown) => this.#report({ kind: 'failed', error }),
      );
  }

  abort(reason: unknown): void {
    this.#call?.abort(reason);
  }

  abandon(): void {
    this.#call?.end();
    this.#report({ kind: 'left' });
  }

  drop(): void {
    this.#call?.inputs.dispose();
    this.abandon();
  }

  #report(outcome: Outcome): void {
    const onOutcome = this.#onOutcome;
    this.#onOutcome = undefined;
    onOutcome?.(outcome);
  }

  async #execute(batch: SampleJob[]): Promise<Outcome> {
    if (batch.every((job) => job.isOver)) return { kind: 'left' };
    const start = performance.now();
    const samples = batch.map(({ sample }) => sample);
    const { rows, failures } = await this.#rowsOf(samples);
    const ms = performance.now() - start;
    for (const [row, error] of failures) batch[row].reject(error);
    const pacer = new Pacer();
    for (const [row, job] of batch.entries()) {
      // A slow `finish`, times a whole batch, would block the thread that workers keep free.
      if (pacer.isTurnDue) await pacer.turn();
      job.resolve(rows[row]);
    }
    return { kind: 'done', ms };
  }

  async #rowsOf(samples: QueuedSample[]): Promise<SplitOutputs> {
    const { runner, steps, totals } = this.#crew;
    const call = new RunnerCall(collateQueued(samples));
    const uncount = totals.add(samples);
    this.#call = call;
    try {
      const outputs = await call.start(runner);
      if (!this.#onOutcome) throw new Error('the run was abandoned');
      return steps.postprocess
        ? splitPostprocessed(steps.postprocess, outputs, call.inputs, samples, steps.rules)
        : splitOutputs('run', outputs, samples, steps.rules);
    } catch (error) {
      // The samples will be counted when they are tried again.
      if (isShortage(error) || isRunnerGone(error)) uncount();
      throw error;
    } finally {
      call.end();
    }
  }
}
