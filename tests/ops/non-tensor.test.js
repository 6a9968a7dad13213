// Strings and other JavaScript values follow their rows.
import assert from 'node:assert/strict';
import { cat, nonTensor, nonTensorStack, stack } from 'tensordict-wasm';
import { failsWith, scopedTest } from '../support/index.js';
import { bothWays, dict, IN_PLACE_CALLS } from './small.js';

const letters = (text = 'abc') => dict({ s: [...text] }, [text.length]);

scopedTest('strings move with their rows', () => {
  const cases = [
    [(td, options) => td.pad([0, 2], options), ['a', 'b', 'c', null, null]],
    [(td, options) => td.pad([1, -1], { value: 1, ...options }), [null, 'a', 'b']],
    [(td, options) => td.gather(0, [2, 0, 1], options), ['c', 'a', 'b']],
    [(td, options) => td.roll(1, options), ['c', 'a', 'b']],
    [(td, options) => td.where([true, false, true], letters('xyz'), options), ['a', 'y', 'c']],
    [(td, options) => td.to('bool', options), ['a', 'b', 'c']],
  ];
  for (const [call, expected] of cases) {
    assert.deepEqual(bothWays(letters, call).get('s').toList(), expected);
  }
});

for (const [name, call] of Object.entries(IN_PLACE_CALLS)) {
  scopedTest(`one value for the whole batch stays one through ${name}`, () => {
    const config = { rate: 16000 };
    const td = bothWays(() => dict({ tag: 'train', config: nonTensor(config) }, [3, 2]), call);
    assert.equal(td.get('tag').toList(), 'train');
    assert.equal(td.toList().config, config);
  });
}

scopedTest('joining gives a value for each row', () => {
  const tagged = (tag) => dict({ tag }, [2]);
  assert.deepEqual(cat([tagged('a'), tagged('a')], 0).toList().tag, [...'aaaa']);
  assert.deepEqual(stack([tagged('a'), tagged('a')], 0).toList().tag, [[...'aa'], [...'aa']]);
  assert.deepEqual(cat([tagged('a'), tagged('b')], 0).toList().tag, [...'aabb']);
  assert.deepEqual(cat([tagged('a'), tagged(['b', 'c'])], 0).toList().tag, [...'aabc']);
  assert.deepEqual(tagged('a').where([true, false], tagged('b')).toList().tag, ['a', 'b']);
});

scopedTest('values keep their identity, and outlive the dict they came from', () => {
  const values = [{ id: 1 }, new Map(), () => 3];
  const source = dict({ v: nonTensorStack(values) }, [3]);
  const picked = source.indexSelect(0, [2, 0]);
  source.dispose();
  letters('unrelated');
  const [first, second] = picked.get('v').toList();
  assert.ok(first === values[2] && second === values[0]);
});

scopedTest('a stack of values must match the batch size', () => {
  assert.throws(() => dict({ words: ['a', 'b'] }, [3]), failsWith('SHAPE', 'words'));
});
