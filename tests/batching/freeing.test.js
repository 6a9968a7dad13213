// What `run` and `finish` make is freed for them, unless it is returned or kept.
import assert from 'node:assert/strict';
import { createBatcher, keep, ones, openScope, scope, tensor, TensorDict } from 'tensordict-wasm';
import { failsWith, live, test } from '../support/index.js';
import { echo, gated, leaveRoom, MIB, nextTurn, range } from './support.js';

const sample = (id) => ({ ids: [id] });

test('the temporaries of run and finish are freed, so a cap is never reached', async (context) => {
  leaveRoom(context, 8);
  const wide = (value) =>
    ones([MIB / 4])
      .mul(value)
      .mean();
  for (const wrap of [(fn) => fn, (fn) => async (value) => fn(value)]) {
    const batcher = createBatcher({
      run: wrap((batch) => ({ y: batch.get('ids').mul(wide(2)).sum(1) })),
      finish: wrap((row) => wide(tensor(row.y)).item()),
    });
    for (const id of range(40)) assert.equal(await batcher.submit(sample(id)), 2 * id);
  }
});

test('they are freed after a failure too', async () => {
  const failing = () => ones([4]).narrow(0, 9, 1);
  for (const steps of [
    { run: failing },
    { run: echo(), finish: failing },
    { run: echo(), finish: async () => failing() },
  ]) {
    await assert.rejects(createBatcher(steps).submit(sample(1)), failsWith('INDEX'));
  }
});

test('they last until the callback has settled, even if its caller has left', async () => {
  let made;
  const waiting = gated(() => made.toList());
  const finish = (row) => ((made = tensor(row.ids)), waiting());
  const controller = new AbortController();
  const before = live();
  const answer = createBatcher({ run: echo(), finish }).submit(sample(3), {
    signal: controller.signal,
  });
  await waiting.started;
  controller.abort('enough');
  await assert.rejects(answer, /enough/);
  assert.deepEqual(made.toList(), [3]);
  waiting.open();
  await nextTurn();
  assert.deepEqual(live(), before);
});

test('what finish gives its caller stays, but not inside an instance of a class', async () => {
  const resultOf = (finish) => createBatcher({ run: echo(), finish }).submit(sample(3));
  const { list } = await resultOf(async (row) => ({ list: [tensor(row.ids).add(1)] }));
  const entry = await resultOf((row) => new TensorDict({ ...row, other: [1] }).get('ids'));
  assert.deepEqual([list[0].toList(), entry.toList()], [[4], [3]]);

  class Box {
    constructor(value) {
      this.value = value;
    }
  }
  const lost = await resultOf((row) => new Box(tensor(row.ids)));
  assert.throws(() => lost.value.toList(), failsWith('DISPOSED', 'finish', 'keep()'));
  const { value } = await resultOf((row) => new Box(keep(tensor(row.ids))));
  assert.deepEqual(value.toList(), [3]);
  for (const each of [list[0], entry, value]) each.dispose();
});

test('results that a failed map or an abandoned stream never hands over are freed', async () => {
  const samples = range(5).map(sample);
  const refuse = () => assert.fail('refused');
  const batcher = createBatcher({
    run: echo(),
    finish: (row) => (row.ids.data[0] === 3 ? refuse() : { ids: tensor(row.ids) }),
  });
  const before = live();
  await assert.rejects(batcher.map(samples), /refused/);
  await assert.rejects(batcher.map(samples, { onProgress: refuse }), /refused/);
  assert.deepEqual(live(), before);

  const stream = batcher.stream(samples);
  const { value } = await stream.next();
  await stream.return();
  assert.deepEqual(value.ids.toList(), [0]);
  value.ids.dispose();
  assert.deepEqual(live(), before);
});

test('run keeps what it gives to keep, and what it makes after an await', async () => {
  let weights, column, late, forgotten;
  const run = async (batch) => {
    weights ??= keep(ones([1]).mul(3));
    column ??= keep(batch.get('ids'));
    forgotten = ones([1]);
    await null;
    late ??= ones([1]);
    return { y: batch.get('ids').mul(weights) };
  };
  const batcher = createBatcher({ run, finish: (row) => row.y.data[0] });
  for (const id of [1, 2]) assert.equal(await batcher.submit(sample(id)), 3 * id);
  assert.deepEqual([column.toList(), late.toList()], [[[1]], [1]]);
  assert.throws(() => forgotten.toList(), failsWith('DISPOSED', 'run', 'keep()'));
  for (const each of [weights, column, late]) each.dispose();
});

test('keep takes a tensor, or an entry, out of every scope', () => {
  const kept = [];
  const open = openScope();
  scope(() => {
    scope(() => void kept.push(keep(ones([1]))));
    kept.push(keep(open.run(() => ones([2]))));
    const dict = scope(() => new TensorDict({ deep: { x: ones([3]) }, y: ones([9]) }));
    kept.push(keep(dict.get(['deep', 'x'])));
    assert.ok(dict.has(['deep', 'x']));
  });
  open.dispose();
  assert.deepEqual(
    kept.map(({ numel }) => numel),
    [1, 2, 3],
  );
  for (const each of kept) each.dispose();
  assert.throws(() => keep(kept[0]), failsWith('DISPOSED'));
  assert.throws(() => keep([]), failsWith('ARGUMENT', 'keep', 'a tensor or a container'));
});
