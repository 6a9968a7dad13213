// Rebuilds each container in this thread's own arena, and sends it back.
import { parentPort } from 'node:worker_threads';
import { scope, TensorDict } from 'tensordict-wasm';

parentPort.on('message', (received) => {
  const { value, transfer } = scope(() => TensorDict.fromTransferable(received).toTransferable());
  parentPort.postMessage(value, transfer);
});
