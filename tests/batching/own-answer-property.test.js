// Whatever a model depends on, and however samples arrive, each caller gets its answer alone.
import assert from 'node:assert/strict';
import { Worker } from 'node:worker_threads';
import { collate, createBatcher, scope, TensorDict, uncollate } from 'tensordict-wasm';
import { workerRunner } from 'tensordict-wasm/worker';
import { seededRandom, test } from '../support/index.js';
import { MODELS, runOf } from './dependent-models.js';
import { nextTurn, range } from './support.js';

const SEEDS = Number(process.env.SEEDS ?? 3);

async function tryRunners(name, run, seed) {
  const random = seededRandom(seed);
  const options = { fields: { x: { mask: 'mask' } } };
  const alone = (sample) =>
    scope(() => {
      const outputs = runOf(name)(collate([sample], options));
      return uncollate(new TensorDict(outputs, { batchSize: [1] }))[0];
    });
  const batcher = createBatcher({ run, collate: options, maxBatchSize: random.integer(2, 12) });
  const checked = [];
  for (const id of range(80)) {
    const sample = { x: range(random.integer(2, 7)).map(() => 1 + 9 * random.fraction()) };
    const controller = new AbortController();
    const answer = batcher.submit(sample, { signal: controller.signal });
    checked.push(
      answer.then(
        (row) => assert.deepEqual(row, alone(sample), `seed ${seed}, sample ${id}`),
        (error) => assert.equal(error, 'aborted'),
      ),
    );
    if (random.fraction() < 0.1) setImmediate(() => controller.abort('aborted'));
    if (random.fraction() < 0.1) await nextTurn();
  }
  await Promise.all(checked);
  await batcher.close();
  return batcher.stats();
}

for (const [name, [batching]] of Object.entries(MODELS)) {
  test(`a model that ${name} ends at ${batching}, with nobody's answer changed`, async () => {
    for (const seed of range(SEEDS, 1)) {
      const random = seededRandom(seed);
      const delayed = () => async (batch) => {
        const outputs = runOf(name)(batch);
        for (let turns = random.integer(0, 3); turns > 0; turns--) await nextTurn();
        return outputs;
      };
      const stats = await tryRunners(name, range(1 + (seed % 3)).map(delayed), seed);
      assert.equal(stats.batching, batching, `seed ${seed}: ${stats.batchingReason}`);
    }
  });
}

for (const name of ['uses its mask', 'averages the padding in', 'quantises by the batch']) {
  test(`so does one that ${name}, on two workers`, async (context) => {
    const script = new URL('dependent-worker.js', import.meta.url);
    const run = range(2).map(() => workerRunner(new Worker(script, { workerData: name })));
    context.after(() => Promise.all(run.map((runner) => runner.close())));
    assert.equal((await tryRunners(name, run, 1)).batching, MODELS[name][0]);
  });
}
