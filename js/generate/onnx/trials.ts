// What a session does not show of its model is found out by running it on a few made-up tokens.
// Each trial compares two ways to the same numbers, and throws what the runtime throws.
import type { OnnxTensor } from '../../adapters/onnx-types.js';
import { nextTask } from '../../async/turns.js';
import { scope, tensor } from '../../index.js';
import type { DType, PaddingSide, TensorRecord, TypedArray } from '../../index.js';
import type { Row, Step } from '../model.js';
import { joinRows, releaseTensors, splitRow, tensorsOf, type OnnxCache } from './cache.js';
import type { DecoderSession, RunOptions } from './session.js';

/** How rows share a step: padded on one side, or only with rows of their own length. */
export type Padding = PaddingSide | 'equal';

/** The lengths are far apart, so that a model that counts padding as positions is far off. */
const PROMPT_LENGTHS = { long: 14, short: 2, alsoLong: 14 };
/** The second step shows whether the first put its keys and values in the right column. */
const STEPS = 2;
/** The length that the trials of padding and of chunks reach. */
export const FIRST_LENGTH = PROMPT_LENGTHS.long + STEPS;

/** How far rounding may move a number, as a share of its own size plus that of the greatest. */
const ROUNDING = { float16: 1e-2, float32: 1e-4 };

type PromptName = keyof typeof PROMPT_LENGTHS;

/** A made-up prompt, and what the model gives for it alone. */
interface Sample {
  ids: number[];
  /** The cache after the prompt. Only copies of it are run. */
  row: Row<OnnxCache>;
  promptLogits: TensorRecord;
  /** The logits of each step, which feeds the prompt's first ids again. */
  stepLogits: TensorRecord[];
}

/** A copy, since a view would keep the logits of all positions alive. */
const copyOf = (logits: TensorRecord): TensorRecord => ({ ...logits, data: logits.data.slice() });

function recordOf({ data, dims, type }: OnnxTensor): TensorRecord {
  return { data: data as TypedArray, shape: [...dims], dtype: type as DType };
}

export class Trials {
  private readonly samples = new Map<PromptName, Sample>();

  constructor(
    private readonly session: DecoderSession,
    /** The cache that a made-up prompt starts from. Each `variant` is to differ from the others. */
    private readonly start: (variant: number) => OnnxCache,
  ) {}

  /** Any run shows the size of the vocabulary. */
  async showVocabulary(): Promise<void> {
    await this.logitsAfter(this.start(0), [[[0]]]);
  }

  /** Whether two rows that share their steps get the logits that each has alone. */
  async sharing(padding: Padding): Promise<boolean> {
    const side = padding === 'equal' ? 'left' : padding;
    const long = await this.sample('long');
    const pair = [await this.sample(padding === 'equal' ? 'alsoLong' : 'short'), long];
    const rows = pair.map(({ row }) => row);
    const runs = long.stepLogits.map((_, at) => pair.map(({ ids }) => [ids[at]]));
    const cache = await joinRows(this.session.runtime.Class, rows, side);
    const steps = await this.logitsAfter(cache, runs, { side });
    return pair.every(({ stepLogits }, row) =>
      stepLogits.every((logits, at) => this.areClose(logits, steps[at][row])),
    );
  }

  /** Some exports take only one token after a cache, or let a chunk's tokens see those that follow. */
  async chunks(): Promise<boolean> {
    const { ids, promptLogits } = await this.sample('long');
    const runs = [[ids.slice(0, PROMPT_LENGTHS.short)], [ids.slice(PROMPT_LENGTHS.short)]];
    const [, [logits]] = await this.logitsAfter(this.start(0), runs);
    return this.areClose(promptLogits, logits);
  }

  /**
   * Some models change their rotary scale once a run's mask or positions pass some length. So a
   * short row takes one step beside a dummy row that reaches `length` in both.
   */
  async lengthInPair(length: number, side: PaddingSide): Promise<boolean> {
    const { ids, row, stepLogits } = await this.sample('long');
    const pair = await joinRows(this.session.runtime.Class, [row, row], side, length - 1);
    const cache = { ...pair, lengths: [ids.length, length - 1] };
    const [[logits]] = await this.logitsAfter(cache, [[[ids[0]], [ids[0]]]], { side });
    return this.areClose(stepLogits[0], logits);
  }

  /**
   * The same question, for a model that is run on one row. A token's keys and values in the first
   * layer depend on no other token, so they must not change when its run goes on to `length`.
   * Without `position_ids`, that takes all the tokens from `tried` to `length`.
   */
  async lengthInOneRow(length: number, tried: number): Promise<boolean> {
    const canJump = this.session.signature.inputs.has('position_ids');
    const position = canJump ? PROMPT_LENGTHS.long : tried - 1;
    const expected = await this.firstLayerOf(position, 1);
    const found = canJump
      ? await this.firstLayerOf(length - 2, 2, { positions: [[position, length - 1]] })
      : await this.firstLayerOf(position, length - position);
    return expected.every((each, at) => this.areClose(each, found[at]));
  }

  /** The first layer's keys and values for the first of `count` tokens, after a dummy cache. */
  private async firstLayerOf(pastLength: number, count: number, options?: RunOptions) {
    const { runtime, signature } = this.session;
    const { ids, row } = await this.sample('long');
    const dummy = await joinRows(runtime.Class, [row], 'left', pastLength);
    const tokens = Array<number>(count).fill(ids[0]);
    const { cache } = await this.run({ ...dummy, lengths: [pastLength] }, [tokens], options);
    const bounds = [pastLength, pastLength + 1];
    const [{ tensors }] = await splitRow(runtime.Class, { cache, at: 0 }, 'left', bounds);
    return tensors.filter((_, at) => signature.parts[at].input.includes('.0.')).map(recordOf);
  }

  /** Each is run once, and serves all later trials. */
  private async sample(name: PromptName): Promise<Sample> {
    const known = this.samples.get(name);
    if (known) return known;
    if (this.session.vocabularySize === undefined) await this.showVocabulary();
    // The ids are from the start of the vocabulary, since the logits may outnumber the embeddings.
    const range = Math.min(this.session.vocabularySize!, 1000);
    const variant = Object.keys(PROMPT_LENGTHS).indexOf(name);
    const idAt = (_: unknown, at: number) => ((variant + 1) * 131 + at * 373) % range;
    const ids = Array.from({ length: PROMPT_LENGTHS[name] }, idAt);

    const [first, ...rest] = this.session.signature.takesOneToken ? ids.map((id) => [id]) : [ids];
    let { cache, logits } = await this.run(this.start(variant), [first]);
    for (const chunk of rest) ({ cache, logits } = await this.run(cache, [chunk]));
    const row = { cache, at: 0 };
    const copy = await joinRows(this.session.runtime.Class, [row], 'left');
    const runs = ids.slice(0, STEPS).map((id) => [[id]]);
    const stepLogits = (await this.logitsAfter(copy, runs)).flat();
    const sample = { ids, row, promptLogits: copyOf(logits[0]), stepLogits };
    this.samples.set(name, sample);
    return sample;
  }

  /** Makes these runs in turn, gives each one's logits, and leaves no cache. */
  private async logitsAfter(past: OnnxCache, runs: number[][][], options?: RunOptions) {
    const steps: TensorRecord[][] = [];
    let cache = past;
    for (const ids of runs) {
      const step = await this.run(cache, ids, options);
      steps.push(step.logits);
      cache = step.cache;
    }
    releaseTensors(tensorsOf(cache));
    return steps;
  }

  private run(past: OnnxCache, ids: number[][], options?: RunOptions): Promise<Step<OnnxCache>> {
    return this.session.run(past, ids, options).finally(nextTask);
  }

  private areClose(expected: TensorRecord, found: TensorRecord): boolean {
    const isHalf = [...this.session.signature.parts, found].some((x) => x.dtype === 'float16');
    const rounding = isHalf ? ROUNDING.float16 : ROUNDING.float32;
    return scope(() => {
      const [a, b] = [expected, found].map((each) => tensor(each).to('float32'));
      const allowed = a.abs().minimum(b.abs()).add(a.amax().abs()).mul(rounding);
      // Logits of -Infinity are equal, but their difference is NaN.
      return a.sub(b).abs().le(allowed).logicalOr(a.eq(b)).all().item();
    });
  }
}
