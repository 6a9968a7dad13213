// The one Python environment that the oracles, the exchange tests and the exports of models use.
import { execFileSync } from 'node:child_process';
import { cachedFolder } from './cache.js';
import { createEnvironment, findInEnvironment } from './conda.js';

const packages = {
  // PyPI's torch for Linux brings gigabytes of CUDA libraries, and its torchvision does not load
  // without them. These are the newest builds for the CPU alone that conda-forge has of the pair.
  conda: [
    'python=3.12',
    'pytorch=2.13=cpu_generic*',
    'torchvision=0.28=cpu*',
    'numpy=2.5',
    // Today's models were trained with this Pillow. Version 13 gives other bytes when it resizes.
    'pillow=12.3',
    'uv',
  ],
  pypi: [
    'tensordict==0.16.2',
    'safetensors==0.8.0',
    'transformers==5.27.1',
    'onnx==1.24.0',
    'onnxruntime==1.32.0',
  ],
};

/** The path of the environment's interpreter. The first call installs it. */
export function pythonProgram() {
  /** @param {string} prefix */
  const interpreterIn = (prefix) => String(findInEnvironment(prefix, 'python'));
  const environment = cachedFolder('python', packages, (prefix) => {
    createEnvironment(prefix, packages.conda);
    const install = ['pip', 'install', '-q', '--python', interpreterIn(prefix), ...packages.pypi];
    execFileSync(String(findInEnvironment(prefix, 'uv')), install);
  });
  return interpreterIn(environment);
}

/**
 * Runs Python in the environment and returns what it printed. Throws, with its traceback, if it fails.
 * @param {string[]} args
 * @param {{ cwd?: string, env?: Record<string, string>, input?: string | Uint8Array }} [options]
 *   `env` adds to this process's variables.
 */
export function python(args, { env, ...options } = {}) {
  return execFileSync(pythonProgram(), args, {
    ...options,
    env: { ...process.env, PYTHONUTF8: '1', ...env },
    encoding: 'utf8',
    maxBuffer: Infinity,
    stdio: 'pipe',
  });
}
