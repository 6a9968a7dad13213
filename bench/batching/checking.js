// What it costs that the batcher tests its answers: batching 'auto' against 'padded', on MiniLM.
import { createBatcher } from 'tensordict-wasm';
import { duration, ratio } from '../lib/format.js';
import { median, timeCalls } from '../lib/timing.js';

const TEXTS = 1000;
/** The two take turns after this many texts, so that a drift of the machine slows both alike. */
const TEXTS_PER_TURN = 250;
const ROUNDS = 5;
const MOST_OVER_PADDED = 1.03;

/** @type {import('../lib/report.js').Section} */
export async function run({ smoke }) {
  /** @param {string} file */
  const load = (file) => import(new URL(`../../tests/models/${file}`, import.meta.url).href);
  const [minilm, { nativeRunner }, { sentences }] = await Promise.all(
    ['minilm.js', 'native-runner.js', 'workloads.js'].map(load),
  );
  const options = { ...minilm.options, run: await nativeRunner({ path: minilm.path }) };
  const texts = sentences(smoke ? 8 : TEXTS, 4, 64);

  /** Both batchers are new, so all the tests of 'auto' are counted. */
  async function timeRound() {
    const sides = ['padded', 'auto'].map((batching) => ({
      batcher: createBatcher({ ...options, batching }),
      ms: 0,
    }));
    for (let start = 0; start < texts.length; start += TEXTS_PER_TURN) {
      const part = texts.slice(start, start + TEXTS_PER_TURN);
      const inTurn = (start / TEXTS_PER_TURN) % 2 === 0 ? sides : [...sides].reverse();
      for (const side of inTurn) side.ms += await timeCalls(() => side.batcher.map(part), 1);
    }
    const [padded, auto] = sides;
    const { batching, batchingReason, checks } = auto.batcher.stats();
    if (batching !== 'padded') throw new Error(batchingReason);
    return { padded: padded.ms, auto: auto.ms, checks };
  }

  await createBatcher(options).map(texts.slice(0, 64));
  const rounds = [await timeRound()];
  if (smoke) return [];
  while (rounds.length < ROUNDS) rounds.push(await timeRound());

  const cost = median(rounds.map(({ padded, auto }) => auto / padded));
  const cells = [
    `all-MiniLM-L6-v2, ${TEXTS} texts`,
    duration(median(rounds.map(({ padded }) => padded))),
    duration(median(rounds.map(({ auto }) => auto))),
    String(median(rounds.map(({ checks }) => checks))),
    `${cost.toFixed(3)}×`,
    `≤ ${ratio(MOST_OVER_PADDED)}`,
  ];
  const columns = ['model', "'padded'", "'auto'", 'extra runs', 'auto ÷ padded', 'target'];
  const note = `The median of ${ROUNDS} rounds, each with new batchers, on one thread of ONNX Runtime's native build.`;
  return [{ columns, rows: [{ cells, met: cost <= MOST_OVER_PADDED }], note }];
}
