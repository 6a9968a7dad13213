// What the tests of saving and loading share.
import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { LazyStackedTensorDict, NonTensor, scope, Tensor, tensor } from 'tensordict-wasm';
import { load, save } from 'tensordict-wasm/io';
import { arrayFromBytes, ARRAY_OF, bytesOf, numel, seededRandom } from '../support/index.js';

export const fixture = (path) => fileURLToPath(new URL(`fixtures/${path}`, import.meta.url));

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'tensordict-io-')));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

export const newFolder = () => mkdtempSync(join(scratch, 'test-'));

/** Spells out the numbers that plain JSON would lose. */
function describeValue(value) {
  if (Array.isArray(value)) return value.map(describeValue);
  if (typeof value === 'bigint') return { bigint: String(value) };
  if (Object.is(value, -0)) return { number: '-0' };
  if (typeof value === 'number' && !Number.isFinite(value)) return { number: String(value) };
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, describeValue(part)]));
}

/** The values, shapes and names, in the form that tests/exchange/python/describe.py gives Python's. */
export function describe(node) {
  if (node instanceof Tensor) {
    return {
      dtype: node.dtype,
      shape: node.shape,
      hex: bytesOf(node.toTypedArray()).toString('hex'),
    };
  }
  if (node instanceof NonTensor) return { values: describeValue(node.toList({ expand: true })) };
  const names = node.names.some(Boolean) ? { names: node.names } : {};
  if (node instanceof LazyStackedTensorDict) {
    return { stackDim: node.stackDim, members: node.members.map(describe), ...names };
  }
  const entries = node.entries().map(([key, entry]) => [key, describe(entry)]);
  return { batchSize: node.batchSize, entries: Object.fromEntries(entries), ...names };
}

/** The tensors and values alone. The members of a lazy stack go by their numbers. */
export function contents(node) {
  if (node instanceof Tensor) return describe(node);
  if (node instanceof NonTensor) {
    return { values: node.shape.includes(0) ? [] : describeValue(node.toList()) };
  }
  const pairs = node instanceof LazyStackedTensorDict ? node.members.entries() : node.entries();
  return Object.fromEntries(Array.from(pairs, ([key, entry]) => [key, contents(entry)]));
}

/** What `look` makes of an object, which is then disposed. */
export function consume(object, look = describe) {
  try {
    return look(object);
  } finally {
    object.dispose();
  }
}

export async function loaded(source, options, look) {
  return consume(await load(source, options), look);
}

/** Saves what `make` gives, from inside a scope that frees it at once. */
export function saveMade(make, target, options) {
  let saving;
  scope(() => void (saving = save(make(), target, options)));
  return saving;
}

/** Loads each file that tests/exchange/python/write.py put in `folder`. */
export function testPythonFiles(test, folder) {
  const expected = Object.entries(JSON.parse(readFileSync(join(folder, 'expected.json'), 'utf8')));
  assert.notEqual(expected.length, 0);
  for (const [name, description] of expected) {
    test(`${basename(folder)}: Python's ${name} loads`, async () => {
      assert.deepEqual(await loaded(join(folder, name)), description);
    });
  }
}

/** Random bits, so that NaNs and the ends of each range turn up. */
export function randomTensor(dtype, shape, seed = 1) {
  const bytes = seededRandom(seed).bytes(numel(shape) * ARRAY_OF[dtype].BYTES_PER_ELEMENT);
  return tensor(arrayFromBytes(dtype, bytes), { dtype, shape });
}

/** A stream of unknown size, in chunks of `step` bytes. */
export function streamOf(bytes, step = 1000) {
  let at = 0;
  return new ReadableStream({
    pull(controller) {
      if (at < bytes.length) controller.enqueue(bytes.slice(at, (at += step)));
      else controller.close();
    },
  });
}

/** A safetensors file with any header, sound or not. */
export function safetensorsFile(header, data = []) {
  const text = Buffer.from(typeof header === 'string' ? header : JSON.stringify(header));
  const length = Buffer.alloc(8);
  length.writeBigUInt64LE(BigInt(text.length));
  return Buffer.concat([length, text, Buffer.from(data)]);
}

export function safetensorsHeader(bytes) {
  const file = bytesOf(bytes);
  return JSON.parse(file.toString('utf8', 8, 8 + file.readUInt32LE(0)));
}

/** An npy file of version 1 with any header, sound or not. */
export function npyFile(header, data = []) {
  const length = Buffer.alloc(2);
  length.writeUInt16LE(header.length);
  const start = Buffer.from('\x93NUMPY\x01\x00', 'latin1');
  return Buffer.concat([start, length, Buffer.from(header), Buffer.from(data)]);
}

export const npyHeader = (descr, shape) =>
  `{'descr': '${descr}', 'fortran_order': False, 'shape': (${shape}), }\n`;
