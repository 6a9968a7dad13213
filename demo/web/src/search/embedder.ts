// A batcher that turns lines into unit vectors, on workers that each hold a copy of the model.

import type { Tokenizer } from '@huggingface/tokenizers';
import { collate, createBatcher, scope, tensor } from 'tensordict-wasm';
import type { Batcher, CollateOptions, Runner, Tensor, TensorDict } from 'tensordict-wasm';
import { workerRunner, type WorkerRunner } from 'tensordict-wasm/worker';
import type { Embedded } from './line-index.js';

export interface ModelFiles {
  runtime: Blob;
  weights: Blob;
}

export interface Model extends ModelFiles {
  tokenizer: Tokenizer;
}

/** A batch that a worker has run: `rows` × `width` cells, of which `tokens` are not padding. */
export interface BatchShape {
  /** A row is a line, or one window of a long line. */
  rows: number;
  width: number;
  tokens: number;
}

interface Handlers<Result> {
  /** Gets each line as soon as its batch has run, and makes its result. */
  onLine: (line: Embedded) => Result;
  onBatch?: (worker: number, shape: BatchShape) => void;
}

/** The most tokens that the model reads at once. */
export const WINDOW_LENGTH = 512;
/** Tokenising runs on the page's thread, which a far longer line would freeze. */
export const MAX_LINE_CHARACTERS = 100_000;

const COLLATE: CollateOptions = {
  dtype: 'int64',
  fields: { input_ids: { mask: 'attention_mask' }, token_type_ids: { like: 'input_ids' } },
};

function startWorker({ runtime, weights }: ModelFiles): WorkerRunner {
  const worker = new Worker(new URL('./embed.worker.ts', import.meta.url), { type: 'module' });
  worker.postMessage({ runtime, weights });
  return workerRunner(worker);
}

function shapeOf(batch: TensorDict): BatchShape {
  return scope(() => {
    const mask = batch.get('attention_mask') as Tensor;
    const [rows, width] = mask.shape;
    return { rows, width, tokens: Number(mask.sum().item()) };
  });
}

/** Resolves once every worker has run the model. The workers end when `signal` aborts. */
export async function startEmbedder<Result>(
  model: Model,
  workers: number,
  signal: AbortSignal,
  { onLine, onBatch }: Handlers<Result>,
): Promise<Batcher<string, Result>> {
  signal.throwIfAborted();
  const runners = Array.from({ length: workers }, () => startWorker(model));
  const watched = runners.map((runner, worker): Runner => async (batch) => {
    const outputs = await runner(batch);
    onBatch?.(worker, shapeOf(batch));
    return outputs;
  });
  const preprocess = (text: string): object => ({
    input_ids: model.tokenizer.encode(text).ids,
  });
  const batcher = createBatcher({
    run: watched,
    preprocess,
    collate: COLLATE,
    // This model uses its mask. By default the batcher would test that, and the tally count the tests.
    batching: 'padded',
    // A longer line is read in windows, each between [CLS] and [SEP], and their vectors are averaged.
    windows: { length: WINDOW_LENGTH, overlap: 64, keep: [1, 1], merge: 'mean' },
    // Attention takes memory by the square of the length, so long lines go in smaller batches.
    maxTokens: 2048,
    finish: ({ vector }, text: string) =>
      onLine({ text, vector: tensor(vector).normalize().toTypedArray() as Float32Array }),
  });
  signal.addEventListener('abort', () => {
    void batcher.close({ abort: true });
    for (const runner of runners) void runner.close();
  });

  const trial = collate([preprocess('a first line')], COLLATE);
  try {
    await Promise.all(runners.map((runner) => runner(trial)));
  } finally {
    trial.dispose();
  }
  return batcher;
}
