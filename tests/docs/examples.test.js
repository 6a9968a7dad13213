// Every example in the README and the manual runs as a complete module, in a process of its own.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { findFiles, readText, root } from '../../scripts/lib/project.js';
import { examplesIn } from './examples.js';

const pages = ['README.md', ...findFiles('docs', /^docs\/[^/]+\.md$/)];
// These need inference runtimes, so tests/models runs them.
const runElsewhere = 'docs/batching.md';

// Inside the package, an example can import it by name.
const directory = join(root, 'build/examples');
mkdirSync(directory, { recursive: true });

test('the README has an example', () => {
  assert.notEqual(examplesIn('README.md').length, 0);
});

for (const page of pages.filter((page) => page !== runElsewhere)) {
  for (const { line, code } of examplesIn(page)) {
    test(`the example at ${page}:${line} runs`, async () => {
      const file = join(directory, `${basename(page, '.md')}-${line}.js`);
      writeFileSync(file, code);
      const { stderr } = await promisify(execFile)(process.execPath, [file], { timeout: 60_000 });
      // A failed console.assert only prints.
      assert.doesNotMatch(stderr, /Assertion failed/);
    });
  }
}

test('every link to a file of the project leads to one', () => {
  const broken = pages.flatMap((page) => {
    const prose = readText(join(root, page)).replace(/```.*?```|`[^`\n]*`/gs, '');
    return Array.from(prose.matchAll(/\]\((?!\w+:)([^)#\s]+)/g), (match) => match[1])
      .filter((target) => !existsSync(join(root, dirname(page), target)))
      .map((target) => `${page}: ${target}`);
  });
  assert.deepEqual(broken, []);
});
