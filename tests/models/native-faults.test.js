// What onnxruntime-node needs besides ONNX Runtime Web. Each case has a process of its own.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import * as ort from 'onnxruntime-web';
import { condaEnvironment, findInEnvironment } from '../../scripts/lib/conda.js';
import { eachAlone } from '../generate/reference.js';
import { path as minilm } from './minilm.js';

const newestNode = process.env.NEWEST_NODE ?? findInEnvironment(condaEnvironment('node'), 'node');

ort.env.wasm.numThreads = 1;

function outputOf(node, script, ...args) {
  const path = fileURLToPath(new URL(script, import.meta.url));
  return execFileSync(node, [path, ...args], { encoding: 'utf8' }).trim();
}

for (const moment of ['opening', 'computing']) {
  test(`a worker that is closed while ${moment} rejects at once, and the process lives`, () => {
    const printed = outputOf(process.execPath, 'close-native-worker.js', minilm, moment);
    assert.equal(printed, 'DISPOSED\nclosed');
  });
}

for (const [name, node] of Object.entries({ this: process.execPath, 'the newest': newestNode })) {
  test(`float16 inputs and constants are fed in ${name} Node`, () => {
    assert.equal(outputOf(node, 'feed-float16.js'), '[[2,3],[4.5],[[1.5]]]');
  });

  test(`a decoder's float16 cache is fed in ${name} Node`, async () => {
    const prompts = [[7], [1, 2, 3, 4, 5, 6], [1, 2, 3, 4, 9]];
    const jobs = prompts.map((prompt, at) => ({ prompt, options: { maxNewTokens: 4 + 3 * at } }));
    const model = readFileSync(new URL('fixtures/decoders/float16.onnx', import.meta.url));
    const alone = await eachAlone(ort, await ort.InferenceSession.create(model), jobs);
    assert.deepEqual(JSON.parse(outputOf(node, 'generate-float16.js', JSON.stringify(jobs))), {
      answers: alone.map(({ tokens }) => tokens),
      batched: true,
      reusedTokens: 4,
    });
  });
}
