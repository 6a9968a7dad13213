// Saves, loads and writes at random against a few paths, which other racers are using too.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { full, lazyStack, scope, TensorDict } from 'tensordict-wasm';
import { load, save } from 'tensordict-wasm/io';
import { seededRandom } from '../support/random.js';

/** Strangers are put in the last, so the others can always be saved to. */
export const NAMES = ['run', 'run.safetensors', 'run.tdz', 'shared'];

/** Every element is `n`. The keys, the sizes and the count of members follow `shape`. */
export function makeVersion(shape, n) {
  const filled = (length) => full([length], n, { dtype: 'int32' });
  return scope(
    () =>
      new TensorDict({
        large: filled(shape % 4 === 0 ? 300_000 : 10),
        [`only${shape % 3}`]: { inner: filled(shape) },
        stack: lazyStack(Array.from({ length: 1 + (shape % 3) }, () => ({ x: filled(2) }))),
        note: String(shape),
      }),
  );
}

export async function assertWhole(path) {
  const found = await load(path);
  const expected = makeVersion(
    Number(found.get('note').toList()),
    found.get('large').toTypedArray()[0],
  );
  const isWhole = found.equals(expected);
  found.dispose();
  expected.dispose();
  assert.ok(isWhole, `${path} mixes two versions`);
}

async function saveWhileWriting(random, path) {
  const td = makeVersion(random.integer(1, 12), random.integer(0, 1e6));
  let isDone = false;
  const saving = save(td, path).finally(() => (isDone = true));
  saving.catch(() => undefined);
  for (let writes = random.integer(0, 20); writes > 0 && !isDone; writes--) {
    td.add_(1);
    await setImmediate();
  }
  td.dispose();
  await saving.catch((error) => {
    if (!path.endsWith('shared') || !error.message.includes('also holds')) throw error;
  });
}

/** Gives its name, or nothing if the folder was between two renames. */
function addStranger(folder, name) {
  try {
    fs.writeFileSync(join(folder, 'shared', name), name);
    return [name];
  } catch (error) {
    if (error.code === 'ENOENT') return [];
    throw error;
  }
}

/** Gives the names of the strangers that it added. */
export async function race(folder, seed, steps) {
  const random = seededRandom(seed);
  const strangers = [];
  for (let step = 0; step < steps; step++) {
    const path = join(folder, random.pick([...NAMES, 'run', 'run']));
    await (random.fraction() < 0.5 ? assertWhole(path) : saveWhileWriting(random, path));
    if (step > steps / 2 && random.fraction() < 0.1) {
      strangers.push(...addStranger(folder, `${seed}-${step}.memmap`));
    }
  }
  return strangers;
}
