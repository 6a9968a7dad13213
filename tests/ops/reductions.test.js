// The reductions, spelled out: what is left of nothing, ties, accuracy, memory and each refusal.
import assert from 'node:assert/strict';
import { arange, full, lazyStack, memory, ones, tensor, zeros } from 'tensordict-wasm';
import { scopedTest as test } from '../support/index.js';
import { assertRefused, dict, grid, lazyOf, typed } from './small.js';

const METHODS = 'sum prod mean amax amin std var logsumexp all any argmax argmin'.split(' ');

function assertClose(actual, expected, relative) {
  assert.ok(Math.abs(actual / expected - 1) <= relative, `${actual} is not close to ${expected}`);
}

test('where a mask or an empty dimension leaves nothing, each reduction has its value', () => {
  const expected = [0, 1, NaN, -Infinity, Infinity, NaN, NaN, -Infinity, true, false, -1n, -1n];
  for (const [t, options] of [
    [tensor([NaN, 2]), { mask: [0, 0] }],
    [zeros([0]), {}],
  ]) {
    assert.deepEqual(
      METHODS.map((method) => t[method](0, options).item()),
      expected,
    );
    assert.deepEqual(
      [2, Infinity, -1].map((p) => t.norm({ p, ...options }).item()),
      [0, 0, Infinity],
    );
  }
  const bytes = typed('int8', [5]);
  assert.deepEqual(
    [bytes.amax({ mask: [0] }).item(), bytes.amin({ mask: [0] }).item()],
    [-128, 127],
  );
});

test('ties go to the lowest index, and the first NaN beats everything', () => {
  const indices = (t, options) => [t.argmax(options).item(), t.argmin(options).item()];
  assert.deepEqual(indices(tensor([1, 7, 7, 1])), [1n, 0n]);
  assert.deepEqual(indices(tensor([-0, 0, -0])), [0n, 0n]);
  assert.deepEqual(indices(full([600], -Infinity)), [0n, 0n]);
  assert.deepEqual(indices(full([3], -Infinity), { mask: [0, 1, 1] }), [1n, 1n]);
  assert.deepEqual(indices(typed('uint64', [2n ** 63n, 2n ** 63n + 1n, 1n])), [1n, 2n]);
  const long = arange(0, 1000, { dtype: 'float32' }).setAt_([[333, 777]], NaN);
  assert.deepEqual(indices(long), [333n, 333n]);
  assert.deepEqual(indices(long, { mask: ones([1000], { dtype: 'bool' }).setAt_([333], false) }), [
    777n,
    777n,
  ]);
});

test('a NaN shows in every place of a long row', () => {
  const rows = zeros([21, 21]);
  for (let at = 0; at < 21; at++) rows.setAt_([at, at], NaN);
  for (const method of ['sum', 'prod', 'amax', 'amin', 'var', 'logsumexp']) {
    for (const dim of [0, 1]) assert.deepEqual(rows[method](dim).toList(), Array(21).fill(NaN));
  }
  assert.deepEqual(rows.argmin(1).toList(), arange(21).toList());
});

test('with no dimension, an index counts in row-major order, whatever the layout', () => {
  const t = tensor([
    [0, 9, 0],
    [9, 0, 0],
  ]).transpose(0, 1);
  assert.deepEqual(t.argmax({ keepdim: true }).toList(), [[1n]]);
  assert.deepEqual(
    lazyStack(dict({ t }, [3, 2]).unbind(1), 1)
      .argmax()
      .toList(),
    { t: 1n },
  );
});

test('max and min give indices too when they are given a dimension', () => {
  const lists = ({ values, indices }) => [values.toList(), indices.toList()];
  const t = tensor([
    [1, 7, 7],
    [5, 0, NaN],
  ]);
  const mask = [
    [1, 1, 1],
    [1, 1, 0],
  ];
  assert.deepEqual(lists(t.max(1)), [
    [7, NaN],
    [1n, 2n],
  ]);
  assert.deepEqual(lists(t.min(-1, { mask, keepdim: true })), [
    [[1], [0]],
    [[0n], [1n]],
  ]);
  assert.deepEqual([t.max().item(), t.max({ mask }).item(), t.min({ mask }).item()], [NaN, 7, 0]);
  const td = dict({ a: grid(), n: { b: [4, 6, 5] }, who: ['x', 'y', 'z'], set: 'train' }, [3]);
  assert.deepEqual(lists(td.max(0)), [
    { a: [4, 5], n: { b: 6 }, set: 'train' },
    { a: [2n, 2n], n: { b: 1n }, set: 'train' },
  ]);
  assert.deepEqual(td.min('feature').values.toList().a, [0, 2, 4]);
  assert.deepEqual(td.min().toList(), { a: 0, n: { b: 4 }, set: 'train' });
});

test('all and any give one boolean for a whole container, even one whose members differ', () => {
  const td = dict(
    {
      a: [1, NaN],
      n: {
        b: [
          [1, 1],
          [1, 0],
        ],
      },
      who: ['', ''],
    },
    [2],
  );
  const ragged = lazyOf({ a: [1, 1] }, { a: [0], b: 0 });
  for (const x of [td, lazyStack(td.unbind(0)), ragged]) {
    assert.deepEqual(
      [x.all(), x.any(), x.all({ mask: [1, 0] }), x.any({ mask: [0, 0] })],
      [false, true, true, false],
    );
    assertRefused(x, () => x.any({ mask: [1, 1, 1] }), 'SHAPE', 'any');
  }
  assert.deepEqual([dict({}, []).all(), dict({}, []).any()], [true, false]);
  assert.deepEqual(td.all('feature').toList(), { a: [true, true], n: { b: [true, false] } });
  assert.equal(td.get('a').all().item(), true);
});

test('the variance of large, close values does not cancel', () => {
  const around = (dtype, base) =>
    typed(
      dtype,
      Array.from({ length: 3000 }, (_, i) => base + (i % 3)),
    );
  for (const t of [around('float32', 1.6e7), around('float64', 4e15), around('int32', 2e9)]) {
    assertClose(t.var({ correction: 0 }).item(), 2 / 3, 1e-7);
    assertClose(t.view([3, -1]).std(0).mean().item(), 1, 1e-7);
  }
  for (const dtype of ['float32', 'float64'])
    assert.equal(full([999], 0.1, { dtype }).var().item(), 0);
  assertClose(tensor([1e38, -1e38]).std().item(), Math.SQRT2 * 1e38, 1e-6);
});

test('long means are right, in float16 too', () => {
  const halves = full([100_000, 8], 1000, { dtype: 'float16' });
  assert.deepEqual([halves.mean().item(), halves.mean(0).amin().item()], [1000, 1000]);
  const terms = full([1e7], 0.1);
  assertClose(terms.mean({ mask: ones([1e7], { dtype: 'bool' }) }).item(), 0.1, 1e-6);
  assertClose(terms.norm().item(), Math.sqrt(1e5), 1e-6);
  assert.equal(
    typed('int32', [2 ** 30 + 1, -(2 ** 30)])
      .mean()
      .item(),
    0.5,
  );
});

test('logsumexp neither overflows nor underflows', () => {
  const rows = [
    [1000, 1000],
    [-1000, -1000],
    [1e30, -1e30],
    [Infinity, 0],
    [-Infinity, -Infinity],
    [Infinity, NaN],
  ];
  const expected = [1000 + Math.LN2, -1000 + Math.LN2, 1e30, Infinity, -Infinity, NaN];
  assert.deepEqual(tensor(rows).logsumexp(1).toList(), expected.map(Math.fround));
});

test('no reduction takes storage beyond its result, across a lazy stack either', () => {
  const td = dict(
    { a: ones([40, 6, 50]), n: { b: ones([6, 40], { dtype: 'int8' }).transpose(0, 1) } },
    [40, 6],
  );
  const stacks = [0, 1].map((dim) =>
    lazyStack(
      td.unbind(dim).map((row) => row.clone()),
      dim,
    ),
  );
  const mask = ones([40, 6], { dtype: 'int64' });
  const calls = METHODS.flatMap((method) => [
    (x) => x[method](0, { mask }),
    (x) => x[method](1, { keepdim: true }),
    (x) => x[method](),
  ]);
  calls.push((x) => x.norm({ p: 3, dim: 0, mask }));
  for (const x of [td, ...stacks]) {
    for (const call of calls) {
      memory.resetPeak();
      const before = memory.stats().liveBytes;
      const { byteLength = 0 } = call(x);
      assert.equal(memory.stats().peakLiveBytes, before + byteLength, String(call));
    }
  }
});

test('members whose strides differ are reduced like any others', () => {
  const square = tensor([
    [1, 2],
    [3, 4],
  ]);
  const stack = lazyOf({ a: square.clone(), b: 1 }, { a: square.transpose(0, 1), b: 3 });
  assert.deepEqual(stack.mean(0).toList(), {
    a: [
      [1, 2.5],
      [2.5, 4],
    ],
    b: 2,
  });
  const mixed = lazyOf({ a: 1 }, { a: typed('int8', 1) });
  assertRefused(mixed, () => mixed.mean(0), 'DTYPE', 'mean', "'a'");
});

test('bad arguments are refused by name', () => {
  const t = tensor(grid());
  assertRefused(t, () => t.argmax([0, 1]), 'ARGUMENT', 'argmax', 'dim');
  assertRefused(t, () => t.max([0]), 'ARGUMENT', 'max', 'dim');
  assertRefused(t, () => t.min(2), 'INDEX', 'min');
  assertRefused(t, () => t.norm(2), 'ARGUMENT', 'norm', 'options');
  assertRefused(t, () => t.norm({ p: NaN }), 'ARGUMENT', 'norm', 'p');
  assertRefused(t, () => t.var({ correction: true }), 'ARGUMENT', 'var', 'correction');
  assertRefused(t, () => t.std({ unbiased: false }), 'ARGUMENT', 'unbiased');
  assertRefused(t, () => t.mean({ dim: 0 }), 'ARGUMENT', 'dim');
  assertRefused(t, () => t.mean(0, { correction: 0 }), 'ARGUMENT', 'correction');
  const td = dict({ a: grid(), b: [1, 2, 3] }, [3]);
  assertRefused(td, () => td.mean(0, { mask: grid() }), 'SHAPE', "'b'");
  assertRefused(td, () => td.all({ mask: [1, 0.5, 0] }), 'DTYPE', 'all', 'mask');
});

test('the squares in a norm of float32 neither overflow nor vanish', () => {
  const scales = [2 ** 100, 1, 2 ** -100, 0];
  const rows = tensor(scales.map((scale) => [3 * scale, -4 * scale]));
  const expected = scales.map((scale) => 5 * scale);
  assert.deepEqual(rows.norm({ dim: 1 }).toList(), expected);
  assert.deepEqual(rows.transpose(0, 1).contiguous().norm({ dim: 0 }).toList(), expected);
});
