// Runs each example that needs a runtime, and compares what it prints with its comments.
import assert from 'node:assert/strict';
import { copyFileSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { exportedModel } from '../../scripts/lib/exported-models.js';
import {
  assertPrintsItsComments,
  examplesIn,
  needsOtherPackages,
  pages,
  runAsModule,
} from '../docs/examples.js';
import { FILES } from './workloads.js';
import { ensureModel as ensureMiniLM } from 'demo-shared/models';
import { ensureModel } from '../../demo/generate/model.js';
import { ensureWhisper } from '../../demo/transcribe/model.js';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const cwd = mkdtempSync(join(tmpdir(), 'batching-docs-'));
after(() => rmSync(cwd, { recursive: true }));
symlinkSync(here('node_modules'), join(cwd, 'node_modules'), 'junction');
copyFileSync(here(FILES.attention), join(cwd, 'encoder.onnx'));
for (const file of [FILES.tokenizer, FILES.vad]) {
  copyFileSync(here(file), join(cwd, basename(file)));
}

symlinkSync(await ensureModel(), join(cwd, 'SmolLM2'), 'junction');
for (const name of ['t5-small', 'bert-base-NER', 'ms-marco-MiniLM-L6-v2']) {
  symlinkSync(exportedModel(name), join(cwd, name), 'junction');
}
symlinkSync(await ensureWhisper(), join(cwd, 'whisper-tiny'), 'junction');
copyFileSync(here('../../demo/transcribe/sample.mp3'), join(cwd, 'sample.mp3'));

symlinkSync(await ensureMiniLM(), join(cwd, 'all-MiniLM-L6-v2'), 'junction');

const examples = pages.flatMap((page) =>
  examplesIn(page)
    .filter(needsOtherPackages)
    .map((example) => ({ page, ...example })),
);
assert.notEqual(examples.length, 0);

for (const { page, line, code } of examples) {
  test(`the example at ${page}:${line} runs`, () => {
    assertPrintsItsComments(code, runAsModule(code, cwd));
  });
}
