// What pad and the padSequence functions fill with, and what they refuse.
import assert from 'node:assert/strict';
import { F, padSequence, rnn, tensor, zeros } from 'tensordict-wasm';
import { failsWith, scopedTest } from '../support/index.js';
import { assertRefused, bothWays, dict, typed } from './small.js';

const FILLS = [
  ['int64', 2n ** 53n + 1n, 2n ** 53n + 1n],
  ['int64', 2n ** 63n - 1n, 2n ** 63n - 1n],
  ['int64', -(2n ** 63n), -(2n ** 63n)],
  ['uint64', 2n ** 64n - 1n, 2n ** 64n - 1n],
  ['int64', 2 ** 53 - 1, 2n ** 53n - 1n],
  ['uint32', 2 ** 32 - 1, 2 ** 32 - 1],
  ['int8', -2.9, -2],
  ['int32', 7n, 7],
  ['uint8', true, 1],
  ['bool', 0.25, true],
  ['bool', -3n, true],
  ['float32', -0, -0],
  ['float32', NaN, NaN],
  ['float16', -Infinity, -Infinity],
  ['float16', 65504, 65504],
  ['bfloat16', 257, 256],
  ['float64', 0.1, 0.1],
];

for (const [dtype, value, held] of FILLS) {
  scopedTest(`${dtype} filled with ${typeof value} ${value} holds ${held}`, () => {
    const one = () => zeros([1], { dtype });
    const none = zeros([0], { dtype });
    const paddingValue = value;
    const results = [
      bothWays(one, (x, options) => x.pad([-1, 1], { value, ...options })),
      bothWays(one, (x, options) => x.where([false], value, options)),
      F.pad(none, [1, 0], { value }),
      one().fill_(value),
      one().maskedFill_([true], value),
      // It refuses to round a whole number, which may be an id.
      ...(value === 257 ? [] : [one().setAt_([0], value)]),
      rnn.padSequence([none, one()], { paddingValue, batchFirst: true }).index(0),
      padSequence([{ a: none }, { a: one() }], { paddingValue })
        .get('a')
        .index(0),
    ];
    for (const result of results) assert.deepEqual(result.toList(), [held]);
  });
}

scopedTest('a value by key mirrors the tree, and other keys get 0', () => {
  const make = () =>
    dict({ ids: typed('int64', [5]), mask: [true], n: { x: [1], y: [2] }, m: { z: [3] } }, [1]);
  const value = { ids: -100n, n: { y: NaN }, m: 4 };
  assert.deepEqual(
    bothWays(make, (td, options) => td.pad([0, 1], { value, ...options })).toList(),
    {
      ids: [5n, -100n],
      mask: [true, false],
      n: { x: [1, 0], y: [2, NaN] },
      m: { z: [3, 4] },
    },
  );
});

scopedTest('pad refuses arguments that it cannot honour', () => {
  const td = dict({ a: [1, 2, 3] }, [3]);
  const refused = (widths, options, code, ...mentions) =>
    assertRefused(
      td,
      () => td.pad(widths, { inplace: true, ...options }),
      code,
      'pad',
      ...mentions,
    );
  refused([1, 1], { mode: 'reflect', value: 1 }, 'ARGUMENT', 'value');
  refused([1, 1], { mode: 'wrap' }, 'ARGUMENT', 'wrap');
  refused([1, 1], { value: '1' }, 'ARGUMENT');
  refused([1, 1], { value: { typo: 1 } }, 'KEY', 'typo');
  refused([1], {}, ['ARGUMENT', 'SHAPE']);
  refused([0.5, 0], {}, ['ARGUMENT', 'SHAPE']);
  refused([NaN, 0], {}, ['ARGUMENT', 'SHAPE']);
});

scopedTest('crops combine with each mode as documented', () => {
  const padded = (widths, mode) =>
    bothWays(
      () => tensor([1, 2, 3, 4]),
      (x, options) => x.pad(widths, { mode, ...options }),
    ).toList();
  assert.deepEqual(padded([-1, 2], 'constant'), [2, 3, 4, 0, 0]);
  assert.deepEqual(padded([-5, 3], 'replicate'), [4, 4]);
  assert.deepEqual(padded([-3, 3], 'reflect'), [4, 3, 2, 1]);
  assert.deepEqual(padded([2, 1], 'symmetric'), [2, 1, 1, 2, 3, 4, 4]);
  assert.deepEqual(padded([-1, 2], 'circular'), [2, 3, 4, 2, 3]);
  assert.deepEqual(padded([-2, 3], 'circular'), [3, 4, 3, 4, 3]);
  assert.throws(() => padded([-4, 2], 'circular'), failsWith('SHAPE', 'pad'));
});

scopedTest('masks come from the lengths, whatever the padding value', () => {
  for (const paddingValue of [NaN, 0, 1]) {
    const items = [{ a: [1, 0, NaN] }, { a: [0, 1] }];
    const padded = padSequence(items, { paddingValue, returnMask: true }).toList();
    assert.deepEqual(padded.a[1], [0, 1, paddingValue]);
    assert.deepEqual(padded.masks.a, [
      [true, true, true],
      [true, true, false],
    ]);
  }
});

scopedTest('padSequence stacks scalars and strings, and takes a key for the masks', () => {
  const items = [
    { ids: [1, 2], label: 5, text: 'ab' },
    { ids: [3], label: 6, text: 'c' },
  ];
  const padded = padSequence(items, { returnMask: 'valid', paddingSide: 'left' }).toList();
  assert.deepEqual(padded.ids.flat(), [1, 2, 0, 3]);
  assert.deepEqual(padded.valid.ids.flat(), [true, true, false, true]);
  assert.deepEqual(
    [padded.label, padded.text],
    [
      [5, 6],
      ['ab', 'c'],
    ],
  );
});

scopedTest('a negative padDim counts from the end of each leaf', () => {
  const item = (length) => ({ flat: zeros([length]), wide: zeros([2, length]) });
  const padded = padSequence([item(1), item(3)], { padDim: -1 });
  assert.deepEqual(padded.get('flat').shape, [2, 3]);
  assert.deepEqual(padded.get('wide').shape, [2, 2, 3]);
});

scopedTest('rnn.padSequence neither broadcasts nor casts', () => {
  const refused = (items, ...expected) =>
    assert.throws(() => rnn.padSequence(items), failsWith(...expected));
  refused([zeros([2, 3]), zeros([1, 1])], 'SHAPE', 'padSequence', /item 1/);
  refused([zeros([2, 3]), zeros([2])], 'SHAPE', /item 1/);
  refused([zeros([2]), zeros([2]), zeros([1], { dtype: 'uint8' })], 'DTYPE', /item 2/, 'uint8');
  refused([], ['ARGUMENT', 'SHAPE'], 'padSequence');
});

scopedTest('padSequence names the item and the key that do not fit', () => {
  const refused = (items, ...expected) =>
    assert.throws(() => padSequence(items, { returnMask: true }), failsWith(...expected));
  refused([{ ids: [1] }, { ids: [1], extra: [1] }], 'KEY', 'padSequence', /item 1/, 'extra');
  refused([{ n: { ids: [1], lost: [1] } }, { n: { ids: [1] } }], 'KEY', /item 1/, 'lost');
  refused([{ ids: [1] }, { ids: [1n] }], 'DTYPE', /item 1/, 'ids');
  refused([{ ids: [[1, 2]] }, { ids: [[1]] }], 'SHAPE', /item 1/, 'ids');
  refused([{ ids: [1], masks: [1] }], 'KEY', 'masks');
  refused([], ['ARGUMENT', 'SHAPE'], 'padSequence');
});
