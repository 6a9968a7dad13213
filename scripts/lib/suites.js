// Finds the tests that need nothing but Node and the root's own dependencies.
import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join } from 'node:path';
import { fail, findFiles, root } from './project.js';

/** @param {string} file */
const isSoak = (file) => file.endsWith('soak.test.js');

/**
 * The command that runs the root test suites. Long runs are left out, unless a filter names them.
 * @param {string[]} args Options for Node's test runner, and parts of the paths to run.
 */
export function testCommand(args) {
  const options = args.filter((arg) => arg.startsWith('-'));
  const filters = args.filter((arg) => !arg.startsWith('-'));
  /** @param {string} file */
  const isWanted = (file) =>
    filters.length === 0 ? !isSoak(file) : filters.some((filter) => file.includes(filter));
  const files = findFiles('tests', /^tests\/[^/]+\/[^/]+\.test\.js$/)
    .filter((file) => !existsSync(join(root, dirname(file), 'package.json')))
    .filter(isWanted);
  if (files.length === 0) fail(`No test file matches ${filters.join(' or ')}.`);
  // Node would keep one core for the runner, which only waits.
  const runner = ['--test', '--test-reporter=spec', `--test-concurrency=${availableParallelism()}`];
  return [process.execPath, '--expose-gc', ...runner, ...options, ...files];
}
