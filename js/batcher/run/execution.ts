// Taking one batch of jobs through collate, `run`, `postprocess`, the split into rows, and its test.
import type { TensorDict } from '../../api/tensordict.js';
import { Pacer } from '../../async/turns.js';
import { isRunnerGone } from '../../base/runners.js';
import { BatchTest, type Answers, type Tester } from '../check/batch-test.js';
import type { Execution, Outcome } from '../host.js';
import type { FixedSizes } from '../queue/fixed-sizes.js';
import type { SampleJob } from '../queue/request.js';
import { collateQueued, type QueuedSample } from '../queue/samples.js';
import type { Runner } from '../types.js';
import { refuseChanceMatch, splitOutputs } from './outputs.js';
import { splitPostprocessed, type Postprocess } from './postprocess.js';
import { RunnerCall } from './runner-call.js';
import { isShortage } from './shortage.js';
import type { Totals } from './totals.js';
import type { TrimRules } from './trim.js';

/** What comes after `run`. */
export interface Steps {
  postprocess: Postprocess | undefined;
  rules: TrimRules;
}

/** All that it takes to run a batch on one runner. */
export interface Crew {
  runner: Runner;
  fixedSizes?: FixedSizes;
  steps: Steps;
  totals: Totals;
  tester: Tester;
  /** Is told when a run is abandoned, and again if that run ever settles. */
  onStuck(isStuck: boolean): void;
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
    if (this.#call?.isRunning) this.#crew.onStuck(true);
    this.#call?.end();
    this.#report({ kind: 'left' });
  }

  drop(): void {
    this.#call?.drop();
    this.#report({ kind: 'left' });
  }

  #report(outcome: Outcome): void {
    const onOutcome = this.#onOutcome;
    this.#onOutcome = undefined;
    onOutcome?.(outcome);
  }

  async #execute(batch: SampleJob[]): Promise<Outcome> {
    const start = performance.now();
    const { jobs, samples } = this.#wanted(batch);
    if (jobs.length === 0) return { kind: 'left' };
    const { runner, tester, totals } = this.#crew;
    const { choice } = tester;
    const test =
      choice.isAuto && jobs.length > 1 ? new BatchTest(tester, runner, samples) : undefined;
    const inputs = collateQueued(samples);
    const uncount = totals.add(samples);
    const answers = await this.#run(inputs, samples, test).catch((error: unknown) => {
      if (isShortage(error) || isRunnerGone(error)) uncount();
      throw error;
    });
    const ms = performance.now() - start;

    const isWanted = (): boolean => !!this.#onOutcome && jobs.some((job) => !job.isOver);
    const runAlone = async (row: number) =>
      isWanted() ? this.#runAlone(samples[row], answers) : undefined;
    if (test && isWanted() && !(await test.judge(answers, runAlone))) {
      uncount();
      choice.checks++;
    } else if (isWanted()) {
      await deliver(jobs, answers);
    }
    return { kind: 'done', ms };
  }

  /** The jobs that are still wanted and that fit the model, with their samples as it takes them. */
  #wanted(batch: SampleJob[]): { jobs: SampleJob[]; samples: QueuedSample[] } {
    const jobs: SampleJob[] = [];
    const samples: QueuedSample[] = [];
    for (const job of batch) {
      if (job.isOver) continue;
      try {
        samples.push(this.#crew.fixedSizes?.fit(job.sample) ?? job.sample);
        jobs.push(job);
      } catch (error) {
        job.reject(error);
      }
    }
    return { jobs, samples };
  }

  /** A test that fails has no answer, and rejects nobody. */
  async #runAlone(sample: QueuedSample, inBatch: Answers): Promise<Answers | undefined> {
    this.#crew.tester.choice.checks++;
    try {
      const answers = await this.#run(collateQueued([sample]), [sample], { prepare: () => [0] });
      return answers.failures.size === 0 ? answers : undefined;
    } catch (error) {
      refuseChanceMatch(error, inBatch.rows);
      return undefined;
    }
  }

  async #run(
    inputs: TensorDict,
    samples: QueuedSample[],
    test: Pick<BatchTest, 'prepare'> | undefined,
  ): Promise<Answers> {
    const { runner, steps } = this.#crew;
    const { postprocess, rules } = steps;
    const call = new RunnerCall(inputs);
    this.#call = call;
    try {
      const modelRows = test?.prepare(inputs) ?? [];
      const outputs = await call.start(runner);
      if (!this.#onOutcome) throw new Error('the run was abandoned');
      return postprocess
        ? splitPostprocessed(postprocess, { outputs, inputs, samples, modelRows }, rules)
        : splitOutputs('run', outputs, samples, rules);
    } finally {
      call.end();
      this.#crew.onStuck(false);
    }
  }
}

async function deliver(jobs: SampleJob[], { rows, failures }: Answers): Promise<void> {
  for (const [row, error] of failures) jobs[row].reject(error);
  const pacer = new Pacer();
  for (const [row, job] of jobs.entries()) {
    // A slow `finish`, times a whole batch, would block the thread that workers keep free.
    if (pacer.isTurnDue) await pacer.turn();
    job.resolve(rows[row]);
  }
}
