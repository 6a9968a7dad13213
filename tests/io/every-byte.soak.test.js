// Files that are cut or changed at each of their bytes, under a cap as in bad-files.test.js.
import assert from 'node:assert/strict';
import { memory } from 'tensordict-wasm';
import { failsWith, test } from '../support/index.js';
import { assertRefused, read } from './refusals.js';
import { loaded } from './support.js';

memory.configure({ maxBytes: 16 * 2 ** 20 });

for (const path of [
  'stored/version-1.safetensors',
  'python/version-1.npy',
  'python/version-3.npy',
  'python/strings.npy',
  'python/small-deflated.npz',
  'python/zip64.npz',
]) {
  test(`${path} is refused when it is cut at any byte`, async () => {
    const bytes = read(path);
    for (let length = 0; length < bytes.length; length++) {
      await assertRefused(bytes.subarray(0, length), 'FORMAT', /cut short|is empty/);
    }
  });
}

for (const path of ['python/small-deflated.npz', 'python/zip64.npz', 'python/deflated.tdz']) {
  test(`no changed byte of ${path} is misread`, async () => {
    const bytes = read(path);
    const sound = await loaded(bytes);
    for (const at of bytes.keys()) {
      await loaded(bytes.with(at, bytes[at] ^ 3)).then(
        (found) => assert.deepEqual(found, sound, `byte ${at}`),
        failsWith(['FORMAT', 'LIMIT']),
      );
    }
  });
}
