// Batches that do not fit under the memory cap, or that a loan keeps from growing memory.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { createBatcher, scope, zeros } from 'tensordict-wasm';
import { failsWith, test } from '../support/index.js';
import { gated, leaveRoom, MIB, range, virtualClock } from './support.js';

const large = (id, mebibytes = 4) => ({ x: new Uint8Array(mebibytes * MIB).fill(id) });
const small = (id) => ({ x: Uint8Array.of(id) });
const firstColumn = (batch) => scope(() => ({ id: batch.get('x').narrow(1, 0, 1).toObject() }));
const ids = (options) =>
  createBatcher({ run: firstColumn, finish: (row) => row.id.data[0], ...options });

const SHORTAGES = {
  inputs: [large, firstColumn],
  runner: [
    small,
    async (batch) => {
      zeros([batch.batchSize[0], MIB]).dispose();
      return firstColumn(batch);
    },
  ],
  // Splitting a strided output makes it contiguous first.
  outputs: [
    small,
    (batch) => scope(() => ({ id: batch.get('x').expand([batch.batchSize[0], 4 * MIB]) })),
  ],
};

for (const [name, [makeSample, run]] of Object.entries(SHORTAGES)) {
  test(`batches get smaller where memory runs out for the ${name}`, async (context) => {
    leaveRoom(context, 16);
    const batcher = ids({ run, callCost: 1e9 });
    assert.deepEqual(await batcher.map(range(8).map((id) => makeSample(id))), range(8));
    const { batches, completed, failed } = batcher.stats();
    assert.ok(batches === 2 || batches === 4, `${batches} batches`);
    assert.deepEqual([completed, failed], [8, 0]);
  });
}

test('a sample that cannot fit fails alone, and smaller ones still fill their batches', async (context) => {
  leaveRoom(context, 16);
  const batcher = ids({ callCost: 1e9 });
  const samples = [small(1), large(2, 20), small(3)];
  const results = await Promise.allSettled(samples.map((each) => batcher.submit(each)));
  assert.deepEqual([results[0].value, results[2].value], [1, 3]);
  failsWith('OUT_OF_MEMORY', 'maxBytes')(results[1].reason);
  const before = batcher.stats().batches;
  await batcher.map(range(64).map(small));
  assert.equal(batcher.stats().batches - before, 2);
});

test("a collate waits for another batcher's loan, even if more loans follow", async (context) => {
  leaveRoom(context, 256);
  const lender = ids({
    maxBatchSize: 1,
    run: (batch) => batch.borrow(() => sleep(20)).then(() => firstColumn(batch)),
  });
  const lent = lender.map(range(10).map(small));
  while (lender.stats().running === 0) await sleep(1);
  assert.deepEqual(await ids().map([large(1), large(2)]), [1, 2]);
  assert.ok(lender.stats().completed < 10);
  assert.deepEqual(await lent, range(10));
});

test("a collate waits for a user's loan, and can be aborted meanwhile", async (context) => {
  leaveRoom(context, 256);
  const held = zeros([4]);
  const batcher = ids({ maxBatchSize: 1 });
  const controller = new AbortController();
  let answer;
  await held.borrow(async () => {
    const aborted = batcher.submit(large(1), { signal: controller.signal });
    answer = batcher.submit(large(2));
    await sleep(30);
    controller.abort('enough');
    await assert.rejects(aborted, (reason) => reason === 'enough');
    await sleep(30);
  });
  assert.equal(await answer, 2);
  held.dispose();
});

test("a sample waits for the room that another batcher's batch takes", async (context) => {
  leaveRoom(context, 16);
  const run = gated(firstColumn);
  const first = ids({ run }).submit(large(1, 10));
  await run.started;
  const second = ids().submit(large(2, 10));
  await sleep(30);
  run.open();
  assert.deepEqual(await Promise.all([first, second]), [1, 2]);
});

test('a loan that waits for the batcher gets an error after one time limit', async (context) => {
  leaveRoom(context, 256);
  const advance = virtualClock(context);
  context.mock.timers.enable({ apis: ['setTimeout'] });
  const clock = setInterval(() => {
    advance(100);
    context.mock.timers.tick(100);
  }, 1);
  context.after(() => clearInterval(clock));
  const held = zeros([4]);
  const batcher = ids();
  const results = await held.borrow(() =>
    Promise.allSettled([small(1), large(2), large(3)].map((each) => batcher.submit(each))),
  );
  assert.equal(results[0].value, 1);
  for (const { reason } of results.slice(1)) failsWith('BORROWED', 'reserve', 'waited')(reason);
  assert.ok(performance.now() < 6000, `${performance.now()} ms`);
  held.dispose();
});
