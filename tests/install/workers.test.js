// `tensordict-wasm/worker` from the packed tarball: in a Vite build, served with no special headers.
import assert from 'node:assert/strict';
import { copyFileSync, cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import * as vite from 'vite';
import { root } from '../../scripts/lib/project.js';
import { chromium, firefox, staticFiles, visit } from './support/browser.js';
import { fixture, install, newDirectory, output, pack, typeCheck } from './support/consumer.js';

const project = install(pack());
const app = join(project, 'workers');
cpSync(fixture('workers-app'), app, { recursive: true });
symlinkSync(fixture('node_modules/onnxruntime-web'), join(project, 'node_modules/onnxruntime-web'));

const site = newDirectory('site');
const warnings = [];
await vite.build({
  root: app,
  logLevel: 'warn',
  customLogger: { ...vite.createLogger('error'), warn: (message) => warnings.push(message) },
  build: { outDir: site, emptyOutDir: true, chunkSizeWarningLimit: Infinity },
});
copyFileSync(join(root, 'tests/models/fixtures/attention.onnx'), join(site, 'attention.onnx'));

const FAULTS = {
  'run throws': /^TensorDictError SHAPE: reshape/,
  'uncaught error': /^TensorDictError DISPOSED: .*lost/,
  'throws at once': /^TensorDictError DISPOSED: .*no start/,
  'throws after an await': /^TensorDictError DISPOSED: .*no model/,
  'missing model': /missing\.onnx/,
  'missing script': /^TensorDictError DISPOSED: .*did not load/,
};

// Other warnings come and go with the load on the machine.
test('Vite finds no import that a browser lacks', () => {
  assert.doesNotMatch(warnings.join('\n'), /externalized|node:|dynamic import/i);
});

for (const browser of [chromium, firefox]) {
  test(`${browser.name}: two workers run a model, and a fault costs one batch`, async () => {
    const { faults, closed, ...rest } = await visit(browser, staticFiles(site), '/index.html');
    assert.deepEqual(rest, {
      isIsolated: false,
      twoModels: {
        workersUsed: 2,
        lengths: Array.from({ length: 60 }, (_, i) => 1 + (i % 9)),
        agree: true,
      },
      besideSilent: 10,
      abortReason: 'AbortError',
    });
    assert.match(closed, /^TensorDictError DISPOSED: .*closed/);
    for (const [name, cause] of Object.entries(FAULTS)) {
      assert.match(faults[name].failure, cause, name);
      assert.equal(faults[name].rest, 10, name);
    }
  });
}

test('it works through require in Node, and the process then ends', () => {
  assert.equal(output(app, 'node', 'required.cjs'), '2,4 6\n');
});

test("its types fit a browser's workers and Node's", () => {
  const strictest = { exactOptionalPropertyTypes: true, noUncheckedIndexedAccess: true };
  typeCheck(project, ['workers/browser-types.ts'], { ...strictest, declaration: true });
  typeCheck(project, ['workers/node-types.ts'], {
    lib: ['es2022'],
    types: ['node'],
    typeRoots: [fixture('node_modules/@types')],
  });
});
