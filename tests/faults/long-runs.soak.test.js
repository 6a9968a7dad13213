// Memory over time: a million ops, and objects that nobody disposes.
import assert from 'node:assert/strict';
import { cat, lazyStack, nonTensor, openScope, scope, tensor, zeros } from 'tensordict-wasm';
import { collectUntil, dict, freshArena, inplace, linearBytes, PAGE } from '../api/support.js';
import { live, seededRandom, test } from '../support/index.js';

const isEmpty = () => live().liveNodes === 0;

/** Drops an object that is watched by the collector; once it is freed, so is earlier garbage. */
async function collectGarbage() {
  const marker = 12_345;
  zeros([marker], { dtype: 'uint8' });
  await collectUntil(() => live().liveBytes < marker);
}

test('a million mixed ops leave linear memory and the JavaScript heap flat', () => {
  freshArena();
  const { integer, pick } = seededRandom(7);
  const leaf = (rows) => zeros([rows, integer(1, 40)]);
  const pool = Array.from({ length: 32 }, () => dict({ a: leaf(4), b: leaf(4) }, [4]));
  let ops = 0;
  // Each returns how many ops it ran, and leaves a batch of 4.
  const STEPS = [
    (td) => td.pad([1, integer(0, 9)], { inplace }).pad([0, 4 - td.batchSize[0]], { inplace }) && 2,
    (td) => td.set(pick(['a', 'b']), leaf(4)) && 2,
    (td) => td.roll(1, { inplace }).to(pick(['int8', 'float64']), { inplace }) && 2,
    (td) => td.set(`key ${ops}`, `value ${ops}`).delete(`key ${ops}`) && 2,
    (td) => td.set('a', td.pop('a').narrow(1, 0, 1).repeat([1, 9])) && 4,
    (td) =>
      cat([td, td.pad([2, 2], { mode: 'reflect' })])
        .unsqueeze(0)
        .flatten() && 4,
    (td) => lazyStack([td, td]).transpose(0, 1).index(1) && 3,
    (td) =>
      td
        .get('b')
        .clone()
        .fill_(1)
        .borrow(() => 4),
  ];
  const measureAt = (count) => {
    while (ops < count) ops += scope(() => pick(STEPS)(pick(pool)));
    gc();
    return { linear: linearBytes(), heap: process.memoryUsage().heapUsed };
  };
  const [warm, end] = [measureAt(100_000), measureAt(1_000_000)];
  assert.ok(end.linear <= warm.linear + PAGE, `linear memory: ${warm.linear} to ${end.linear}`);
  // Two bytes an op would show.
  assert.ok(end.heap < warm.heap + 1_800_000, `heap: ${warm.heap} to ${end.heap}`);
  for (const td of pool) td.dispose();
});

const GARBAGE = {
  'tensors and their views': () => zeros([4, 4]).unbind(),
  'a tree with lent and adopted entries': () => dict({ n: { a: zeros([2]) }, b: [1, 2] }).get('b'),
  'a lazy stack and what it gives': () => lazyStack([{ a: 1 }, { a: 2 }]).entries(),
  'a non-tensor': () => nonTensor({}),
  'a popped entry': () => dict({ a: [1, 2] }).pop('a'),
  "a scope's results": () => scope(() => [zeros([2]), dict({ a: [1, 2] }).get('a')]),
  'an open scope': () => openScope().run(() => zeros([2])),
};

for (const [name, make] of Object.entries(GARBAGE)) {
  test(`never disposed, ${name} is reclaimed`, async () => {
    make();
    assert.ok(!isEmpty());
    await collectUntil(isEmpty);
  });
}

test('a lent entry keeps its whole tree from the collector, until it goes too', async () => {
  const held = { entry: dict({ n: { a: [1, 2] }, b: [3, 4] }).get(['n', 'a']) };
  await collectGarbage();
  assert.deepEqual([held.entry.toList(), live().liveNodes], [[1, 2], 4]);
  delete held.entry;
  await collectUntil(isEmpty);
});

test('a view keeps its storage, and a loan its bytes, when the base is collected', async () => {
  const view = tensor([1, 2, 3]).narrow(0, 1, 2);
  const lent = await tensor([4, 5]).borrow(async (data) => {
    await collectGarbage();
    scope(() => void [tensor([0, 0]), tensor([0, 0, 0])]);
    return [...data];
  });
  assert.deepEqual(
    [view.toList(), lent],
    [
      [2, 3],
      [4, 5],
    ],
  );
  view.dispose();
  await collectUntil(isEmpty);
});

test('a finalizer frees neither an entry that was adopted later, nor a successor', async () => {
  const td = dict({});
  const watched = [tensor([1, 2]), tensor([0, 0])];
  await collectGarbage();
  td.set('a', watched.shift());
  watched.pop().dispose();
  const successor = tensor([3, 4]);
  await collectGarbage();
  assert.deepEqual([td.toList(), successor.toList()], [{ a: [1, 2] }, [3, 4]]);
  for (const each of [td, successor]) each.dispose();
});

test('a tree whose entries were once watched on their own is freed once', async () => {
  const held = [zeros([2]), dict({}), zeros([2])];
  await collectGarbage();
  held[1].update({ before: held[0], after: held[2] });
  held.length = 0;
  await collectUntil(isEmpty);
  assert.deepEqual(live(), { liveNodes: 0, liveBytes: 0 });
});
