// What is saved comes back the same, through every format, source and target.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { openAsBlob, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { runInNewContext } from 'node:vm';
import { gzipSync } from 'node:zlib';
import { Uint8ArrayReader, Uint8ArrayWriter, ZipWriter } from '@zip.js/zip.js';
import fc from 'fast-check';
import { lazyStack, memory, scope, Tensor, TensorDict, tensorclass, zeros } from 'tensordict-wasm';
import { load, save, toBytes } from 'tensordict-wasm/io';
import { bytesOf, failsWith, PROPERTY_RUNS, snapshot, test } from '../support/index.js';
import { sample, SAMPLE_NAMES } from './samples.js';
import { trees } from './trees.js';
import {
  consume,
  describe,
  fixture,
  loaded,
  newFolder,
  npyFile,
  randomTensor,
  safetensorsFile,
  safetensorsHeader,
  streamOf,
} from './support.js';

const FILE_NAMES = SAMPLE_NAMES.filter((name) => name.includes('.'));
const formatOf = (name) => name.split('.')[1];

/** Saves `input`, disposes it, and asserts that the same comes back. */
async function assertComesBack(input, name, look = snapshot) {
  const path = join(newFolder(), name);
  const saving = save(input, path);
  const expected = consume(input, look);
  await saving;
  assert.deepEqual(await loaded(path, undefined, look), expected);
}

for (const name of SAMPLE_NAMES) {
  test(`${name} comes back from a path`, () => assertComesBack(sample(name), name));
}

for (const name of FILE_NAMES) {
  test(`${name} is the same bytes at every target`, async () => {
    const input = sample(name);
    const options = { format: formatOf(name) };
    const path = join(newFolder(), 'data.bin');
    const chunks = [];
    await save(input, pathToFileURL(path), options);
    await save(input, new WritableStream({ write: (chunk) => chunks.push(chunk) }), options);
    const bytes = await toBytes(input, options);
    input.dispose();
    assert.equal(bytes.buffer.byteLength, bytes.length);
    assert.deepEqual(readFileSync(path), bytesOf(bytes));
    assert.deepEqual(Buffer.concat(chunks), bytesOf(bytes));
  });

  test(`${name} loads from every source`, async (t) => {
    const path = fixture(`stored/${name}`);
    const bytes = new Uint8Array(readFileSync(path));
    const shifted = Buffer.concat([Buffer.alloc(3), bytes, Buffer.alloc(5)]).subarray(3, -5);
    const shared = new Uint8Array(new SharedArrayBuffer(bytes.length));
    shared.set(bytes);
    // Its Content-Length counts the compressed bytes.
    const server = createServer((_, response) =>
      response.setHeader('content-encoding', 'gzip').end(gzipSync(bytes)),
    );
    await once(server.listen(0, '127.0.0.1'), 'listening');
    t.after(() => server.close().closeAllConnections());
    const sources = [
      bytes,
      bytes.buffer,
      shifted,
      new DataView(shifted.buffer, shifted.byteOffset, shifted.length),
      shared,
      runInNewContext('Uint8Array.from(bytes).buffer', { bytes }),
      new File([bytes], 'misnamed.txt'),
      await openAsBlob(path),
      new Response(bytes),
      streamOf(bytes, 1),
      streamOf(bytes, 7),
      pathToFileURL(path),
      new URL(`http://127.0.0.1:${server.address().port}/`),
    ];
    const expected = consume(sample(name), snapshot);
    for (const source of sources)
      assert.deepEqual(await loaded(source, undefined, snapshot), expected);
    assert.deepEqual(bytesOf(bytes), readFileSync(path));
  });
}

for (const name of ['large.safetensors', 'large.npz', 'large.tdz', 'large']) {
  test(`${name}: leaves of several pieces come back, whatever their strides`, () => {
    const input = scope(() => {
      const grid = randomTensor('float64', [3, 500, 301]);
      return new TensorDict({
        grid,
        permuted: grid.permute([2, 0, 1]),
        stepped: grid.index(':', '::2'),
        expanded: grid.index(0, 0).expand([1000, 301]),
        flags: randomTensor('bool', [2 ** 21 + 1]),
        exact: randomTensor('float16', [2 ** 20]),
      });
    });
    return assertComesBack(input, name);
  });
}

test('a large tensor loads from a stream and a Blob, and can be padded where it lies', async () => {
  const input = randomTensor('int32', [1000, 777]);
  const bytes = await toBytes(input);
  const expected = consume(input);
  for (const source of [streamOf(bytes, 65_537), new Blob([bytes])]) {
    const found = await load(source);
    assert.deepEqual(describe(found), expected);
    found.pad([0, 1], { inplace: 'strict' }).dispose();
  }
});

test('a large npz loads from a stream, though nesting changes the order of its files', async () => {
  const zip = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false });
  const input = new TensorDict();
  for (const [seed, name] of ['a/x', 'b', 'a/y'].entries()) {
    const path = name.split('/');
    input.set(path, randomTensor(name === 'b' ? 'bool' : 'uint8', [3_000_000], seed));
    await zip.add(`${name}.npy`, new Uint8ArrayReader(await toBytes(input.get(path))));
  }
  const source = streamOf(await zip.close(), 65_537);
  assert.deepEqual(await loaded(source, undefined, snapshot), consume(input, snapshot));
});

test('big-endian elements are turned round in every piece', async () => {
  const values = Int32Array.from({ length: 600_000 }, (_, at) => at);
  const header = `{"shape": (${values.length}L,), "fortran_order": False, "descr": ">i4"}`;
  const file = npyFile(header, Buffer.from(values.slice().buffer).swap32());
  assert.deepEqual(await loaded(file, undefined, (found) => found.toTypedArray()), values);
});

test('any byte but 0 is a true bool, and loads as 1', async () => {
  const file = safetensorsFile(
    { x: { dtype: 'BOOL', shape: [3], data_offsets: [0, 3] } },
    [0, 1, 255],
  );
  assert.equal((await loaded(file)).entries.x.hex, '000101');
});

test('a header of any length loads, even one whose length spells a signature', async () => {
  const header = JSON.stringify({ x: { dtype: 'F64', shape: [], data_offsets: [0, 8] } });
  for (const length of [61, 62, 63, Buffer.from('<a\0\0').readUInt32LE(), 0x8b1f, 0x0280]) {
    const file = safetensorsFile(header.padEnd(length), bytesOf(Float64Array.of(1.5)));
    assert.deepEqual(await loaded(file, undefined, (td) => td.toList()), { x: 1.5 });
  }
});

test('a header may start with white space', async () => {
  const header = JSON.stringify({ x: { dtype: 'U8', shape: [], data_offsets: [0, 1] } });
  for (const space of [' ', '\r\n\t', ' '.repeat(100)]) {
    const file = safetensorsFile(space + header, [7]);
    assert.deepEqual(await loaded(file, undefined, (td) => td.toList()), { x: 7 });
  }
});

test('a lazy stack of like members is one tensor for each key, and loads with no copy', async () => {
  const input = scope(() => lazyStack([1, 2, 3].map((n) => ({ inner: { x: [n, n] } }))));
  const bytes = await toBytes(input);
  const expected = consume(input, snapshot);
  assert.deepEqual(safetensorsHeader(bytes)['inner.x'].shape, [3, 2]);
  memory.resetPeak();
  assert.deepEqual(await loaded(bytes, undefined, snapshot), expected);
  assert.equal(memory.stats().peakLiveBytes, 3 * 2 * 4);
});

test("a non-tensor's value is in a safetensors file only once", async () => {
  const input = new TensorDict({ text: ['needle', 'hay'] }, { batchSize: [2] });
  assert.equal(
    bytesOf(await toBytes(input))
      .toString()
      .split('needle').length,
    2,
  );
  input.dispose();
});

test('a saved folder that a person has zipped loads', async () => {
  const zip = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false });
  const folder = fixture('python/tensorclass');
  for (const name of readdirSync(folder, { recursive: true }).filter((each) =>
    each.includes('.'),
  )) {
    const bytes = new Uint8Array(readFileSync(join(folder, name)));
    await zip.add(`run/${name.replaceAll('\\', '/')}`, new Uint8ArrayReader(bytes));
  }
  assert.deepEqual(await loaded(await zip.close()), await loaded(folder));
});

test('our safetensors aligns every tensor, and gives each a name of its own', async () => {
  const keys = ['a.b', 'a.b#2', '\uD800', '\uDC00'];
  const input = new TensorDict({
    ...Object.fromEntries(keys.map((key) => [key, Uint8Array.of(1)])),
    a: { b: 1n },
  });
  const bytes = await toBytes(input);
  const header = safetensorsHeader(bytes);
  assert.equal(bytesOf(bytes).readUInt32LE(0) % 8, 0);
  assert.deepEqual(Object.keys(header), [
    '__metadata__',
    'a.b#3',
    'a.b',
    'a.b#2',
    '\uFFFD',
    '\uFFFD#2',
  ]);
  assert.deepEqual(header['a.b#3'].data_offsets, [0, 8]);
  assert.deepEqual(await loaded(bytes, undefined, snapshot), consume(input, snapshot));
});

test('the key __proto__ is a key like any other', async () => {
  for (const name of ['x.safetensors', 'x.npz', 'x.tdz', 'x']) {
    const inner = new Map([
      ['polluted', 1],
      ['__proto__', 2],
    ]);
    await assertComesBack(new TensorDict(new Map([['__proto__', inner]])), name);
  }
  assert.equal({}.polluted, undefined);
});

test('spaces and a byte order mark around a key are a part of it', async () => {
  for (const name of ['x.safetensors', 'x.npz', 'x.tdz', 'x']) {
    await assertComesBack(new TensorDict({ a: 1, ' a ': 2, '\uFEFFa': 3, '\n': { '': 4 } }), name);
  }
});

test('a tree as deep as can be comes back', async () => {
  for (const name of ['x.safetensors', 'x.npz', 'x.tdz', 'x']) {
    await assertComesBack(new TensorDict().set(Array(64).fill('k'), 1), name);
  }
});

test('a nested dict keeps names that differ from those of its parent', async () => {
  for (const name of ['x.safetensors', 'x']) {
    const input = new TensorDict({ a: {}, b: {} }, { batchSize: [2], names: ['row'] });
    input.get('a').names = ['other'];
    input.get('b').names = null;
    await assertComesBack(input, name);
  }
});

test('a locked tensorclass comes back as an unlocked dict that the class can take', async () => {
  class Step extends tensorclass({ sum: 'float32', append: 'string' }) {}
  const step = new Step({ sum: [1, 2], append: ['a', 'b'] }, { batchSize: [2] }).lock();
  const found = await load(await toBytes(step));
  assert.equal(found.constructor, TensorDict);
  assert.equal(found.isLocked, false);
  assert.deepEqual(consume(new Step(found), snapshot), consume(step, snapshot));
  found.dispose();
});

test('a lazy stack with no members keeps its keys, and in a folder becomes dense', async () => {
  const emptied = () => scope(() => lazyStack([{ x: [1, 2] }]).narrow(0, 0, 0));
  await assertComesBack(emptied(), 'x.safetensors', (td) => [snapshot(td), consume(td.get('x'))]);
  await assertComesBack(emptied(), 'x', (td) => [td.batchSize, td.toObject()]);
  await assertComesBack(lazyStack([]), 'x.safetensors');
});

test('by default a tensor is npy, and a container is safetensors', async () => {
  const input = new TensorDict({ x: [1] });
  assert.ok(await loaded(await toBytes(input.get('x')), undefined, (x) => x instanceof Tensor));
  assert.deepEqual(safetensorsHeader(await toBytes(input)).x.shape, [1]);
  input.dispose();
});

test('batchSize reaches nested dicts, and must fit', async () => {
  const path = fixture('python/stored.npz');
  const sizes = (td) => [td.batchSize, td.get('little').batchSize];
  assert.deepEqual(await loaded(path, { keys: ['little'], batchSize: [2] }, sizes), [[2], [2]]);
  await assert.rejects(
    load(path, { keys: ['little'], batchSize: [3] }),
    failsWith('SHAPE', /^load: /, 'little'),
  );
});

for (const name of ['x.safetensors', 'x.npz', 'x.tdz', 'x']) {
  test(`${name}: keys picks entries, and the others take no memory`, async () => {
    const path = join(newFolder(), name);
    const input = new TensorDict({
      before: zeros([2 ** 19]),
      a: { b: [1, 2] },
      after: zeros([2 ** 19]),
    });
    await save(input, path);
    input.dispose();
    for (const source of name === 'x' ? [path] : [path, streamOf(readFileSync(path), 50_000)]) {
      memory.resetPeak();
      assert.deepEqual(await loaded(source, { keys: ['a'] }, (td) => td.toList()), {
        a: { b: [1, 2] },
      });
      assert.equal(memory.stats().peakLiveBytes, 8);
    }
    assert.deepEqual(await loaded(path, { keys: [] }, (td) => td.keys()), []);
    await assert.rejects(
      load(path, { keys: ['b'] }),
      failsWith('KEY', "no entry 'b'", "'before', 'a'"),
    );
  });
}

test("keys picks in each of a lazy stack's members", async () => {
  const keysOfMembers = (stack) => stack.members.map((member) => member.keys());
  const stack = await load(fixture('python/lazy'));
  for (const source of [fixture('python/lazy'), await toBytes(stack)]) {
    assert.deepEqual(await loaded(source, { keys: ['only3'] }, keysOfMembers), [[], ['only3']]);
  }
  stack.dispose();
});

test('a folder writes names raw unless they are unsafe', async () => {
  const path = join(newFolder(), 'made/on/the/way');
  const input = new TensorDict({ 'a b': 1, 'a%20b': 2, '100%': 3, 'a/b': 4, '../x': 5 });
  await save(input, path);
  const names = ['..%2Fx', '100%', 'a b', 'a%2520b', 'a%2Fb'].map((name) => `${name}.memmap`);
  assert.deepEqual(readdirSync(path).sort(), [...names, 'meta.json']);
  assert.deepEqual(await loaded(path), consume(input));
});

test('a format is known by its content, whatever the file is called', async () => {
  const path = join(newFolder(), 'really-npz.safetensors');
  writeFileSync(path, readFileSync(fixture('stored/version-1.npz')));
  assert.deepEqual(await loaded(path), consume(sample('version-1.npz')));
});

// ---- Random trees ----

test('random trees come back from safetensors', () =>
  fc.assert(
    fc.asyncProperty(trees, (make) => assertComesBack(scope(make), 'x.safetensors')),
    PROPERTY_RUNS,
  ));

test('random trees come back from a folder and a tdz, but for the order of their keys', () =>
  fc.assert(
    fc.asyncProperty(trees, fc.constantFrom('x', 'x.tdz'), (make, name) =>
      assertComesBack(scope(make), name, describe),
    ),
    PROPERTY_RUNS,
  ));
