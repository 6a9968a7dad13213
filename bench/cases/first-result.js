// From loading a library to a padded array in JS. Each call has a fresh process to itself.
import { createRequire } from 'node:module';

/** @typedef {(name: string) => Promise<unknown>} Load */

/** @type {Record<string, Load>} */
const LOADERS = { import: (name) => import(name), require: createRequire(import.meta.url) };

/** @type {Record<string, (load: Load) => Promise<ArrayLike<unknown>>>} */
const LIBRARIES = {
  async ours(load) {
    const { tensor } = /** @type {typeof import('tensordict-wasm')} */ (
      await load('tensordict-wasm')
    );
    return tensor(Float32Array.of(1, 2)).pad([0, 1]).toTypedArray();
  },
  // The least of TF.js that can pad.
  async tfjs(load) {
    const tf = /** @type {typeof import('@tensorflow/tfjs-core')} */ (
      await load('@tensorflow/tfjs-core')
    );
    await load('@tensorflow/tfjs-backend-wasm');
    await tf.setBackend('wasm');
    return tf.pad(tf.tensor(Float32Array.of(1, 2)), [[0, 1]]).dataSync();
  },
};

/** @param {{ library: string, loader: string }} request */
export async function timeToResult({ library, loader }) {
  const start = performance.now();
  const result = await LIBRARIES[library](LOADERS[loader]);
  const elapsed = performance.now() - start;
  const values = Array.from(result).join();
  if (values !== '1,2,0') throw new Error(`${library}: padding [1,2] gave [${values}]`);
  return elapsed;
}
