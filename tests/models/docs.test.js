// Runs each example of docs/batching.md, and compares what it prints with its comments.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import {
  copyFileSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { FILES } from './workloads.js';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const cwd = mkdtempSync(join(tmpdir(), 'batching-docs-'));
after(() => rmSync(cwd, { recursive: true }));
symlinkSync(here('node_modules'), join(cwd, 'node_modules'), 'junction');
copyFileSync(here(FILES.attention), join(cwd, 'encoder.onnx'));
for (const file of [FILES.tokenizer, FILES.vad, FILES.ocr]) {
  copyFileSync(here(file), join(cwd, basename(file)));
}

const page = readFileSync(here('../../docs/batching.md'), 'utf8');
const examples = [...page.matchAll(/^```js\r?\n(.*?)^```/gms)];
assert.ok(examples.length >= 4);

for (const { 1: code, index } of examples) {
  const heading = page
    .slice(0, index)
    .match(/(?<=^#+ ).*/gm)
    .at(-1);
  test(heading, () => {
    const lines = code.trimEnd().split('\n').length;
    assert.ok(lines < 20, `it has ${lines} lines`);
    const expected = [...code.matchAll(/^console\.log.* \/\/ (.*)/gm)].map((match) => match[1]);
    writeFileSync(join(cwd, 'example.mjs'), code);
    const printed = execFileSync(process.execPath, ['example.mjs'], { cwd, encoding: 'utf8' });
    assert.deepEqual(printed.trimEnd().split('\n'), expected);
  });
}
