// reshape gives a view exactly when torch does, over sliced, permuted and expanded layouts.
import assert from 'node:assert/strict';
import { memory, TensorDict } from 'tensordict-wasm';
import { checkEach, failsWith, test } from '../support/index.js';
import { build, readFixture, summary } from './fixtures.js';

const layouts = readFixture('reshape');
const targets = (list) =>
  layouts.flatMap((layout) => layout[list].map((shape) => ({ ...layout, shape })));
const liveBytes = () => memory.stats().liveBytes;

test("views have torch's elements, strides and contiguity", () => {
  checkEach(layouts, ({ input, strides, isContiguous, ...layout }) => {
    const source = build('int16', layout);
    assert.deepEqual(summary(source), input);
    assert.equal(source.isContiguous, isContiguous);
    if (source.numel === 0) return;
    const stepped = (all) => all.filter((_, dim) => input.shape[dim] > 1);
    assert.deepEqual(stepped(source.strides), stepped(strides));
    assert.equal(source.contiguous().sharesStorage(source), isContiguous);
  });
});

test('where torch gives a view, so do view and reshape, with no new storage', () => {
  checkEach(targets('views'), ({ input, shape, ...layout }) => {
    const source = build('int16', layout);
    const td = new TensorDict({ leaf: source.unsqueeze(-1) }, { batchSize: source.shape });
    const before = liveBytes();
    for (const result of [source.view(shape), source.reshape(shape)]) {
      assert.deepEqual(summary(result), { shape, sha: input.sha });
      assert.ok(source.numel === 0 || result.sharesStorage(source));
    }
    assert.equal(summary(td.reshape(shape).get('leaf')).sha, input.sha);
    assert.deepEqual(summary(source.reshape(shape, { inplace: true })), { shape, sha: input.sha });
    assert.equal(liveBytes(), before);
  });
});

test('where torch must copy, view throws and reshape copies in logical order', () => {
  checkEach(targets('copies'), ({ input, shape, ...layout }) => {
    const source = build('int16', layout);
    assert.throws(() => source.view(shape), failsWith('SHAPE', 'view'));
    const result = source.reshape(shape);
    assert.equal(result.sharesStorage(source), false);
    assert.deepEqual(summary(result), { shape, sha: input.sha });
    assert.deepEqual(summary(source.reshape(shape, { inplace: true })), { shape, sha: input.sha });
  });
});
