// Runs each fuzzer in tests/c/fuzz for a minute. Arguments go to libFuzzer and override that, such
// as `-max_total_time=1200`. The corpus and any findings stay in build/fuzz.
import { mkdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { buildNative } from './lib/cmake.js';
import { findFiles, run } from './lib/project.js';

const directory = buildNative('fuzz', '-DTD_FUZZ=ON');
for (const source of findFiles('tests/c/fuzz', /\.c$/)) {
  const fuzzer = join(directory, basename(source, '.c'));
  const corpus = `${fuzzer}-corpus`;
  mkdirSync(corpus, { recursive: true });
  const defaults = ['-max_total_time=60', `-artifact_prefix=${fuzzer}-`];
  run([fuzzer, ...defaults, ...process.argv.slice(2), corpus]);
}
