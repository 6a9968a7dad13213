// Samples and options at the edges: empty lists, trims that go wrong, dicts as sources of samples.
import assert from 'node:assert/strict';
import {
  collate,
  createBatcher,
  keep,
  lazyStack,
  memory,
  TensorDict,
  uncollate,
  zeros,
} from 'tensordict-wasm';
import { failsWith, scopedTest, test } from '../support/index.js';
import { echo, range } from './support.js';

const image = (width) => ({ x: { data: new Uint8Array(3 * 48 * width), shape: [3, 48, width] } });

test('[] takes its rank and dtype from the samples beside it, or before it', async () => {
  for (const callCost of [0, 1e6]) {
    const batcher = createBatcher({ run: echo('x'), trim: { x: true }, callCost });
    const empty = { x: { data: new Int32Array(0), shape: [0, 4], dtype: 'int32' } };
    const rows = await batcher.map([{ x: [] }, { x: [Int32Array.of(1, 2, 3, 4)] }]);
    assert.deepEqual(rows[0], empty);
    assert.deepEqual(rows[1].x.shape, [1, 4]);
    assert.deepEqual(await batcher.submit({ x: [] }), empty);
  }
});

test('[] is empty on the padDim, and fails alone where nothing shows its rank', async () => {
  const batch = collate([{ x: [] }, image(5)], { fields: { x: { padDim: -1, lengths: 'n' } } });
  assert.deepEqual(batch.get('n').toList(), [0n, 5n]);
  batch.dispose();
  const batcher = createBatcher({ run: echo('x'), collate: { padDim: 2 }, trim: { x: true } });
  await assert.rejects(batcher.submit({ x: [] }), failsWith('INDEX', "'x'"));
  const [row] = await batcher.map([{ x: [] }, image(5)]);
  assert.deepEqual(row.x.shape, [3, 48, 0]);
});

test('a sample whose trim fails is rejected alone', async () => {
  const failure = new Error('no length for 3');
  const length = (n) => {
    if (n === 3) throw failure;
    return n - 2;
  };
  const run = echo();
  const batcher = createBatcher({
    batching: 'padded',
    run,
    trim: { ids: { length } },
    callCost: 1e6,
  });
  const results = await Promise.allSettled([1, 3, 4].map((n) => batcher.submit({ ids: range(n) })));
  assert.deepEqual(run.shapes, [[3, 4]]);
  failsWith('SHAPE', 'ids', '-1')(results[0].reason);
  assert.equal(results[1].reason, failure);
  assert.deepEqual(results[2].value.ids.data, Float32Array.of(0, 1));
});

test('a trim that follows the width, where padDim was left out, names padDim', async () => {
  const run = () => ({ scores: zeros([1, 8, 5]) });
  for (const length of [(width) => (width + 3) >> 3, (width) => Math.ceil(width / 8)]) {
    const batcher = createBatcher({ run, trim: { scores: { like: 'x', dim: 0, length } } });
    await assert.rejects(batcher.submit(image(64)), failsWith('SHAPE', 'padDim: 2'));
  }
  const firstOnly = createBatcher({ run, trim: { scores: { dim: 0, length: () => 1 } } });
  assert.deepEqual((await firstOnly.submit(image(64))).scores.shape, [1, 5]);
});

test('mapping a dict frees its rows, unless finish returns or keeps them', async () => {
  const dense = new TensorDict({ ids: [[1], [2], [3]] }, { batchSize: [3] });
  for (const td of [dense, lazyStack([{ ids: [1] }, { ids: [2] }, { ids: [3] }])]) {
    const { liveNodes } = memory.stats();
    const finish = (row) => row.ids.data[0];
    assert.deepEqual(await createBatcher({ run: echo(), finish }).map(td), [1, 2, 3]);
    assert.equal((await createBatcher({ run: echo() }).map(td)).length, 3);
    const failing = createBatcher({ run: () => null, finish: (_, sample) => sample });
    await assert.rejects(failing.map(td), failsWith('ARGUMENT'));
    assert.equal(memory.stats().liveNodes, liveNodes);

    await createBatcher({ run: echo(), finish: (_, row) => row.get('ids').item() }).map(td);
    assert.equal(memory.stats().liveNodes, liveNodes);

    const kept = await createBatcher({ run: echo(), finish: (_, row) => row }).map(td);
    await createBatcher({ run: echo(), finish: (_, row) => void kept.push(keep(row)) }).map(td);
    assert.deepEqual(
      kept.map((row) => row.get('ids').item()),
      [1, 2, 3, 1, 2, 3],
    );
    for (const each of [...kept, td]) each.dispose();
  }
});

scopedTest('strings that were folded into one are collated and split as the others are', () => {
  const folded = new TensorDict({ who: 'ann' }, { batchSize: [2] });
  const listed = new TensorDict({ who: ['bob'] }, { batchSize: [1] });
  assert.deepEqual(collate([folded, listed]).toList().who.flat(), ['ann', 'ann', 'bob', null]);
  assert.deepEqual(uncollate(folded.unsqueeze(0)), [{ who: ['ann', 'ann'] }]);
});
