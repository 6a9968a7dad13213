// The batcher's requests: what runs together, what each caller gets, and how faults stay small.
import assert from 'node:assert/strict';
import { getEventListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { createBatcher, scope, tensor, TensorDict, zeros } from 'tensordict-wasm';
import { failsWith, test } from '../support/index.js';
import { echo, gated, range, virtualClock } from './support.js';

const ids = (length, start = 1) => ({ ids: range(length, start) });
const values = (row) => [...row.ids.data];
const echoing = (options) =>
  createBatcher({
    batching: 'padded',
    run: echo(),
    trim: { ids: true },
    finish: values,
    ...options,
  });
const submitAll = (batcher, samples) => Promise.all(samples.map((s) => batcher.submit(s)));

test('submits of one tick share a batch, and each gets its own row', async () => {
  const run = echo();
  const batcher = createBatcher({ batching: 'padded', run, collate: { dtype: 'int32' } });
  const first = batcher.submit(ids(1));
  await null;
  const rows = await Promise.all([first, batcher.submit(ids(2, 5))]);
  assert.deepEqual(run.shapes, [[2, 2]]);
  assert.deepEqual(rows, [
    { ids: { data: Int32Array.of(1, 0), shape: [2], dtype: 'int32' } },
    { ids: { data: Int32Array.of(5, 6), shape: [2], dtype: 'int32' } },
  ]);
  assert.equal(rows[1].ids.data.buffer.byteLength, 8);
  const { callCost, batchingReason, ...counts } = batcher.stats();
  assert.equal(callCost, undefined);
  assert.match(batchingReason, /taken on trust/);
  assert.deepEqual(counts, {
    queued: 0,
    running: 0,
    completed: 2,
    failed: 0,
    batches: 1,
    elements: 3,
    paddedElements: 4,
    batching: 'padded',
    checks: 0,
  });
});

test('one buffer refilled between submits gives each request its own answer', async () => {
  const list = [0, 0];
  const held = zeros([2]);
  for (const frame of [new Float32Array(2), Buffer.alloc(2), list, held]) {
    const batcher = echoing();
    const answers = [1, 2, 3].map((value) => {
      if (frame === held) held.fill_(value);
      else frame.fill(value);
      return batcher.submit({ ids: frame });
    });
    if (frame === held) held.dispose();
    assert.deepEqual(await Promise.all(answers), [
      [1, 1],
      [2, 2],
      [3, 3],
    ]);
  }
});

test('a submit outlives the scope that it was made in', async () => {
  let answer;
  scope(() => void (answer = echoing().submit({ ids: tensor([4, 5]) })));
  assert.deepEqual(await answer, [4, 5]);
});

test('a long sample does not pad the short ones, and the limits hold', async () => {
  const shapesOf = async (lengths, options) => {
    const run = echo();
    await submitAll(
      createBatcher({ batching: 'padded', run, ...options }),
      lengths.map((length) => ids(length)),
    );
    return run.shapes;
  };
  assert.deepEqual(await shapesOf([3, 900, 4, 2]), [
    [3, 4],
    [1, 900],
  ]);
  assert.deepEqual(await shapesOf([2, 2, 2], { maxBatchSize: 2 }), [
    [2, 2],
    [1, 2],
  ]);
  assert.deepEqual(await shapesOf([4, 4, 4, 20], { maxTokens: 8 }), [
    [2, 4],
    [1, 4],
    [1, 20],
  ]);
  assert.deepEqual(await shapesOf([1, 2], { callCost: 0 }), [
    [1, 1],
    [1, 2],
  ]);
  const rounded = { maxTokens: 16, collate: { padToMultipleOf: 8 } };
  assert.deepEqual(await shapesOf([1, 1, 1], rounded), [
    [2, 8],
    [1, 8],
  ]);
});

test('lengthKey names the field that is weighed', async () => {
  const run = echo();
  const samples = [1, 500].map((length) => ({ ids: [1], audio: new Float32Array(length) }));
  await submitAll(createBatcher({ run, lengthKey: 'audio', callCost: 10 }), samples);
  assert.equal(run.shapes.length, 2);
});

test('samples that cannot share a batch go in separate ones', async () => {
  const run = echo();
  const samples = [
    { ids: [[1, 2]] },
    { ids: [[1]] },
    { ids: [[3, 4]] },
    { ids: Uint8Array.of(1) },
    { ids: [1] },
    { ids: [1], more: 2 },
    { more: 3, ids: [4] },
  ];
  const rows = await submitAll(createBatcher({ batching: 'padded', run }), samples);
  assert.deepEqual(run.shapes, [
    [2, 1, 2],
    [1, 1, 1],
    [1, 1],
    [1, 1],
    [2, 1],
  ]);
  assert.deepEqual([rows[6].ids.data[0], rows[6].more.data[0]], [4, 3]);
});

test('trim cuts the side that was padded, to the truncated length', async () => {
  for (const paddingSide of ['left', 'right']) {
    const batcher = echoing({ collate: { paddingSide, maxLength: 3, truncation: 'left' } });
    assert.deepEqual(await submitAll(batcher, [ids(1), ids(5), ids(0)]), [[1], [3, 4, 5], []]);
  }
});

test('trim follows another field, dimension or scale', async () => {
  const batcher = createBatcher({
    batching: 'padded',
    collate: { fields: { label: true, x: { padDim: 1 } } },
    run: (batch) => ({
      same: batch.get('x'),
      steps: zeros([2, 3, 7]),
      scores: zeros([2, 5, 6, 6]),
      untouched: zeros([2, 6]),
    }),
    trim: {
      same: true,
      steps: { like: 'x', dim: 0, length: (n) => n >> 1 },
      scores: { dim: [1, -1] },
    },
    finish: (row) => Object.values(row).map(({ shape }) => shape),
  });
  const [shapes] = await submitAll(
    batcher,
    [4, 6].map((n) => ({ label: 0, x: [range(n), range(n)] })),
  );
  assert.deepEqual(shapes, [[2, 4], [2, 7], [5, 4, 4], [6]]);
});

test('a trim that does not fit the output fails with its name', async () => {
  const run = () => ({ out: zeros([1, 5]) });
  for (const [trim, code] of [
    [{ out: true }, 'SHAPE'],
    [{ out: { dim: 1 } }, 'INDEX'],
    [{ out: { like: 'missing' } }, 'KEY'],
    [{ out: { length: () => 6 } }, 'SHAPE'],
    [{ out: { length: () => 0.5 } }, 'SHAPE'],
    [{ out: { dim: [] } }, 'ARGUMENT'],
    [{ outer: true }, 'KEY'],
  ]) {
    await assert.rejects(createBatcher({ run, trim }).submit(ids(2)), failsWith(code, 'out'));
  }
});

test('outputs may be tensors, dicts, nested records or strings, and are freed', async () => {
  const expected = {
    a: { b: { data: Float32Array.of(2), shape: [], dtype: 'float32' } },
    text: 'y',
  };
  const text = ['x', 'y'];
  for (const run of [
    () => ({ a: { b: tensor([1, 2]) }, text }),
    async () => new TensorDict({ a: { b: [1, 2] }, text }, { batchSize: [2] }),
    () => ({ a: { b: { data: Float32Array.of(1, 2), dims: [2], type: 'float32' } }, text }),
  ]) {
    assert.deepEqual(
      (await submitAll(createBatcher({ batching: 'padded', run }), [ids(1), ids(1)]))[1],
      expected,
    );
  }
  assert.deepEqual(await echoing({ run: (batch) => batch }).submit(ids(2)), [1, 2]);
});

test('a row is a copy, even of an output that is a Buffer', async () => {
  const data = Buffer.from([9, 1, 2]).subarray(1);
  const batcher = createBatcher({ run: () => ({ out: { data, shape: [1, 2] } }) });
  const { out } = await batcher.submit(ids(1));
  data.fill(0);
  assert.deepEqual(out.data, Uint8Array.of(1, 2));
});

test('finish gets the sample, may be async, and fails alone', async () => {
  const finish = async (row, { name }) => (name === 'bad' ? Promise.reject(new Error(name)) : name);
  const batcher = createBatcher({ run: echo(), finish });
  const [good, bad] = ['good', 'bad'].map((name) => batcher.submit({ ids: [1], name }));
  await assert.rejects(bad, /bad/);
  assert.equal(await good, 'good');
  assert.equal(batcher.stats().failed, 1);
});

test('a malformed sample rejects alone', async () => {
  const run = echo();
  const batcher = echoing({ run, collate: { maxLength: 4, fields: { ids: { dtype: 'int32' } } } });
  const good = batcher.submit(ids(2));
  await assert.rejects(batcher.submit({ ids: [0.5] }), failsWith('DTYPE', 'ids', '0.5'));
  await assert.rejects(batcher.submit(ids(5)), failsWith('SHAPE', 'truncation'));
  await assert.rejects(batcher.submit({ tokens: [1] }), failsWith('KEY', 'ids'));
  await assert.rejects(batcher.submit(null), failsWith('ARGUMENT'));
  assert.deepEqual(await good, [1, 2]);
  assert.deepEqual(run.shapes, [[1, 2]]);
});

test('a failed run or a bad output rejects only its own batch', async () => {
  const failure = new Error('lost the device');
  const runs = [
    () => {
      throw failure;
    },
    () => Promise.reject(failure),
    () => undefined,
    () => ({ fine: zeros([1]), ids: zeros([3]) }),
    echo(),
  ];
  const batcher = echoing({ maxBatchSize: 1, run: (batch) => runs.shift()(batch) });
  const results = await Promise.allSettled(range(5).map(() => batcher.submit(ids(1))));
  assert.equal(results[0].reason, failure);
  assert.equal(results[1].reason, failure);
  failsWith('ARGUMENT', 'run')(results[2].reason);
  failsWith('SHAPE', 'ids')(results[3].reason);
  assert.deepEqual(results[4].value, [1]);
});

test('an abort rejects at once: before, in the queue, or in a run', async () => {
  const inner = echo();
  const run = gated(inner);
  const batcher = echoing({ run });
  const controller = new AbortController();
  const { signal } = controller;
  const [running, mate] = [batcher.submit(ids(1), { signal }), batcher.submit(ids(2))];
  await run.started;
  const queued = batcher.submit(ids(3), { signal });
  controller.abort('enough');
  for (const answer of [running, queued, batcher.submit(ids(4), { signal })]) {
    await assert.rejects(answer, (reason) => reason === 'enough');
  }
  assert.equal(batcher.stats().queued, 0);
  run.open();
  assert.deepEqual(await mate, [1, 2]);
  await batcher.close();
  assert.deepEqual(inner.shapes, [[2, 2]]);
});

test('a shared signal gets one listener, and loses it afterwards', async () => {
  const { signal } = new AbortController();
  const batcher = echoing();
  const answers = range(50).map(() => batcher.submit(ids(1), { signal }));
  assert.equal(getEventListeners(signal, 'abort').length, 1);
  await Promise.all(answers);
  assert.equal(getEventListeners(signal, 'abort').length, 0);
});

test('a full queue refuses, and takes requests again later', async () => {
  const batcher = echoing({ maxQueue: 2 });
  const accepted = submitAll(batcher, [ids(1), ids(1)]);
  await assert.rejects(batcher.submit(ids(1)), failsWith('LIMIT', 'maxQueue', '2'));
  await accepted;
  assert.deepEqual(await batcher.submit(ids(1)), [1]);
});

test('maxWaitMs gathers later submits, and a full batch does not wait', async () => {
  const run = echo();
  const batcher = echoing({ run, maxWaitMs: Infinity, maxBatchSize: 2 });
  const first = batcher.submit(ids(1));
  await sleep(10);
  await Promise.all([first, batcher.submit(ids(1))]);
  assert.deepEqual(run.shapes, [[2, 1]]);
  assert.deepEqual(await echoing({ maxWaitMs: 5 }).submit(ids(1)), [1]);
});

test('close drains without waiting for mates, then refuses', async () => {
  const batcher = echoing({ maxWaitMs: 1e9 });
  const answer = batcher.submit(ids(1));
  await sleep(1);
  await Promise.all([batcher.close(), batcher.close()]);
  assert.equal(batcher.stats().completed, 1);
  assert.deepEqual(await answer, [1]);
  await assert.rejects(batcher.submit(ids(1)), failsWith('DISPOSED', 'closed'));
  await assert.rejects(batcher.map([ids(1)]), failsWith('DISPOSED', 'closed'));
});

test('one batch runs at a time, and an odd request is not starved by later ones', async () => {
  const order = [];
  const later = [];
  let active = 0;
  const batcher = createBatcher({
    maxBatchSize: 2,
    async run(batch) {
      assert.equal(++active, 1);
      order.push(batch.get('ids').shape[1]);
      if (order.length < 10) later.push(submitAll(batcher, [ids(2), ids(2)]));
      await sleep(1);
      active--;
      return {};
    },
  });
  await submitAll(batcher, [ids(2), ids(2), ids(999)]);
  while (later.length > 0) await later.pop();
  assert.equal(order.indexOf(999), 1);
});

test('submits are taken while a run borrows its batch', async () => {
  const large = { ids: new Float32Array(1 << 22) };
  let inner;
  const run = (batch) => batch.borrow(() => void (inner ??= batcher.submit(large))) ?? {};
  const batcher = createBatcher({ run });
  await batcher.submit(ids(1));
  assert.deepEqual(await inner, {});
});

test('the event loop turns between batches that block it', async (context) => {
  const advance = virtualClock(context);
  let lastTurn = 0;
  let longestGap = 0;
  let turning = setImmediate(function turn() {
    lastTurn = performance.now();
    turning = setImmediate(turn);
  });
  const run = () => {
    longestGap = Math.max(longestGap, advance(3) - lastTurn);
    return {};
  };
  await submitAll(
    createBatcher({ run, maxBatchSize: 1 }),
    range(100).map(() => ids(1)),
  );
  clearImmediate(turning);
  assert.ok(longestGap <= 50, `${longestGap} ms`);
});
