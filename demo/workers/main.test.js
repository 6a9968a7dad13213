// The example, run as a user runs it. tests/models compares its vectors with those of a plain loop.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { ensureModel } from 'demo-shared/models';
import { startEmbedder } from './embedder.js';

const folder = await mkdtemp(join(tmpdir(), 'workers-'));
after(() => rm(folder, { recursive: true }));

const main = fileURLToPath(new URL('main.js', import.meta.url));
const run = (...args) => promisify(execFile)(process.execPath, [main, ...args], { cwd: folder });

test('it saves a unit vector for each line, in order, and ends', async () => {
  const texts = ['Dogs bark.', 'word '.repeat(600).trim(), 'The café serves soup.'];
  await writeFile(join(folder, 'texts.txt'), `\uFEFF${texts.join('\r\n\r\n')}`);
  const { stdout } = await run('--file', 'texts.txt', '--out', 'out.jsonl', '--workers', '2');
  assert.match(stdout, /^Texts: 3, batches: [23], workers: 2, time: [\d.]+ s\n$/);
  const lines = (await readFile(join(folder, 'out.jsonl'), 'utf8')).trim().split('\n');
  const rows = lines.map((line) => JSON.parse(line));
  assert.deepEqual(
    rows.map(({ text, vector }) => [text, vector.length, Math.hypot(...vector).toFixed(4)]),
    texts.map((text) => [text, 384, '1.0000']),
  );
});

test('bad input gets one line that names the cause, and no file is replaced', async () => {
  await writeFile(join(folder, 'kept.txt'), 'kept');
  for (const [args, stderr] of [
    [['--workers', '0'], /^workers: --workers takes a whole number.*\n$/],
    [['--file', 'missing.txt'], /^workers: cannot read missing\.txt.*\n$/],
    [['--out', 'kept.txt'], /^workers: .*already exists.*kept\.txt.*\n$/],
  ]) {
    await assert.rejects(run(...args), { code: 1, stderr });
  }
  assert.equal(await readFile(join(folder, 'kept.txt'), 'utf8'), 'kept');
});

test("a damaged model rejects the texts with the runtime's own error", async (context) => {
  const damaged = join(folder, 'damaged');
  await mkdir(join(damaged, 'onnx'), { recursive: true });
  await writeFile(join(damaged, 'onnx/model.onnx'), 'not a model');
  const tokenizer = await readFile(join(await ensureModel(), 'tokenizer.json'));
  await writeFile(join(damaged, 'tokenizer.json'), tokenizer);
  const { batcher, close } = await startEmbedder(damaged, 2);
  context.after(close);
  await assert.rejects(batcher.map(['one', 'two', 'three']), /protobuf parsing failed/);
});
