// The generated files are what the table gives, and the module exports what the table lists.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { generatedFiles } from '../../scripts/abi/files.js';
import { readTable } from '../../scripts/abi/table.js';
import { readText, root } from '../../scripts/lib/project.js';
import { wasmPath } from '../../scripts/lib/stamp.js';

for (const [path, text] of Object.entries(await generatedFiles())) {
  test(`${path} is fresh`, () => {
    assert.ok(readText(join(root, path)) === text, `${path} is stale: run \`npm run generate\``);
  });
}

test('the module exports every call of the table', async () => {
  const exported = WebAssembly.Module.exports(new WebAssembly.Module(readFileSync(wasmPath)));
  const names = exported.map(({ name }) => name);
  const table = await readTable();
  assert.deepEqual(
    Object.keys(table.CALLS).filter((name) => !names.includes(name)),
    [],
  );
});
