// flattenUnordered merges dimensions in memory order, and `restore` undoes it on any result.
import assert from 'node:assert/strict';
import { arange, tensor } from 'tensordict-wasm';
import { build, readFixture } from '../oracle/fixtures.js';
import { checkEach, failsWith, live, scopedTest, snapshot, test } from '../support/index.js';

const channelsLast = () =>
  arange(120, { dtype: 'float32' }).view([2, 4, 5, 3]).permute([0, 3, 1, 2]);

scopedTest('a channels-last tensor flattens with no copy, where reshape must copy', () => {
  const image = channelsLast();
  const { liveBytes } = live();
  const { flat, restore } = image.flattenUnordered(1, 3);
  assert.deepEqual([flat.shape, flat.isContiguous], [[2, 60], true]);
  assert.deepEqual(flat.toList().flat(), [...Array(120).keys()]);
  assert.ok(restore(flat).equals(image));
  assert.equal(live().liveBytes, liveBytes);
  assert.equal(image.reshape([2, 60]).sharesStorage(image), false);
});

scopedTest('element-wise work in place reaches the original', () => {
  const image = channelsLast();
  const expected = image.toTypedArray().map((value) => -value);
  image.flattenUnordered().flat.borrow((data) => data.forEach((value, at) => (data[at] = -value)));
  assert.deepEqual(image.toTypedArray(), expected);
});

scopedTest('restore refuses a result of another shape', () => {
  const { restore } = channelsLast().flattenUnordered(1, -1);
  assert.throws(() => restore(arange(120)), failsWith('SHAPE'));
});

/** Whether dimensions `start` to `end`, in some order, step through memory evenly. */
function mergesInSomeOrder({ shape, strides }, start, end) {
  const dims = [...shape.keys()].filter((dim) => dim >= start && dim <= end && shape[dim] > 1);
  dims.sort((a, b) => strides[a] - strides[b]);
  return dims.slice(1).every((dim, at) => strides[dim] === strides[dims[at]] * shape[dims[at]]);
}

test('over any layout and range, restore puts a new result back in order, as a view', () => {
  const cases = readFixture('reshape').map(({ base, slices, permute, expand }, at) => {
    const start = at % base.length;
    const end = at % 3 ? base.length - 1 : Math.min(start + 1, base.length - 1);
    return { base, slices, permute, expand, start, end };
  });
  checkEach(cases, ({ start, end, ...layout }) => {
    const source = build('int16', layout);
    const { flat, restore } = source.flattenUnordered(start, end);
    assert.deepEqual(flat.shape, source.flatten(start, end).shape);
    const result = tensor(Float64Array.from(flat.toTypedArray()), { shape: flat.shape });
    const restored = restore(result);
    assert.deepEqual(snapshot(restored), snapshot(source.to('float64')));
    if (source.numel === 0) return;
    assert.ok(restored.sharesStorage(result));
    assert.equal(flat.sharesStorage(source), mergesInSomeOrder(source, start, end));
  });
});
