// Ops on keys rather than on rows, over every container kind.
import assert from 'node:assert/strict';
import { full, scope, TensorDict, tensor } from 'tensordict-wasm';
import {
  checkEach,
  failsWith,
  live,
  nodesOf,
  scopedTest,
  snapshot,
  test,
} from '../support/index.js';
import { instance, KINDS } from './kinds.js';
import { filledCell, lazyDims, mapCells, rowsOf } from './rows.js';
import { assertRefused, assertSameNodes, dict } from './small.js';

const CONTAINERS = KINDS.filter((kind) => !kind.isTensor);
const OPEN = CONTAINERS.filter((kind) => !kind.isClass);
const EVEN = CONTAINERS.filter((kind) => !kind.isUneven);

function onEach(kinds, name, check) {
  test(name, () =>
    checkEach(
      kinds,
      (kind) => check(instance(kind).node, kind),
      (kind) => kind.name,
    ),
  );
}

const editEntries = (rows, edit) => rows.map((row) => ({ ...row, entries: edit(row.entries) }));
const without = (dropped) => (entries) => entries.filter(([key]) => key !== dropped);
const fillKey = (rows, filledKey, value) =>
  editEntries(rows, (entries) =>
    entries.map(([key, cell]) => [key, key === filledKey ? filledCell(cell, value) : cell]),
  );
const likeB = (td, value) => full(td.batchSize, value, { dtype: 'int64' });

onEach(CONTAINERS, 'select and exclude keep some keys, on the same storage', (td) => {
  const [rows, { liveBytes }] = [rowsOf(td), live()];
  const [selected, excluded] = [td.select('b'), td.exclude('a')];
  assert.equal(live().liveBytes, liveBytes);
  const onlyB = (entries) => entries.filter(([key]) => key === 'b');
  assert.deepEqual(rowsOf(selected), editEntries(rows, onlyB));
  assert.deepEqual(rowsOf(excluded), editEntries(rows, without('a')));
  assert.deepEqual([selected.names, excluded.names], [td.names, td.names]);
  assert.deepEqual(rowsOf(td), rows);
  assertRefused(td, () => td.select('b', 'absent'), 'KEY', 'select', 'absent');
});

onEach(OPEN, 'rename, delete and pop edit one key', (td) => {
  const rows = rowsOf(td);
  const b = snapshot(td.get('b'));
  assert.equal(td.rename('b', ['deep', 'er']), td);
  assert.deepEqual([td.has('b'), snapshot(td.get(['deep', 'er']))], [false, b]);
  assert.deepEqual(snapshot(td.pop(['deep', 'er'])), b);
  td.delete('deep');
  assert.deepEqual(rowsOf(td), editEntries(rows, without('b')));
  assertRefused(td, () => td.rename('absent', 'c'), 'KEY', 'rename', 'absent');
});

for (const [name, edit] of Object.entries({
  set: (td, value) => td.set('b', value),
  update: (td, value) => td.update({ b: value }),
})) {
  onEach(CONTAINERS, `${name} replaces an entry, and not its storage's contents`, (td) => {
    const [rows, view] = [rowsOf(td), td.index('...')];
    assert.equal(edit(td, likeB(td, 3)), td);
    assert.deepEqual(rowsOf(td), fillKey(rows, 'b', 3));
    assert.deepEqual(rowsOf(view), rows);
    const [fitting, misfit] = [likeB(td, 4), full([5], 4, { dtype: 'int64' })];
    assertRefused(td, () => edit(td, misfit), 'SHAPE', name);
    td.lock();
    assertRefused(td, () => edit(td, fitting), 'LOCKED', name);
  });
}

for (const [name, write] of Object.entries({
  fill_: (td) => td.fill_('b', 3),
  set_: (td) => td.set_('b', likeB(td, 3)),
  update_: (td) => td.update_({ b: likeB(td, 3) }),
})) {
  onEach(CONTAINERS, `${name} writes one key in its own storage, when locked too`, (td) => {
    const [rows, view, nodes] = [rowsOf(td), td.index('...'), nodesOf(td)];
    td.lock();
    assert.equal(write(td), td);
    assert.deepEqual(rowsOf(view), fillKey(rows, 'b', 3));
    assertSameNodes(nodesOf(td), nodes);
  });
}

const pathsOf = (td) => td.keys({ nested: true, leavesOnly: true }).map((key) => [key].flat());

onEach(
  OPEN.filter((kind) => !kind.isUneven),
  'flattenKeys and unflattenKeys keep every leaf',
  (td) => {
    const flat = td.flattenKeys('/');
    const back = flat.unflattenKeys('/');
    assert.deepEqual(
      flat.keys(),
      pathsOf(td).map((path) => path.join('/')),
    );
    assert.deepEqual(pathsOf(back), pathsOf(td));
    for (const path of pathsOf(td)) {
      const leaf = snapshot(td.get(path));
      assert.deepEqual(
        [snapshot(flat.get(path.join('/'))), snapshot(back.get(path))],
        [leaf, leaf],
      );
    }
  },
);

onEach(CONTAINERS, 'equals compares values, dtypes, keys and batch sizes', (td, kind) => {
  assert.equal(td.equals(instance(kind).node), true);
  assert.equal(td.equals(td.clone()), true);
  const different = [td.to('float64'), td.exclude('b'), td.unsqueeze(0)];
  if (kind.input !== 'empty') different.push(td.clone().setAt_([-1, -1, -1], 1));
  for (const other of different)
    assert.deepEqual([td.equals(other), other.equals(td)], [false, false]);
});

onEach(CONTAINERS, 'iteration gives the slices of the first dimension', (td) => {
  const slices = [...td];
  assert.equal(slices.length, td.batchSize[0]);
  assert.deepEqual(slices.flatMap(rowsOf), rowsOf(td));
});

onEach(EVEN, 'toList and toObject read every leaf', (td) => {
  const [lists, records] = [td.toList(), td.toObject()];
  for (const path of pathsOf(td)) {
    const at = (tree) => path.reduce((node, key) => node[key], tree);
    const entry = td.get(path);
    assert.deepEqual(at(lists), entry.toList());
    assert.deepEqual(at(records), entry.dtype ? entry.toObject() : entry.toList());
  }
});

onEach(CONTAINERS, 'a transfer rebuilds an equal container', (td) => {
  const { value, transfer } = td.toTransferable();
  const rebuilt = TensorDict.fromTransferable(structuredClone(value, { transfer }));
  assert.equal(rebuilt.equals(td), true);
  assert.deepEqual([rebuilt.names, lazyDims(rebuilt)], [td.names, lazyDims(td)]);
});

for (const inplace of [false, true]) {
  onEach(
    CONTAINERS,
    `apply with inplace ${inplace} maps every tensor, and keeps the rest`,
    (td) => {
      const [rows, dims] = [rowsOf(td), lazyDims(td)];
      const result = td.apply((leaf) => leaf.clone().fill_(1), { inplace });
      const ones = rows.map((row) =>
        mapCells(row, (cell) => (cell.values ? filledCell(cell, 1) : cell)),
      );
      assert.equal(result === td, inplace);
      assert.deepEqual(rowsOf(result), ones);
      assert.deepEqual([result.names, lazyDims(result)], [td.names, dims]);
      assert.deepEqual(rowsOf(td), inplace ? ones : rows);
    },
  );

  onEach(
    CONTAINERS,
    `apply with inplace ${inplace} changes nothing if the callback throws`,
    (td) => {
      const [before, alive] = [snapshot(td), live()];
      let early;
      const failLate = (leaf) => (early ? assert.fail('late') : (early = leaf.to('int8')));
      assert.throws(() => td.apply(failLate, { inplace }), /late/);
      early.dispose();
      assert.deepEqual([snapshot(td), live()], [before, alive]);
    },
  );
}

scopedTest('apply with batchSize adds an op that changes the batch', () => {
  const make = () => dict({ a: [1, 2], n: { b: [[3], [4]] } }, [2]);
  const twice = (leaf) => leaf.repeatInterleave(2, { dim: 0 });
  for (const inplace of [false, true]) {
    const result = make().apply(twice, { batchSize: [4], inplace });
    assert.deepEqual(snapshot(result), snapshot(twice(make())));
    const td = make();
    assertRefused(td, () => scope(() => td.apply(twice, { inplace })), 'SHAPE', 'apply');
  }
});

scopedTest('apply may return the leaf itself, which the result then shares', () => {
  const td = dict({ a: [1, 2] }, [2]);
  const same = td.apply((leaf) => leaf);
  assert.ok(same.get('a') !== td.get('a') && same.get('a').sharesStorage(td.get('a')));
  same.dispose();
  assert.deepEqual(td.apply((leaf) => leaf, { inplace: true }).toList(), { a: [1, 2] });
});

scopedTest('apply in place is refused under a lock', () => {
  const td = dict({ a: [1, 2], n: { b: [3, 4] } }, [2]);
  td.get('n').lock();
  assertRefused(td, () => td.apply((leaf) => leaf.clone(), { inplace: true }), 'LOCKED', 'apply');
});

scopedTest('select, exclude and update take paths, and merge nested dicts', () => {
  const td = dict({ a: 1, n: { b: 2, c: 3 } }, []);
  assert.deepEqual(td.select(['n', 'c']).toList(), { n: { c: 3 } });
  assert.deepEqual(td.exclude(['n', 'c'], 'absent').toList(), { a: 1, n: { b: 2 } });
  assert.deepEqual(td.update({ n: { c: 4, d: 5 } }).toList(), { a: 1, n: { b: 2, c: 4, d: 5 } });
});

scopedTest('an update that fails on a late key sets no early one', () => {
  const td = dict({ a: [1, 2] }, [2]);
  assertRefused(td, () => td.update({ a: [3, 4], b: [5, 6], late: [7] }), 'SHAPE', 'late');
});

scopedTest('keys that would collide are refused, so that no entry is lost', () => {
  const clash = dict({ 'n.b': 1, n: { b: 2 } }, []);
  assertRefused(clash, () => clash.flattenKeys(), 'KEY', 'n.b');
  const underLeaf = dict({ n: 1, 'n.b': 2 }, []);
  assertRefused(underLeaf, () => underLeaf.unflattenKeys(), 'KEY', 'unflattenKeys');
});

scopedTest('equals follows torch.equal, and ignores key order and names', () => {
  assert.equal(tensor([NaN]).equals(tensor([NaN])), false);
  assert.equal(tensor([0]).equals(tensor([-0])), true);
  assert.equal(dict({ a: [1], b: [2] }, [1], ['x']).equals(dict({ b: [2], a: [1] }, [1])), true);
  assert.equal(dict({ s: ['a'] }, [1]).equals(dict({ s: ['b'] }, [1])), false);
  assert.throws(() => [...dict({}, [])], failsWith(['INDEX', 'SHAPE']));
});
