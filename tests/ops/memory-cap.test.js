// In-place ops under a cap on linear memory. Each test starts from an empty arena.
import assert from 'node:assert/strict';
import { lazyStack, memory, scope, tensor, zeros } from 'tensordict-wasm';
import { bytesOf, failsWith, snapshot, test } from '../support/index.js';
import { assertContents, assertRefused, dict, IN_PLACE_CALLS } from './small.js';

const MIB = 1 << 20;
const inplace = true;

function cappedTest(name, maxBytes, body) {
  test(name, () => {
    memory.release();
    memory.configure({ maxBytes });
    try {
      scope(body);
      assert.ok(memory.stats().linearBytes <= maxBytes);
    } finally {
      memory.configure({ maxBytes: Infinity });
    }
  });
}

const counting = (length, start) => new Int32Array(length).map((_, at) => start + at);

/** A [4, 1024] batch of 16 MiB, in `count` equal leaves, calling `between` after each. */
function sixteenMib(count, between = () => {}) {
  const td = dict({}, [4, 1024]);
  for (let leaf = 0; leaf < count; leaf++) {
    td.set(
      `k${leaf}`,
      tensor(counting((4 * MIB) / count, leaf), { shape: [4, 1024, 1024 / count] }),
    );
    between();
  }
  return td;
}

function assertPaddedTo28Mib(td) {
  assert.deepEqual([td.batchSize, td.byteLength], [[4, 1792], 28 * MIB]);
  td.keys().forEach((key, leaf, keys) => {
    const actual = td.get(key).toTypedArray();
    const expected = new Int32Array(actual.length).fill(-1);
    const length = MIB / keys.length;
    for (let row = 0; row < 4; row++) {
      expected.set(counting(length, leaf + row * length), (row * actual.length) / 4);
    }
    assert.ok(bytesOf(actual).equals(bytesOf(expected)), `${key} differs`);
  });
}

for (const count of [1, 4, 16]) {
  cappedTest(`under 32 MiB, ${count} leaves pad from 16 to 28 MiB only in place`, 32 * MIB, () => {
    const td = sixteenMib(count);
    assert.throws(() => td.pad([0, 0, 0, 768]), failsWith('OUT_OF_MEMORY', 'pad'));
    assertPaddedTo28Mib(td.pad([0, 0, 0, 768], { inplace, value: -1 }));
  });
}

cappedTest('free holes between the leaves are not out of memory', 32 * MIB, () => {
  const holes = [];
  const kept = [];
  const td = sixteenMib(16, () => {
    holes.push(zeros([0.875 * MIB], { dtype: 'uint8' }));
    kept.push(tensor([kept.length]));
  });
  for (const hole of holes) hole.dispose();
  assertPaddedTo28Mib(td.pad([0, 0, 0, 768], { inplace, value: -1 }));
  kept.forEach((neighbour, at) => assert.equal(neighbour.item(), at));
});

/** Takes the free memory under the cap, but for less than `grain` bytes. */
function fillUp(grain) {
  const ballast = [];
  for (let bytes = 4 * MIB; bytes >= grain;) {
    try {
      ballast.push(zeros([bytes], { dtype: 'uint8' }));
    } catch (error) {
      failsWith('OUT_OF_MEMORY')(error);
      bytes /= 2;
    }
  }
  return ballast;
}

/** Transposed and shared with its base, so that every op must allocate; the large leaf is last. */
function sharedTree() {
  const leaf = (width) => tensor(counting(6 * width, 1), { shape: [width, 2, 3] }).transpose(0, 2);
  return dict({ small: leaf(1), inner: { large: leaf(1 << 15) } }, [3, 2]);
}

const CONTAINERS = { dict: sharedTree, 'lazy stack': () => lazyStack(sharedTree().unbind(1), 1) };

for (const [name, call] of Object.entries(IN_PLACE_CALLS)) {
  if (name === 'unflatten') continue;
  for (const [container, make] of Object.entries(CONTAINERS)) {
    cappedTest(`${name} on a ${container} without the memory changes nothing`, 8 * MIB, () => {
      const td = make();
      const expected = scope(() => snapshot(call(td, {})));
      const ballast = fillUp(1 << 16);
      assertRefused(td, () => call(td, { inplace }), 'OUT_OF_MEMORY', name);
      for (const block of ballast) block.dispose();
      assertContents(call(td, { inplace }), expected);
    });
  }
}

const NO_SPARE_LEAF = {
  roll: (td, options) => td.roll([1, 5], [0, 1], options),
  'a narrowing to': (td, options) => td.to('int16', options),
  'a crop': (td, options) => td.pad([0, -1, -3, -2], options),
  'a reflection that crops and grows': (td, options) =>
    td.pad([0, -1, 3, 2], { mode: 'reflect', ...options }),
  reshape: (td, options) => td.reshape([-1], options),
  unflatten: (td, options) => td.unflatten(1, [8, -1], options),
  contiguous: (td, options) => td.contiguous(options),
};

for (const [name, call] of Object.entries(NO_SPARE_LEAF)) {
  cappedTest(`${name} in place needs no room for a second leaf`, 8 * MIB, () => {
    const td = dict({ a: tensor(counting(MIB / 2, 0), { shape: [8, 1024, 64] }) }, [8, 1024]);
    const expected = scope(() => snapshot(call(td, {})));
    fillUp(1 << 17);
    assertContents(call(td, { inplace }), expected);
  });
}
