// Damaged and hostile files. The arena is capped throughout, so memory that was taken on a file's
// word would show as OUT_OF_MEMORY, and every test checks that nothing stays in it.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Uint8ArrayReader, Uint8ArrayWriter, ZipWriter } from '@zip.js/zip.js';
import fc from 'fast-check';
import { memory } from 'tensordict-wasm';
import { load } from 'tensordict-wasm/io';
import { failsWith, PROPERTY_RUNS, test } from '../support/index.js';
import {
  consume,
  fixture,
  loaded,
  newFolder,
  npyFile,
  npyHeader,
  safetensorsFile,
  safetensorsHeader,
  streamOf,
} from './support.js';
import { assertRefused, read } from './refusals.js';

const MIB = 2 ** 20;
memory.configure({ maxBytes: 16 * MIB });

function testRefusals(kind, cases) {
  for (const [name, [make, ...refusal]] of Object.entries(cases)) {
    test(`${kind} with ${name} is refused`, async () => assertRefused(await make(), ...refusal));
  }
}

test('a cut is found also where keys skips it', async () => {
  const bytes = read('stored/version-1.safetensors').subarray(0, -1);
  await assert.rejects(load(streamOf(bytes), { keys: ['2'] }), failsWith('FORMAT', 'cut short'));
});

test('other kinds of file are named as what they seem to be', async () => {
  const files = [
    ['<!DOCTYPE html><title>404</title>', 'HTML'],
    ['\uFEFF\r\n  <html>Sign in</html>', 'HTML'],
    ['<?xml version="1.0"?><Error>AccessDenied</Error>', 'XML'],
    ['version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n', 'Git LFS pointer'],
    ['{"erro":{"code": 403}}', 'JSON'],
    [
      '{\n  "metadata": {\n    "total_size": 9\n  },\n  "weight_map": {}\n}',
      'a sharded checkpoint',
    ],
    ['{"weight_map": {"a": "model-00001-of-00002.safetensors"}}', 'a sharded checkpoint'],
    ['12345678{"cls": "TensorDict"', 'td.consolidate()'],
    [Buffer.from('ffd8ffe000104a46494600', 'hex'), 'a JPEG picture'],
    [Buffer.from('89504e470d0a1a0a0000', 'hex'), 'a PNG picture'],
    ['RIFF\n\0\0\0WAVEfmt ', 'a recording'],
    [Buffer.from('08c0ffee000102037b99', 'hex'), /starts with the bytes 08 c0 ff ee 00 01 02 03$/],
    [gzipSync('some text'), 'gzip'],
    ['Entry not found\x1b[2J', "starts with 'Entry not found\uFFFD[2J'"],
  ];
  for (const [content, mention] of files)
    await assertRefused(Buffer.from(content), 'FORMAT', mention);
});

// ---- safetensors ----

const record = (begin, end, shape = [end - begin], dtype = 'U8') => ({
  dtype,
  shape,
  data_offsets: [begin, end],
});
const withData = (header, bytes) => () => safetensorsFile(header, Buffer.alloc(bytes));
const claiming = (length) => () => {
  const file = safetensorsFile('{}');
  file.writeBigUInt64LE(length);
  return file;
};
const withLayout = (root, version = 1) =>
  withData({ __metadata__: { tensordict: JSON.stringify({ version, root }) }, x: record(0, 2) }, 2);
const dict = (entries, batchSize = []) => ({
  kind: 'dict',
  batchSize,
  entries: Object.entries(entries),
});
const x = { kind: 'tensor', tensor: 'x' };
const withMetadata = (descriptions) => {
  const texts = Object.entries(descriptions).map(([key, value]) => [key, JSON.stringify(value)]);
  return withData({ __metadata__: Object.fromEntries(texts), x: record(0, 2) }, 2);
};
const pythonStack = (count) => ({
  version: 1,
  root: { batch_size: [count], names: null, stack_dim: 0, keys: { x: { tensor: 'x' } } },
});
const nestedDicts = (depth) => (depth === 0 ? x : dict({ k: nestedDicts(depth - 1) }));

testRefusals('safetensors', {
  'a header of 2^63 bytes': [claiming(2n ** 63n), 'LIMIT', '100 MB'],
  'a header of 1 GiB': [claiming(2n ** 30n), 'LIMIT', '100 MB'],
  'a header longer than the file': [claiming(99_000_000n), 'FORMAT', 'cut short'],
  'a header that is not JSON': [withData('{"x": ', 0), 'FORMAT', 'not JSON'],
  'a million brackets': [withData(`{"x":${'['.repeat(1e6)}`, 0), 'LIMIT', 'nests'],
  'ten million values': [() => safetensorsFile(`{"x":[${'{},'.repeat(5e6)}{}]}`), 'LIMIT', '2^23'],
  'overlapping tensors': [
    withData({ a: record(0, 4), b: record(2, 6) }, 6),
    'FORMAT',
    "'b'",
    'overlaps',
  ],
  'a gap': [withData({ a: record(0, 2), b: record(4, 6) }, 6), 'FORMAT', 'gap'],
  'offsets past the end': [withData({ a: record(0, 2 ** 30) }, 3 * MIB), 'FORMAT', 'cut short'],
  'offsets the wrong way round': [withData({ a: record(2, 0, [2]) }, 2), 'FORMAT', 'offsets'],
  'a negative size': [withData({ a: record(0, 2, [-1, -2]) }, 2), 'FORMAT', 'a shape'],
  'a shape that wraps round 2^64': [
    withData({ a: record(0, 0, [2 ** 32, 2 ** 32]) }, 0),
    'FORMAT',
    'span',
  ],
  'an empty shape too large to hold': [
    withData({ a: record(0, 0, [0, 1e300, 1e300]) }, 0),
    'LIMIT',
    "key 'a'",
  ],
  'a terabyte': [withData({ a: record(0, 2 ** 40) }, 0), ['FORMAT', 'LIMIT']],
  '17 dimensions': [withData({ a: record(0, 1, Array(17).fill(1)) }, 1), 'LIMIT', '17 dimensions'],
  'bytes after the last tensor': [withData({ a: record(0, 2) }, 3), 'FORMAT', 'to end after'],
  'a record under __proto__ that is none': [
    withData('{"__proto__": {"polluted": 1}}', 0),
    'FORMAT',
    '__proto__',
  ],
  'a later version': [withLayout(dict({ x }), 2), 'FORMAT', 'version 2', 'update'],
  'a later version of ours': [
    withMetadata({ tensordict: pythonStack(2), 'tensordict-wasm': { version: 3 } }),
    'FORMAT',
    'version 3',
  ],
  'more members than parts': [
    withMetadata({ tensordict: pythonStack(3) }),
    'FORMAT',
    'each member',
  ],
  'a billion members': [withMetadata({ tensordict: pythonStack(1e9) }), 'LIMIT', '2^21'],
  'one tensor under two keys': [withLayout(dict({ x, y: x })), 'FORMAT', "'x'"],
  'a tensor under no key': [withLayout(dict({})), 'FORMAT', "name the tensor 'x'"],
  'a batch size that does not fit': [withLayout(dict({ x }, [3])), 'FORMAT', 'do not fit'],
  '65 levels': [withLayout(nestedDicts(65)), 'LIMIT', '64 levels'],
  'too few values': [
    withLayout(dict({ x, s: { kind: 'nonTensorStack', shape: [2 ** 30], values: [] } })),
    'FORMAT',
    'a value for each',
  ],
});

test('a sound file that does not fit under the cap leaves nothing behind', async () => {
  const bytes = withData({ a: record(0, MIB), b: record(MIB, 20 * MIB) }, 20 * MIB)();
  await assertRefused(bytes, 'OUT_OF_MEMORY');
  assert.deepEqual(await loaded(bytes, { keys: ['a'] }, (td) => td.byteLength), MIB);
});

test('a refused stream is cancelled', async () => {
  let isCancelled = false;
  const endless = new ReadableStream({
    pull: (controller) => controller.enqueue(Buffer.from('<html>')),
    cancel: () => void (isCancelled = true),
  });
  await assert.rejects(load(endless), failsWith('FORMAT', 'HTML'));
  assert.ok(isCancelled);
});

// ---- npy and npz ----

const npy =
  (descr, shape, bytes = 0) =>
  () =>
    npyFile(npyHeader(descr, shape), Buffer.alloc(bytes));

testRefusals('npy', {
  'a false shape': [npy('<f8', '400000000,', 3 * MIB), 'FORMAT', 'cut short'],
  'a shape that overflows': [npy('<f8', '4294967296, 4294967296'), 'LIMIT'],
  'a size of 400 digits': [npy('<f8', `0, ${'9'.repeat(400)}`), 'LIMIT'],
  'a negative size': [npy('<f8', '-1,'), 'FORMAT', 'shape'],
  'code for a shape': [npy('<f8', '__import__("os"),'), 'FORMAT', 'shape'],
  'a long double': [npy('<f16', '', 16), 'FORMAT', '<f16'],
  'bytes after the array': [npy('|u1', '2,', 3), 'FORMAT', 'to end after'],
  'a billion empty strings': [npy('<U0', '1000000000,'), 'LIMIT', 'strings'],
  'one string of 8 GB': [npy('<U2000000000', ''), ['FORMAT', 'LIMIT']],
  'a string that is not Unicode': [
    () => npyFile(npyHeader('<U1', ''), [0, 0, 0, 1]),
    'FORMAT',
    'Unicode',
  ],
  'version 4': [() => npy('|u1', '', 1)().fill(4, 6, 7), 'FORMAT', 'version 4'],
  'a header of 4 GiB': [
    () => Buffer.from('\x93NUMPY\x02\x00\xff\xff\xff\xff{}', 'latin1'),
    'LIMIT',
    '1 MiB',
  ],
});

async function zipOf(files, options) {
  const zip = new ZipWriter(new Uint8ArrayWriter(), {
    useWebWorkers: false,
    dataDescriptor: false,
    ...options,
  });
  for (const [name, bytes] of Object.entries(files))
    await zip.add(name, new Uint8ArrayReader(new Uint8Array(bytes)));
  return Buffer.from(await zip.close());
}

const byte = npy('|u1', '', 1)();

/** 32 MiB of zeros behind a header for `shape`, in a zip that says it holds `claimed` bytes of them. */
async function bomb(shape, claimed) {
  const header = npy('|u1', `${shape},`)();
  const zip = await zipOf({ 'a.npy': Buffer.concat([header, Buffer.alloc(32 * MIB)]) });
  zip.writeUInt32LE(header.length + claimed, 22);
  zip.writeUInt32LE(header.length + claimed, zip.lastIndexOf('PK\x01\x02') + 24);
  return zip;
}

async function twoFalseSizes() {
  const zip = await zipOf({ 'a.npy': byte, 'b.npy': byte });
  for (const record of [zip.indexOf('PK\x01\x02'), zip.lastIndexOf('PK\x01\x02')]) {
    zip.writeUInt32LE(3e9, record + 24);
  }
  return zip;
}

testRefusals('npz', {
  'more inside than the zip says': [() => bomb(2 * MIB, 2 * MIB), 'FORMAT', 'zip is damaged'],
  'more inside than the array says': [() => bomb(10, 32 * MIB), 'FORMAT', 'to end after'],
  'less inside than the array says': [() => bomb(2 ** 30, 32 * MIB), 'FORMAT', 'cut short'],
  'arrays of 6 GB in all': [twoFalseSizes, 'LIMIT', '4 GiB'],
  'a path that leaves it': [() => zipOf({ '../x.npy': byte }), 'FORMAT', "'../x.npy'"],
  'an array where a dict is': [() => zipOf({ 'a/b.npy': byte, 'a.npy': byte }), 'FORMAT', 'taken'],
  'a dict where an array is': [() => zipOf({ 'a.npy': byte, 'a/b.npy': byte }), 'FORMAT', 'taken'],
  '10,000 levels': [() => zipOf({ [`${'a/'.repeat(10_000)}b.npy`]: byte }), 'LIMIT', '64 levels'],
  'another kind of file': [() => zipOf({ 'notes.txt': byte }), 'FORMAT', 'not an npz', 'notes.txt'],
  'a file beside its arrays': [
    () => zipOf({ 'a.npy': byte, 'notes.json': byte }),
    'FORMAT',
    'notes.json',
    'keys',
  ],
  'a file that is not npy': [
    () => zipOf({ 'a.npy': Buffer.alloc(99) }),
    'FORMAT',
    'signature',
    "key 'a'",
  ],
  'a password': [() => zipOf({ 'a.npy': byte }, { password: 'x' }), 'FORMAT', 'encrypted'],
});

test('keys loads an entry of an npz, whatever else the zip holds', async () => {
  const others = ['notes.json', 'meta.json', '../clips/a.wav', '../x.npy', 'b.npy', 'b/mask.npy'];
  const zip = await zipOf(Object.fromEntries([...others, 'a/x.npy'].map((name) => [name, byte])));
  assert.deepEqual(await loaded(zip, { keys: ['a'] }, (td) => td.toList()), { a: { x: 0 } });
  await assert.rejects(load(zip, { keys: ['b'] }), failsWith('FORMAT', 'taken'));
});

test('a zip from another tool loads: zip64 throughout, with entries for its folders', async () => {
  const zip = await zipOf({ 'a/': [], 'a/b.npy': byte }, { zip64: true, dataDescriptor: true });
  assert.deepEqual(await loaded(zip, undefined, (td) => td.toList()), { a: { b: 0 } });
});

// ---- Folders ----

function copyOf(name) {
  const folder = join(newFolder(), 'saved');
  fs.cpSync(fixture(name), folder, { recursive: true });
  return folder;
}

function editMeta(folder, edit) {
  const path = join(folder, 'meta.json');
  fs.writeFileSync(path, JSON.stringify(edit(JSON.parse(fs.readFileSync(path, 'utf8')))));
}

const leaf = { dtype: 'torch.uint8', shape: [2] };
const adding = (entries) => (folder) => editMeta(folder, (meta) => ({ ...meta, ...entries }));
const linking = (name, target, entries) => (folder) => {
  fs.symlinkSync(target, join(folder, name));
  adding(entries)(folder);
};

const FOLDER_FAULTS = {
  'no meta.json': [(folder) => fs.rmSync(join(folder, 'meta.json')), 'no meta.json'],
  'a cut meta.json': [
    (folder) => fs.truncateSync(join(folder, 'note/meta.json'), 9),
    'not JSON',
    "key 'note'",
  ],
  'a missing file': [(folder) => fs.rmSync(join(folder, 'a%2Fb.memmap')), 'missing', "key 'a/b'"],
  'a cut file': [(folder) => fs.truncateSync(join(folder, 'a%2Fb.memmap'), 3), 'cut short'],
  'a missing member': [
    (folder) => fs.rmSync(join(folder, 'ragged/0'), { recursive: true }),
    'member',
  ],
  'a later version': [adding({ _format_version: 2 }), '_format_version', 'update'],
  'a later version inside': [
    (folder) => adding({ _format_version: 2 })(join(folder, 'ragged/1')),
    '_format_version',
    "key 'ragged.1'",
  ],
  'a false shape': [adding({ 'a/b': { ...leaf, shape: [2, 2 ** 30] } }), 'cut short'],
  'a complex tensor': [adding({ 'a/b': { ...leaf, dtype: 'torch.complex64' } }), 'complex64'],
  'a nested tensor': [adding({ 'a/b': { ...leaf, is_nested: true } }), 'nested tensors'],
  'too few rows': [(folder) => adding({ data: [1] })(join(folder, 'rows')), 'a value for each'],
  'a tensor outside': [adding({ '../outside': leaf }), 'missing'],
  'a dict outside': [adding({ '../saved': { type: 'TensorDict' } }), 'missing'],
  'itself as an entry': [adding({ '.': { type: 'TensorDict' } }), 'missing'],
  'a link that leads out': [linking('x.memmap', '../outside.memmap', { x: leaf }), 'leads out'],
  'a link in a circle': [
    linking('ragged/again', '../ragged', { 'ragged/again': { type: 'TensorDict' } }),
    'of its own',
  ],
};

for (const [name, [damage, ...mentions]] of Object.entries(FOLDER_FAULTS)) {
  test(`a folder with ${name} is refused`, async () => {
    const folder = copyOf('stored/version-1');
    fs.writeFileSync(join(folder, '../outside.memmap'), 'xx');
    damage(folder);
    await assert.rejects(load(folder), failsWith('FORMAT', ...mentions));
  });
}

test('a folder that has lost the last member of a stack is refused', async () => {
  const folder = copyOf('stored/version-2');
  fs.rmSync(join(folder, 'alike/2'), { recursive: true });
  await assert.rejects(load(folder), failsWith('FORMAT', 'member', "key 'alike.2'"));
});

// ---- Random damage ----

const loadsOrIsRefused = (source) => load(source).then(consume, failsWith(['FORMAT', 'LIMIT']));
const MANY_RUNS = { ...PROPERTY_RUNS, numRuns: 3 * PROPERTY_RUNS.numRuns };

const splices = fc.array(
  fc.tuple(
    fc.nat(),
    fc.nat(2),
    fc.oneof(
      fc.uint8Array({ maxLength: 2 }),
      fc.constantFrom(...'09,-[]{}()"\'').map((text) => Buffer.from(text)),
    ),
  ),
  { minLength: 1, maxLength: 3 },
);

for (const path of [
  'stored/version-1.safetensors',
  'python/fortran.npy',
  'python/strings.npy',
  'python/small-deflated.npz',
]) {
  test(`${path} with random bytes changed either loads or is refused`, () => {
    const property = fc.asyncProperty(splices, fc.boolean(), async (edits, isStream) => {
      const bytes = [...read(path)];
      for (const [at, removed, added] of edits) bytes.splice(at % bytes.length, removed, ...added);
      const file = Uint8Array.from(bytes);
      await loadsOrIsRefused(isStream ? streamOf(file) : file);
    });
    return fc.assert(property, MANY_RUNS);
  });
}

const oddValue = fc.constantFrom(
  undefined,
  null,
  true,
  -1,
  0,
  1,
  2,
  0.5,
  2 ** 32,
  1e300,
  '',
  'x',
  'dict',
  'lazyStack',
  [],
  [0],
  [1],
  [2],
  [2, 0],
  [0, 2 ** 40],
  [null],
  ['x', 'x'],
  Array(17).fill(1),
  {},
  { toString: 1 },
);

/** A copy of a JSON value, with the part that `choice` picks replaced. */
function withPart(root, choice, value) {
  const copy = structuredClone(root);
  const placesIn = (part) =>
    Object(part) === part
      ? Object.keys(part).flatMap((key) => [[part, key], ...placesIn(part[key])])
      : [];
  const places = placesIn(copy);
  const [owner, key] = places[choice % places.length];
  owner[key] = value;
  return copy;
}

test('safetensors with a random value in its header or its metadata either loads or is refused', () => {
  const bytes = Buffer.from(read('stored/version-1.safetensors'));
  const header = safetensorsHeader(bytes);
  const layout = JSON.parse(header.__metadata__.tensordict);
  const data = bytes.subarray(8 + bytes.readUInt32LE(0));
  const property = fc.asyncProperty(fc.nat(), oddValue, async (choice, value) => {
    const tensordict = JSON.stringify(withPart(layout, choice, value));
    await loadsOrIsRefused(safetensorsFile({ ...header, __metadata__: { tensordict } }, data));
    await loadsOrIsRefused(safetensorsFile(withPart(header, choice, value), data));
  });
  return fc.assert(property, MANY_RUNS);
});

for (const path of ['stored/version-2.safetensors', 'python/names.safetensors']) {
  test(`${path} with a random value in a description either loads or is refused`, () => {
    const bytes = Buffer.from(read(path));
    const header = safetensorsHeader(bytes);
    const data = bytes.subarray(8 + bytes.readUInt32LE(0));
    const keys = fc.constantFrom(
      ...Object.keys(header.__metadata__).filter((key) => key !== 'format'),
    );
    const property = fc.asyncProperty(keys, fc.nat(), oddValue, async (key, choice, value) => {
      const sound = JSON.parse(header.__metadata__[key].replace(/NaN|Infinity/g, '0'));
      const damaged = { [key]: JSON.stringify(withPart(sound, choice, value)) };
      const __metadata__ = { ...header.__metadata__, ...damaged };
      await loadsOrIsRefused(safetensorsFile({ ...header, __metadata__ }, data));
    });
    return fc.assert(property, MANY_RUNS);
  });
}

test('a folder with a random value in a meta.json either loads or is refused', () => {
  const folder = copyOf('stored/version-1');
  fs.cpSync(fixture('python/sub-dict'), join(folder, 'view'), { recursive: true });
  fs.cpSync(fixture('stored/version-2/lists'), join(folder, 'lists'), { recursive: true });
  adding({ view: { type: '_SubTensorDict' }, lists: { type: 'NonTensorStack' } })(folder);
  const inner = fc.constantFrom('.', '.', 'ragged', 'ragged/0', 'rows', 'note', 'view', 'lists');
  const property = fc.asyncProperty(inner, fc.nat(), oddValue, async (name, choice, value) => {
    let sound;
    editMeta(join(folder, name), (meta) => withPart((sound = meta), choice, value));
    await loadsOrIsRefused(folder).finally(() => editMeta(join(folder, name), () => sound));
  });
  return fc.assert(property, MANY_RUNS);
});
