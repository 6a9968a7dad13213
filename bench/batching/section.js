// Races the batcher on real models against the three strategies that people write by hand.
import { createBatcher } from 'tensordict-wasm';
import { sum } from '../lib/data.js';
import { duration, percent, ratio } from '../lib/format.js';
import { median } from '../lib/timing.js';

const FIXED_SIZE = 32;
const MOST_OVER_BEST = 1.1;
const LEAST_GAIN_WHEN_RAGGED = 1.5;

/**
 * @typedef {object} Workload One of tests/models/workloads.js.
 * @property {object[]} samples
 * @property {(sample: object) => number} lengthOf
 * @property {(samples: object[]) => Promise<unknown[]>} byHand
 * @property {(answers: unknown[], expected: unknown[]) => boolean} agree
 * @property {boolean} [paddingChangesAnswers] The padded strategies are then not held to `agree`.
 * @property {import('tensordict-wasm').BatcherOptions} options
 * @typedef {{ run: () => Promise<unknown[]>, padding: () => number }} Strategy
 */

const MODELS = [
  { name: 'vad', title: 'Silero VAD', count: 512, warmUps: 12, rounds: 15, isRagged: false },
  {
    name: 'attention',
    title: 'small attention model',
    count: 512,
    warmUps: 12,
    rounds: 9,
    isRagged: true,
  },
  { name: 'ocr', title: 'PP-OCRv4', count: 40, warmUps: 1, rounds: 5, isRagged: true },
];

/**
 * @param {Workload} workload
 * @param {number} size
 * @param {boolean} sorts
 * @returns {Strategy}
 */
function fixedBatches({ samples, lengthOf, byHand }, size, sorts) {
  const lengths = samples.map(lengthOf);
  const order = [...samples.keys()];
  if (sorts) order.sort((a, b) => lengths[a] - lengths[b]);
  const batches = Array.from({ length: Math.ceil(order.length / size) }, (_, i) =>
    order.slice(i * size, (i + 1) * size),
  );
  const padded = batches.map((batch) => batch.length * Math.max(...batch.map((i) => lengths[i])));
  return {
    padding: () => 1 - sum(lengths) / sum(padded),
    async run() {
      const results = Array(samples.length);
      for (const batch of batches) {
        const rows = await byHand(batch.map((i) => samples[i]));
        batch.forEach((sample, row) => (results[sample] = rows[row]));
      }
      return results;
    },
  };
}

/**
 * @param {Workload} workload
 * @returns {Strategy}
 */
function defaultBatcher({ samples, options }) {
  const batcher = createBatcher(options);
  let before = batcher.stats();
  return {
    padding() {
      const { elements, paddedElements } = batcher.stats();
      return 1 - (elements - before.elements) / (paddedElements - before.paddedElements);
    },
    run() {
      before = batcher.stats();
      return batcher.map(samples);
    },
  };
}

/**
 * Median milliseconds of strategies that take turns. One that is far behind sits out the later
 * rounds, which go to the close ones.
 * @param {Strategy[]} strategies
 * @param {number} rounds
 */
async function race(strategies, rounds) {
  const times = strategies.map(() => /** @type {number[]} */ ([]));
  for (let round = 0; round < rounds; round++) {
    const best = Math.min(...times.flat());
    for (const turn of strategies.keys()) {
      const which = (round + turn) % strategies.length;
      if (round > 0 && Math.min(...times[which]) > Math.max(1.8 * best, 2000)) continue;
      const start = performance.now();
      await strategies[which].run();
      times[which].push(performance.now() - start);
    }
  }
  return times.map(median);
}

/** @type {import('../lib/report.js').Section} */
export async function run({ smoke, wants }) {
  /** @param {string} file */
  const load = (file) => import(new URL(`../../tests/models/${file}`, import.meta.url).href);
  const [{ host }, workloads] = await Promise.all(['node-host.js', 'workloads.js'].map(load));

  const rows = [];
  for (const { name, title, count, warmUps, rounds, isRagged } of MODELS.filter((m) =>
    wants(m.name),
  )) {
    /** @type {Workload} */
    const workload = await workloads[name](host, smoke ? 4 : count);
    const strategies = [
      fixedBatches(workload, 1, false),
      fixedBatches(workload, FIXED_SIZE, false),
      fixedBatches(workload, FIXED_SIZE, true),
      defaultBatcher(workload),
    ];
    const answers = [];
    for (const strategy of strategies) answers.push(await strategy.run());
    for (const answer of workload.paddingChangesAnswers ? [answers[3]] : answers) {
      if (!workload.agree(answer, answers[0])) throw new Error(`${title}: the answers differ`);
    }
    if (smoke) continue;

    for (let pass = 0; pass < warmUps; pass++) await strategies[3].run();
    const times = await race(strategies, rounds);
    const [alone, arrival, sorted, ours] = times;
    const overBest = ours / Math.min(alone, arrival, sorted);
    const gain = arrival / ours;
    rows.push({
      cells: [
        `${title}, ${count} samples`,
        ...strategies.map(({ padding }, i) => `${duration(times[i])} (${percent(padding())})`),
        ratio(overBest),
        ratio(gain),
      ],
      met: overBest <= MOST_OVER_BEST && (!isRagged || gain >= LEAST_GAIN_WHEN_RAGGED),
    });
  }
  const strategies = ['one at a time', 'arrival order', 'sorted', 'batcher'];
  const note =
    `The targets: the batcher takes at most ${ratio(MOST_OVER_BEST)} the time of the best other ` +
    `strategy, and on ragged samples is ${ratio(LEAST_GAIN_WHEN_RAGGED)} as fast as arrival order.`;
  return [{ columns: ['model', ...strategies, 'batcher ÷ best', 'arrival ÷ batcher'], rows, note }];
}
