// Turning containers into JSON, lists, other dtypes and other classes.
import assert from 'node:assert/strict';
import {
  lazyStack,
  nonTensor,
  padSequence,
  tensor,
  tensorclass,
  TensorDict,
  zeros,
} from 'tensordict-wasm';
import { scopedTest as test } from '../support/index.js';
import { dict, inplace, refuses } from './support.js';

const typed = (dtype, values) => tensor(values, { dtype });

test('JSON holds the lists, with 64-bit integers as numbers only where those are exact', () => {
  const ids = typed('int64', [-5n, 2n ** 53n + 1n]);
  const td = dict({ ids, n: { on: [true, false], x: [0.5, 1] }, who: ['a', null], tag: 'v' });
  const expected = {
    ids: [-5, '9007199254740993'],
    n: { on: [true, false], x: [0.5, 1] },
    who: ['a', null],
    tag: 'v',
  };
  assert.deepEqual(JSON.parse(JSON.stringify(td)), expected);
  const ofStack = JSON.parse(JSON.stringify(lazyStack(td.unbind(0))));
  assert.deepEqual(ofStack, { ...expected, tag: ['v', 'v'] });
  assert.equal(JSON.stringify([typed('uint64', 7n), nonTensor('v')]), '[7,"v"]');
});

test('toList with expand gives a value for each element, whether or not they are equal', () => {
  const names = (...all) => padSequence(all.map((who) => ({ x: [1], n: { who } })));
  assert.deepEqual(names('ann', 'ann').toList({ expand: true }).n.who, ['ann', 'ann']);
  assert.deepEqual(names('ann', 'bob').toList({ expand: true }).n.who, ['ann', 'bob']);
  const stack = lazyStack([dict({ tag: 'v' }), dict({ tag: 'v' })]);
  assert.deepEqual(stack.toList({ expand: true }).tag, [
    ['v', 'v'],
    ['v', 'v'],
  ]);
  assert.deepEqual(dict({ tag: 'v' }).get('tag').toList({ expand: true }), ['v', 'v']);
  assert.deepEqual(dict({ tag: 'v' }, [0]).toList({ expand: true }), { tag: [] });
});

test("to's only converts one family, and leaves the other leaves as they are", () => {
  const make = () =>
    dict({ x: [0.5, 1], ids: typed('int64', [1, 2]), on: [true, false], tag: 'v' });
  const dtypes = (td) => ['x', 'ids', 'on'].map((key) => td.get(key).dtype);
  assert.deepEqual(dtypes(make().to('float16', { only: 'float' })), ['float16', 'int64', 'bool']);
  assert.deepEqual(dtypes(make().to('int32', { only: 'integer', inplace })), [
    'float32',
    'int32',
    'bool',
  ]);
  assert.ok(make().to('float32', { only: 'float' }).equals(make()));
  assert.equal(typed('int8', [1]).to('float16', { only: 'float' }).dtype, 'int8');
  const td = make();
  refuses(() => td.to('int32', { only: 'int' }), 'ARGUMENT', "'float' or 'integer'");
});

test('a number that is written must fit an integer dtype, as it must in an array', () => {
  const t = zeros([2], { dtype: 'int64' });
  const td = dict({ x: [1, 2], ids: t.clone() });
  const writes = [
    () => t.copy_(1.7),
    () => t.setAt_([':'], [1.7, 1]),
    () => td.copy_(1.7),
    () => td.set_('ids', 1.7),
    () => td.update_({ x: 0, ids: 1.7 }),
  ];
  for (const write of writes) refuses(write, 'DTYPE', 'int64', '1.7');
  assert.deepEqual(td.toList(), { x: [1, 2], ids: [0n, 0n] });
  assert.deepEqual(t.copy_(2).toList(), [2n, 2n]);
  assert.deepEqual(td.fill_('ids', 1.7).toList().ids, [1n, 1n]);
});

const Inner = tensorclass({ id: 'int64' });
const Step = tensorclass({ obs: 'float32', label: 'string', next: Inner });
const plainStep = () =>
  new TensorDict(
    { obs: [1, 2], label: ['a', 'b'], next: { id: typed('int64', [3, 4]) } },
    { batchSize: [2], names: ['row'] },
  );

test('a class retypes a container, on the same storage', () => {
  const plain = plainStep();
  const step = new Step(plain);
  assert.ok(step instanceof Step && step.next instanceof Inner);
  assert.deepEqual([step.batchSize, step.names, step.toList()], [[2], ['row'], plain.toList()]);
  assert.ok(
    step.obs.sharesStorage(plain.get('obs')) && plain.get('next').constructor === TensorDict,
  );
  assert.ok(new Step(lazyStack(plain.unbind(0))).equals(step));
  assert.equal(new TensorDict(step).constructor, TensorDict);
  assert.deepEqual(new Step(plain, { batchSize: [] }).batchSize, []);
});

test('a container that does not have the fields is refused by key', () => {
  const [plain, mistyped] = [plainStep(), plainStep().to('int32')];
  const [partial, stack] = [plain.exclude(['next', 'id']), lazyStack(mistyped.unbind(0))];
  refuses(() => new Inner(plain), 'KEY', "'obs'");
  refuses(() => new Step(partial), 'KEY', "'id' is missing", "'next'");
  refuses(() => new Step(mistyped), 'DTYPE', 'int32', "'obs'");
  refuses(() => new Step(stack), 'DTYPE', 'int32', "'obs'");
  refuses(() => new Step(plain.get('obs')), 'ARGUMENT', 'a container');
});

test('a transferred value of other dtypes is not called damaged', () => {
  const { value } = new Step(plainStep()).to('int32').toTransferable();
  refuses(() => Step.fromTransferable(value), 'DTYPE', 'int32', 'float32', /^(?!.*damage)/);
  refuses(() => Inner.fromTransferable(value), 'KEY', 'obs', /^(?!.*damage)/);
});

test('unflattenKeys merges into the nested containers that are there', () => {
  const expected = { o: { q: [2, 2], p: [1, 1], n: { r: [3, 3] } } };
  const entries = [
    ['o', { q: [2, 2] }],
    ['o.p', [1, 1]],
    ['o.n.r', [3, 3]],
  ];
  for (const order of [entries, entries.toReversed()]) {
    const td = dict(Object.fromEntries(order));
    assert.deepEqual(td.unflattenKeys().toList(), expected);
    assert.deepEqual(lazyStack(td.unbind(0)).unflattenKeys().toList(), expected);
    assert.deepEqual(td.get('o').keys(), ['q']);
  }
  const lazy = dict({ o: lazyStack([{ q: 2 }, { q: 2 }]), 'o.p': [1, 1] });
  assert.deepEqual(lazy.unflattenKeys().toList(), { o: { q: [2, 2], p: [1, 1] } });
  const clashing = dict({ o: { p: [2, 2] }, 'o.p': [1, 1] });
  refuses(() => clashing.unflattenKeys(), 'KEY', "'o.p'");
});
