// Sessions whose batch size or length is fixed, and outputs that do not say whether they have rows.
import assert from 'node:assert/strict';
import { collate, createBatcher } from 'tensordict-wasm';
import { onnxRunner } from 'tensordict-wasm/onnx';
import { failsWith, test } from '../support/index.js';
import { ort, sessionOf, Tensor } from './stand-ins.js';
import { range } from './support.js';

const listOfY = (row) => [...row.y.data];
const plainAndWrapped = (runner) => [runner, (batch) => runner(batch)];

/** A session that gives `x` back as `y`, and notes each `x` that it is fed. */
function echoSession(inputs) {
  const session = sessionOf(inputs, { y: inputs.x }, async ({ x }) => {
    session.fed.push({ dims: x.dims, values: [...x.data] });
    return { y: new Tensor(x.type, x.data, x.dims) };
  });
  return Object.assign(session, { fed: [] });
}

for (const size of [1, 4]) {
  test(`a batch size of ${size} gets batches of just that, wrapped or not`, async () => {
    const session = echoSession({ x: ['float32', size, 3] });
    const samples = range(5).map((i) => ({ x: range(3, i) }));
    for (const run of plainAndWrapped(onnxRunner(ort, session))) {
      for (const postprocess of [undefined, (outputs) => outputs]) {
        const batcher = createBatcher({ run, postprocess, finish: (row) => ({ x: listOfY(row) }) });
        assert.deepEqual(await batcher.map(samples), samples);
        assert.equal(batcher.stats().elements, 15);
      }
    }
    assert.deepEqual(new Set(session.fed.map(({ dims }) => dims.join())), new Set([`${size},3`]));
  });
}

test('spare rows repeat a sample, on any batch axis, and are dropped', async () => {
  const session = echoSession({ x: ['float32', 1, 3] });
  const batch = collate([{ x: [7] }, { x: [8] }]);
  const { y } = await onnxRunner(ort, session, { batchAxis: { x: 1, y: 1 } })(batch);
  assert.deepEqual(
    [session.fed[0].values, y.toList()],
    [
      [7, 8, 8],
      [[7], [8]],
    ],
  );
  for (const each of [batch, y]) each.dispose();
});

test('a fixed length acts as length where the model takes the mask', async () => {
  const shape = ['float32', 'batch', 4];
  const session = echoSession({ x: shape, types: shape, x_mask: shape });
  const sample = (length) => ({ x: range(length, 1), types: range(length) });
  const withOwnMask = (length) => ({ ...sample(length), x_mask: Array(length).fill(1) });
  for (const [collate, make] of [
    [{ fields: { x: { mask: true }, types: true } }, sample],
    [{}, withOwnMask],
  ]) {
    const options = { run: onnxRunner(ort, session), finish: listOfY };
    const batcher = createBatcher({ ...options, collate, trim: { y: true } });
    const answers = await Promise.allSettled([1, 3, 5].map((n) => batcher.submit(make(n))));
    assert.deepEqual([answers[0].value, answers[1].value], [[1], [1, 2, 3]]);
    failsWith('SHAPE', 'past 4', 'truncation')(answers[2].reason);
    const cutting = { ...collate, truncation: 'left', paddingSide: 'left' };
    assert.deepEqual(await createBatcher({ ...options, collate: cutting }).map([2, 5].map(make)), [
      [0, 0, 1, 2],
      [2, 3, 4, 5],
    ]);
  }
});

test('with no mask, a fixed length pads nothing', async () => {
  const run = onnxRunner(ort, echoSession({ x: ['float32', 'batch', 4] }));
  const batcher = createBatcher({ run, collate: { fields: { x: { mask: true } } } });
  await assert.rejects(batcher.submit({ x: [1] }), failsWith('SHAPE', '[batch, 4]'));
});

test('an output of the whole batch is never dealt out on a chance match', async () => {
  const x = ['float32', 'batch', 2];
  const floats = (data) => new Tensor('float32', Float32Array.from(data), [data.length]);
  const outputs = {
    y: x,
    large: ['float32', 'found'],
    pair: ['float32', 'unknown'],
    one: ['float32', ''],
  };
  for (const batching of ['auto', 'padded']) {
    for (const first of [
      [
        [7, 8],
        [0, 0],
      ],
      [
        [7, 0],
        [8, 0],
      ],
      [[7, 0]],
    ]) {
      const session = sessionOf({ x }, outputs, async (feeds) => ({
        y: feeds.x,
        large: floats(feeds.x.data.filter((value) => value > 5)),
        pair: floats([1, 2]),
        one: floats([1]),
      }));
      const batcher = createBatcher({
        run: onnxRunner(ort, session),
        batching,
        finish: Object.keys,
      });
      for (const lists of [
        first,
        [
          [7, 8],
          [0, 0],
        ],
      ]) {
        const keys = await batcher.map(lists.map((values) => ({ x: values })));
        assert.deepEqual(keys, Array(lists.length).fill(['y']));
      }
      assert.notEqual(batcher.stats().batching, 'alone');
    }
  }
});

test('an output that follows the batch is tried once, and then trusted', async () => {
  const session = echoSession({ x: ['float32', 'batch', 1] });
  session.outputMetadata[0].shape = ['unknown', 1];
  const batcher = createBatcher({
    run: onnxRunner(ort, session),
    batching: 'equal',
    finish: listOfY,
  });
  for (const pass of range(3)) {
    assert.deepEqual(await batcher.map([{ x: [pass] }, { x: [9] }]), [[pass], [9]]);
  }
  assert.deepEqual(
    session.fed.map(({ dims }) => dims[0]),
    [2, 1, 2, 2],
  );
});
