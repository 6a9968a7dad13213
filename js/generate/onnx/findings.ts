// What the trials have shown of a model, and when to make the next one.
import type { PaddingSide } from '../../index.js';
import type { Limits } from '../requests/options.js';
import type { DecoderSession } from './session.js';
import { FIRST_LENGTH, type Padding, type Trials } from './trials.js';

/** The most runs of the model between two tries of a trial that throws. */
const LONGEST_PAUSE = 1024;

const powerOfTwoFrom = (length: number): number => 2 ** Math.ceil(Math.log2(length));

export class Findings {
  /** How rows are known to share a step, if they are. */
  padding: Padding | undefined;
  /** The model is known to change its ways somewhere past this length. */
  longestPossible = Infinity;

  private longestTried = FIRST_LENGTH;
  private readonly verdicts = new Map<string, boolean>();
  /** For each trial that threw, how many runs it waits for, and the count at which that ends. */
  private readonly pauses = new Map<string, { runs: number; end: number }>();

  constructor(
    private readonly session: DecoderSession,
    private readonly trials: Trials,
    private readonly limits: Limits,
    /** The ways to share a step that are worth a trial, the best first. */
    private readonly candidates: Padding[],
    /** The way that the user named, which is taken on trust. */
    named: Padding | undefined,
  ) {
    this.padding = named;
  }

  /** The side of any padding that a cache has. */
  get side(): PaddingSide {
    return this.padding === 'right' ? 'right' : 'left';
  }

  get chunksFail(): boolean {
    return this.verdicts.get('chunks') === false;
  }

  async findVocabulary(): Promise<void> {
    if (this.session.vocabularySize !== undefined) return;
    await this.verdict('vocabulary', () => this.trials.showVocabulary().then(() => true));
  }

  async findPadding(): Promise<void> {
    for (const padding of this.candidates) {
      // Rows of equal length have no padding, so a better way may still replace that one.
      if (this.padding === 'left' || this.padding === 'right') return;
      if (await this.verdict(padding, () => this.trials.sharing(padding))) this.padding = padding;
    }
  }

  chunksWork(): Promise<boolean> {
    return this.verdict('chunks', () => this.trials.chunks());
  }

  /**
   * Whether the model treats a run that reaches `length` as it does a short one. The lengths that
   * are tried double. They are powers of two, as are those at which models change.
   */
  async holdsUpTo(length: number): Promise<boolean> {
    if (length <= this.longestTried) return true;
    if (length > this.longestPossible) return false;
    const { maxTokens, contextLength } = this.limits;
    const mostForPair = Math.floor(maxTokens / 2);
    const inPair = length <= mostForPair && (await this.prefersPair());
    const next = Math.min(powerOfTwoFrom(length), contextLength, inPair ? mostForPair : maxTokens);
    const name = `length ${next}`;
    const holds = await this.verdict(name, () =>
      inPair
        ? this.trials.lengthInPair(next, this.side)
        : this.trials.lengthInOneRow(next, this.longestTried),
    );
    if (holds) this.longestTried = next;
    else if (this.verdicts.has(name)) this.longestPossible = powerOfTwoFrom(next) / 2;
    return holds;
  }

  /** A decoder that never batches tries a pair only where one row would cost much more. */
  private async prefersPair(): Promise<boolean> {
    const { inputs } = this.session.signature;
    if (this.limits.maxBatchSize === 1 && inputs.has('position_ids')) return false;
    await this.findPadding();
    return this.padding === 'left' || this.padding === 'right';
  }

  /**
   * An error may come from the model or from the moment, so it is no verdict. It counts as a no
   * until the trial is made again, after a pause that doubles each time.
   */
  private async verdict(name: string, trial: () => Promise<boolean>): Promise<boolean> {
    const { runtime } = this.session;
    const pause = this.pauses.get(name);
    if (!this.verdicts.has(name) && runtime.runs >= (pause?.end ?? 0)) {
      try {
        this.verdicts.set(name, await trial());
      } catch {
        const runs = pause ? Math.min(2 * pause.runs, LONGEST_PAUSE) : 1;
        this.pauses.set(name, { runs, end: runtime.runs + runs });
      }
    }
    return this.verdicts.get(name) ?? false;
  }
}
