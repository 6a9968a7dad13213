// `scope` and `openScope`: what they free, and what they keep.
import assert from 'node:assert/strict';
import { setImmediate } from 'node:timers/promises';
import { lazyStack, openScope, scope, tensor, zeros } from 'tensordict-wasm';
import { live, test } from '../support/index.js';
import { assertDisposed, dict, refuses } from './support.js';

test('a scope frees what was made in it, also on a throw', () => {
  const made = [];
  const make = () => made.push(zeros([2]), dict({ a: [1, 2] }), ...zeros([2]), lazyStack([{}]));
  assert.equal(scope(make), 5);
  const error = new Error('from the callback');
  assert.throws(() => scope(() => make() && assert.fail(error)), error);
  for (const each of made) assertDisposed(each, 'scope');
});

test('a scope keeps what is returned, inside arrays and plain objects too', () => {
  const result = scope(() => {
    const twice = tensor(1);
    const tree = { list: [twice, [{ deep: tensor(2) }], twice], other: null };
    zeros([9]);
    return Object.assign(tree, { tree });
  });
  const kept = [result.list[0], result.list[1][0].deep];
  assert.deepEqual([kept.map((each) => each.item()), live().liveNodes], [[1, 2], 2]);
  for (const each of kept) each.dispose();
});

test('a result may nest deeper than the call stack', () => {
  let kept;
  scope(() => {
    let result = (kept = tensor(1));
    for (let level = 0; level < 50_000; level++) result = [result];
    return result;
  });
  assert.equal(kept.item(), 1);
  kept.dispose();
});

test('what is kept passes to the enclosing scope, which may adopt it', () => {
  const outer = dict({});
  let unused;
  scope(() => {
    const [adopted, other] = scope(() => [tensor([1, 2]), tensor(3)]);
    assert.deepEqual([outer.set('a', adopted).get('a') === adopted, other.item()], [true, 3]);
    unused = other;
  });
  assertDisposed(unused);
  assert.deepEqual(outer.toList(), { a: [1, 2] });
  outer.dispose();
});

test('returning an older object or entry changes nothing about it', () => {
  const older = dict({ a: [1, 2] });
  scope(() => void scope(() => [older, older.get('a')]));
  assert.equal(
    scope(() => older.get('a')),
    older.get('a'),
  );
  older.dispose();
});

test('a returned entry is detached if its tree is freed', () => {
  const [leaf, member] = scope(() => [
    dict({ n: { a: [1, 2] }, other: [3, 4] })
      .lock()
      .get(['n', 'a']),
    lazyStack([{ b: 5 }, { b: 6 }]).members[1],
  ]);
  assert.deepEqual([leaf.toList(), member.toList()], [[1, 2], { b: 6 }]);
  assert.deepEqual(live(), { liveNodes: 3, liveBytes: 12 });
  for (const each of [leaf, member]) each.dispose();
});

test('a returned entry stays in a container that is returned with it', () => {
  const [leaf, inner] = scope(() => {
    const td = dict({ n: { a: [1, 2] } });
    return [td.get(['n', 'a']), td.get('n')];
  });
  assert.equal(inner.get('a'), leaf);
  inner.dispose();
});

test('a disposed object may be returned', () => {
  const result = scope(() => {
    const made = zeros([1]);
    made.dispose();
    return made;
  });
  assertDisposed(result, 'dispose()');
});

test('an async callback is refused, and leaves nothing behind', async () => {
  const open = openScope();
  for (const run of [scope, open.run]) {
    refuses(() => run(async () => zeros([1])), 'ARGUMENT', 'async', 'openScope');
    const later = (made) => setImmediate().then(() => made.toList());
    refuses(() => run(() => later(zeros([1]))), 'ARGUMENT', 'async');
  }
  await setImmediate(); // an unhandled rejection would fail the test here
});

test("an open scope's results live until its dispose", async () => {
  const open = openScope();
  const first = scope(() => ({ held: open.run(() => tensor([1, 2]).roll(1)) })).held;
  await setImmediate();
  const second = open.run(() => dict({ first }).pad([0, 1]));
  assert.deepEqual([first.toList(), second.toList()], [[2, 1], { first: [2, 1, 0] }]);
  assert.equal(live().liveNodes, 3);
  open.dispose();
  open[Symbol.dispose]();
  for (const each of [first, second]) assertDisposed(each, 'open scope');
  refuses(() => open.run(assert.fail), 'DISPOSED');
});

test('open scopes do not mix, however their tasks interleave', async () => {
  const task = async (value, turns) => {
    const open = openScope();
    const held = open.run(() => tensor(value));
    for (let turn = 0; turn < turns; turn++) await setImmediate();
    const read = held.item();
    open.dispose();
    return read;
  };
  assert.deepEqual(await Promise.all([task(1, 3), task(2, 1), task(3, 2)]), [1, 2, 3]);
});

test('an open scope does not free what a container has since adopted', () => {
  const open = openScope();
  const td = dict({ a: open.run(() => tensor([1, 2])) });
  open.dispose();
  assert.deepEqual(td.toList(), { a: [1, 2] });
  td.dispose();
});

test('an open scope disposed during its own run keeps nothing', () => {
  const open = openScope();
  const result = open.run(() => {
    open.dispose();
    return [zeros([1]), dict({ a: [1, 2] }).get('a')];
  });
  for (const each of result) assertDisposed(each);
});
