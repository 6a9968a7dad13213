// `borrow`: a live view that nothing moves, frees or detaches until the loan ends.
import assert from 'node:assert/strict';
import { setImmediate } from 'node:timers/promises';
import { lazyStack, memory, scope, tensor, zeros } from 'tensordict-wasm';
import { ARRAY_OF, DTYPES, failsWith, live, scopedTest, test } from '../support/index.js';
import { assertDisposed, dict, freshArena, inplace, linearBytes, MIB, refuses } from './support.js';

const isLent = () => memory.blocks().some((block) => block.lent);
const bytes = (count) => zeros([count], { dtype: 'uint8' });

scopedTest('a loan is a live, writable view, and gives the result of its callback', () => {
  const base = tensor([1, 2, 3, 4]);
  const middle = base.narrow(0, 1, 2);
  const result = middle.borrow((view) => {
    view[0] = 9;
    assert.deepEqual(base.toList(), [1, 9, 3, 4]);
    middle.fill_(5);
    return [...view];
  });
  assert.deepEqual([result, isLent()], [[5, 5], false]);
});

scopedTest('every dtype lends its TypedArray, and so does an empty tensor', () => {
  for (const dtype of DTYPES) {
    for (const length of [0, 3]) {
      zeros([length], { dtype }).borrow((view) => {
        assert.deepEqual(view, new ARRAY_OF[dtype](length));
      });
    }
  }
});

scopedTest('a container lends all its leaves, laid out as toObject()', () => {
  const td = dict({ a: [1, 2], n: { b: Int8Array.of(3, 4) }, text: ['x', 'y'], tag: 'v' }).lock();
  td.borrow((views) => {
    assert.deepEqual(views, td.toObject());
    views.n.b.data[1] = -1;
  });
  assert.deepEqual(td.get(['n', 'b']).toList(), [3, -1]);
});

scopedTest('only contiguous tensors are lent', () => {
  const strided = zeros([2, 2]).transpose(0, 1);
  const [td, stack] = [dict({ n: { strided } }), lazyStack([{ a: 1 }])];
  refuses(() => strided.borrow(assert.fail), 'SHAPE', 'contiguous');
  refuses(() => td.borrow(assert.fail), 'SHAPE', 'n.strided');
  refuses(() => stack.borrow(assert.fail), 'SHAPE', 'members');
});

scopedTest('a throw ends the loan', () => {
  const error = new Error('from the callback');
  assert.throws(() => zeros([1]).borrow(() => assert.fail(error)), error);
  assert.equal(isLent(), false);
});

test('an async loan lasts until its promise settles, either way', async () => {
  const lent = tensor([1, 2]);
  const fulfilled = lent.borrow(async (view) => {
    await setImmediate();
    return view[1];
  });
  assert.ok(isLent());
  assert.deepEqual([await fulfilled, isLent()], [2, false]);

  const error = new Error('from the callback');
  const rejected = lent.borrow(() => ({ then: (_, reject) => reject(error) }));
  assert.ok(isLent());
  await assert.rejects(rejected, error);
  assert.equal(isLent(), false);
  lent.dispose();
});

test('loans overlap, and may end in any order', async () => {
  const lent = tensor([1]);
  const ends = [];
  const loans = [0, 1].map(() => lent.borrow(() => new Promise((end) => ends.push(end))));
  lent.dispose();
  ends[0]();
  await loans[0];
  assert.deepEqual([isLent(), memory.release()], [true, false]);
  ends[1]();
  await loans[1];
  assert.equal(isLent(), false);
});

scopedTest('a dispose is deferred, so the lent bytes are not reused', () => {
  const td = dict({ a: [1, 2] });
  td.borrow(({ a }) => {
    td.dispose();
    assertDisposed(td);
    assert.equal(live().liveBytes, 8);
    for (let i = 0; i < 100; i++) tensor([7, 7]).dispose();
    assert.deepEqual([...a.data], [1, 2]);
  });
  assert.deepEqual(live(), { liveNodes: 0, liveBytes: 0 });
});

test('a loan outlasts the scope of its tensor', async () => {
  const read = (view) => setImmediate().then(() => view[0]);
  const { pending } = scope(() => ({ pending: tensor([3]).borrow(read) }));
  tensor([8]).dispose();
  assert.equal(await pending, 3);
});

scopedTest('an in-place op leaves the lent bytes alone', () => {
  const calls = [
    (td) => td.pad([1, 0], { inplace }),
    (td) => td.pad([-1, 0], { inplace }),
    (td) => td.roll(1, { inplace }),
    (td) => td.to('int8', { inplace }),
    (td) => td.indexSelect(0, [1, 0], { inplace }),
    (td) => td.where([false, true], 9, { inplace }),
  ];
  for (const call of calls) {
    const td = dict({ a: [1, 2] });
    const expected = call(td.clone()).toList();
    td.borrow(({ a }) => {
      call(td);
      assert.deepEqual([[...a.data], td.toList()], [[1, 2], expected], `${call}`);
    });
  }
});

test('holes are closed around a lent block, which stays where it is', () => {
  freshArena();
  memory.reserve(4 * MIB);
  scope(() => {
    const [below, lent, hole, neighbour] = [bytes(MIB), tensor([1, 2]), bytes(MIB), bytes(MIB)];
    neighbour.fill_(7);
    lent.borrow((view) => {
      for (const each of [below, hole]) each.dispose();
      bytes(1.5 * MIB).fill_(9);
      assert.deepEqual([...view], [1, 2]);
      assert.equal(memory.blocks().find((block) => block.lent).offset, view.byteOffset);
    });
    assert.ok(neighbour.toTypedArray().every((value) => value === 7));
  });
});

test('an op that would grow linear memory is refused, and changes nothing', () => {
  freshArena();
  scope(() => {
    const [lent, other] = [tensor([1, 2]), dict({ a: [3, 4] })];
    const size = linearBytes();
    lent.borrow((view) => {
      refuses(() => bytes(size), 'BORROWED', 'zeros', 'reserve');
      refuses(() => other.pad([0, size], { inplace }), 'BORROWED', 'pad');
      refuses(() => memory.reserve(size), 'BORROWED');
      refuses(() => other.borrow(assert.fail, { reserve: size }), 'BORROWED');
      assert.deepEqual([[...view], other.toList(), linearBytes()], [[1, 2], { a: [3, 4] }, size]);
    });
    assert.equal(bytes(size).numel, size);
  });
});

test('reserve secures room for the ops inside a loan', () => {
  freshArena();
  scope(() => {
    const lent = tensor([1, 2]);
    const padded = lent.borrow((view) => tensor(view).pad([0, MIB]), { reserve: 5 * MIB });
    assert.deepEqual(padded.narrow(0, 0, 3).toList(), [1, 2, 0]);
    refuses(() => lent.borrow(assert.fail, { reserve: -1 }), 'ARGUMENT', 'reserve');
    refuses(() => lent.borrow(assert.fail, { reserve: 2 ** 32 }), 'LIMIT');
    assert.equal(isLent(), false);
  });
});

test('returning a view on linear memory is refused, however it is wrapped', async () => {
  class RuntimeTensor {
    constructor(data) {
      this.data = data;
    }
  }
  const wrappers = [
    (view) => view,
    (view) => view.subarray(1),
    (view) => view.buffer,
    (view) => new DataView(view.buffer),
    (view) => [{ deep: [view] }],
    (view) => new Map([['feed', new RuntimeTensor(view)]]),
  ];
  const td = dict({ a: [1, 2] });
  const lent = td.get('a');
  for (const wrap of wrappers) {
    refuses(() => lent.borrow(wrap), 'BORROWED', 'copy');
    await assert.rejects(
      lent.borrow(async (view) => wrap(view)),
      failsWith('BORROWED'),
    );
  }
  refuses(() => td.borrow((views) => views), 'BORROWED');
  assert.deepEqual(
    lent.borrow((view) => view.slice()),
    Float32Array.of(1, 2),
  );
  td.dispose();
});
