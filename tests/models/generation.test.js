// Text generation with the real SmolLM2-135M-Instruct.
import assert from 'node:assert/strict';
import { Tensor } from '@huggingface/transformers';
import { createDecoder } from 'tensordict-wasm/generate';
import { answerOf, checkUnderTraffic, eachAlone, unreliable } from '../generate/reference.js';
import { seededRandom, test } from '../support/index.js';
import {
  ask,
  chat,
  CONVERSATIONS,
  folder,
  ort,
  session,
  systemPrompt,
} from './generation-reference.js';
import { tokensFromPython } from './python-generation.js';
import { sentences } from './workloads.js';

const { eosTokenId, tokenizer } = chat;

test('each prompt gets the tokens that it has alone, under arrivals, aborts, evictions and failures', async () => {
  const random = seededRandom(4);
  const questions = [
    'What is the capital of France?',
    `Sum this up: ${sentences(1, 120, 120)}`,
    ...sentences(7, 2, 50),
  ];
  const jobs = [[1], ...questions.map(ask)].map((prompt) => ({
    prompt,
    options: { maxNewTokens: random.integer(8, 16), eosTokenId },
  }));
  const expected = await eachAlone(ort, session, jobs);
  assert.equal(tokenizer.decode(expected[1].tokens), 'The capital of France is Paris.<|im_end|>');
  assert.deepEqual(
    expected.map(({ tokens }) => tokens),
    tokensFromPython(folder, jobs),
  );

  const failing = unreliable(session, random, 20);
  const decoder = createDecoder(ort, failing, { maxBatchSize: 4, reuse: { maxBytes: 4e6 } });
  assert.ok((await checkUnderTraffic(decoder, jobs, expected, random)) > 0);
  await decoder.close();
  const { batched, steps, generatedTokens, reusedTokens } = decoder.stats();
  assert.equal(batched, true);
  assert.ok(reusedTokens > 50 && failing.faults > 0);
  assert.ok(generatedTokens > 1.5 * steps, `${generatedTokens} tokens took ${steps} steps`);
});

test('each turn of three conversations reads only what is new, and gets the same tokens', async () => {
  const decoder = createDecoder(ort, session, { eosTokenId, tokenizer });
  const system = systemPrompt(80);
  const turns = [];
  async function converse(questions) {
    const messages = [];
    for (const content of questions.slice(0, 2)) {
      messages.push({ role: 'user', content });
      const job = {
        prompt: chat.toPrompt(messages, system),
        options: { maxNewTokens: 8, eosTokenId },
      };
      const result = await decoder.generate(job.prompt, job.options);
      messages.push({ role: 'assistant', content: result.text });
      turns.push({ ...job, result });
    }
  }
  await Promise.all(CONVERSATIONS.map(converse));
  const results = turns.map(({ result }) => answerOf(result));
  assert.deepEqual(results, await eachAlone(ort, session, turns));
  const read = turns.map(({ prompt, result }) => prompt.length - result.reusedTokens);
  assert.equal(read.filter((count) => count > 25).length, 1, `the turns read ${read}`);
});

test("the tokenizer's characters come whole, and a stop string ends the text", async () => {
  const decoder = createDecoder(ort, session, { tokenizer, batched: true });
  const forced = tokenizer.encode(' 日本 😀 , it ends here.');
  const processLogits = (logits, tokens) => (logits[forced[tokens.length]] = 1000);
  const stream = decoder.streamText(tokenizer.encode('Say:'), { processLogits, stop: 'ds he' });
  const pieces = [];
  for await (const piece of stream) pieces.push(piece);
  assert.equal(pieces.join(''), ' 日本 😀 , it en');
  assert.ok((await stream.result).tokens.length > pieces.length);
});

test("a prompt may be a tensor from Transformers.js's tokenizer", async () => {
  const ids = ask('What is the capital of France?');
  const prompt = new Tensor('int64', BigInt64Array.from(ids, BigInt), [1, ids.length]);
  const decoder = createDecoder(ort, session, { eosTokenId, tokenizer, batched: true });
  assert.equal((await decoder.generate(prompt)).text, 'The capital of France is Paris.');
});
