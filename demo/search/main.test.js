// The example, run as a user runs it. tests/models compares its vectors with Transformers.js's.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { TensorDict } from 'tensordict-wasm';
import { toBytes } from 'tensordict-wasm/io';
import { readText } from '../../scripts/lib/project.js';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const cwd = mkdtempSync(join(tmpdir(), 'search-'));
after(() => rmSync(cwd, { recursive: true }));

function run(args, input = '') {
  return spawnSync(process.execPath, [here('main.js'), ...args], { encoding: 'utf8', cwd, input });
}

function runOn(contents, args, input) {
  writeFileSync(join(cwd, 'texts.txt'), contents);
  return run(['--file', 'texts.txt', ...args], input);
}

test('with no arguments it searches the sample, and prints what the guide shows', () => {
  const { status, stdout, stderr } = run([]);
  assert.equal(status, 0, stderr);
  const [, shown] = readText(here('../../docs/search.md')).match(/```text\n(.*?)```/s);
  const withoutScores = (text) => text.replace(/\d\.\d{3}/g, '');
  assert.ok(withoutScores(stdout).startsWith(withoutScores(shown)), stdout);
});

test('a file from Windows gives the same answers, to a typed query too', () => {
  const lines = ['The café serves soup.', 'Dogs bark.', 'word '.repeat(3000)];
  const clean = runOn(lines.join('\n'), ['--top', '9', 'Dogs', 'bark.']);
  assert.match(clean.stdout, /index: 3\n\nDogs bark\.\n +1\.000 {2}Dogs bark\.\n.+\n.+\n$/);
  assert.match(clean.stdout, / (word ){20}…\n/);
  const windows = runOn(
    `\uFEFF${lines.join('\r\n \r\n')}\r\n`,
    ['--top', '9'],
    '\r\nDogs bark.\r\n',
  );
  assert.equal(windows.stdout, clean.stdout);
});

test('a saved index gives the same answers, and embeds only the texts that it lacks', () => {
  const args = ['--index', 'saved.safetensors', '--top', '9', 'pets'];
  const first = runOn('The café serves soup.\nDogs bark.', args);
  assert.match(first.stdout, /index: 2\n\npets\n.+Dogs bark\.\n.+café/);
  const reloaded = run(args);
  assert.deepEqual([reloaded.stdout, reloaded.stderr], [first.stdout, '']);
  const grown = runOn('Dogs bark.\nCats purr.', args);
  assert.equal(grown.stderr, 'Texts added to saved.safetensors: 1\n');
  assert.match(run(args).stdout, /index: 3\n.*Cats purr/s);
});

test('a search can be held to some texts, and texts can be taken out of a saved index', () => {
  const args = ['--index', 'pets.safetensors', '--top', '9', 'pets'];
  writeFileSync(join(cwd, 'some.txt'), 'Cats purr.\r\nNot in the index.\r\n');
  const held = runOn('Dogs bark.\nCats purr.\nSoup is hot.', ['--among', 'some.txt', ...args]);
  assert.match(held.stdout, /index: 3\n\npets\n.+Cats purr\.\n$/);
  const removing = run(['--remove', 'some.txt', ...args]);
  assert.equal(removing.stderr, 'Texts removed from pets.safetensors: 1\n');
  assert.match(run(args).stdout, /index: 2\n\npets\n.+Dogs bark\.\n.+Soup is hot\.\n$/);
});

test('a file that is not an index is refused, and is not saved over', async () => {
  const other = await toBytes(
    new TensorDict({ text: ['a'], vector: [[1, 2]] }, { batchSize: [1] }),
  );
  for (const [contents, message] of [
    [other, /not a search index/],
    [other.subarray(0, -1), /cut short/],
  ]) {
    writeFileSync(join(cwd, 'other.safetensors'), contents);
    assert.match(runOn('Dogs bark.', ['--index', 'other.safetensors', 'pets']).stderr, message);
    assert.deepEqual(readFileSync(join(cwd, 'other.safetensors')), Buffer.from(contents));
  }
});

test('bad input gets one line that names the cause', () => {
  for (const [{ status, stderr }, message] of [
    [run(['--file', 'missing.txt']), /cannot read missing\.txt/],
    [run(['--index', 'missing.safetensors']), /no index missing\.safetensors yet/],
    [run(['--top', '0']), /--top takes a whole number/],
    [run(['--best']), /Unknown option '--best'/],
    [runOn(' \r\n', ['query']), /texts\.txt has no text/],
    [runOn(Buffer.from('café!', 'latin1'), ['query']), /cannot read texts\.txt.*utf-8/],
  ]) {
    assert.equal(status, 1);
    assert.match(stderr, message);
    assert.match(stderr, /^search: .*\n$/);
  }
});
