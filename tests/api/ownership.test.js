// Who frees what: results, adoption, lent entries, and entries that leave their container.
import assert from 'node:assert/strict';
import { lazyStack, nonTensor, scope, stack, tensor, zeros } from 'tensordict-wasm';
import { live, scopedTest, test } from '../support/index.js';
import { assertDisposed, dict, inplace, refuses } from './support.js';

const UNCHANGING_OPS = [
  (x) => x.pad([0, 0]),
  (x) => x.contiguous(),
  (x) => x.reshape([2]),
  (x) => x.to('float32'),
  (x) => x.squeeze(),
  (x) => x.index(),
  (x) => x.flatten(),
  (x) => x.roll(0),
  (x) => x.repeat([1]),
  (x) => x.chunk(1)[0],
];

// Each puts `child` under the key or position 0 of the container that it returns.
const ADOPTERS = {
  'the constructor': (child) => dict({ 0: child }),
  set: (child) => dict({}).set('0', child),
  update: (child) => dict({}).update({ 0: child }),
  apply: (child) => scope(() => dict({ 0: [0, 0] })).apply(() => child),
};

scopedTest('a result is a new object, even when nothing changed', () => {
  for (const input of [tensor([1, 2]), dict({ a: [1, 2] })]) {
    const expected = input.toList();
    for (const op of UNCHANGING_OPS) {
      const result = op(input);
      assert.notEqual(result, input);
      result.dispose();
      assert.deepEqual(input.toList(), expected);
    }
  }
});

scopedTest('inplace and out return the existing object', () => {
  const [input, out] = [tensor([1, 2]), zeros([1, 2])];
  assert.equal(input.contiguous({ inplace }), input);
  assert.equal(stack([input], { out }), out);
});

test('dispose is idempotent, and never frees what took the same place', () => {
  const first = zeros([2]);
  first.dispose();
  const second = tensor([1, 2]);
  first.dispose();
  first[Symbol.dispose]();
  assertDisposed(first, 'dispose()');
  assert.deepEqual(second.toList(), [1, 2]);
  second[Symbol.dispose]();
});

test('use after dispose says what disposed it', () => {
  const td = dict({ replaced: [1, 2], deleted: [1, 2], last: [1, 2] });
  const [replaced, deleted, last] = td.entries().map(([, entry]) => entry);
  td.set('replaced', [3, 4]).delete('deleted').dispose();
  assertDisposed(replaced, 'set');
  assertDisposed(deleted, 'delete');
  assertDisposed(last, 'container', 'dispose()');

  const members = lazyStack([{ a: 1 }, { a: 2 }]);
  const [cropped] = members.members;
  members.pad([-1, 0], { inplace });
  assertDisposed(cropped, 'in-place');
  refuses(() => members.set('b', last), 'DISPOSED', 'set');
  members.dispose();
});

for (const [name, adopt] of Object.entries(ADOPTERS)) {
  scopedTest(`${name} adopts what is free-standing`, () => {
    for (const child of [zeros([2]), dict({ a: [1, 2] }), lazyStack([{}, {}]), nonTensor(1)]) {
      const td = adopt(child);
      assert.equal(td.get('0'), child);
      child.dispose();
      assert.equal(child.ndim, 1);
      td.dispose();
      assertDisposed(child);
    }
  });

  scopedTest(`${name} enters what has a parent as a new node on the same storage`, () => {
    const home = dict({ a: [1, 2] });
    const td = adopt(home.get('a'));
    assert.ok(td.get('0') !== home.get('a') && td.sharesStorage(home));
    home.dispose();
    assert.deepEqual(td.toList(), { 0: [1, 2] });
  });

  scopedTest(`${name} leaves alone what is older than the running scope`, () => {
    const older = tensor([1, 2]);
    scope(() => {
      const td = adopt(older);
      assert.ok(td.get('0') !== older && td.sharesStorage(older));
    });
    assert.deepEqual(older.toList(), [1, 2]);
  });
}

test('temporaries need no dispose, outside a scope too', () => {
  const td = dict({ a: zeros([2]), n: { b: dict({ c: zeros([2]) }) } });
  td.set(['x', 'y'], zeros([2])).update({ n: dict({ d: zeros([2]) }) });
  td.apply((leaf) => leaf.clone(), { inplace });
  td.apply((leaf) => leaf.to('int8')).dispose();
  const members = lazyStack([td, dict({})]);
  members.set('dealt', zeros([2, 2])).dispose();
});

test('an entry dealt out to the members of a lazy stack is freed when it is deleted', () => {
  const members = lazyStack([{}, {}]);
  const before = live();
  members.set('a', zeros([2, 1000])).delete('a');
  assert.deepEqual(live(), before);
  members.dispose();
});

test('one object under two keys is adopted once', () => {
  const twice = tensor([1, 2]);
  const td = dict({ a: twice, b: twice });
  assert.ok(td.get('a') === twice && td.get('b') !== twice);
  assert.deepEqual(td.delete('a').toList(), { b: [1, 2] });
  td.dispose();
});

test('a call that throws adopts nothing', () => {
  const [child, td, locked] = [dict({ a: [1, 2] }), dict({}), dict({}).lock()];
  const other = dict({}, [3]);
  refuses(() => dict({ child, bad: [1] }), 'SHAPE');
  refuses(() => td.update({ child, bad: [1] }), 'SHAPE');
  refuses(() => td.set('n', { child, bad: undefined }), 'ARGUMENT');
  refuses(() => locked.set('child', child), 'LOCKED');
  refuses(() => lazyStack([child, other]), 'SHAPE');
  for (const each of [td, locked, other]) each.dispose();
  assert.deepEqual(child.toList(), { a: [1, 2] });
  child.dispose();
});

scopedTest('a container cannot go inside itself', () => {
  const td = dict({ n: {} });
  const inner = td.get('n');
  refuses(() => td.set('loop', td), 'ARGUMENT', 'cycle', 'loop');
  refuses(() => inner.set('loop', td), 'ARGUMENT', 'cycle');
  refuses(() => td.update({ n: { deep: { td } } }), 'ARGUMENT', 'cycle');
  refuses(() => scope(() => td.set(['n', 'loop'], inner)), 'ARGUMENT', 'cycle');
});

test('a lent entry needs no dispose, and follows in-place ops', () => {
  const td = dict({ n: { a: [1, 2] } });
  const before = live();
  const entry = td.get(['n', 'a']);
  entry.dispose();
  assert.deepEqual(live(), before);
  td.pad([0, 1], { inplace }).to('int64', { inplace });
  assert.deepEqual([entry.toList(), td.get('n').get('a') === entry], [[1n, 2n, 0n], true]);
  td.dispose();
});

test('setting a key to its own entry does nothing', () => {
  const td = dict({ a: [1, 2], b: [3, 4] });
  const entry = td.get('a');
  td.set('a', entry).update({ a: entry });
  assert.deepEqual([td.get('a') === entry, td.keys(), entry.toList()], [true, ['a', 'b'], [1, 2]]);
  td.dispose();
});

test('an entry can be replaced by a part or a view of itself', () => {
  const td = dict({ n: { a: [1, 2] } });
  td.set('n', td.get(['n', 'a']));
  assert.deepEqual(td.set('n', td.get('n').unsqueeze(1)).toList(), { n: [[1], [2]] });
  td.dispose();
});

test('a replaced or deleted entry passes to the running scope, where it can be set again', () => {
  const td = dict({ a: [1, 2], b: [3, 4], n: { c: [5, 6] } });
  const [a, b, c] = [td.get('a'), td.get('b'), td.get(['n', 'c'])];
  scope(() => {
    td.set('a', [0, 0]).delete('b').delete('n');
    assert.deepEqual(
      [b.toList(), c.toList()],
      [
        [3, 4],
        [5, 6],
      ],
    );
    td.set('again', a);
  });
  assert.deepEqual([td.get('again') === a, a.toList()], [true, [1, 2]]);
  for (const each of [b, c]) assertDisposed(each, 'scope');
  td.dispose();
});

test('pop hands the entry to the caller', () => {
  const td = dict({ n: { a: [1, 2] }, b: [3, 4] });
  const [lent, inside] = [td.get('n'), td.get(['n', 'a'])];
  assert.equal(td.pop('n'), lent);
  scope(() => void td.pop('b'));
  assert.deepEqual([td.keys(), live().liveBytes], [[], 8]);
  td.dispose();
  assert.deepEqual([lent.get('a') === inside, inside.toList()], [true, [1, 2]]);
  lent.dispose();
});

test("a lazy stack's get and pop give results, which are the caller's", () => {
  const members = lazyStack([{ a: 1 }, { a: 2 }]);
  const [got, popped] = [members.get('a'), members.pop('a')];
  assert.deepEqual(
    members.members.map((member) => member.keys()),
    [[], []],
  );
  members.dispose();
  assert.deepEqual(
    [popped.fill_(7).toList(), got.toList()],
    [
      [7, 7],
      [1, 2],
    ],
  );
  for (const each of [got, popped]) each.dispose();
});

test('a view holds its storage when the base is padded or disposed', () => {
  const base = tensor([1, 2, 3]);
  const view = base.narrow(0, 1, 2);
  base.pad([2, -1], { inplace }).fill_(9).dispose();
  assert.deepEqual(view.toList(), [2, 3]);
  view.dispose();
});

scopedTest("a dropped member's object never stands for a member that is made later", () => {
  const stacked = lazyStack([{}, {}]);
  for (let round = 0; round < 20; round++) {
    const [dropped] = stacked.members;
    stacked.pad([-1, 0], { inplace }).pad([0, 1], { inplace });
    assertDisposed(dropped);
    assert.deepEqual(
      stacked.members.map((member) => member.ndim),
      [0, 0],
    );
  }
});
