// Truncating pairs: the options, and what the recorded answers of tokenizers do not show.
import assert from 'node:assert/strict';
import { collate, createBatcher, scope, TensorDict } from 'tensordict-wasm';
import { test } from '../support/index.js';

const ids = [1, 10, 11, 12, 13, 2, 20, 21, 22, 2];
const types = [0, 0, 0, 0, 0, 0, 1, 1, 1, 1];
const truncation = { segments: 'types', keep: [1, 1] };
const cut = [1, 10, 11, 2, 20, 21, 2];
const collated = (samples, options) =>
  scope(() => collate(samples, { maxLength: 7, truncation, ...options }).toList());

test('every padded field is cut alike, and the mask follows', () => {
  const sample = { ids, types, words: ids.map(String), rows: ids.map((id) => [id, -id]), one: 5 };
  const short = { ids: [1, 2], types: [0, 0], words: ['1', '2'], rows: [], one: 6 };
  const fields = { ids: { mask: 'mask' }, types: true, words: true, rows: true, one: true };
  const batch = collated([sample, short], { fields });
  assert.deepEqual(batch.ids, [cut, [1, 2, 0, 0, 0, 0, 0]]);
  assert.deepEqual(batch.types[0], [0, 0, 0, 0, 1, 1, 1]);
  assert.deepEqual(batch.words[0], cut.map(String));
  assert.deepEqual(
    batch.rows[0],
    cut.map((id) => [id, -id]),
  );
  assert.deepEqual(
    batch.mask.map((row) => row.filter(Boolean).length),
    [7, 2],
  );
  assert.deepEqual(batch.one, [5, 6]);
});

test('the segments need not be a field, in any form of sample', () => {
  const fields = { ids: { dtype: 'int32' } };
  const typed = { ids: Int32Array.from(ids), types: BigInt64Array.from(types, BigInt) };
  scope(() => {
    for (const samples of [[typed], { ids: [ids], types: [types] }, [new TensorDict(typed)]]) {
      assert.deepEqual(collated(samples, { fields }), { ids: [cut] });
    }
  });
});

test('a pair is cut along its padDim', () => {
  const fields = { ids: { padDim: -1 } };
  assert.deepEqual(collated([{ ids: [ids, ids], types }], { fields }).ids, [[cut, cut]]);
});

test("a window's pair is cut, where it still has two segments", async () => {
  const batcher = createBatcher({
    collate: { maxLength: 5, truncation, fields: { ids: true } },
    windows: { length: 6, keep: [1, 1] },
    run: (batch) => batch,
    finish: (row) => row.ids.map(({ data }) => [...data]),
  });
  const types = [0, 0, 0, 1, 1, 1, 1, 1, 1, 1];
  const ids = [1, 10, 2, 20, 21, 22, 23, 24, 25, 2];
  assert.deepEqual(await batcher.submit({ ids, types }), [
    [1, 10, 2, 20, 2],
    [1, 22, 23, 24, 2],
  ]);
});

test('a bad pair is refused, and the message names the option', async () => {
  const refuses = (sample, options, code, message) =>
    assert.throws(() => collated([sample], options), { code, message });
  refuses({ ids }, {}, 'KEY', /'types' is missing/);
  refuses({ ids, types: [0, 1] }, {}, 'SHAPE', /truncation.segments has 2 numbers for 10/);
  refuses({ ids, types: types.with(9, 2) }, {}, 'ARGUMENT', /truncation.segments .* two segments/);
  refuses({ ids, types }, { maxLength: 2 }, 'ARGUMENT', /maxLength .*3 \(keep\)/);
  refuses({ ids, types }, { padDim: [0, 1] }, 'ARGUMENT', /padDim .* truncation.segments/);
  for (const keep of [1, [1], [1, -1], [1, 1, 1, 1]]) {
    refuses({ ids, types }, { truncation: { ...truncation, keep } }, 'ARGUMENT', /truncation.keep/);
  }
  refuses({ ids, types }, { truncation: { keep: [1, 1] } }, 'ARGUMENT', /no segments/);

  const batcher = createBatcher({ collate: { maxLength: 7, truncation }, run: (batch) => batch });
  const [good, bad] = await Promise.allSettled(
    [{ ids, types }, { ids }].map((it) => batcher.submit(it)),
  );
  assert.deepEqual([...good.value.ids.data], cut);
  assert.equal(bad.reason.code, 'KEY');
});
