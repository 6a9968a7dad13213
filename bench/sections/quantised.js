// A search index in each dtype times one query, against the same in float32.
import assert from 'node:assert/strict';
import { createRng, randn, scope } from 'tensordict-wasm';
import { duration, ratio } from '../lib/format.js';
import { timeJobs } from '../lib/timing.js';

/** @typedef {import('tensordict-wasm').DType} DType */

const WIDTH = 384;
const DISTINCT_ROWS = 10000;
/** In float32, the first fits the last cache of many processors, and the second that of few. */
const SIZES = { '15 MB': 1, '300 MB': 20 };
const EFFORT = { rounds: 15, sampleMs: 5, warmUpMs: 100, settles: true };

/** @type {{ matrix: DType, vector: DType, result: DType, target?: number }[]} */
const CASES = [
  { matrix: 'float32', vector: 'float32', result: 'float32' },
  { matrix: 'float16', vector: 'float32', result: 'float32', target: 1.5 },
  { matrix: 'bfloat16', vector: 'float32', result: 'float32', target: 1.5 },
  { matrix: 'int8', vector: 'float32', result: 'float32', target: 1.5 },
  { matrix: 'int8', vector: 'int8', result: 'int32', target: 0.5 },
];

/**
 * @param {import('tensordict-wasm').Tensor} index
 * @param {import('tensordict-wasm').Tensor} query
 * @returns {(() => void)[]} A job for each case, whose product has been checked.
 */
function makeJobs(index, query) {
  const expected = index.matmul(query);
  return CASES.map(({ matrix, vector, result }) => {
    const [left, right] = [index.to(matrix), query.to(vector)];
    const multiply = () => left.matmul(right, { dtype: result });
    assert.ok(
      scope(() => multiply().to('float32').equals(expected)),
      `${matrix} by ${vector}`,
    );
    return () => multiply().dispose();
  });
}

/** @type {import('../lib/report.js').Section} */
export async function run(context) {
  const rng = createRng(1);
  // Whole numbers within int8, which every dtype holds and adds up exactly.
  const [vectors, query] = [[DISTINCT_ROWS, WIDTH], [WIDTH]].map((shape) =>
    scope(() => randn(shape, { rng }).mul(20).round().clamp(-127, 127)),
  );
  const rows = [];
  for (const [size, copies] of Object.entries(SIZES)) {
    const jobs = makeJobs(vectors.repeat([copies, 1]), query);
    if (context.smoke) return [];
    const times = await timeJobs(jobs, EFFORT, context);
    for (const [at, { matrix, vector, target }] of CASES.entries()) {
      const cost = times[at] / times[0];
      const figures = [duration(times[at]), ratio(cost), target ? `≤ ${target}×` : ''];
      rows.push({
        cells: [size, `${matrix} by ${vector}`, ...figures],
        met: target ? cost <= target : undefined,
      });
    }
  }
  const columns = ['size in float32', 'matrix by vector', 'time', 'over float32', 'target'];
  return [{ columns, rows, note: `Each row of the matrix has ${WIDTH} elements.` }];
}
