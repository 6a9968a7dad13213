// Models with an encoder, and joining the answers of overlapping windows.
import assert from 'node:assert/strict';
import { scope, tensor, TensorDict } from 'tensordict-wasm';
import { createDecoder, mergeOverlaps } from 'tensordict-wasm/generate';
import { ort, Tensor } from '../batching/stand-ins.js';
import { failsWith, seededRandom, test } from '../support/index.js';
import { encoderStandIn } from './encoder-stand-in.js';
import { answerOf, checkUnderTraffic, eachAlone, unreliable } from './reference.js';
import { generateAll, promptOf, standIn } from './stand-in.js';

const job = (length, maxNewTokens, prompt = [0]) => ({
  prompt,
  options: { maxNewTokens, input: { input_ids: promptOf(length) } },
});

function setUp(options, behaviour) {
  const { session, encoder, runs } = encoderStandIn(behaviour);
  return { decoder: createDecoder(ort, session, { encoder, batched: true, ...options }), runs };
}

function expectedOf(jobs, behaviour) {
  const { session, encoder } = encoderStandIn(behaviour);
  return eachAlone(ort, session, jobs, encoder);
}

const stepSizes = (runs) => runs.filter(({ kind }) => kind === 'step').map(({ rows }) => rows);

test('under random traffic and failures, each input gets the tokens that it has alone', async () => {
  const behaviours = [{}, { onGpu: true }, { transfers: true }, { hasMask: false }];
  for (const [seed, behaviour] of behaviours.entries()) {
    const random = seededRandom(seed);
    const jobs = Array.from({ length: 40 }, () =>
      job(random.integer(1, 4), random.integer(1, 12), random.pick([[0], [0], [0], [5, 6]])),
    );
    const { session, encoder, runs, gpuTensors } = encoderStandIn(behaviour);
    const decoder = createDecoder(ort, unreliable(session, random, 25), {
      encoder: unreliable(encoder, random, 25),
    });
    const expected = await expectedOf(jobs, { hasMask: behaviour.hasMask });
    await checkUnderTraffic(decoder, jobs, expected, random);
    await decoder.close();
    assert.ok(stepSizes(runs).filter((rows) => rows > 1).length > 5);
    assert.deepEqual([decoder.stats().batched, decoder.stats().reusedTokens], [true, 0]);
    assert.ok(gpuTensors.every(({ isFreed }) => isFreed));
  }
});

test('a request is encoded once, and its cross cache is fed again with no copy', async () => {
  const { decoder, runs } = setUp();
  const jobs = [job(5, 6), job(2, 2), job(9, 6)];
  assert.deepEqual(await generateAll(decoder, jobs), await expectedOf(jobs));
  const kinds = runs.map(({ kind }) => kind);
  assert.equal(kinds.join(' '), `${'encode start '.repeat(3)}step step step step step`);
  assert.deepEqual(stepSizes(runs), [3, 2, 2, 2, 2]);
  const [before, last] = runs.slice(-2).map(({ feeds }) => feeds['past_key_values.0.encoder.key']);
  assert.equal(before, last);
});

test('waiting requests start together, once half the places are free', async () => {
  const { decoder, runs } = setUp({ maxBatchSize: 4 });
  const jobs = [2, 3, 5, 5, 3, 3].map((count) => job(3, count));
  assert.deepEqual(await generateAll(decoder, jobs), await expectedOf(jobs));
  assert.deepEqual(stepSizes(runs), [4, 3, 2, 2, 2, 2]);
});

test('late requests do not wait for the end of long ones', async () => {
  const { decoder } = setUp();
  const streams = [];
  for (const { prompt, options } of [job(2, Infinity), job(3, Infinity), job(4, Infinity)]) {
    streams.push(decoder.stream(prompt, options));
    for (let count = 0; count < 3; count++) await streams.at(-1).next();
  }
  assert.equal(decoder.stats().running, 3);
  await decoder.close({ abort: true });
});

test('an input may be any list, tensor or dict, and is copied at once', async () => {
  const { decoder } = setUp();
  const options = { maxNewTokens: 4, input: { input_ids: [5, 6, 7] } };
  const [expected] = await expectedOf([{ prompt: [0], options }]);
  const changed = Int32Array.of(9, 5, 6, 7).subarray(1);
  const results = scope(() =>
    [
      { input_ids: changed },
      { input_ids: tensor([7, 6, 5]).flip(0), token_type_ids: [0, 0, 0] },
      { input_ids: new Tensor('int64', BigInt64Array.of(5n, 6n, 7n), [1, 3]) },
      { input_ids: [5, 6, 7, 0], attention_mask: [1, 1, 1, 0] },
      new TensorDict({ input_ids: [5, 6, 7] }),
    ].map((input) => decoder.generate([0], { ...options, input })),
  );
  changed.fill(0);
  for (const result of await Promise.all(results)) assert.deepEqual(answerOf(result), expected);
});

test('a bad input rejects only its own request', async () => {
  const { decoder } = setUp();
  const good = generateAll(decoder, [job(3, 9)]);
  for (const [input, ...failure] of [
    [undefined, 'ARGUMENT', 'input', '{ input_ids }'],
    [[1, 2], 'ARGUMENT', '{ input_ids }'],
    [{ ids: [1] }, 'KEY', "'input_ids'"],
    [{ input_ids: [] }, 'ARGUMENT', 'empty'],
    [{ input_ids: [1, -2] }, 'INDEX', '-2'],
    [{ input_ids: [0.5] }, 'DTYPE', 'input.input_ids'],
    [{ input_ids: [[1], [2]] }, 'SHAPE', 'one sample', '[2, 1]'],
    [{ input_ids: [1, 2], attention_mask: [1] }, 'SHAPE', 'attention_mask'],
  ]) {
    await assert.rejects(decoder.generate([0], { input }), failsWith(...failure));
  }
  assert.deepEqual(await good, await expectedOf([job(3, 9)]));
});

test('a decoder and an encoder that do not belong together are refused', () => {
  const { session, encoder } = encoderStandIn();
  assert.throws(() => createDecoder(ort, session), failsWith('KEY', 'the option encoder'));
  assert.throws(() => createDecoder(ort, standIn(), { encoder }), failsWith('KEY', 'merged'));
  const inputNames = session.inputNames.filter((name) => name !== 'use_cache_branch');
  assert.throws(
    () => createDecoder(ort, { ...session, inputNames }, { encoder }),
    failsWith('KEY', 'use_cache_branch', 'merged'),
  );
});

test('mergeOverlaps joins neighbours in the middle of their best match', () => {
  const parse = (text) => text.split(' ').filter(Boolean).map(Number);
  for (const [lists, expected] of [
    ['1 2 3 4 5 6 99 | 98 4 5 6 7 8 9', '1 2 3 4 5 6 7 8 9'],
    ['1 2 3 | 2 3 4 5 | 4 5 6', '1 2 3 4 5 6'],
    ['1 2 3 | 3 4', '1 2 3 3 4'],
    ['1 2 3 | | 2 3', '1 2 3 2 3'],
    ['7 7 7 7 | 7 7 7 7', '7 7 7 7'],
    ['1 2', '1 2'],
    ['1 2 3 98 5 | 2 99 4 5 6 7 | 4 97 6 7 8', '1 2 3 4 5 6 7 8'],
    ['1 2 3 4 5 6 7 | 2 3 4 5', '1 2 3 4 5'],
    ['1 2 3 4 5 | 1 2 3 4 5 6 | 1 2 3 4 5 6 7', '1 2 3 4 5 6 7'],
    // Misheard ids leave the cut in the middle of the whole overlap.
    ['0 1 3 2 | 1 2 2 4', '0 1 2 2 4'],
    ['0 1 2 3 4 5 6 | 1 2 90 4 5 91 7', '0 1 2 3 4 5 91 7'],
    // Half of a short list is found in the next by chance.
    ['1 2 3 4 | 5 6 7 8 9 10 2 3 11', '1 2 3 4 5 6 7 8 9 10 2 3 11'],
    // One window spells some words with more ids, so no one shift lines up a third of them.
    ['0 1 2 3 4 5 6 7 8 9 | 1 2 3 50 4 5 6 51 7 8 9 10', '0 1 2 3 4 5 6 51 7 8 9 10'],
    ['0 1 2 3 50 4 5 6 51 7 8 9 | 1 2 3 4 5 6 7 8 9 10', '0 1 2 3 50 4 5 6 7 8 9 10'],
  ]) {
    assert.deepEqual(mergeOverlaps(lists.split('|').map(parse)), parse(expected));
  }
  const [left, right] = [1, 101].map((first) => Array.from({ length: 60 }, (_, at) => first + at));
  right.splice(3, 2, left[33], left[34]);
  assert.deepEqual(
    mergeOverlaps([left, right]),
    [...left, ...right],
    'a chance match cuts nothing',
  );
  // Windows that overlap by most of their length start before the place of the last cut.
  for (const hop of [1, 2, 5]) {
    const windows = [0, 1, 2, 3].map((at) => left.slice(at * hop, at * hop + 21));
    assert.deepEqual(mergeOverlaps(windows), left.slice(0, 3 * hop + 21));
  }
  assert.deepEqual(mergeOverlaps([]), []);
  assert.deepEqual(mergeOverlaps([BigInt64Array.of(1n, 2n), Int32Array.of(1, 2, 3)]), [1, 2, 3]);
  assert.throws(() => mergeOverlaps([1, 2]), failsWith('ARGUMENT', 'lists[0]'));
  assert.throws(() => mergeOverlaps('1 2'), failsWith('ARGUMENT', 'lists'));
});
