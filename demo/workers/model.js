// What each worker runs: the model on one thread, and the pooling, so that only vectors come back.
import { readFile } from 'node:fs/promises';
import { workerData } from 'node:worker_threads';
import * as ort from 'onnxruntime-web';
import { scope } from 'tensordict-wasm';
import { fromOutputs, toFeeds } from 'tensordict-wasm/onnx';
import { serve } from 'tensordict-wasm/worker';

/**
 * @param {string} path
 * @returns {Promise<import('tensordict-wasm').Runner>}
 */
async function load(path) {
  ort.env.wasm.numThreads = 1;
  const session = await ort.InferenceSession.create(await readFile(path));
  return async (batch) => {
    const outputs = await session.run(toFeeds(ort, batch, { session }));
    return scope(() => {
      const hidden = fromOutputs(outputs).get('last_hidden_state');
      return { vector: hidden.mean(1, { mask: batch.get('attention_mask') }) };
    });
  };
}

serve(load(workerData));
