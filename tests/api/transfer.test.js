// Carrying containers through postMessage.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { lazyStack, nonTensor, nonTensorStack, scope, tensor, TensorDict } from 'tensordict-wasm';
import { instance, KINDS } from '../ops/kinds.js';
import { DTYPES, scopedTest, snapshot, test } from '../support/index.js';
import { detach, dict, inplace, nestedObjects, refuses } from './support.js';

const MAKERS = {
  ...Object.fromEntries(
    KINDS.filter((kind) => !kind.isTensor).map((kind) => [kind.name, () => instance(kind).node]),
  ),
  'every dtype': () => dict(new Map(DTYPES.map((dtype) => [dtype, tensor([0, 1], { dtype })]))),
  'no batch': () => dict({ scalar: 1n, ['__proto__']: { 2: 1, '': 'v' } }, []),
  expanded: () => dict({ a: [1] }, [1]).expand([3]),
  'other values': () =>
    dict({ one: nonTensor({ at: new Date(5) }), each: nonTensorStack([1n, [2]]) }),
  'a row of strings': () => dict({ text: ['a', 'b'] }).index(1),
  'a stack of none': () => lazyStack([dict({ a: [1, 2] })], 1).pad([0, 0, -1, 0], { inplace }),
  deepest: () => dict(nestedObjects(64, { a: [1, 2] })),
};

/** A snapshot in which subclasses, which do not cross threads, count as TensorDict. */
function withoutClasses(seen) {
  if (seen.members) return { ...seen, members: seen.members.map(withoutClasses) };
  if (!seen.entries) return seen;
  const entries = seen.entries.map(([key, entry]) => [key, withoutClasses(entry)]);
  return { ...seen, class: TensorDict, entries };
}

/** Stored values must always open, so this is never to be edited. */
function versionOne() {
  const member = (...values) => ({
    kind: 'dict',
    batchSize: [],
    names: [],
    entries: [
      [
        'ids',
        {
          kind: 'tensor',
          data: BigInt64Array.from(values),
          shape: [values.length],
          dtype: 'int64',
        },
      ],
    ],
  });
  const batch = () => ({ batchSize: [2], names: ['row'] });
  const entries = [
    [
      'half',
      { kind: 'tensor', data: Uint16Array.of(0x3c00, 0xc000), shape: [2, 1], dtype: 'float16' },
    ],
    ['mask', { kind: 'tensor', data: Uint8Array.of(1, 0), shape: [2], dtype: 'bool' }],
    ['tag', { kind: 'nonTensor', value: 'train' }],
    ['text', { kind: 'nonTensorStack', shape: [2], values: ['a', null] }],
    ['lazy', { kind: 'lazyStack', ...batch(), stackDim: 0, members: [member(1n), member(2n, 3n)] }],
  ];
  return { format: 'tensordict-wasm', version: 1, root: { kind: 'dict', ...batch(), entries } };
}

const entryOf = ({ root }, key) => new Map(root.entries).get(key);

const DAMAGE = [
  (value) => delete value.root,
  (value) => (value.root = entryOf(value, 'mask')),
  (value) => (value.root.batchSize = [3]),
  (value) => (value.root.batchSize = [-2]),
  (value) => (value.root.names = []),
  (value) => (value.root.entries = {}),
  (value) => (value.root.entries.length += 1),
  (value) => value.root.entries.push(['mask', { kind: 'nonTensor', value: 1 }]),
  (value) => value.root.entries.push([1, { kind: 'nonTensor', value: 1 }]),
  (value) => value.root.entries.push(['loop', value.root]),
  (value) => (entryOf(value, 'half').kind = 'sparse'),
  (value) => (entryOf(value, 'half').dtype = 'float8'),
  (value) => (entryOf(value, 'half').dtype = 'int16'),
  (value) => (entryOf(value, 'half').shape = [2, 2]),
  (value) => (entryOf(value, 'half').shape = [-2, -1]),
  (value) => (entryOf(value, 'half').data = [1, 2]),
  (value) => (entryOf(value, 'half').data = new DataView(new ArrayBuffer(4))),
  (value) => detach(entryOf(value, 'half').data),
  (value) => entryOf(value, 'text').values.pop(),
  (value) => entryOf(value, 'lazy').members.pop(),
  (value) => (entryOf(value, 'lazy').stackDim = 1),
  (value) => Object.assign(entryOf(value, 'lazy'), { batchSize: [2, 7], names: [null, null] }),
  (value) => (entryOf(value, 'lazy').members[1] = { kind: 'nonTensor', value: 1 }),
];

test('every kind of container goes to a worker and back, by transfer', async (context) => {
  const worker = new Worker(new URL('echo-worker.js', import.meta.url));
  context.after(() => worker.terminate());
  for (const [name, make] of Object.entries(MAKERS)) {
    const original = scope(make);
    const before = snapshot(original);
    const { value, transfer } = original.toTransferable();
    worker.postMessage(value, transfer);
    assert.ok(
      transfer.every((buffer) => buffer.byteLength === 0),
      name,
    );

    const back = TensorDict.fromTransferable((await once(worker, 'message'))[0]);
    assert.deepEqual([snapshot(back), snapshot(original)], [withoutClasses(before), before], name);
    for (const each of [original, back]) each.dispose();
  }
});

scopedTest('the buffers to transfer hold the tensors and no more', () => {
  const td = dict({ a: tensor(new Float32Array(1000)).narrow(0, 5, 2), n: { b: [true, false] } });
  assert.deepEqual(
    td.toTransferable().transfer.map((buffer) => buffer.byteLength),
    [8, 2],
  );
});

scopedTest('a value of version 1 opens', () => {
  const td = TensorDict.fromTransferable(versionOne());
  assert.deepEqual([td.batchSize, td.names, td.get('half').dtype], [[2], ['row'], 'float16']);
  assert.deepEqual(td.exclude('lazy').toList(), {
    half: [[1], [-2]],
    mask: [true, false],
    tag: 'train',
    text: ['a', null],
  });
  const members = td.get('lazy').members.map((member) => member.toList());
  assert.deepEqual(members, [{ ids: [1n] }, { ids: [2n, 3n] }]);
});

scopedTest('a value of an unknown version is refused', () => {
  for (const version of [0, 2, '1', undefined]) {
    const value = { ...versionOne(), version };
    refuses(() => TensorDict.fromTransferable(value), 'ARGUMENT', 'version', `${version}`);
  }
});

scopedTest('the whole of { value, transfer } is refused, naming the part to pass', () => {
  const whole = dict({}).toTransferable();
  refuses(() => TensorDict.fromTransferable(whole), 'ARGUMENT', "'value'");
});

for (const damage of DAMAGE) {
  test(`a damaged value is refused: ${`${damage}`.replace('(value) => ', '')}`, () => {
    const value = versionOne();
    damage(value);
    refuses(() => TensorDict.fromTransferable(value), 'ARGUMENT', 'fromTransferable', 'damaged');
  });
}
