// Runs every formatter and linter, or only those named: `npm run lint -- eslint tsc`.
// With --except, runs all but those named. With --fix, runs the formatters and lets them rewrite files.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { nativeFlags } from './lib/cmake.js';
import { withTool } from './lib/conda.js';
import { fail, findFiles, findOnPath, mapOnAllCores, root, succeeds } from './lib/project.js';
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
async function clangTidy() {
  if (!findOnPath('clang-tidy')) fail('This needs clang-tidy.');
  const flags = [...nativeFlags, '-Wall', '-Wextra', '-fno-caret-diagnostics'];
  const sources = cFiles.filter((file) => file.endsWith('.c'));
  const passed = await mapOnAllCores(sources, async (file) => {
    const args = ['--quiet', file, '--', ...flags];
    const [status] = await once(spawn('clang-tidy', args, { cwd: root, stdio: 'inherit' }), 'exit');
    return status === 0;
  });
  return passed.every(Boolean);
}

/** Checks each tsconfig.json but the root's against the built package. */
function typeCheckPrograms() {
  ensureBuilt();
  const directories = findFiles('.', /\/tsconfig\.json$/)
    .map(dirname)
    .filter((directory) => !directory.startsWith('tests/install/'));
  // All are installed first, since a directory may take its packages from the one above it.
  for (const directory of directories) {
    if (existsSync(join(root, directory, 'package.json'))) ensureInstalled(directory);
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

/**
 * The slowest come last.
 * @type {Record<string, () => boolean | Promise<boolean>>}
 */
const linters = {
  'clang-format': () => succeeds(['clang-format', '--dry-run', '--Werror', ...cFiles]),
  shellcheck: () => succeeds(['shellcheck', '.ci/run']),
  layers: () => succeeds([process.execPath, 'scripts/check-layers.js']),
  prettier: () => succeeds([...prettier, '--cache', '--check', '.']),
  tsc: () => succeeds(tsc),
  eslint: () =>
    succeeds([process.execPath, 'node_modules/eslint/bin/eslint.js', '--max-warnings=0']),
  ruff: () => [ruff('format', '--diff'), ruff('check')].every(Boolean),
  'tsc-programs': typeCheckPrograms,
  'clang-tidy': clangTidy,
};

const { values: options, positionals: named } = parseArgs({
  allowPositionals: true,
  options: { fix: { type: 'boolean' }, except: { type: 'boolean' } },
});
const tools = options.fix ? formatters : linters;
const all = Object.keys(tools);
const unknown = named.find((name) => !all.includes(name));
if (unknown) fail(`No tool ${unknown}. There are: ${all.join(', ')}.`);
const chosen =
  options.except || named.length === 0 ? all.filter((name) => !named.includes(name)) : named;

ensureInstalled('.');
const failed = [];
for (const name of chosen) {
  console.error(`> ${name}`);
  if (!(await tools[name]())) failed.push(name);
}
if (failed.length > 0) fail(`Failed: ${failed.join(', ')}.`);
