// Drives CMake. Each configuration is built in the directory of its name under build/.
import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { withTool } from './conda.js';
import { root, run } from './project.js';

export const includeDirectories = ['src', 'bindings', 'tests/c'];

/** What a tool needs to compile any one C file by itself, outside CMake. */
export const nativeFlags = [
  '-std=c11',
  '-DTD_FAULT_INJECTION',
  ...includeDirectories.map((directory) => `-I${directory}`),
];

/**
 * @param {string} name
 * @param {string[]} prefix Words that put the toolchain on PATH.
 * @param {string[]} configure
 */
function build(name, prefix, configure) {
  const directory = join(root, 'build', name);
  if (!existsSync(join(directory, 'build.ninja'))) {
    run([...prefix, ...configure, '-S', root, '-B', directory, '-G', 'Ninja']);
  }
  run([...prefix, 'cmake', '--build', directory]);
  return directory;
}

/** @type {(name: string, ...options: string[]) => string} */
export function buildWasm(name, ...options) {
  return build(name, withTool('emscripten'), ['emcmake', 'cmake', ...options]);
}

/** @type {(name: string, ...options: string[]) => string} */
export function buildNative(name, ...options) {
  return build(name, [], ['cmake', '-DCMAKE_C_COMPILER=clang', ...options]);
}

/**
 * @param {string} directory
 * @param {string[]} args Further arguments for ctest.
 * @param {NodeJS.ProcessEnv} env
 */
export function runNativeTests(directory, args, env) {
  const options = [
    '--output-on-failure',
    '--no-tests=error',
    `-j${availableParallelism()}`,
    ...args,
  ];
  run(['ctest', '--test-dir', directory, ...options], { env: { ...process.env, ...env } });
}
