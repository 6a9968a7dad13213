// tensorclass: its fields, its methods, and how subclasses fare in ops.
import assert from 'node:assert/strict';
import { padSequence, tensor, tensorclass, TensorDict, zeros } from 'tensordict-wasm';
import { failsWith, scopedTest, test } from '../support/index.js';
import { assertRefused, typed } from './small.js';

const Next = tensorclass({ reward: 'float32' });
const Step = tensorclass({ obs: 'int32', label: 'string', next: Next });

const fields = () => ({
  obs: [1, 2],
  label: ['a', 'b'],
  next: new Next({ reward: [0.5, 1] }, { batchSize: [2] }),
});
const step = (overrides) => new Step({ ...fields(), ...overrides }, { batchSize: [2] });

function membersOf(prototype) {
  if (prototype === Object.prototype) return [];
  return [...Reflect.ownKeys(prototype), ...membersOf(Object.getPrototypeOf(prototype))];
}

const MEMBERS = membersOf(TensorDict.prototype).filter((name) => name !== 'constructor');

scopedTest('every member of a TensorDict is on a tensorclass', () => {
  const instance = step();
  assert.ok(MEMBERS.includes('pad') && MEMBERS.includes(Symbol.iterator));
  assert.deepEqual(
    MEMBERS.filter((name) => !(name in instance)),
    [],
  );
});

test('a field cannot be named like a member that the class needs', () => {
  for (const name of ['batchSize', 'keys', 'get', 'dispose', 'constructor']) {
    assert.throws(() => tensorclass({ [name]: 'float32' }), failsWith('KEY', name));
  }
  assert.throws(() => tensorclass({ obs: 'float' }), failsWith(['DTYPE', 'ARGUMENT'], 'obs'));
});

scopedTest('fields are the entries, with their declared types', () => {
  const instance = step({ next: { reward: [2, 3] } });
  assert.ok(instance.obs === instance.get('obs'));
  assert.deepEqual([instance.obs.dtype, instance.obs.toList()], ['int32', [1, 2]]);
  assert.deepEqual(instance.toList().label, ['a', 'b']);
  assert.ok(instance.next instanceof Next);
  instance.obs = [7, 8];
  assert.deepEqual([instance.obs.dtype, instance.toList().obs], ['int32', [7, 8]]);
});

scopedTest('a field follows in-place ops', () => {
  const instance = step();
  const { reward } = instance.next;
  instance.pad([0, 1], { inplace: true });
  assert.deepEqual(reward.toList(), [0.5, 1, 0]);
});

scopedTest('missing, unknown and mistyped fields are refused by name', () => {
  assert.throws(() => new Step({ obs: [1, 2] }, { batchSize: [2] }), failsWith('KEY', 'label'));
  assert.throws(() => step({ extra: [1, 2] }), failsWith('KEY', 'extra'));
  assert.throws(() => step({ obs: [0.5, 1] }), failsWith('DTYPE', 'obs'));
  assert.throws(() => step({ obs: typed('float64', [1, 2]) }), failsWith('DTYPE', 'obs'));
  const [instance, short] = [step(), zeros([3], { dtype: 'int32' })];
  assertRefused(instance, () => (instance.obs = short), 'SHAPE', 'obs');
});

scopedTest('padSequence keeps the class, nested too', () => {
  const padded = padSequence([step(), step().narrow(0, 0, 1)]);
  assert.ok(padded instanceof Step && padded.next instanceof Next);
  assert.deepEqual(padded.obs.toList().flat(), [1, 2, 1, 0]);
  assert.deepEqual(padded.toList().label.flat(), ['a', 'b', 'a', null]);
});

class Reversing extends Next {
  roll() {
    return this.indexSelect(0, [2, 1, 0]);
  }
}

const withSubclass = () =>
  new TensorDict(
    { a: tensor([1, 2, 3]), child: new Reversing({ reward: [1, 2, 3] }, { batchSize: [3] }) },
    { batchSize: [3] },
  );

scopedTest('built-in ops keep a subclass, and never call its overrides', () => {
  const rolled = withSubclass().roll(1, 0);
  assert.ok(rolled.get('child') instanceof Reversing);
  assert.deepEqual(rolled.toList(), { a: [3, 1, 2], child: { reward: [3, 1, 2] } });
});

scopedTest("apply with callOnNested calls a subclass's own method", () => {
  for (const inplace of [false, true]) {
    const rolled = withSubclass().apply((entry) => entry.roll(1, 0), {
      callOnNested: true,
      inplace,
    });
    assert.ok(rolled.get('child') instanceof Reversing);
    assert.deepEqual(rolled.toList(), { a: [3, 1, 2], child: { reward: [3, 2, 1] } });
  }
});
