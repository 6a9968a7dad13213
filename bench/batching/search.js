// Races the semantic search example against Transformers.js's pipeline, from texts to vectors.
import { randomIntegers, sum, times } from '../lib/data.js';
import { duration, percent, ratio } from '../lib/format.js';
import { median, timeCalls } from '../lib/timing.js';

const TEXTS = 128;
const ROUNDS = 3;
const TOLERANCE = 1e-4;
const RIVALS = [
  { name: 'one at a time', size: 1, target: 1 },
  { name: 'in batches of 32', size: 32, target: 1.5 },
];

/**
 * Runs of the sample's words, from 4 to 128 long. Each doubling of the length is equally likely.
 * @param {string[]} sample
 * @param {number} count
 */
function raggedTexts(sample, count) {
  const words = sample.join(' ').split(' ');
  const next = randomIntegers(5);
  return times(count, () => {
    const length = Math.round(2 ** (next(200, 700) / 100));
    const start = next(0, words.length - length);
    return words.slice(start, start + length).join(' ');
  });
}

/**
 * The share of padding when texts of these lengths run in batches of `size`, which divides their count.
 * @param {number[]} lengths
 * @param {number} size
 */
function paddingOf(lengths, size) {
  const longest = times(lengths.length / size, (at) =>
    Math.max(...lengths.slice(at * size, (at + 1) * size)),
  );
  return 1 - sum(lengths) / (size * sum(longest));
}

/** @type {import('../lib/report.js').Section} */
export async function run({ smoke }) {
  const { embedder, largestDifference, ourVectors, pipelineVectors, sample, tokenCount } =
    await import(new URL('../../tests/models/search-reference.js', import.meta.url).href);
  const texts = raggedTexts(sample, smoke ? 4 : TEXTS);
  const jobs = [
    () => ourVectors(texts),
    ...RIVALS.map(
      ({ size }) =>
        () =>
          pipelineVectors(texts, size),
    ),
  ];

  // This is also everyone's warm-up.
  const expected = await jobs[0]();
  for (const job of jobs.slice(1)) {
    const difference = largestDifference(await job(), expected);
    if (!(difference < TOLERANCE)) throw new Error(`The vectors differ by ${difference}`);
  }
  if (smoke) return [];

  const samples = jobs.map(() => /** @type {number[]} */ ([]));
  for (let round = 0; round < ROUNDS; round++) {
    for (const [at, job] of jobs.entries()) samples[at].push(await timeCalls(job, 1));
  }
  const [ours, ...theirs] = samples.map(median);
  const { elements, paddedElements } = embedder.stats();
  const ourCell = `${duration(ours)} (${percent(1 - elements / paddedElements)})`;
  /** @type {number[]} */
  const lengths = texts.map(tokenCount);
  const rows = RIVALS.map(({ name, size, target }, at) => ({
    cells: [
      name,
      `${duration(theirs[at])} (${percent(paddingOf(lengths, size))})`,
      ourCell,
      ratio(theirs[at] / ours),
      `lead ≥ ${target}×`,
    ],
    met: theirs[at] / ours >= target,
  }));
  const note =
    `${TEXTS} texts of ${Math.min(...lengths)} to ${Math.max(...lengths)} tokens, from strings to unit vectors, which agree to 1e-4. ` +
    "Both run all-MiniLM-L6-v2 in float32 on one thread of ONNX Runtime's native build. The share in brackets is padding.";
  return [
    { columns: ['the pipeline runs', 'Transformers.js', 'ours', 'lead', 'target'], rows, note },
  ];
}
