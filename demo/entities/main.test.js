// The example, run as a user runs it. tests/models compares its labels with Python's.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { exportedModel } from '../../scripts/lib/exported-models.js';

const model = exportedModel('bert-base-NER');
const cwd = await mkdtemp(join(tmpdir(), 'entities-'));
after(() => rm(cwd, { recursive: true }));

const main = fileURLToPath(new URL('main.js', import.meta.url));
const run = (...args) => promisify(execFile)(process.execPath, [main, ...args], { cwd });

test('it finds the names of its sample', async () => {
  const { stdout } = await run(model);
  const names = ['  PER  Marie Curie', '  LOC  Warsaw', '  ORG  University of Paris'];
  assert.deepEqual(stdout.trimEnd().split('\n').slice(1), names);
});

test('it reads each file to its end, whatever its line endings', async () => {
  const long = `\uFEFF${'It rained all day.\r\n'.repeat(120)}Then Maria flew to Lisbon.`;
  await writeFile(join(cwd, 'long.txt'), long);
  await writeFile(join(cwd, 'empty.txt'), '');
  const { stdout } = await run(model, 'long.txt', 'empty.txt');
  assert.equal(stdout, 'long.txt\n  PER  Maria\n  LOC  Lisbon\nempty.txt\n');
});

test('it says what is wrong with its arguments', async () => {
  await assert.rejects(run(), { code: 2, stderr: /optimum-cli export/ });
  await assert.rejects(run(model, 'none.txt'), { code: 1, stderr: /cannot read none.txt/ });
  await assert.rejects(run('nowhere'), { code: 1, stderr: /nowhere.tokenizer.json/ });
});
