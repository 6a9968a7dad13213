// Prints the line coverage of the TypeScript and of the C. A line of C counts as covered when the
// JavaScript tests reach it in wasm, or the C tests reach it natively.
import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { buildNative, buildWasm, runNativeTests } from './lib/cmake.js';
import { withTool } from './lib/conda.js';
import { findFiles, root, run, succeeds } from './lib/project.js';
import { ensureInstalled } from './lib/setup.js';
import { testCommand } from './lib/suites.js';

/** @typedef {Map<string, Map<number, boolean>>} Coverage Whether each line ran, by file. */

/**
 * @param {string[]} prefix Words that put the LLVM that built the programs on PATH.
 * @param {string} profiles A directory of raw profiles.
 * @param {string[]} programs
 * @returns {Coverage}
 */
function readCoverage(prefix, profiles, programs) {
  const merged = `${profiles}.profdata`;
  run([...prefix, 'llvm-profdata', 'merge', '-o', merged, profiles]);
  const objects = programs.map((program) => `-object=${program}`);
  const [program, ...args] = [...prefix, 'llvm-cov', 'export', '-format=lcov', ...objects];
  const lcov = execFileSync(program, [...args, `-instr-profile=${merged}`], { maxBuffer: 2 ** 28 });
  const files = Array.from(String(lcov).matchAll(/^SF:(.*?)$(.*?)^end_of_record/gms));
  return new Map(
    files.map(([, path, record]) => {
      const counts = Array.from(record.matchAll(/^DA:(\d+),(\d+)/gm));
      const lines = new Map(counts.map(([, line, count]) => [Number(line), count !== '0']));
      return [relative(root, path), lines];
    }),
  );
}

/** @param {string} name */
function newProfileDirectory(name) {
  const directory = join(root, 'coverage', name);
  rmSync(directory, { recursive: true, force: true });
  mkdirSync(directory, { recursive: true });
  return directory;
}

function measureNativeTests() {
  const profiles = newProfileDirectory('native');
  const directory = buildNative('test-coverage', '-DTD_COVERAGE=ON', '-DTD_SANITIZE=OFF');
  runNativeTests(directory, [], { LLVM_PROFILE_FILE: join(profiles, '%p.profraw') });
  const tests = findFiles('tests/c', /\/test_\w+\.c$/);
  const programs = tests.map((source) => join(directory, basename(source, '.c')));
  return readCoverage([], profiles, programs);
}

/** Also prints the TypeScript's table, and writes its pages to coverage/typescript. */
function measureJavaScriptTests() {
  const profiles = newProfileDirectory('wasm');
  const module = join(buildWasm('wasm-coverage', '-DTD_COVERAGE=ON'), 'linked.wasm');
  const env = {
    ...process.env,
    NODE_OPTIONS: `--import=${new URL('lib/record-wasm-profile.js', import.meta.url)}`,
    TD_INSTRUMENTED_WASM: module,
    TD_PROFILE_DIRECTORY: profiles,
  };
  const c8 = [
    ...[process.execPath, 'node_modules/c8/bin/c8.js', '--reports-dir=coverage/typescript'],
    // With --include instead, c8 drops the bundle's uncovered ranges and reports 100%.
    ...[
      '--exclude-after-remap',
      '--exclude=tests/**',
      '--exclude=scripts/**',
      '--exclude=**/*.wasm',
    ],
    ...['--reporter=text', '--reporter=html'],
  ];
  run([process.execPath, 'scripts/build.js', '--debug']);
  // Every test's path has the default filter in it, so the long runs count too.
  const tests = testCommand(process.argv.length > 2 ? process.argv.slice(2) : ['tests/']);
  if (!succeeds([...c8, ...tests], { env })) process.exitCode = 1;
  return readCoverage(withTool('emscripten'), profiles, [module]);
}

/** @type {(name: string, total: number, missed: number, note?: string) => void} */
function printRow(name, total, missed, note = '') {
  const percent = (100 * (1 - missed / total)).toFixed(1).padStart(5);
  console.log(`${name.padEnd(32)} ${percent}% of ${String(total).padStart(5)} lines  ${note}`);
}

ensureInstalled('.');
ensureInstalled('demo/node');
const native = measureNativeTests();
const wasm = measureJavaScriptTests();
const all = { total: 0, missed: 0 };
for (const [path, lines] of wasm) {
  if (lines.size === 0) continue;
  const missed = [...lines.keys()].filter((n) => !lines.get(n) && !native.get(path)?.get(n));
  printRow(path, lines.size, missed.length, missed.join(' '));
  all.total += lines.size;
  all.missed += missed.length;
}
printRow('All C', all.total, all.missed);
