// With default options, real models give each caller its answer alone, here and on workers.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Worker } from 'node:worker_threads';
import { ensureModel } from 'demo-shared/models';
import { readTexts, SAMPLE } from 'demo-shared/texts';
import { createBatcher } from 'tensordict-wasm';
import { workerRunner } from 'tensordict-wasm/worker';
import { exportedModel } from '../../scripts/lib/exported-models.js';
import { test } from '../support/leaks.js';
import * as minilm from './minilm.js';
import { nativeRunner } from './native-runner.js';
import { host } from './node-host.js';
import { audioFrame, FILES, largestDifference, renderLine } from './workloads.js';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
await ensureModel({
  model: { name: 'Xenova/all-MiniLM-L6-v2', size: '23 MB', files: ['onnx/model_quantized.onnx'] },
});

const embedding = { samples: readTexts(SAMPLE).slice(0, 24), options: minilm.options };

/** `tolerance` is absolute, and the outputs are at most about 1, but for the state of Silero VAD. */
const CASES = {
  'MiniLM in float32': { ...embedding, model: { path: minilm.path }, batching: 'padded' },
  'MiniLM in float16': {
    ...embedding,
    model: { path: join(exportedModel('all-MiniLM-L6-v2-float16'), 'model.onnx') },
    batching: 'padded',
    tolerance: 1e-3,
  },
  'quantised MiniLM': {
    ...embedding,
    model: { path: join(minilm.folder, 'onnx/model_quantized.onnx') },
    batching: 'alone',
  },
  'MiniLM with a fixed batch size and length': {
    ...embedding,
    samples: embedding.samples.slice(0, 9),
    model: { path: minilm.path, fixedSizes: { batch_size: 4, sequence_length: 32 } },
    modelAlone: { path: minilm.path },
    batching: 'padded',
  },
  'PP-OCRv4': {
    samples: ['ok', 'Fine', 'OK', 'Hello', 'ko', 'Fine'].map((text) => ({
      x: renderLine(host, text),
    })),
    options: { collate: { padDim: 2 } },
    model: { path: here(FILES.ocr) },
    batching: 'equal',
  },
  'Silero VAD': {
    samples: Array.from({ length: 24 }, (_, speaker) => ({
      input: audioFrame(speaker, 0),
      state: { data: new Float32Array(256), shape: [2, 128] },
    })),
    model: { path: here(FILES.vad), batchAxis: { state: 1, stateN: 1 }, sampleRate: 16000 },
    batching: 'equal',
  },
};

for (const [name, each] of Object.entries(CASES)) {
  const { samples, options, model, modelAlone, batching, tolerance = 1e-4 } = each;

  test(`${name} ends at ${batching}, with the answers that it gives alone`, async (context) => {
    const script = new URL('native-worker.js', import.meta.url);
    const workers = [1, 2].map(() => workerRunner(new Worker(script, { workerData: model })));
    context.after(() => Promise.all(workers.map((worker) => worker.close())));
    const local = await nativeRunner(model);
    const run = modelAlone ? await nativeRunner(modelAlone) : local;
    const alone = await createBatcher({ ...options, run, maxBatchSize: 1 }).map(samples);

    for (const run of [local, workers]) {
      const batcher = createBatcher({ ...options, run });
      const difference = largestDifference(await batcher.map(samples), alone);
      assert.ok(difference < tolerance, `the answers differ by ${difference}`);
      const stats = batcher.stats();
      assert.equal(stats.batching, batching, stats.batchingReason);
      if (name !== 'PP-OCRv4') assert.equal(stats.batches < samples.length, batching !== 'alone');
    }
  });
}
