// Builds the core natively with Clang, each configuration in a directory of its own.
import { run } from './project.js';

const configurations = {
  test: [],
  fuzz: ['-DTD_FUZZ=ON'],
  coverage: ['-DTD_COVERAGE=ON', '-DTD_SANITIZE=OFF'],
};

/**
 * @param {keyof typeof configurations} name
 * @returns {string} The build directory.
 */
export function buildNative(name) {
  const directory = `build/${name}`;
  const options = ['-DCMAKE_C_COMPILER=clang', '--log-level=WARNING', ...configurations[name]];
  run(['cmake', '-S', '.', '-B', directory, '-G', 'Ninja', ...options]);
  run(['cmake', '--build', directory]);
  return directory;
}

/**
 * @param {string} directory
 * @param {string[]} args Further arguments for ctest.
 * @param {NodeJS.ProcessEnv} [env]
 */
export function runNativeTests(directory, args, env) {
  const options = ['--output-on-failure', '--no-tests=error', ...args];
  run(['ctest', '--test-dir', directory, ...options], { env: { ...process.env, ...env } });
}
