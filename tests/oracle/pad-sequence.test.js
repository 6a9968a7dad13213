// padSequence against tensordict, and rnn.padSequence against torch.
import assert from 'node:assert/strict';
import { padSequence, rnn, TensorDict } from 'tensordict-wasm';
import { checkEach, test } from '../support/index.js';
import { noise, readFixture, summary } from './fixtures.js';

/** The same values with the dimensions in the opposite order in memory. */
function restrided(source) {
  const reversed = source.shape.map((_, dim) => source.ndim - 1 - dim);
  return source.permute(reversed).contiguous().permute(reversed);
}

function summariesByKey(td) {
  const keys = td.keys({ nested: true, leavesOnly: true });
  return Object.fromEntries(keys.map((key) => [[key].flat().join('.'), summary(td.get(key))]));
}

const LAYOUTS = { contiguous: (source) => source, strided: restrided };

for (const [layout, arrange] of Object.entries(LAYOUTS)) {
  test(`rnn.padSequence of ${layout} tensors`, () => {
    checkEach(readFixture('rnn-pad-sequence'), ({ dtype, shapes, options, result }) => {
      const items = shapes.map((shape, seed) => arrange(noise(dtype, shape, seed)));
      const padded = rnn.padSequence(items, options);
      assert.equal(padded.dtype, dtype);
      assert.deepEqual(summary(padded), result);
    });
  });

  test(`padSequence of dicts of ${layout} leaves: with masks, without, and into out`, () => {
    checkEach(readFixture('pad-sequence'), (fixture) => {
      const { dtype, batchRank, shapes, options, batchSize, leaves } = fixture;
      const items = shapes.map(({ a, b }, seed) => {
        const entries = {
          a: arrange(noise(dtype, a, seed)),
          n: { b: arrange(noise('float32', b, seed)) },
        };
        return new TensorDict(entries, { batchSize: a.slice(0, batchRank) });
      });

      const masked = padSequence(items, { ...options, returnMask: true });
      assert.deepEqual(masked.batchSize, batchSize);
      assert.deepEqual(masked.get('n').batchSize, batchSize);
      assert.deepEqual(summariesByKey(masked), leaves);
      assert.equal(masked.get(['masks', 'a']).dtype, 'bool');

      assert.deepEqual(summariesByKey(padSequence(items, options)), {
        a: leaves.a,
        'n.b': leaves['n.b'],
      });

      const out = masked.apply((leaf) => noise(leaf.dtype, leaf.shape, 99));
      const sameStorage = out.index('...');
      assert.equal(padSequence(items, { ...options, returnMask: true, out }), out);
      assert.deepEqual(summariesByKey(sameStorage), leaves);
    });
  });
}
