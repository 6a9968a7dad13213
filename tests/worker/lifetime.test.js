// Workers that start late, fail to start, die or are closed.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { createBatcher } from 'tensordict-wasm';
import { nextTurn, range } from '../batching/support.js';
import { failsWith, test } from '../support/index.js';
import { newWorker, start, task } from './support.js';

const echoes = (count) => range(count).map((id) => task('echo', id));
const firstId = (run, options) =>
  createBatcher({ run, finish: (row) => row.ids.data[0], ...options });

async function untilRunning(batcher, count) {
  while (batcher.stats().running < count) await nextTurn();
}

test('two workers share a map, and its order holds', async (context) => {
  const run = [start(context), start(context)];
  await Promise.all(run.map((runner) => runner.describeModel()));
  const rows = await createBatcher({ run, maxBatchSize: 4 }).map(echoes(200));
  assert.deepEqual(
    rows.map(({ ids }) => ids.data[0]),
    range(200),
  );
  assert.equal(new Set(rows.map(({ thread }) => thread.data[0])).size, 2);
});

for (const how of ['loads when told', 'serves when told']) {
  test(`a batch waits for a worker that ${how}`, async (context) => {
    const run = start(context, how);
    const batcher = firstId(run);
    const answer = batcher.submit(task('echo', 5));
    await nextTurn();
    assert.equal(batcher.stats().queued, 1);
    run.worker.postMessage('go');
    assert.equal(await answer, 5);
  });
}

test('a runner may be made after its worker is ready, or has exited', async (context) => {
  const ready = newWorker();
  await once(ready, 'message');
  assert.deepEqual(await firstId(start(context, undefined, ready)).map(echoes(2)), [0, 1]);
  const exited = newWorker('never serves');
  await once(exited, 'exit');
  const late = firstId(start(context, undefined, exited));
  await assert.rejects(late.map(echoes(2)), failsWith('DISPOSED', 'already exited'));
});

/** How a worker starts, its task, what the test then does, and the error of its batch. */
const ENDS = {
  exits: ['at once', 'exit', () => {}, failsWith('DISPOSED', 'exited with code 3')],
  'has an uncaught error': ['at once', 'crash', () => {}, failsWith(['SHAPE', 'ARGUMENT'], 'pad')],
  'is terminated': ['at once', 'spin', (run) => run.worker.terminate(), failsWith('DISPOSED')],
  'is closed': ['at once', 'spin', (run) => run.close(), failsWith('DISPOSED', 'closed')],
};

for (const [name, [how, fatalTask, end, isCause]] of Object.entries(ENDS)) {
  test(`a worker that ${name} rejects its own batch, and the other takes the rest`, async (context) => {
    const run = [start(context, how), start(context)];
    await Promise.all(run.map((runner) => runner.describeModel()));
    const exited = new Promise((resolve) => run[0].worker.on('exit', resolve));
    const batcher = firstId(run, { maxBatchSize: 1 });
    const doomed = assert.rejects(batcher.submit(task(fatalTask)), isCause);
    const rest = batcher.map(echoes(30));
    await untilRunning(batcher, 1);
    end(run[0]);
    await doomed;
    await exited;
    assert.deepEqual(await rest, range(30));
    assert.deepEqual(await batcher.map(echoes(30)), range(30));
    const { failed, batches } = batcher.stats();
    assert.deepEqual({ failed, batches }, { failed: 1, batches: 61 });
  });
}

for (const how of ['fails when told', 'serves when told', 'loads when told']) {
  test(`a worker that ${how} costs no sample meanwhile, or afterwards`, async (context) => {
    const run = [start(context, how), start(context)];
    const batcher = firstId(run, { maxBatchSize: 1 });
    assert.deepEqual(await batcher.map(echoes(9)), range(9));
    run[0].worker.postMessage('go');
    await run[0].describeModel().catch(() => undefined);
    assert.deepEqual(await batcher.map(echoes(9)), range(9));
  });
}

test('samples wait 30 s for some worker to call serve, and one that is late still serves', async (context) => {
  context.mock.timers.enable({ apis: ['setTimeout'] });
  const run = start(context, 'serves when told');
  const batchers = [firstId(run), firstId((batch) => run(batch))];
  const isCause = failsWith('LIMIT', 'has not called serve in 30 s');
  const refused = batchers.map((batcher) => assert.rejects(batcher.submit(task('echo')), isCause));
  await untilRunning(batchers[1], 1);
  await nextTurn();
  context.mock.timers.tick(30_000);
  await Promise.all(refused);
  run.worker.postMessage('go');
  for (const batcher of batchers) assert.equal(await batcher.submit(task('echo', 5)), 5);
});

test('once a worker is stuck, lone requests go to the healthy one', async (context) => {
  const run = [start(context), start(context)];
  await Promise.all(run.map((runner) => runner.describeModel()));
  const batcher = firstId(run);
  const controller = new AbortController();
  const stuck = assert.rejects(batcher.submit(task('spin'), { signal: controller.signal }));
  await untilRunning(batcher, 1);
  await nextTurn();
  controller.abort();
  await stuck;
  // The batcher stops waiting for the stuck run after 250 ms.
  await sleep(300);
  for (const id of range(5)) assert.equal(await batcher.submit(task('echo', id)), id);
  await run[0].close();
});

test('a worker that ends while idle costs no sample, even behind a wrapper', async (context) => {
  const workers = [start(context), start(context), start(context)];
  let callsOfClosed = 0;
  const wrapper = (batch) => {
    callsOfClosed++;
    return workers[0](batch);
  };
  const batcher = firstId([wrapper, workers[1], workers[2]], { maxBatchSize: 4 });
  await Promise.all([workers[0].close(), workers[2].close()]);
  assert.deepEqual(await batcher.map(echoes(40)), range(40));
  assert.equal(callsOfClosed, 1);
});

test('with no worker left, every request rejects with the cause, now and later', async (context) => {
  const run = [start(context, 'fails when told'), start(context, 'fails when told')];
  const batcher = firstId(run, { maxBatchSize: 2, maxQueue: 20 });
  const isCause = failsWith('SHAPE', 'wrong shape');
  const answers = echoes(20).map((sample) => assert.rejects(batcher.submit(sample), isCause));
  for (const { worker } of run) worker.postMessage('go');
  await Promise.all(answers);
  await assert.rejects(batcher.submit(task('echo')), isCause);
  await assert.rejects(batcher.map(echoes(99)), isCause);
  await batcher.close();
});

for (const [how, isCause] of Object.entries({
  'fails with a number': failsWith('DISPOSED', '1234'),
  'loads no runner': failsWith('ARGUMENT', 'a function'),
  'serves twice': failsWith('ARGUMENT', 'one runner'),
  'never serves': failsWith('DISPOSED', 'exited with code 0'),
})) {
  test(`a worker that ${how} says so`, async (context) => {
    await assert.rejects(firstId(start(context, how)).submit(task('echo')), isCause);
  });
}

test('a worker whose script is missing says so', async (context) => {
  const run = start(context, undefined, new Worker(new URL('missing.js', import.meta.url)));
  await assert.rejects(firstId(run).submit(task('echo')), { code: /MODULE_NOT_FOUND/ });
});

test('close resolves once the worker has ended, and may be repeated', async (context) => {
  const run = start(context);
  await firstId(run).submit(task('echo'));
  await run.close();
  assert.equal(run.worker.threadId, -1);
  await run.close();
  await assert.rejects(firstId(run).submit(task('echo')), failsWith('DISPOSED', 'closed'));
});
