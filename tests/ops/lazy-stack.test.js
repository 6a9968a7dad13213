// What is particular to lazy stacks: members' identities, uneven members and empty stacks.
import assert from 'node:assert/strict';
import { cat, LazyStackedTensorDict, lazyStack, stack, tensor, TensorDict } from 'tensordict-wasm';
import { failsWith, scopedTest } from '../support/index.js';
import { assertRefused, assertSameNodes, bothWays, dict, lazyOf, memberLists } from './small.js';

const inplace = true;
const three = () => lazyOf({ a: 1 }, { a: 2 }, { a: 3 });
const ROWS = [
  { a: [1], p: 10 },
  { a: [2, 3], q: 20 },
  { a: [4, 5, 6], n: { r: 30 } },
];
const uneven = () => lazyOf(...ROWS);

scopedTest('a lazy stack adopts its members, and inserts the stack dimension', () => {
  for (const [dim, stackDim, batchSize] of [
    [0, 0, [2, 3]],
    [1, 1, [3, 2]],
    [-1, 1, [3, 2]],
  ]) {
    const members = [dict({ a: [1, 2, 3] }, [3]), dict({ a: [4, 5, 6] }, [3])];
    const lazy = lazyStack(members, dim);
    assert.deepEqual([lazy.stackDim, lazy.batchSize], [stackDim, batchSize]);
    assertSameNodes(lazy.members, members);
    assert.ok(lazy.toTensorDict().equals(stack(members, dim)));
    assert.equal(lazy.toTensorDict().constructor, TensorDict);
  }
});

scopedTest('members must have one batch size', () => {
  const members = [dict({}, [2]), dict({}, [3])];
  assert.throws(() => lazyStack(members), failsWith('SHAPE', 'lazyStack', '1'));
  assert.throws(() => lazyStack([members[0]], 2), failsWith('INDEX', 'lazyStack'));
});

scopedTest('cropping in place drops members, and keeps the others', () => {
  const lazy = three();
  const members = lazy.members;
  assert.equal(lazy.pad([-1, 0], { inplace }), lazy);
  assertSameNodes(lazy.members, members.slice(1));
  assertRefused(lazy, () => lazy.pad([-5, 0], { inplace }), 'SHAPE', 'pad');
});

const KEEPS = {
  constant: [[1, 2], 1],
  replicate: [[2, 1], 2],
  reflect: [[2, 2], 2],
  symmetric: [[3, 1], 3],
  circular: [[2, 3], 2],
};

for (const [mode, [widths, start]] of Object.entries(KEEPS)) {
  scopedTest(
    `${mode} padding in place keeps members in their rows, and adds separate copies`,
    () => {
      const lazy = three();
      const members = lazy.members;
      lazy.pad(widths, { mode, inplace });
      assertSameNodes(lazy.members.slice(start, start + 3), members);
      lazy.members.forEach((member, at) => member.fill_('a', at));
      assert.deepEqual(lazy.get('a').toList(), [...lazy.members.keys()]);
    },
  );
}

scopedTest('new members are shaped like the edge member on their side', () => {
  const lazy = bothWays(uneven, (x, options) => x.pad([1, 1], { value: 9, ...options }));
  const [left, right] = [
    { a: [9], p: 9 },
    { a: [9, 9, 9], n: { r: 9 } },
  ];
  assert.deepEqual(memberLists(lazy), [left, ...ROWS, right]);
});

scopedTest('a value by key reaches new members', () => {
  const value = { q: 1, n: { r: 2 } };
  const lazy = bothWays(uneven, (x, options) => x.pad([0, 1], { value, ...options }));
  assert.deepEqual(memberLists(lazy).at(-1), { a: [0, 0, 0], n: { r: 2 } });
});

scopedTest('uneven members keep every key, each in its row', () => {
  const moves = [
    [(x, options) => x.roll(1, 0, options), [2, 0, 1]],
    [(x, options) => x.roll(1, options), [2, 0, 1]],
    [(x, options) => x.contiguous(options), [0, 1, 2]],
    [(x, options) => x.gather(0, [2, 2, 0], options), [2, 2, 0]],
    [(x, options) => x.pad([-1, 2], { mode: 'reflect', ...options }), [1, 2, 1, 0]],
  ];
  for (const [call, order] of moves) {
    assert.deepEqual(
      memberLists(bothWays(uneven, call)),
      order.map((at) => ROWS[at]),
    );
  }
  assert.deepEqual(memberLists(cat([uneven(), uneven()], 0)), [...ROWS, ...ROWS]);
});

scopedTest('an uneven stack lists the common keys, and refuses to be read as one', () => {
  const lazy = uneven();
  assert.deepEqual(lazy.keys(), ['a']);
  for (const read of [
    () => lazy.get('a'),
    () => lazy.toList(),
    () => lazy.toObject(),
    () => lazy.toTensorDict(),
  ]) {
    assertRefused(lazy, read, 'SHAPE');
  }
  assertRefused(lazy, () => lazy.get('p'), 'KEY', 'p');
});

scopedTest('an op that takes the stack dimension away gives views of the members', () => {
  const lazy = uneven();
  const parts = [...lazy.unbind(0), lazy.index(-1), lazy.narrow(0, 1, 1).squeeze(0)];
  [0, 1, 2, 2, 1].forEach((row, at) => {
    assert.equal(parts[at].constructor, TensorDict);
    assert.deepEqual(parts[at].toList(), ROWS[row]);
    assert.ok(parts[at].get('a').sharesStorage(lazy.members[row].get('a')));
  });
});

scopedTest('a stack cropped to nothing stays a lazy stack, and cannot grow', () => {
  const lazy = bothWays(three, (x, options) => x.pad([-1, -2], options));
  assert.ok(lazy instanceof LazyStackedTensorDict);
  assert.deepEqual([lazy.batchSize, lazy.members], [[0], []]);
  for (const options of [{}, { inplace }]) {
    assertRefused(lazy, () => lazy.pad([0, 1], options), 'SHAPE', 'pad');
  }
  assert.deepEqual(lazy.unsqueeze(0).repeat([2, 3]).batchSize, [2, 0]);
  assert.deepEqual(cat([lazy, three()], 0).toList(), { a: [1, 2, 3] });
});

scopedTest('cropping every member while growing gives only filled ones', () => {
  const lazy = bothWays(three, (x, options) => x.pad([-3, 2], { value: 7, ...options }));
  assert.deepEqual(lazy.toList(), { a: [7, 7] });
});

scopedTest("get stacks a copy, which is the caller's and cannot be written", () => {
  const lazy = three();
  const stacked = lazy.get('a');
  const [view, source] = [stacked.narrow(0, 0, 1), tensor([7, 8, 9])];
  for (const write of [() => stacked.fill_(0), () => stacked.copy_(source), () => view.zero_()]) {
    assertRefused(lazy, write, 'LOCKED');
  }
  assert.deepEqual(stacked.clone().zero_().toList(), [0, 0, 0]);
  stacked.dispose();
  assert.deepEqual(lazy.toList(), { a: [1, 2, 3] });
});

scopedTest('writes and edits reach the members', () => {
  const lazy = three();
  lazy.set_('a', [4, 5, 6]).set(['n', 'b'], [7, 8, 9]).setAt_([1], 0);
  assert.deepEqual(memberLists(lazy), [
    { a: 4, n: { b: 7 } },
    { a: 0, n: { b: 0 } },
    { a: 6, n: { b: 9 } },
  ]);
  assertRefused(lazy, () => lazy.set('c', [1, 2]), 'SHAPE', 'c');
});

scopedTest('lazy stacks on different dimensions, and dense dicts, combine', () => {
  const dense = dict({ a: tensor([1, 2, 3, 4], { shape: [2, 2] }) }, [2, 2]);
  const forms = (td) => [td, lazyStack(td.unbind(0), 0), lazyStack(td.unbind(1), 1)];
  const flat = (td) => td.get('a').toList().flat(2);
  for (const left of forms(dense)) {
    for (const right of forms(dense.roll(2))) {
      assert.deepEqual(flat(cat([left, right], 1)), [1, 2, 3, 4, 3, 4, 1, 2]);
      assert.deepEqual(flat(stack([left, right], 0)), [1, 2, 3, 4, 3, 4, 1, 2]);
      assert.deepEqual(flat(left.where([true, false], right)), [1, 2, 1, 2]);
      assert.deepEqual(flat(left.clone().copy_(right)), [3, 4, 1, 2]);
      assert.equal(left.equals(right), false);
      assert.equal(left.equals(right.roll(2)), true);
    }
  }
});

scopedTest('a member that an in-place op drops is freed, and says so', () => {
  const lazy = three();
  const [first] = lazy.members;
  lazy.pad([-1, 0], { inplace });
  assert.throws(() => first.toList(), failsWith('DISPOSED', 'in-place'));
});

const expanded = () => lazyOf({ a: 1 }).expand([3]);

scopedTest('an op that may copy gives an expanded stack separate members', () => {
  const calls = [
    (x, options) => x.contiguous(options),
    (x, options) => x.reshape([3], options),
    (x, options) => x.flatten(0, 0, options),
    (x, options) => x.to('float32', options),
  ];
  for (const call of calls) {
    for (const lazy of [call(expanded(), {}), call(expanded(), { inplace })]) {
      assert.deepEqual(lazy.setAt_([0], 5).toList(), { a: [5, 1, 1] });
    }
  }
});

scopedTest('writing through an expanded stack is refused, in its views too', () => {
  const lazy = expanded();
  for (const view of [lazy, lazy.index('1:'), lazy.select('a'), lazy.flattenKeys()]) {
    assertRefused(view, () => view.zero_(), 'ARGUMENT', 'zero_');
  }
});
