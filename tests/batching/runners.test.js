// Several runners in one batcher: the rules that hold as with one.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { createBatcher } from 'tensordict-wasm';
import { failsWith, seededRandom, test } from '../support/index.js';
import { echo, gated, leaveRoom, MIB, nextTurn, range } from './support.js';

const sample = (id) => ({ ids: [id] });
const firstId = (run, options) =>
  createBatcher({ run, finish: (row) => row.ids.data[0], ...options });
const submitAll = (batcher, count) => range(count).map((id) => batcher.submit(sample(id)));

test('run is a function, or an array of at least one', async () => {
  assert.throws(() => firstId([]), failsWith('ARGUMENT', 'empty'));
  for (const bad of [[echo(), 'model'], [[echo()]], Array(2), new Set([echo()])]) {
    assert.throws(() => firstId(bad), failsWith('ARGUMENT', 'run', 'array of them'));
  }
  const runners = [echo()];
  const batcher = firstId(runners);
  runners.length = 0;
  assert.equal(await batcher.submit(sample(7)), 7);
});

test('all runners work at once, each on one batch, and stats and close count them all', async () => {
  const runners = range(3).map(() => gated(echo()));
  const batcher = firstId(runners, { maxBatchSize: 2 });
  const answers = Promise.all(submitAll(batcher, 10));
  await Promise.all(runners.map(({ started }) => started));
  await nextTurn();
  const { running, queued, batches } = batcher.stats();
  assert.deepEqual({ running, queued, batches }, { running: 6, queued: 4, batches: 3 });

  let isClosed = false;
  const closing = batcher.close().then(() => (isClosed = true));
  runners[0].open();
  runners[2].open();
  while (batcher.stats().completed < 8) await nextTurn();
  assert.deepEqual([batcher.stats().running, isClosed], [2, false]);
  runners[1].open();
  await closing;
  assert.deepEqual(await answers, range(10));
});

test('a free runner takes a new sample while another is stuck', async () => {
  const stuck = gated(echo());
  const batcher = firstId([stuck, echo()]);
  const first = batcher.submit(sample(0));
  await stuck.started;
  for (const id of [1, 2, 3]) assert.equal(await batcher.submit(sample(id)), id);
  stuck.open();
  assert.equal(await first, 0);
});

test('maxWaitMs holds samples back, but not the rest of a batch that was split', async () => {
  const runners = [echo(), echo()];
  const batcher = firstId(runners, { maxWaitMs: 1e8, maxBatchSize: 4 });
  const answers = submitAll(batcher, 3);
  await sleep(10);
  assert.equal(batcher.stats().batches, 0);
  await Promise.all([...answers, batcher.submit(sample(3))]);
  assert.deepEqual(runners[0].shapes[0], [2, 1]);
  assert.notEqual(runners[1].shapes.length, 0);
});

test('each run has its own signal, and close with abort reaches them all', async () => {
  const signals = [];
  const run = (_, { signal }) => {
    signals.push(signal);
    return new Promise((_, reject) => (signal.onabort = () => reject(signal.reason)));
  };
  const batcher = firstId([run, run, run]);
  const controller = new AbortController();
  const answers = Promise.allSettled([
    batcher.submit(sample(0), { signal: controller.signal }),
    ...submitAll(batcher, 2),
  ]);
  while (signals.length < 3) await nextTurn();
  controller.abort('enough');
  assert.deepEqual(
    signals.map(({ aborted }) => aborted),
    [true, false, false],
  );
  await batcher.close({ abort: true });
  assert.ok(signals.every(({ aborted }) => aborted));
  const reasons = (await answers).map(({ reason }) => reason.code ?? reason);
  assert.deepEqual(reasons, ['enough', 'DISPOSED', 'DISPOSED']);
  await nextTurn();
});

test('runners share a memory cap that has room for one batch', async (context) => {
  leaveRoom(context, 7);
  const run = async (batch) => {
    await sleep(5);
    return { first: batch.get('data').index(':', 0) };
  };
  const batcher = createBatcher({ run: [run, run, run], finish: (row) => row.first.data[0] });
  const samples = range(9).map((id) => new Uint8Array(4 * MIB).fill(id));
  assert.deepEqual(await batcher.map(samples), range(9));
  assert.equal(batcher.stats().batches, 9);
});

test('map reads far enough ahead for many runners', async () => {
  const runners = range(40).map(() => gated(echo()));
  const answers = firstId(runners, { maxBatchSize: 1 }).map(range(50).map(sample));
  await Promise.all(runners.map(({ started }) => started));
  for (const { open } of runners) open();
  assert.deepEqual(await answers, range(50));
});

test('under random lengths, delays, faults and aborts, each sample gets its own answer once', async () => {
  const random = seededRandom(3);
  const below = (count) => Math.floor(random.fraction() * count);
  const seen = [];
  const broken = new Set();
  const violations = [];
  const runners = range(4).map(() => {
    let isBusy = false;
    return async (batch) => {
      const [count, length] = batch.get('ids').shape;
      if (isBusy || count > 6 || count * length > 60) violations.push({ isBusy, count, length });
      isBusy = true;
      const ids = batch.toList().ids.map(([id]) => id);
      seen.push(...ids);
      for (let turns = below(6); turns > 0; turns--) await nextTurn();
      isBusy = false;
      if (below(10) > 0) return batch;
      for (const id of ids) broken.add(id);
      throw new Error('broken');
    };
  });
  const batcher = firstId(runners, { batching: 'padded', maxBatchSize: 6, maxTokens: 60 });
  const answers = [];
  for (const id of range(3000)) {
    const controller = new AbortController();
    const ids = Array(1 + below(20)).fill(id);
    const answer = batcher.submit({ ids }, { signal: controller.signal });
    answers.push(answer.catch((error) => error.message ?? error));
    if (id % 7 === 0) setImmediate(() => controller.abort('aborted'));
    if (below(8) === 0) await nextTurn();
  }
  await batcher.close();
  (await Promise.all(answers)).forEach((answer, id) => {
    if (id % 7 !== 0 || answer !== 'aborted') assert.equal(answer, broken.has(id) ? 'broken' : id);
  });
  assert.deepEqual(violations, []);
  assert.equal(new Set(seen).size, seen.length);
  assert.notEqual(broken.size, 0);
});
