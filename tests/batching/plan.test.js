// planBatches against searches that share none of its reasoning.
import assert from 'node:assert/strict';
import { planBatches } from 'tensordict-wasm';
import { failsWith, seededRandom, test } from '../support/index.js';
import { range } from './support.js';

function batchCost(count, longest, { maxBatchSize, maxTokens, callCost }) {
  const fits = count <= maxBatchSize && (count === 1 || count * longest <= maxTokens);
  return fits ? callCost + count * longest : Infinity;
}

function planCost(lengths, limits) {
  const plan = planBatches(lengths, limits);
  assert.deepEqual(
    plan.flat().sort((a, b) => a - b),
    range(lengths.length),
  );
  const longest = (batch) => batch.reduce((most, i) => Math.max(most, lengths[i]), 0);
  return plan.reduce((sum, batch) => sum + batchCost(batch.length, longest(batch), limits), 0);
}

/** Tries every partition into sets. */
function bruteForce(lengths, limits, batches = []) {
  if (lengths.length === 0) {
    return batches.reduce((sum, b) => sum + batchCost(b.length, Math.max(...b), limits), 0);
  }
  const [first, ...rest] = lengths;
  const joined = batches.map((batch, i) => batches.with(i, [...batch, first]));
  return Math.min(...[...joined, [...batches, [first]]].map((b) => bruteForce(rest, limits, b)));
}

/** Tries every cut of the sorted lengths. */
function quadraticSearch(lengths, limits) {
  const best = [0];
  lengths
    .toSorted((a, b) => a - b)
    .forEach((longest, i) => {
      best.push(Math.min(...best.map((cost, j) => cost + batchCost(i + 1 - j, longest, limits))));
    });
  return best.at(-1);
}

for (const [search, trials, most] of [
  [bruteForce, 600, 8],
  [quadraticSearch, 150, 300],
]) {
  test(`the plan costs what ${search.name} finds`, () => {
    const random = seededRandom(most);
    for (let trial = 0; trial < trials; trial++) {
      const longest = random.pick([3, 20, 500]);
      const lengths = range(random.integer(1, most)).map(() => random.integer(0, longest));
      const limits = {
        maxBatchSize: random.pick([1, 2, 3, 5, 32, Infinity]),
        maxTokens: random.pick([Infinity, random.integer(1, 10 * longest)]),
        callCost: random.pick([0, 0.5, 3, 40, 2000, 1e9]),
      };
      const input = JSON.stringify({ lengths, limits });
      assert.equal(planCost(lengths, limits), search(lengths, limits), input);
    }
  });
}

test('batches come longest first, and equal lengths keep their order', () => {
  assert.deepEqual(planBatches([5, 6, 100, 7]), [[2], [3, 1, 0]]);
  const equal = planBatches([4, 4, 4, 4, 4], { maxBatchSize: 2, callCost: 0 });
  assert.deepEqual(equal, [[0, 1], [2, 3], [4]]);
  assert.deepEqual(planBatches([]), []);
});

test('an item longer than maxTokens goes alone', () => {
  assert.deepEqual(planBatches([2, 50, 2, 50], { maxTokens: 10 }), [[1], [3], [0, 2]]);
});

test('an infinite callCost gives the fewest batches, with the least padding', () => {
  const plan = planBatches([9, 1, 1, 1], { maxBatchSize: 3, callCost: Infinity });
  assert.deepEqual(plan, [[0], [1, 2, 3]]);
});

test('lengths may be any TypedArray', () => {
  for (const lengths of [Uint8Array.of(0, 3, 90, 4).subarray(1), BigInt64Array.of(3n, 90n, 4n)]) {
    assert.deepEqual(planBatches(lengths), planBatches([3, 90, 4]));
  }
});

test('100,000 lengths are planned within any limits', () => {
  const random = seededRandom(1);
  const lengths = range(100_000).map(() => random.integer(1, 4096));
  const costs = [1, 32, 5000, Infinity].map((maxBatchSize) =>
    planCost(lengths, { maxBatchSize, maxTokens: 1e8, callCost: 1e7 }),
  );
  costs.reduce((tighter, looser) => (assert.ok(looser < tighter), looser), Infinity);
});

test('bad lengths and limits are refused by name', () => {
  for (const length of [-1, 1.5, NaN, Infinity, 2 ** 32, '3', null, undefined, [2]]) {
    assert.throws(() => planBatches([1, length]), failsWith('ARGUMENT', 'planBatches', '[1]'));
  }
  for (const lengths of [undefined, 3, 'abc', { length: 2 }]) {
    assert.throws(() => planBatches(lengths), failsWith('ARGUMENT', 'lengths'));
  }
  const bad = {
    maxBatchSize: [0, 1.5, NaN, '2'],
    maxTokens: [0, -1, NaN],
    callCost: [-1, NaN, 'auto'],
    batchSize: [2],
  };
  for (const [name, values] of Object.entries(bad)) {
    for (const value of values) {
      assert.throws(() => planBatches([1], { [name]: value }), failsWith('ARGUMENT', name));
    }
  }
});
