// Math, spelled out: operands as users have them, accuracy, aliasing, and each refusal.
import assert from 'node:assert/strict';
import { full, lazyStack, memory, tensor, tensorclass, TensorDict, zeros } from 'tensordict-wasm';
import { failsWith, scopedTest as test } from '../support/index.js';
import { assertRefused, dict, grid, lazyOf, typed } from './small.js';

const typeAndValues = (result) => [result.dtype, result.toList()];

test('plain arrays promote as their numbers would, and TypedArrays as their dtype does', () => {
  const bytes = typed('int8', [1, 2]);
  assert.deepEqual(typeAndValues(bytes.add([10, 20])), ['int8', [11, 22]]);
  assert.deepEqual(typeAndValues(bytes.add([1n, 2n])), ['int8', [2, 4]]);
  assert.deepEqual(typeAndValues(bytes.add([true, false])), ['int8', [2, 2]]);
  assert.deepEqual(typeAndValues(bytes.add([0.5, 1])), ['float32', [1.5, 3]]);
  assert.deepEqual(typeAndValues(bytes.add(Infinity)), ['float32', [Infinity, Infinity]]);
  assert.deepEqual(typeAndValues(bytes.add(Buffer.of(9, 200).subarray(1))), ['int16', [201, 202]]);
  assert.deepEqual(typeAndValues(bytes.add([Float64Array.of(1, 2)])), ['float64', [[2, 4]]]);
  assert.deepEqual(typed('float64', [0]).add([0.1]).toList(), [0.1]);
  assert.deepEqual(
    typed('int64', [1n])
      .add(2n ** 62n)
      .toList(),
    [2n ** 62n + 1n],
  );
  assert.deepEqual(
    typed('uint64', [1n])
      .add(2n ** 63n)
      .toList(),
    [2n ** 63n + 1n],
  );
});

test('a number that the integer result cannot hold is refused, while tensors wrap', () => {
  const bytes = typed('uint8', [250]);
  for (const other of [256, -1, [256], 2n ** 70n, 1e30]) {
    assertRefused(bytes, () => bytes.add(other), 'DTYPE', 'add', 'uint8');
    assertRefused(bytes, () => bytes.add_(other), 'DTYPE', 'add_', 'uint8');
  }
  assert.deepEqual(bytes.add(10).toList(), [4]);
});

test('a tensor lines up with the first dimensions of a container, and may widen it', () => {
  const td = dict({ a: [[1, 2]], b: [5] }, [1]);
  const wider = td.add([10, 20]);
  assert.deepEqual(wider.batchSize, [2]);
  assert.deepEqual(wider.toList(), {
    a: [
      [11, 12],
      [21, 22],
    ],
    b: [15, 25],
  });
  assertRefused(td, () => td.add_([10, 20]), 'SHAPE', '[2]');
  assertRefused(wider, () => wider.add([1, 2, 3]), 'SHAPE', '[3]');
});

test('a plain object broadcasts key by key, as in torch', () => {
  const make = () => dict({ a: grid(), n: { b: [1, 2, 3] }, who: ['x', 'y', 'z'] }, [3]);
  const expected = {
    a: [
      [10, 21],
      [12, 23],
      [14, 25],
    ],
    n: { b: [2, 3, 4] },
    who: ['x', 'y', 'z'],
  };
  for (const td of [make(), lazyStack(make().unbind(0))]) {
    assert.deepEqual(td.add({ a: [10, 20], n: 1 }).toList(), expected);
    assertRefused(td, () => td.add({ a: 1 }), 'KEY', "'n'");
    assertRefused(td, () => td.add({ a: 1, n: 1, c: 1 }), 'KEY', "'c'");
    assertRefused(td, () => td.add({ a: [1, 2, 3], n: 1 }), 'SHAPE', "'a'");
    assertRefused(td, () => td.add({ a: 'text', n: 1 }), 'DTYPE', "'a'");
    assert.deepEqual(td.add(td.sum(0)).toList().n.b, [7, 8, 9]);
  }
});

test('between containers, rows stay paired however many features each side has', () => {
  const square = dict({ a: zeros([2, 2]) }, [2]);
  const perRow = dict({ a: [1, 2] }, [2]);
  const expected = {
    a: [
      [1, 1],
      [2, 2],
    ],
  };
  assert.deepEqual(
    [square.add(perRow).toList(), perRow.add(square).toList()],
    [expected, expected],
  );
});

test('a row of a lazy stack promotes as the stacked entry does', () => {
  const halves = lazyOf({ a: typed('float16', 1) }, { a: typed('float16', 2) });
  const floats = lazyOf({ a: 1 }, { a: 2 });
  assert.equal(halves.add(typed('float64', 1)).get('a').dtype, 'float16');
  assert.equal(halves.add(floats).get('a').dtype, 'float32');
  assert.equal(floats.add(halves).get('a').dtype, 'float32');
});

test('add_ is all or nothing over the tree', () => {
  const td = dict({ first: [1, 2], last: typed('int32', [1, 2]) }, [2]);
  assertRefused(td, () => td.add_(0.5), 'DTYPE', "'last'", 'float32');
  td.set('last', zeros([1]).expand([2]));
  assertRefused(td, () => td.add_(1), 'ARGUMENT', "'last'", 'overlap');
  const stack = lazyOf({ a: 1 }, { a: 2 });
  const copy = stack.get('a');
  assertRefused(stack, () => copy.add_(1), 'LOCKED');
});

test('add_ reads its operand, and shared leaves, as they were when it began', () => {
  const t = tensor([1, 2, 3, 4]);
  t.narrow(0, 1, 3).add_(t.narrow(0, 0, 3));
  assert.deepEqual(t.toList(), [1, 3, 5, 7]);
  const td = dict({ a: [1, 2], b: [10, 20] }, [2]);
  assert.deepEqual(td.add_(td.get('a')).toList(), { a: [2, 4], b: [11, 22] });
  td.set('b', td.get('a'));
  assert.deepEqual(td.add_(1).toList(), { a: [3, 5], b: [3, 5] });
});

test('add_ and sum take no storage beyond the result', () => {
  const td = dict(
    { a: zeros([64, 500]), b: zeros([500, 64], { dtype: 'int8' }).transpose(0, 1) },
    [64],
  );
  const [other, mask] = [td.clone(), zeros([64], { dtype: 'int64' })];
  memory.resetPeak();
  const before = memory.stats().liveBytes;
  const { byteLength } = td.add_(other).add_(td).add_(1).sum(0, { mask });
  assert.equal(memory.stats().peakLiveBytes, before + byteLength);
});

test('a float32 sum of ten million like-signed terms is right to 1e-6, in any direction', () => {
  const terms = full([1e7], 0.1);
  const sums = [terms.sum(), terms.view([-1, 16]).sum(0), terms.view([-1, 2]).sum(0)];
  for (const sum of sums) {
    const exact = (Math.fround(0.1) * 1e7) / sum.numel;
    for (const value of sum.toTypedArray()) assert.ok(Math.abs(value / exact - 1) < 1e-6, value);
  }
  assert.equal(full([4096], 1, { dtype: 'float16' }).sum().item(), 4096);
});

test('masked-out elements are not there, even if they hold NaN', () => {
  const values = tensor([
    [1, NaN],
    [Infinity, NaN],
  ]);
  assert.deepEqual(
    values
      .sum(1, {
        mask: [
          [1, 0],
          [0, 0],
        ],
      })
      .toList(),
    [1, 0],
  );
  assert.deepEqual(values.sum(0, { mask: [true, false] }).toList(), [1, NaN]);
});

test('sum refuses bad dimensions and masks, by name', () => {
  const t = tensor(grid());
  assertRefused(t, () => t.sum(2), 'INDEX', 'sum');
  assertRefused(t, () => t.sum([0, -2]), 'INDEX', 'twice');
  assertRefused(t, () => t.sum('feature'), 'ARGUMENT', 'container');
  assertRefused(t, () => t.sum('rows'), 'ARGUMENT', "'feature'");
  assertRefused(t, () => t.sum(0, { mask: [1, 0] }), 'SHAPE', 'mask');
  assertRefused(t, () => t.sum(0, { mask: [1, 0.5, 0] }), 'DTYPE', 'mask');
  assertRefused(t, () => t.sum(0, { keepdims: true }), 'ARGUMENT', 'keepdims');
  assertRefused(t, () => t.add(1, { alpha: 2 }), 'ARGUMENT', 'alpha');
  const td = dict({ a: grid() }, [3]);
  assertRefused(t, () => t.add(td), 'ARGUMENT', 'container');
  assertRefused(td, () => td.sum(1), 'INDEX');
  assertRefused(td, () => td.add('text'), 'DTYPE', 'non-tensor');
});

test("a reduction leaves out a lazy stack's strings, even where all members have the same", () => {
  const stack = lazyOf({ x: [1, 2], who: 'ann', set: 'a' }, { x: [3, 4], who: 'bob', set: 'a' });
  assert.deepEqual(stack.sum('feature').toList(), { x: [3, 7] });
  assert.deepEqual(stack.sum(0).toList(), { x: [4, 6] });
});

test('a tensorclass field wins over every member but the few that the class needs', () => {
  const members = new Set();
  for (let at = TensorDict.prototype; at; at = Object.getPrototypeOf(at)) {
    for (const name of Object.getOwnPropertyNames(at)) members.add(name);
  }
  const accepted = [...members].filter((name) => {
    try {
      const made = new (tensorclass({ [name]: 'int8' }))({ [name]: [1, 2] }, { batchSize: [2] });
      made[name] = [3, 4];
      assert.deepEqual(TensorDict.prototype.roll.call(made, 1)[name].toList(), [4, 3]);
      return true;
    } catch (error) {
      return !failsWith('KEY', name)(error);
    }
  });
  assert.ok(['add', 'add_', 'sum', 'index', 'split'].every((name) => accepted.includes(name)));
  const NEEDED = 8 + Object.getOwnPropertyNames(Object.prototype).length;
  assert.equal(members.size - accepted.length, NEEDED);
});

test('a method_ on shared storage copies only an operand that it would overwrite', () => {
  const CASES = [
    [
      0,
      (x) => dict({ top: x.index(0), rest: x.index('1:') }, []).mul_(2),
      [
        [2, 4],
        [6, 8],
        [10, 12],
      ],
    ],
    [
      0,
      (x) => lazyStack(dict({ x }, [3]).unbind(0)).neg_(),
      [
        [-1, -2],
        [-3, -4],
        [-5, -6],
      ],
    ],
    [
      0,
      (x) => x.index(0).add_(x.index(2)),
      [
        [6, 8],
        [3, 4],
        [5, 6],
      ],
    ],
    [
      8,
      (x) => x.sub_(x.index(0)),
      [
        [0, 0],
        [2, 2],
        [4, 4],
      ],
    ],
    [
      12,
      (x) => dict({ x }, [3]).mul_(x.index(':', 0)),
      [
        [1, 2],
        [9, 12],
        [25, 30],
      ],
    ],
    [
      12,
      (x) => lazyStack(dict({ x }, [3]).unbind(0)).sub_(x.index(':', 1)),
      [
        [-1, 0],
        [-1, 0],
        [-1, 0],
      ],
    ],
  ];
  for (const [extraBytes, write, expected] of CASES) {
    const x = tensor([1, 2, 3, 4, 5, 6], { shape: [3, 2] });
    memory.resetPeak();
    write(x);
    const { peakLiveBytes, liveBytes } = memory.stats();
    assert.deepEqual([peakLiveBytes - liveBytes, x.toList()], [extraBytes, expected], `${write}`);
  }
});

test('an argument too many is refused, not dropped', () => {
  const x = tensor(grid());
  assertRefused(x, () => x.flip(0, 1), 'ARGUMENT', 'flip');
  assertRefused(x, () => x.append(grid(), grid()), 'ARGUMENT', 'append');
});
