// Choosing a request's next token from its logits.
import { fail } from '../../base/errors.js';
import { scope, tensor } from '../../index.js';
import type { Tensor, TensorRecord } from '../../index.js';
import type { Sampling } from './options.js';

type Scores = Tensor<'float32'>;

/** `topP` seldom needs more tokens than this, and sorting a whole vocabulary is slow. */
const FIRST_CANDIDATES = 256;

/** Lowers the score of each id once, however often it is listed. */
function penalise(scores: Scores, ids: readonly number[], penalty: number): void {
  const places = tensor(ids, { dtype: 'int64' });
  const before = scores.indexSelect(0, places);
  scores.setAt_([places], before.mul(penalty).where(before.lt(0), before.div(penalty)));
}

/** The fewest of the greatest probabilities that add up to `topP`, and their places. */
function nucleusOf(probabilities: Scores, topP: number) {
  const { numel } = probabilities;
  for (let count = FIRST_CANDIDATES; ; count *= 16) {
    const { values, indices } = probabilities.topk(Math.min(count, numel));
    const needed = Number(values.cumsum().lt(topP).sum().item()) + 1;
    if (needed > count && count < numel) continue;
    return { values: values.narrow(0, 0, Math.min(needed, numel)), indices };
  }
}

/** The `count` greatest scores, and any that equal the last of them, as in Hugging Face's top-k. */
function topWithTies(scores: Scores, count: number) {
  const top = scores.topk(count);
  const least = top.values.amin().item();
  // A score of -Infinity is never drawn, and a grammar may leave little else.
  const withTies = least === -Infinity ? count : Number(scores.ge(least).sum().item());
  return withTies > count ? scores.topk(withTies) : top;
}

function draw(scores: Scores, { temperature, topK, topP, rng }: Sampling): number {
  const top = topK < scores.numel ? topWithTies(scores, topK) : undefined;
  const candidates = top?.values ?? scores;
  // With the greatest at 0, a small temperature cannot overflow.
  const probabilities = candidates.sub(candidates.amax()).div(temperature).softmax();
  const nucleus = topP < 1 ? nucleusOf(probabilities, topP) : undefined;
  const drawn = (nucleus?.values ?? probabilities).multinomial(1, { rng });
  const candidate = nucleus?.indices.indexSelect(0, drawn) ?? drawn;
  return Number((top?.indices.indexSelect(0, candidate) ?? candidate).item());
}

const toScores = (logits: TensorRecord): Scores => tensor(logits).to('float32', { inplace: true });

/** The request's own ids, so that padding is never penalised. */
interface History {
  /** The prompt and the answer so far. */
  ids: readonly number[];
  /** The answer so far. */
  tokens: readonly number[];
}

function penalised(logits: TensorRecord, { ids }: History, penalty: number): Scores {
  const scores = toScores(logits);
  if (penalty !== 1) penalise(scores, ids, penalty);
  return scores;
}

/** The user's function runs in no scope of ours, which would free the tensors that it makes. */
function processed(op: string, logits: TensorRecord, history: History, sampling: Sampling) {
  const data = scope(() => penalised(logits, history, sampling.repetitionPenalty).toTypedArray());
  const { processLogits } = sampling;
  const returned: unknown = processLogits!(data, [...history.tokens]);
  if (returned instanceof Promise) {
    returned.catch(() => undefined);
    fail(
      op,
      'ARGUMENT',
      'processLogits gave a promise, but must edit the logits before it returns',
    );
  }
  return data;
}

export function chooseToken(
  op: string,
  logits: TensorRecord,
  history: History,
  sampling: Sampling,
): number {
  const edited = sampling.processLogits && processed(op, logits, history, sampling);
  return scope(() => {
    const scores = edited ? tensor(edited) : penalised(logits, history, sampling.repetitionPenalty);
    const { values, indices } = scores.max(0);
    const greatest = values.item();
    const isFinite = Number.isFinite(greatest);
    if (!isFinite) {
      const source = edited ? 'that processLogits left' : 'that the model gave';
      const which = `the logits ${source} after ${history.ids.length} tokens`;
      if (Number.isNaN(greatest)) fail(op, 'DTYPE', `${which} hold NaN`);
      if (!scores.isfinite().any().item()) fail(op, 'DTYPE', `${which} hold no finite number`);
    }
    const isGreedy = Math.fround(sampling.temperature) === 0 || !isFinite;
    return isGreedy ? Number(indices.item()) : draw(scores, sampling);
  });
}

export function logProbabilityOf(token: number, logits: TensorRecord): number {
  return scope(() => toScores(logits).logSoftmax().narrow(0, token, 1).item());
}

export function holdsNaN(logits: TensorRecord): boolean {
  return scope(() => tensor(logits).isnan().any().item());
}
