// Turns texts into unit vectors with all-MiniLM-L6-v2, on several workers at once.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { Tokenizer } from '@huggingface/tokenizers';
import { createBatcher, tensor } from 'tensordict-wasm';
import { workerRunner } from 'tensordict-wasm/worker';

/**
 * Gives a batcher from texts to vectors, and the function that ends its workers.
 * @param {string} folder Holds the model's files.
 * @param {number} workerCount
 */
export async function startEmbedder(folder, workerCount) {
  const vocabulary = await readFile(join(folder, 'tokenizer.json'), 'utf8');
  const tokenizer = new Tokenizer(JSON.parse(vocabulary), {});
  const script = new URL('model.js', import.meta.url);
  const runners = Array.from({ length: workerCount }, () =>
    workerRunner(new Worker(script, { workerData: join(folder, 'onnx/model.onnx') })),
  );

  const batcher = createBatcher({
    run: runners,
    preprocess: (/** @type {string} */ text) => ({ input_ids: tokenizer.encode(text).ids }),
    collate: {
      fields: { input_ids: { mask: 'attention_mask' }, token_type_ids: { like: 'input_ids' } },
      dtype: 'int64',
    },
    // A longer text is read in windows, each between [CLS] and [SEP], and their vectors are averaged.
    windows: { length: 512, overlap: 64, keep: [1, 1], merge: 'mean' },
    // This bounds the memory of each worker.
    maxTokens: 2048,
    finish: (row, text) => ({ text, vector: tensor(row.vector).normalize().toTypedArray() }),
  });
  return { batcher, close: () => Promise.all(runners.map((runner) => runner.close())) };
}
