// A tensorclass's fields, through every way of reading and writing them.
import assert from 'node:assert/strict';
import { lazyStack, tensor, tensorclass, TensorDict } from 'tensordict-wasm';
import { scopedTest } from '../support/index.js';
import { dict, refuses } from './support.js';

const Inner = tensorclass({ id: 'int64' });
const Step = tensorclass({ obs: 'int16', label: 'string', next: Inner });
const FIELDS = { obs: [1, 2], label: ['a', 'b'], next: { id: [3, 4] } };
const step = (fields) => new Step({ ...FIELDS, ...fields }, { batchSize: [2] });

scopedTest("a source takes its field's dtype, however it is set", () => {
  const writes = [
    (made) => (made.next.id = [5, 6]),
    (made) => (made.next = { id: [5, 6] }),
    (made) => made.set(['next', 'id'], [5, 6]),
    (made) => made.update({ next: { id: [5, 6] } }),
    (made) => dict({ made }).set(['made', 'next', 'id'], [5, 6]),
    (made) => dict({ made }).update({ made: { next: { id: [5, 6] } } }),
    (made) => lazyStack([made]).set(['next', 'id'], [[5, 6]]),
  ];
  for (const write of writes) {
    const made = step();
    write(made);
    assert.ok(made.next instanceof Inner, `${write}`);
    assert.deepEqual(made.next.id.toList(), [5n, 6n], `${write}`);
  }
});

scopedTest('no edit lets in an unknown field or another dtype', () => {
  const [made, floats] = [step(), tensor([0.5, 1])];
  const [unknown, mistyped] = [dict({ other: [1, 2] }), dict({ obs: [0.5, 1] })];
  refuses(() => made.set('other', [1, 2]), 'KEY', 'other');
  refuses(() => made.update({ other: [1, 2] }), 'KEY', 'other');
  refuses(() => made.update(unknown), 'KEY', 'other');
  refuses(() => made.rename('obs', 'other'), 'KEY', 'other');
  refuses(() => made.rename('obs', ['obs', 'raw']), 'KEY', 'obs');
  refuses(() => (made.obs = floats), 'DTYPE', 'obs', 'int16', 'float32');
  refuses(() => (made.obs = { nested: [1, 2] }), 'DTYPE', 'obs');
  refuses(() => made.update(mistyped), 'DTYPE', 'obs');
  refuses(() => (made.label = 1), 'DTYPE', 'label');
  refuses(() => (made.next = unknown), 'DTYPE', 'next');
  assert.ok(made.equals(step()));
});

scopedTest('a field that was taken out reads as undefined', () => {
  const made = step();
  assert.deepEqual([made.select('obs').label, made.delete('obs').obs], [undefined, undefined]);
});

scopedTest('flattenKeys and unflattenKeys bring the nested class back', () => {
  const back = step().flattenKeys().unflattenKeys();
  assert.ok(back instanceof Step && back.next instanceof Inner && back.equals(step()));
});

scopedTest(
  'fromTransferable makes the class that it is called on, if the fields are its own',
  () => {
    const { value } = step().toTransferable();
    const back = Step.fromTransferable(value);
    assert.ok(back instanceof Step && back.next instanceof Inner && back.equals(step()));
    assert.equal(TensorDict.fromTransferable(value).constructor, TensorDict);
    refuses(() => Inner.fromTransferable(value), ['KEY', 'ARGUMENT'], 'obs');
  },
);
