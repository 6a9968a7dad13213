// Long runs are converted by vectors, and short ones element by element. tests/oracle checks the
// values against torch's.
import assert from 'node:assert/strict';
import { cat, tensor } from 'tensordict-wasm';
import { ARRAY_OF, checkEach, DTYPES, seededRandom, test } from '../support/index.js';

const SMALL = [
  0, 1, -1, 2.5, -0, 127, 128, -129, 255, 256, 2049, 32768, -32769, 65519, 65520, 1e-7,
];
const LARGE = [2 ** 31 - 1, -(2 ** 31), 2 ** 24 + 1, 2 ** 31, 2 ** 32, -1e19, Infinity, NaN];

/** The vectors stop at the first value that int32 cannot hold, so the small values come first. */
function samples(dtype) {
  const noise = new ARRAY_OF[dtype](seededRandom(1).bytes(64).buffer);
  const values = [...SMALL.map(Math.abs), ...SMALL, ...LARGE.slice(0, 3), ...SMALL, ...LARGE];
  return cat([tensor(Float64Array.from(values)).to(dtype), tensor(noise, { dtype })]);
}

test('every pair of dtypes converts a long run as it converts short ones', () => {
  const pairs = DTYPES.flatMap((from) => DTYPES.map((to) => [from, to]));
  checkEach(pairs, ([from, to]) => {
    const all = samples(from);
    const expected = all.split(7).flatMap((piece) => piece.to(to).toList());
    const spaced = all.repeatInterleave(2).index('::2');
    for (const found of [all.to(to), spaced.to(to), all.clone().to(to, { inplace: true })]) {
      assert.deepEqual(found.toList(), expected);
    }
  });
});
