// The semantic search example, on the real all-MiniLM-L6-v2.
import assert from 'node:assert/strict';
import { dot } from '@huggingface/transformers';
import { test } from '../support/leaks.js';
import {
  embedder,
  largestDifference,
  ourVectors,
  pipelineVectors,
  sample,
  SearchIndex,
} from './search-reference.js';

function assertSameVectors(ours, theirs) {
  const difference = largestDifference(ours, theirs);
  assert.ok(difference < 1e-4, `the vectors differ by ${difference}`);
}

test("the vectors of padded batches are those of Transformers.js's pipeline", async () => {
  const texts = [
    ...sample,
    '',
    'Ünïcödé, 東京 and 🙂',
    '[PAD] [SEP]',
    sample.slice(0, 12).join(' '),
  ];
  assertSameVectors(await ourVectors(texts), await pipelineVectors(texts, 1));
  const { elements, paddedElements } = embedder.stats();
  assert.ok(paddedElements > elements, 'no batch had padding');
});

// Each of these words is one token, so the pipeline can be given the text of each window.
test('a text that is too long is read whole, as the mean of its windows', async () => {
  const words = `${'red fox '.repeat(255)}${'blue whale '.repeat(99)}`.trim().split(' ');
  const windows = [words.slice(0, 510), words.slice(510 - 64)];
  const [first, second] = await pipelineVectors(
    windows.map((each) => each.join(' ')),
    1,
    false,
  );
  const sum = first.map((value, i) => value * windows[0].length + second[i] * windows[1].length);
  const unit = sum.map((value) => value / Math.hypot(...sum));
  assertSameVectors(await ourVectors([words.join(' ')]), [unit]);
});

test("a search ranks the texts as the pipeline's vectors do", async () => {
  const index = new SearchIndex(embedder);
  const query = 'animals of the ocean';
  assert.deepEqual(await index.find(query, 3), []);
  await index.add(sample.slice(0, 2));
  assert.equal((await index.find(query, 3)).length, 2);
  await index.add(sample.slice(2));
  const found = await index.find(query, 5);
  index.dispose();

  const [wanted, ...vectors] = await pipelineVectors([query, ...sample], 8);
  const ranked = sample.map((text, at) => ({ text, score: dot(vectors[at], wanted) }));
  const best = ranked.sort((a, b) => b.score - a.score).slice(0, 5);
  assert.deepEqual(
    found.map(({ text }) => text),
    best.map(({ text }) => text),
  );
  assertSameVectors([found.map(({ score }) => score)], [best.map(({ score }) => score)]);
});
