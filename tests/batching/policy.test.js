// The batcher's policy by itself: no model runs, and the time is only a number.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { planBatches } from 'tensordict-wasm';

// The policy is no export of the package, so it is compiled from its source.
const { outputFiles } = buildSync({
  stdin: {
    contents: ['decide', 'jobs', 'lanes', 'plan'].map((it) => `export * from './${it}';`).join(''),
    resolveDir: fileURLToPath(new URL('../../js/batcher/policy', import.meta.url)),
  },
  bundle: true,
  format: 'esm',
  write: false,
  // Any look at a clock, and any timer, then throws.
  define: { performance: 'undefined', Date: 'undefined', setTimeout: 'undefined' },
});
const { decide, JobQueue, Lane, unplanned, withJobsBack } = await import(
  `data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`
);

const LIMITS = {
  maxBatchSize: 4,
  maxTokens: Infinity,
  maxQueue: Infinity,
  maxWaitMs: 0,
  callCost: 100,
};

const job = (length, arrival = 0, group = '') => ({
  length,
  arrival,
  group,
  sizeGroup: group + length,
});
const jobsOf = (lengths) => lengths.map((length, i) => job(length, i));

function situationOf(
  jobs,
  { lanes = [new Lane()], now = 1000, plan, batching = 'padded', ...limits } = {},
) {
  const queue = new JobQueue();
  for (const each of jobs) queue.add(each);
  return {
    queue,
    plan,
    lanes,
    now,
    batching,
    limits: { ...LIMITS, ...limits },
    planner: planBatches,
  };
}

/** Takes the first free lane through the whole queue, and gives the lengths in each batch. */
function drain(situation) {
  const batches = [];
  for (let next = decide(situation); next.action !== 'rest'; next = decide(situation)) {
    situation.plan = next.action === 'begin round' ? unplanned(next.jobs) : next.plan;
    if (!next.batch) continue;
    for (const each of next.batch) situation.queue.remove(each);
    batches.push(next.batch.map(({ length }) => length));
  }
  return batches;
}

/** A lane that has shown that it does `speed` elements in a millisecond. */
function timedLane(speed) {
  const lane = new Lane();
  for (let run = 0; run < 2; run++) lane.recordTime([job(99)], 100 / speed, LIMITS);
  return lane;
}

test('it rests with no job, or no free lane', () => {
  assert.deepEqual(decide(situationOf([])), { action: 'rest' });
  const busy = Object.assign(new Lane(), { current: { batch: [job(1)], start: 0 } });
  assert.deepEqual(decide(situationOf([job(1)], { lanes: [busy] })), { action: 'rest' });
});

test('the oldest job gathers others until maxWaitMs, or until any limit is reached', () => {
  const jobs = [job(5, 10), job(5, 30)];
  const actionAt = (now, limits) => decide(situationOf(jobs, { maxWaitMs: 50, now, ...limits }));
  assert.deepEqual(actionAt(59), { action: 'gather', until: 60 });
  assert.deepEqual(actionAt(60), { action: 'begin round', jobs });
  for (const limits of [{ maxBatchSize: 2 }, { maxQueue: 2 }, { maxTokens: 10 }]) {
    assert.equal(actionAt(31, limits).action, 'begin round');
  }
});

test('deciding changes nothing, so the same question gets the same answer', () => {
  const jobs = jobsOf([3, 900, 4, 2]);
  const situation = situationOf(jobs, { plan: Object.freeze(unplanned(jobs)) });
  const first = decide(situation);
  assert.deepEqual(decide(situation), first);
  assert.deepEqual([first.batch.length, situation.queue.size], [3, 4]);
  assert.equal(situation.lanes[0].current, undefined);
});

test('like lengths of one group share a batch, and the oldest job goes first', () => {
  assert.deepEqual(drain(situationOf(jobsOf([900, 3, 4, 880]))), [
    [900, 880],
    [3, 4],
  ]);
  assert.deepEqual(drain(situationOf([job(1, 0, 'a'), job(2, 1, 'b'), job(3, 2, 'a')])), [
    [1, 3],
    [2],
  ]);
});

test('a round is whole before a newer job starts, and passes over jobs that have left', () => {
  const jobs = jobsOf([2, 900, 500, 3]);
  const situation = situationOf([...jobs, job(2, 9)], { plan: unplanned(jobs) });
  situation.queue.remove(jobs[1]);
  assert.deepEqual(drain(situation), [[2, 3], [500], [2]]);
});

test('a round takes about 4,096 jobs, in whole batches', () => {
  const { jobs } = decide(situationOf(jobsOf(Array(5000).fill(1)), { maxBatchSize: 30 }));
  assert.equal(jobs.length, 4080);
});

test('a batch that did not fit in memory comes back first, in halves', () => {
  const jobs = jobsOf([8, 8, 8, 8]);
  const situation = situationOf(jobs, { plan: withJobsBack(undefined, jobs) });
  situation.lanes[0].recordTooLarge(jobs);
  assert.deepEqual(drain(situation), [
    [8, 8],
    [8, 8],
  ]);
});

test('without memory to plan in, each job runs alone', () => {
  const situation = { ...situationOf(jobsOf([1, 1])), planner: assert.fail };
  assert.deepEqual(drain(situation), [[1], [1]]);
});

test('the fastest free lane takes its share of a short queue', () => {
  const lanes = [timedLane(1), timedLane(3)];
  const jobs = jobsOf(Array(8).fill(9));
  const { lane, batch } = decide(
    situationOf(jobs, { lanes, maxBatchSize: 8, plan: unplanned(jobs) }),
  );
  assert.deepEqual([lanes.indexOf(lane), batch.length], [1, 6]);
});

test('a slow lane stands by for a fast one, until that is overdue', () => {
  const [slow, fast] = [timedLane(0.1), timedLane(1)];
  fast.current = { batch: [job(9)], start: 0 };
  const jobs = [job(9)];
  const at = (now) =>
    decide(situationOf(jobs, { lanes: [slow, fast], plan: unplanned(jobs), now }));
  // The fast lane is due at 10, and would then save the job 90 ms.
  assert.deepEqual(at(5), { action: 'stand by', until: 100 });
  assert.equal(at(100).lane, slow);
});

test('batching says which jobs share a batch, and a step down holds at once', () => {
  const batchesOf = (batching) => drain(situationOf(jobsOf([2, 3, 2]), { batching }));
  assert.deepEqual(batchesOf('padded'), [[2, 3, 2]]);
  assert.deepEqual(batchesOf('equal'), [[2, 2], [3]]);
  assert.deepEqual(batchesOf('alone'), [[2], [3], [2]]);

  const jobs = jobsOf(Array.from({ length: 4000 }, (_, i) => 2 + (i % 5)));
  const { plan } = decide(situationOf(jobs, { plan: unplanned(jobs) }));
  assert.equal(decide(situationOf(jobs, { plan, batching: 'alone' })).batch.length, 1);
});

test('a job that can share with nobody does not wait for others', () => {
  const fixed = Object.assign(new Lane(), { maxBatchSize: 1 });
  for (const options of [{ batching: 'alone' }, { lanes: [fixed] }]) {
    assert.equal(
      decide(situationOf([job(1)], { maxWaitMs: 1e9, ...options })).action,
      'begin round',
    );
  }
});

test('a lane that is loading gets nothing, and one that is stuck only if no other is left', () => {
  const laneThat = (state) => Object.assign(new Lane(), state);
  const [loading, stuck] = [laneThat({ isReady: false }), laneThat({ isStuck: true })];
  const busy = laneThat({ current: { batch: [job(1)], start: 0 } });
  const jobs = [job(1)];
  const laneOf = (lanes) => decide(situationOf(jobs, { lanes, plan: unplanned(jobs) })).lane;
  assert.equal(laneOf([loading]), undefined);
  assert.equal(laneOf([stuck, busy]), undefined);
  assert.equal(laneOf([loading, stuck]), stuck);
});
