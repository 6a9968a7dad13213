// Streams, aborts, closing and faults: whatever ends one request leaves the others as they are.
import assert from 'node:assert/strict';
import { getEventListeners } from 'node:events';
import { memory, zeros } from 'tensordict-wasm';
import { failsWith, test } from '../support/index.js';
import { answerOf } from './reference.js';
import { expectedOf, generateAll, job, promptOf, setUp, submitAll } from './stand-in.js';

const END = { done: true, value: undefined };

async function readAll(stream, tokens = []) {
  for await (const token of stream) tokens.push(token);
  return tokens;
}

/** A `beforeRun` that holds up the run with this number until `release` is called. */
function holdRun(number) {
  let count = 0;
  const hold = {};
  const released = new Promise((resolve) => (hold.release = resolve));
  hold.reached = new Promise((resolve) => {
    hold.beforeRun = () => (++count === number ? (resolve(), released) : undefined);
  });
  return hold;
}

test("a text ends with an end id, and a request's own replace the decoder's", async () => {
  const [{ tokens }] = await expectedOf([job(4, 128)]);
  const upTo = (id) => ({ tokens: tokens.slice(0, tokens.indexOf(id) + 1), finishReason: 'eos' });
  const { decoder } = setUp({ eosTokenId: tokens[2] });
  const generate = (options) => decoder.generate(promptOf(4), options).then(answerOf);
  assert.deepEqual(await generate(), upTo(tokens[2]));
  assert.deepEqual(await generate({ maxNewTokens: 3 }), upTo(tokens[2]));
  assert.deepEqual(await generate({ maxNewTokens: Infinity }), upTo(tokens[2]));
  assert.deepEqual(await generate({ eosTokenId: BigInt(tokens[0]) }), upTo(tokens[0]));
  assert.deepEqual(await generate({ eosTokenId: [tokens[9], tokens[5]] }), upTo(tokens[5]));
  assert.deepEqual(await generate({ eosTokenId: [] }), { tokens, finishReason: 'length' });
  assert.deepEqual(await generate({ maxNewTokens: 0 }), { tokens: [], finishReason: 'length' });
});

test('contextLength refuses a longer prompt, and ends an answer', async () => {
  const { decoder, runs } = setUp({ contextLength: 20, maxTokens: 40, batched: undefined });
  const jobs = [job(17, Infinity), job(3, 99), job(20, 5)];
  const expected = await expectedOf([job(17, 3), job(3, 17), job(20, 0)]);
  assert.deepEqual(await generateAll(decoder, jobs), expected);
  await assert.rejects(
    decoder.generate(promptOf(21)),
    failsWith('LIMIT', '21', 'contextLength, 20'),
  );
  assert.equal(Math.max(...runs.map(({ length }) => length)), 20);
});

test('aborts and streams left early count as cancelled, not as failed', async () => {
  const { decoder } = setUp();
  const controller = new AbortController();
  const { signal } = controller;
  const results = [decoder.generate([1], { signal }), decoder.generate([])];
  controller.abort();
  results.push(decoder.generate([1], { signal }));
  await Promise.allSettled([...results, decoder.stream([1]).return()]);
  const { completed, failed, cancelled } = decoder.stats();
  assert.deepEqual({ completed, failed, cancelled }, { completed: 0, failed: 1, cancelled: 3 });
});

test('a stream that nobody reads stalls nobody, and keeps its tokens', async () => {
  const { decoder } = setUp({ maxBatchSize: 1 });
  const expected = await expectedOf([job(3, 5), job(4, 5)]);
  const unread = decoder.stream(promptOf(3), { maxNewTokens: 5 });
  assert.deepEqual(await generateAll(decoder, [job(4, 5)]), [expected[1]]);
  assert.deepEqual(answerOf(await unread.result), expected[0]);
  assert.deepEqual(await readAll(unread), expected[0].tokens);
});

test('overlapping calls of next get the tokens in order', async () => {
  const [{ tokens }] = await expectedOf([job(3, 2)]);
  const stream = setUp().decoder.stream(promptOf(3), { maxNewTokens: 2 });
  const items = await Promise.all([1, 2, 3, 4].map(() => stream.next()));
  assert.deepEqual(items, [...tokens.map((value) => ({ done: false, value })), END, END]);
});

test('leaving a stream cancels it, also before its first token', async () => {
  const { decoder, runs } = setUp();
  const early = decoder.stream([1]);
  const pending = early.next();
  await early.return();
  assert.deepEqual(await pending, END);
  const late = decoder.stream([1]);
  for await (const token of late) if (token >= 0) break;
  await decoder.close();
  assert.equal(runs.length, 1);
  for (const { result } of [early, late])
    await assert.rejects(result, failsWith('DISPOSED', 'left'));
});

test('an abort rejects at once, at any run, and the others keep their tokens', async () => {
  const jobs = [job(3, 6), job(70, 4)];
  const expected = await expectedOf(jobs);
  for (let number = 1; number <= 11; number++) {
    const hold = holdRun(number);
    const { decoder, session } = setUp({}, { beforeRun: hold.beforeRun, onGpu: true });
    const controller = new AbortController();
    const aborted = decoder.generate(promptOf(80), { signal: controller.signal });
    const others = generateAll(decoder, jobs);
    await hold.reached;
    controller.abort('enough');
    await assert.rejects(aborted, (reason) => reason === 'enough');
    hold.release();
    assert.deepEqual(await others, expected);
    await decoder.close();
    assert.ok(session.gpuTensors.every(({ isFreed }) => isFreed));
  }
});

test('requests that share a signal share one listener, which goes when they end', async () => {
  const { decoder, runs } = setUp();
  const controller = new AbortController();
  const { signal } = controller;
  const submit = () => Array.from({ length: 30 }, () => decoder.generate([1], options));
  const options = { maxNewTokens: 2, signal };
  const results = submit();
  assert.equal(getEventListeners(signal, 'abort').length, 1);
  await Promise.all(results);
  assert.equal(getEventListeners(signal, 'abort').length, 0);

  runs.length = 0;
  const before = submit();
  controller.abort();
  for (const { reason } of await Promise.allSettled([...before, ...submit()])) {
    assert.equal(reason, signal.reason);
  }
  await decoder.close();
  assert.equal(runs.length, 0);
});

test('close waits for the requests under way, and takes no more', async () => {
  const { decoder } = setUp({ maxBatchSize: 1 });
  const results = submitAll(decoder, [job(2, 4), job(3, 4)]);
  const closing = decoder.close(new Event('unload'));
  await assert.rejects(decoder.generate([1]), failsWith('DISPOSED', 'closed'));
  await assert.rejects(readAll(decoder.stream([1])), failsWith('DISPOSED', 'stream'));
  await closing;
  assert.equal(decoder.stats().completed, 2);
  await Promise.all(results);
  await assert.rejects(decoder.close({ abrot: true }), failsWith('ARGUMENT', 'abrot'));
});

test('close with abort does not wait for a run, and no other starts', async () => {
  for (let number = 1; number <= 16; number++) {
    const hold = holdRun(number);
    const { decoder, runs, session } = setUp(
      { maxBatchSize: 2, batched: undefined },
      { beforeRun: hold.beforeRun, onGpu: true },
    );
    const results = Promise.allSettled(submitAll(decoder, [job(2, 9), job(70, 9), job(3, 9)]));
    await hold.reached;
    await Promise.all([decoder.close(), decoder.close({ abort: true })]);
    for (const { reason } of await results) failsWith('DISPOSED', 'abort')(reason);
    hold.release();
    for (let turn = 0; turn < 20; turn++) await new Promise(setImmediate);
    assert.equal(runs.length, number);
    assert.ok(session.gpuTensors.every(({ isFreed }) => isFreed));
  }
});

test('a row that makes a step fail is the only one rejected, after its tokens so far', async () => {
  const fault = new Error('There are only 12 positions.');
  const beforeRun = ({ feeds }) => {
    if (feeds.position_ids.data.some((position) => position >= 12)) throw fault;
  };
  const jobs = [job(2, 9), job(4, 8), job(1, 11)];
  const { decoder, session } = setUp({}, { beforeRun, onGpu: true });
  const others = generateAll(decoder, jobs);
  const read = [];
  await assert.rejects(readAll(decoder.stream(promptOf(10)), read), fault);
  assert.deepEqual(read, (await expectedOf([job(10, 3)]))[0].tokens);
  assert.deepEqual(await others, await expectedOf(jobs));
  await decoder.close();
  assert.ok(session.gpuTensors.every(({ isFreed }) => isFreed));
});

test('batches that are too large for the runtime get smaller, until the decoder is idle', async () => {
  let mostRows = 2;
  const beforeRun = ({ rows }) => {
    if (rows > mostRows) throw new Error('Out of memory.');
  };
  const { decoder, runs } = setUp({}, { beforeRun });
  const jobs = Array.from({ length: 8 }, (_, at) => job(at + 1, 20));
  assert.deepEqual(await generateAll(decoder, jobs), await expectedOf(jobs));
  assert.deepEqual(
    runs.map(({ rows }) => rows).filter((rows) => rows > 2),
    [8, 8, 4],
  );
  mostRows = 8;
  await new Promise((resolve) => setTimeout(resolve, 20));
  await generateAll(decoder, jobs);
  assert.equal(runs.at(-1).rows, 8);
});

test('failures that are far apart never make the batch smaller', async () => {
  let steps = 0;
  const beforeRun = ({ rows }) => {
    if (rows > 1 && ++steps % 30 === 0) throw new Error('The device was busy.');
  };
  const { decoder, runs } = setUp({}, { beforeRun });
  const jobs = Array.from({ length: 160 }, (_, at) => job(1 + (at % 5), 8));
  assert.deepEqual(await generateAll(decoder, jobs), await expectedOf(jobs));
  assert.ok(steps > 120);
  assert.ok(runs.every(({ rows, count }) => rows === 1 || rows === 8 || (rows === 2 && count > 1)));
});

test('a batch that was halved grows again while the decoder stays busy', async () => {
  let failures = 3;
  const beforeRun = ({ rows }) => {
    if (rows > 1 && failures-- > 0) throw new Error('Out of memory.');
  };
  const { decoder, runs } = setUp({}, { beforeRun });
  const jobs = Array.from({ length: 100 }, (_, at) => job(1 + (at % 5), 10));
  assert.deepEqual(await generateAll(decoder, jobs), await expectedOf(jobs));
  const sizes = runs.map(({ rows }) => rows).filter((rows) => rows > 1);
  assert.deepEqual([sizes[3], sizes[150], sizes[220]], [2, 4, 8]);
});

test('one failure in any run of the trials rejects nobody, and batching follows', async () => {
  const jobs = [job(2, 9), job(5, 9), job(3, 9)];
  const expected = await expectedOf(jobs);
  for (let number = 1; number <= 8; number++) {
    const beforeRun = () => runs.length === number && Promise.reject(new Error('Busy.'));
    const { decoder, runs, session } = setUp({ batched: undefined }, { beforeRun, onGpu: true });
    assert.deepEqual(await generateAll(decoder, jobs), expected);
    assert.ok(runs.some(({ rows }) => rows === 3));
    await decoder.close();
    assert.ok(session.gpuTensors.every(({ isFreed }) => isFreed));
  }
});

test('a model that fails its trial rejects with the cause, and is tried again later', async () => {
  let fault = new Error('The device was lost.');
  const beforeRun = () => fault && Promise.reject(fault);
  const { decoder } = setUp({ batched: undefined }, { beforeRun });
  const jobs = [job(2, 3), job(5, 3)];
  for (const { reason } of await Promise.allSettled(submitAll(decoder, jobs))) {
    assert.equal(reason, fault);
  }
  fault = undefined;
  assert.deepEqual(await generateAll(decoder, jobs), await expectedOf(jobs));
  assert.equal(decoder.stats().batched, true);
});

test('logits with NaN reject their own request', async () => {
  const logits = (_, lastId) => [0, lastId === 2 ? NaN : 1, 0];
  const { decoder } = setUp({}, { logits });
  const good = decoder.generate([0], { maxNewTokens: 2 });
  await assert.rejects(decoder.generate([2]), failsWith('DTYPE', 'NaN'));
  assert.deepEqual((await good).tokens, [1, 1]);
});

test("a loan that blocks the arena's growth is not taken for a fault of the model", async () => {
  const wide = new Float32Array(memory.stats().linearBytes / 4 + 1);
  const { decoder } = setUp({ batched: undefined }, { logits: () => wide });
  const generate = () => decoder.generate([0], { maxNewTokens: 1 });
  const lent = zeros([1]);
  await lent.borrow(() => assert.rejects(generate(), failsWith('BORROWED')));
  lent.dispose();
  await generate();
  assert.equal(decoder.stats().batched, true);
});
