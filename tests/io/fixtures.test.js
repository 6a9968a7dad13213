// Files that Python wrote, and files that earlier versions of this package wrote.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { scope, tensorclass } from 'tensordict-wasm';
import { load, toBytes } from 'tensordict-wasm/io';
import { failsWith, snapshot, test } from '../support/index.js';
import { sample, SAMPLE_NAMES } from './samples.js';
import { consume, fixture, loaded, testPythonFiles } from './support.js';

testPythonFiles(test, fixture('python'));
testPythonFiles(test, fixture('python-0.12'));

for (const name of SAMPLE_NAMES) {
  test(`the stored ${name} still opens`, async () => {
    const found = await loaded(fixture(`stored/${name}`), undefined, snapshot);
    assert.deepEqual(found, consume(sample(name), snapshot));
  });
}

for (const name of ['version-2.safetensors', 'version-2.tdz']) {
  test(`the stored ${name} is what a save writes today`, async () => {
    const input = sample(name);
    const bytes = await toBytes(input, { format: name.split('.')[1] });
    input.dispose();
    assert.deepEqual(Buffer.from(bytes), readFileSync(fixture(`stored/${name}`)));
  });
}

test('the npz fixtures have the local sizes of 0xFFFFFFFF that numpy writes', () => {
  assert.equal(readFileSync(fixture('python/stored.npz')).readUInt32LE(18), 0xffffffff);
});

test('a Python tensorclass loads as a dict that ours can take', async () => {
  class Step extends tensorclass({ obs: 'float32', label: 'string' }) {}
  const label = (td) => scope(() => new Step(td).label.toList());
  assert.equal(await loaded(fixture('python/tensorclass'), undefined, label), 'left');
});

const REFUSED = {
  'object.npy': ['an object array', 'never unpickled'],
  'structured.npy': ['structured'],
  'complex.npy': ['complex', '<c8'],
  'dates.npy': ['datetime64'],
  'object.npz': ['an object array', "key 'bad'"],
  'float8.safetensors': ['F8_E4M3', "key 'bad'"],
  'zipped.pt': ['PyTorch .pt'],
  'old.pt': ['PyTorch .pt'],
  pickled: ['pickled', "key 'bad'"],
  'pickled.tdz': ['pickled', "key 'bad'"],
  consolidated: ['td.consolidate()'],
  'lzma.tdz': ['LZMA', "key 'good'"],
  'written-in-place.tdz': ['checksum', 'refresh_archive_checksums'],
};

for (const [name, mentions] of Object.entries(REFUSED)) {
  test(`${name} is refused by name`, () =>
    assert.rejects(
      load(fixture(`python/refused/${name}`)),
      failsWith('FORMAT', /^load: /, ...mentions),
    ));
}

test('keys can leave out the entry that would be refused', async () => {
  for (const name of ['object.npz', 'float8.safetensors', 'pickled', 'pickled.tdz']) {
    const { entries } = await loaded(fixture(`python/refused/${name}`), { keys: ['good'] });
    assert.deepEqual(Object.keys(entries), ['good']);
  }
});
