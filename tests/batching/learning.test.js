// callCost: 'auto' against models whose cost is a formula, on a virtual clock.
import assert from 'node:assert/strict';
import { createBatcher } from 'tensordict-wasm';
import { seededRandom, test } from '../support/index.js';
import { range, virtualClock } from './support.js';

const ragged = (random) => Math.round(8 * 50 ** random.fraction());
const equal = () => 100;

/** The lengths, the milliseconds for `count` samples padded to `length`, and the share to beat. */
const MODELS = {
  'only calls cost': [ragged, () => 10, 1.05],
  'only elements cost': [ragged, (count, length) => 0.01 * count * length, 1.05],
  'both cost': [ragged, (count, length) => 2 + 0.01 * count * length, 0.97],
  'each sample costs': [ragged, (count, length) => count * (6 + 0.25 * length), 1.05],
  'attention is quadratic': [ragged, (count, n) => 0.2 + count * n * (0.01 + 4e-5 * n), 1],
  'equal frames gain': [equal, (count) => 0.4 + 0.3 * count, 1.05],
  'equal frames lose': [equal, (count) => count * (1 + count / 16), 1.1],
};

function fixedCost(lengths, size, cost) {
  const batches = range(lengths.length / size).map((i) => lengths.slice(i * size, (i + 1) * size));
  return batches.reduce((sum, batch) => sum + cost(size, Math.max(...batch)), 0);
}

for (const [name, [pickLength, cost, bound]] of Object.entries(MODELS)) {
  test(`once warm it keeps up with the best fixed strategy where ${name}`, async (context) => {
    const advance = virtualClock(context);
    const random = seededRandom(7);
    const lengths = range(256).map(() => pickLength(random));
    const samples = lengths.map((length) => new Uint8Array(length));
    let spent = 0;
    const batcher = createBatcher({
      batching: 'padded',
      run(batch) {
        const ms = cost(...batch.get('data').shape);
        const warmUp = 1 + 3 * Math.exp(-performance.now() / 200);
        const pause = random.fraction() < 0.02 ? 10 : 0;
        advance(ms * warmUp * (1 + 0.1 * random.fraction()) + pause);
        spent += ms;
        return {};
      },
    });
    for (let pass = 0; pass < 10; pass++) {
      if (pass === 2) spent = 0;
      await batcher.map(samples);
    }
    const sorted = lengths.toSorted((a, b) => a - b);
    const best = Math.min(fixedCost(lengths, 1, cost), fixedCost(sorted, 32, cost));
    assert.ok(spent / 8 <= bound * best, `${spent / 8 / best} of the best`);
  });
}

test('a clock too coarse to time a call still leads to full batches', async (context) => {
  const advance = virtualClock(context);
  let exact = 0;
  const run = (batch) => {
    exact += 0.3 + 0.02 * batch.batchSize[0];
    advance(Math.floor(exact) - performance.now());
    return {};
  };
  const batcher = createBatcher({ run });
  await batcher.map(Array(6400).fill([1, 2, 3]));
  assert.ok(batcher.stats().batches < 220, `${batcher.stats().batches} batches`);
});

test('interruptions that short runs mostly escape do not pass for a cost of batching', async (context) => {
  const advance = virtualClock(context);
  let worked = 0;
  const run = (batch) => {
    const ms = 0.4 + 0.3 * batch.batchSize[0];
    const interruptions = Math.floor((worked + ms) / 3) - Math.floor(worked / 3);
    worked += ms;
    advance(ms + 12 * interruptions);
    return {};
  };
  await createBatcher({ run }).map(Array(6400).fill([1, 2, 3]));
  const best = 200 * (0.4 + 0.3 * 32);
  assert.ok(worked < 1.05 * best, `${worked / best} of the best`);
});
