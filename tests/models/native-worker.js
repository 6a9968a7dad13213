// A worker that serves a model with onnxruntime-node, on one thread.
import { parentPort, workerData } from 'node:worker_threads';
import { serve } from 'tensordict-wasm/worker';
import { nativeRunner } from './native-runner.js';

parentPort.postMessage('opening');
serve(await nativeRunner(workerData));
