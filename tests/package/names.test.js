// The main entry is minified, and what users see of it must come through that.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';

for (const file of ['index.js', 'index.node.js']) {
  const url = new URL(`../../dist/${file}`, import.meta.url);

  test(`the classes of ${file} keep their names`, async () => {
    const library = await import(url);
    const names = ['Tensor', 'TensorDict', 'LazyStackedTensorDict', 'NonTensor', 'TensorDictError'];
    for (const name of names) assert.equal(library[name].name, name);
  });

  test(`an uncaught error from ${file} prints its message, not the bundle`, () => {
    const program = `import { zeros } from '${url}'; zeros([2]).pad([-5, 0]);`;
    const { stderr } = spawnSync(process.execPath, ['--input-type=module', '-e', program]);
    assert.match(String(stderr), /TensorDictError: pad/);
    assert.ok(stderr.length < 5000, `${stderr.length} bytes`);
  });
}
