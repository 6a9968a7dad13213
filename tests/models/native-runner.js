// Opens a model with onnxruntime-node from a plain description, which can cross to a worker.
import * as ort from 'onnxruntime-node';
import { onnxRunner } from 'tensordict-wasm/onnx';

export async function nativeRunner({ path, fixedSizes, batchAxis, sampleRate }) {
  const session = await ort.InferenceSession.create(path, {
    intraOpNumThreads: 1,
    interOpNumThreads: 1,
    freeDimensionOverrides: fixedSizes ?? {},
    logSeverityLevel: 3,
  });
  const constants = sampleRate && { sr: new ort.Tensor('int64', [BigInt(sampleRate)], []) };
  return onnxRunner(ort, session, { batchAxis, constants });
}
