// The cache that holds the Python environment and the exported models.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';

const CACHE_MODULE = new URL('../../scripts/lib/cache.js', import.meta.url);

/**
 * An empty cache. Each `ask` is a process of its own, which logs that it makes the folder and then
 * runs `rest`.
 */
function emptyCache(context) {
  const home = mkdtempSync(join(tmpdir(), 'tensordict-cache-'));
  context.after(() => rmSync(home, { recursive: true }));
  async function ask(recipe, rest = '') {
    const program = `
      import fs from 'node:fs';
      import { cachedFolder } from ${JSON.stringify(CACHE_MODULE)};
      console.log(cachedFolder('sample', '${recipe}', (folder) => {
        fs.appendFileSync('log', '${recipe}');
        fs.mkdirSync(folder);
        ${rest}
      }));`;
    const options = { cwd: home, env: { ...process.env, HOME: home, USERPROFILE: home } };
    const args = ['--input-type=module', '--eval', program];
    return (await promisify(execFile)(process.execPath, args, options)).stdout.trim();
  }
  return { ask, recipesMade: () => readFileSync(join(home, 'log'), 'utf8') };
}

test('a folder is made once for each recipe, however many processes ask at once', async (context) => {
  const { ask, recipesMade } = emptyCache(context);
  const slowly = 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 300);';
  const folders = await Promise.all([ask('a', slowly), ask('a', slowly), ask('a', slowly)]);
  assert.equal(new Set(folders).size, 1);
  assert.notEqual(await ask('b'), folders[0]);
  assert.equal(recipesMade(), 'ab');
});

for (const [how, ending] of [
  ['throws', 'throw new Error("no space left");'],
  ['is killed', 'process.kill(process.pid, "SIGKILL");'],
]) {
  test(`a folder is made afresh when its first maker ${how}`, async (context) => {
    const { ask, recipesMade } = emptyCache(context);
    await assert.rejects(ask('a', `fs.writeFileSync(folder + '/half', ''); ${ending}`));
    assert.deepEqual(readdirSync(await ask('a')), ['.recipe']);
    assert.equal(recipesMade(), 'aa');
  });
}
