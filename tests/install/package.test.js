// What is published: its manifest, its size and its public surface.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { readText } from '../../scripts/lib/project.js';
import { entryNames, extractReport, reportPath } from './support/api-report.js';
import { devTool, install, output, pack } from './support/consumer.js';

const tarball = pack();
const project = install(tarball);

test('publint finds nothing', () => {
  output(project, devTool('publint'), 'run', tarball, '--strict');
});

test('the types resolve as the code does, in every module mode', () => {
  const options = ['--no-definitely-typed', '--exclude-entrypoints', 'tensordict.wasm'];
  output(project, devTool('attw'), tarball, ...options);
});

test('the package brings no other with it', () => {
  const { packages } = JSON.parse(readText(join(project, 'package-lock.json')));
  assert.deepEqual(Object.keys(packages), ['', 'node_modules/tensordict-wasm']);
});

test('the bundled zip library carries its licence', () => {
  for (const file of ['zip-library.js', 'zip-library.cjs']) {
    const code = readText(join(project, 'node_modules/tensordict-wasm/dist/io', file));
    assert.match(code, /^\/\*! @zip\.js\/zip\.js\s+BSD 3-Clause License\s+Copyright/);
  }
});

// An alarm against growth that nobody meant, and not a target.
test('the main entry, wasm included, is at most 165 KB gzipped', (t) => {
  const code = readFileSync(join(project, 'node_modules/tensordict-wasm/dist/index.js'));
  const { length } = gzipSync(code, { level: 9 });
  t.diagnostic(`${length} bytes`);
  assert.ok(length <= 165_000, `${length} bytes`);
});

for (const name of entryNames) {
  test(`the API report of ${name} is current (npm run api-report accepts a change)`, () => {
    assert.equal(extractReport(name), readText(reportPath(name)));
  });
}
