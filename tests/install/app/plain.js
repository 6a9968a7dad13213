// Loads dist/ as it is, with no bundler and no import map, on the page and in a module Worker.
import { job } from './job.js';
import * as library from './node_modules/tensordict-wasm/dist/index.js';
import { fromOutputs } from './node_modules/tensordict-wasm/dist/adapters/onnx.js';
import { report } from './report.js';

function inWorker() {
  return new Promise((resolve, reject) => {
    const worker = new Worker('./plain-worker.js', { type: 'module' });
    worker.onmessage = (event) => resolve(event.data);
    worker.onerror = (event) => reject(new Error(event.message));
  });
}

function canEval() {
  try {
    return new Function('return true')();
  } catch {
    return false;
  }
}

report(async () => ({
  page: job(library),
  worker: await inWorker(),
  oneArena: fromOutputs({}) instanceof library.TensorDict,
  canEval: canEval(),
}));
