// What the ONNX adapter makes of a session's inputs and outputs, against stand-ins.
import assert from 'node:assert/strict';
import { collate, createBatcher, nonTensor, TensorDict } from 'tensordict-wasm';
import { fromOutputs, onnxRunner, toFeeds } from 'tensordict-wasm/onnx';
import { failsWith, scopedTest, test } from '../support/index.js';
import { GpuTensor, ort, sessionOf, Tensor } from './stand-ins.js';

const ANY = 2 ** 32 - 1;
const echo = async ({ x }) => ({ y: new Tensor(x.type, x.data, x.dims) });
const floats = (...dims) =>
  new Tensor('float32', new Float32Array(dims.reduce((a, b) => a * b, 1)), dims);
const mapTogether = (run, samples, options) =>
  createBatcher({ batching: 'padded', run, callCost: 1e6, ...options }).map(samples);
const plainAndWrapped = (runner) => [runner, (batch) => runner(batch)];
const pair = [{ x: [1] }, { x: [2] }];

test('strings move to their batch axis and back, and are trimmed', async () => {
  const x = ['string', 'seq', 'batch'];
  const fed = [];
  const session = sessionOf({ x }, { y: x }, (feeds) => {
    fed.push(feeds.x.data.join());
    return echo(feeds);
  });
  for (const run of plainAndWrapped(onnxRunner(ort, session, { batchAxis: { x: 1, y: 1 } }))) {
    for (const [lists, expected] of [
      [['ab', 'cd'], 'a,c,b,d'],
      [['abc', 'd'], 'a,d,b,,c,'],
      [['aa', 'aa'], 'a,a,a,a'],
      [['a', ''], 'a,'],
    ]) {
      const samples = lists.map((letters) => ({ x: [...letters] }));
      const rows = await mapTogether(run, samples, { finish: ({ y }) => ({ x: y }) });
      assert.deepEqual(rows, samples);
      assert.equal(fed.at(-1), expected);
    }
  }
});

test('a string output with no elements gives empty lists', async () => {
  const x = ['string', 'batch', 'seq'];
  const session = sessionOf({ x }, { y: x }, echo);
  for (const run of plainAndWrapped(onnxRunner(ort, session))) {
    for (const postprocess of [undefined, (outputs) => outputs]) {
      const rows = await mapTogether(run, [{ x: [] }, { x: [] }], { postprocess });
      assert.deepEqual(rows, [{ y: [] }, { y: [] }]);
    }
  }
  const dict = fromOutputs({ y: new Tensor('string', [], [2, 0]) }, { batchSize: [2] });
  assert.deepEqual(dict.toList(), { y: [[], []] });
  dict.dispose();
});

scopedTest('strings are checked as numbers are, and fed without a session', () => {
  const session = sessionOf({ x: ['string', 'b', 2] });
  const feed = (td) => () => toFeeds(ort, td, { session });
  assert.throws(feed(collate([{ x: ['a'] }])), failsWith('SHAPE', "'x'", '[b, 2]', '[1, 1]'));
  assert.throws(feed(collate([{ x: 'a' }])), failsWith('SHAPE', "'x'"));
  assert.throws(feed(collate([{ x: [1, 2] }])), failsWith('DTYPE', "'x'", 'string'));
  const anyLength = { session: sessionOf({ x: ['string', 'b', 'n'] }) };
  assert.deepEqual(
    toFeeds(ort, collate([{ x: [] }]), anyLength).x,
    new Tensor('string', [], [1, 0]),
  );
  const objects = new TensorDict({ x: nonTensor({}) }, { batchSize: [1, 2] });
  assert.throws(feed(objects), failsWith('DTYPE', "'x'", 'string'));
  assert.deepEqual(toFeeds(ort, objects), {});
  assert.deepEqual(toFeeds(ort, collate([{ a: { x: ['p', 'q'] } }, { a: { x: ['r'] } }])), {
    'a.x': new Tensor('string', ['p', 'q', 'r', ''], [2, 2]),
  });
});

test('a session without metadata says so once, and works as set by hand', async (context) => {
  const warn = context.mock.method(console, 'warn', () => {});
  const old = { inputNames: ['x'], outputNames: ['y'], run: echo };
  const webgl = Object.defineProperty({ ...old }, 'inputMetadata', { get: assert.fail });
  for (const session of [old, webgl]) {
    warn.mock.resetCalls();
    onnxRunner(ort, session);
    const options = { trim: { y: true }, finish: ({ y }) => [...y.data] };
    const rows = await mapTogether(onnxRunner(ort, session), [{ x: [4] }, { x: [1, 2] }], options);
    assert.deepEqual(rows, [[4], [1, 2]]);
    const words = await mapTogether(onnxRunner(ort, session), [{ x: 'a' }, { x: 'b' }]);
    assert.deepEqual(words, [{ y: 'a' }, { y: 'b' }]);
    assert.equal(warn.mock.callCount(), 1);
    assert.match(warn.mock.calls[0].arguments[0], /1\.22.*trim.*dtype.*batchAxis.*outputs/);
  }
  onnxRunner(ort, sessionOf({ x: ['float32'] }));
  assert.equal(warn.mock.callCount(), 1);
});

test('an input that plainly batches on another axis is refused, though its shape fits', async () => {
  const sample = { x: [1, 2], state: [[1], [2]] };
  for (const [x, state] of [
    [
      [ANY, ANY],
      [2, ANY, 1],
    ],
    [
      ['', ''],
      [2, '', 1],
    ],
    [
      ['b', 'n'],
      ['layers', 'b', 1],
    ],
    [
      [2, 2],
      ['layers', 'batch_size', 1],
    ],
  ]) {
    const session = sessionOf({ x: ['float32', ...x], state: ['float32', ...state] }, {}, echo);
    const failure = failsWith('SHAPE', "'state'", 'batchAxis: { state: 1 }');
    await assert.rejects(mapTogether(onnxRunner(ort, session), [sample, sample]), failure);
  }
});

test('a model with a fixed batch size, or a state of one layer, needs no batchAxis', async () => {
  for (const [x, samples] of [
    [[2, 'n'], pair],
    [[1, 'batch'], [{ x: [1] }]],
    [['?', '?'], pair],
  ]) {
    const session = sessionOf({ x: ['float32', ...x] }, { y: ['float32', ...x] }, echo);
    const finish = ({ y }) => ({ x: [...y.data] });
    assert.deepEqual(await mapTogether(onnxRunner(ort, session), samples, { finish }), samples);
  }
});

test('by default, only tensors with a row for each sample are given', async () => {
  const outputs = {
    y: ['float32', 'b', 1],
    misdeclared: ['float32', 1, 1],
    loss: ['float32'],
    weights: ['float32', 2],
    state: ['float32', 2, 'b'],
    boxes: ['float32', 'found', 4],
    pieces: [],
  };
  const session = sessionOf({ x: ['float32', 'b', 1] }, outputs, async ({ x }, fetches) => {
    assert.ok(!fetches.includes('pieces'));
    const [count] = x.dims;
    const rowless = { loss: floats(), weights: floats(2), boxes: floats(9, 4) };
    return { y: x, misdeclared: floats(count, 1), state: floats(2, count), ...rowless };
  });
  session.outputMetadata.at(-1).isTensor = false;
  const runner = onnxRunner(ort, session);
  for (const run of plainAndWrapped(runner)) {
    for (const count of [1, 2, 3]) {
      const [row] = await mapTogether(run, Array(count).fill({ x: [1] }));
      assert.deepEqual(Object.keys(row), ['y', 'misdeclared']);
    }
  }
  const batch = collate(pair);
  assert.deepEqual((await runner(batch)).loss.dims, []);
  batch.dispose();
  const pick = (name) => () => onnxRunner(ort, session, { outputs: [name] });
  assert.throws(pick('pieces'), failsWith('DTYPE', "'pieces'", 'sequence'));
  assert.throws(pick('state'), failsWith('ARGUMENT', "'state'", 'batchAxis'));
  await assert.rejects(mapTogether(pick('loss')(), pair), failsWith('SHAPE', 'loss'));
});

test('a batch with no output to give is refused', async () => {
  const session = sessionOf({ x: ['float32'] }, { y: ['float32'] }, async () => ({ y: floats(5) }));
  for (const run of plainAndWrapped(onnxRunner(ort, session))) {
    await assert.rejects(mapTogether(run, pair), failsWith('SHAPE', 'y', '[5]'));
  }
});

test('outputs picks what is fetched, and its dtypes are checked', async () => {
  const x = ['float32', 'b', 1];
  const session = sessionOf({ x }, { other: x, y: x }, (feeds, fetches) => {
    assert.deepEqual(fetches, ['y']);
    return echo(feeds);
  });
  for (const outputs of [['y'], { y: 'float32' }]) {
    const [row] = await mapTogether(onnxRunner(ort, session, { outputs }), pair);
    assert.deepEqual(row, { y: { data: Float32Array.of(1), shape: [1], dtype: 'float32' } });
  }
  for (const [outputs, ...failure] of [
    [['z'], 'ARGUMENT', "'z'", 'other, y'],
    [[], 'ARGUMENT', 'outputs'],
    ['y', 'ARGUMENT', 'outputs'],
    [{ y: true }, 'ARGUMENT', 'dtype'],
    [{ y: 'int64' }, 'DTYPE', "'y'", 'int64', 'float32'],
  ]) {
    assert.throws(() => onnxRunner(ort, session, { outputs }), failsWith(...failure));
  }
  const undeclared = { ...session, outputMetadata: [] };
  const run = onnxRunner(ort, undeclared, { outputs: { y: 'int64' } });
  await assert.rejects(mapTogether(run, pair), failsWith('DTYPE', "'y'", 'float32'));
});

test('outputs on the GPU are downloaded, and freed even if that fails', async () => {
  const x = ['float32', 'b', 1];
  for (const fault of [undefined, new Error('device lost')]) {
    const y = new GpuTensor('float32', Float32Array.of(5, 6), [2, 1]);
    const loss = new GpuTensor('float32', Float32Array.of(0), [], fault);
    assert.throws(() => fromOutputs({ y }), failsWith('ARGUMENT', "'y'", 'getData()'));
    const session = sessionOf({ x }, { y: x, loss: ['float32'] }, async () => ({ y, loss }));
    const rows = mapTogether(onnxRunner(ort, session), pair, { finish: (row) => row.y.data[0] });
    if (fault) await assert.rejects(rows, fault);
    else assert.deepEqual(await rows, [5, 6]);
    assert.deepEqual([y.isFreed, loss.isFreed], [true, true]);
  }
});
