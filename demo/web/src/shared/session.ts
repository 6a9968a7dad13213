// Starts ONNX Runtime inside a worker, from files that the page has downloaded.

import * as ort from 'onnxruntime-web/wasm';
import { DAMAGED_MODEL, messageOf } from './format.js';

export async function createSession(runtime: Blob, weights: Blob): Promise<ort.InferenceSession> {
  ort.env.wasm.wasmBinary = await runtime.arrayBuffer();
  // Threads would need cross-origin isolation headers, which a static host may not send.
  ort.env.wasm.numThreads = 1;
  try {
    return await ort.InferenceSession.create(await weights.arrayBuffer(), { logSeverityLevel: 3 });
  } catch (error) {
    // The runtime has many words for a file that is not a whole model, but they start alike.
    const message = messageOf(error);
    if (!message.startsWith("Can't create a session") || /alloc/.test(message)) throw error;
    throw new Error(DAMAGED_MODEL, { cause: error });
  }
}
