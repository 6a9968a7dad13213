// append and zerosLike. tests/faults runs append in random programs too.
import assert from 'node:assert/strict';
import {
  arange,
  cat,
  lazyStack,
  LazyStackedTensorDict,
  memory,
  nonTensor,
  nonTensorStack,
  scope,
  tensor,
  tensorclass,
  TensorDict,
  zeros,
  zerosLike,
} from 'tensordict-wasm';
import { dict, freshArena, linearBytes, MIB, refuses } from '../api/support.js';
import { DTYPES, scopedTest, snapshot, test } from '../support/index.js';

const ints = (values) => tensor(values, { dtype: 'int32' });
const member = (ids, more) => new TensorDict({ ids: ints(ids), ...more });
const idsOf = (stack) => stack.members.map((each) => each.get('ids').toList());

class Step extends tensorclass({ reward: 'float32', action: 'int64', label: 'string' }) {}

/** `rows` is refused, and `x` is as it was. */
function refusesRows(x, rows, code, ...mentions) {
  const before = snapshot(x);
  refuses(() => x.append(rows), code, 'append', ...mentions);
  assert.deepEqual(snapshot(x), before);
}

scopedTest('a tensor of any dtype and strides gets what cat would give', () => {
  const layouts = [(t) => t, (t) => t.transpose(0, 1), (t) => t.narrow(0, 1, 1).expand([2, 2])];
  for (const dtype of DTYPES) {
    for (const layOut of layouts) {
      const [x, rows] = [0, 4].map((first) =>
        scope(() =>
          layOut(
            arange(first, first + 4)
              .view([2, 2])
              .to(dtype),
          ),
        ),
      );
      const expected = cat([x, rows]);
      assert.equal(x.append(rows), x);
      assert.ok(x.equals(expected) && x.isContiguous, dtype);
    }
  }
});

scopedTest('rows take the dtype of the leaf, and must fit it', () => {
  const x = tensor([1n]);
  x.append([2 ** 40 + 1])
    .append(Float32Array.of(3))
    .append(tensor([true]))
    .append([]);
  assert.deepEqual(x.toList(), [1n, 2n ** 40n + 1n, 3n, 1n]);
  refusesRows(x, [0.5], 'DTYPE', '0.5');
  refusesRows(x, ['a'], 'DTYPE', 'non-tensor');
  refusesRows(x, 5, 'SHAPE', 'unsqueeze');
  refusesRows(x, [[5]], 'SHAPE', '[1, 1]');
  refusesRows(tensor(1), [1], 'SHAPE', 'no dimension');
});

scopedTest("a plain object's first dimension counts its rows", () => {
  const inner = dict({ y: ints([[1, 2]]) }, [1, 2]);
  const td = dict({ tag: 'a', x: [1], inner }, [1]);
  td.append({
    tag: 'b',
    inner: {
      y: [
        [3, 4],
        [5, 6],
      ],
    },
    x: [2, 3],
  });
  assert.deepEqual([td.batchSize, inner.batchSize], [[3], [3, 2]]);
  assert.deepEqual(td.toList(), {
    tag: ['a', 'b', 'b'],
    x: [1, 2, 3],
    inner: {
      y: [
        [1, 2],
        [3, 4],
        [5, 6],
      ],
    },
  });
  td.append({ tag: [], x: [], inner: { y: zeros([0, 2]) } });
  assert.deepEqual(td.batchSize, [3]);

  const likeARecord = dict({ data: [1], shape: [1] }, [1]).append({ data: [2], shape: [1] });
  assert.deepEqual(likeARecord.toList(), { data: [1, 2], shape: [1, 1] });
});

scopedTest('rows that do not suit the whole tree change nothing', () => {
  const td = dict({ a: [1, 2], tag: 'v', n: { b: ints([[1], [2]]) } });
  const good = { a: [3], tag: 'w', n: { b: [[3]] } };
  refusesRows(td, { ...good, n: {} }, 'KEY', "'b'", "key 'n'");
  refusesRows(td, { ...good, extra: [1] }, 'KEY', "'extra'");
  refusesRows(td, { ...good, n: [1] }, 'KEY', 'a container');
  refusesRows(td, { ...good, n: { b: [[3], [4]] } }, 'SHAPE', "'n.b'");
  refusesRows(td, { ...good, n: { b: [[3, 4]] } }, 'SHAPE', "'n.b'", '[1, 2]');
  refusesRows(td, { ...good, n: { b: [[0.5]] } }, 'DTYPE', "'n.b'");
  refusesRows(td, { ...good, a: 3 }, 'SHAPE', "'a'");
  refusesRows(td, { ...good, tag: [1] }, 'DTYPE', "'tag'");
  refusesRows(td, td.index(0), 'SHAPE', 'unsqueeze');
  refusesRows(td, td.unsqueeze(0), 'SHAPE');
  refusesRows(td, tensor([1]), 'KEY', 'a container');
  const huge = td.expand([2 ** 30, 2]);
  refuses(() => huge.append(huge), 'LIMIT', 'append');
});

scopedTest('non-tensors become one value for each row, even equal ones', () => {
  const shared = {};
  const td = dict({ tag: 'a', any: nonTensor(shared) }, [1]);
  const [tag, view] = [td.get('tag'), td.index(':')];
  td.append(td).append({ tag: [null], any: nonTensorStack([[1, 2]]) });
  assert.deepEqual(td.toList(), { tag: ['a', 'a', null], any: [shared, shared, [1, 2]] });
  assert.equal(td.get('tag'), tag);
  assert.equal(view.get('tag').toList(), 'a');
  assert.deepEqual(nonTensorStack(['a']).append(['b']).toList(), ['a', 'b']);

  const stack = lazyStack([{ tag: 'a' }]);
  assert.deepEqual(stack.append(stack).toList(), { tag: ['a', 'a'] });
});

scopedTest('locks and parents refuse it, and entries follow it', () => {
  const td = dict({ a: [1, 2], n: { b: [3, 4] } });
  const [a, n] = [td.get('a'), td.get('n')];
  refusesRows(a, [3], 'SHAPE', "parent's batch size");
  refusesRows(n, { b: [5] }, 'SHAPE', "parent's batch size");
  n.lock();
  refusesRows(td, td, 'LOCKED', "'n'");
  n.unlock();
  td.append(td);
  assert.deepEqual([a.toList(), n.batchSize], [[1, 2, 1, 2], [4]]);
  refusesRows(lazyStack([{ a: 1 }]).get('a'), [2], 'LOCKED', 'stacked copy');

  const unbatched = new TensorDict({ log: [1] });
  unbatched.get('log').append([2]);
  assert.deepEqual(unbatched.toList(), { log: [1, 2] });
});

scopedTest('views and loans keep the old storage, and the rows are copied', () => {
  for (const x of [dict({ a: [1, 2] }), lazyStack([{ a: 1 }, { a: 2 }])]) {
    const last = x.index('-1:');
    x.append(last).fill_(7);
    assert.deepEqual([x.toList(), last.toList()], [{ a: [7, 7, 7] }, { a: [2] }]);
  }
  const t = tensor([1, 2]);
  t.borrow(
    (view) => {
      t.append([3]).add_(1);
      assert.deepEqual([...view], [1, 2]);
    },
    { reserve: 1024 },
  );
  assert.deepEqual(t.toList(), [2, 3, 4]);
});

scopedTest('the last view on a block grows within it', () => {
  const tail = scope(() => arange(1000).narrow(0, 500, 500));
  memory.resetPeak();
  const before = memory.stats().liveBytes;
  assert.deepEqual(tail.append(BigInt64Array.of(7n)).toList().slice(-3), [998n, 999n, 7n]);
  assert.equal(memory.stats().liveBytes, before - 499 * 8);
  assert.equal(memory.stats().peakLiveBytes, before + 8);
});

scopedTest('a lazy stack gains members, which may be ragged', () => {
  const stack = lazyStack([member([1]), member([2, 3])]);
  stack.names = ['row'];
  const [first] = stack.members;
  stack.append({ ids: [[4, 5, 6]] }).append(lazyStack([{ ids: [7] }, { ids: [], note: 'x' }]));
  assert.deepEqual(idsOf(stack), [[1], [2, 3], [4, 5, 6], [7], []]);
  assert.deepEqual(new Set(stack.members.map((each) => each.get('ids').dtype)), new Set(['int32']));
  assert.deepEqual([stack.batchSize, stack.names], [[5], ['row']]);
  assert.equal(stack.members[0], first);
  assert.equal(stack.append({ ids: [[8]] }).members.length, 6);

  const alike = lazyStack([member([1])]);
  refusesRows(alike, { idz: [[1]] }, 'KEY', "'ids'");
  refusesRows(alike, { ids: [[0.5]] }, 'DTYPE', "'ids'");
  const keyless = lazyStack([]).append({ x: [0.5], ids: Int8Array.of(1) });
  assert.deepEqual([keyless.get('x').dtype, keyless.get('ids').dtype], ['float32', 'int8']);
});

scopedTest('across its stack dimension, each member of a lazy stack gets its own rows', () => {
  const column = (...rows) => dict({ ids: ints(rows) }, [rows.length]);
  const ragged = lazyStack([column([1]), column([2, 3])], 1);
  ragged.append(lazyStack([column([4]), column([5, 6])], 1));
  assert.deepEqual(idsOf(ragged), [
    [[1], [4]],
    [
      [2, 3],
      [5, 6],
    ],
  ]);
  refusesRows(ragged, { ids: [[[7], [8]]] }, 'SHAPE', 'member 1');

  const alike = lazyStack([column(1), column(2)], 1).append({ ids: [[3, 4]] });
  assert.deepEqual(alike.toList(), {
    ids: [
      [1, 2],
      [3, 4],
    ],
  });
  refusesRows(alike, { ids: [[5, 0.5]] }, 'DTYPE', 'member 1');
});

scopedTest('zerosLike makes an empty buffer from one example', () => {
  const step = new Step({ reward: 0.5, action: [1, 2], label: 'go' });
  for (const example of [step, lazyStack([step.clone()])]) {
    const buffer = zerosLike(example, { batchSize: [0] });
    assert.equal(buffer.constructor, example.constructor);
    buffer.append(step.unsqueeze(0)).append({ reward: [1], action: [[3, 4]], label: ['stop'] });
    assert.ok(buffer.index(1) instanceof Step);
    assert.deepEqual(buffer.toList(), {
      reward: [0.5, 1],
      action: [
        [1n, 2n],
        [3n, 4n],
      ],
      label: ['go', 'stop'],
    });
  }
});

scopedTest('zerosLike keeps keys, dtypes, names and the sizes past the batch', () => {
  const n = dict({ b: ints([[1, 2, 3]]) }, [1, 3]);
  const td = new TensorDict({ a: [true], tag: 'v', n }, { batchSize: [1], names: ['row'] }).lock();
  const blank = zerosLike(td, { batchSize: [2] });
  assert.deepEqual(blank.toList(), {
    a: [false, false],
    tag: [null, null],
    n: {
      b: [
        [0, 0, 0],
        [0, 0, 0],
      ],
    },
  });
  assert.deepEqual(
    [blank.names, blank.isLocked, blank.get('n').batchSize],
    [['row'], false, [2, 3]],
  );
  assert.deepEqual(zerosLike(td, { batchSize: [] }).toList(), {
    a: false,
    tag: null,
    n: { b: [0, 0, 0] },
  });
  assert.deepEqual(zerosLike(td, { batchSize: [4, 5] }).get(['n', 'b']).shape, [4, 5, 3]);
  assert.deepEqual(zerosLike(td).batchSize, [1]);
  assert.ok(zerosLike(ints([[1, 2]]).transpose(0, 1)).equals(ints([[0], [0]])));
  refuses(() => zerosLike(td.get('a'), { batchSize: [2] }), 'ARGUMENT', 'zerosLike', 'container');
});

scopedTest('zerosLike keeps a lazy stack lazy while its stack dimension is left', () => {
  const ragged = lazyStack([member([1]), member([2, 3])]);
  assert.deepEqual(idsOf(zerosLike(ragged)), [[0], [0, 0]]);
  assert.deepEqual(idsOf(zerosLike(ragged, { batchSize: [3] })), [[0], [0, 0], [0]]);
  const regrown = zerosLike(zerosLike(ragged, { batchSize: [0] }), { batchSize: [2] });
  assert.ok(regrown instanceof LazyStackedTensorDict);
  assert.deepEqual(idsOf(regrown), [[0], [0]]);
  assert.deepEqual(zerosLike(regrown, { batchSize: [] }).toList(), { ids: [0] });
});

function stepOf(width) {
  return dict(Object.fromEntries([...'abcd'].map((key) => [key, zeros([1, width])])), [1]);
}

test('a long run of appends needs little more memory than its data', () => {
  freshArena();
  scope(() => {
    const step = stepOf(64);
    const buffer = zerosLike(step, { batchSize: [0] });
    for (let row = 0; row < 20_000; row++) buffer.append(step.fill_(row));
    assert.ok(
      buffer
        .get('c')
        .index(':', 63)
        .equals(arange(20_000, { dtype: 'float32' })),
    );
    assert.ok(linearBytes() < 1.3 * buffer.byteLength, String(linearBytes()));
  });
});

test('spare room is given back before an append or anything else runs out of memory', () => {
  freshArena();
  memory.configure({ maxBytes: 8 * MIB });
  scope(() => {
    const step = stepOf(256);
    const buffer = zerosLike(step, { batchSize: [0] });
    while (buffer.byteLength < 6 * MIB) buffer.append(step);
    zeros([1.25 * MIB], { dtype: 'uint8' }).dispose();
    assert.throws(() => {
      for (;;) buffer.append(step);
    }, /out of memory/);
    assert.ok(buffer.byteLength > 7.3 * MIB, String(buffer.byteLength));
    refusesRows(buffer, step, 'OUT_OF_MEMORY');
  });
  freshArena();
});
