// The ops along a dimension against torch's recorded answers, on packed and on strided inputs.
import assert from 'node:assert/strict';
import { checkEach, test } from '../support/index.js';
import { assertAnswer, LAYOUTS, rebuild, ulpsOf } from './answers.js';
import { readFixture } from './fixtures.js';

const cases = readFixture('along');
const casesOf = (name) => cases.filter(({ method }) => method === name);
const label = ({ input, args, p, mask }) =>
  JSON.stringify([input.dtype, input.shape, args, p, mask?.shape]);
const exact = () => 0;

/** In a softmax, the rounding of x - max(x) grows with that distance, which here is up to 16. */
const ULPS = { softmax: 12, logSoftmax: 2, normalize: 4, cumsum: 0, flip: 0 };

function slackOf(method, dtype = 'float32') {
  if (ULPS[method] === 0) return exact;
  const isHalf = dtype.endsWith('16');
  // A logarithm near 0 is only as exact as the sum near 1 that it comes from.
  const least = method === 'logSoftmax' ? 1 : dtype === 'float16' ? 2 ** -14 : 0;
  return (value) => ulpsOf(isHalf ? 1.01 : ULPS[method], dtype)(Math.max(Math.abs(value), least));
}

for (const [name, layout] of Object.entries(LAYOUTS)) {
  for (const method of Object.keys(ULPS)) {
    test(`${method} gives torch's and tensordict's answers for ${name} inputs`, () => {
      const check = ({ input, args: [dim, given], p, mask, result }) => {
        const options = { ...given };
        if (p) options.p = Number(p);
        if (mask) options.mask = rebuild(mask, layout);
        const args = Object.keys(options).length > 0 ? [dim, options] : [dim];
        const actual = rebuild(input, layout)[method](...args);
        assertAnswer(actual, result, slackOf(method, result.dtype));
      };
      checkEach(casesOf(method), check, label);
    });
  }

  test(`sort, argsort and topk give torch's stable order for ${name} inputs`, () => {
    const check = ({ input, args, result, indices }) => {
      const source = rebuild(input, layout);
      const sorted = source.sort(...args);
      assertAnswer(sorted.values, result, exact);
      assertAnswer(sorted.indices, indices, exact);
      assertAnswer(source.argsort(...args), indices, exact);
      if (source.ndim === 0) return;
      const [dim, { descending }] = args;
      for (let k = 0; k <= source.shape.at(dim); k++) {
        const top = source.topk(k, { dim, largest: descending });
        for (const part of ['values', 'indices']) {
          assert.deepEqual(top[part].toList(), sorted[part].narrow(dim, 0, k).toList());
        }
      }
    };
    checkEach(casesOf('sort'), check, label);
  });
}
