// Windows and truncated pairs equal those of Hugging Face's tokenizers.
import assert from 'node:assert/strict';
import { collate, createBatcher, planWindows, scope } from 'tensordict-wasm';
import { test } from '../support/index.js';
import { readFixture } from './fixtures.js';

const echo = (batch) => batch;

test('planWindows gives the windows of a stride', () => {
  for (const { options, ids, windows } of readFixture('windows')) {
    const [head, tail] = [ids.slice(0, options.keep[0]), ids.slice(ids.length - options.keep[1])];
    const ranges = planWindows(ids.length, options);
    const cut = ranges.map(({ start, end }) => [...head, ...ids.slice(start, end), ...tail]);
    assert.deepEqual(cut, windows, JSON.stringify(options));
  }
});

test('a batcher runs those very windows', async () => {
  for (const { options, ids, windows } of readFixture('windows')) {
    const { data } = await createBatcher({ run: echo, windows: options }).submit(ids);
    const lists = data.map((record) => [...record.data]);
    assert.deepEqual(lists, windows, JSON.stringify(options));
  }
});

for (const [way, cut] of Object.entries({
  collate: (sample, options) => scope(() => collate([sample], options).get('ids').toList()[0]),
  'a batcher': async (sample, collate) => [
    ...(await createBatcher({ run: echo, collate }).submit(sample)).ids.data,
  ],
})) {
  test(`${way} cuts a pair as longest_first does`, async () => {
    for (const each of readFixture('pairs')) {
      const { side, keep, limit, firstSegment, ids } = each;
      const sample = { ids, types: ids.map((_, i) => (i < firstSegment ? 0 : 1)) };
      const truncation = { segments: 'types', keep, side };
      const options = { dtype: 'int32', maxLength: limit, truncation };
      assert.deepEqual(await cut(sample, options), each.cut, JSON.stringify(each));
    }
  });
}
