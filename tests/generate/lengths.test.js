// Models that change their ways past some length, as Phi-3 changes its rotary scale.
import assert from 'node:assert/strict';
import { createDecoder } from 'tensordict-wasm/generate';
import { ort } from '../batching/stand-ins.js';
import { test } from '../support/index.js';
import { eachAlone } from './reference.js';
import { expectedOf, generateAll, job, promptOf, setUp, standIn } from './stand-in.js';

const SWITCHES = {
  'a mask of over 128': ({ attention_mask: mask }) => mask.dims[1] > 128,
  'a position from 128': ({ position_ids: positions }) => positions.data.some((x) => x >= 128),
  'a mask of over 40': ({ attention_mask: mask }) => mask.dims[1] > 40,
};

const text = promptOf(200);
const startOf = (length, maxNewTokens) => ({
  prompt: text.slice(0, length),
  options: { maxNewTokens },
});
/** Long prompts beside short ones, answers that cross the switch, and prefixes of all of them. */
const WAVES = [
  [startOf(60, 2)],
  [startOf(30, 2)],
  [startOf(200, 4), job(3, 9), startOf(124, 9), job(36, 9)],
  [startOf(100, 3), startOf(140, 3), startOf(20, 3)],
];

for (const [name, isLong] of Object.entries(SWITCHES)) {
  test(`a model that switches on ${name} gives the tokens of a plain loop`, async () => {
    const expected = await eachAlone(ort, standIn({ isLong }), WAVES.flat());
    assert.notDeepEqual(expected, await expectedOf(WAVES.flat()));
    for (const options of [{}, { batched: true }, { batched: false }, { maxTokens: 220 }]) {
      const decoder = createDecoder(ort, standIn({ isLong }), options);
      const results = [];
      for (const jobs of WAVES) results.push(...(await generateAll(decoder, jobs)));
      assert.deepEqual(results, expected);
      assert.ok(decoder.stats().reusedTokens > 0);
    }
  });
}

test('after a failed step, an answer that crossed the switch is read again as it was made', async () => {
  const isLong = SWITCHES['a mask of over 128'];
  let hasFailed = false;
  const beforeRun = ({ rows, length }) => {
    if (hasFailed || rows < 2 || length !== 127) return;
    hasFailed = true;
    throw new Error('Busy.');
  };
  const jobs = [job(124, 12), job(3, 12)];
  const { decoder } = setUp({}, { isLong, beforeRun });
  assert.deepEqual(
    await generateAll(decoder, jobs),
    await eachAlone(ort, standIn({ isLong }), jobs),
  );
  assert.ok(hasFailed);
});

test('the lengths that are tried double, each once, and stay within contextLength', async () => {
  const { decoder, runs } = setUp({ contextLength: 100 });
  const jobs = [job(2, 90), job(5, 90)];
  assert.deepEqual(await generateAll(decoder, jobs), await expectedOf(jobs));
  const isTrial = ({ rows, feeds }) => rows === 2 && feeds.position_ids.data[0] === 14n;
  const lengths = runs.filter(isTrial).map(({ length }) => length);
  assert.deepEqual(
    lengths.filter((length) => length > 18),
    [32, 64, 100],
  );
});

test('where the trial of a length throws, requests run alone and whole until it works', async () => {
  let limit = 100;
  const beforeRun = ({ length }) => length > limit && Promise.reject(new Error('Out of memory.'));
  const { decoder, runs } = setUp({ reuse: false }, { beforeRun });
  const jobs = [job(70, 20), job(2, 20), job(3, 20)];
  const expected = await expectedOf(jobs);
  assert.deepEqual(await generateAll(decoder, jobs), expected);
  const served = runs.filter(({ length }) => length <= limit);
  assert.ok(served.some(({ count }) => count === 70));
  assert.ok(served.every(({ rows, length }) => rows === 1 || length < 70));
  assert.ok(runs.length - served.length <= 6, 'the pauses between tries grow');

  limit = Infinity;
  await generateAll(decoder, jobs);
  runs.length = 0;
  assert.deepEqual(await generateAll(decoder, jobs), expected);
  assert.ok(runs.some(({ rows }) => rows === 3) && runs.every(({ count }) => count <= 64));
});
