// Real models on workers, each beside a plain loop that runs one sample at a time on this thread.
// The tests and the benchmark share them.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { Tokenizer } from '@huggingface/tokenizers';
import { createBatcher } from 'tensordict-wasm';
import { workerRunner } from 'tensordict-wasm/worker';
import { host } from './node-host.js';
import * as workloads from './workloads.js';
import { ensureModel } from 'demo-shared/models';
import { startEmbedder } from '../../demo/workers/embedder.js';

async function mapInTurn(samples, runOne) {
  const answers = [];
  for (const sample of samples) answers.push(await runOne(sample));
  return answers;
}

async function onWorkers(name, count, workerCount) {
  const { samples, options, byHand, agree } = await workloads[name](host, count);
  const script = new URL('session-worker.js', import.meta.url);
  const run = Array.from({ length: workerCount }, () =>
    workerRunner(new Worker(script, { workerData: workloads.FILES[name] })),
  );
  const batcher = createBatcher({ ...options, run });
  return {
    agree,
    oneAtATime: () => mapInTurn(samples, async (sample) => (await byHand([sample]))[0]),
    onWorkers: () => batcher.map(samples),
    close: () => Promise.all(run.map((runner) => runner.close())),
  };
}

export const attention = (count, workerCount) => onWorkers('attention', count, workerCount);
export const ocr = (count, workerCount) => onWorkers('ocr', count, workerCount);

/** The unit vector along the sum of the rows of `[1, tokens, width]`. */
function pool({ data, dims: [, , width] }) {
  const sums = new Float64Array(width);
  for (let i = 0; i < data.length; i++) sums[i % width] += data[i];
  const length = Math.hypot(...sums);
  return sums.map((sum) => sum / length);
}

/** The workers example, from texts to vectors. */
export async function minilm(count, workerCount) {
  const folder = await ensureModel();
  const { InferenceSession, Tensor } = host.ort;
  const session = await InferenceSession.create(await readFile(join(folder, 'onnx/model.onnx')));
  const tokenizer = new Tokenizer(JSON.parse(await readFile(join(folder, 'tokenizer.json'))), {});
  const texts = workloads.sentences(count, 4, 128);
  const { batcher, close } = await startEmbedder(folder, workerCount);

  async function embed(text) {
    const ids = BigInt64Array.from(tokenizer.encode(text).ids, BigInt);
    const feed = (data) => new Tensor('int64', data, [1, ids.length]);
    const outputs = await session.run({
      input_ids: feed(ids),
      attention_mask: feed(ids.map(() => 1n)),
      token_type_ids: feed(ids.map(() => 0n)),
    });
    return pool(outputs.last_hidden_state);
  }
  const asRows = (vectors) => vectors.map((data) => ({ vector: { data, shape: [data.length] } }));
  return {
    agree: (vectors, expected) =>
      workloads.largestDifference(asRows(vectors), asRows(expected)) < 1e-4,
    oneAtATime: () => mapInTurn(texts, embed),
    onWorkers: async () => (await batcher.map(texts)).map(({ vector }) => vector),
    close,
  };
}
