// Races a batcher with two workers against one sample at a time on one thread, on real models.
import { availableParallelism } from 'node:os';
import { duration, ratio } from '../lib/format.js';
import { median, timeCalls } from '../lib/timing.js';

const WORKERS = 2;
const WARM_UPS = 2;
const ROUNDS = 7;
const LONGEST_BLOCK_MS = 50;

const MODELS = [
  { name: 'minilm', title: 'all-MiniLM-L6-v2', count: 96, leastGain: 1.8 },
  { name: 'ocr', title: 'PP-OCRv4', count: 64, leastGain: 1.7 },
];

/**
 * Runs a job, and gives its answers, its time, and the longest that a 1 ms timer was kept waiting meanwhile.
 * @param {() => Promise<unknown>} job
 */
async function timeWatched(job) {
  const start = performance.now();
  let lastTick = start;
  let blockMs = 0;
  function tick() {
    const now = performance.now();
    blockMs = Math.max(blockMs, now - lastTick);
    lastTick = now;
  }
  const timer = setInterval(tick, 1);
  const answers = await job().finally(() => clearInterval(timer));
  tick();
  return { answers, ms: lastTick - start, blockMs };
}

/** @type {import('../lib/report.js').Section} */
export async function run({ smoke, wants }) {
  const workloads = await import(
    new URL('../../tests/models/worker-workloads.js', import.meta.url).href
  );

  const rows = [];
  for (const { name, title, count, leastGain } of MODELS.filter(({ name }) => wants(name))) {
    const { onWorkers, oneAtATime, agree, close } = await workloads[name](
      smoke ? 4 : count,
      WORKERS,
    );
    try {
      const expected = await oneAtATime();
      const first = await timeWatched(onWorkers);
      if (!agree(first.answers, expected)) throw new Error(`${title}: the answers differ`);
      if (smoke) continue;

      const blocks = [first.blockMs];
      for (let pass = 0; pass < WARM_UPS; pass++) {
        blocks.push((await timeWatched(onWorkers)).blockMs);
      }
      /** @type {number[]} */
      const alone = [];
      const ours = [];
      for (let round = 0; round < ROUNDS; round++) {
        alone.push(await timeCalls(oneAtATime, 1));
        const { ms, blockMs } = await timeWatched(onWorkers);
        ours.push(ms);
        blocks.push(blockMs);
      }
      // A ratio within each round is not moved by the machine's drift between rounds.
      const gain = median(ours.map((ms, round) => alone[round] / ms));
      const longestBlock = Math.max(...blocks);
      rows.push({
        cells: [
          `${title}, ${count} samples`,
          duration(median(alone)),
          duration(median(ours)),
          ratio(gain),
          `≥ ${ratio(leastGain)}`,
          duration(longestBlock),
        ],
        met: gain >= leastGain && longestBlock < LONGEST_BLOCK_MS,
      });
    } finally {
      await close();
    }
  }
  const columns = [
    'model',
    'one at a time',
    `${WORKERS} workers`,
    'gain',
    'target',
    'longest block',
  ];
  const note = `On ${availableParallelism()} cores. The main thread must never be blocked for ${LONGEST_BLOCK_MS} ms.`;
  return [{ columns, rows, note }];
}
