// Files go both ways between this package and numpy, safetensors and tensordict.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import fc from 'fast-check';
import {
  lazyStack,
  nonTensor,
  nonTensorStack,
  scope,
  TensorDict,
  tensorclass,
  zeros,
  zerosLike,
} from 'tensordict-wasm';
import { load, save } from 'tensordict-wasm/io';
import { readText, root } from '../../scripts/lib/project.js';
import { python } from '../../scripts/lib/python.js';
import { assertPrintsItsComments } from '../docs/examples.js';
import { sample } from '../io/samples.js';
import {
  consume,
  contents,
  describe,
  loaded,
  newFolder,
  randomTensor,
  testPythonFiles,
} from '../io/support.js';
import { trees } from '../io/trees.js';
import { bytesOf, DTYPES, PROPERTY_RUNS, test } from '../support/index.js';

const script = (name) => fileURLToPath(new URL(`python/${name}`, import.meta.url));

const written = newFolder();
python([script('write.py'), written, '--all']);

const NUMPY_DTYPES = DTYPES.filter((dtype) => dtype !== 'bfloat16');
const ODD_KEYS = [
  '__proto__',
  'a.b',
  'a b',
  ' a ',
  'a:b',
  'a"b',
  'a\nb',
  'é✓𝄞',
  '10',
  '2',
  '100%',
  '',
  '..',
];
const UNSAFE_KEYS = [
  'a/b',
  'a%2Fb',
  'a b',
  'a%20b',
  '../x',
  'a\0b',
  'x:0',
  'a\\b',
  '.',
  '%',
  '_class',
];

/** Fields and folders that mean something in a saved folder of some kind. */
const FIELD_KEYS =
  `_format_version _names _completed_save _is_non_tensor _tensordict _source _pytree_type
  type dtype data index stack_dim num_members custom_op batch_size names other.pickle`.split(/\s+/);

const byKeys = (keys) => new Map(keys.map((key, seed) => [key, randomTensor('int16', [2], seed)]));
const byDTypes = (dtypes) => new Map(dtypes.map((dtype) => [dtype, randomTensor(dtype, [2, 3])]));
const transposed = () => randomTensor('float32', [700, 500]).transpose(0, 1);
const edges = () => ({ scalar: 1.5, transposed: transposed(), expanded: zeros([1]).expand([3]) });
const strings = () =>
  new TensorDict(
    {
      rows: [
        ['a', 'é✓𝄞'],
        ['', 'a\0b'],
      ],
    },
    { batchSize: [2, 2] },
  );
class Step extends tensorclass({ obs: 'float32', label: 'string' }) {}

const EVERY_KEY = [...ODD_KEYS, ...UNSAFE_KEYS, ...FIELD_KEYS];

let seed = 0;
const alike = (batchSize, names) =>
  new TensorDict(
    {
      x: randomTensor('float32', [...batchSize, 2], seed++),
      inner: { y: randomTensor('int8', batchSize, seed++) },
      note: 'hi',
    },
    { batchSize, names },
  );
const ragged = () =>
  lazyStack(
    [1, 3].map(
      (size) => new TensorDict({ ids: zeros([2, size]), [size]: 'x' }, { batchSize: [2] }),
    ),
    1,
  );

const inFormats = (extensions, makers) =>
  Object.fromEntries(
    Object.entries(makers).flatMap(([name, make]) => extensions.map((end) => [name + end, make])),
  );

/** Python must find in each file just what was saved. */
const SAME = {
  ...Object.fromEntries(
    NUMPY_DTYPES.map((dtype) => [`${dtype}.npy`, () => randomTensor(dtype, [2, 3])]),
  ),
  'scalar.npy': () => randomTensor('int64', []),
  'vector.npy': () => randomTensor('uint8', [5]),
  'empty.npy': () => zeros([2, 0]),
  'transposed.npy': transposed,
  'stored.npz': () => sample('version-1.npz'),
  'edges.npz': () =>
    new TensorDict({ ...edges(), keys: byKeys(ODD_KEYS), rows: strings().get('rows') }),
  'nothing.npz': () => new TensorDict(),
  'dtypes.flat.safetensors': () => new TensorDict(byDTypes(DTYPES)),
  'edges.flat.safetensors': () => new TensorDict({ ...edges(), empty: zeros([0, 2]) }),
  'keys.flat.safetensors': () => new TensorDict(byKeys([...ODD_KEYS, ...UNSAFE_KEYS])),
  'nothing.flat.safetensors': () => new TensorDict(),
  'dtypes.mapped.tdz': () => new TensorDict({ é: 1, inner: byDTypes(DTYPES), none: zeros([0]) }),
  ...inFormats(['', '.tdz', '.safetensors'], {
    dtypes: () => new TensorDict(byDTypes(DTYPES), { batchSize: [2] }),
    edges: () => new TensorDict({ ...edges(), empty: zeros([0, 2]), nothing: {} }),
    'keys-of-tensors': () => new TensorDict({ 'x y': byKeys(EVERY_KEY) }, { batchSize: [2] }),
    'keys-of-dicts': () => new TensorDict(new Map(EVERY_KEY.map((key) => [key, byKeys([key])]))),
    'keys-of-strings': () => new TensorDict(new Map(EVERY_KEY.map((key) => [key, `${key}!`]))),
    numbers: () =>
      new TensorDict({ all: nonTensor([NaN, -Infinity, -0, 2n ** 53n + 1n, 2 ** 60]) }),
    names: () => alike([2, 3], ['row', 'time']),
    'stacked-first': () => lazyStack([alike([]), alike([])]),
    'stacked-last'() {
      const stack = lazyStack([alike([2]), alike([2]), alike([2])], 1);
      stack.names = ['row', 'time'];
      return new TensorDict({ stack }, { batchSize: [2], names: ['row'] });
    },
    tensorclass: () => new Step({ obs: [[1], [2]], label: 'a' }, { batchSize: [2] }),
  }),
  ...inFormats(['', '.tdz'], {
    strings: () =>
      new TensorDict(
        { grid: strings(), padded: ['a', null], one: 'x', json: nonTensor({ a: [1] }) },
        { batchSize: [2] },
      ),
    lists: () =>
      new TensorDict(
        { spans: nonTensorStack([[[1, 2]], [null]]), none: nonTensorStack([[], []]) },
        { batchSize: [2] },
      ),
    ragged,
    'empty-buffer': () => zerosLike(new Step({ obs: [1, 2], label: 'a' }), { batchSize: [0] }),
  }),
};

const RANDOM = inFormats(
  ['', '.tdz', '.safetensors'],
  Object.fromEntries(
    fc
      .sample(trees, { ...PROPERTY_RUNS, numRuns: Math.ceil(PROPERTY_RUNS.numRuns / 3) })
      .map((make, at) => [`random-${at}`, make]),
  ),
);

const [saved, savedAgain] = [newFolder(), newFolder()];
const expected = {};
for (const [name, make] of Object.entries({
  ...SAME,
  ...RANDOM,
  'whole.flat.safetensors': () => sample('version-1.safetensors'),
  'ragged.safetensors': ragged,
  'strings.safetensors': strings,
})) {
  const input = scope(make);
  await save(input, join(saved, name));
  expected[name] = consume(input, (x) => ({ description: describe(x), contents: contents(x) }));
}
const whole = sample('version-1.safetensors');
const found = JSON.parse(python([script('read.py'), saved, savedAgain]));

testPythonFiles(test, written);

for (const name of Object.keys(SAME)) {
  test(`Python loads our ${name}`, async () => {
    assert.deepEqual(found[name].description, expected[name].description);
    const { again } = found[name];
    if (again) assert.deepEqual(await loaded(join(savedAgain, name)), again);
  });
}

test("what Python's safetensors schema cannot say still has every tensor and value there", () => {
  for (const name of ['ragged.safetensors', 'strings.safetensors']) {
    assert.deepEqual(found[name].contents, expected[name].contents);
  }
  assert.deepEqual(found['ragged.safetensors'].description.batchSize, [2]);
  assert.deepEqual(found['strings.safetensors'].description.batchSize, [2, 2]);
});

for (const name of Object.keys(RANDOM)) {
  test(`${name} goes to Python and back`, async () => {
    const part = name.endsWith('.safetensors') ? 'contents' : 'description';
    assert.deepEqual(found[name][part], expected[name][part]);
    assert.deepEqual(await loaded(join(savedAgain, name)), found[name].again);
  });
}

test('safetensors finds every tensor of a nested container, under its joined path', () => {
  const { entries } = found['whole.flat.safetensors'].description;
  assert.deepEqual(entries['a.b'], describe(whole.get('a.b')));
  assert.deepEqual(entries['a.b#2'], describe(whole.get(['a', 'b'])));
  assert.deepEqual(entries['__metadata__#2'], describe(whole.get('__metadata__')));
  assert.deepEqual(entries['ragged.1.ids'], describe(whole.get('ragged').members[1].get('ids')));
  assert.equal(Object.keys(entries).length, DTYPES.length + 9);
});

test("the guide's replay buffer goes to Python and comes back with its returns", async () => {
  const guide = readText(join(root, 'docs/files.md'));
  const [, there, inPython, back] = guide.match(
    /^## A replay buffer.*?```js\n(.*?)```.*?```python\n(.*?)```.*?```mjs\n(.*?)```/ms,
  );
  const folder = newFolder();
  const run = (code) => {
    const resolved = code.replace(
      /'(tensordict-wasm[^']*)'/g,
      (_, name) => `'${import.meta.resolve(name)}'`,
    );
    const options = { cwd: folder, encoding: 'utf8' };
    assertPrintsItsComments(
      code,
      execFileSync(process.execPath, ['--input-type=module', '-e', resolved], options),
    );
  };
  run(there);
  python(['-c', inPython], { cwd: folder });
  run(back);
});

test("all-MiniLM-L6-v2's checkpoint loads from its URL, and safetensors reads it back", async () => {
  const hub = process.env.HF_ENDPOINT || 'https://huggingface.co';
  const response = await fetch(
    `${hub}/sentence-transformers/all-MiniLM-L6-v2/resolve/main/model.safetensors`,
  );
  const [original, ours] = ['original', 'ours'].map((name) =>
    join(newFolder(), `${name}.safetensors`),
  );
  const [weights, bytes] = await Promise.all([load(response.clone()), response.arrayBuffer()]);
  writeFileSync(original, new Uint8Array(bytes));
  await save(weights, ours);

  const hash = (leaf) => createHash('sha256').update(bytesOf(leaf.toTypedArray())).digest('hex');
  const summarise = (td) =>
    Object.fromEntries(
      td.entries().map(([key, leaf]) => [key, [leaf.dtype, leaf.shape, hash(leaf)]]),
    );
  const summary = consume(weights, summarise);
  assert.deepEqual(summary['embeddings.word_embeddings.weight'][1], [30522, 384]);
  assert.deepEqual(await loaded(original, undefined, summarise), summary);
  for (const path of [original, ours]) {
    assert.deepEqual(JSON.parse(python([script('checkpoint.py'), path])), summary);
  }
});
