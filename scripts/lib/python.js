// The one Python environment that the oracles, the exchange tests and the exports of models use.
import { execFileSync } from 'node:child_process';
import { cachedFolder } from './cache.js';
import { createEnvironment, findInEnvironment } from './conda.js';

export const pythonPackages = {
  // PyPI's torch for Linux brings gigabytes of CUDA libraries, and its torchvision does not load
  // without them. These are the newest builds for the CPU alone that conda-forge has of the pair.
  conda: [
    'python=3.12',
    'pytorch=2.13=cpu_generic*',
    'torchvision=0.28=cpu*',
    // Today's models were trained with this Pillow. Version 13 gives other bytes when it resizes.
    'pillow=12.3',
    'uv',
  ],
  pypi: [
    'tensordict==0.16.2',
    'numpy==2.6.0',
    'safetensors==0.8.0',
    'transformers==5.27.1',
    'onnx==1.24.0',
    'onnxruntime==1.32.0',
  ],
};

/**
 * Installs packages from PyPI, all but torch and torchvision, whose builds for the CPU are to stay.
 * @param {string} prefix The environment's directory.
 * @param {string[]} args
 */
function installFromPypi(prefix, args) {
  const uv = String(findInEnvironment(prefix, 'uv'));
  const install = ['pip', 'install', '--quiet', '--python', prefix, '--excludes', '-', ...args];
  execFileSync(uv, install, { input: 'torch\ntorchvision\n' });
}

function environment() {
  return cachedFolder('python', pythonPackages, (prefix) => {
    createEnvironment(prefix, pythonPackages.conda);
    installFromPypi(prefix, pythonPackages.pypi);
  });
}

/** The path of the environment's interpreter. The first call installs it. */
export function pythonProgram() {
  return String(findInEnvironment(environment(), 'python'));
}

/**
 * A folder of packages for a tool that needs other versions than the environment has. Python
 * prefers them when `PYTHONPATH` names the folder.
 * @param {string} name
 * @param {string[]} packages
 */
export function pythonOverlay(name, packages) {
  return cachedFolder(name, [pythonPackages.conda, packages], (folder) => {
    installFromPypi(environment(), ['--target', folder, ...packages]);
  });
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
