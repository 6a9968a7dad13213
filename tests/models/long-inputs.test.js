// A tagger and a reranker read inputs past their 512 tokens, and answer as they do in Python.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Tokenizer } from '@huggingface/tokenizers';
import { readTexts, SAMPLE } from 'demo-shared/texts';
import { createBatcher } from 'tensordict-wasm';
import { exportedModel } from '../../scripts/lib/exported-models.js';
import { python } from '../../scripts/lib/python.js';
import { test } from '../support/leaks.js';
import { nativeRunner } from './native-runner.js';

async function open(name) {
  const folder = exportedModel(name);
  const tokenizer = new Tokenizer(JSON.parse(readFileSync(join(folder, 'tokenizer.json'))), {});
  return { tokenizer, run: await nativeRunner({ path: join(folder, 'model.onnx') }) };
}

const lines = readTexts(SAMPLE);
const CITIES = ['Paris', 'Berlin', 'Madrid', 'Tokyo', 'Cairo'];
const document = [...lines, ...lines]
  .map((line, i) => `${line} It rained in ${CITIES[i % CITIES.length]}.`)
  .join(' ');
const overlap = 128;
const [short, medium, long] = [1, 22, 40].map((count) => lines.slice(0, count).join(' '));
const pairs = [
  [short, long],
  [long, short],
  [medium, long],
  [long, long],
  [short, short],
];
const script = fileURLToPath(new URL('long_inputs.py', import.meta.url));
const expected = JSON.parse(python([script, JSON.stringify({ document, overlap, pairs })]));

const tagging = {
  fields: {
    input_ids: { from: 'ids', mask: 'attention_mask' },
    token_type_ids: { like: 'input_ids' },
  },
};
const tagger = await open('bert-base-NER');

test('every token of a long document gets the label that Python gives it', async () => {
  const batcher = createBatcher({
    collate: tagging,
    windows: { length: 512, overlap, keep: [1, 1], merge: 'stitch' },
    run: tagger.run,
    postprocess: (outputs) => ({ labels: outputs.get('logits').argmax(-1) }),
    finish: (row) => Array.from(row.labels.data, Number),
  });
  const { ids, tokens } = tagger.tokenizer.encode(document);
  const labels = await batcher.submit({ ids });
  assert.ok(ids.length >= 1500, `it has ${ids.length} tokens`);
  assert.deepEqual(labels, expected.labels);
  assert.deepEqual(
    tokens.filter((token, i) => CITIES.includes(token) && labels[i] === 0),
    [],
  );
});

test("a sigmoid of a tagger's logits has no padding, with no trim given", async () => {
  const batcher = createBatcher({
    collate: tagging,
    run: tagger.run,
    postprocess: (outputs) => ({ scores: outputs.get('logits').sigmoid() }),
    callCost: 1000,
  });
  const samples = ['Paris', ...lines.slice(0, 5)].map((text) => tagger.tokenizer.encode(text));
  const rows = await batcher.map(samples);
  assert.deepEqual(
    rows.map(({ scores }) => scores.shape[0]),
    samples.map(({ ids }) => ids.length),
  );
  assert.deepEqual([batcher.stats().batching, batcher.stats().batches], ['padded', 1]);
});

test('pairs that are too long get the scores that Python gives them', async () => {
  const { tokenizer, run } = await open('ms-marco-MiniLM-L6-v2');
  const samples = pairs.map(([query, passage]) =>
    tokenizer.encode(query, { text_pair: passage, return_token_type_ids: true }),
  );
  assert.equal(samples.filter(({ ids }) => ids.length > 512).length, 4);
  const scores = await createBatcher({
    collate: {
      maxLength: 512,
      truncation: { segments: 'token_type_ids', keep: [1, 1] },
      fields: { input_ids: { from: 'ids', mask: 'attention_mask' }, token_type_ids: true },
    },
    run,
    finish: (row) => row.logits.data[0],
  }).map(samples);
  const gaps = scores.map((score, i) => Math.abs(score - expected.scores[i]));
  assert.ok(Math.max(...gaps) < 1e-3, `${scores} differ from ${expected.scores}`);
});
