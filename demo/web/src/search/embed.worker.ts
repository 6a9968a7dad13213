// What each worker runs: the model, and the pooling, so that only the vectors go back.

import * as ort from 'onnxruntime-web/wasm';
import { scope, type Runner, type Tensor } from 'tensordict-wasm';
import { fromOutputs, toFeeds } from 'tensordict-wasm/onnx';
import { serve } from 'tensordict-wasm/worker';
import { createSession } from '../shared/session.js';
import type { ModelFiles } from './embedder.js';

async function load(): Promise<Runner> {
  const { runtime, weights } = await new Promise<ModelFiles>((resolve) => {
    // The page sends the files before anything else.
    addEventListener('message', ({ data }) => resolve(data as ModelFiles), { once: true });
  });
  const session = await createSession(runtime, weights);
  return async (batch) => {
    const outputs = await session.run(toFeeds(ort, batch, { session }));
    return scope(() => {
      const hidden = fromOutputs(outputs).get('last_hidden_state') as Tensor;
      const mask = batch.get('attention_mask') as Tensor;
      return { vector: hidden.mean(1, { mask }) };
    });
  };
}

serve(load());
