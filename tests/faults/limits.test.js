// At each limit a call works, and past it the refusal takes no memory.
import assert from 'node:assert/strict';
import { arange, cat, lazyStack, memory, rnn, scope, stack, tensor, zeros } from 'tensordict-wasm';
import { dict, freshArena, inplace, linearBytes, MIB, nestedObjects } from '../api/support.js';
import { failsWith, scopedTest, test } from '../support/index.js';

const onesOf = (rank) => new Array(rank).fill(1);
const path = (length) => new Array(length).fill('n');
const nestedArrays = (rank) => onesOf(rank).reduce((inner) => [inner], 1);
const deepest = () => dict(nestedObjects(64), []);
/** Many elements on four bytes of storage. */
const vast = (...shape) => zeros([]).expand(shape);
/** 2^levels paths through as many objects as there are levels. */
const forking = (levels, fork) => onesOf(levels).reduce(fork, fork(0));

const PAST_A_LIMIT = [
  () => zeros(onesOf(17)),
  () => tensor(nestedArrays(17)),
  () => tensor(nestedArrays(100_000)),
  () => dict({}, onesOf(17)),
  () => zeros(onesOf(16)).unsqueeze(0),
  () => zeros(onesOf(16)).index(null),
  () => zeros([1]).index(...new Array(1000).fill(null)),
  () => zeros(onesOf(16)).unflatten(0, [1, 1], { inplace }),
  () => dict({ a: zeros(onesOf(16)) }, [1]).unsqueeze(0),
  () => stack([zeros(onesOf(16))]),
  () => lazyStack([dict({}, onesOf(16))]),
  () => lazyStack([{ a: zeros(onesOf(16)) }]).get('a'),
  () => rnn.padSequence([zeros(onesOf(16))]),

  () => dict(nestedObjects(65), []),
  () =>
    dict(
      onesOf(100_000).reduce((n) => ({ n }), {}),
      [],
    ),
  () => dict({ n: deepest() }, []),
  () => dict({}, []).set(path(65), 1),
  () => deepest().set(path(64), {}),
  () => deepest().rename('n', ['m', 'n']),
  () => lazyStack([deepest()]),
  () => dict({ [path(65).join('.')]: 1 }, []).unflattenKeys(),
  () =>
    dict(
      forking(50, (inner) => ({ a: inner, b: inner })),
      [],
    ),

  () => zeros([2 ** 30]),
  () => zeros([2 ** 16, 2 ** 16], { dtype: 'uint8' }),
  () => zeros([2 ** 31, 2 ** 31, 4]),
  () => arange(2 ** 32),
  () => tensor(forking(7, (inner) => new Array(100).fill(inner))),
  () => zeros([1]).pad([2 ** 32 - 1, 1], { inplace }),
  () => zeros([1, 1]).pad([0, 2 ** 16, 0, 2 ** 16]),
  () => zeros([2]).repeat([2 ** 31]),
  () => zeros([2]).repeatInterleave([2 ** 31, 2 ** 31]),
  () => vast(2 ** 30).clone(),
  () => vast(2 ** 29).to('float64'),
  () => vast(2 ** 30).toTypedArray(),
  () => vast(2 ** 30).unbind(),
  () => vast(2 ** 30).toList(),
  () => vast(2 ** 25, 1).toList(),
  () => vast(2 ** 25, 0).toList(),
  () => cat([vast(2 ** 29), vast(2 ** 29)]),
  () => lazyStack([{}]).pad([0, 2 ** 30], { inplace }),
  () => memory.reserve(2 ** 32),
];

// Each leaf would fit alone.
const PAST_THE_LIMIT_TOGETHER = [
  () => dict({ a: vast(2 ** 29), b: vast(2 ** 29) }, []).clone(),
  () => dict({ a: [1], b: [1] }, [1]).pad([0, 2 ** 29]),
  () => dict({ a: [1], b: [1] }, [1]).pad([0, 2 ** 29], { inplace }),
  () => dict({ a: [1], b: [1] }, [1]).repeat([2 ** 29], { inplace }),
  () => stack([dict({ a: vast(2 ** 29), b: vast(2 ** 29) }, [])]),
];

function testRefusal(call, code) {
  test(`refused without memory: ${`${call}`.replace(/\s+/g, ' ').slice(6)}`, () => {
    freshArena();
    assert.throws(() => scope(call), failsWith(code));
    assert.ok(linearBytes() < MIB, `linear memory grew to ${linearBytes()}`);
  });
}

for (const call of PAST_A_LIMIT) testRefusal(call, 'LIMIT');
for (const call of PAST_THE_LIMIT_TOGETHER) testRefusal(call, ['LIMIT', 'OUT_OF_MEMORY']);

scopedTest('16 dimensions work', () => {
  const widest = tensor(nestedArrays(16));
  const padded = widest.pad([...onesOf(30).fill(0), 1, 1], { mode: 'replicate' });
  assert.deepEqual([widest.toList(), padded.flatten().toList()], [nestedArrays(16), [1, 1, 1]]);
});

scopedTest('64 levels work, and no op runs out of stack on them', () => {
  const td = dict(nestedObjects(64, { a: [1, 2] }));
  const ops = [
    () => td.pad([0, 1], { value: nestedObjects(64, { a: 7 }) }).narrow(0, 0, 2),
    () => td.clone().roll(1, { inplace }).indexSelect(0, [1, 0], { inplace }),
    () =>
      td
        .clone()
        .zero_()
        .setAt_([[0, 1]], td),
    () => td.where([true, false], td),
    () => stack([td, td]).index([1]).squeeze(0),
    () => cat(td.split(1)),
    () => td.flattenKeys().unflattenKeys(),
    () => td.apply((leaf) => leaf.clone()).update(td),
    () => td.select([...path(63), 'a']),
    () => dict(td.toObject()),
  ];
  for (const op of ops) assert.ok(op().equals(td), `${op}`);
});
