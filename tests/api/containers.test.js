// A TensorDict as a dict: entries, keys, edits, batch sizes, names and locks.
import assert from 'node:assert/strict';
import { lazyStack, NonTensor, Tensor, tensor, TensorDict, zeros } from 'tensordict-wasm';
import { scopedTest, snapshot } from '../support/index.js';
import { dict, inplace, refuses } from './support.js';

const sample = () => dict({ z: [1, 2], n: { y: [3, 4], m: { x: [5, 6] } }, text: ['p', 'q'] });

scopedTest('an entry is a tensor, a container, a source, a plain object or a non-tensor', () => {
  const td = dict({
    tensor: zeros([2]),
    container: dict({}, [2, 5]),
    source: Int8Array.of(1, 2),
    object: { a: [1, 2] },
    map: new Map([['a', [1, 2]]]),
    text: 'v',
  });
  assert.deepEqual(
    td.entries().map(([, entry]) => entry.constructor),
    [Tensor, TensorDict, Tensor, TensorDict, TensorDict, NonTensor],
  );
  assert.deepEqual([td.get('container').batchSize, td.get('object').batchSize], [[2, 5], [2]]);
  assert.deepEqual([new TensorDict().batchSize, new TensorDict({ a: 1 }).toList()], [[], { a: 1 }]);
});

scopedTest("every entry's shape starts with the batch size", () => {
  refuses(() => dict({ n: { bad: [1, 2, 3] } }), 'SHAPE', 'TensorDict', 'n.bad', '[2]', '[3]');
  const [td, shorter] = [sample(), dict({}, [])];
  refuses(() => td.set(['new', 'bad'], 1), 'SHAPE', 'set', 'new.bad');
  refuses(() => td.set('bad', shorter), 'SHAPE', 'bad');
  assert.deepEqual(td.keys(), ['z', 'n', 'text']);
});

scopedTest('batchSize can be assigned, and is checked', () => {
  const td = dict({ a: zeros([2, 3]), n: { b: zeros([2, 3, 4]) }, tag: 'v' });
  td.batchSize = [2, 3];
  assert.deepEqual([td.batchSize, td.get('n').batchSize, td.ndim], [[2, 3], [2, 3], 2]);
  const before = snapshot(td);
  refuses(() => (td.batchSize = [2, 3, 4]), 'SHAPE', 'batchSize', "'a'");
  refuses(() => (td.get('n').batchSize = [2]), 'SHAPE', 'parent');
  td.batchSize.pop();
  assert.deepEqual(snapshot(td), before);
  td.batchSize = [];
  assert.equal(td.set('scalar', 1).get('scalar').item(), 1);
  const stack = lazyStack([{ a: [1] }]);
  refuses(() => (stack.batchSize = [1, 1]), 'SHAPE', 'members');
});

scopedTest('names reach nested dicts, can be assigned, and are checked', () => {
  const td = new TensorDict({ n: dict({}, [2, 3, 4]) }, { batchSize: [2, 3], names: ['r', null] });
  assert.deepEqual(
    [td.names, td.get('n').names],
    [
      ['r', null],
      ['r', null, null],
    ],
  );
  td.names = [null, 'c'];
  assert.deepEqual(td.set('later', {}).get('later').names, [null, 'c']);
  refuses(() => (td.names = ['r']), 'SHAPE', 'names');
  refuses(() => (td.names = ['r', 'r']), 'ARGUMENT', "'r'");
  refuses(() => (td.names = ['r', 1]), 'ARGUMENT');
  td.names = null;
  assert.deepEqual(td.get('n').names, [null, null, null]);
});

scopedTest('a key is any string, and is never split', () => {
  const keys = ['b', '', 'a.b', '2', '1', '\0', '\ud800', '🙂', '{atom:1}', 'k'.repeat(100_000)];
  const td = dict({}, []);
  keys.forEach((key, at) => td.set(key, at));
  assert.deepEqual(td.keys(), keys);
  keys.forEach((key, at) => assert.equal(td.get([key]).item(), at));
  assert.equal(td.has(['a', 'b']), false);
  for (const key of keys) refuses(() => td.set([key, 'x'], 1), 'KEY', key.slice(0, 20));
});

scopedTest('order is insertion order, and a replaced entry keeps its place', () => {
  const td = dict({ c: 1, a: 2, b: 3 }, []);
  assert.deepEqual(td.set('c', 4).delete('a').set('a', 5).keys(), ['c', 'b', 'a']);
  assert.deepEqual(Object.entries(td.toList()).flat(), ['c', 4, 'b', 3, 'a', 5]);
});

scopedTest('a missing key throws, unless there is a fallback', () => {
  const td = sample();
  for (const key of ['gone', ['n', 'gone'], ['z', 'gone'], ['gone', 'y']]) {
    assert.equal(td.has(key), false);
    assert.deepEqual([td.get(key, undefined), td.pop(key, null)], [undefined, null]);
    for (const op of ['get', 'pop', 'delete']) refuses(() => td[op](key), 'KEY', op, 'gone');
  }
  assert.equal(td.get(['n', 'y'], 'unused'), td.get('n').get('y'));
});

scopedTest('set makes the dicts on its path', () => {
  const td = dict({});
  assert.equal(td.set(['a', 'b', 'c'], [1, 2]), td);
  assert.deepEqual([td.toList(), td.get(['a', 'b']).batchSize], [{ a: { b: { c: [1, 2] } } }, [2]]);
});

scopedTest('keys and entries list the top level, or the whole tree', () => {
  const td = sample();
  const [y, m, x] = [
    ['n', 'y'],
    ['n', 'm'],
    ['n', 'm', 'x'],
  ];
  assert.deepEqual(td.keys({ leavesOnly: true }), ['z', 'text']);
  assert.deepEqual(td.keys({ nested: true }), ['z', 'n', y, m, x, 'text']);
  const options = { nested: true, leavesOnly: true };
  assert.deepEqual(td.keys(options), ['z', y, x, 'text']);
  assert.deepEqual(
    td.entries(options).map(([key]) => key),
    td.keys(options),
  );
  for (const [key, entry] of td.entries(options)) assert.equal(entry, td.get(key));
});

scopedTest('toObject and toList hold values only, and byteLength counts the tensors', () => {
  const td = dict({ n: { a: Int16Array.of(1, 2) }, text: ['p', 'q'], none: {} });
  const a = { data: Int16Array.of(1, 2), shape: [2], dtype: 'int16' };
  assert.deepEqual(td.toObject(), { n: { a }, text: ['p', 'q'], none: {} });
  assert.deepEqual(td.toList(), { n: { a: [1, 2] }, text: ['p', 'q'], none: {} });
  assert.ok(dict(td.toObject()).equals(td));
  assert.deepEqual([td.byteLength, sample().byteLength], [4, 24]);
});

scopedTest('rename nests an entry under its own key', () => {
  const td = sample();
  const [z, n] = [td.get('z'), td.get('n')];
  const before = td.toList();
  td.rename('z', ['z', 'deep', 'er']).rename('n', ['n', 'y']);
  assert.deepEqual(td.toList(), { ...before, z: { deep: { er: before.z } }, n: { y: before.n } });
  assert.ok(td.get(['z', 'deep', 'er']) === z && td.get(['n', 'y']) === n);
  assert.deepEqual(td.get('z').batchSize, td.batchSize);

  const ragged = lazyStack([{ ids: [1] }, { ids: [2, 3] }]).rename('ids', ['ids', 'raw']);
  assert.deepEqual(
    ragged.members.map((member) => member.toList()),
    [{ ids: { raw: [1] } }, { ids: { raw: [2, 3] } }],
  );
});

scopedTest('rename moves the entry itself, in place of any that is there', () => {
  const td = sample();
  const [z, m] = [td.get('z'), td.get(['n', 'm'])];
  assert.equal(td.rename('z', ['new', 'w']).rename(['n', 'm'], 'text').rename('n', 'n'), td);
  assert.deepEqual(td.toList(), { n: { y: [3, 4] }, text: { x: [5, 6] }, new: { w: [1, 2] } });
  assert.ok(td.get(['new', 'w']) === z && td.get('text') === m);
  refuses(() => td.rename('gone', 'x'), 'KEY', 'gone');
  refuses(() => td.rename(['n', 'y'], 'n'), 'KEY');
  td.set('longer', dict({}, [2, 3]));
  refuses(() => td.rename(['n', 'y'], ['longer', 'y']), 'SHAPE');
  assert.ok(td.has(['n', 'y']));
});

scopedTest('update reads its entries as they were, so it can swap them', () => {
  const td = dict({ a: [1, 2], b: [3, 4] });
  assert.equal(td.update({ a: td.get('b'), b: td.get('a') }), td);
  assert.deepEqual(td.update(td).toList(), { a: [3, 4], b: [1, 2] });
});

scopedTest('a lock refuses every edit and in-place op, all the way down', () => {
  const td = sample();
  const [inner, leaf] = [td.get('n'), td.set('wide', zeros([2, 1])).get('wide')];
  assert.equal(td.lock(), td);
  const before = snapshot(td);
  const edits = [
    () => td.set('new', [1, 2]),
    () => td.set('z', [1, 2]),
    () => td.update({ n: { y: [0, 0] } }),
    () => td.delete('z'),
    () => td.pop(['n', 'y']),
    () => td.rename('z', 'w'),
    () => (td.batchSize = []),
    () => (td.names = ['r']),
    () => td.pad([0, 1], { inplace }),
    () => inner.set('new', [1, 2]),
    () => inner.unlock(),
    () => leaf.pad([0, 0, 0, 1], { inplace }),
  ];
  for (const edit of edits) refuses(edit, 'LOCKED', 'lock');
  assert.deepEqual([snapshot(td), td.isLocked, inner.isLocked], [before, true, true]);
  assert.deepEqual([td.clone().isLocked, td.select('n').get('n').isLocked], [false, false]);
  assert.equal(td.unlock().pad([0, 1], { inplace }).get('n').isLocked, false);
});

scopedTest('a locked child stops only what would change it', () => {
  const td = sample();
  td.get('n').lock();
  refuses(() => td.roll(1, { inplace }), 'LOCKED', "'n'");
  refuses(() => td.update({ z: [0, 0], n: { y: [0, 0] } }), 'LOCKED');
  assert.deepEqual(td.set('new', [7, 8]).get('z').toList(), [1, 2]);
});

scopedTest('a method_ writes into the same storage, under a lock too', () => {
  const writes = [
    [(td) => td.fill_(7), [7, 7]],
    [(td) => td.fill_('a', 7), [7, 7]],
    [(td) => td.zero_(), [0, 0]],
    [(td) => td.set_('a', [7, 8]), [7, 8]],
    [(td) => td.update_({ a: [7, 8] }), [7, 8]],
    [(td) => td.copy_(dict({ a: [7, 8] })), [7, 8]],
    [(td) => td.maskedFill_([false, true], 7), [1, 7]],
    [(td) => td.setAt_([0], 7), [7, 2]],
  ];
  for (const [write, expected] of writes) {
    const base = tensor([1, 2]);
    const td = dict({ a: base.view([2]) }).lock();
    assert.equal(write(td), td);
    assert.deepEqual(base.toList(), expected, `${write}`);
  }
});
