// pad and F.pad against torch, byte for byte, through every way of calling them.
import assert from 'node:assert/strict';
import { arange, F, pad, TensorDict } from 'tensordict-wasm';
import { checkEach, failsWith, snapshot, test } from '../support/index.js';
import { build, readFixture, summary } from './fixtures.js';

const MODES = ['constant', 'replicate', 'reflect', 'symmetric', 'circular'];

function lastFirst(widths, rank) {
  const pairs = Array.from({ length: rank }, (_, dim) => [widths[2 * dim], widths[2 * dim + 1]]);
  return pairs.reverse().flatMap(([before = 0, after = 0]) => [before, after]);
}

const CALLS = {
  'out of place': (input, widths, options) => {
    const before = snapshot(input);
    const result = pad(input, widths, options);
    assert.equal(result.sharesStorage(input), false);
    assert.deepEqual(snapshot(input), before);
    return result;
  },
  'through F.pad': (input, widths, options) => F.pad(input, lastFirst(widths, input.ndim), options),
  'in place': (input, widths, options) => {
    assert.equal(input.pad(widths, { ...options, inplace: true }), input);
    return input;
  },
  'in place beside a view': (input, widths, options) => {
    const view = input.unsqueeze(0);
    const before = snapshot(view);
    pad(input, widths, { ...options, inplace: true });
    assert.deepEqual(snapshot(view), before);
    return input;
  },
  'as a nested leaf': (input, widths, options) => {
    const batchSize = input.shape.slice(0, widths.length / 2);
    const td = new TensorDict({ nested: { input } }, { batchSize });
    return td.pad(widths, options).get(['nested', 'input']);
  },
};

const tensorCases = readFixture('pad');
const widthCases = readFixture('pad-widths').flatMap(({ byAfter, ...rest }) =>
  Object.entries(byAfter).map(([after, reads]) => ({ ...rest, after: Number(after), reads })),
);

function assertRefused(input, call) {
  const before = snapshot(input);
  assert.throws(call, failsWith('SHAPE', 'pad'));
  assert.deepEqual(snapshot(input), before);
}

for (const mode of MODES) {
  const ofMode = (cases) => cases.filter((item) => item.mode === mode);

  for (const [how, call] of Object.entries(CALLS)) {
    test(`${mode} padding ${how}: every dtype, rank and layout`, () => {
      checkEach(ofMode(tensorCases), ({ dtype, widths, value, result, ...layout }) => {
        const input = build(dtype, layout);
        const run = () => call(input, widths, { mode, value });
        if (result === null) return assertRefused(input, run);
        const padded = run();
        assert.equal(padded.dtype, dtype);
        assert.deepEqual(summary(padded), result);
      });
    });
  }

  for (const inplace of [false, true]) {
    test(`${mode} padding with inplace ${inplace}: every pair of widths on short rows`, () => {
      checkEach(ofMode(widthCases), ({ size, before, after, reads }) => {
        const input = arange(size);
        const value = mode === 'constant' ? -1 : 0;
        const run = () => input.pad([before, after], { mode, value, inplace });
        if (reads === null) return assertRefused(input, run);
        assert.equal(run().toList().join('').replaceAll('-1', 'v'), reads);
      });
    });
  }
}

test('F.pad counts its pairs from the last dimension', () => {
  checkEach(readFixture('f-pad'), ({ dtype, base, pads, mode, value, result }) => {
    assert.deepEqual(summary(F.pad(build(dtype, { base }), pads, { mode, value })), result);
  });
});
