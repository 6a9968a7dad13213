// A view that outlives its base's data costs its own bytes, and keeps its values.
import assert from 'node:assert/strict';
import { arange, lazyStack, memory, scope, tensor, zeros } from 'tensordict-wasm';
import { dict, freshArena, inplace, MIB, refuses } from '../api/support.js';
import { failsWith, scopedTest, test } from '../support/index.js';

const liveBytes = () => memory.stats().liveBytes;
const grid = (rows, columns) =>
  scope(() =>
    arange(rows * columns)
      .to('int32')
      .view([rows, columns]),
  );

const BUFFERS = {
  dict: (rows) => rows.clone(),
  'lazy stack': (rows) => lazyStack(rows.clone().unbind(0)),
};

for (const [name, make] of Object.entries(BUFFERS)) {
  scopedTest(`a ${name} that grows beside a view of each row holds its data about twice`, () => {
    const row = (i) => scope(() => dict({ x: zeros([1, 64]).fill_(i), note: [`row ${i}`] }, [1]));
    const buffer = make(row(0));
    const views = [];
    for (let i = 1; i <= 300; i++) {
      const added = row(i);
      views.push(buffer.append(added).index(-1));
      added.dispose();
    }
    assert.ok(liveBytes() < 2.1 * buffer.byteLength, `${liveBytes()} for ${buffer.byteLength}`);
    views.forEach((view, i) =>
      assert.deepEqual(view.toList(), { x: Array(64).fill(i + 1), note: `row ${i + 1}` }),
    );
  });
}

const CHANGES = {
  append: (td) => td.append({ x: [Array(100).fill(0)] }),
  pad: (td) => td.pad([1, 0], { inplace }),
  roll: (td) => td.roll(1, 0, { inplace }),
  to: (td) => td.to('float32', { inplace }),
  indexSelect: (td) => td.indexSelect(0, [5, 4], { inplace }),
  apply: (td) => td.apply((leaf) => leaf.add(1), { inplace }),
  set: (td) => scope(() => td.set('x', zeros([100, 100]))),
  delete: (td) => scope(() => td.delete('x')),
  dispose: (td) => td.dispose(),
};

const VIEWS = {
  row: (td) => td.index(3),
  'every other of some rows': (td) => td.index('10:19:2'),
  'broadcast row': (td) => td.index('3:4').expand([1000]),
  'no rows': (td) => td.index('3:3'),
};

for (const [name, change] of Object.entries(CHANGES)) {
  test(`after ${name}, a small view holds only its own values`, () => {
    for (const viewOf of Object.values(VIEWS)) {
      const td = dict({ x: grid(100, 100) }, [100]);
      const view = scope(() => viewOf(td));
      const before = view.toList();
      change(td);
      const ownBytes = name === 'dispose' ? 0 : td.byteLength;
      assert.ok(liveBytes() <= ownBytes + 4000, `${liveBytes()} bytes are alive`);
      if (name !== 'dispose') td.zero_().dispose();
      assert.deepEqual(view.toList(), before);
      view.dispose();
    }
  });
}

scopedTest('a row that a scope returns does not hold the rest, and keeps its strides', () => {
  const row = scope(() => grid(100, 100).index(1, '::2'));
  assert.deepEqual([liveBytes(), row.strides], [99 * 4, [2]]);
  assert.deepEqual(row.toList().slice(0, 3), [100, 102, 104]);
});

scopedTest('after an append, a column holds only its own values', () => {
  const t = grid(100, 100);
  const column = t.index(':', 1);
  t.append([Array(100).fill(0)]);
  assert.equal(liveBytes(), t.byteLength + column.byteLength);
  assert.deepEqual(column.toList().slice(0, 3), [1, 101, 201]);
});

scopedTest('views that overlap still see writes through each other', () => {
  for (const change of [(t) => t.append([0]), (t) => t.dispose()]) {
    const t = arange(100);
    const [far, a, b, c] = ['90:91', '2:5', '4:9:2', '8:10'].map((slice) => t.index(slice));
    change(t);
    b.fill_(-1);
    assert.deepEqual([a.toList(), c.toList(), far.toList()], [[2n, 3n, -1n], [-1n, 9n], [90n]]);
  }
});

scopedTest('a call that is refused leaves the views on their base', () => {
  const td = dict({ x: [1, 2, 3], n: Int8Array.of(1, 2, 3) }, [3]);
  const view = td.index(0);
  refuses(() => td.append({ x: [4], n: [300] }), 'DTYPE');
  refuses(() => td.pad([0, 1], { value: 300, inplace }), 'DTYPE');
  td.fill_(9);
  assert.deepEqual(view.toList(), { x: 9, n: 9 });
});

scopedTest('a view that is lent stays where it is', () => {
  const t = tensor([1, 2, 3, 4, 5, 6, 7, 8]);
  const view = t.index('1:2');
  view.borrow((lent) => {
    t.dispose();
    lent[0] = 9;
  });
  assert.deepEqual(view.toList(), [9]);
});

test('with a small view alive, a pad in place needs no second copy, nor dispose any room', () => {
  freshArena();
  memory.configure({ maxBytes: 8 * MIB });
  scope(() => {
    const t = zeros([6, MIB], { dtype: 'uint8' }).fill_(7);
    const view = t.index(0, ':4');
    t.pad([0, 1], { inplace });
    const large = t.index(1);
    const more = t.index(2, `:${MIB / 2}`);
    t.dispose();
    assert.deepEqual([view.sum().item(), large.amin().item(), more.amin().item()], [28n, 7, 7]);
  });
  freshArena();
});

test('nonzero needs room only for its result', () => {
  freshArena();
  memory.configure({ maxBytes: 9 * MIB });
  for (const dtype of ['bool', 'uint8', 'float32']) {
    scope(() => {
      const t = zeros([dtype === 'float32' ? 2 : 8, MIB], { dtype }).setAt_([1, 70_000], 1);
      assert.deepEqual(t.nonzero().toList(), [[1n, 70_000n]]);
      assert.deepEqual(t.transpose(0, 1).nonzero().toList(), [[70_000n, 1n]]);
    });
  }
  freshArena();
});

test('running out of memory says how many objects were never freed', async () => {
  freshArena();
  memory.configure({ maxBytes: 5 * MIB });
  const make = () => zeros([MIB], { dtype: 'uint8' });
  const forgotten = [make(), make()];
  await null;
  forgotten.push(make(), make());
  assert.throws(make, failsWith('OUT_OF_MEMORY', '4 objects were never freed', 'scope()'));
  for (const each of forgotten.splice(1)) each.dispose();
  assert.throws(
    () => scope(() => [1, 2, 3, 4].map(make)),
    failsWith('OUT_OF_MEMORY', '1 object was never freed', 'scope holds 3 objects'),
  );
  forgotten[0].dispose();
  freshArena();
});
