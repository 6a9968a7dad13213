// The batcher's `preprocess` and `postprocess`.
import assert from 'node:assert/strict';
import { createBatcher, lazyStack, scope, tensor, TensorDict, zeros } from 'tensordict-wasm';
import { onnxRunner } from 'tensordict-wasm/onnx';
import { failsWith, live, test } from '../support/index.js';
import { ort, sessionOf, Tensor } from './stand-ins.js';
import { echo, leaveRoom, MIB, range } from './support.js';

const together = (options) =>
  createBatcher({ batching: 'padded', run: echo(), callCost: 1e9, ...options });
const toIds = (text) => ({ ids: Array.from(text, (letter) => letter.charCodeAt(0) - 96) });
const withMask = { fields: { ids: { mask: 'mask' } } };
const lists = (row) =>
  Object.fromEntries(Object.entries(row).map(([key, { data }]) => [key, [...data]]));

const WAYS = {
  submit: (batcher, inputs) => Promise.all(inputs.map((input) => batcher.submit(input))),
  map: (batcher, inputs) => batcher.map(inputs),
  async stream(batcher, inputs) {
    const results = [];
    for await (const result of batcher.stream(inputs)) results.push(result);
    return results;
  },
};

for (const [name, send] of Object.entries(WAYS)) {
  test(`${name}: texts go in, sums come out, and no temporary needs freeing`, async () => {
    const seen = [];
    const batcher = together({
      preprocess: (text) => new TensorDict({ ids: tensor(toIds(text).ids).add(10) }),
      collate: withMask,
      postprocess(outputs, batch) {
        for (const dict of [outputs, batch]) {
          seen.push([dict instanceof TensorDict, dict.batchSize, dict.get('ids').shape]);
        }
        return {
          total: outputs
            .get('ids')
            .add(-10)
            .sum(1, { mask: batch.get('mask') }),
        };
      },
      finish: (row, text) => [text, lists(row)],
    });
    assert.deepEqual(await send(batcher, ['abc', 'd']), [
      ['abc', { total: [6] }],
      ['d', { total: [4] }],
    ]);
    assert.deepEqual(seen, Array(2).fill([true, [2], [2, 3]]));
  });

  for (const step of ['preprocess', 'postprocess']) {
    test(`${name}: an async ${step} is refused, and not started`, async () => {
      let calls = 0;
      const batcher = together({ [step]: async () => calls++ });
      await assert.rejects(send(batcher, [{ ids: [1] }]), failsWith('ARGUMENT', step, 'async'));
      assert.equal(calls, 0);
    });

    test(`${name}: a promise from ${step} is refused, and its rejection is handled`, async () => {
      const batcher = together({ [step]: () => Promise.reject(zeros([4])) });
      await assert.rejects(send(batcher, [{ ids: [1] }]), failsWith('ARGUMENT', step, 'promise'));
    });

    test(`${name}: what ${step} throws is the rejection, and the batcher goes on`, async () => {
      const fault = new Error('no');
      let isBroken = true;
      const batcher = together({
        [step](value) {
          zeros([100]);
          if (isBroken) throw fault;
          return value;
        },
        finish: lists,
      });
      await assert.rejects(send(batcher, [{ ids: [1] }]), (error) => error === fault);
      isBroken = false;
      assert.deepEqual(await send(batcher, [{ ids: [2] }]), [{ ids: [2] }]);
    });
  }
}

test('both must be functions', () => {
  for (const step of ['preprocess', 'postprocess']) {
    for (const value of [null, 'text', {}]) {
      assert.throws(() => together({ [step]: value }), failsWith('ARGUMENT', step, 'function'));
    }
  }
});

test('preprocess runs inside submit, and finish gets the very input', async () => {
  const input = { text: 'ab' };
  const calls = [];
  const before = live();
  const batcher = together({
    preprocess: (...args) => (calls.push(args), { ids: tensor(toIds(args[0].text).ids) }),
    finish: (row, given) => [lists(row), given === input],
  });
  const result = batcher.submit(input);
  assert.deepEqual(calls, [[input]]);
  assert.deepEqual(live(), before);
  input.text = 'changed';
  assert.deepEqual(await result, [{ ids: [1, 2] }, true]);
});

test('preprocess is not called for a submit that is refused', async () => {
  const seen = [];
  const batcher = together({ maxQueue: 1, preprocess: (text) => (seen.push(text), toIds(text)) });
  const signal = AbortSignal.abort('stop');
  await assert.rejects(batcher.submit('a', { signal }), (reason) => reason === 'stop');
  const accepted = batcher.submit('b');
  await assert.rejects(batcher.submit('c'), failsWith('LIMIT'));
  await Promise.all([accepted, batcher.close()]);
  await assert.rejects(batcher.submit('d'), failsWith('DISPOSED'));
  assert.deepEqual(seen, ['b']);
});

test('a fault in preprocess rejects one sample, and one in postprocess one batch', async () => {
  const batcher = together({
    maxBatchSize: 2,
    preprocess: (size) => ({ ids: zeros([size]) }),
    postprocess: (outputs) => ({ third: outputs.get('ids').narrow(1, 2, 1) }),
  });
  const results = await Promise.allSettled([1, 9, -1, 1, 9].map((size) => batcher.submit(size)));
  assert.deepEqual(
    results.map(({ reason }) => reason?.code),
    ['INDEX', undefined, 'SHAPE', 'INDEX', undefined],
  );
  await assert.rejects(batcher.map([9, 9, -1]), failsWith('SHAPE', 'zeros', 'sample 2'));
  await batcher.close();
});

test('a result of postprocess that has no rows names it', async () => {
  for (const [postprocess, code] of [
    [() => undefined, 'ARGUMENT'],
    [(outputs) => outputs.get('ids'), 'ARGUMENT'],
    [() => ({ ids: zeros([3]) }), 'SHAPE'],
  ]) {
    const rows = together({ postprocess }).map([{ ids: [1] }, { ids: [2] }]);
    await assert.rejects(rows, failsWith(code, /^postprocess: /));
  }
});

test("the caller's own tensors outlive both scopes", async () => {
  const [ids, extra] = [tensor([1, 2]), tensor([7])];
  const batcher = together({
    preprocess: () => new TensorDict({ ids }),
    postprocess: (outputs) => outputs.set('extra', extra),
    finish: lists,
  });
  for (const input of range(2)) {
    assert.deepEqual(await batcher.submit(input), { ids: [1, 2], extra: [7] });
  }
  for (const each of [ids, extra]) each.dispose();
});

test('the rows of a mapped dict pass through preprocess, and are freed', async () => {
  const dict = new TensorDict({ x: [[1], [2]] }, { batchSize: [2] });
  const batcher = together({ preprocess: (row) => ({ ids: row.get('x').add(1) }), finish: lists });
  assert.deepEqual(await batcher.map(dict), [{ ids: [2] }, { ids: [3] }]);
  dict.dispose();
});

test('postprocess gets a TensorDict, whatever run returns', async () => {
  const runs = [
    (batch) => batch,
    (batch) => ({ ids: batch.get('ids').clone() }),
    (batch) => new Map(Object.entries(batch.toObject())),
    (batch) => new TensorDict(batch.toObject()),
    (batch) => scope(() => lazyStack(batch.unbind(0))),
  ];
  for (const run of runs) {
    const postprocess = (outputs) => {
      assert.ok(outputs instanceof TensorDict);
      assert.deepEqual(outputs.batchSize, [2]);
      return outputs.add(1);
    };
    const batcher = together({ run, postprocess, finish: lists });
    assert.deepEqual(await batcher.map([{ ids: [1] }, { ids: [5] }]), [{ ids: [2] }, { ids: [6] }]);
  }
});

test('postprocess can put right an output that has no row for each sample', async () => {
  const batcher = together({
    run: (batch) => ({ turned: batch.get('ids').transpose(0, 1), shift: 10 }),
    postprocess: (outputs) => ({
      ids: outputs.get('turned').transpose(0, 1).add(outputs.get('shift')),
    }),
    trim: { ids: true },
    finish: lists,
  });
  const rows = await batcher.map([{ ids: [1, 2, 3] }, { ids: [4] }]);
  assert.deepEqual(rows, [{ ids: [11, 12, 13] }, { ids: [14] }]);
});

/** The shape of the shorter sample's `y`, from a model whose `y` the runner would trim. */
async function shapeAfter(postprocess, { batchAxis, trim, pick = (row) => row.y } = {}) {
  const x = batchAxis ? ['float32', 'seq', 'batch'] : ['float32', 'batch', 'seq'];
  const session = sessionOf({ x }, { y: x }, async ({ x }) => ({
    y: new Tensor(x.type, x.data, x.dims),
  }));
  const batcher = together({ run: onnxRunner(ort, session, { batchAxis }), postprocess, trim });
  const [, row] = await batcher.map([{ x: [1, 2, 3] }, { x: [4] }]);
  return pick(row).shape;
}

test("a runner's trimming applies to an output that postprocess hands on", async () => {
  for (const batchAxis of [undefined, { x: 1, y: 1 }]) {
    for (const [postprocess, pick] of [
      [(outputs) => (assert.deepEqual(outputs.get('y').shape, [2, 3]), outputs)],
      [(outputs) => outputs.set('total', outputs.get('y').sum(1))],
      [(outputs) => outputs.select('y')],
      [(outputs) => ({ y: outputs.get('y') })],
      [(outputs) => ({ renamed: outputs.get('y') }), (row) => row.renamed],
      [(outputs) => ({ inner: outputs }), (row) => row.inner.y],
    ]) {
      assert.deepEqual(await shapeAfter(postprocess, { batchAxis, pick }), [1], `${postprocess}`);
    }
  }
});

test('it does not apply to a new tensor of the same name and shape', async () => {
  const replace = (outputs) => outputs.set('y', outputs.get('y').add(1));
  for (const postprocess of [
    (outputs) => outputs.add(1),
    (outputs) => ({ y: outputs.get('y').roll(1, 1) }),
    (outputs) => outputs.toObject(),
    (outputs) => replace(replace(outputs)),
    (_, batch) => ({ y: batch.get('x') }),
  ]) {
    assert.deepEqual(await shapeAfter(postprocess), [3], `${postprocess}`);
  }
});

test('trim names the outputs of postprocess', async () => {
  assert.deepEqual(await shapeAfter((outputs) => outputs.add(1), { trim: { y: true } }), [1]);
  assert.deepEqual(await shapeAfter((outputs) => outputs, { trim: { y: false } }), [3]);
  const dropsY = (outputs) => ({ z: outputs.get('y') });
  await assert.rejects(shapeAfter(dropsY, { trim: { y: true } }), failsWith('KEY', "'y'"));
});

test('batches get smaller where memory runs out in postprocess, or just before', async (context) => {
  leaveRoom(context, 16);
  const wide = ({ batchSize: [count] }) => ({
    data: new Float32Array(count * MIB),
    shape: [count, MIB],
  });
  for (const steps of [
    { postprocess: (outputs) => (zeros([outputs.batchSize[0], MIB]), outputs) },
    {
      run: (batch) => ({ ...batch.toObject(), wide: wide(batch) }),
      postprocess: (outputs) => outputs.select('ids'),
    },
  ]) {
    let calls = 0;
    const preprocess = (id) => (calls++, { ids: [id] });
    const batcher = together({ ...steps, preprocess, finish: (row) => row.ids.data[0] });
    assert.deepEqual(await batcher.map(range(8)), range(8));
    assert.ok(batcher.stats().batches > 1);
    assert.equal(calls, 8);
  }
});

test('a sample whose own steps cannot fit fails alone', async (context) => {
  leaveRoom(context, 16);
  const needing = (mebibytes) => zeros([mebibytes, MIB / 4]);
  for (const steps of [
    { preprocess: (sample) => (needing(sample.ids[0]), sample) },
    { postprocess: (outputs) => (needing(outputs.get('ids').sum().item()), outputs) },
  ]) {
    const batcher = together(steps);
    const results = await Promise.allSettled([1, 99, 1].map((id) => batcher.submit({ ids: [id] })));
    assert.deepEqual(
      results.map(({ reason }) => reason?.code),
      [undefined, 'OUT_OF_MEMORY', undefined],
    );
  }
});
