// deleteRows, and the ops that pick or repeat rows within their own block.
import assert from 'node:assert/strict';
import { arange, lazyStack, memory, randperm, scope, tensor, zeros } from 'tensordict-wasm';
import { dict, freshArena, linearBytes, MIB, refuses } from '../api/support.js';
import { checkEach, numel, scopedTest, seededRandom, snapshot, test } from '../support/index.js';
import { instance, KINDS } from './kinds.js';

const IN_PLACE = { inplace: true };
const range = (count) => Array.from({ length: count }, (_, i) => i);
const counted = (shape, dtype = 'int32') =>
  scope(() => arange(0, numel(shape)).to(dtype).reshape(shape));

test('deleteRows leaves what indexSelect picks, in every kind of container', () => {
  const cases = KINDS.flatMap((kind) =>
    [[], [1], [2, 0, 2], [0, 1, 2]].map((gone) => [kind, gone]),
  );
  checkEach(
    cases,
    ([kind, gone]) => {
      const { node, bystanders } = instance(kind);
      const kept = range(3).filter((row) => !gone.includes(row));
      const [expected, others] = [snapshot(node.indexSelect(0, kept)), bystanders.map(snapshot)];
      assert.equal(node.deleteRows(gone), node);
      assert.deepEqual([snapshot(node), bystanders.map(snapshot)], [expected, others]);
    },
    ([kind, gone]) => `${kind.name} without [${gone}]`,
  );
});

scopedTest(
  'deleteRows takes one index, indices from the end, a mask, and what nonzero gives',
  () => {
    const mask = tensor([false, false, false, true]);
    for (const rows of [3, 3n, [-1, 3], Uint8Array.of(3), mask, mask.toList(), mask.nonzero()]) {
      assert.deepEqual(tensor([5, 6, 7, 8]).deleteRows(rows).toList(), [5, 6, 7]);
    }
  },
);

scopedTest('the indices may be an entry of the container that loses rows', () => {
  const td = dict({ next: [2, 2, 2], text: ['a', 'b', 'c'] }, [3]);
  assert.deepEqual(td.deleteRows(td.get('next')).toList(), { next: [2, 2], text: ['a', 'b'] });
});

scopedTest('the members that stay in a lazy stack are the same objects', () => {
  const stack = lazyStack([{ ids: [1] }, { ids: [2, 3] }, { ids: [4, 5, 6] }]);
  const [first, , last] = stack.members;
  const { members } = stack.deleteRows([1]);
  assert.ok(members.length === 2 && members[0] === first && members[1] === last);
});

scopedTest('a buffer that has lost all its rows takes new ones', () => {
  const td = dict({ x: [[1, 2]], text: ['a'] }, [1]).deleteRows([0]);
  assert.deepEqual(td.append({ x: [[3, 4]], text: ['b'] }).toList(), { x: [[3, 4]], text: ['b'] });
});

scopedTest('deleteRows refuses by name, and changes nothing', () => {
  const td = dict({ x: [1, 2, 3], text: ['a', 'b', 'c'] }, [3]);
  const [before, scalar] = [snapshot(td), tensor(1)];
  for (const [call, code, ...mentions] of [
    [() => td.deleteRows([0, 3]), 'INDEX', '3'],
    [() => td.deleteRows([-4]), 'INDEX', '-4'],
    [() => td.deleteRows([0.5]), 'INDEX', '0.5'],
    [() => td.deleteRows([[0, 1]]), 'SHAPE', '[1, 2]'],
    [() => td.deleteRows([true, false]), 'SHAPE', '[3]'],
    [() => td.deleteRows(Uint8Array.of(0, 0, 1)), 'DTYPE', 'mask'],
    [() => td.get('x').deleteRows([0]), 'SHAPE'],
    [() => scalar.deleteRows([0]), 'SHAPE', 'no dimension'],
    [() => td.lock().deleteRows([0]), 'LOCKED'],
  ]) {
    refuses(call, code, 'deleteRows', ...mentions);
  }
  assert.deepEqual(snapshot(td.unlock()), before);
});

test('in place gives what a copy gives, for any picks, counts and row length', () => {
  const { integer, pick, fraction } = seededRandom(26);
  const shuffled = (list) =>
    list
      .map((x) => [fraction(), x])
      .sort(([a], [b]) => a - b)
      .map(([, x]) => x);
  const OPS = {
    distinct: (n, dim) => ['indexSelect', dim, shuffled(range(n)).slice(integer(0, n >> 1)), {}],
    sorted: (n, dim) => [
      'indexSelect',
      dim,
      range(n).flatMap((i) => Array(integer(0, 3)).fill(i)),
      {},
    ],
    repeats: (n, dim) => ['indexSelect', dim, range(n).map(() => integer(0, n - 1)), {}],
    stretch: (n, dim) => ['repeatInterleave', integer(0, 5), { dim: pick([dim, undefined]) }],
    counts: (n, dim) => ['repeatInterleave', range(n).map(() => integer(0, 3)), { dim }],
    tile: () => ['repeat', range(integer(3, 4)).map(() => integer(1, 3)), {}],
  };
  const cases = range(360).map((i) => {
    // The longest rows do not fit the buffer that a cycle of rows is turned through.
    const shape =
      i % 25 === 0 ? [2, 5, 2100] : [integer(1, 40), integer(1, 9), pick([1, 1, 3, 17])];
    const dim = integer(0, shape[2] > 17 ? 1 : 2);
    const dtype = pick(['uint8', 'int16', 'int32', 'float64']);
    return { shape, dtype, call: pick(Object.values(OPS))(shape[dim], dim) };
  });
  checkEach(cases, ({ shape, dtype, call: [name, ...args] }) => {
    const [x, options] = [counted(shape, dtype), args.pop()];
    const expected = x[name](...args, options);
    assert.ok(x[name](...args, { ...options, ...IN_PLACE }).equals(expected));
  });
});

const ROWS = 4096;
for (const [name, change] of Object.entries({
  'deleting one row': (td) => td.deleteRows([0]),
  'deleting half of the rows': (td) => td.deleteRows(randperm(ROWS).narrow(0, 0, ROWS / 2)),
  'a shuffle': (td) => td.indexSelect(0, randperm(ROWS), IN_PLACE),
  'a selection': (td) => td.indexSelect(0, randperm(ROWS).narrow(0, 0, 3000), IN_PLACE),
  repeat: (td) => td.repeat([2], IN_PLACE),
  repeatInterleave: (td) => td.repeatInterleave(2, IN_PLACE),
  'a count for each row': (td) => td.repeatInterleave(arange(0, ROWS).remainder(3), IN_PLACE),
})) {
  test(`${name} peaks at the larger of its input and its result`, () => {
    freshArena();
    scope(() => {
      const td = dict({ vector: zeros([ROWS, 1024]), id: arange(0, ROWS) }, [ROWS]);
      const [before, spare] = [td.byteLength, linearBytes() - td.byteLength];
      memory.resetPeak();
      const larger = Math.max(before, change(td).byteLength);
      assert.ok(memory.stats().peakLiveBytes < 1.01 * larger);
      assert.ok(linearBytes() - spare < 1.05 * larger && spare < 2 * MIB);
    });
  });
}

scopedTest('deleting from a narrow tensor needs no list of the rows that stay', () => {
  const bytes = zeros([MIB], { dtype: 'uint8' });
  memory.resetPeak();
  const { liveBytes } = memory.stats();
  bytes.deleteRows([5, 1]);
  assert.ok(memory.stats().peakLiveBytes - liveBytes < 100);
});
