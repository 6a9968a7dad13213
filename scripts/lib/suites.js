// Finds the tests that need nothing but Node and the root's own dependencies.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fail, findFiles, root } from './project.js';

/**
 * The command that runs the root test suites.
 * @param {string[]} args Options for Node's test runner, and parts of the paths to run.
 */
export function testCommand(args) {
  const options = args.filter((arg) => arg.startsWith('-'));
  const filters = args.filter((arg) => !arg.startsWith('-'));
  const files = findFiles('tests', /^tests\/[^/]+\/[^/]+\.test\.js$/)
    .filter((file) => !existsSync(join(root, dirname(file), 'package.json')))
    .filter((file) => filters.length === 0 || filters.some((filter) => file.includes(filter)));
  if (files.length === 0) fail(`No test file matches ${filters.join(' or ')}.`);
  return [process.execPath, '--expose-gc', '--test', '--test-reporter=spec', ...options, ...files];
}
