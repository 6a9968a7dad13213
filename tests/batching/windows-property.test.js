// Stitching the windows of a model that sees only nearby elements equals running it on the whole.
import assert from 'node:assert/strict';
import { Worker } from 'node:worker_threads';
import { collate, createBatcher, scope } from 'tensordict-wasm';
import { workerRunner } from 'tensordict-wasm/worker';
import { numel, seededRandom, test } from '../support/index.js';
import { LOCAL_MODELS, runOf } from './local-models.js';
import { nextTurn, range } from './support.js';

const SEEDS = Number(process.env.SEEDS ?? 8);

async function tryRunners(name, run, seed) {
  const random = seededRandom(seed);
  const { length, step = 1, needsRightPadding } = LOCAL_MODELS[name];
  const padDim = seed % 2 ? [1] : [1, 2];
  const paddingSide = needsRightPadding || seed % 4 < 2 ? 'right' : 'left';
  const keep = padDim.length === 1 ? [random.integer(0, 2), random.integer(0, 2)] : [0, 0];
  const overlap = padDim.map(() => random.integer(4, 6));
  const lengths = overlap.map((each) => each + keep[0] + keep[1] + step * random.integer(1, 5));
  const options = { padDim, paddingSide, fields: { x: { mask: 'mask' } } };
  const batcher = createBatcher({
    run,
    collate: options,
    windows: { length: lengths, overlap, keep, merge: 'stitch' },
    trim: length && { y: { dim: padDim, length } },
    maxBatchSize: random.integer(1, 9),
  });
  const whole = (sample) =>
    scope(() =>
      runOf(name)(collate([sample], options))
        .y.index(0)
        .toObject(),
    );

  const checked = [];
  for (const id of range(12)) {
    const shape = [2, ...padDim.map(() => random.integer(4, 50 / padDim.length))];
    const sample = { x: { data: range(numel(shape)).map(() => random.integer(1, 9)), shape } };
    const controller = new AbortController();
    checked.push(
      batcher.submit(sample, { signal: controller.signal }).then(
        ({ y }) => assert.deepEqual(y, whole(sample), `seed ${seed}, sample ${id}`),
        (error) => assert.equal(error, 'aborted', `seed ${seed}: ${error}`),
      ),
    );
    if (random.fraction() < 0.2) setImmediate(() => controller.abort('aborted'));
    if (random.fraction() < 0.3) await nextTurn();
  }
  await Promise.all(checked);
  await batcher.close();
  const { batching, batchingReason, completed } = batcher.stats();
  assert.equal(batching, 'padded', `seed ${seed}: ${batchingReason}`);
  assert.ok(completed > 0);
}

for (const name of Object.keys(LOCAL_MODELS)) {
  test(`a model that ${name} is stitched to its answer for the whole input`, async () => {
    for (const seed of range(SEEDS)) {
      const random = seededRandom(seed);
      const delayed = () => async (batch) => {
        const outputs = runOf(name)(batch);
        for (let turns = random.integer(0, 3); turns > 0; turns--) await nextTurn();
        return outputs;
      };
      await tryRunners(name, range(1 + (seed % 3)).map(delayed), seed);
    }
  });
}

test('so is one that upscales on two workers', async (context) => {
  const script = new URL('local-worker.js', import.meta.url);
  const run = range(2).map(() => workerRunner(new Worker(script, { workerData: 'upscales' })));
  context.after(() => Promise.all(run.map((runner) => runner.close())));
  for (const seed of range(4)) await tryRunners('upscales', run, seed);
});
