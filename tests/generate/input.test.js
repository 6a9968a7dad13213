// Prompts, options and sessions as users have them, and the refusal of those that cannot work.
import assert from 'node:assert/strict';
import { scope, tensor } from 'tensordict-wasm';
import { createDecoder } from 'tensordict-wasm/generate';
import { ort, sessionOf, Tensor } from '../batching/stand-ins.js';
import { failsWith, test } from '../support/index.js';
import { answerOf } from './reference.js';
import { declarations, expectedOf, generateAll, job, setUp, standIn } from './stand-in.js';

const JOBS = [job(2, 5), job(70, 3), job(6, 4)];
const EXPECTED = await expectedOf(JOBS);

/** The stand-in, with some of its declarations replaced, or removed by undefined. */
function declaring(changes, behaviour) {
  const { run, runs } = standIn(behaviour);
  const sides = Object.entries(declarations()).map(([side, declared]) => {
    const entries = Object.entries({ ...declared, ...changes[side] });
    return Object.fromEntries(entries.filter(([, value]) => value));
  });
  return Object.assign(sessionOf(...sides, run), { runs });
}

test('a prompt may be any list or tensor of ids, and is copied at once', async () => {
  const { decoder } = setUp();
  const options = { maxNewTokens: 4 };
  const [expected] = await expectedOf([{ prompt: [5, 6, 7], options }]);
  const changed = [5, 6, 7];
  const results = scope(() =>
    [
      changed,
      [5n, 6n, 7n],
      [[5, 6, 7]],
      Uint32Array.of(9, 5, 6, 7).subarray(1),
      Buffer.from([5, 6, 7]),
      new Tensor('int64', BigInt64Array.of(5n, 6n, 7n), [1, 3]),
      tensor([7, 6, 5]).flip(0),
    ].map((prompt) => decoder.generate(prompt, options)),
  );
  changed.fill(0);
  for (const result of await Promise.all(results)) assert.deepEqual(answerOf(result), expected);
});

test('a bad prompt or option rejects only its own request', async () => {
  const { decoder } = setUp({ batched: undefined });
  const good = generateAll(decoder, JOBS);
  for (const [prompt, options, ...failure] of [
    [[], {}, 'ARGUMENT', 'empty'],
    [[1, -1], {}, 'INDEX', '-1'],
    [[1, 97], {}, 'INDEX', 'id 97', 'vocabulary of 97'],
    [[1.5], {}, 'DTYPE', 'the prompt', '1.5'],
    [[1, NaN], {}, 'DTYPE', 'the prompt'],
    ['Hello', {}, 'ARGUMENT', 'tokenizer', "'Hello'"],
    [undefined, {}, 'ARGUMENT', 'the prompt'],
    [{ ids: [1] }, {}, 'ARGUMENT', 'the prompt'],
    [[[1], [2]], {}, 'SHAPE', '[2, 1]'],
    [[1], { max_new_tokens: 1 }, 'ARGUMENT', 'max_new_tokens', 'maxNewTokens'],
    [[1], { maxNewTokens: -1 }, 'ARGUMENT', 'maxNewTokens', '-1'],
    [[1], { temperature: NaN }, 'ARGUMENT', 'temperature'],
    [[1], { temperature: 1e300 }, 'ARGUMENT', 'temperature'],
    [[1], { topK: 1.5 }, 'ARGUMENT', 'topK'],
    [[1], { topP: '0.9' }, 'ARGUMENT', 'topP', "'0.9'"],
    [[1], { repetitionPenalty: 0 }, 'ARGUMENT', 'repetitionPenalty'],
    [[1], { seed: 0.5 }, 'ARGUMENT', 'seed'],
    [[1], { eosTokenId: '</s>' }, 'ARGUMENT', 'eosTokenId'],
    [[1], { signal: new AbortController() }, 'ARGUMENT', 'AbortSignal'],
    [[1], { stop: 'x' }, 'ARGUMENT', 'stop', 'tokenizer'],
    [[1], { stop: [''] }, 'ARGUMENT', 'stop', 'some text'],
    [[1], { logprobs: 5 }, 'ARGUMENT', 'logprobs'],
    [[1], { processLogits: [] }, 'ARGUMENT', 'processLogits'],
    [[1], { reuse: { maxBytes: 1 } }, 'ARGUMENT', 'reuse'],
    [[1], { input: { input_ids: [1] } }, 'ARGUMENT', 'input', 'encoder'],
  ]) {
    await assert.rejects(decoder.generate(prompt, options), failsWith(...failure));
    const stream = decoder.stream(prompt, options);
    await assert.rejects(stream.next(), failsWith(...failure));
    await assert.rejects(stream.result, failsWith(...failure));
  }
  assert.deepEqual(await good, EXPECTED);
  assert.equal(decoder.stats().failed, 50);
});

test("the decoder's own arguments are checked", () => {
  const session = standIn();
  assert.throws(() => createDecoder(session), failsWith('ARGUMENT', 'ONNX Runtime'));
  assert.throws(() => createDecoder(ort, Promise.resolve()), failsWith('ARGUMENT', 'awaited'));
  for (const [options, mention] of [
    [{ maxBatchSize: 0 }, 'maxBatchSize'],
    [{ batched: 'yes' }, 'batched'],
    [{ cache: { heads: 0 } }, 'heads'],
    [{ cache: { dtype: 'fp16' } }, 'float16'],
    [{ temperature: 1 }, 'temperature'],
    [{ contextLength: 0 }, 'contextLength'],
    [{ reuse: 1000 }, 'reuse'],
    [{ reuse: { maxBytes: -1 } }, 'maxBytes'],
    [{ tokenizer: {} }, 'decode'],
    [{ encoder: Promise.resolve() }, 'encoder'],
  ]) {
    assert.throws(() => createDecoder(ort, session, options), failsWith('ARGUMENT', mention));
  }
});

test('a model that cannot be fed is refused by name', () => {
  const [keys, values] = ['past_key_values.0.key', 'past_key_values.0.value'];
  for (const [changes, ...failure] of [
    [{ inputs: { encoder_hidden_states: ['float32'] } }, 'KEY', "'encoder_hidden_states'"],
    [{ inputs: { 'past_conv.0': ['float32'] } }, 'KEY', "'past_conv.0'"],
    [{ inputs: { [keys]: undefined, [values]: undefined } }, 'KEY', keys, 'with its cache'],
    [{ inputs: { input_ids: ['int64', 1, 128] } }, 'SHAPE', '[1, 128]'],
    [{ inputs: { [keys]: ['float32', 'rows', 2, 512, 3] } }, 'SHAPE', keys, '512'],
    [{ inputs: { [keys]: ['float32', 'rows×heads', 3, 'past'] } }, 'SHAPE', keys],
    [{ inputs: { [keys]: ['float32', 'rows', 2, 'past', 'size'] } }, 'ARGUMENT', 'headSize'],
    [{ inputs: { attention_mask: undefined } }, 'ARGUMENT', 'batched', "'attention_mask'"],
    [{ outputs: { logits: undefined } }, 'KEY', "'logits'"],
    [{ outputs: { 'present.0.value': undefined } }, 'KEY', "'present.0.value'"],
  ]) {
    const create = () => createDecoder(ort, declaring(changes), { batched: true });
    assert.throws(create, failsWith(...failure));
  }
});

test('a session without metadata takes the option cache, and shows its vocabulary by a run', async () => {
  const session = Object.assign(standIn(), { inputMetadata: undefined, outputMetadata: undefined });
  assert.throws(() => createDecoder(ort, session), failsWith('ARGUMENT', 'cache: { heads'));
  const decoder = createDecoder(ort, session, { cache: { heads: 2, headSize: 3 } });
  assert.equal(decoder.stats().batched, undefined);
  const good = generateAll(decoder, JOBS);
  await assert.rejects(decoder.generate([97]), failsWith('INDEX', 'vocabulary of 97'));
  assert.deepEqual(await good, EXPECTED);
  assert.equal(decoder.stats().batched, true);

  const wrong = createDecoder(ort, session, { cache: { heads: 3, headSize: 2 } });
  await assert.rejects(wrong.generate([1]), failsWith('SHAPE', 'present.0.key', '[1, 2, 1, 3]'));
});

test('metadata that throws, or that has no shapes, counts as none', async () => {
  const notImplemented = () => assert.fail('Getting model metadata is not supported.');
  const namesOnly = ({ inputNames }) => inputNames.map((name) => ({ name }));
  for (const metadataOf of [notImplemented, namesOnly]) {
    const session = standIn();
    for (const key of ['inputMetadata', 'outputMetadata']) {
      Object.defineProperty(session, key, { get: () => metadataOf(session) });
    }
    assert.throws(() => createDecoder(ort, session), failsWith('ARGUMENT', 'cache: { heads'));
    const decoder = createDecoder(ort, session, { cache: { heads: 2, headSize: 3 } });
    assert.deepEqual(await generateAll(decoder, JOBS), EXPECTED);
  }
});

test('a symbolic head size is taken from the option cache', async () => {
  const shape = ['float32', 'rows', 2, 'past', 'kv_cache_dim'];
  const inputs = { 'past_key_values.0.key': shape, 'past_key_values.0.value': shape };
  const decoder = createDecoder(ort, declaring({ inputs }), { cache: { headSize: 3 } });
  assert.deepEqual(await generateAll(decoder, JOBS), EXPECTED);
});

test('a model that throws on batches and on chunks gets neither', async () => {
  const beforeRun = ({ rows, count, length }) => {
    if (rows > 1 || (count > 1 && length > count)) throw new Error('Cannot reshape.');
  };
  const { decoder } = setUp({ batched: undefined }, { beforeRun });
  assert.deepEqual(await generateAll(decoder, JOBS), EXPECTED);
  assert.equal(decoder.stats().batched, false);
});

test('a model that ignores its mask runs one request at a time', async () => {
  const beforeRun = ({ feeds }) => void feeds.attention_mask.data.fill(1n);
  const { decoder } = setUp({ batched: undefined }, { beforeRun });
  assert.deepEqual(await generateAll(decoder, JOBS), EXPECTED);
  assert.equal(decoder.stats().batched, false);
});

test('a model that takes one token at a time is fed so', async () => {
  const session = declaring({ inputs: { input_ids: ['int64', 'rows', 1] } });
  const decoder = createDecoder(ort, session);
  assert.deepEqual(await generateAll(decoder, JOBS), EXPECTED);
  assert.ok(session.runs.every(({ count }) => count === 1));
  assert.equal(decoder.stats().batched, true);
});

test('a model is asked for the logits of one position, and for no output that is not needed', async () => {
  const session = declaring({
    inputs: { num_logits_to_keep: ['int64'] },
    outputs: { attentions: ['float32'] },
  });
  assert.deepEqual(await generateAll(createDecoder(ort, session), JOBS), EXPECTED);
  const { feeds, fetches } = session.runs.at(-1);
  assert.deepEqual(feeds.num_logits_to_keep, new Tensor('int64', BigInt64Array.of(1n), []));
  assert.deepEqual(fetches, ['logits', 'present.0.key', 'present.0.value']);
});
