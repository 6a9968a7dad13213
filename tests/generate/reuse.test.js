// Starting a prompt from a cache that is kept, or that a running request has.
import assert from 'node:assert/strict';
import { createDecoder } from 'tensordict-wasm/generate';
import { ort } from '../batching/stand-ins.js';
import { failsWith, seededRandom, test } from '../support/index.js';
import { answerOf, checkUnderTraffic, relatedJobs, unreliable } from './reference.js';
import { expectedOf, promptOf, setUp, standIn, VOCABULARY } from './stand-in.js';

/** A key and a value of 2 heads of 3 float32 numbers. */
const TOKEN_BYTES = 48;

/** Sends the prompts together, checks their tokens, and gives how much of each was reused. */
async function reusedOf(decoder, prompts, options) {
  const jobs = prompts.map((prompt) => ({ prompt, options: { maxNewTokens: 3, ...options } }));
  const results = await Promise.all(jobs.map((job) => decoder.generate(job.prompt, job.options)));
  assert.deepEqual(results.map(answerOf), await expectedOf(jobs));
  return results.map(({ reusedTokens }) => reusedTokens);
}

async function reusedInTurn(decoder, prompts) {
  const counts = [];
  for (const prompt of prompts) counts.push(...(await reusedOf(decoder, [prompt])));
  return counts;
}

test('under traffic with shared prefixes, evictions and failures, the tokens are the same', async () => {
  for (const [seed, behaviour] of [{}, { onGpu: true }, { transfers: true }].entries()) {
    const random = seededRandom(seed);
    const solve = async (job) => (await expectedOf([job]))[0];
    const { jobs, expected } = await relatedJobs(random, 40, VOCABULARY, solve);
    const session = standIn(behaviour);
    const failing = unreliable(session, random, 40);
    const reuse = { maxBytes: 200 * TOKEN_BYTES };
    const decoder = createDecoder(ort, failing, { maxBatchSize: 4, reuse });
    await checkUnderTraffic(decoder, jobs, expected, random);
    await decoder.close();
    assert.ok(decoder.stats().reusedTokens > 300 && failing.faults > 1);
    assert.ok(session.gpuTensors.every(({ isFreed }) => isFreed));
  }
});

test('a later turn reads only what is new', async () => {
  const { decoder, runs } = setUp();
  const first = promptOf(100);
  const { tokens } = await decoder.generate(first, { maxNewTokens: 10 });
  runs.length = 0;
  // The model never read the answer's last token.
  assert.deepEqual(await reusedOf(decoder, [[...first, ...tokens, 1, 2, 3]]), [109]);
  assert.deepEqual(
    runs.map(({ count }) => count),
    [4, 1, 1],
  );
  const { promptTokens, reusedTokens } = decoder.stats();
  assert.deepEqual([promptTokens, reusedTokens], [213, 109]);
});

test('a prompt starts from its longest kept prefix, and reads its last token', async () => {
  const text = promptOf(150);
  const branch = [...text.slice(0, 70), 95, 95, 95];
  const prompts = [text, branch, [...branch, 96], text, text.slice(0, 64), text.slice(0, 1)];
  assert.deepEqual(await reusedInTurn(setUp().decoder, prompts), [0, 70, 73, 149, 63, 0]);
});

test('requests that arrive together read a shared prefix once, with no room to keep it', async () => {
  const { decoder, runs } = setUp({ reuse: { maxBytes: 0 } });
  const system = promptOf(140);
  await reusedOf(decoder, [system]);
  runs.length = 0;
  const prompts = [[...system, 91], [...system, 92, 92], system.slice(0, 10), [...system, 92, 93]];
  assert.deepEqual(await reusedOf(decoder, prompts, { maxNewTokens: 1 }), [0, 140, 9, 141]);
  // The short prompt does not wait for the end of the long one.
  assert.deepEqual(
    runs.map(({ count }) => count),
    [64, 1, 64, 13, 2, 1],
  );
});

test('a request that waits for a prefix reads it itself if its neighbour is aborted', async () => {
  const controller = new AbortController();
  const beforeRun = ({ count }) => count === 64 && controller.abort();
  const { decoder } = setUp({}, { beforeRun });
  const aborted = assert.rejects(decoder.generate(promptOf(140), { signal: controller.signal }));
  assert.deepEqual(await reusedOf(decoder, [promptOf(140)]), [64]);
  await aborted;
});

test('the least recently used text goes first, and a shared prefix is kept once', async () => {
  const system = promptOf(64);
  const [a, b, c] = [91, 92, 93].map((id) => [...system, ...Array(18).fill(id)]);
  // There is room for the prefix, and for two texts' own 18 tokens and 2 of each answer.
  const { decoder } = setUp({ reuse: { maxBytes: (64 + 2 * 20) * TOKEN_BYTES } });
  const counts = await reusedInTurn(decoder, [a, b, a, c, a, c, b]);
  assert.deepEqual(counts, [0, 64, 81, 64, 81, 81, 64]);
});

test('of a text that is larger than maxBytes, the start is kept', async () => {
  const { decoder } = setUp({ reuse: { maxBytes: 71 * TOKEN_BYTES - 1 } });
  assert.deepEqual(await reusedInTurn(decoder, [promptOf(100), promptOf(100)]), [0, 70]);
});

test('nothing stays on the GPU for reuse', async () => {
  const { decoder, session } = setUp({}, { onGpu: true });
  assert.deepEqual(await reusedInTurn(decoder, [promptOf(9), promptOf(9)]), [0, 8]);
  for (let turn = 0; turn < 20; turn++) await new Promise(setImmediate);
  assert.ok(session.gpuTensors.every(({ isFreed }) => isFreed));
  assert.deepEqual(await reusedInTurn(decoder, [promptOf(9)]), [8]);
});

test('reuse: false neither reads nor keeps, on a request or on the decoder', async () => {
  const { decoder } = setUp();
  const [secret, open] = [promptOf(8), promptOf(9)];
  const hidden = decoder.generate(secret, { reuse: false, maxNewTokens: 9 });
  assert.deepEqual(await reusedOf(decoder, [secret.slice(0, 4), open]), [0, 0]);
  await hidden;
  assert.deepEqual(await reusedOf(decoder, [open, open], { reuse: false }), [0, 0]);
  assert.deepEqual(await reusedOf(decoder, [secret, open]), [4, 8]);

  const never = setUp({ reuse: false }).decoder;
  await reusedOf(never, [open]);
  assert.deepEqual(await reusedOf(never, [open, open], { reuse: true }), [0, 0]);
});

test('a cache whose logits held NaN serves nobody', async () => {
  const logits = (_, lastId) => [0, lastId === 2 ? NaN : 1, 0];
  const { decoder } = setUp({}, { logits });
  const bad = assert.rejects(decoder.generate([0, 0, 0, 2]), failsWith('DTYPE', 'NaN'));
  const { reusedTokens } = await decoder.generate([0, 0, 0, 1], { maxNewTokens: 1 });
  await bad;
  assert.equal(reusedTokens, 0);
});
