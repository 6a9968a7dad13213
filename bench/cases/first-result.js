// From `import` to a padded array in JS. Each runs in a fresh process, so this imports nothing early.

/** @param {() => Promise<ArrayLike<unknown>>} padOneTwo */
async function timeToResult(padOneTwo) {
  const start = performance.now();
  const result = await padOneTwo();
  const elapsed = performance.now() - start;
  const values = Array.from(result).join();
  if (values !== '1,2,0') throw new Error(`padding [1,2] gave [${values}]`);
  return elapsed;
}

export const ours = () =>
  timeToResult(async () => {
    const { tensor } = await import('tensordict-wasm');
    return tensor(Float32Array.of(1, 2)).pad([0, 1]).toTypedArray();
  });

// The least of TF.js that can pad. `require` loads these CommonJS files faster than `import` does.
export const tfjs = () =>
  timeToResult(async () => {
    const require = (await import('node:module')).createRequire(import.meta.url);
    /** @type {typeof import('@tensorflow/tfjs-core')} */
    const tf = require('@tensorflow/tfjs-core');
    require('@tensorflow/tfjs-backend-wasm');
    await tf.setBackend('wasm');
    return tf.pad(tf.tensor(Float32Array.of(1, 2)), [[0, 1]]).dataSync();
  });
