// The example, run as a user runs it.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { readTexts, SAMPLE } from 'demo-shared/texts';
import { readText } from '../../scripts/lib/project.js';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const runOn = (input, ...args) =>
  spawnSync(process.execPath, [here('main.js'), ...args], { encoding: 'utf8', input });
const run = (...args) => runOn('', ...args);

test('it answers its sample questions as the guide shows', () => {
  const { status, stdout, stderr } = run('--tokens', '12');
  assert.equal(status, 0, stderr);
  const [, shown] = readText(here('../../docs/generation.md')).match(/```text\n(.*?)```/s);
  assert.ok(stdout.startsWith(shown), stdout);
  assert.match(stdout, /…\n\n\d+ tokens in 11 steps\n$/);
});

test('a question that is too long is refused, and the others are answered', () => {
  const { status, stdout, stderr } = run('a '.repeat(9000), 'What is the capital of France?');
  assert.equal(status, 1);
  assert.match(stderr, /past contextLength, 8192/);
  assert.match(stdout, /is Paris/);
});

test('a conversation remembers its turns, reads each once, and outlives one that is too long', () => {
  const lines = ['My name is Ada. Say hello.', '', 'a '.repeat(9000), 'What is my name?'];
  const { status, stdout, stderr } = runOn(lines.join('\r\n'), '--chat', '--tokens', '16');
  assert.equal(status, 0, stderr);
  assert.match(stderr, /past contextLength/);
  const [, second] = stdout.split('\n\n');
  assert.match(second, /name is Ada.*\n\(read 16 of the prompt's 55 tokens\)$/);
});

const answersIn = (stdout) => stdout.match(/^[^>\d\n].*$/gm).map((line) => JSON.parse(line));

test('20 answers of 20 fit the schema, while they share their steps', () => {
  const questions = readTexts(SAMPLE).slice(0, 20);
  const options = ['--schema', here('city.json'), '--temperature', '0.7', '--batch', '20'];
  const { status, stdout, stderr } = run(...options, ...questions);
  assert.equal(status, 0, stderr);
  const answers = answersIn(stdout);
  assert.equal(answers.length, 20);
  for (const { city, country, isCapital, ...others } of answers) {
    assert.ok([city, country].every((name) => typeof name === 'string' && [...name].length <= 30));
    assert.deepEqual([typeof isCapital, others], ['boolean', {}]);
  }
  const [, tokens, steps] = stdout.match(/(\d+) tokens in (\d+) steps/);
  assert.ok(tokens > 3 * steps);
});

test('an answer is closed in time where its schema has no bounds', (t) => {
  const folder = mkdtempSync(join(tmpdir(), 'schema-'));
  t.after(() => rmSync(folder, { recursive: true }));
  const properties = { story: { type: 'string' }, pages: { type: 'integer' } };
  const schema = { type: 'object', properties, required: ['story', 'pages'] };
  writeFileSync(join(folder, 'schema.json'), JSON.stringify(schema));
  const options = ['--schema', join(folder, 'schema.json'), '--tokens', '30'];
  const { status, stdout, stderr } = run(...options, 'Tell a very long story.');
  assert.equal(status, 0, stderr);
  const [{ story, pages }] = answersIn(stdout);
  assert.ok(typeof story === 'string' && Number.isInteger(pages));
});

test('a bad option gets one line that names it', () => {
  for (const [args, message] of [
    [['--tokens', 'many'], /^--tokens takes a number.*\n$/],
    [['--schema', 'none.json'], /^cannot read a schema from none.json.*\n$/],
    [['--fast'], /^Unknown option '--fast'.*\n$/],
  ]) {
    const { status, stderr } = run(...args);
    assert.equal(status, 1);
    assert.match(stderr, message);
  }
});
