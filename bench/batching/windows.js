// Long samples in windows. The first model only doubles its input, so the batcher's own work shows.
import { createBatcher, planWindows } from 'tensordict-wasm';
import { duration, mebibytes, ratio } from '../lib/format.js';
import { inFreshProcess } from '../lib/fresh-process.js';
import { interleave, timeCalls } from '../lib/timing.js';

const WINDOWS = { length: 512, overlap: 128 };
const [SHORTER, LONGER] = [1e6, 1e7];
const TOKENS = 2000;
const ROUNDS = 15;

/** Two batchers that each learned a cost would make different batches of the same work. */
const CALL_COST = 1000;

const OPTIONS = {
  callCost: CALL_COST,
  collate: { fields: { data: { mask: true } } },
  run: (/** @type {import('tensordict-wasm').TensorDict} */ batch) => ({
    y: batch.get('data').mul(2),
  }),
};

/** @param {number} size */
const sampleOf = (size) => new Float32Array(size).map((_, i) => i % 1000);

/** @param {Float32Array} sample */
const stitch = (sample) =>
  createBatcher({ ...OPTIONS, windows: { ...WINDOWS, merge: 'stitch' } }).submit(sample);

/** @param {Float32Array} sample */
function runSeparately(sample) {
  const windows = planWindows(sample.length, WINDOWS);
  const batcher = createBatcher({ ...OPTIONS, trim: { y: true } });
  return batcher.map(windows.map(({ start, end }) => sample.subarray(start, end)));
}

/** How far the resident memory of a process rises while it stitches one sample of this size. */
export async function peakOf(/** @type {number} */ size) {
  const sample = sampleOf(size);
  await stitch(sample.subarray(0, SHORTER));
  const before = process.memoryUsage.rss();
  await stitch(sample);
  return process.resourceUsage().maxRSS * 1024 - before;
}

/** @param {Parameters<typeof interleave>[2]} options */
async function timeOnMiniLM(options) {
  /** @param {string} file */
  const load = (file) => import(new URL(`../../tests/models/${file}`, import.meta.url).href);
  const [minilm, { nativeRunner }] = await Promise.all(['minilm.js', 'native-runner.js'].map(load));
  const run = await nativeRunner({ path: minilm.path });
  const steps = { collate: minilm.options.collate, run, callCost: CALL_COST };
  const ids = Int32Array.from({ length: TOKENS }, (_, i) => 1000 + (i % 5000));
  const windows = { length: 128, overlap: 32 };
  const pieces = planWindows(TOKENS, windows).map(({ start, end }) => ({
    input_ids: ids.subarray(start, end),
  }));
  const whole = createBatcher({ ...steps, windows: { ...windows, merge: 'stitch' } });
  const separate = createBatcher(steps);
  const jobs = [() => whole.submit({ input_ids: ids }), () => separate.map(pieces)];
  return interleave(
    jobs.map((job) => () => timeCalls(job, 1)),
    ROUNDS,
    options,
  );
}

/** @type {import('../lib/report.js').Section} */
export async function run(options) {
  const shorter = sampleOf(SHORTER);
  const { y } = await stitch(shorter);
  if (!shorter.every((x, i) => y.data[i] === 2 * x))
    throw new Error('the stitched output is wrong');
  if (options.smoke) return [];

  // A process inherits its parent's peak, so this comes while the parent is small.
  const peak = Number(await inFreshProcess(new URL(import.meta.url), 'peakOf', LONGER));
  const longer = sampleOf(LONGER);
  const jobs = [() => stitch(shorter), () => stitch(longer), () => runSeparately(longer)];
  const measurements = jobs.map((job) => () => timeCalls(job, 1));
  const [shorterMs, longerMs, separateMs] = await interleave(measurements, ROUNDS, options);
  const [windowsMs, samplesMs] = await timeOnMiniLM(options);

  /** @type {[what: string, ours: number, base: number, show: (n: number) => string, most: number][]} */
  const figures = [
    ['time of 10⁷ elements, beside 10⁶', longerMs, shorterMs, duration, 15],
    ['time of 10⁷, beside its windows as separate samples', longerMs, separateMs, duration, 1.1],
    [`the same for ${TOKENS} tokens through MiniLM`, windowsMs, samplesMs, duration, 1.1],
    ['peak of 10⁷, beside the sample plus its result', peak, 2 * longer.byteLength, mebibytes, 1.2],
  ];
  const rows = figures.map(([what, ours, base, show, most]) => ({
    cells: [what, show(ours), show(base), ratio(ours / base), `≤ ${ratio(most)}`],
    met: ours / base <= most,
  }));
  const note = `The model only doubles float32 elements, which are stitched from windows of ${WINDOWS.length} that overlap by ${WINDOWS.overlap}. MiniLM's windows are a quarter of that. The peak is the rise in resident memory of a fresh process, after one sample of 10⁶.`;
  return [{ columns: ['case', 'windows', 'beside', 'ratio', 'target'], rows, note }];
}
