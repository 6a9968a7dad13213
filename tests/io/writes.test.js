// A save has the values of its call, whatever is written meanwhile, and copies only what it must.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import {
  lazyStack,
  memory,
  NonTensor,
  ones,
  openScope,
  scope,
  stack,
  TensorDict,
  zeros,
} from 'tensordict-wasm';
import { load, save, toBytes } from 'tensordict-wasm/io';
import { CALLS, fillSlots, isOurs, observe } from '../faults/calls.js';
import { failsWith, snapshot, test } from '../support/index.js';
import { consume, loaded, newFolder, randomTensor } from './support.js';

const MIB = 2 ** 20;

const makeDict = () =>
  new TensorDict(
    {
      a: [
        [1, 2],
        [3, 4],
      ],
      inner: { b: [5, 6] },
      text: ['x', 'y'],
    },
    { batchSize: [2] },
  );

const WRITES = {
  zero_: (td) => td.zero_(),
  add_: (td) => td.get('a').add_(1),
  'a write through another view': (td) => td.get('a').transpose(0, 1).index(1).fill_(9),
  setAt_: (td) => td.setAt_(0, { a: [7, 8], text: 'z' }),
  'setAt_ at picks': (td) => td.get('a').setAt_([1, 0], 7),
  set_: (td) => td.set_('a', 7),
  update_: (td) => td.update_({ inner: { b: [0, 0] } }),
  copy_: (td) => td.copy_(td.roll(1)),
  maskedFill_: (td) => td.get('a').maskedFill_([true, false], 0),
  'apply in place': (td) => td.apply((leaf) => leaf.mul(2), { inplace: true }),
  out: (td) => stack([ones([2]), ones([2])], 0, { out: td.get('a') }),
  borrow: (td) => td.borrow(({ a }) => void a.data.fill(0)),
};

for (const [name, write] of Object.entries(WRITES)) {
  test(`${name} does not reach a save that is under way`, async () => {
    const td = makeDict();
    const expected = snapshot(td);
    const path = join(newFolder(), 'x');
    const savings = [
      save(td, path).then(() => path),
      ...['safetensors', 'npz', 'tdz'].map((format) => toBytes(td, { format })),
    ];
    const asNpy = toBytes(td.get('a'));
    scope(() => void write(td));
    assert.notDeepEqual(consume(td, snapshot), expected);
    for (const saving of savings) {
      assert.deepEqual(await loaded(await saving, { batchSize: [2] }, snapshot), expected);
    }
    assert.deepEqual(await loaded(await asNpy, undefined, snapshot), expected.entries[0][1]);
  });
}

/** The tensors and containers among some arguments and their options. */
function savableIn(value) {
  if (isOurs(value)) return value instanceof NonTensor ? [] : [value];
  const hasParts = Array.isArray(value) || value?.constructor === Object;
  return hasParts ? Object.values(value).flatMap(savableIn) : [];
}

test('no public call reaches a save of its receiver or of an argument', async () => {
  const saveAll = (inputs) => Promise.all(inputs.map((input) => toBytes(input)));
  const writers = new Set();
  for (const call of CALLS) {
    const made = openScope();
    const [receiver, args] = made.run(() => [call.receiver(), fillSlots(call.args())]);
    const inputs = savableIn([receiver, args]);
    const [before, expected] = [scope(() => observe(inputs)), await saveAll(inputs)];
    const saving = saveAll(inputs);
    scope(() => void call.run(receiver, args));
    if (
      !isDeepStrictEqual(
        scope(() => observe(inputs)),
        before,
      )
    )
      writers.add(call.name);
    assert.deepEqual(await saving, expected, call.label);
    made.dispose();
  }
  for (const name of ['add_', 'append', 'deleteRows', 'pad']) assert.ok(writers.has(name), name);
});

test('a write from an overlapping view gives the same values during a save', async () => {
  for (const method of ['add_', 'copy_']) {
    const [x, twin] = [0, 1].map(() => randomTensor('int32', [5000]));
    const shift = (t) => scope(() => void t.narrow(0, 1, 4999)[method](t.narrow(0, 0, 4999)));
    shift(twin);
    const saving = toBytes(x);
    shift(x);
    await saving;
    assert.deepEqual(consume(x), consume(twin));
  }
});

test('a save of a few rows keeps them when their buffer changes, and the view is written to', async () => {
  for (const change of [
    (x) => x.append([9]),
    (x) => x.deleteRows([1]),
    (x) => x.pad([2, 0], { inplace: true }),
  ]) {
    const buffer = randomTensor('int32', [1000]);
    const rows = buffer.narrow(0, 1, 3);
    const expected = rows.toList();
    const saving = toBytes(rows);
    change(buffer).zero_().dispose();
    rows.zero_().dispose();
    assert.deepEqual(await loaded(await saving, undefined, (found) => found.toList()), expected);
  }
});

test('a save that begins during a loan has the values of its call, and needs no room', async () => {
  memory.release();
  const x = ones([MIB]);
  const bytes = await x.borrow((data) => {
    const saving = toBytes(x);
    data.fill(2);
    return saving;
  });
  x.dispose();
  assert.ok(await loaded(bytes, undefined, (found) => found.toTypedArray().every((n) => n === 1)));
});

for (const dim of [0, 1, 2]) {
  test(`a large lazy stack along ${dim} is saved as it was, and its members load apart`, async () => {
    const member = (seed) =>
      new TensorDict({ x: randomTensor('int32', [2, 300, 200], seed) }, { batchSize: [2, 300] });
    const input = scope(() => lazyStack([0, 1, 2].map(member), dim));
    const expected = snapshot(input);
    const saving = toBytes(input);
    input.zero_().dispose();
    await loaded(await saving, undefined, (found) => {
      assert.deepEqual(snapshot(found), expected);
      assert.equal(found.members[0].sharesStorage(found.members[1]), false);
    });
  });
}

test('a save during a loop of add_ holds one version', async () => {
  const td = new TensorDict({ x: zeros([2 * MIB]) });
  const path = join(newFolder(), 'x.safetensors');
  let isSaved = false;
  const saving = save(td, path).finally(() => (isSaved = true));
  for (; !isSaved; await setImmediate()) td.add_(1);
  await saving;
  td.dispose();
  assert.equal(await loaded(path, undefined, (found) => found.any()), false);
});

test('a save copies only the pieces that are written to before they are saved', async () => {
  const rows = () => zeros([8, MIB], { dtype: 'uint8' });
  const td = new TensorDict({ a: rows(), b: rows() }, { batchSize: [8] });
  const other = ones([1]);
  const copied = async (write) => {
    memory.resetPeak();
    const before = memory.stats().liveBytes;
    const saving = toBytes(td);
    scope(() => void write());
    await saving;
    return Math.round((memory.stats().peakLiveBytes - before) / MIB);
  };
  assert.equal(await copied(() => other.add_(1)), 0);
  assert.equal(await copied(() => td.get('a').setAt_(7, 1)), 1);
  assert.equal(await copied(() => td.update_({ b: 1 }).update_({ b: 2 })), 8);

  let chunks = 0;
  const write = () => void (++chunks === 16 && td.zero_());
  memory.resetPeak();
  await save(td, new WritableStream({ write }));
  assert.ok(chunks >= 16 && memory.stats().peakLiveBytes < 18 * MIB);
  td.dispose();
  other.dispose();
});

test('with no room for the copy, the write is refused and the save is whole', async (t) => {
  memory.release();
  const x = ones([MIB]);
  memory.configure({ maxBytes: 6 * MIB });
  t.after(() => memory.configure({ maxBytes: Infinity }));
  const saving = toBytes(x);
  assert.throws(() => x.zero_(), failsWith('OUT_OF_MEMORY', 'a save still needs the old values'));
  const bytes = await saving;
  assert.deepEqual(await toBytes(x), bytes);
  x.zero_().dispose();
});

for (const [format, size] of [
  ['safetensors', MIB],
  ['npy', MIB],
  ['npz', 9],
  ['tdz', 9],
]) {
  test(`${format}: a load has the bytes of its call, and outlives the scope of its call`, async () => {
    const x = randomTensor('int32', [size]);
    const input = format === 'npy' ? x : new TensorDict({ x });
    const bytes = await toBytes(input, { format });
    let loading;
    scope(() => void (loading = load(bytes)));
    bytes.fill(0);
    assert.ok(consume(await loading, (found) => found.equals(input)));
    input.dispose();
    x.dispose();
  });
}

for (const format of ['npz', 'tdz']) {
  test(`a large ${format} whose bytes become another during its load is refused`, async () => {
    const [first, second] = [zeros, ones].map((make) =>
      scope(() => new TensorDict({ x: make([MIB]) })),
    );
    const [bytes, other] = await Promise.all([first, second].map((td) => toBytes(td, { format })));
    first.dispose();
    second.dispose();
    const loading = load(bytes);
    bytes.set(other);
    await assert.rejects(loading, failsWith('FORMAT', 'checksum'));
  });
}
