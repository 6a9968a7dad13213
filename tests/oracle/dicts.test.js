// The work on keys, batch sizes and names against tensordict. generator/dicts.py is the twin.
import assert from 'node:assert/strict';
import { arange, lazyStack, Tensor, TensorDict } from 'tensordict-wasm';
import { checkEach, failsWith, numel, snapshot, test } from '../support/index.js';
import { readFixture, summary } from './fixtures.js';

const SHAPES = { a: [2, 3], n: { b: [2, 3, 2], m: { c: [2, 3] } }, 'p.q': [2, 3, 1] };
const LAYOUTS = { dense: [], 'lazy 0': [0], 'lazy 1': [1], 'lazy of lazy': [1, 0] };

/** A tensor that counts up from `start`, or a plain object of them. */
function counting(shapes, start) {
  if (Array.isArray(shapes)) {
    return arange(start, start + numel(shapes))
      .to('int32')
      .view(shapes);
  }
  const entries = Object.entries(shapes);
  return Object.fromEntries(entries.map(([key, each], i) => [key, counting(each, start + 20 * i)]));
}

function layOut(td, [dim, ...rest]) {
  if (dim === undefined) return td.clone();
  const members = td.unbind(dim).map((row) => layOut(row, rest));
  return lazyStack(members, dim);
}

function receiverIn(layout) {
  const td = layOut(new TensorDict(counting(SHAPES, 0), { batchSize: [2, 3] }), LAYOUTS[layout]);
  td.names = ['row', 'column'];
  return td;
}

const entriesOf = (td, shapes) =>
  new TensorDict(counting(shapes, 200), { batchSize: td.batchSize });

/** The calls that are more than a method and its arguments. */
const CALLS = {
  set: (td, key, shapes) => td.set(key, counting(shapes, 100)),
  set_: (td, key, shape) => td.set_(key, counting(shape, 100)),
  update: (td, shapes) => td.update(entriesOf(td, shapes)),
  update_: (td, shapes) => td.update_(entriesOf(td, shapes)),
  fill_: (td, key) => td.fill_(key, 7),
  keys: (td, nested, leavesOnly) => td.keys({ nested, leavesOnly }),
  apply: (td, inplace) => td.apply((t) => t.add(t), { inplace }),
  applyWithBatchSize: (td) => td.apply((t) => t.unsqueeze(0), { batchSize: [1, ...td.batchSize] }),
  batchSize: (td, batchSize) => Object.assign(td, { batchSize }),
  names: (td, names) => Object.assign(td, { names }),
};

const run = (td, [name, ...args]) => (CALLS[name] ? CALLS[name](td, ...args) : td[name](...args));

function described(value) {
  if (Array.isArray(value)) return value;
  if (value instanceof Tensor) return summary(value);
  const entries = value.keys().map((key) => [key, described(value.get(key))]);
  return { batchSize: value.batchSize, names: value.names, entries };
}

function withoutOrder(description) {
  if (Array.isArray(description)) return new Set(description);
  if (!description.entries) return description;
  const entries = description.entries.map(([key, entry]) => [key, withoutOrder(entry)]);
  return { ...description, entries: new Map(entries) };
}

const isCall = (call, ...start) =>
  JSON.stringify(call.slice(0, start.length)) === JSON.stringify(start);

function leadsInto(outer, inner) {
  const [above, path] = [[outer].flat(), [inner].flat()];
  return above.length < path.length && above.every((key, i) => key === path[i]);
}

/** The deliberate differences. Here the call throws `code`, or its result is what `gives` makes. */
const DIFFERENCES = [
  {
    name: 'rename refuses to replace a dict that holds the entry',
    covers: ([name, from, to]) => name === 'rename' && leadsInto(to, from),
    code: 'KEY',
  },
  {
    name: 'set_ and update_ refuse a nested key that is missing',
    covers: (call) =>
      isCall(call, 'set_', ['y', 'z']) || (call[0] === 'update_' && call[1].n?.z !== undefined),
    code: 'KEY',
  },
  {
    name: 'set_ never broadcasts, whatever the stack dimension',
    covers: (call) =>
      isCall(call, 'set_', ['n', 'b'], [2, 3]) || isCall(call, 'set_', 'p.q', [2, 3]),
    code: 'SHAPE',
  },
  {
    name: 'a lazy stack refuses a name twice, as a dense dict does',
    covers: (call) => isCall(call, 'names', ['x', 'x']),
    code: 'ARGUMENT',
  },
  {
    name: 'select keeps all of a nested dict that is named, whatever else is',
    covers: (call) => isCall(call, 'select', ['n', 'b'], 'n'),
    gives: (td) => td.select('n'),
  },
];

const CASES = readFixture('dicts').flatMap(({ layouts, ...rest }) =>
  layouts.map((layout) => ({ layout, ...rest })),
);
const label = ({ layout, call }) => `${layout} ${JSON.stringify(call)}`;

function assertFails(td, call, code) {
  const before = snapshot(td);
  assert.throws(() => run(td, call), failsWith(code));
  assert.deepEqual(snapshot(td), before);
}

function checkAgainstPython({ layout, call, fails, result, receiver }) {
  const td = receiverIn(layout);
  if (fails) {
    assertFails(td, call, ['KEY', 'SHAPE', 'ARGUMENT']);
    return;
  }
  // Python selects in the order asked, and lists a dict after its entries.
  const keepsOrder = call[0] !== 'select' && !isCall(call, 'keys', true, false);
  const arranged = keepsOrder ? (description) => description : withoutOrder;
  const actual = run(td, call);
  assert.deepEqual(arranged(described(actual)), arranged(result));
  assert.equal(actual === td, receiver === undefined);
  if (receiver) assert.deepEqual(arranged(described(td)), arranged(receiver));
}

for (const name of new Set(CASES.map(({ call }) => call[0]))) {
  test(`${name} gives what tensordict gives`, () => {
    const differs = (call, layout) => DIFFERENCES.some(({ covers }) => covers(call, layout));
    const cases = CASES.filter(({ call, layout }) => call[0] === name && !differs(call, layout));
    checkEach(cases, checkAgainstPython, label);
  });
}

for (const { name, covers, code, gives } of DIFFERENCES) {
  test(`unlike in tensordict, ${name}`, () => {
    const check = ({ layout, call }) => {
      const td = receiverIn(layout);
      if (code) assertFails(td, call, code);
      else assert.deepEqual(described(run(td, call)), described(gives(receiverIn(layout), call)));
    };
    const cases = CASES.filter(({ call, layout }) => covers(call, layout));
    checkEach(cases, check, label);
    // Once tensordict agrees, the difference must leave this list and the manual.
    assert.throws(() => checkEach(cases, checkAgainstPython, label), /cases failed/);
  });
}
