// Loads the library and an adapter by import and by require. All four must use one arena.
import required from 'commonjs-dependency';
import * as imported from 'tensordict-wasm';
import { fromOutputs } from 'tensordict-wasm/onnx';
import { job } from './job.js';

function isInImportedArena(make) {
  return imported.scope(() => {
    const made = make({ y: { data: new Float32Array(8), dims: [2, 4], type: 'float32' } });
    return made instanceof imported.TensorDict && imported.memory.stats().liveBytes >= 32;
  });
}

export function bothWays() {
  const makers = [
    (entries) => new required.core.TensorDict(entries),
    fromOutputs,
    required.onnx.fromOutputs,
  ];
  return {
    imported: job(imported),
    required: job(required.core),
    oneArena: makers.every(isInImportedArena),
  };
}
