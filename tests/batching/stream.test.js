// map and stream: order, progress, a bounded window, and stopping early.
import assert from 'node:assert/strict';
import { createBatcher } from 'tensordict-wasm';
import { failsWith, test } from '../support/index.js';
import { echo, nextTurn, range } from './support.js';

const sample = (id) => ({ ids: Array(1 + ((id * 37) % 50)).fill(id) });
const firstId = (options) =>
  createBatcher({ run: echo(), finish: (row) => row.ids.data[0], ...options });

/** Samples without end, counting how many were read and noting when they are closed. */
function endless() {
  const source = { read: 0, isClosed: false };
  source[Symbol.iterator] = function* () {
    try {
      for (;;) yield sample(source.read++);
    } finally {
      source.isClosed = true;
    }
  };
  return source;
}

test('arrays, iterables and async iterables keep their order', async () => {
  const samples = range(1500).map(sample);
  async function* slowly() {
    for (const [i, item] of samples.entries()) yield i % 100 ? item : nextTurn().then(() => item);
  }
  for (const input of [samples, new Set(samples), samples.values(), slowly()]) {
    assert.deepEqual(await firstId().map(input), range(1500));
  }
  assert.deepEqual(await firstId().map([]), []);
});

test('progress counts each result, with the total once it is known', async () => {
  const seen = [];
  const onProgress = (progress) => seen.push(progress);
  await firstId().map(range(3).map(sample), { onProgress });
  assert.deepEqual(
    seen,
    [1, 2, 3].map((done) => ({ done, total: 3 })),
  );
  await firstId().map(range(1000).map(sample).values(), { onProgress });
  assert.deepEqual(
    [seen[3], seen.at(-1)],
    [
      { done: 1, total: undefined },
      { done: 1000, total: 1000 },
    ],
  );
});

test('a stream reads a bounded window ahead, and leaving it closes the source', async () => {
  const source = endless();
  const batcher = firstId({ maxBatchSize: 8 });
  for await (const id of batcher.stream(source)) {
    if (id % 500 === 0) for (let turn = 0; turn < 20; turn++) await nextTurn();
    assert.ok(source.read <= id + 1 + 16 * 8, `read ${source.read} at ${id}`);
    if (id === 1200) break;
  }
  await batcher.close();
  assert.ok(source.isClosed);
});

test('batches stay full from one window to the next', async () => {
  const run = echo();
  await firstId({ run, callCost: 10 }).map(range(2048).map(() => sample(0)));
  assert.deepEqual(run.shapes, Array(64).fill([32, 1]));
});

test('a result is not held back by a source that is waiting for it', async () => {
  let release;
  async function* conversation() {
    yield sample(1);
    await new Promise((resolve) => (release = resolve));
    yield sample(2);
  }
  const seen = [];
  for await (const id of firstId().stream(conversation())) {
    seen.push(id);
    release();
  }
  assert.deepEqual(seen, [1, 2]);
});

test('a source may refill one buffer', async () => {
  function* frames() {
    const ids = new Float32Array(2);
    for (let i = 0; i < 40; i++) yield { ids: ids.fill(i) };
  }
  assert.deepEqual(await firstId({ maxQueue: 3 }).map(frames()), range(40));
});

test('maps wait for room in a bounded queue', async () => {
  const batcher = firstId({ maxQueue: 4 });
  const results = await Promise.all(range(3).map(() => batcher.map(range(50).map(sample))));
  assert.deepEqual(results, Array(3).fill(range(50)));
});

test('a bad sample or a failing source ends a stream in its turn', async () => {
  function* failing() {
    yield* [sample(0), sample(1)];
    throw new Error('disk');
  }
  for (const [input, failure] of [
    [[sample(0), sample(1), { ids: [1, null] }, sample(3)], failsWith('ARGUMENT', 'sample 2')],
    [failing(), /disk/],
  ]) {
    const batcher = firstId();
    const seen = [];
    await assert.rejects(async () => {
      for await (const id of batcher.stream(input)) seen.push(id);
    }, failure);
    assert.deepEqual(seen, [0, 1]);
    await batcher.close();
  }
});

test('an abort stops a map, its source and its queued work', async () => {
  const source = endless();
  const controller = new AbortController();
  const batcher = firstId();
  const onProgress = ({ done }) => done === 700 && controller.abort('enough');
  const { signal } = controller;
  await assert.rejects(
    batcher.map(source, { onProgress, signal }),
    (reason) => reason === 'enough',
  );
  assert.equal(batcher.stats().queued, 0);
  await batcher.close();
  assert.ok(source.isClosed);
});

test('an abort reaches a map whose source is stuck', async () => {
  const stuck = { [Symbol.asyncIterator]: () => ({ next: () => new Promise(() => {}) }) };
  const controller = new AbortController();
  setImmediate(() => controller.abort());
  await assert.rejects(firstId().map(stuck, { signal: controller.signal }), { name: 'AbortError' });
});

test('close lets a map finish, and does not wait for an abandoned stream', async () => {
  const batcher = firstId();
  await batcher.stream(endless()).next();
  const results = batcher.map(range(2000).map(sample));
  await batcher.close();
  assert.equal(batcher.stats().queued, 0);
  assert.deepEqual(await results, range(2000));
});
