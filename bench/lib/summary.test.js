import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { toMarkdown } from './report.js';
import { summarise } from './summary.js';

const read = (/** @type {string} */ name) =>
  readFileSync(new URL(`../${name}`, import.meta.url), 'utf8');

test('the summary quotes a headline, and lists each missed target with its figures', () => {
  const table = toMarkdown([
    {
      columns: ['case', 'job', 'ours', 'over fs', 'target'],
      rows: [
        { cells: ['safetensors', 'load', '2 ms', '0.75×', '≤ 1.3×'], met: true },
        { cells: ['safetensors', 'save', '4 ms', '1.50×', '≤ 1.3×'], met: false },
        { cells: ['npz', 'load', '8 ms', '3.00×', ''] },
      ],
    },
  ]);
  const page = `## Some files\n\n<!-- bench:files -->\n\n${table}\n\n<!-- /bench:files -->\n`;
  const summary = summarise(page).replace(/ +/g, ' ');
  assert.match(summary, /safetensors \| \*\*0\.75×\*\* /);
  assert.match(summary, /1 of 2 targets/);
  const missed = '| [files](tables.md#some-files) | safetensors, save | over fs 1.50× | ≤ 1.3× |';
  assert.ok(summary.endsWith(missed), summary);
});

test('the committed summary is that of the committed tables', () => {
  assert.ok(read('README.md').includes(summarise(read('tables.md'))));
});

test('every section has its place among the tables', () => {
  const sections = [...read('run.js').matchAll(/^ {2}'?([\w-]+)'?: \{\s+module:/gm)];
  assert.ok(sections.length > 0);
  for (const [, name] of sections)
    assert.ok(read('tables.md').includes(`<!-- /bench:${name} -->`), name);
});
