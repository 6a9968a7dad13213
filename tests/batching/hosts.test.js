// Hosts that lack a way to schedule work, fake it, or break it.
import assert from 'node:assert/strict';
import { createBatcher } from 'tensordict-wasm';
import { test } from '../support/index.js';
import { echo, range, virtualClock } from './support.js';

const firstId = (options) =>
  createBatcher({ batching: 'padded', run: echo(), finish: (row) => row.ids.data[0], ...options });

function replaceGlobal(context, name, value) {
  const original = globalThis[name];
  globalThis[name] = value;
  context.after(() => (globalThis[name] = original));
}

for (const timers of ['real', 'fake']) {
  test(`with no MessageChannel and ${timers} timers, one tick's submits share a batch`, async (context) => {
    replaceGlobal(context, 'MessageChannel', undefined);
    replaceGlobal(context, 'setImmediate', undefined);
    if (timers === 'fake') replaceGlobal(context, 'setTimeout', () => 0);
    const run = echo();
    const batcher = firstId({ run });
    const first = batcher.submit({ ids: [1] });
    await null;
    assert.deepEqual(await Promise.all([first, batcher.submit({ ids: [2] })]), [1, 2]);
    assert.deepEqual(run.shapes, [[2, 1]]);
    assert.deepEqual(await batcher.map(range(2000).map((id) => ({ ids: [id] }))), range(2000));
    await batcher.close();
  });
}

test('whatever breaks the work loop rejects what waits, and the batcher recovers', async (context) => {
  const failure = new Error('no channel');
  const { MessageChannel } = globalThis;
  replaceGlobal(context, 'MessageChannel', function () {
    throw failure;
  });
  const batcher = firstId();
  const answers = [batcher.submit({ ids: [1] }), batcher.map([{ ids: [2] }])];
  for (const { reason } of await Promise.allSettled(answers)) assert.equal(reason, failure);
  globalThis.MessageChannel = MessageChannel;
  assert.equal(await batcher.submit({ ids: [3] }), 3);
  await batcher.close();
});

test('a fake timer ends maxWaitMs, though the clock has not moved', async (context) => {
  replaceGlobal(context, 'setTimeout', (callback) => void setImmediate(callback));
  assert.equal(await firstId({ maxWaitMs: 1e8 }).submit({ ids: [1] }), 1);
});

/** Notes the most time that `spend` moves the clock on between two turns of the event loop. */
function watchTurns(context) {
  const advance = virtualClock(context);
  let lastTurn = 0;
  let turning = setImmediate(function turn() {
    lastTurn = performance.now();
    turning = setImmediate(turn);
  });
  context.after(() => clearImmediate(turning));
  const watch = { longestGap: 0 };
  watch.spend = (ms) => (watch.longestGap = Math.max(watch.longestGap, advance(ms) - lastTurn));
  return watch;
}

test('a slow source or onProgress leaves the event loop its turns, and batches whole', async (context) => {
  const watch = watchTurns(context);
  function* slowly() {
    for (const id of range(256)) {
      watch.spend(1);
      yield { ids: [id] };
    }
  }
  const run = echo();
  const onProgress = () => watch.spend(2);
  assert.deepEqual(await firstId({ run, callCost: 9 }).map(slowly(), { onProgress }), range(256));
  assert.ok(watch.longestGap <= 50, `${watch.longestGap} ms`);
  assert.deepEqual(run.shapes, Array(8).fill([32, 1]));
});

test('a slow finish leaves the event loop its turns within a batch', async (context) => {
  const watch = watchTurns(context);
  const finish = (row) => {
    watch.spend(5);
    return row.ids.data[0];
  };
  const samples = range(64).map((id) => ({ ids: [id] }));
  assert.deepEqual(await firstId({ finish, callCost: 9 }).map(samples), range(64));
  assert.ok(watch.longestGap <= 50, `${watch.longestGap} ms`);
});

test('a long queue is planned in parts, oldest first, in full batches', async () => {
  const run = echo();
  const batcher = firstId({ run, callCost: 9, maxBatchSize: 30 });
  const order = [];
  await Promise.all(
    range(9000).map((id) => batcher.submit({ ids: [id] }).then(() => order.push(id))),
  );
  assert.deepEqual(run.shapes, Array(300).fill([30, 1]));
  assert.deepEqual(order, range(9000));
});
