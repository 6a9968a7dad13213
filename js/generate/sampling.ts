// Choosing a request's next token from its logits.
import { fail } from '../base/errors.js';
import { scope, tensor } from '../index.js';
import type { Tensor, TensorRecord } from '../index.js';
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

function draw(scores: Scores, { temperature, topK, topP, rng }: Sampling): number {
  const top = topK < scores.numel ? scores.topk(topK) : undefined;
  const candidates = top?.values ?? scores;
  // With the greatest at 0, a small temperature cannot overflow.
  const probabilities = candidates.sub(candidates.amax()).div(temperature).softmax();
  const nucleus = topP < 1 ? nucleusOf(probabilities, topP) : undefined;
  const drawn = (nucleus?.values ?? probabilities).multinomial(1, { rng });
  const candidate = nucleus?.indices.indexSelect(0, drawn) ?? drawn;
  return Number((top?.indices.indexSelect(0, candidate) ?? candidate).item());
}

/** `ids` are the request's own, so padding is never penalised. */
export function chooseToken(
  op: string,
  logits: TensorRecord,
  ids: readonly number[],
  sampling: Sampling,
): number {
  return scope(() => {
    const scores = tensor(logits).to('float32', { inplace: true });
    if (sampling.repetitionPenalty !== 1) penalise(scores, ids, sampling.repetitionPenalty);
    const { values, indices } = scores.max(0);
    const greatest = values.item();
    if (Number.isNaN(greatest)) fail(op, 'DTYPE', `the logits after ${ids.length} tokens hold NaN`);
    const isGreedy = Math.fround(sampling.temperature) === 0 || !Number.isFinite(greatest);
    return isGreedy ? Number(indices.item()) : draw(scores, sampling);
  });
}
