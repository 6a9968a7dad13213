// A search index in each dtype times one query, against the same in float32.
import assert from 'node:assert/strict';
import { createRng, randn, scope } from 'tensordict-wasm';
import { duration, ratio } from '../lib/format.js';
import { timeJobs } from '../lib/timing.js';

/** @typedef {import('tensordict-wasm').DType} DType */

const SHAPE = [10000, 384];
const EFFORT = { rounds: 15, sampleMs: 5, warmUpMs: 100, settles: true };

/** @type {{ matrix: DType, vector: DType, result: DType, target?: number }[]} */
const CASES = [
  { matrix: 'float32', vector: 'float32', result: 'float32' },
  { matrix: 'float16', vector: 'float32', result: 'float32', target: 1.5 },
  { matrix: 'bfloat16', vector: 'float32', result: 'float32', target: 1.5 },
  { matrix: 'int8', vector: 'float32', result: 'float32', target: 1.5 },
  { matrix: 'int8', vector: 'int8', result: 'int32', target: 0.5 },
];

/** @type {import('../lib/report.js').Section} */
export async function run(context) {
  const rng = createRng(1);
  // Whole numbers within int8, which every dtype holds and adds up exactly.
  const [index, query] = [SHAPE, SHAPE.slice(1)].map((shape) =>
    scope(() => randn(shape, { rng }).mul(20).round().clamp(-127, 127)),
  );
  const expected = index.matmul(query);
  const jobs = CASES.map(({ matrix, vector, result }) => {
    const [left, right] = [index.to(matrix), query.to(vector)];
    const multiply = () => left.matmul(right, { dtype: result });
    assert.ok(
      scope(() => multiply().to('float32').equals(expected)),
      `${matrix} by ${vector}`,
    );
    return () => multiply().dispose();
  });
  if (context.smoke) return [];
  const times = await timeJobs(jobs, EFFORT, context);
  const rows = CASES.map(({ matrix, vector, target }, at) => {
    const cost = times[at] / times[0];
    return {
      cells: [matrix, vector, duration(times[at]), ratio(cost), target ? `≤ ${target}×` : ''],
      met: target ? cost <= target : undefined,
    };
  });
  return [{ columns: [`[${SHAPE}]`, 'times a vector of', 'time', 'over float32', 'target'], rows }];
}
