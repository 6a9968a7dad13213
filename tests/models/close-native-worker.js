// Closes a worker while onnxruntime-node is opening a model or computing, and says what follows.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { createBatcher } from 'tensordict-wasm';
import { workerRunner } from 'tensordict-wasm/worker';

const [path, moment] = process.argv.slice(2);
const worker = new Worker(new URL('native-worker.js', import.meta.url), { workerData: { path } });
const run = workerRunner(worker);
const fields = { input_ids: { mask: 'attention_mask' }, token_type_ids: { like: 'input_ids' } };
const batcher = createBatcher({ run, collate: { fields } });

const answer = batcher.map(Array(4).fill({ input_ids: Array(500).fill(2000) }));
const printed = answer.catch((error) => console.log(error.code));
await once(worker, 'message');
while (moment === 'computing' && batcher.stats().running === 0) await sleep(1);
await sleep(30);
await run.close();
console.log('closed');
await printed;
