// isin, topk's mask, toArray and toRows: how a search filters its rows, and reads its hits.
import assert from 'node:assert/strict';
import { arange, lazyStack, nonTensorStack, tensor, zeros } from 'tensordict-wasm';
import { dict } from '../api/support.js';
import {
  checkEach,
  DTYPES,
  failsWith,
  scopedTest as test,
  seededRandom,
} from '../support/index.js';

const refuses = (call, ...expected) => assert.throws(call, failsWith(...expected));

test('isin finds the same elements whatever the two dtypes and the layout', () => {
  const numbers = DTYPES.filter((dtype) => dtype !== 'bool');
  const pairs = numbers.flatMap((own) => numbers.map((other) => [own, other]));
  checkEach(pairs, ([own, other]) => {
    const x = arange(0, 6).to(own).view([2, 3]).transpose(0, 1);
    const found = x.isin(
      tensor(
        [
          [4, 0],
          [4, 99],
        ],
        { dtype: other },
      ),
    );
    assert.deepEqual([found.dtype, found.toArray()], ['bool', [1, 0, 0, 1, 0, 0]]);
  });
});

test('isin never finds a value by wrapping or truncating it', () => {
  const big = 2n ** 53n;
  for (const [x, values, expected] of [
    [Uint8Array.of(255, 44, 1), [-1, 300, 1.5], [0, 0, 0]],
    [[big, big + 1n], [big + 1n], [0, 1]],
    [[-1n], BigUint64Array.of(2n ** 64n - 1n), [0]],
    [
      [true, false],
      [2, 0],
      [0, 1],
    ],
    [
      [0.1, Infinity],
      [0.1, 1e300],
      [1, 0],
    ],
    [[0.1, 0.5], Float64Array.of(0.1, 0.5), [0, 1]],
    [
      [NaN, -0, -Infinity],
      [NaN, 0, -Infinity],
      [0, 1, 1],
    ],
    [[1, 2], [], [0, 0]],
    [[1, 2], 2, [0, 1]],
    [[1, 2], new Set([1]), [1, 0]],
  ])
    assert.deepEqual(tensor(x).isin(values).toArray(), expected, String(values));
});

test('isin rounds a plain number only where eq does, so an id never finds its neighbour', () => {
  for (const [dtype, held, sought, expected] of [
    ['float32', 16777216, 16777217, false],
    ['float32', 16777216, 16777216, true],
    ['float16', 2048, 2049, false],
    ['bfloat16', 256, 257, false],
    ['float32', 0.1, 0.1, true],
    ['float32', 1e30, 1e30, true],
  ]) {
    const x = tensor([held], { dtype });
    const answers = [x.eq(sought), x.isin([sought]), x.isin([0.5, sought])];
    for (const found of answers) assert.deepEqual(found.toList(), [expected], `${dtype} ${sought}`);
  }
});

test('isin takes many values', () => {
  const x = arange(0, 30000);
  assert.ok(x.isin(arange(0, 90000, 3)).equals(x.remainder(3).eq(0)));
});

test('a non-tensor finds strings by value, objects by identity, and padding as null', () => {
  const user = { id: 1 };
  const x = nonTensorStack(['a', user, 7, { id: 1 }]).pad([0, 1]);
  assert.deepEqual(x.isin(['a', user, '7']).toArray(), [1, 1, 0, 0, 0]);
  assert.deepEqual(x.isin(new Set([null, 7])).toArray(), [0, 0, 1, 0, 1]);
  assert.deepEqual(x.isin(nonTensorStack([user])).toArray(), [0, 1, 0, 0, 0]);
  assert.deepEqual(x.isin([]).toArray(), [0, 0, 0, 0, 0]);
  const whole = dict({ split: 'train' }, [2]).get('split');
  assert.deepEqual(whole.isin(['train']).toList(), [true, true]);
  assert.deepEqual(tensor([1]).isin([1]).toList(), [true]);
  refuses(() => x.isin('a'), 'ARGUMENT', 'isin', 'an array');
  refuses(() => x.isin(tensor([1])), 'DTYPE', 'isin');
  refuses(() => tensor([1]).isin(['a']), 'DTYPE', 'isin');
});

test('topk with a mask is topk of the elements that are left', () => {
  const { integer } = seededRandom(3);
  const cases = ['float32', 'float16', 'float64', 'int8', 'int64'].flatMap((dtype) =>
    [0, 1, 5, 70, 190, 700].flatMap((k) => [true, false].map((largest) => ({ dtype, k, largest }))),
  );
  checkEach(cases, ({ dtype, k, largest }) => {
    const x = tensor(
      Int8Array.from({ length: 1200 }, () => integer(-99, 99)),
      { shape: [600, 2] },
    ).to(dtype);
    const mask = tensor(Array.from({ length: 600 }, () => integer(0, 2) === 0));
    const places = mask.nonzero().flatten();
    const options = { dim: 0, largest };
    const expected = x.index(mask).topk(Math.min(k, places.numel), options);
    const { values, indices } = x.topk(k, { ...options, mask });
    assert.ok(values.equals(expected.values) && indices.equals(places.index(expected.indices)));
  });
});

test('a mask leaves out even NaN, and keeps an infinitely low score', () => {
  const scores = tensor([NaN, -Infinity, 5]);
  assert.deepEqual(scores.topk(3, { mask: [0, 1, 0] }).indices.toArray(), [1]);
  assert.deepEqual(scores.topk(3, { mask: [false, false, false] }).values.shape, [0]);
  refuses(() => scores.topk(1, { mask: [true] }), 'SHAPE', 'topk', '[3]');
  refuses(() => scores.topk(1, { mask: zeros([3]) }), 'DTYPE', 'topk', 'float32');
  refuses(() => scores.topk(-1, { mask: [1, 1, 1] }), 'INDEX', 'topk');
});

test('toArray gives plain numbers in row-major order', () => {
  for (const dtype of DTYPES) {
    const x = tensor(
      [
        [1, 1],
        [0, 0],
      ],
      { dtype },
    );
    assert.deepEqual(x.transpose(0, 1).toArray(), [1, 0, 1, 0], dtype);
  }
  assert.deepEqual(tensor(2n ** 60n).toArray(), [2 ** 60]);
  refuses(() => tensor([2n ** 53n + 1n]).toArray(), 'DTYPE', 'toArray', '9007199254740993');
});

test("a non-tensor's toArray has a value for each element", () => {
  const td = dict(
    {
      text: [
        ['a', 'b'],
        ['c', 'd'],
      ],
      split: 'train',
    },
    [2, 2],
  );
  assert.deepEqual(td.get('text').toArray(), ['a', 'b', 'c', 'd']);
  assert.deepEqual(td.get('split').toArray(), Array(4).fill('train'));
});

test("toRows gives each row's toList, also where a lazy stack's members differ", () => {
  const td = dict(
    {
      id: [1n, 2n],
      more: {
        xy: [
          [1, 2],
          [3, 4],
        ],
        text: ['a', 'b'],
      },
      split: 'x',
    },
    [2],
  );
  assert.deepEqual(td.toRows(), [td.index(0).toList(), td.index(1).toList()]);
  assert.deepEqual(td.index(':0').toRows(), []);
  const ragged = [{ ids: [1] }, { ids: [2, 3], note: 'long' }];
  assert.deepEqual(lazyStack(ragged).toRows(), ragged);
  refuses(() => td.index(0).toRows(), 'SHAPE', 'toRows', 'toList');
  refuses(() => dict({}, [2 ** 30]).toRows(), 'LIMIT', 'toRows');
});
