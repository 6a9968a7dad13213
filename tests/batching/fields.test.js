// Fields that are never padded, positions, and constants: in collate, uncollate and the batcher.
import assert from 'node:assert/strict';
import { collate, createBatcher, uncollate } from 'tensordict-wasm';
import { scopedTest, test } from '../support/index.js';
import { echo, range } from './support.js';

scopedTest('without padding, equal samples are stacked, truncated and masked', () => {
  const options = {
    pad: false,
    padToMultipleOf: 8,
    maxLength: 2,
    truncation: 'left',
    fields: { data: { mask: { dtype: 'uint8' } } },
  };
  const { data, data_mask: mask } = collate([range(3), range(2, 5)], options).toList();
  assert.deepEqual(data.flat(), [1, 2, 5, 6]);
  assert.deepEqual(mask.flat(), [1, 1, 1, 1]);
});

scopedTest('one field can turn padding off, or back on', () => {
  const samples = [{ ids: [1], state: range(5) }];
  const fields = { ids: true, state: { pad: false } };
  const expected = { ids: [[1, 9]], state: [range(5)] };
  assert.deepEqual(collate(samples, { length: 2, paddingValue: 9, fields }).toList(), expected);
  const ids = { pad: true, length: 2, paddingValue: 9 };
  assert.deepEqual(
    collate(samples, { pad: false, fields: { ids, state: true } }).toList(),
    expected,
  );
});

test('without padding, the batcher groups equal sizes', async () => {
  const run = echo();
  const batcher = createBatcher({ run, collate: { pad: false }, callCost: 1e6 });
  const rows = await batcher.map([3, 2, 3].map((length) => ({ ids: range(length) })));
  assert.deepEqual(run.shapes, [
    [2, 3],
    [1, 2],
  ]);
  assert.deepEqual([...rows[1].ids.data], [0, 1]);
});

scopedTest('positions count what truncation leaves, from 0, on either side', () => {
  const positionsOf = (paddingSide) => {
    const options = {
      paddingSide,
      maxLength: 3,
      truncation: 'left',
      fields: { data: { positions: true } },
    };
    return collate([range(5), range(2), []], options)
      .toList()
      .data_positions.flat();
  };
  assert.deepEqual(positionsOf('right'), [0n, 1n, 2n, 0n, 1n, 0n, 0n, 0n, 0n]);
  assert.deepEqual(positionsOf('left'), [0n, 1n, 2n, 0n, 0n, 1n, 0n, 0n, 0n]);
});

const bert = {
  fields: {
    types: { like: 'ids', fill: 1 },
    ids: { dtype: 'int32', mask: 'mask', positions: { key: 'at', dtype: 'int16' } },
    zeros: { like: 'ids', dtype: 'bool' },
  },
};

scopedTest("a constant has its field's shape, and is trimmed with it", () => {
  const batch = collate({ ids: [[7, 8], [9]] }, bert);
  assert.deepEqual(batch.keys(), ['types', 'ids', 'mask', 'at', 'zeros']);
  assert.deepEqual(batch.toObject().types, {
    data: Int32Array.of(1, 1, 1, 1),
    shape: [2, 2],
    dtype: 'int32',
  });
  assert.deepEqual(uncollate(batch, bert)[1], {
    types: { data: Int32Array.of(1), shape: [1], dtype: 'int32' },
    ids: { data: Int32Array.of(9), shape: [1], dtype: 'int32' },
    zeros: { data: Uint8Array.of(0), shape: [1], dtype: 'bool' },
  });
});

test('the batcher makes positions and constants too', async () => {
  const batcher = createBatcher({ batching: 'padded', run: echo(), collate: bert });
  const [, row] = await batcher.map([{ ids: [7, 8, 9] }, { ids: [5, 6] }]);
  assert.deepEqual(row.at.data, Int16Array.of(0, 1, 0));
  assert.deepEqual(row.types.data, Int32Array.of(1, 1, 1));
});

test('an output is trimmed like a constant or like positions', async () => {
  const trim = { types: { like: 'types' }, at: { like: 'at' } };
  const batcher = createBatcher({ run: echo(), collate: bert, trim });
  const [, row] = await batcher.map([{ ids: [7, 8, 9] }, { ids: [5, 6] }]);
  assert.deepEqual([row.types.shape, row.at.shape], [[2], [2]]);
});

scopedTest('nested lists with nothing in them take the dtype of the other samples', () => {
  const batch = collate([{ x: [[]] }, { x: [[1n]] }], { padDim: [0, 1] });
  assert.deepEqual(batch.toList().x, [[[0n]], [[1n]]]);
});

test('an output that is null is left out of the rows', async () => {
  const batcher = createBatcher({
    run: (batch) => ({ y: batch.get('x').toObject(), cache: null }),
  });
  assert.deepEqual(Object.keys(await batcher.submit({ x: [1] })), ['y']);
});
