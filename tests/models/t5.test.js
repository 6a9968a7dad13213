// Translation with the real t5-small.
import assert from 'node:assert/strict';
import { createDecoder } from 'tensordict-wasm/generate';
import { checkUnderTraffic, unreliable } from '../generate/reference.js';
import { seededRandom, test } from '../support/index.js';
import { tokensFromPython } from './python-generation.js';
import { encoder, jobOf, jobs, ort, session, tokenizer } from './t5.js';

test('each text gets the tokens that Python gives, together and under traffic', async () => {
  const expected = tokensFromPython('google-t5/t5-small', jobs);
  const decoder = createDecoder(ort, session, { encoder });
  const results = await Promise.all(jobs.map((job) => decoder.generate(job.prompt, job.options)));
  assert.deepEqual(
    results.map(({ tokens }) => tokens),
    expected,
  );
  const { steps, generatedTokens } = decoder.stats();
  assert.ok(generatedTokens > 2 * steps, `${generatedTokens} tokens took ${steps} steps`);

  const random = seededRandom(2);
  const failing = unreliable(session, random, 50);
  const answers = expected.map((tokens) => ({ tokens, finishReason: 'eos' }));
  await checkUnderTraffic(createDecoder(ort, failing, { encoder }), jobs, answers, random);
  assert.ok(failing.faults > 0);
});

test('its text keeps the spaces that its tokenizer drops from single tokens', async () => {
  const { prompt, options } = jobOf('The house is wonderful.');
  const { text } = await createDecoder(ort, session, { encoder, tokenizer }).generate(
    prompt,
    options,
  );
  assert.equal(text, ' Das Haus ist wunderbar.');
});
