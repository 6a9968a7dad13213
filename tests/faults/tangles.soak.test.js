// Random edits that tangle lazy stacks, classes and non-tensors, while every object is held on to.
// There is no model here: the rules checked are those that hold whatever the result should be.
import assert from 'node:assert/strict';
import {
  lazyStack,
  nonTensorStack,
  scope,
  tensor,
  tensorclass,
  TensorDictError,
} from 'tensordict-wasm';
import { dict, inplace } from '../api/support.js';
import { live, nodesOf, seededRandom, test } from '../support/index.js';
import { isOurs, observe } from './calls.js';

const RUNS = Number(process.env.MODEL_RUNS ?? 150);
const MOST_NODES = 400;
const Pair = tensorclass({ a: 'float32' });
const KEYS = ['a', 'b', 'n', ['n', 'a'], ['n', 'n'], ['b', 'a']];

const grid = () => [
  [1, 2],
  [3, 4],
];
const member = () => dict({ a: [1, 2], n: { a: ['x', 'y'], b: 'v' } });

const MAKERS = [
  () => tensor(grid()),
  () => nonTensorStack(grid()),
  () => dict({ a: grid(), n: { a: grid() } }, [2, 2]),
  () => new Pair({ a: grid() }, { batchSize: [2] }),
  () => lazyStack([member(), member()], 1),
  () => dict({ n: lazyStack([member(), member()]) }),
];

// Each takes a container, any other object, and two keys.
const STEPS = [
  (td, other, key) => td.set(key, other),
  (td, other, key) => td.set(key, { a: other, b: other }),
  (td, other) => td.update(other),
  (td, other) => td.update({ n: other }),
  (td, other) => td.update({ n: { a: other }, a: other }),
  (td, other) => lazyStack([td, other]),
  (td, other) => dict({ n: td, b: other }),
  (td, _, key) => td.get(key),
  (td, _, key) => td.pop(key),
  (td, _, key) => td.delete(key),
  (td, _, key, to) => td.rename(key, to),
  (td) => nodesOf(td),
  (td) => nodesOf(td),
  (td) => td.flattenKeys().unflattenKeys(),
  (td, other) => td.apply(() => other),
  (td, other) => td.apply(() => other, { inplace, callOnNested: true }),
  (td) => td.apply((entry) => entry.transpose(0, 1), { inplace, batchSize: [2, 2] }),
  (td) => td.roll([1, 1], [0, -1], { inplace }),
  (td) => td.pad([1, -1], { inplace }),
  (td) => td.indexSelect(-1, [1, 1], { inplace }),
  (td) => td.flatten({ inplace }).unflatten(0, [2, -1], { inplace }),
  (td, other) => td.where([true, false], other, { inplace, pad: 0 }),
  (td, other) => td.copy_(other),
  (td) => td.lock(),
  (td) => td.unlock(),
  (_, other) => other.dispose(),
];

// Steps of two calls, which may be refused after the first.
const isCompound = (step) => /unflatten/.test(step);
const isAlive = (object) => !`${object}`.endsWith('(disposed)');

function tangle(seed, untried) {
  const { integer, pick } = seededRandom(seed);
  const held = new Set();
  const hold = (result) =>
    [result]
      .flat()
      .filter(isOurs)
      .forEach((object) => held.add(object));
  const takeStep = () => {
    if (held.size < 3 || integer(0, 2) === 0) hold(pick(MAKERS)());
    for (const object of held) if (!isAlive(object)) held.delete(object);
    const recent = [...held].slice(-10);
    const [td, other] = [pick(recent.filter((each) => each.batchSize)), pick(recent)];
    const step = pick(STEPS);
    if (!td || live().liveNodes > MOST_NODES) return;
    const before = observe(recent);
    try {
      hold(isCompound(step) ? scope(() => step(td)) : step(td, other, pick(KEYS), pick(KEYS)));
      untried.delete(step);
    } catch (error) {
      if (!(error instanceof TensorDictError)) throw error;
      if (!isCompound(step)) assert.deepEqual(observe(recent), before, `${step}: ${error.message}`);
    }
  };
  for (let round = 0; round < 16; round++) {
    if (integer(0, 1)) takeStep();
    else scope(() => (takeStep(), takeStep(), [...held].filter(() => integer(0, 2) > 0)));
  }
  for (const object of held) object.dispose();
  assert.deepEqual([...held].filter(isAlive), []);
}

test('a refusal changes nothing, and disposing what is held frees everything', () => {
  const untried = new Set(STEPS);
  for (let seed = 0; seed < RUNS; seed++) {
    assert.doesNotThrow(() => {
      tangle(seed, untried);
      assert.deepEqual(live(), { liveNodes: 0, liveBytes: 0 });
    }, `seed ${seed}`);
  }
  assert.deepEqual([...untried].map(String), [], 'these steps were always refused');
});
