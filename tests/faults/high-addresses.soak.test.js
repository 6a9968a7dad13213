// Above 2 GiB, addresses reach JavaScript as negative numbers. This file has a process of its own.
import assert from 'node:assert/strict';
import { lazyStack, memory, scope, tensor, zeros } from 'tensordict-wasm';
import { dict, inplace, MIB } from '../api/support.js';
import { checkEach, scopedTest, test } from '../support/index.js';
import { CALLS, outcomeOf } from './calls.js';

const HIGH = 2 ** 31;
const outcomesAtLowAddresses = new Map(CALLS.map((call) => [call, outcomeOf(call)]));

memory.release();
const ballast = zeros([HIGH + 16], { dtype: 'uint8' });

// While the ballast is lent, new nodes have to go above it. Some of the last are then given back,
// so that the only free ones are up there.
const holder = dict({}, []);
ballast.borrow(
  () => {
    for (let key = 0; key < 6000; key++) holder.set(`${key}`, 0);
    for (let key = 5000; key < 6000; key++) if (key % 10 > 0) holder.delete(`${key}`);
  },
  { reserve: 8 * MIB },
);

test('every call gives what it gives at low addresses', () => {
  checkEach(
    CALLS,
    (call) => assert.deepEqual(outcomeOf(call), outcomesAtLowAddresses.get(call)),
    ({ label }) => label,
  );
});

scopedTest('tensors there are lent, converted, padded and read', () => {
  const td = dict({ a: tensor([1, 2], { dtype: 'float16' }), text: ['x', 'y'] });
  td.pad([1, 0], { inplace, value: { a: 7 } }).borrow(({ a }) => {
    assert.ok(a.data.byteOffset > HIGH);
    a.data[2] = 0xc000;
  });
  assert.deepEqual(td.toList(), { a: [7, 1, -2], text: [null, 'x', 'y'] });
  const high = memory.blocks().filter(({ offset }) => offset > HIGH);
  assert.deepEqual(new Set(high.map(({ kind }) => kind)), new Set(['tensor', 'metadata']));
});

scopedTest('entries there keep their identity through edits and scopes', () => {
  const td = dict({ n: { a: [1, 2] } });
  const entry = td.get(['n', 'a']);
  assert.equal(td.rename(['n', 'a'], ['n', 'b']).pop(['n', 'b']), entry);
  assert.deepEqual(scope(() => lazyStack([{ entry }]).members[0]).toList(), { entry: [1, 2] });
});

test('one tensor of more than 2^31 elements is indexed, lent and cropped in place', () => {
  ballast.setAt_([HIGH + 1], 5).borrow((view) => {
    assert.deepEqual([view.length, view[HIGH + 1]], [HIGH + 16, 5]);
    view[HIGH + 2] = 6;
  });
  ballast.pad([0, -12], { inplace }).pad([0, 12], { inplace, value: 9 });
  scope(() => {
    assert.deepEqual(ballast.narrow(0, HIGH, 5).toList(), [0, 5, 6, 0, 9]);
    assert.deepEqual(ballast.indexSelect(0, [HIGH + 2, 0]).toList(), [6, 0]);
    assert.deepEqual(ballast.index(`1::${HIGH}`).toList(), [0, 5]);
  });
});
