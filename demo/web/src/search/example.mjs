import { isMainThread, Worker, workerData } from 'node:worker_threads';
import { Tokenizer } from '@huggingface/tokenizers';
import * as ort from 'onnxruntime-web';
import { createBatcher, nonTensorStack, scope, tensor, TensorDict, zeros } from 'tensordict-wasm';
import { load, save } from 'tensordict-wasm/io';
import { fromOutputs, toFeeds } from 'tensordict-wasm/onnx';
import { serve, workerRunner } from 'tensordict-wasm/worker';

const MODEL = 'https://huggingface.co/Xenova/all-MiniLM-L6-v2/resolve/main';
const lines = ['Back up your photos.', 'A full disk can make a PC crawl.', 'Owls hunt at night.'];

if (isMainThread) {
  const tokenizer = new Tokenizer(await (await fetch(`${MODEL}/tokenizer.json`)).json(), {});
  const workerData = await (await fetch(`${MODEL}/onnx/model.onnx`)).arrayBuffer(); // 86 MiB
  const run = [1, 2].map(() => workerRunner(new Worker(new URL(import.meta.url), { workerData })));
  const embedder = createBatcher({
    run,
    preprocess: (text) => ({ input_ids: tokenizer.encode(text).ids }),
    collate: {
      dtype: 'int64',
      fields: { input_ids: { mask: 'attention_mask' }, token_type_ids: { like: 'input_ids' } },
    },
    windows: { length: 512, overlap: 64, keep: [1, 1], merge: 'mean' }, // reads long lines whole
    maxTokens: 2048,
    finish: ({ vector }, text) => ({
      text: [text],
      vector: tensor(vector).normalize().unsqueeze(0).toObject(),
    }),
  });

  const empty = { text: nonTensorStack([]), vector: zeros([0, 384]) };
  const index = new TensorDict(empty, { batchSize: [0] });
  for await (const row of embedder.stream(lines)) index.append(row);
  await save(index, 'example.safetensors'); // the Search view opens this file too

  const saved = await load('example.safetensors');
  const query = await embedder.submit('my laptop is sluggish');
  const scores = saved.get('vector').matmul(query.vector.data);
  const { values, indices } = scores.topk(Math.min(2, lines.length));
  console.log(saved.select('text').indexSelect(0, indices).set('score', values).toList());
  await Promise.all(run.map((runner) => runner.close()));
} else {
  ort.env.wasm.numThreads = 1;
  const session = await ort.InferenceSession.create(workerData);
  serve(async (batch) => {
    const outputs = await session.run(toFeeds(ort, batch, { session }));
    return scope(() => {
      const hidden = fromOutputs(outputs).get('last_hidden_state');
      return { vector: hidden.mean(1, { mask: batch.get('attention_mask') }) };
    });
  });
}
