// Which runs a decoder makes as requests join and leave, and what it feeds them.
import assert from 'node:assert/strict';
import { memory } from 'tensordict-wasm';
import { failsWith, seededRandom, test } from '../support/index.js';
import { checkUnderTraffic, randomJobs } from './reference.js';
import {
  expectedOf,
  generateAll,
  job,
  promptOf,
  setUp,
  shapesOf,
  submitAll,
  VOCABULARY,
} from './stand-in.js';

const KEYS = 'past_key_values.0.key';
const numbers = ({ data }) => Array.from(data, Number);

test('under random traffic, each prompt gets the tokens that it has alone', async () => {
  for (let seed = 0; seed < 12; seed++) {
    const random = seededRandom(seed);
    const maxBatchSize = random.integer(1, 8);
    const maxTokens = random.pick([160, 400, Infinity]);
    const onGpu = seed % 3 === 0;
    const { decoder, session, runs } = setUp(
      { maxBatchSize, maxTokens, batched: undefined },
      { onGpu },
    );
    const jobs = randomJobs(random, 30, VOCABULARY);
    const stopped = await checkUnderTraffic(decoder, jobs, await expectedOf(jobs), random);
    await decoder.close();
    assert.ok(runs.every(({ rows, length }) => rows <= maxBatchSize && rows * length <= maxTokens));
    const { queued, running, completed, cancelled, batched } = decoder.stats();
    assert.deepEqual([queued, running, completed, cancelled], [0, 0, 30 - stopped, stopped]);
    assert.equal(batched, maxBatchSize > 1);
    assert.equal(session.gpuTensors.length > 0, onGpu);
    assert.ok(session.gpuTensors.every(({ isFreed }) => isFreed));
  }
});

test('a finished row leaves at once with its columns, and a waiting one takes its place', async () => {
  const { decoder, runs } = setUp({ maxBatchSize: 2 });
  const jobs = [job(9, 2), job(2, 5), job(3, 2)];
  assert.deepEqual(await generateAll(decoder, jobs), await expectedOf(jobs));
  assert.equal(shapesOf(runs).join(' '), '1×9/9 1×2/2 2×1/10 1×3/3 2×1/4 1×1/5 1×1/6');
  assert.deepEqual(decoder.stats(), {
    queued: 0,
    running: 0,
    completed: 3,
    failed: 0,
    cancelled: 0,
    steps: 4,
    promptTokens: 14,
    reusedTokens: 0,
    generatedTokens: 9,
    batched: true,
  });
});

test("positions count a row's own tokens, and the mask is on the side of the padding", async () => {
  for (const [batched, mask] of [
    [true, [0, 0, 1, 1, 1]],
    ['right', [1, 1, 1, 0, 0]],
  ]) {
    const { decoder, runs } = setUp({ batched });
    await generateAll(decoder, [job(2, 2), job(4, 2)]);
    assert.deepEqual(numbers(runs[0].feeds.position_ids), [0, 1]);
    assert.deepEqual(numbers(runs[2].feeds.position_ids), [2, 4]);
    assert.deepEqual(numbers(runs[2].feeds.attention_mask), [...mask, 1, 1, 1, 1, 1]);
  }
});

test('a new prompt joins at the next step', async () => {
  const { decoder, runs } = setUp();
  const first = decoder.stream(promptOf(5), { maxNewTokens: 6 });
  for (let count = 0; count < 3; count++) await first.next();
  await Promise.all([decoder.generate(promptOf(2), { maxNewTokens: 2 }), first.result]);
  assert.equal(shapesOf(runs).join(' '), '1×5/5 1×1/6 1×1/7 1×2/2 2×1/8 1×1/9 1×1/10');
});

test("while nobody joins or leaves, a step's outputs are the next one's inputs", async () => {
  for (const onGpu of [false, true]) {
    const { decoder, runs } = setUp({}, { onGpu });
    await generateAll(decoder, [job(3, 6), job(8, 6)]);
    assert.equal(runs.length, 7);
    for (let at = 3; at < runs.length; at++) {
      assert.equal(runs[at].feeds[KEYS], runs[at - 1].outputs['present.0.key']);
      assert.equal(runs[at].feeds[KEYS].location, onGpu ? 'gpu-buffer' : undefined);
    }
  }
});

test('a long prompt is read in chunks, between which the others go on', async () => {
  const { decoder, runs } = setUp();
  const jobs = [job(150, 2), job(2, 9)];
  assert.deepEqual(await generateAll(decoder, jobs), await expectedOf(jobs));
  // The first six runs are the trials of chunks and of the length.
  assert.equal(
    shapesOf(runs.slice(6, 13)).join(' '),
    '1×64/64 1×2/2 1×1/3 1×64/128 1×1/4 1×22/150 2×1/151',
  );
});

test('the event loop gets a turn between any two runs', async () => {
  let hadTurn = true;
  let runsWithNoTurn = 0;
  const beforeRun = () => {
    if (!hadTurn) runsWithNoTurn++;
    hadTurn = false;
    setImmediate(() => (hadTurn = true));
  };
  const { decoder, runs } = setUp({ batched: undefined }, { beforeRun });
  await generateAll(decoder, [job(70, 9), job(2, 9)]);
  assert.ok(runs.length > 20);
  assert.equal(runsWithNoTurn, 0);
});

test('a request waits until it fits maxTokens, and is not passed over', async () => {
  const { decoder, runs } = setUp({ maxTokens: 20 });
  const jobs = [job(2, 2), job(17, 3), job(3, 2), job(8, 2)];
  assert.deepEqual(await generateAll(decoder, jobs), await expectedOf(jobs));
  assert.equal(shapesOf(runs).join(' '), '1×2/2 1×1/3 1×17/17 1×1/18 1×1/19 1×3/3 1×8/8 2×1/9');
  await assert.rejects(
    decoder.generate(promptOf(17), { maxNewTokens: 4 }),
    failsWith('LIMIT', '17 tokens', 'maxNewTokens 4', 'maxTokens, 20'),
  );
});

test('a full queue refuses only the newcomer', async () => {
  const { decoder } = setUp({ maxBatchSize: 1, maxQueue: 2 });
  const jobs = [job(2, 3), job(3, 3)];
  const results = submitAll(decoder, jobs);
  assert.equal(decoder.stats().queued, 2);
  await assert.rejects(decoder.generate([1]), failsWith('LIMIT', 'maxQueue, 2'));
  assert.deepEqual(await Promise.all(results), await expectedOf(jobs));
});

test('the arena does not grow over 1,000 requests, and holds nothing between steps', async () => {
  const { liveBytes } = memory.stats();
  const beforeRun = () => assert.equal(memory.stats().liveBytes, liveBytes);
  const { decoder, runs } = setUp({}, { beforeRun });
  const jobs = Array.from({ length: 100 }, (_, at) => job(1 + (at % 13), 1 + (at % 5)));
  await generateAll(decoder, jobs);
  const { linearBytes } = memory.stats();
  for (let round = 1; round < 10; round++) {
    runs.length = 0;
    await generateAll(decoder, jobs);
  }
  assert.equal(decoder.stats().completed, 1000);
  assert.equal(memory.stats().linearBytes, linearBytes);
});
