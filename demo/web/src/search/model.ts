// Gets the model from the hub or from the browser's storage, and keeps a worker ready for queries.

import runtimeUrl from 'onnxruntime-web/ort-wasm-simd-threaded.wasm?url';
import { Tokenizer } from '@huggingface/tokenizers';
import type { Batcher } from 'tensordict-wasm';
import { DAMAGED_MODEL, messageOf } from '../shared/format.js';
import { downloadAll } from '../shared/large-files.js';
import { kept, State } from '../shared/state.js';
import { Task } from '../shared/task.js';
import { startEmbedder, type Model } from './embedder.js';
import type { Embedded } from './line-index.js';

export const MODEL_NAME = 'Xenova/all-MiniLM-L6-v2';
const HUB_URLS = ['onnx/model.onnx', 'tokenizer.json'].map(
  (file) => `https://huggingface.co/${MODEL_NAME}/resolve/main/${file}`,
);
/** The size of those two files. */
export const HUB_BYTES = 90_387_606 + 711_661;

export interface Ready {
  model: Model;
  /** Queries have a worker of their own, so that they never wait behind lines. */
  queries: Batcher<string, Embedded>;
}

export const loading = new Task();
export const storedModel = kept<Blob[] | null>('search model', null);
export const ready = new State<Ready | null>(null);

async function start(
  runtime: Blob,
  weights: Blob,
  vocabulary: Blob,
  signal: AbortSignal,
): Promise<Ready> {
  let tokenizer;
  try {
    tokenizer = new Tokenizer(JSON.parse(await vocabulary.text()) as object, {});
  } catch (error) {
    throw new Error(DAMAGED_MODEL, { cause: error });
  }
  const model = { runtime, weights, tokenizer };
  return { model, queries: await startEmbedder(model, 1, signal, { onLine: (line) => line }) };
}

export function loadModel(): void {
  void loading.run(async (signal, report) => {
    const stored = storedModel.value;
    const [runtime, ...fetched] = stored
      ? await downloadAll([runtimeUrl], RUNTIME_BYTES, signal, report)
      : await downloadAll([runtimeUrl, ...HUB_URLS], RUNTIME_BYTES + HUB_BYTES, signal, report);
    const [weights, vocabulary] = stored ?? fetched;
    report({ label: 'Starting the model' });
    const { model, queries } = await start(runtime, weights, vocabulary, signal).catch(
      (error: unknown) => {
        if (messageOf(error).includes(DAMAGED_MODEL)) storedModel.set(null);
        throw error;
      },
    );
    // Only files that have run are stored, so a damaged download is fetched again.
    if (!stored) storedModel.set(fetched);
    ready.set({ model, queries });
    signal.addEventListener('abort', () => ready.set(null));
  });
}

/** The running model, after waiting for one that is on its way. */
export async function whenReady(): Promise<Ready | null> {
  while (loading.value.progress) {
    await new Promise<void>((resolve) => {
      const stopWatching = loading.watch(() => resolve(stopWatching()));
    });
  }
  return ready.value;
}

export function removeModel(): void {
  loading.stop();
  storedModel.set(null);
}
