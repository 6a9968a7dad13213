// Bools are read out as bytes, so uint8 in an index is a mask.
import assert from 'node:assert/strict';
import { lazyStack, tensor } from 'tensordict-wasm';
import { dict, refuses } from '../api/support.js';
import { scopedTest } from '../support/index.js';

scopedTest('a mask that was read out picks what the mask itself picks', () => {
  const t = tensor([10, 20, 30]);
  const bytes = t.gt(15).toTypedArray();
  const td = dict({ t: t.clone() }, [3]);
  for (const mask of [bytes, Buffer.from(bytes), tensor(bytes), t.gt(15).toObject()]) {
    assert.deepEqual(t.index(mask).toList(), [20, 30]);
    assert.deepEqual(t.clone().setAt_([mask], 0).toList(), [10, 0, 0]);
    assert.deepEqual(td.index(mask).toList(), { t: [20, 30] });
    assert.deepEqual(lazyStack(td.unbind(0)).index(mask).toList(), { t: [20, 30] });
  }
});

scopedTest('bytes that are no mask are refused, and indexSelect takes them', () => {
  const t = tensor([10, 20, 30]);
  refuses(() => t.index(Uint8Array.of(1, 0)), 'SHAPE', 'indexSelect');
  refuses(() => t.index(Uint8Array.of(2, 0, 1)), 'INDEX', 'indexSelect');
  refuses(() => t.setAt_([Uint8Array.of(2, 0, 1)], 0), 'INDEX', 'indexSelect');
  refuses(() => t.index([Uint8Array.of(0, 1)]), 'INDEX', 'indexSelect');
  assert.deepEqual(t.indexSelect(0, Uint8Array.of(2, 0, 1)).toList(), [30, 10, 20]);
});
