// The Node example behind `npm start`, run as a user runs it.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';

const script = fileURLToPath(new URL('../../demo/node/pad-lines.js', import.meta.url));
const folder = mkdtempSync(join(tmpdir(), 'pad-lines-'));
after(() => rmSync(folder, { recursive: true }));

function run(...args) {
  return spawnSync(process.execPath, [script, ...args], { encoding: 'utf8', cwd: folder });
}

function runOn(contents) {
  writeFileSync(join(folder, 'lines.txt'), contents);
  return run('lines.txt');
}

const CLEAN = 'pad\ncafé 🙂\nx\n';

test('prints the shapes and masks of the lines as UTF-8 bytes', () => {
  const { status, stdout } = runOn(CLEAN);
  assert.equal(status, 0);
  assert.match(stdout, /bytes uint8 \[3, 10\], mask bool \[3, 10\]/);
  assert.match(stdout, /\[0, 0, 0, 54\]\) +bytes uint8 \[3, 64\], mask bool \[3, 64\]/);
  assert.match(stdout, /^ {2}1{3}\.+ +3 {2}pad\n {2}1{10}\.+ +10 {2}café 🙂\n {2}1\.+ +1 {2}x$/mu);
});

test('pads the README when no file is given', () => {
  const readme = readFileSync(new URL('../../README.md', import.meta.url));
  const { status, stdout } = run();
  assert.equal(status, 0);
  assert.equal(stdout, runOn(readme).stdout);
});

test('measures one batch in place, and both batches out of place', () => {
  const { stdout } = runOn(`${'x'.repeat(960)}\n`.repeat(4096));
  assert.match(stdout, /peak tensor storage +8\.0 MiB +15\.5 MiB/);
  const [, inPlace, outOfPlace] = stdout.match(/linear memory +([\d.]+) MiB +([\d.]+) MiB/);
  assert.ok(inPlace < 9 && outOfPlace >= 15.5, stdout);
});

test('control characters do not reach the terminal', () => {
  assert.match(runOn('a\x1b[2Jb\n').stdout, / 6 {2}a \[2Jb$/m);
});

for (const [form, contents] of Object.entries({
  CRLF: CLEAN.replaceAll('\n', '\r\n'),
  CR: CLEAN.replaceAll('\n', '\r'),
  'a byte order mark': `\ufeff${CLEAN}`,
  'no last newline': CLEAN.trimEnd(),
  'blank lines': `\n${CLEAN.replaceAll('\n', '\n \n')}`,
})) {
  test(`text with ${form} gives the same result as clean text`, () => {
    const { status, stdout } = runOn(contents);
    assert.equal(status, 0);
    assert.equal(stdout, runOn(CLEAN).stdout);
  });
}

for (const [fault, attempt, message] of [
  ['a missing file', () => run('absent.txt'), /absent\.txt.*no such file/],
  ['a folder', () => run('.'), /not a regular file/],
  ['two files', () => run('a', 'b'), /expected one text file, got 2/],
  ['an empty file', () => runOn(''), /lines\.txt is empty/],
  ['only blank lines', () => runOn('\ufeff\r\n \n'), /lines\.txt is empty/],
  ['UTF-16', () => runOn(Buffer.from(`\ufeff${CLEAN}`, 'utf16le')), /not valid.*utf-8/],
  ['a huge file', () => runOn(Buffer.alloc(17 * 2 ** 20, 'x')), /too large \(17\.0 MiB.*16\.0 MiB/],
  ['a huge batch', () => runOn('x\n'.repeat(999) + 'x'.repeat(1e5)), /too large: 1000 lines/],
]) {
  test(`${fault} is refused in one line`, () => {
    const { status, stdout, stderr } = attempt();
    assert.deepEqual({ status, stdout }, { status: 1, stdout: '' });
    assert.match(stderr, /^pad-lines: .*\n$/);
    assert.match(stderr, message);
  });
}
