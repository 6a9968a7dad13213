// What a session does not show of its model is found out by running it on a few made-up tokens.
import { nextTask } from '../../async/turns.js';
import { isOutOfRoom } from '../../base/errors.js';
import { scope, tensor } from '../../index.js';
import type { PaddingSide, TensorRecord } from '../../index.js';
import type { Step } from '../model.js';
import { release, type OnnxCache, type Padding } from './cache.js';
import type { DecoderSession } from './session.js';

/** Lengths far apart, so that a model that counts padding as positions is far off. */
const SHORT_PROMPT = 2;
const LONG_PROMPT = 11;
/** The second step shows whether the first put its keys and values in the right column. */
const STEPS = 2;

/** How far rounding may move a logit, as a share of its own size plus that of the greatest. */
const ROUNDING = { float16: 1e-2, float32: 1e-4 };

/** The runs of one trial. It keeps their caches, to free them whatever happens. */
class Trial {
  private readonly caches: OnnxCache[] = [];

  constructor(private readonly session: DecoderSession) {}

  async run(
    past: OnnxCache | undefined,
    ids: number[][],
    side?: Padding,
  ): Promise<Step<OnnxCache>> {
    const step = await this.session.run(past, ids, side);
    this.caches.push(step.cache);
    await nextTask();
    return step;
  }

  /** Feeds one row these chunks in turn. */
  async read(chunks: number[][]): Promise<Step<OnnxCache>> {
    const { takesOneToken } = this.session.signature;
    const [first, ...rest] = takesOneToken ? chunks.flat().map((id) => [id]) : chunks;
    let step = await this.run(undefined, [first]);
    for (const chunk of rest) step = await this.run(step.cache, [chunk]);
    return step;
  }

  /** The logits of each row at each of a few steps, after these prompts. */
  async continueFrom(prompts: number[][], side: Padding): Promise<TensorRecord[][]> {
    const selections = [];
    for (const prompt of prompts) {
      selections.push({ cache: (await this.read([prompt])).cache, rows: [0] });
    }
    let cache = await this.session.join(selections, side);
    const steps: TensorRecord[][] = [];
    for (let at = 0; at < STEPS; at++) {
      const repeated = prompts.map((prompt) => [prompt[at]]);
      const step = await this.run(cache, repeated, side);
      steps.push(step.logits);
      cache = step.cache;
    }
    return prompts.map((_, row) => steps.map((logits) => logits[row]));
  }

  /** Whether `attempt` gives the `expected` logits. A model may also refuse what it cannot do. */
  async gives(expected: TensorRecord[], attempt: () => Promise<TensorRecord[]>): Promise<boolean> {
    let found: TensorRecord[];
    try {
      found = await attempt();
    } catch (error) {
      // A shortage of our own memory says nothing about the model.
      if (isOutOfRoom(error) || this.session.isShutDown) throw error;
      return false;
    }
    const isHalf = [...this.session.signature.parts, ...found].some((x) => x.dtype === 'float16');
    const rounding = isHalf ? ROUNDING.float16 : ROUNDING.float32;
    return expected.every((logits, at) => areClose(logits, found[at], rounding));
  }

  end(): void {
    for (const { tensors } of this.caches) release(tensors);
  }
}

function areClose(expected: TensorRecord, found: TensorRecord, rounding: number): boolean {
  return scope(() => {
    const [a, b] = [expected, found].map((logits) => tensor(logits).to('float32'));
    const allowed = a.abs().minimum(b.abs()).add(a.amax().abs()).mul(rounding);
    // Logits of -Infinity are equal, but their difference is NaN.
    return a.sub(b).abs().le(allowed).logicalOr(a.eq(b)).all().item();
  });
}

async function inTrial<T>(session: DecoderSession, work: (trial: Trial) => Promise<T>): Promise<T> {
  const trial = new Trial(session);
  try {
    return await work(trial);
  } finally {
    trial.end();
  }
}

/** Varied ids from the start of the vocabulary, since the logits may outnumber the embeddings. */
function madeUpPrompt(length: number, vocabularySize: number): number[] {
  const range = Math.min(vocabularySize, 1000);
  return Array.from({ length }, (_, at) => (length * 131 + at * 373) % range);
}

export function findVocabularySize(session: DecoderSession): Promise<number> {
  return inTrial(session, async (trial) => (await trial.read([[0]])).logits[0].shape[0]);
}

/** The side on which padding leaves a short and a long row with the logits that each has alone. */
export function findPadding(session: DecoderSession, vocabularySize: number): Promise<Padding> {
  const prompts = [SHORT_PROMPT, LONG_PROMPT].map((length) => madeUpPrompt(length, vocabularySize));
  return inTrial(session, async (trial) => {
    const alone: TensorRecord[] = [];
    for (const prompt of prompts) alone.push(...(await trial.continueFrom([prompt], 'none'))[0]);
    for (const side of ['left', 'right'] satisfies PaddingSide[]) {
      const together = async () => (await trial.continueFrom(prompts, side)).flat();
      if (await trial.gives(alone, together)) return side;
    }
    return 'none';
  });
}

/** Some exports take only one token after a cache, or let a chunk's tokens see those that follow. */
export function findWhetherChunksWork(
  session: DecoderSession,
  vocabularySize: number,
): Promise<boolean> {
  const prompt = madeUpPrompt(LONG_PROMPT, vocabularySize);
  const chunks = [prompt.slice(0, SHORT_PROMPT), prompt.slice(SHORT_PROMPT)];
  return inTrial(session, async (trial) => {
    const whole = await trial.read([prompt]);
    return trial.gives(whole.logits, async () => (await trial.read(chunks)).logits);
  });
}
