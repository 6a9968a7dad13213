// matmul at the edges of its tiles, in every layout, against a plain loop. tests/oracle has torch's
// answers for the rules of shapes and dtypes.
import assert from 'node:assert/strict';
import { full, memory, nonTensor, ones, tensor, TensorDict, zeros } from 'tensordict-wasm';
import { checkEach, failsWith, numel, scopedTest, test } from '../support/index.js';

/** Small whole numbers, whose products add up exactly in any order. */
function wholeNumbers(shape, dtype) {
  const values = Int32Array.from({ length: numel(shape) }, (_, i) => ((i * i + 3 * i) % 23) - 11);
  return tensor(values, { shape, dtype });
}

function plainProduct(left, right) {
  const [[rows, length], [, columns]] = [left.shape, right.shape];
  const [a, b] = [left, right].map((each) => each.to('float64').toTypedArray());
  return Float64Array.from({ length: rows * columns }, (_, at) => {
    const [row, column] = [Math.floor(at / columns), at % columns];
    let sum = 0;
    for (let i = 0; i < length; i++) sum += a[row * length + i] * b[i * columns + column];
    return sum;
  });
}

const LAYOUTS = {
  packed: (matrix) => matrix,
  transposed: (matrix) => matrix.transpose(0, 1).contiguous().transpose(0, 1),
  spaced: (matrix) => matrix.repeatInterleave(2, { dim: 1 }).index(':', '1::2'),
  cropped: (matrix) => matrix.pad([1, 1, 1, 2], { value: 99 }).index('1:-1', '1:-2'),
};
const LAYOUT_PAIRS = Object.values(LAYOUTS).flatMap((left) =>
  Object.values(LAYOUTS).map((right) => [left, right]),
);

// Rows, inner size and columns.
const SIZES = [
  [1, 1, 1],
  [1, 1030, 1],
  [1, 7, 261],
  [261, 6, 1],
  [3, 513, 2],
  [2, 257, 35],
  [16, 9, 17],
  [17, 8, 33],
  [259, 515, 19],
  [5, 3, 5],
];

for (const dtype of ['float32', 'float64', 'float16', 'int8', 'int32', 'int64']) {
  test(`matmul of ${dtype} equals a plain loop, for sizes on both sides of a tile`, () => {
    checkEach(SIZES, ([rows, length, columns]) => {
      const left = wholeNumbers([rows, length], dtype);
      const right = wholeNumbers([length, columns], dtype);
      const expected = tensor(plainProduct(left, right), { shape: [rows, columns] }).to(dtype);
      for (const [layLeft, layRight] of LAYOUT_PAIRS) {
        assert.ok(layLeft(left).matmul(layRight(right)).equals(expected));
      }
    });
  });
}

scopedTest('a row gets the same bits alone or among others, in any layout', () => {
  const fractions = (shape) => {
    const values = Float32Array.from({ length: numel(shape) }, (_, i) => Math.sin(i));
    return tensor(values, { shape });
  };
  const [left, right] = [fractions([21, 1101]), fractions([1101, 37])];
  const whole = left.matmul(right);
  for (const [layLeft, layRight] of LAYOUT_PAIRS) {
    assert.ok(layLeft(left).matmul(layRight(right)).equals(whole));
  }
  assert.ok(left.index(20).matmul(right).equals(whole.index(20)));
  assert.ok(left.matmul(right.index(':', 5)).equals(whole.index(':', 5)));
  for (const rows of [1, 3]) {
    const [batch, expected] = [left, whole].map((each) => each.unflatten(0, [-1, rows]));
    for (const part of [[':'], ['::2'], [':', '::2'], [':', '1:']]) {
      assert.ok(
        batch
          .index(...part)
          .matmul(right)
          .equals(expected.index(...part)),
      );
    }
  }
});

scopedTest('expanded operands multiply as their copies do', () => {
  const left = wholeNumbers([2, 1, 1], 'float32').expand([2, 6, 9]);
  const right = wholeNumbers([9, 1], 'float32').expand([9, 5]);
  assert.ok(left.matmul(right).equals(left.clone().matmul(right.clone())));
});

scopedTest('a long dot product stays accurate, and 16-bit floats round once', () => {
  const length = 2e6;
  const sum = full([length], 0.1).matmul(ones([length]));
  assert.ok(Math.abs(sum.item() / (length * Math.fround(0.1)) - 1) < 2e-6);
  const halves = ones([5000], { dtype: 'float16' });
  assert.equal(halves.matmul(halves).item(), 5000);
});

scopedTest('the other side may be a source, and plain arrays promote as scalars', () => {
  const bytes = tensor([1, 2], { dtype: 'int8' });
  const described = (result) => [result.dtype, result.item()];
  assert.deepEqual(described(bytes.matmul([3, 4])), ['int8', 11]);
  assert.deepEqual(described(bytes.matmul([0.5, 4])), ['float32', 8.5]);
  assert.deepEqual(described(bytes.matmul(Float64Array.of(3, 4))), ['float64', 11]);
  assert.deepEqual(bytes.matmul({ data: Int32Array.of(3, 4), shape: [2, 1] }).toList(), [11]);
  assert.throws(() => bytes.matmul([300, 4]), failsWith('DTYPE', 'matmul', '300'));
});

scopedTest('matmul takes no storage beyond its result', () => {
  const [left, right] = [zeros([300, 700], { dtype: 'float16' }), zeros([700, 40])];
  const before = memory.stats().liveBytes;
  memory.resetPeak();
  const { byteLength } = left.matmul(right);
  assert.equal(memory.stats().peakLiveBytes - before, byteLength);
});

scopedTest('matmul names what it cannot multiply', () => {
  const matrix = zeros([2, 3]);
  const refuses = (left, right, ...expected) =>
    assert.throws(() => left.matmul(right), failsWith(...expected, /^matmul: /));
  refuses(matrix, matrix, 'SHAPE', '[2, 3] by [2, 3]', 'inner sizes');
  refuses(matrix, zeros([1, 3]), 'SHAPE', 'inner sizes');
  refuses(zeros([2, 2, 3]), zeros([3, 3, 1]), 'SHAPE', 'batch dimensions');
  refuses(matrix, 2, 'SHAPE', 'use mul');
  refuses(tensor(2), matrix, 'SHAPE', 'use mul');
  refuses(matrix, new TensorDict({}), 'ARGUMENT', 'container');
  refuses(matrix, nonTensor('text'), 'DTYPE', 'non-tensor');
  refuses(matrix, ['a', 'b', 'c'], 'DTYPE', 'non-tensor');
  refuses(matrix.to('uint64'), Int8Array.of(1, 2, 3), 'DTYPE', 'uint64');
  refuses(zeros([1e5, 0]), zeros([0, 1e5]), 'LIMIT');
  assert.throws(() => matrix.matmul([1, 2, 3], { out: matrix }), failsWith('ARGUMENT', 'out'));
});

scopedTest('with a dtype, small integers do not wrap, and neither side is copied', () => {
  // The products of the longest rows add up to more than int32 holds.
  for (const [from, value, length, dtype] of [
    ['int8', -128, 777, 'int32'],
    ['uint8', 255, 40000, 'int64'],
    ['int16', -300, 777, 'int32'],
    ['int8', 100, 777, 'float32'],
    ['bool', 1, 777, 'int16'],
  ]) {
    const [left, right] = [[9, length], [length]].map((shape) =>
      full(shape, value, { dtype: from }),
    );
    memory.resetPeak();
    const product = left.matmul(right, { dtype });
    const { peakLiveBytes, liveBytes } = memory.stats();
    assert.deepEqual([product.dtype, peakLiveBytes], [dtype, liveBytes]);
    assert.deepEqual(product.toArray(), Array(9).fill(value * value * length));
  }
});

scopedTest('a dtype that would drop fractions or counts is refused', () => {
  const bytes = ones([2], { dtype: 'int8' });
  assert.throws(() => ones([2]).matmul(bytes, { dtype: 'int32' }), failsWith('DTYPE', 'float32'));
  assert.throws(() => bytes.matmul(bytes, { dtype: 'bool' }), failsWith('DTYPE', 'bool'));
  assert.equal(bytes.matmul([300, 1], { dtype: 'int32' }).item(), 301);
});
