// The committed module is the one that the sources give, and it needs nothing from its host.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { readText } from '../../scripts/lib/project.js';
import { currentStamp, stampPath, wasmPath } from '../../scripts/lib/stamp.js';

test('the wasm module was built from the current sources and flags', () => {
  const advice = 'bindings/tensordict.wasm is stale: run `npm run build:wasm`';
  assert.equal(readText(stampPath), currentStamp(), advice);
});

test('the wasm module has no imports', () => {
  const module = new WebAssembly.Module(readFileSync(wasmPath));
  assert.deepEqual(WebAssembly.Module.imports(module), []);
});
