// Every hostile value in every argument of every public call.
import assert from 'node:assert/strict';
import * as library from 'tensordict-wasm';
import { detach, dict, freshArena, MIB, refuses } from '../api/support.js';
import { checkEach, scopedTest, test } from '../support/index.js';
import { CALLS, fillSlots, observe, TESTED_ELSEWHERE } from './calls.js';

const { LazyStackedTensorDict, memory, NonTensor, scope, Tensor, TensorDict } = library;

function disposed(object) {
  object.dispose();
  return object;
}

function holding(container, key) {
  container[key] = container;
  return container;
}

const WHOLE = ['anyInt', 'real', 'scalar', 'fill', 'source', 'entry', 'index'];
const NUMBER = ['real', 'scalar', 'fill', 'source', 'entry'];
const OPTIONAL = ['int', 'anyInt', 'real', 'scalar', 'fill', 'flag', 'word', 'key', 'list'];
const OPERAND = ['source', 'entry', 'index', 'object'];

// Each value, and the kinds of slot that may take it. Every other kind must refuse it.
const HOSTILE = [
  [() => undefined, [...OPTIONAL, 'options', 'entries', 'object', 'optionalSource', 'bound']],
  [() => null, ['index', 'key', 'list', 'scalar', 'bound']],
  [() => NaN, NUMBER],
  [() => Infinity, [...NUMBER, 'anyInt']],
  [() => 0.5, NUMBER],
  [() => -1, [...WHOLE, 'int', 'element', 'list']],
  [() => 2 ** 31, [...WHOLE, 'list']],
  [() => 2 ** 32 + 1, [...WHOLE, 'list']],
  [() => -(2 ** 32), [...WHOLE, 'list']],
  [() => 2 ** 53, NUMBER],
  [() => 2n ** 64n + 1n, NUMBER],
  [() => true, [...NUMBER, 'flag', 'key', 'element']],
  [() => '1', ['key', 'entry']],
  [() => '__proto__', ['key', 'entry']],
  [() => Symbol('symbol'), []],
  [() => () => 1, ['callback']],
  [() => [], ['values', 'element', 'list', 'source', 'entry', 'index']],
  [() => Object.assign(new Array(2), [0]), []],
  [() => Object.assign(new Array(2 ** 32 - 1), [0]), []],
  [() => holding([], 0), ['values']],
  [() => holding({}, 'self'), []],
  [() => ({ valueOf: () => 1, toString: () => 'a' }), []],
  [() => ({ length: 1, 0: 1 }), ['entries', 'entry', 'fill']],
  [() => new Date(0), []],
  [() => new Set([1]), ['sourceOrSet', 'valuesOrSet']],
  [() => new ArrayBuffer(4), []],
  [() => new DataView(new ArrayBuffer(4)), []],
  [() => detach(new Int32Array(2)), ['list']],
  [() => disposed(library.zeros([2, 2])), []],
  [() => library.zeros([3, 5]), [...OPERAND, 'entry']],
  [() => dict({ other: [1, 2, 3] }, [3]), ['object', 'entry', 'entries']],
  [() => library.nonTensor('text'), ['object', 'entry', 'valuesOrSet']],
];

// These kinds of slot take all that a narrower kind does.
const NARROWER = {
  optionalSource: 'source',
  sourceOrSet: 'source',
  valuesOrSet: 'values',
  bound: 'entry',
};
for (const [, takenBy] of HOSTILE) {
  for (const [kind, narrower] of Object.entries(NARROWER)) {
    if (takenBy.includes(narrower)) takenBy.push(kind);
  }
}

/** A case for each slot of each call. */
function slotsOf(call) {
  const slots = [];
  scope(() => void fillSlots(call.args(), ({ kind }, _, name) => slots.push({ kind, name })));
  return slots.map((slot, position) => ({ ...slot, call, position }));
}

const SLOTS = CALLS.flatMap(slotsOf);

function argumentsWith({ call, position }, spoil) {
  let next = 0;
  return fillSlots(call.args(), (_, valid) => (next++ === position ? spoil(valid) : valid));
}

function labelOf({ call, kind, name, position }) {
  return `${call.label}, slot ${position} (${name ?? kind})`;
}

function checkSlot(slot) {
  const { call, kind } = slot;
  // tensorDict() is the constructor under another name, and speaks as that.
  const op = call.name === 'tensorDict' ? 'TensorDict' : call.name.replace(/^TensorDict\.|=$/, '');
  const opening = new RegExp(`^${op}: \\S+ \\S`);
  let receiver = call.receiver();
  const before = observe(receiver);
  for (const [make, takenBy] of HOSTILE) {
    const args = argumentsWith(slot, make);
    const { liveNodes } = memory.stats();
    try {
      call.run(receiver, args);
    } catch (error) {
      assert.ok(error instanceof library.TensorDictError, `${make} gave ${error.stack}`);
      assert.match(error.message, opening);
      assert.doesNotMatch(error.message, /\[object |\{\w+:\d+\}/);
      assert.equal(memory.stats().liveNodes, liveNodes, `${make} leaked`);
      continue;
    }
    assert.ok(kind === 'anything' || takenBy.includes(kind), `${make} was accepted`);
    receiver = call.receiver();
  }
  assert.deepEqual(observe(receiver), before);
}

test('the table of calls has every public function, method and property', () => {
  const names = new Set();
  for (const [name, value] of Object.entries(library)) {
    if (name === 'internal') continue;
    if (typeof value === 'function') names.add(name);
    for (const member of Object.getOwnPropertyNames(value)) {
      if (typeof value[member] === 'function') names.add(`${name}.${member}`);
    }
  }
  for (let { prototype } of [Tensor, NonTensor, TensorDict, LazyStackedTensorDict]) {
    for (; prototype !== Object.prototype; prototype = Object.getPrototypeOf(prototype)) {
      for (const name of Reflect.ownKeys(prototype)) {
        if (name !== 'constructor') names.add(name);
        if (Object.getOwnPropertyDescriptor(prototype, name).set) names.add(`${name}=`);
      }
    }
  }
  const listed = [...CALLS.map(({ name }) => name), ...Object.values(TESTED_ELSEWHERE).flat()];
  assert.deepEqual(
    [...names].filter((name) => !listed.includes(name)),
    [],
  );
});

test('a hostile value is refused by name and changes nothing, unless its slot can take it', () => {
  freshArena();
  checkEach(
    SLOTS,
    (slot) => {
      memory.configure({ maxBytes: 16 * MIB });
      checkSlot(slot);
    },
    labelOf,
  );
  freshArena();
});

test('an unknown option is refused by name', () => {
  const check = (slot) => {
    const args = argumentsWith(slot, (valid) => ({ ...valid, inPlace: true }));
    const receiver = slot.call.receiver();
    refuses(() => slot.call.run(receiver, args), 'ARGUMENT', 'inPlace');
  };
  checkEach(
    SLOTS.filter(({ kind }) => kind === 'options'),
    check,
    labelOf,
  );
});

test('an op that cannot work in place refuses the option, rather than ignore it', () => {
  const VIEWS = [
    'view',
    'viewAs',
    'permute',
    'transpose',
    'squeeze',
    'unsqueeze',
    'expand',
    'narrow',
  ];
  const OTHERS = ['clone', 'set', 'update', 'flattenKeys', 'unflattenKeys', 'select', 'index'];
  const check = (call) => {
    const [receiver, args] = [call.receiver(), fillSlots(call.args())];
    refuses(() => call.run(receiver, [...args, { inplace: true }]), 'ARGUMENT');
  };
  const calls = CALLS.filter(({ name }) => [...VIEWS, ...OTHERS].includes(name));
  checkEach(calls, check, ({ label }) => label);
});

test('every method refuses an argument that it does not take', () => {
  const TAKES_ANY = ['dispose', 'toJSON', 'toString', 'index', 'select', 'exclude'];
  const isMethod = ({ name, label, receiver }) =>
    typeof name === 'string' && name !== label && typeof receiver()[name] === 'function';
  const check = (call) => {
    if (!isMethod(call) || TAKES_ANY.includes(call.name)) return;
    const [receiver, args] = [call.receiver(), fillSlots(call.args())];
    const past = [...args, ...new Array(3 - args.length).fill(undefined)];
    refuses(() => call.run(receiver, [...past, 5]), 'ARGUMENT', `${call.name}:`);
    refuses(() => call.run(receiver, [...past, { inplace: true }]), 'ARGUMENT', `${call.name}:`);
  };
  checkEach(CALLS, check, ({ label }) => label);
});

scopedTest('a surplus argument is named, and only undefined is none', () => {
  const t = library.zeros([2, 2]);
  refuses(() => t.clone(5), 'ARGUMENT', 'clone', 'no arguments', '5');
  refuses(() => t.unbind(0, { inplace: true }), 'ARGUMENT', 'after argument 1', 'inplace');
  refuses(() => t.sum({ keepdim: true }, 1), 'ARGUMENT', 'sum', 'after argument 1');
  assert.ok(t.clone(undefined).equals(t));
});

test('a disposed receiver is refused by every member but those that dispose or print', () => {
  const check = (call) => {
    const [receiver, args] = [disposed(call.receiver()), fillSlots(call.args())];
    if (/dispose|toString|inspect/.test(call.label)) call.run(receiver, args);
    else refuses(() => call.run(receiver, args), 'DISPOSED', 'dispose()');
  };
  const methods = CALLS.filter(({ name, label }) => name !== label);
  checkEach(methods, check, ({ label }) => label);
});

scopedTest('a method refuses a receiver of another kind', () => {
  const [leaf, td] = [library.zeros([2]), dict({ a: [1, 2] })];
  refuses(() => TensorDict.prototype.set.call(leaf, 'a', [1, 2]), 'ARGUMENT', 'set');
  refuses(() => Tensor.prototype.toList.call(td), 'ARGUMENT', 'toList');
  refuses(() => leaf.clone.call(undefined), 'ARGUMENT', 'clone');
});

test('a class that has a factory says so', () => {
  refuses(() => new Tensor([1]), 'ARGUMENT', 'tensor(');
  refuses(() => new NonTensor(1), 'ARGUMENT', 'nonTensor(');
  refuses(() => new LazyStackedTensorDict([]), 'ARGUMENT', 'lazyStack(');
});

scopedTest("Object.prototype's names are keys like any other", () => {
  for (const key of ['__proto__', 'constructor', 'toString', 'hasOwnProperty']) {
    const plain = { [key]: { [key]: [1, 2] } };
    const td = dict(plain);
    const copies = [
      dict(td.toObject()),
      dict({}).update(plain),
      dict({}).set([key, key], [1, 2]),
      td.flattenKeys().unflattenKeys(),
      td.apply((leaf) => leaf),
      TensorDict.fromTransferable(structuredClone(td.toTransferable().value)),
    ];
    for (const copy of copies) assert.deepEqual(copy.toList(), plain);
    assert.equal(dict({}).has(key), false);
    const padded = (value) => td.pad([0, 1], { value }).get([key, key]).toList();
    assert.deepEqual(
      [padded({ [key]: { [key]: 7 } }), padded({})],
      [
        [1, 2, 7],
        [1, 2, 0],
      ],
    );
  }
  assert.deepEqual(Object.keys(Object.prototype), []);
});

scopedTest('a spread container is a plain object, and hides no other entry', () => {
  assert.deepEqual(
    dict({})
      .update({ ...dict({}), a: [1, 2] })
      .keys(),
    ['a'],
  );
});

scopedTest('a view that has lost its bytes is refused, not read as empty', () => {
  const shrunk = new Int32Array(new ArrayBuffer(8, { maxByteLength: 8 }), 0, 2);
  shrunk.buffer.resize(4);
  refuses(() => library.tensor(detach(new Int32Array(2))), 'ARGUMENT', 'detached');
  refuses(() => library.tensor(shrunk), 'ARGUMENT');
});

scopedTest("rows of different kinds are not bent to the first row's", () => {
  const CODES = ['DTYPE', 'ARGUMENT'];
  refuses(() => library.tensor([Uint16Array.of(1), [1.5]], { dtype: 'float16' }), CODES);
  refuses(() => library.tensor([Float32Array.of(1), Int32Array.of(2 ** 24 + 1)]), CODES);
});
