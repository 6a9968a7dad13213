// The adapters against stand-ins for the runtimes. tests/models runs the real ones.
import assert from 'node:assert/strict';
import { collate, createBatcher, lazyStack, TensorDict } from 'tensordict-wasm';
import { fromOutputs, onnxRunner, toFeeds } from 'tensordict-wasm/onnx';
import * as tfjs from 'tensordict-wasm/tfjs';
import * as transformers from 'tensordict-wasm/transformers';
import { failsWith, scopedTest, test } from '../support/index.js';
import { ort, sessionOf, Tensor } from './stand-ins.js';
import { range } from './support.js';

scopedTest('toFeeds flattens keys, and gives each feed a buffer of its own', () => {
  const td = new TensorDict({ a: [1, 2], note: 'text', past: { key: Uint8Array.of(3) } });
  td.set('b', td.get('a'));
  const feeds = toFeeds(ort, td);
  assert.deepEqual(Object.keys(feeds), ['a', 'past.key', 'b']);
  assert.deepEqual(feeds['past.key'], new Tensor('uint8', Uint8Array.of(3), [1]));
  assert.notEqual(feeds.a.data.buffer, feeds.b.data.buffer);
  assert.equal(feeds.a.data.buffer.byteLength, 8);
});

scopedTest("toFeeds takes a session's inputs only, in its dtypes", () => {
  const session = sessionOf({ ids: ['int64', 2 ** 32 - 1, 'n'], text: ['string', 'b'] });
  assert.deepEqual(toFeeds(ort, collate([{ ids: [1, 2], text: 'a', more: 1 }]), { session }), {
    ids: new Tensor('int64', BigInt64Array.of(1n, 2n), [1, 2]),
    text: new Tensor('string', ['a'], [1]),
  });
});

scopedTest('toFeeds names the input that is missing, misshapen or would lose a value', () => {
  const session = sessionOf({ x: ['int64', 'batch', 2] });
  for (const [sample, ...failure] of [
    [{ y: [1, 2] }, 'KEY', "'x'", 'y'],
    [{ x: [1, 2, 3] }, 'SHAPE', "'x'", '[batch, 2]', '[1, 3]'],
    [{ x: 1 }, 'SHAPE', "'x'"],
    [{ x: [1, 0.5] }, 'DTYPE', "'x'", '0.5'],
    [{ x: 'text' }, 'DTYPE', "'x'"],
  ]) {
    assert.throws(() => toFeeds(ort, collate([sample]), { session }), failsWith(...failure));
  }
});

test('onnxRunner moves batch axes, and its constants survive being transferred', async () => {
  const state = ['float32', 2, 'batch', 1];
  const session = sessionOf({ state, rate: ['int32'] }, { next: state }, async (feeds) => {
    const transfer = Object.values(feeds).map(({ data }) => data.buffer);
    const { state, rate } = structuredClone(feeds, { transfer });
    assert.deepEqual([...state.data], [1, 3, 2, 4]);
    return {
      next: new Tensor(
        'float32',
        state.data.map((x) => x * rate.data[0]),
        state.dims,
      ),
    };
  });
  const constants = { rate: new Tensor('int32', Int32Array.of(10), []) };
  const run = onnxRunner(ort, session, { batchAxis: { state: 1, next: 1 }, constants });
  const batcher = createBatcher({ run, finish: ({ next }) => [...next.data] });
  for (let pass = 0; pass < 2; pass++) {
    const rows = await batcher.map([{ state: [[1], [2]] }, { state: [[3], [4]] }]);
    assert.deepEqual(rows, [
      [10, 20],
      [30, 40],
    ]);
  }
});

test('an output on another axis gives the same rows, trimmed or not, from a wrapped runner too', async () => {
  const x = ['float32', 'time', 'batch'];
  const outputs = { same: x, whole: ['float32', 'steps', 'batch'] };
  const session = sessionOf({ x }, outputs, async ({ x }) => {
    const copy = () => new Tensor(x.type, x.data, x.dims);
    return { same: copy(), whole: copy() };
  });
  const runner = onnxRunner(ort, session, { batchAxis: { x: 1, same: 1, whole: 1 } });
  const finish = ({ same, whole }) => `${same.data} of ${whole.data}`;
  for (const run of [runner, (batch) => runner(batch)]) {
    const rows = await createBatcher({ batching: 'padded', run, finish }).map([
      { x: [1] },
      { x: [2, 3, 4] },
    ]);
    assert.deepEqual(rows, ['1 of 1,0,0', '2,3,4 of 2,3,4']);
  }
});

test('an output of the rank of a listed input must be listed too', async () => {
  const options = { batchAxis: { state: 1 } };
  const inputs = { state: ['float32', 2, 'batch'] };
  const failure = failsWith('ARGUMENT', 'state', 'next');
  const known = sessionOf(inputs, { next: ['float32', 2, 'batch'] });
  assert.throws(() => onnxRunner(ort, known, options), failure);
  const unknown = sessionOf(inputs, { next: ['float32'] }, async ({ state }) => ({ next: state }));
  const batcher = createBatcher({ run: onnxRunner(ort, unknown, options) });
  await assert.rejects(batcher.submit({ state: [1, 2] }), failure);
});

test('outputs are trimmed by symbolic name and size, never by size alone', async () => {
  const named = ['float32', 'batch', 'time'];
  const outputs = { same: named, off: named, shorter: named, classes: ['float32', 'batch', 3] };
  const session = sessionOf({ x: named }, outputs, async () => {
    const output = (size) => new Tensor('float32', new Float32Array(2 * size), [2, size]);
    return { same: output(3), off: output(3), shorter: output(2), classes: output(3) };
  });
  const runner = onnxRunner(ort, session);
  const batcher = createBatcher({
    batching: 'padded',
    run: async (batch) => ({ ...(await runner(batch)) }),
    trim: { off: false },
    finish: (row) => Object.values(row).map(({ shape }) => shape[0]),
  });
  assert.deepEqual(await batcher.map([{ x: [1] }, { x: range(3) }]), [
    [1, 3, 2, 3],
    [3, 3, 2, 3],
  ]);
});

test('an empty list with no fellows takes its shape and dtype from the session', async () => {
  const boxes = ['int32', 'b', 'n', 4];
  const session = sessionOf({ x: boxes }, { y: boxes }, async ({ x }) => ({ y: x }));
  const row = await createBatcher({ run: onnxRunner(ort, session) }).submit({ x: [] });
  assert.deepEqual(row.y, { data: new Int32Array(0), shape: [0, 4], dtype: 'int32' });
});

test("a tokenizer's [1, n] tensors are refused with the way out", async () => {
  const encode = (n) => ({ ids: new Tensor('int64', new BigInt64Array(n), [1, n]) });
  const advice = 'return_tensor: false';
  assert.throws(() => collate([encode(2), encode(3)]), failsWith('SHAPE', advice));
  assert.throws(() => collate(encode(2)), failsWith('ARGUMENT', advice));
  const run = onnxRunner(ort, sessionOf({ ids: ['int64', 'b', 'n'] }));
  await assert.rejects(createBatcher({ run }).submit(encode(2)), failsWith('SHAPE', advice));
});

scopedTest(
  'a string for a whole batch is fed once for each row, but toTensors keeps it whole',
  () => {
    const td = new TensorDict({ who: 'ann' }, { batchSize: [2] });
    const session = sessionOf({ who: ['string', 'b'] });
    assert.deepEqual(toFeeds(ort, td, { session }).who, new Tensor('string', ['ann', 'ann'], [2]));
    assert.deepEqual(toFeeds(ort, td).who, new Tensor('string', ['ann', 'ann'], [2]));
    assert.equal(transformers.toTensors(ort, td).who, 'ann');
    assert.equal(tfjs.toTensors({ tensor() {} }, td).who, 'ann');
  },
);

scopedTest('the ONNX adapter refuses bad arguments', () => {
  const session = sessionOf({ x: ['float32', 'batch'] });
  const td = collate([{ x: 1 }]);
  for (const [call, mention] of [
    [() => onnxRunner(session), 'ONNX Runtime'],
    [() => onnxRunner(ort, Promise.resolve(session)), 'awaited'],
    [() => onnxRunner(ort, session, { axis: 1 }), 'axis'],
    [() => onnxRunner(ort, session, { batchAxis: 1 }), 'batchAxis'],
    [() => onnxRunner(ort, session, { batchAxis: { y: 1 } }), "'y'"],
    [() => onnxRunner(ort, session, { batchAxis: { x: -1 } }), "'x'"],
    [() => onnxRunner(ort, session, { constants: { x: 16000 } }), 'ort.Tensor'],
    [() => toFeeds(td), 'ONNX Runtime'],
    [() => toFeeds(ort, { x: [1] }), 'TensorDict'],
    [() => toFeeds(ort, td, { session: {} }), 'InferenceSession'],
    [() => fromOutputs(), 'entries'],
    [() => fromOutputs({}, { batch: [1] }), 'batch'],
  ]) {
    assert.throws(call, failsWith('ARGUMENT', mention));
  }
  const outputs = { y: new Tensor('float32', new Float32Array(2), [2]) };
  assert.throws(() => fromOutputs(outputs, { batchSize: [3] }), failsWith('SHAPE', 'y'));
});

test('Transformers.js tensors keep nesting and strings, from a lazy stack too', () => {
  const td = lazyStack([1, 2].map((x) => ({ a: { x }, name: `n${x}` })));
  const tensors = transformers.toTensors(ort, td);
  const x = new Tensor('float32', Float32Array.of(1, 2), [2]);
  assert.deepEqual(tensors, { a: { x }, name: ['n1', 'n2'] });
  const output = Object.assign(new (class Output {})(), tensors, { attentions: undefined });
  const back = transformers.fromTensors(output, { batchSize: [2] });
  assert.deepEqual(back.toList(), td.toList());
  back.dispose();
  td.dispose();
});

scopedTest('an integer that TensorFlow.js cannot hold throws, and frees what was made', () => {
  let alive = 0;
  const tf = { tensor: () => (alive++, { dispose: () => alive-- }) };
  const td = new TensorDict({ fine: [1n], time: [2n ** 31n] });
  assert.throws(() => tfjs.toTensors(tf, td), failsWith('DTYPE', 'time', '2147483648'));
  assert.equal(alive, 0);
});

scopedTest('toTensors and fromTensors refuse bad arguments', () => {
  const cycle = {};
  cycle.next = cycle;
  for (const { toTensors, fromTensors } of [tfjs, transformers]) {
    assert.throws(() => toTensors(new TensorDict()), failsWith('ARGUMENT', 'module'));
    assert.throws(
      () => toTensors({ Tensor, tensor() {} }, {}),
      failsWith('ARGUMENT', 'TensorDict'),
    );
    for (const tensors of [undefined, 3, [], { a: Symbol() }]) {
      assert.throws(() => fromTensors(tensors), failsWith('ARGUMENT'));
    }
    assert.throws(() => fromTensors(cycle), failsWith(['ARGUMENT', 'LIMIT']));
  }
});
