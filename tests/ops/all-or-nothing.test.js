// An in-place op that cannot finish says why, and changes nothing.
import assert from 'node:assert/strict';
import { lazyStack, memory, tensor, zeros } from 'tensordict-wasm';
import { failsWith, scopedTest, snapshot } from '../support/index.js';
import { assertRefused, dict, grid, IN_PLACE_CALLS, lazyOf, typed } from './small.js';

const inplace = true;
const strided = () => tensor([0, 2, 4, 1, 3, 5], { shape: [2, 3] }).transpose(0, 1);
const tree = () => dict({ first: strided(), inner: { late: strided() } }, [3, 2]);
const KEEP_THE_BATCH = ['contiguous', 'roll', 'where', 'to'];

for (const [name, call] of Object.entries(IN_PLACE_CALLS)) {
  scopedTest(`${name} in place names a locked child, and works once it is unlocked`, () => {
    const td = tree();
    const expected = snapshot(call(td, {}));
    td.get('inner').lock();
    assertRefused(td, () => call(td, { inplace }), 'LOCKED', name, 'inner');
    td.get('inner').unlock();
    assert.deepEqual(snapshot(call(td, { inplace })), expected);
  });

  scopedTest(`${name} in place is refused on anything under a lock`, () => {
    const td = tree();
    const lazy = lazyStack(tree().unbind(1), 1);
    td.lock();
    lazy.lock();
    for (const node of [td, td.get('inner'), td.get('first')]) {
      assertRefused(td, () => call(node, { inplace }), ['LOCKED', 'SHAPE'], name);
    }
    assertRefused(lazy, () => call(lazy, { inplace }), 'LOCKED', name);
  });

  scopedTest(`${name} with safe: false gives the same result, and never half of it`, () => {
    assert.deepEqual(snapshot(call(tree(), { inplace, safe: false })), snapshot(call(tree(), {})));
    const td = tree();
    const before = snapshot(td);
    td.get('inner').lock();
    assert.throws(() => call(td, { inplace, safe: false }), failsWith('LOCKED'));
    try {
      assert.deepEqual(snapshot(td), before);
    } catch (error) {
      failsWith('DISPOSED')(error);
    }
  });

  scopedTest(`${name} in place on a child respects its parent's batch size`, () => {
    const td = tree();
    const lazy = lazyStack([tree(), tree()]);
    const children = [
      [td, td.get('inner')],
      [td, td.get('first')],
      [lazy, lazy.members[1]],
    ];
    for (const [parent, child] of children) {
      if (KEEP_THE_BATCH.includes(name)) {
        const expected = snapshot(call(child, {}));
        assert.deepEqual(snapshot(call(child, { inplace })), expected);
      } else {
        assertRefused(parent, () => call(child, { inplace }), 'SHAPE', name);
      }
    }
  });

  scopedTest(`${name} in place may change a child's own extra dimensions`, () => {
    const td = dict({ child: tree() }, []);
    call(td.get('child'), { inplace });
    assert.deepEqual(snapshot(td.get('child')), snapshot(call(tree(), {})));
  });

  scopedTest(`${name} refuses an unknown option`, () => {
    const td = tree();
    assertRefused(td, () => call(td, { inplace, inPlace: true }), 'ARGUMENT', name, 'inPlace');
  });
}

scopedTest('a child pads its extra batch dimension, but not the one it shares', () => {
  const td = dict({ child: tree() }, [3]);
  const child = td.get('child');
  assertRefused(td, () => child.pad([0, 1], { inplace }), 'SHAPE', 'pad');
  assert.deepEqual(child.pad([0, 0, 0, 1], { inplace }).batchSize, [3, 3]);
  assert.deepEqual(td.batchSize, [3]);
});

scopedTest('a bad index is refused, wherever it stands in the list', () => {
  for (const td of [tree(), lazyStack(tree().unbind(0)), lazyStack(tree().unbind(1), 1)]) {
    for (const bad of [3, -1, 2 ** 32, 2n ** 32n + 1n, -(2 ** 32)]) {
      const index = typed('int64', [0, 1, 2, bad].map(BigInt));
      const column = index.unsqueeze(1);
      assertRefused(td, () => td.indexSelect(0, index, { inplace }), 'INDEX', 'indexSelect');
      assertRefused(td, () => td.gather(0, column, { inplace }), 'INDEX', 'gather');
    }
    for (const bad of [0.5, NaN, Infinity]) {
      const codes = ['INDEX', 'DTYPE', 'ARGUMENT'];
      const index = tensor([0, bad]);
      assertRefused(td, () => td.indexSelect(0, [0, bad], { inplace }), codes, 'indexSelect');
      assertRefused(td, () => td.indexSelect(0, index, { inplace }), codes, 'indexSelect');
    }
    assertRefused(td, () => td.setAt_([[0, 3]], 1), 'INDEX', 'setAt_');
    assertRefused(td, () => td.gather(0, [[0, 0, 0]], { inplace }), 'SHAPE', 'gather');
  }
});

scopedTest('bad counts are refused', () => {
  const td = tree();
  const interleave = (counts, options) => () =>
    td.repeatInterleave(counts, { dim: 0, inplace, ...options });
  assertRefused(td, interleave([1, 1, -1]), 'SHAPE', 'repeatInterleave');
  assertRefused(td, interleave(-1), 'SHAPE', 'repeatInterleave');
  assertRefused(td, interleave([1, 2, 1], { outputSize: 5 }), 'SHAPE', 'repeatInterleave');
  assertRefused(td, () => td.repeat([1, -1], { inplace }), 'SHAPE', 'repeat');
  assertRefused(td, () => td.reshape([-1, -1], { inplace }), 'SHAPE', 'reshape');
  assertRefused(td, () => td.roll([1, 1], [0], { inplace }), ['SHAPE', 'ARGUMENT'], 'roll');
});

scopedTest('a size past 32 bits is refused, not wrapped', () => {
  const td = tree();
  const codes = ['LIMIT', 'OUT_OF_MEMORY'];
  assertRefused(td, () => td.repeat([2 ** 16, 2 ** 16], { inplace }), codes, 'repeat');
  assertRefused(td, () => td.pad([0, 2 ** 16 - 3, 0, 2 ** 16 - 2], { inplace }), codes, 'pad');
  assertRefused(td, () => td.repeatInterleave(2 ** 30, { dim: 0, inplace }), codes);
  assert.ok(memory.stats().linearBytes < 2 ** 26, 'memory grew before the refusal');
});

scopedTest('a mismatched other is refused, naming the late key', () => {
  const td = tree();
  const mask = tensor([true, false, true]);
  const others = [
    ['SHAPE', dict({ first: grid(9), inner: { late: zeros([3, 2, 5]) } }, [3, 2])],
    ['KEY', dict({ first: grid(9), inner: {} }, [3, 2])],
  ];
  for (const [code, other] of others) {
    assertRefused(td, () => td.where(mask, other, { inplace }), code, 'where', 'late');
  }
  const [[, wide]] = others;
  assertRefused(td, () => td.copy_(wide), 'SHAPE', 'copy_', 'late');
  assertRefused(td, () => td.update_(wide), 'SHAPE', 'update_', 'late');
  assertRefused(td, () => td.setAt_([':'], wide), 'SHAPE', 'setAt_', 'late');
  assertRefused(td, () => td.update_({ first: grid(9), absent: grid() }), 'KEY', 'absent');
  assertRefused(
    wide,
    () =>
      td.gather(
        0,
        [
          [0, 0],
          [1, 1],
          [2, 2],
        ],
        { out: wide },
      ),
    'SHAPE',
    'late',
  );
});

const UNHOLDABLE = [
  ['int32', NaN],
  ['int64', Infinity],
  ['int16', -Infinity],
  ['uint8', 300],
  ['uint8', -1],
  ['int8', 128],
  ['uint32', 2 ** 32],
  ['int64', 2n ** 63n],
  ['uint64', -1n],
  ['float16', 1e5],
  ['float32', 1e39],
];

for (const [dtype, value] of UNHOLDABLE) {
  scopedTest(`${value} is refused by a late ${dtype} leaf, dense or lazy`, () => {
    const row = () => ({ early: typed('float64', 1), late: typed(dtype, 2) });
    const lazy = lazyOf(row(), row());
    const mask = tensor([true, false]);
    for (const td of [lazy, lazy.toTensorDict()]) {
      const calls = {
        pad: () => td.pad([1, 1], { value, inplace }),
        where: () => td.where(mask, value, { inplace }),
        maskedFill_: () => td.maskedFill_(mask, value),
        setAt_: () => td.setAt_([0], value),
        fill_: () => td.fill_('late', value),
      };
      for (const [name, call] of Object.entries(calls))
        assertRefused(td, call, 'DTYPE', name, 'late');
    }
  });
}

scopedTest('a dict with no leaves checks its batch size all the same', () => {
  const [row, table] = [dict({}, [2]), dict({}, [2, 3])];
  for (const options of [{}, { inplace }]) {
    assertRefused(row, () => row.pad([-5, 0], options), 'SHAPE', 'pad');
    assertRefused(row, () => row.pad([2, 0], { mode: 'reflect', ...options }), 'SHAPE', 'pad');
    assertRefused(row, () => row.indexSelect(0, [2], options), 'INDEX', 'indexSelect');
    assertRefused(row, () => row.gather(0, [2], options), 'INDEX', 'gather');
    assertRefused(row, () => row.where([true, true, true], 0, options), 'SHAPE', 'where');
    assertRefused(table, () => table.reshape([4], options), 'SHAPE', 'reshape');
    assertRefused(table, () => table.unflatten(1, [2, 2], options), 'SHAPE', 'unflatten');
  }
  assert.deepEqual(table.pad([1, 0, 0, -1], { inplace }).batchSize, [3, 2]);
});

scopedTest(
  'plain numbers that a leaf cannot hold are refused in an array, as they are alone',
  () => {
    const td = dict({ early: [1, 2], late: typed('uint8', [1, 2]) }, [2]);
    for (const late of [
      [3, 300],
      [3, -1],
      [3, NaN],
    ]) {
      const calls = {
        set_: () => td.set_('late', late),
        update_: () => td.update_({ early: [3, 4], late }),
        copy_: () => td.get('late').copy_(late),
        setAt_: () => td.setAt_([':'], { early: [3, 4], late }),
        where: () => td.where([true, false], { early: [3, 4], late }, { inplace }),
      };
      for (const [name, call] of Object.entries(calls)) assertRefused(td, call, 'DTYPE', name);
    }
  },
);
