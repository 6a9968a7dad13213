// How a batcher's samples may share a run, and why.
import type { RunnerDescription } from '../../base/runners.js';
import type { Settings } from '../../collate/options.js';
import type { Batching } from '../policy/jobs.js';
import { marksOf, type Layout } from '../queue/layout.js';
import { Schedule } from './schedule.js';

const FROM_LOOSEST: readonly Batching[] = ['padded', 'equal', 'alone'];

const ADD_A_MASK = "give the field a mask in collate, as in fields: { x: { mask: 'mask' } }";

const REASONS = {
  given: 'The option batching says so, and that is taken on trust.',
  marked: 'A mask or lengths mark the padding, and no test has shown a difference.',
  unmarked:
    'No mask or lengths mark any padding, so only samples of equal sizes share a batch. ' +
    `To let others, ${ADD_A_MASK}, and have the model use it.`,
};

function reasonForUnusedMark(mark: string): string {
  return (
    `The model takes no input '${mark}', so it cannot tell padding from data, and only samples ` +
    'of equal sizes share a batch. To let others, use a model that takes a mask, under that name.'
  );
}

/** `output` names what differed, as in "the output 'y'". */
function reasonForDifference(output: string, batching: Batching): string {
  return batching === 'equal'
    ? `Padding changed ${output}, so only samples of equal sizes share a batch. To let others, ` +
        'have the model and postprocess use the mask, and give trim a length for any output ' +
        'that is longer or shorter than its input.'
    : `The other samples of a batch changed ${output}, so each sample runs alone. To let them ` +
        'share, use a model that computes nothing over the whole batch, as one that is ' +
        'quantised dynamically does.';
}

export class Choice {
  /** The loosest way that has not been seen to be wrong. */
  batching: Batching;
  schedule = new Schedule();
  /** The runs that only testing has cost. */
  checks = 0;
  readonly isAuto: boolean;
  /** Undefined while nothing is known to mark the padding, or to leave it unmarked. */
  #reason: string | undefined;

  constructor(given: Batching | 'auto', { fields }: Settings) {
    this.isAuto = given === 'auto';
    this.batching = given === 'auto' ? 'padded' : given;
    const makesMark = [...(fields?.values() ?? [])].some(({ mask, lengths }) => mask ?? lengths);
    if (!this.isAuto) this.#reason = REASONS.given;
    else if (makesMark) this.#reason = REASONS.marked;
  }

  stats(): { batching: Batching; batchingReason: string; checks: number } {
    const { batching, checks } = this;
    if (this.#reason) return { batching, batchingReason: this.#reason, checks };
    return { batching: 'equal', batchingReason: REASONS.unmarked, checks };
  }

  /** Steps down if samples of this layout would be padded with nothing to tell that runner so. */
  requireMark(layout: Layout, { inputs }: RunnerDescription): void {
    if (!this.isAuto || this.batching !== 'padded') return;
    const padded = layout.parts.filter(({ field, padDims }) => field.settings.pads && padDims[0]);
    if (padded.length === 0) return;
    const marks = padded.flatMap(marksOf);
    if (marks.some((mark) => !inputs || inputs.some(({ name }) => name === mark))) {
      this.#reason = REASONS.marked;
    } else {
      this.#stepDown('equal', marks.length > 0 ? reasonForUnusedMark(marks[0]) : REASONS.unmarked);
    }
  }

  /** Whether a batch of several samples may still be answered. */
  admits(hasPadding: boolean): boolean {
    return this.batching === 'padded' || (this.batching === 'equal' && !hasPadding);
  }

  /** A batch with no padding would be made again under `'equal'`, so it rules that out too. */
  recordDifference(output: string, hasPadding: boolean): void {
    const batching = hasPadding ? 'equal' : 'alone';
    this.#stepDown(batching, reasonForDifference(output, batching));
  }

  #stepDown(batching: Batching, reason: string): void {
    if (FROM_LOOSEST.indexOf(batching) <= FROM_LOOSEST.indexOf(this.batching)) return;
    this.batching = batching;
    this.#reason = reason;
    this.schedule = new Schedule();
  }
}
