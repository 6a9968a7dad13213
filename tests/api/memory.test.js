// `memory` and `init`.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { init, memory, scope, tensor, TensorDictError, zeros } from 'tensordict-wasm';
import { test } from '../support/index.js';
import {
  assertDisposed,
  dict,
  freshArena,
  inplace,
  linearBytes,
  MIB,
  PAGE,
  refuses,
} from './support.js';

const bytes = (count) => zeros([count], { dtype: 'uint8' });
const tensorBlocks = () => memory.blocks().filter((block) => block.kind === 'tensor');

function arenaTest(name, body) {
  test(name, () => {
    freshArena();
    scope(body);
  });
}

arenaTest('stats count storage once, and every tensor and container', () => {
  const base = bytes(1000);
  dict({ a: base.narrow(0, 0, 2), n: {} });
  const { linearBytes: size, ...counts } = memory.stats();
  assert.deepEqual(counts, { liveBytes: 1000, peakLiveBytes: 1000, liveNodes: 4 });
  base.borrow((view) => assert.equal(size, view.buffer.byteLength));
});

arenaTest('the peak stays until it is reset', () => {
  bytes(10);
  bytes(1000).dispose();
  assert.equal(memory.stats().peakLiveBytes, 1010);
  memory.resetPeak();
  assert.equal(memory.stats().peakLiveBytes, 10);
});

arenaTest('linear memory grows by what is needed, not by doubling', () => {
  bytes(16 * MIB);
  const before = linearBytes();
  bytes(MIB);
  assert.ok(linearBytes() - before <= 1.5 * MIB);
});

arenaTest('a cap holds from then on, and can be lifted', () => {
  memory.configure({ maxBytes: 4 * MIB + 1 });
  memory.configure({});
  refuses(() => bytes(4 * MIB), 'OUT_OF_MEMORY', 'zeros', 'maxBytes');
  refuses(() => memory.reserve(4 * MIB), 'OUT_OF_MEMORY');
  bytes(3 * MIB);
  refuses(() => memory.configure({ maxBytes: linearBytes() - 1 }), 'ARGUMENT', `${linearBytes()}`);
  refuses(() => bytes(MIB), 'OUT_OF_MEMORY');
  assert.ok(linearBytes() <= 4 * MIB);
  memory.configure({ maxBytes: Infinity });
  assert.equal(bytes(4 * MIB).numel, 4 * MIB);
});

arenaTest('reserved bytes can be taken with no more growth', () => {
  zeros([1]);
  memory.reserve(3 * MIB);
  const { liveBytes, linearBytes: size } = memory.stats();
  memory.reserve(MIB);
  bytes(3 * MIB);
  assert.deepEqual([liveBytes, linearBytes()], [4, size]);
});

arenaTest('blocks lie in order, and keep their ids when they move or grow', () => {
  const [first] = [bytes(PAGE), bytes(300)];
  const before = tensorBlocks();
  first.pad([0, MIB], { inplace });
  const sizeById = (blocks) => Object.fromEntries(blocks.map((each) => [each.id, each.byteLength]));
  const [grown, neighbour] = [PAGE, 300].map(
    (size) => before.find((each) => each.byteLength === size).id,
  );
  assert.deepEqual(sizeById(tensorBlocks()), { [grown]: PAGE + MIB, [neighbour]: 300 });
  assert.notDeepEqual(
    tensorBlocks().map(({ offset }) => offset),
    before.map(({ offset }) => offset),
  );

  let end = 0;
  for (const { offset, byteLength, kind, lent } of memory.blocks()) {
    assert.ok(offset >= end && ['tensor', 'metadata'].includes(kind) && !lent);
    end = offset + byteLength;
  }
  assert.ok(end <= linearBytes());
});

arenaTest('spare room for many small pads is not live, and a cap gets it back', () => {
  const td = dict({ a: zeros([2, 256]), b: zeros([2, 256]) });
  for (let row = 2; row < 4096; row++) td.pad([0, 1], { inplace });
  assert.equal(memory.stats().liveBytes, 8 * MIB);
  assert.ok(linearBytes() <= 1.3 * 8 * MIB);
  memory.configure({ maxBytes: linearBytes() });
  const blocks = memory.blocks();
  const inUse = blocks.reduce((sum, block) => sum + block.byteLength, blocks[0].offset);
  const rest = linearBytes() - inUse - 64;
  assert.equal(bytes(rest).numel, rest);
});

/** Makes 64 tensors of 1 MiB as if in one engine, and gives each size that linear memory had. */
function sizesWhileFilling(context, { isJavaScriptCore, millisecondsToGrow, reserved = 0 }) {
  let now = 0;
  context.mock.method(Date, 'now', () => (now += millisecondsToGrow));
  if (isJavaScriptCore) Error.prototype.line = 1;
  try {
    freshArena();
    return scope(() => {
      memory.reserve(reserved);
      const sizes = new Set();
      for (let count = 0; count < 64; count++) {
        bytes(MIB);
        const size = linearBytes();
        assert.equal(linearBytes(), size);
        sizes.add(size);
      }
      return [...sizes];
    });
  } finally {
    delete Error.prototype.line;
  }
}

test('linear memory doubles where JavaScriptCore copies it to grow', (context) => {
  const sizes = sizesWhileFilling(context, { isJavaScriptCore: true, millisecondsToGrow: 50 });
  assert.ok(sizes.length <= 12, `${sizes.length} sizes`);
});

test('memory that is reserved ahead is not grown again to time a growth', (context) => {
  const engine = { isJavaScriptCore: true, millisecondsToGrow: 50, reserved: 64 * MIB };
  assert.equal(sizesWhileFilling(context, engine).length, 1);
  assert.equal(Date.now.mock.callCount(), 0);
});

for (const [where, engine] of [
  ['JavaScriptCore grows it in place', { isJavaScriptCore: true, millisecondsToGrow: 0 }],
  ['another engine is slow to grow it', { isJavaScriptCore: false, millisecondsToGrow: 50 }],
]) {
  test(`linear memory stays close to the data where ${where}`, (context) => {
    const sizes = sizesWhileFilling(context, engine);
    assert.ok(sizes.length > 30 && sizes.at(-1) <= 66 * MIB);
  });
}

test('release hands memory back only when nothing is alive', () => {
  freshArena();
  const smallest = linearBytes();
  const held = bytes(8 * MIB);
  assert.deepEqual([memory.release(), held.numel], [false, 8 * MIB]);
  held.dispose();
  assert.deepEqual([memory.release(), linearBytes()], [true, smallest]);
});

test('a cap outlasts a release, and an old object never matches a new one', () => {
  freshArena();
  const td = dict({ a: [1, 2] });
  const entry = td.get('a');
  td.dispose();
  memory.configure({ maxBytes: 2 * MIB });
  memory.release();
  const again = dict({ a: [3, 4] });
  assertDisposed(entry);
  refuses(() => bytes(2 * MIB), 'OUT_OF_MEMORY');
  again.dispose();
});

test('init takes the exported module, and no other', (context) => {
  const file = readFileSync(
    createRequire(import.meta.url).resolve('tensordict-wasm/tensordict.wasm'),
  );
  const empty = new WebAssembly.Module(Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0));
  refuses(() => init(file), 'ARGUMENT', 'WebAssembly.Module');
  refuses(() => init(empty), 'ARGUMENT', 'tensordict.wasm');
  const otherBuild = Buffer.from(file);
  otherBuild[otherBuild.length - 1] ^= 1; // The file ends with its build's name.
  refuses(() => init(new WebAssembly.Module(otherBuild)), 'ARGUMENT', 'this build');

  const module = new WebAssembly.Module(file);
  const instantiate = context.mock.method(WebAssembly, 'Instance');
  init(module);
  freshArena();
  assert.equal(
    scope(() => tensor([1]).pad([1, 0]).toList().join()),
    '0,1',
  );
  assert.equal(instantiate.mock.calls[0].arguments[0], module);
});

test('an error is an Error with a code, and names the op, the key, the wish and the fact', () => {
  assert.throws(
    () => dict({ n: { a: [1, 2, 3] } }),
    (error) => {
      assert.ok(error instanceof Error && error instanceof TensorDictError);
      assert.deepEqual([error.name, error.code], ['TensorDictError', 'SHAPE']);
      assert.match(error.message, /^TensorDict: expected .*\[2\], got \[3\].*'n\.a'/);
      return true;
    },
  );
});
