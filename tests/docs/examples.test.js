// Every example in the README and the manual runs as a complete module, in a process of its own,
// and prints what its comments say.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { readText, root } from '../../scripts/lib/project.js';
import { assertPrintsItsComments, examplesIn, needsOtherPackages, pages } from './examples.js';

// Inside the package, an example can import it by name.
const directory = join(root, 'build/examples');
mkdirSync(directory, { recursive: true });

test('the README has an example', () => {
  assert.notEqual(examplesIn('README.md').length, 0);
});

test('output is compared with comments in all but its layout', () => {
  const code = 'console.log(a); // [1, 2]\n// Prose.\nconsole.log(\nb,\n);\n// { x: 1.5,\n// … }';
  assertPrintsItsComments(code, '[ 1, 2 ]\n{\n  x: 1.5,\n  y: 0\n}\n');
  for (const wrong of ['[1, 3] { x: 1.5, y }', '[1, 2] { x: 105, y }', '[1, 2] { x: 1.5, y } 0']) {
    assert.throws(() => assertPrintsItsComments(code, wrong), /its comments say/);
  }
  assert.throws(() => assertPrintsItsComments('console.log(1);', '1\n'), /No comment/);
});

for (const page of pages) {
  // Those that need an inference runtime are run by tests/models.
  for (const { line, code } of examplesIn(page).filter((each) => !needsOtherPackages(each))) {
    test(`the example at ${page}:${line} runs`, async () => {
      const file = join(directory, `${basename(page, '.md')}-${line}.js`);
      writeFileSync(file, code);
      const options = { timeout: 60_000, env: { ...process.env, FORCE_COLOR: '0' } };
      const { stdout, stderr } = await promisify(execFile)(process.execPath, [file], options);
      // A failed console.assert only prints.
      assert.doesNotMatch(stderr, /Assertion failed/);
      assertPrintsItsComments(code, stdout);
    });
  }
}

test('every link to a file of the project leads to one', () => {
  const broken = [...pages, 'bench/README.md', 'bench/tables.md'].flatMap((page) => {
    const prose = readText(join(root, page)).replace(/```.*?```|`[^`\n]*`/gs, '');
    return Array.from(prose.matchAll(/\]\((?!\w+:)([^)#\s]+)/g), (match) => match[1])
      .filter((target) => !existsSync(join(root, dirname(page), target)))
      .map((target) => `${page}: ${target}`);
  });
  assert.deepEqual(broken, []);
});
