// Random chains of ops on random trees of dicts and lazy stacks. Each op also runs on one tensor of
// row numbers, which the matrix ties to torch, and the tree's rows must go where those numbers do.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { arange, cat, scope, stack, tensor } from 'tensordict-wasm';
import { numel, PROPERTY_RUNS, seededRandom, snapshot, test } from '../support/index.js';
import { Maker } from './kinds.js';
import { MODES } from './reference.js';
import { filledCell, mapCells, rowsOf } from './rows.js';

const FILL = -1;
const MAX_ROWS = 60;
const times = (length, make) => Array.from({ length }, (_, at) => make(at));

/** A function from a Maker to a container; every call gives the same structure. */
function drawTree(random, rank, depth) {
  if (depth > 0 && rank > 0 && random.fraction() < 0.5) {
    const [dim, member] = [random.integer(0, rank - 1), drawTree(random, rank - 1, depth - 1)];
    return (m) => m.lazy(dim, member);
  }
  const leaves = (m) => ({ a: m.leaf('int16', [2]), ...(rank > 0 && { s: m.strings() }) });
  if (depth === 0) return (m) => m.dict(leaves(m));
  const isDeeper = random.fraction() < 0.3;
  const child = drawTree(random, rank + isDeeper, depth - 1);
  return (m) => m.dict({ ...leaves(m), n: child(isDeeper ? m.deeper(2, `w${depth}`) : m) });
}

const drawGrid = (shape, dtype, value) => tensor(times(numel(shape), value), { shape, dtype });

/** Each draws arguments that suit the batch, and gives a call; `options` carries `inplace`. */
const IN_PLACE = {
  pad({ random, batch }) {
    const mode = random.pick(MODES);
    const widths = batch.flatMap((size) => [
      random.integer(1 - size, size - 1),
      random.integer(0, size - 1),
    ]);
    const value = mode === 'constant' ? FILL : 0;
    return (x, options) => x.pad(widths, { mode, value, ...options });
  },
  reshape({ random, batch }) {
    const shape = random.pick([[-1], batch.toReversed(), [1, ...batch], [batch[0], -1]]);
    return (x, options) => x.reshape(shape, options);
  },
  flatten:
    ({ dim }) =>
    (x, options) =>
      x.flatten(dim, -1, options),
  unflatten:
    ({ batch, dim }) =>
    (x, options) =>
      x.unflatten(dim, [-1, 2 - (batch[dim] % 2)], options),
  contiguous: () => (x, options) => x.contiguous(options),
  repeat:
    ({ batch, dim }) =>
    (x, options) =>
      x.repeat(
        batch.map((_, at) => (at === dim ? 2 : 1)),
        options,
      ),
  repeatInterleave({ random, batch, dim }) {
    const counts = times(batch[dim], (at) => random.integer(at === 0 ? 1 : 0, 2));
    return (x, options) => x.repeatInterleave(counts, { dim, ...options });
  },
  roll:
    ({ dim }) =>
    (x, options) =>
      x.roll(1, dim, options),
  flatRoll: () => (x, options) => x.roll(-3, options),
  gather({ random, batch, dim }) {
    const shape = batch.map((size) => random.integer(1, size)).with(dim, random.integer(1, 3));
    const index = drawGrid(shape, 'int64', () => random.integer(0, batch[dim] - 1));
    return (x, options) => x.gather(dim, index, options);
  },
  indexSelect:
    ({ dim, picks }) =>
    (x, options) =>
      x.indexSelect(dim, picks, options),
  where({ random, batch, dim }) {
    const mask = drawGrid(batch.slice(0, dim + 1), 'bool', () => random.pick([false, true]));
    const other = random.pick([() => FILL, (x) => x.roll(1), (x) => x.index('-1:').expand(batch)]);
    return (x, options) => x.where(mask, other(x), options);
  },
};

const upTo = (dim, index) => [...Array(dim).fill(':'), index];

const OUT_OF_PLACE = {
  transpose:
    ({ dim }) =>
    (x) =>
      x.transpose(dim, 0),
  unsqueeze:
    ({ dim }) =>
    (x) =>
      x.unsqueeze(dim),
  expand:
    ({ batch }) =>
    (x) =>
      x.expand([2, ...batch]),
  slice:
    ({ dim }) =>
    (x) =>
      x.index(...upTo(dim, '::2'), null),
  select:
    ({ dim }) =>
    (x) =>
      x.index(...upTo(dim, -1), null),
  pick:
    ({ dim, picks }) =>
    (x) =>
      x.index(...upTo(dim, picks)),
  cat:
    ({ dim }) =>
    (x) =>
      cat([x, x.roll(1)], dim),
  stack:
    ({ dim }) =>
    (x) =>
      stack([x.roll(1, dim), x], dim),
  setAt_:
    ({ dim, picks }) =>
    (x) => {
      const [target, at] = [x.clone(), upTo(dim, [...new Set(picks)])];
      return target.setAt_(at, target.roll(1).index(...at));
    },
};

function runChain(seed) {
  const random = seededRandom(seed);
  const start = times(random.integer(1, 3), () => random.integer(1, 3));
  let count = 0;
  const shared = { next: () => count++, layout: (leaf) => leaf };
  const maker = new Maker(start, [...'xyz'].slice(0, start.length), shared);
  let node = drawTree(random, start.length, 3)(maker);
  let numbers = arange(numel(start)).view(start);

  const rows = rowsOf(node);
  const blank = (cell) => filledCell(cell, FILL);
  const steps = [];
  while (steps.length < 5 && numbers.numel <= MAX_ROWS) {
    const [name, draw] = random.pick(Object.entries({ ...IN_PLACE, ...OUT_OF_PLACE }));
    const batch = numbers.shape;
    const dim = random.integer(0, batch.length - 1);
    const picks = times(random.integer(1, 3), () => random.integer(0, batch[dim] - 1));
    const call = draw({ random, batch, dim, picks });
    steps.push(`${name} on dimension ${dim} of [${batch}]`);

    numbers = call(numbers, {});
    const result = call(node, {});
    const order = [...numbers.toTypedArray()].map(Number);
    const expected = order.map((row) => (row === FILL ? mapCells(rows[0], blank) : rows[row]));
    assert.deepEqual(result.batchSize, numbers.shape, steps.join('; '));
    assert.deepEqual(rowsOf(result), expected, steps.join('; '));
    if (name in IN_PLACE) {
      assert.deepEqual(snapshot(call(node, { inplace: true })), snapshot(result), steps.join('; '));
    } else {
      node = result;
    }
  }
}

test('chains of ops keep every row of any tree of dicts and lazy stacks', () => {
  fc.assert(
    fc.property(fc.noShrink(fc.nat()), (seed) => scope(() => runChain(seed))),
    { ...PROPERTY_RUNS, numRuns: 2 * PROPERTY_RUNS.numRuns },
  );
});
