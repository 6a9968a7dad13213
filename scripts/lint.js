// Runs every formatter and linter, or only those named: `npm run lint -- eslint tsc`.
// With --fix, runs the formatters and lets them rewrite files.
import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join } from 'node:path';
import { withTool } from './lib/conda.js';
import { fail, findFiles, root, succeeds } from './lib/project.js';
import { ensureBuilt, ensureInstalled } from './lib/setup.js';

const cFiles = findFiles('.', /\.[ch]$/);
const pythonFiles = findFiles('.', /\.py$/);
const tsc = [process.execPath, 'node_modules/typescript/bin/tsc'];
const prettier = [process.execPath, 'node_modules/prettier/bin/prettier.cjs', '--log-level=warn'];

/** @param {string[]} args */
function ruff(...args) {
  return succeeds([...withTool('ruff'), 'ruff', ...args, '--quiet', '--no-cache', ...pythonFiles]);
}

/** One process a file: given several, clang-tidy 14 carries state over and reports false faults. */
function clangTidy() {
  const flags = '-std=c11 -Wall -Wextra -Isrc -Itests/c -DTD_FAULT_INJECTION'.split(' ');
  const tidy = ['clang-tidy', '--quiet', '{}', '--', '-fno-caret-diagnostics', ...flags];
  return succeeds(['xargs', `-P${availableParallelism()}`, '-I{}', ...tidy], {
    input: cFiles.filter((file) => file.endsWith('.c')).join('\n'),
    stdio: ['pipe', 'inherit', 'inherit'],
  });
}

/** Checks each tsconfig.json but the root's against the built package. */
function typeCheckPrograms() {
  ensureBuilt();
  const directories = findFiles('.', /\/tsconfig\.json$/)
    .map(dirname)
    .filter((directory) => !directory.startsWith('tests/install/'));
  // All are installed first, since a directory may take its packages from the one above it.
  for (const directory of directories) {
    if (existsSync(join(root, directory, 'package-lock.json'))) ensureInstalled(directory);
  }
  return directories
    .map((directory) => succeeds([...tsc, '--noEmit', '-p', directory]))
    .every(Boolean);
}

/** @type {Record<string, () => boolean>} */
const formatters = {
  prettier: () => succeeds([...prettier, '--cache', '--write', '.']),
  'clang-format': () => succeeds(['clang-format', '-i', ...cFiles]),
  ruff: () => ruff('format'),
};

/** @type {Record<string, () => boolean>} */
const linters = {
  prettier: () => succeeds([...prettier, '--cache', '--check', '.']),
  eslint: () =>
    succeeds([process.execPath, 'node_modules/eslint/bin/eslint.js', '--max-warnings=0']),
  tsc: () => succeeds(tsc),
  'tsc-programs': typeCheckPrograms,
  'clang-format': () => succeeds(['clang-format', '--dry-run', '--Werror', ...cFiles]),
  'clang-tidy': clangTidy,
  ruff: () => [ruff('format', '--diff'), ruff('check')].every(Boolean),
};

const args = process.argv.slice(2);
const tools = args.includes('--fix') ? formatters : linters;
const requested = args.filter((arg) => arg !== '--fix');
ensureInstalled('.');
const failed = (requested.length > 0 ? requested : Object.keys(tools)).filter((name) => {
  const tool = tools[name] ?? fail(`No tool ${name}. There are: ${Object.keys(tools).join(', ')}.`);
  console.error(`> ${name}`);
  return !tool();
});
if (failed.length > 0) fail(`Failed: ${failed.join(', ')}.`);
