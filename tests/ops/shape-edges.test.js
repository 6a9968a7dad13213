// Corners of the shape ops that the matrix's batches of rank 3 do not reach.
import assert from 'node:assert/strict';
import { arange, cat, stack, tensor, zeros } from 'tensordict-wasm';
import { failsWith, scopedTest } from '../support/index.js';
import { assertRefused, bothWays, dict, grid, typed } from './small.js';

scopedTest('roll moves rows, never features', () => {
  const make = () => dict({ a: grid(1) }, [3]);
  const calls = [(td, options) => td.roll(1, options), (td, options) => td.roll(1, -1, options)];
  for (const call of calls) {
    assert.deepEqual(bothWays(make, call).get('a').toList().flat(), [5, 6, 1, 2, 3, 4]);
  }
});

scopedTest('a feature dimension is not a batch dimension', () => {
  const td = dict({ a: zeros([2, 2]) }, [2]);
  const calls = {
    repeatInterleave: () => td.repeatInterleave(2, { dim: 1 }),
    flatten: () => td.flatten(0, 1),
    unflatten: () => td.unflatten(1, [1, 2]),
    roll: () => td.roll(1, -2),
    narrow: () => td.narrow(1, 0, 1),
    squeeze: () => td.squeeze(1),
    unbind: () => td.unbind(1),
    split: () => td.split(1, 1),
    chunk: () => td.chunk(2, 1),
    indexSelect: () => td.indexSelect(1, [0]),
    gather: () => td.gather(1, [0]),
    stack: () => stack([td, td], 2),
  };
  for (const [name, call] of Object.entries(calls)) assertRefused(td, call, 'INDEX', name);
});

scopedTest('batch sizes follow counts, indices and inferred sizes', () => {
  const cases = [
    [[2], (td, options) => td.repeatInterleave([2], { dim: 0, ...options }), [4]],
    [[2, 2], (td, options) => td.gather(1, [[1]], options), [1, 1]],
    [[4], (td, options) => td.unflatten(0, [2, -1], options), [2, 2]],
    [[0, 3], (td, options) => td.reshape([-1], options), [0]],
    [[], (td, options) => td.reshape([1, 1], options), [1, 1]],
    [[1, 1], (td, options) => td.reshape([], options), []],
  ];
  for (const [batch, call, expected] of cases) {
    const td = bothWays(() => dict({ n: { a: zeros([...batch, 5]) } }, batch), call);
    assert.deepEqual([td.batchSize, td.get('n').batchSize], [expected, expected]);
    assert.deepEqual(td.get(['n', 'a']).shape, [...expected, 5]);
  }
  assert.throws(() => zeros([0, 3]).reshape([0, -1]), failsWith('SHAPE', 'reshape'));
});

scopedTest('a tensor with no dimensions follows torch', () => {
  const scalar = tensor(5);
  assert.deepEqual(scalar.flatten().toList(), [5]);
  assert.deepEqual(scalar.squeeze().toList(), 5);
  assert.deepEqual(scalar.repeatInterleave(2).toList(), [5, 5]);
  assert.deepEqual(scalar.repeat([2]).toList(), [5, 5]);
  assert.deepEqual(scalar.roll(1).toList(), 5);
  assert.deepEqual(stack([scalar, scalar]).toList(), [5, 5]);
  assert.throws(() => cat([scalar, scalar]), failsWith(['INDEX', 'SHAPE'], 'cat'));
});

scopedTest('repeat takes extra leading counts', () => {
  const repeated = bothWays(
    () => tensor([1, 2]),
    (x, options) => x.repeat([2, 1, 2], options),
  );
  assert.deepEqual(repeated.toList(), [[[1, 2, 1, 2]], [[1, 2, 1, 2]]]);
});

scopedTest('chunk and split give the pieces that torch gives', () => {
  const sizes = (pieces) => pieces.map((piece) => piece.shape[0]);
  assert.deepEqual(sizes(arange(6).chunk(4)), [2, 2, 2]);
  assert.deepEqual(sizes(arange(7).chunk(3)), [3, 3, 1]);
  assert.deepEqual(sizes(arange(3).split([0, 3, 0])), [0, 3, 0]);
  assert.deepEqual(sizes(arange(0).split(0)), [0]);
  assert.throws(() => arange(3).split(0), failsWith(['SHAPE', 'ARGUMENT'], 'split'));
  assert.throws(() => arange(3).chunk(0), failsWith(['SHAPE', 'ARGUMENT'], 'chunk'));
});

scopedTest('malformed indices are refused', () => {
  const x = zeros([3, 3]);
  for (const indices of [
    ['::0'],
    ['::-1'],
    ['a:b'],
    ['...', '...'],
    [0.5],
    [
      [0, 1],
      [0, 1, 2],
    ],
  ]) {
    assertRefused(x, () => x.index(...indices), ['INDEX', 'ARGUMENT', 'SHAPE'], 'index');
  }
  assertRefused(x, () => x.permute([0, 0]), ['INDEX', 'ARGUMENT'], 'permute');
});

scopedTest('an index may be an array, a TypedArray or a tensor of any whole numbers', () => {
  const x = tensor([10, 20, 30]);
  const indices = [
    [2, 0],
    [2n, 0n],
    Uint16Array.of(2, 0),
    tensor([2, 0]),
    typed('int16', [2, 1, 0]).index('::2'),
  ];
  for (const index of indices) {
    for (const picked of [x.indexSelect(0, index), x.gather(0, index), x.index(index)]) {
      assert.deepEqual(picked.toList(), [30, 10]);
    }
  }
});

for (const [name, join] of Object.entries({ cat, stack })) {
  scopedTest(`${name} names the item and the key that do not fit`, () => {
    const item = (entries, batch = [2]) => dict({ n: entries }, batch);
    const good = item({ late: zeros([2, 3]) });
    const refused = (items, code, ...mentions) =>
      assertRefused(good, () => join(items, 0), code, name, ...mentions);
    refused([zeros([2, 3]), zeros([2, 3]), zeros([2, 1])], 'SHAPE', /item 2/);
    refused([zeros([2, 3]), zeros([2])], 'SHAPE', /item 1/);
    refused([good, item({ late: zeros([2, 4]) })], 'SHAPE', /item 1/, 'late');
    refused([good, item({ late: zeros([2, 3]) }, [2, 3])], 'SHAPE', /item 1/);
    refused([good, item({ late: zeros([2, 3], { dtype: 'int8' }) })], 'DTYPE', /item 1/, 'late');
    refused([good, item({})], 'KEY', /item 1/, 'late');
    refused([good, item({ late: zeros([2, 3]), extra: zeros([2]) })], 'KEY', /item 1/, 'extra');
    refused([], ['ARGUMENT', 'SHAPE']);
  });

  scopedTest(`${name} matches entries by key, not by order`, () => {
    const joined = join([dict({ a: [1], b: [2] }, [1]), dict({ b: [4], a: [3] }, [1])], 0);
    assert.deepEqual(joined.flatten().toList(), { a: [1, 3], b: [2, 4] });
  });

  scopedTest(`${name} refuses an out of another shape`, () => {
    const [part, out] = [tensor([1, 2]), zeros([3])];
    assertRefused(out, () => join([part, part], 0, { out }), 'SHAPE', name);
  });
}

scopedTest('where keeps dtypes, and takes a tensor for the other side', () => {
  const picked = bothWays(
    () => typed('int8', grid(1)),
    (x, options) => x.where([true, false, true], tensor(grid(11)), options),
  );
  assert.deepEqual([picked.dtype, picked.toList().flat()], ['int8', [1, 2, 13, 14, 5, 6]]);
});

scopedTest("where's pad stands in for a key that either side lacks", () => {
  const other = dict({ both: [5, 6], theirs: [7, 8] }, [2]);
  const picked = bothWays(
    () => dict({ both: [1, 2], ours: [3, 4] }, [2]),
    (td, options) => td.where([true, false], other, { pad: 9, ...options }),
  );
  assert.deepEqual(picked.toList(), { both: [1, 6], ours: [3, 9], theirs: [9, 8] });
});
