// Gets the model from the hub or from the browser's storage, and keeps a worker ready for queries.

import runtimeUrl from 'onnxruntime-web/ort-wasm-simd-threaded.wasm?url';
import { Tokenizer } from '@huggingface/tokenizers';
import type { Batcher } from 'tensordict-wasm';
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

export const loading = new Task();
export const storedModel = kept<Blob[] | null>('search model', null);
/** Queries have a worker of their own, so that they never wait behind lines. */
export const ready = new State<{ model: Model; queries: Batcher<string, Embedded> } | null>(null);

export function loadModel(): void {
  void loading.run(async (signal, report) => {
    const stored = storedModel.value;
    const [runtime, ...fetched] = stored
      ? await downloadAll([runtimeUrl], RUNTIME_BYTES, signal, report)
      : await downloadAll([runtimeUrl, ...HUB_URLS], RUNTIME_BYTES + HUB_BYTES, signal, report);
    const [weights, vocabulary] = stored ?? fetched;
    report({ label: 'Starting the model' });
    const tokenizer = new Tokenizer(JSON.parse(await vocabulary.text()) as object, {});
    const model = { runtime, weights, tokenizer };
    const queries = await startEmbedder(model, 1, signal, { onLine: (line) => line });
    // Only files that have run are stored, so a damaged download is fetched again.
    if (!stored) storedModel.set(fetched);
    ready.set({ model, queries });
    signal.addEventListener('abort', () => ready.set(null));
  });
}

export function removeModel(): void {
  loading.stop();
  storedModel.set(null);
}
