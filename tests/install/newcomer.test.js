// A newcomer's first steps, with only Node, npm and git. The git tests see what is committed.
import assert from 'node:assert/strict';
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { root } from '../../scripts/lib/project.js';
import { examplesIn } from '../docs/examples.js';
import { install, newDirectory, output, pack, typeCheck } from './support/consumer.js';

const [{ code: imported }] = examplesIn('README.md');
const required = imported.replace(/^import (\{[^}]*\}) from ('.*');/gm, 'const $1 = require($2);');

function freshClone() {
  const clone = newDirectory('clone');
  output(clone, 'git', 'clone', '--quiet', root, '.');
  return clone;
}

const sources = {
  'the folder of a fresh clone': freshClone,
  'a tarball': pack,
  'a git URL': () => `git+${pathToFileURL(root)}`,
};

for (const [name, source] of Object.entries(sources)) {
  test(`from ${name}, the README's first example runs by import and require, with types`, () => {
    const project = install(source());
    const files = { 'a.mjs': imported, 'b.cjs': required, 'c.mts': imported, 'd.cts': imported };
    for (const [file, code] of Object.entries(files)) writeFileSync(join(project, file), code);

    const printed = output(project, 'node', 'a.mjs');
    assert.equal(printed, '[ 2, 8 ] [ 2, 8, 8 ]\n');
    assert.equal(output(project, 'node', 'b.cjs'), printed);
    typeCheck(project, ['c.mts', 'd.cts']);
  });
}

test("npm start works in a fresh clone, on a path relative to the caller's directory", () => {
  const caller = join(freshClone(), 'docs');
  writeFileSync(join(caller, 'lines.txt'), `a\n${'b'.repeat(4321)}\nccc\n`);
  assert.match(output(caller, 'npm', 'start', '--', 'lines.txt'), /\b3, 4321\b/);
});

// The second also loads Transformers.js, which fails beside any ONNX Runtime but its own.
for (const [name, argument, printed] of [
  ['search', 'my laptop is sluggish', /will run faster/],
  ['generate', '--help', /Usage/],
]) {
  test(`the ${name} example runs from a copy of its folder, with the newest packages that it allows`, () => {
    const copy = newDirectory('example');
    cpSync(join(root, 'demo', name), copy, { recursive: true });
    const packages = [pack(), join(root, 'demo/shared')];
    output(
      copy,
      'npm',
      'install',
      '--install-links',
      '--ignore-scripts',
      '--no-audit',
      ...packages,
    );
    assert.match(output(copy, 'node', 'main.js', argument), printed);
  });
}
