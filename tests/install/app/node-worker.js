import { Worker, isMainThread, parentPort } from 'node:worker_threads';
import * as library from 'tensordict-wasm';
import { job } from './job.js';

if (isMainThread) {
  // The worker has an arena of its own, so it does not count this tensor as a leak.
  const held = library.zeros([1024]);
  new Worker(new URL(import.meta.url)).on('message', (result) => {
    held.dispose();
    console.log(JSON.stringify(result));
  });
} else {
  parentPort.postMessage(job(library));
}
