// In-place ops when storage is shared: between entries, with another dict, or with an argument.
import assert from 'node:assert/strict';
import { cat, lazyStack, scope, stack, tensor, zeros } from 'tensordict-wasm';
import { live, scopedTest, snapshot, test } from '../support/index.js';
import { assertRefused, bothWays, dict, grid, IN_PLACE_CALLS, typed } from './small.js';

const child = () => dict({ a: grid() }, [3, 2]);

for (const [name, call] of Object.entries(IN_PLACE_CALLS)) {
  scopedTest(`${name} in place changes a child under two keys exactly once`, () => {
    const [twice, leaf] = [child(), tensor(grid())];
    const td = dict({ p: twice, q: twice, r: leaf, s: leaf }, [3, 2]);
    call(td, { inplace: true });
    const once = call(child(), {}).toList();
    assert.deepEqual(td.toList(), { p: once, q: once, r: once.a, s: once.a });
  });

  scopedTest(`${name} in place changes a member that is in a lazy stack twice exactly once`, () => {
    const member = dict({ a: [1, 2, 3] }, [3]);
    const lazy = lazyStack([member, member], 1);
    const expected = call(lazy.toTensorDict(), {}).toList();
    assert.deepEqual(call(lazy, { inplace: true }).toList(), expected);
  });

  scopedTest(`${name} in place on a select or exclude result leaves the original alone`, () => {
    const td = dict({ a: grid(), n: { b: grid(6) }, c: grid(12) }, [3, 2]);
    const before = snapshot(td);
    for (const part of [td.select('a', 'n'), td.exclude('c')]) {
      const expected = snapshot(call(part, {}));
      assert.deepEqual(snapshot(call(part, { inplace: true })), expected);
      assert.deepEqual(snapshot(td), before);
    }
  });

  scopedTest(`${name} in place on a base leaves its views alone`, () => {
    const td = child();
    const view = td.narrow(0, 1, 2);
    call(td, { inplace: true });
    assert.deepEqual(view.toList(), { a: grid().slice(1) });
  });

  scopedTest(`${name} in place leaves lent bytes alone`, () => {
    const td = child();
    const expected = snapshot(call(td, {}));
    const during = ({ a }) => {
      call(td, { inplace: true });
      assert.deepEqual([...a.data], grid().flat());
    };
    td.borrow(during, { reserve: 1 << 16 });
    assert.deepEqual(snapshot(td), expected);
  });

  scopedTest(`${name} in place on expanded leaves equals out of place`, () => {
    const make = () => scope(() => dict({ a: [[1], [2], [3]] }, [3, 1]).expand([3, 2]));
    bothWays(make, call);
  });
}

const withArguments = () =>
  dict(
    {
      order: typed('int64', [2, 0, 1]),
      mask: [true, false, true],
      counts: typed('int32', [2, 0, 1]),
      z: [10, 20, 30],
    },
    [3],
  );

const OWN_ENTRY_AS_ARGUMENT = {
  indexSelect: [(td, options) => td.indexSelect(0, td.get('order'), options), [30, 10, 20]],
  gather: [(td, options) => td.gather(0, td.get('order'), options), [30, 10, 20]],
  where: [(td, options) => td.where(td.get('mask'), 5, options), [10, 5, 30]],
  'where with 0': [(td, options) => td.where(td.get('mask'), 0, options), [10, 0, 30]],
  'where, of a view of itself': [
    (td, options) => td.where([false, true, false], td.narrow(0, 0, 1).expand([3]), options),
    [10, 20, 10],
  ],
  repeatInterleave: [
    (td, options) => td.repeatInterleave(td.get('counts'), { dim: 0, ...options }),
    [10, 10, 30],
  ],
};

for (const [name, [call, z]] of Object.entries(OWN_ENTRY_AS_ARGUMENT)) {
  scopedTest(`${name} reads the receiver's own entry as it was when the call began`, () => {
    assert.deepEqual(bothWays(withArguments, call).get('z').toList(), z);
  });
}

scopedTest('method_ writes read overlapping arguments as they were when the call began', () => {
  const shifted = tensor([1, 2, 3, 4]);
  shifted.narrow(0, 1, 3).copy_(shifted.narrow(0, 0, 3));
  assert.deepEqual(shifted.toList(), [1, 1, 2, 3]);

  const square = tensor([1, 2, 3, 4], { shape: [2, 2] });
  assert.deepEqual(square.copy_(square.transpose(0, 1)).toList().flat(), [1, 3, 2, 4]);

  const swapped = dict({ a: [1, 2], b: [3, 4] }, [2]);
  swapped.update_({ a: swapped.get('b'), b: swapped.get('a') });
  assert.deepEqual(swapped.toList(), { a: [3, 4], b: [1, 2] });

  const masked = withArguments();
  assert.deepEqual(masked.maskedFill_(masked.get('mask'), 0).get('z').toList(), [0, 20, 0]);

  const scattered = withArguments();
  scattered.setAt_([scattered.get('order')], scattered);
  assert.deepEqual(scattered.get('z').toList(), [20, 30, 10]);
});

scopedTest('out may be an input, or hold the index', () => {
  const td = withArguments();
  assert.equal(td.gather(0, td.get('order'), { out: td }), td);
  assert.deepEqual(td.get('z').toList(), [30, 10, 20]);

  const whole = tensor([1, 2, 3, 4]);
  cat(whole.chunk(2, 0).reverse(), 0, { out: whole });
  assert.deepEqual(whole.toList(), [3, 4, 1, 2]);

  const square = dict({ a: tensor([1, 2, 3, 4], { shape: [2, 2] }) }, [2, 2]);
  stack(square.unbind(0), 1, { out: square });
  assert.deepEqual(square.get('a').toList().flat(), [1, 3, 2, 4]);
});

scopedTest('writing through overlapping elements is refused', () => {
  const td = dict({ ok: zeros([3]), wide: tensor([1]).expand([3]) }, [3]);
  const [source, mask] = [td.clone(), tensor([true, false, true])];
  const writes = [
    () => td.zero_(),
    () => td.fill_('wide', 2),
    () => td.set_('wide', [1, 2, 3]),
    () => td.update_({ ok: [1, 2, 3], wide: [1, 2, 3] }),
    () => td.copy_(source),
    () => td.maskedFill_(mask, 2),
    () => td.setAt_([':'], 2),
    () => source.gather(0, [0, 1, 2], { out: td }),
  ];
  for (const write of writes) assertRefused(td, write, ['SHAPE', 'ARGUMENT'], 'wide');
});

test('a tensor made before a scope outlives a dict made inside it', () => {
  const outer = tensor([1, 2]);
  scope(() => {
    dict({ outer }, [2]).pad([1, 0], { inplace: true });
    lazyStack([dict({ outer }, [2])]);
  });
  assert.deepEqual(outer.toList(), [1, 2]);
  outer.dispose();
});

test('an outer dict or lazy stack keeps what it gains inside a scope', () => {
  const td = dict({ a: [1] }, [1]);
  const lazy = lazyStack([dict({ a: 1 }, [])]);
  scope(() => {
    td.set('b', tensor([2])).update({ n: { c: [3] } });
    td.pad([0, 1], { inplace: true });
    lazy.pad([1, 0], { inplace: true, value: 5 }).repeat([2], { inplace: true });
    lazy.set('b', tensor([1, 2, 3, 4]));
  });
  assert.deepEqual(td.toList(), { a: [1, 0], b: [2, 0], n: { c: [3, 0] } });
  assert.deepEqual(lazy.toList(), { a: [5, 1, 5, 1], b: [1, 2, 3, 4] });
  td.dispose();
  lazy.dispose();
});

const NO_CHANGE = {
  contiguous: (x) => x.contiguous(),
  reshape: (x) => x.reshape([3, 2]),
  flatten: (x) => x.flatten(1, 1),
  to: (x) => x.to('float32'),
  pad: (x) => x.pad([0, 0]),
  squeeze: (x) => x.squeeze(0),
  permute: (x) => x.permute([0, 1]),
  expand: (x) => x.expand([3, 2]),
  index: (x) => x.index(),
  roll: (x) => x.roll(0, 0),
  repeat: (x) => x.repeat([1, 1]),
  chunk: (x) => x.chunk(1, 0)[0],
  cat: (x) => cat([x], 0),
};

for (const [name, call] of Object.entries(NO_CHANGE)) {
  test(`${name} that changes nothing gives a new object, which can be disposed alone`, () => {
    for (const x of [tensor(grid()), child(), scope(() => lazyStack(child().unbind(0)))]) {
      const [contents, alive] = [snapshot(x), live()];
      const result = call(x);
      assert.deepEqual(snapshot(result), contents);
      result.dispose();
      assert.deepEqual([snapshot(x), live()], [contents, alive]);
      x.dispose();
    }
  });
}
