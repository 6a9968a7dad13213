// How a request's options choose its tokens.
import assert from 'node:assert/strict';
import { tensor } from 'tensordict-wasm';
import { failsWith, test } from '../support/index.js';
import { expectedOf, generateAll, job, setUp } from './stand-in.js';

const DRAWS = 3000;
const PROBABILITIES = [0.15, 0.5, 0.05, 0.3, 0];

/** Many draws from the same logits. Short texts keep the stand-in's cache small. */
async function drawMany(logits, options, count = DRAWS) {
  const { decoder } = setUp({}, { logits: () => logits });
  const results = Array.from({ length: count / 10 }, (_, seed) =>
    decoder.generate([0], { maxNewTokens: 10, temperature: 1, seed, ...options }),
  );
  return (await Promise.all(results)).flatMap(({ tokens }) => tokens);
}

const CASES = [
  [{}, PROBABILITIES],
  [{ topK: 0, topP: 1 }, PROBABILITIES],
  [{ temperature: 0.5 }, PROBABILITIES.map((p) => p ** 2)],
  [{ topK: 3 }, [0.15, 0.5, 0, 0.3, 0]],
  [{ topK: 99 }, PROBABILITIES],
  [{ topP: 0.7 }, [0, 0.5, 0, 0.3, 0]],
  [{ topP: 0.81 }, [0.15, 0.5, 0, 0.3, 0]],
  // Of the best two, the first has 0.625.
  [{ topK: 2, topP: 0.6 }, [0, 1, 0, 0, 0]],
  [{ topP: 0 }, [0, 1, 0, 0, 0]],
  [{ temperature: 1e-40 }, [0, 1, 0, 0, 0]],
  [{ temperature: 1e-300 }, [0, 1, 0, 0, 0]],
  [{ temperature: 1e30 }, [1, 1, 1, 1, 0]],
];

for (const [options, weights] of CASES) {
  test(`the draws with ${JSON.stringify(options)} have the right frequencies`, async () => {
    const tokens = await drawMany(PROBABILITIES.map(Math.log), options);
    const total = weights.reduce((sum, weight) => sum + weight);
    for (const [id, weight] of weights.entries()) {
      const p = weight / total;
      const count = tokens.filter((token) => token === id).length;
      const allowed = 4 * Math.sqrt(DRAWS * p * (1 - p));
      assert.ok(Math.abs(count - DRAWS * p) <= allowed, `id ${id} came ${count} times`);
    }
  });
}

test('topK keeps the tokens that tie with its last', async () => {
  const tokens = await drawMany([2, 1, 1, 1, 0, 0], { topK: 2 }, 300);
  assert.deepEqual([...new Set(tokens)].sort(), [0, 1, 2, 3]);
});

test('topP takes as many tokens as it needs', async () => {
  const tokens = await drawMany(Array(2000).fill(0), { topP: 0.5 }, 500);
  const greatest = Math.max(...tokens);
  assert.ok(greatest > 950 && greatest <= 1000, `the greatest id is ${greatest}`);
});

test('a seed gives the same tokens alone and among others', async () => {
  const sampled = (length, seed) => ({
    prompt: job(length).prompt,
    options: { maxNewTokens: 12, temperature: 2, topK: 50, topP: 0.9, repetitionPenalty: 2, seed },
  });
  const jobs = [sampled(2, 1), sampled(2, 2n), sampled(70, 1), sampled(9, 1)];
  const alone = await generateAll(setUp({ batched: false }).decoder, jobs);
  assert.deepEqual(await generateAll(setUp().decoder, jobs), alone);
  assert.notDeepEqual(alone[0], alone[1]);
  const [first, second] = await generateAll(setUp().decoder, [sampled(2), sampled(2)]);
  assert.notDeepEqual(first, second);
});

test("the penalty falls once on each of a request's own ids, and never on padding", async () => {
  for (const logits of [
    [6, 5, 4, 2],
    [-2, -2.5, -3, -9],
  ]) {
    const { decoder } = setUp({}, { logits: () => logits });
    const options = { maxNewTokens: 5, repetitionPenalty: 2 };
    const results = await Promise.all([
      decoder.generate([3], options),
      decoder.generate([0, 0, 0, 0, 2, 2], options),
      decoder.generate([3], { maxNewTokens: 2 }),
    ]);
    assert.deepEqual(
      results.map(({ tokens }) => tokens.join('')),
      ['01200', '10000', '00'],
    );
  }
});

test("logprobs are the model's own, whatever chose the token", async () => {
  const { decoder } = setUp({}, { logits: () => PROBABILITIES.map((p) => Math.log(p) + 7) });
  const { tokens, logprobs } = await decoder.generate([1], {
    maxNewTokens: 20,
    logprobs: true,
    temperature: 3,
    repetitionPenalty: 1.2,
    seed: 1,
    processLogits: (logits) => (logits[3] = -Infinity),
  });
  assert.deepEqual([...new Set(tokens)].sort(), [0, 1, 2]);
  assert.deepEqual(
    logprobs.map((each) => Math.exp(each).toFixed(4)),
    tokens.map((token) => PROBABILITIES[token].toFixed(4)),
  );
  assert.ok(!('logprobs' in (await decoder.generate([1], { maxNewTokens: 1 }))));
});

test("processLogits gets its own row's penalised logits, and the answer so far", async () => {
  const { decoder } = setUp({}, { logits: () => [6, 5, 4, 2] });
  const calls = [];
  let made;
  function processLogits(logits, tokens) {
    calls.push([logits.slice(), [...tokens]]);
    logits[3 - tokens.length] = 1000;
    tokens.fill(0);
    made ??= tensor([1]);
  }
  const options = { maxNewTokens: 2, repetitionPenalty: 2, temperature: 0.5 };
  const [edited, plain] = await Promise.all([
    decoder.generate([0], { ...options, processLogits }),
    decoder.generate([0], { maxNewTokens: 2 }),
  ]);
  assert.deepEqual(
    [edited.tokens, plain.tokens],
    [
      [3, 2],
      [0, 0],
    ],
  );
  assert.deepEqual(calls, [
    [Float32Array.of(3, 5, 4, 2), []],
    [Float32Array.of(3, 5, 4, 1), [3]],
  ]);
  assert.equal(made.item(), 1);
  made.dispose();
});

test('a processLogits that goes wrong rejects only its own request', async () => {
  const { decoder } = setUp();
  const fault = new Error('The grammar is stuck.');
  const controller = new AbortController();
  const others = generateAll(decoder, [job(3, 9)]);
  const refusals = [
    [() => assert.fail(fault), fault],
    [(logits) => logits.fill(-Infinity), failsWith('DTYPE', 'processLogits', 'no finite')],
    [(logits) => logits.fill(NaN, 5, 6), failsWith('DTYPE', 'processLogits', 'NaN')],
    [async () => assert.fail(fault), failsWith('ARGUMENT', 'promise')],
    [() => controller.abort(fault), fault, controller.signal],
  ].map(([goWrong, expected, signal]) => {
    const processLogits = (logits, tokens) => (tokens.length === 2 ? goWrong(logits) : undefined);
    return assert.rejects(decoder.generate([1], { processLogits, signal }), expected);
  });
  await Promise.all(refusals);
  assert.deepEqual(await others, await expectedOf([job(3, 9)]));
});
