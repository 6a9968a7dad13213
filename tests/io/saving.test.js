// Nothing is lost: not by a save that fails, and not by what happens while one is under way.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { lazyStack, memory, nonTensor, scope, TensorDict, zeros } from 'tensordict-wasm';
import { load, save, toBytes } from 'tensordict-wasm/io';
import { failsWith, snapshot, test } from '../support/index.js';
import {
  consume,
  fixture,
  loaded,
  newFolder,
  randomTensor,
  saveMade,
  streamOf,
} from './support.js';

const NAMES = ['x.safetensors', 'x.npz', 'x.tdz', 'x'];
const ROWS = 700;

const large = () =>
  new TensorDict(
    { a: randomTensor('float32', [ROWS, 1000]), text: Array(ROWS).fill('x') },
    { batchSize: [ROWS] },
  );
const valuesAt = (path) => loaded(path, undefined, (td) => td.toList());

const saveNumber = (x, path) => saveMade(() => new TensorDict({ x }), path);

async function oldFile(name) {
  const path = join(newFolder(), name);
  await saveNumber(1, path);
  return path;
}

async function assertOnlyOld(path) {
  assert.deepEqual(await valuesAt(path), { x: 1 });
  assert.equal(fs.readdirSync(dirname(path)).length, 1);
}

async function fileHandlePrototype() {
  const handle = await fs.promises.open(fixture('stored/version-1.npy'));
  await handle.close();
  return Object.getPrototypeOf(handle);
}

const CHANGES = {
  padded: (td) => td.pad([3, 3], { inplace: true }),
  cropped: (td) => td.pad([-5, 0], { inplace: true }),
  'appended to': (td) => td.append({ a: zeros([1, 1000]), text: ['y'] }),
  edited: (td) => td.set('a', zeros([ROWS])).delete('text'),
  disposed: (td) => td.dispose(),
};

for (const name of NAMES) {
  for (const [change, apply] of Object.entries(CHANGES)) {
    test(`${name}: a dict that is ${change} meanwhile is saved as it was at the call`, async () => {
      const path = join(newFolder(), name);
      const td = large();
      const expected = snapshot(td);
      const saving = save(td, path);
      scope(() => void apply(td));
      await saving;
      td.dispose();
      assert.deepEqual(await loaded(path, { batchSize: [ROWS] }, snapshot), expected);
    });
  }

  test(`${name}: a full disk leaves the old one whole, and nothing beside it`, async (t) => {
    const path = await oldFile(name);
    const { mock } = t.mock.method(await fileHandlePrototype(), 'write');
    const full = Object.assign(new Error('no space left on device'), { code: 'ENOSPC' });
    mock.mockImplementationOnce(() => Promise.reject(full), 2);
    await assert.rejects(saveMade(large, path), full);
    await assertOnlyOld(path);
  });

  test(`${name}: a process that is killed while it saves leaves the old one whole`, async () => {
    const path = await oldFile(name);
    const program = `
      import { open } from 'node:fs/promises';
      import { TensorDict, zeros } from 'tensordict-wasm';
      import { save } from 'tensordict-wasm/io';
      const prototype = Object.getPrototypeOf(await open(process.execPath));
      const { write } = prototype;
      let writes = 0;
      prototype.write = function (...args) {
        if (++writes === 3) process.kill(process.pid, 'SIGKILL');
        return write.apply(this, args);
      };
      await save(new TensorDict({ x: zeros([2 ** 21]) }), process.argv[1]);`;
    const { signal } = spawnSync(process.execPath, ['--input-type=module', '-e', program, path], {
      cwd: fixture(''),
    });
    assert.equal(signal, 'SIGKILL');
    assert.deepEqual(await valuesAt(path), { x: 1 });
  });

  test(`${name}: of saves that overlap, the last one asked for stays`, async () => {
    const path = join(newFolder(), name);
    await Promise.all([saveMade(large, path), saveNumber(2, path), saveNumber(1, path)]);
    await assertOnlyOld(path);
  });

  test(`${name}: saving over a link keeps the link and the permissions`, async () => {
    const path = await oldFile(name);
    const link = join(newFolder(), name);
    fs.chmodSync(path, 0o700);
    fs.symlinkSync(path, link);
    await saveNumber(2, link);
    assert.deepEqual(await valuesAt(path), { x: 2 });
    assert.equal(fs.statSync(path).mode & 0o777, 0o700);
    assert.deepEqual(fs.readdirSync(dirname(path)), [name]);
  });
}

test('a write that the system cuts short is finished', async (t) => {
  const prototype = await fileHandlePrototype();
  const { write } = prototype;
  t.mock.method(prototype, 'write', function (bytes, offset) {
    return write.call(this, bytes, offset, 1);
  });
  await assertOnlyOld(await oldFile('x.safetensors'));
});

test('if a new folder cannot take its place, the old one is put back', async (t) => {
  const path = await oldFile('x');
  const failure = new Error('the folder is busy');
  t.mock
    .method(fs.promises, 'rename')
    .mock.mockImplementationOnce(() => Promise.reject(failure), 1);
  await assert.rejects(saveNumber(2, path), failure);
  await assertOnlyOld(path);
});

test('a non-tensor is saved as it was at the call', async () => {
  const value = { step: 1 };
  const td = new TensorDict({ value: nonTensor(value) });
  const saving = toBytes(td);
  value.step = 2;
  td.dispose();
  assert.deepEqual(await valuesAt(await saving), { value: { step: 1 } });
});

/** Grows linear memory, which any loan would forbid. */
async function growMemory() {
  await setImmediate();
  assert.ok(memory.blocks().every(({ lent }) => !lent));
  memory.reserve(memory.stats().linearBytes);
}

for (const format of ['safetensors', 'npz', 'tdz']) {
  test(`${format}: no loan is held across a wait, in saving or in loading`, async () => {
    memory.release();
    const chunks = [];
    const write = (chunk) => (chunks.push(chunk) === 2 ? growMemory() : undefined);
    await saveMade(large, new WritableStream({ write }), { format });
    let count = 0;
    async function transform(chunk, controller) {
      if (++count === 5) await growMemory();
      controller.enqueue(chunk);
    }
    const source = streamOf(Buffer.concat(chunks), 2 ** 19).pipeThrough(
      new TransformStream({ transform }),
    );
    assert.deepEqual(
      await loaded(source, { batchSize: [ROWS] }, snapshot),
      consume(large(), snapshot),
    );
  });

  test(`${format}: a stream's own failure comes through, and nothing stays in memory`, async () => {
    const failure = new Error('the network is gone');
    let writes = 0;
    const write = () => (++writes === 2 ? Promise.reject(failure) : undefined);
    await assert.rejects(saveMade(large, new WritableStream({ write }), { format }), failure);

    const td = large();
    const bytes = await toBytes(td, { format });
    td.dispose();
    const breaking = new TransformStream({ flush: (controller) => controller.error(failure) });
    await assert.rejects(
      load(streamOf(bytes.subarray(0, -100_000), 2 ** 16).pipeThrough(breaking)),
      failure,
    );
  });
}

test('a stream is closed after a save, and aborted after a refusal', async () => {
  const events = [];
  const target = () =>
    new WritableStream({
      close: () => events.push('close'),
      abort: (error) => events.push(error.code),
    });
  await saveMade(() => zeros([1]), target());
  await assert.rejects(
    saveMade(() => zeros([1], { dtype: 'bfloat16' }), target()),
    failsWith('DTYPE'),
  );
  assert.deepEqual(events, ['close', 'DTYPE']);
});

test('a load that begins inside a scope outlives it', async () => {
  const bytes = fs.readFileSync(fixture('stored/version-1.npy'));
  const { loading } = scope(() => ({ loading: load(bytes) }));
  assert.deepEqual(consume(await loading).shape, [2, 3]);
});

test('saving a transposed view takes no storage in the arena', async () => {
  const view = scope(() => zeros([1000, 1000]).transpose(0, 1));
  memory.resetPeak();
  await toBytes(view);
  assert.equal(memory.stats().peakLiveBytes, view.byteLength);
  view.dispose();
});

test('a folder replaces a saved dict whole, and fills an empty folder', async () => {
  const path = newFolder();
  await saveMade(() => lazyStack([{ a: 1 }, { a: 2 }]), path);
  await saveNumber(1, path);
  assert.deepEqual(fs.readdirSync(path).sort(), ['meta.json', 'x.memmap']);
});

test('what is not a saved dict is never replaced', async () => {
  const withFiles = (files, folder = newFolder()) => {
    for (const [name, text] of Object.entries(files)) fs.writeFileSync(join(folder, name), text);
    return folder;
  };
  const targets = [
    [withFiles({ 'thesis.txt': 'x' }), 'no meta.json'],
    [withFiles({ 'meta.json': '{"title": "x"}' }), 'no meta.json that tensordict wrote'],
    [withFiles({ 'notes.txt': 'x' }, await oldFile('x')), "also holds 'notes.txt'"],
    [join(withFiles({ Makefile: 'x' }), 'Makefile'), 'not a folder'],
  ];
  for (const [path, reason] of targets) {
    const before = fs.readdirSync(dirname(path), { recursive: true });
    await assert.rejects(saveNumber(2, path), failsWith('ARGUMENT', 'not replaced', reason));
    assert.deepEqual(fs.readdirSync(dirname(path), { recursive: true }), before);
  }
  const asFile = saveMade(() => zeros([1]), newFolder(), { format: 'npy' });
  await assert.rejects(asFile, failsWith('ARGUMENT', 'not a file'));
});

const cycle = [];
cycle.push(cycle);

const UNSAVABLE = [
  ['x.safetensors', () => nonTensor(new Date()), 'DTYPE', 'an instance of Date'],
  ['x.safetensors', () => nonTensor({ a: [1n] }), 'DTYPE', 'a bigint'],
  ['x.safetensors', () => nonTensor({ a: undefined }), 'DTYPE', 'undefined'],
  ['x.safetensors', () => nonTensor(Array(1)), 'DTYPE', 'undefined'],
  ['x.safetensors', () => nonTensor(cycle), 'LIMIT', 'holds itself'],
  ['x.safetensors', () => nonTensor({ [Symbol('s')]: 1 }), 'DTYPE', 'a symbol as a key'],
  ['x', () => nonTensor('ab'.match(/b/)), 'DTYPE', 'named properties'],
  ['x.tdz', () => nonTensor(new Map()), 'DTYPE', 'an instance of Map'],
  ['x', () => ({ shape: 1 }), 'KEY', "'shape'"],
  ['x', () => ({ device: 'gpu' }), 'KEY', "'device'"],
  ['x', () => ({ _type: {} }), 'KEY', "'_type'"],
  [
    'x',
    () => new TensorDict({ _names: [1] }, { batchSize: [1], names: ['row'] }),
    'KEY',
    "'_names'",
  ],
  ['x.tdz', () => ({ 'meta.json': {} }), 'KEY', 'is taken'],
  ['x.tdz', () => ({ ['y'.repeat(70_000)]: 1 }), 'KEY', '64 KiB'],
  ['x', () => ({ 'meta.json': {} }), 'KEY', 'is taken'],
  ['x', () => ({ y: 1, 'y.memmap': {} }), 'KEY', 'is taken'],
  ['x', () => ({ ['y'.repeat(300)]: 1 }), 'KEY', 'too long'],
  ['x.npz', () => zeros([1], { dtype: 'bfloat16' }), 'DTYPE', 'bfloat16'],
  ['x.npz', () => ['a', null], 'DTYPE', 'only strings, not null'],
  ['x.npz', () => 'a\0', 'DTYPE', 'NUL'],
  ['x.npz', () => lazyStack([{ y: 1 }]), 'ARGUMENT', 'lazy stack'],
  ['x.npz', () => ({}), 'KEY', 'no entries'],
  ['x.npz', () => ({ 'a/b': 1 }), 'KEY', 'slash'],
  ['x.npz', () => ({ '..': { y: 1 } }), 'KEY', "under '..'"],
];

test('what a format cannot hold throws, naming the key, and the old file stays', async () => {
  for (const [name, make, code, mention] of UNSAVABLE) {
    const path = await oldFile(name);
    const saving = saveMade(() => new TensorDict({ good: 1, bad: make() }), path);
    await assert.rejects(saving, failsWith(code, /^save: /, mention, "(key 'bad"));
    await assertOnlyOld(path);
  }
});

test('what could not be loaded again is not saved', async () => {
  const path = await oldFile('x.safetensors');
  const entries = [() => zeros([1]).expand([2 ** 31]), () => 'x'.repeat(100_000_000)];
  for (const make of entries) {
    await assert.rejects(
      saveMade(() => new TensorDict({ x: make() }), path),
      failsWith('LIMIT'),
    );
  }
  await assertOnlyOld(path);
});

test('bad arguments are refused by name', async () => {
  const td = new TensorDict({ x: 1 });
  const inFolder = (name) => join(newFolder(), name);
  const npy = fixture('stored/version-1.npy');
  const used = new Response('x');
  await used.text();
  const locked = new TransformStream();
  locked.readable.getReader();
  locked.writable.getWriter();
  const detached = new Uint8Array(8);
  structuredClone(detached, { transfer: [detached.buffer] });
  const calls = [
    [() => save(inFolder('x'), td), 'the target'],
    [() => save({ x: [1] }, inFolder('x')), 'a tensor or a container'],
    [() => save(td, ''), 'the path'],
    [() => save(td, inFolder('x.pt')), "'.pt' names no format"],
    [() => save(td, inFolder('x.npy')), 'npy holds one tensor'],
    [() => save(td.get('x'), inFolder('x.npz')), 'npz holds a container'],
    [() => save(td, locked.writable), 'locked'],
    [() => toBytes(td, { format: 'tensordict' }), 'needs a path'],
    [() => toBytes(td, { format: 'zip' }), 'one of safetensors, npy, npz'],
    [() => toBytes(td, 'npz'), 'the options'],
    [() => load(npy, { batch_size: [2] }), "unknown option 'batch_size'"],
    [() => load(npy, { keys: 'x' }), 'an array of strings'],
    [() => load(npy, { keys: [['a', 'b']] }), 'each key'],
    [() => load(npy, { batchSize: 2 }), 'batchSize to be an array'],
    [() => load(npy, { batchSize: [2] }), 'holds one tensor'],
    [() => load(Promise.resolve()), 'an instance of Promise'],
    [() => load('https://example.invalid/x.npy'), 'new URL('],
    [() => load(new Response('gone', { status: 404, statusText: 'Not Found' })), '404 Not Found'],
    [() => load(used), 'read already'],
    [() => load(locked.readable), 'locked'],
    [() => load(streamOf('text')), 'to give bytes, got a string'],
    [() => load(detached), 'detached'],
  ];
  for (const [call, mention] of calls) await assert.rejects(call, failsWith('ARGUMENT', mention));
  await assert.rejects(load(inFolder('missing.npy')), { code: 'ENOENT' });
  await assert.rejects(save(td, inFolder('missing/x.npz')), { code: 'ENOENT' });
  td.dispose();
  await assert.rejects(toBytes(td), failsWith('DISPOSED', /^toBytes: /));
});
