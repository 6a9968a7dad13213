// The test of one batch: one of its samples runs again alone, and the two rows are compared.
import type { TensorDict } from '../../api/tensordict.js';
import type { TensorRecord } from '../../base/dtypes.js';
import { isOutOfRoom } from '../../base/errors.js';
import { isFloatRecord, valuesOf } from '../queue/row-values.js';
import { isBlank, type QueuedSample } from '../queue/samples.js';
import type { Choice } from './choice.js';
import { have16Bits, ROUNDING, ROUNDING_OF_16_BITS } from './closeness.js';
import { findDifference, pairOfOwnPlaces, type Difference, type Pair } from './differences.js';
import type { LearnedTrims } from './learned-trims.js';
import { hasSharedPadding, paddedDimsOf, type PaddedDim } from './padded-dims.js';
import type { Outline, Schedule } from './schedule.js';
import type { ShapeWatch } from './shape-watch.js';
import { rankSuspects } from './suspects.js';

/** What one run gave, by row. */
export interface Answers {
  /** As `finish` would get them. */
  rows: object[];
  /** The error of each sample that could not be trimmed. */
  failures: Map<number, unknown>;
  /** With a `postprocess`, the floats that `run` gave it, for those rows that a test asked for. */
  modelRows?: (object | undefined)[];
}

/** What all the tests of one batcher share. */
export interface Tester {
  choice: Choice;
  trims: LearnedTrims;
  shapes: ShapeWatch;
  /** By output. It is null for an output whose padding is handed on. */
  trimRuleOf(name: string): object | null | undefined;
  /** Whether some sample has differed in its labels alone. */
  hasSeenOtherLabels: boolean;
}

/** Gives the answers of a batch of just that row's sample, or nothing if that fails. */
export type RunAlone = (row: number) => Promise<Answers | undefined>;

/** The model's own floats are kept for this many rows: the suspects, and more to show their scale. */
const MODEL_ROWS = 8;
/** This many samples of a batch may fail to run alone before its test is given up. */
const MOST_WITHOUT_ANSWER = 2;

/** By the name of the output, as a message would give it. */
type Differences = Map<string, Difference>;

const column = (rows: (object | undefined)[], name: string): unknown[] =>
  rows.map((row) => row && valuesOf(row).get(name)?.value);

const floatsOf = (row: object): TensorRecord[] =>
  [...valuesOf(row).values()].map(({ value }) => value).filter(isFloatRecord);

export class BatchTest {
  #suspects: number[] = [];
  readonly #tester: Tester;
  readonly #runner: object;
  readonly #group: string;
  readonly #outline: Outline;
  readonly #schedule: Schedule;
  readonly #isDue: boolean;

  constructor(tester: Tester, runner: object, samples: QueuedSample[]) {
    this.#tester = tester;
    this.#runner = runner;
    this.#group = samples[0].layout.group;
    this.#outline = {
      count: samples.length,
      dims: paddedDimsOf(samples),
      isBlank: (row) => isBlank(samples[row]),
    };
    this.#schedule = tester.choice.schedule;
    this.#isDue = this.#schedule.isDue(runner, this.#outline);
  }

  /** Looks at the batch before its runner can change it, and gives the `modelRows` to keep. */
  prepare(batch: TensorDict): number[] {
    if (this.#isDue) this.#suspects = rankSuspects(batch, this.#outline);
    return this.#suspects.slice(0, MODEL_ROWS);
  }

  /** Says whether the callers may have the rows, which it makes ready for them. */
  async judge(answers: Answers, runAlone: RunAlone): Promise<boolean> {
    const { choice, trims } = this.#tester;
    const hasPadding = hasSharedPadding(this.#outline.dims);
    const done = new Set(answers.failures.keys());
    const rowsAlone = new Map<number, object>();
    let passesNeeded = this.#schedule.samplesToTest(this.#runner);
    let withoutAnswer = 0;
    if (choice.batching === 'padded') this.#watchShapes(answers);
    // Another runner's test may step down meanwhile.
    while (choice.admits(hasPadding) && withoutAnswer < MOST_WITHOUT_ANSWER) {
      const row = this.#nextRow(answers, done, passesNeeded > 0);
      if (row === undefined) break;
      done.add(row);
      const alone = await runAlone(row);
      const differences = alone && (await this.#lastingDifferences(answers, row, alone, runAlone));
      if (!differences) {
        withoutAnswer++;
        // The next suspects are much like this one, and may be too short for the model as well.
        this.#suspects.splice(0, Math.floor(this.#suspects.length / 2));
      } else if (differences.size === 0) {
        this.#schedule.recordPass(this.#runner, this.#outline, row);
        passesNeeded--;
      } else {
        this.#recordDifferences(differences, hasPadding);
        rowsAlone.set(row, alone.rows[0]);
        passesNeeded = Math.max(passesNeeded, 1);
      }
    }
    if (withoutAnswer > 0) this.#schedule.recordNoAnswer();
    if (!choice.admits(hasPadding)) return false;
    if (hasPadding) trims.cutInPlace(answers.rows, this.#outline.dims);
    for (const [row, alone] of rowsAlone) answers.rows[row] = alone;
    return true;
  }

  #watchShapes({ rows }: Answers): void {
    const tester = this.#tester;
    const { dims } = this.#outline;
    const changing = [
      ...tester.shapes.findChanging(this.#group, rows[0], dims),
      ...tester.trims.findStrays(rows[0], dims),
    ];
    const name = changing.find((each) => tester.trimRuleOf(each) === undefined);
    if (name !== undefined) tester.choice.recordDifference(`the output '${name}'`, true);
  }

  #nextRow({ rows }: Answers, done: Set<number>, needsSuspect: boolean): number | undefined {
    const candidates = [
      needsSuspect ? this.#suspects.find((row) => !done.has(row)) : undefined,
      this.#isDue ? this.#schedule.rowWithUntestedPadding(this.#outline) : undefined,
      this.#tester.trims.rowInDoubt(rows, this.#outline.dims),
    ];
    return candidates.find((row) => row !== undefined && !done.has(row));
  }

  /** A near tie can change one sample's labels, so those count only once a second sample's do. */
  #recordDifferences(differences: Differences, hasPadding: boolean): void {
    const tester = this.#tester;
    const names = [...differences.keys()];
    const inValues = names.find((name) => differences.get(name) === 'values');
    if (inValues ?? tester.hasSeenOtherLabels) {
      tester.choice.recordDifference(inValues ?? names[0], hasPadding);
    }
    tester.hasSeenOtherLabels = tester.choice.admits(hasPadding);
  }

  /** Outputs that differ between two runs alone say nothing of the batch, and are left out. */
  async #lastingDifferences(answers: Answers, row: number, alone: Answers, runAlone: RunAlone) {
    try {
      this.#learnTrims(answers, row, alone);
      const differences = this.#compare(answers, row, alone, this.#outline.dims);
      const again = differences.size > 0 && (await runAlone(row));
      if (again) for (const [name] of this.#compare(again, 0, alone, [])) differences.delete(name);
      return differences;
    } catch (error) {
      if (!isOutOfRoom(error)) throw error;
      return undefined;
    }
  }

  #learnTrims({ rows }: Answers, row: number, alone: Answers): void {
    const valuesAlone = valuesOf(alone.rows[0]);
    for (const [name, { value }] of valuesOf(rows[row])) {
      if (this.#tester.trimRuleOf(name) !== undefined) continue;
      this.#tester.trims.learn(name, value, valuesAlone.get(name)?.value, this.#outline.dims, row);
    }
  }

  #compare(answers: Answers, row: number, alone: Answers, dims: PaddedDim[]): Differences {
    const { rows, modelRows = [] } = answers;
    const valuesAlone = valuesOf(alone.rows[0]);
    const pairs = new Map<string, Pair>();
    for (const name of new Set([...valuesOf(rows[row]).keys(), ...valuesAlone.keys()])) {
      const pair = this.#pairOf(name, column(rows, name), valuesAlone.get(name)?.value, dims, row);
      pairs.set(`the output '${name}'`, pair);
    }
    // Labels hide a difference that is too small to change them, so the floats behind them count too.
    const modelRowAlone = alone.modelRows?.[0] ?? alone.rows[0];
    if (modelRows[row] && [...valuesAlone.values()].some(({ value }) => !isFloatRecord(value))) {
      for (const [name, { value }] of valuesOf(modelRowAlone)) {
        const values = column(modelRows, name);
        if (values[row])
          pairs.set(`run's output '${name}'`, pairOfOwnPlaces(values, value, dims, row));
      }
    }
    // A few floats, such as a mean of 2.5, may fit 16 bits by chance, but hardly in both runs.
    const modelRowsOfSample = [modelRowAlone, (answers.modelRows ?? rows)[row] ?? modelRowAlone];
    const rounding = (): number =>
      modelRowsOfSample.every((each) => have16Bits(floatsOf(each)))
        ? ROUNDING_OF_16_BITS
        : ROUNDING;
    const found = [...pairs].map(([name, pair]) => [name, findDifference(pair, rounding)] as const);
    return new Map(found.filter(([, difference]) => difference !== 'none'));
  }

  #pairOf(name: string, values: unknown[], alone: unknown, dims: PaddedDim[], row: number): Pair {
    const { trims } = this.#tester;
    if (this.#tester.trimRuleOf(name) === null) return pairOfOwnPlaces(values, alone, dims, row);
    const cut = (value: unknown, at: number): unknown => trims.cut(name, value, dims, at);
    return { value: cut(values[row], row), alone, others: () => values.map(cut) };
  }
}
