// Runs the examples in doc comments that import an inference runtime. `npm test` runs the others.
import assert from 'node:assert/strict';
import { copyFileSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { root } from '../../scripts/lib/project.js';
import { commentExamples } from '../docs/doc-comments.js';
import { assertPrintsItsComments, needsOtherPackages, runAsModule } from '../docs/examples.js';
import { ensureModel } from '../../demo/generate/model.js';

const cwd = mkdtempSync(join(tmpdir(), 'comment-examples-'));
after(() => rmSync(cwd, { recursive: true }));
symlinkSync(join(root, 'tests/models/node_modules'), join(cwd, 'node_modules'), 'junction');
symlinkSync(await ensureModel(), join(cwd, 'SmolLM2'), 'junction');
copyFileSync(join(root, 'tests/models/fixtures/doubling.onnx'), join(cwd, 'doubling.onnx'));
copyFileSync(join(root, 'tests/models/fixtures/decoders/usual.onnx'), join(cwd, 'decoder.onnx'));

const examples = commentExamples.filter(needsOtherPackages);
assert.notEqual(examples.length, 0);
for (const { file, line, code } of examples) {
  test(`the example at ${file}:${line} runs`, () =>
    assertPrintsItsComments(code, runAsModule(code, cwd)));
}
