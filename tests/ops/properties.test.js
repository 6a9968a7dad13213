// Seeded random ops against reference.js, at sizes that reach the kernels' wide paths and tails.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { cat, full, scope, stack, tensor, TensorDict } from 'tensordict-wasm';
import {
  ARRAY_OF,
  arrayFromBytes,
  bytesOf,
  checkEach,
  DTYPES,
  numel,
  PROPERTY_RUNS,
  seededRandom,
  snapshot,
  test,
} from '../support/index.js';
import * as reference from './reference.js';

const MAX_ELEMENTS = 5000;
const VALUE = 77;

const fillOf = (dtype) => snapshot(full([], VALUE, { dtype }));
const times = (length, make) => Array.from({ length }, (_, at) => make(at));

function randomArray(random, dtype, shape) {
  const bytes = random.bytes(numel(shape) * ARRAY_OF[dtype].BYTES_PER_ELEMENT);
  return { dtype, shape, bytes: bytesOf(arrayFromBytes(dtype, bytes)) };
}

const load = ({ dtype, shape, bytes }) => tensor(arrayFromBytes(dtype, bytes), { shape, dtype });

/** Ways to hold the same values. Each but `shared` leaves the tensor alone on its storage. */
const LAYOUTS = {
  contiguous: load,
  shared: (array) => load(array).index('...'),
  transposed(array) {
    const order = array.shape.map((_, dim) => array.shape.length - 1 - dim);
    return scope(() => load(reference.permute(array, order)).permute(order));
  },
  offset: (array) => scope(() => load(reference.stack([array, array], 0)).index(1)),
  stepped: (array) =>
    scope(() => load(reference.stack([array, array], array.shape.length)).index('...', 1)),
};

const size = fc.oneof(
  { weight: 5, arbitrary: fc.integer({ min: 1, max: 5 }) },
  { weight: 3, arbitrary: fc.integer({ min: 6, max: 70 }) },
  { weight: 1, arbitrary: fc.integer({ min: 71, max: 1200 }) },
);
const leafSpec = fc.record({
  dtype: fc.constantFrom(...DTYPES),
  features: fc.array(size, { maxLength: 1 }),
  layout: fc.constantFrom('contiguous', 'contiguous', ...Object.keys(LAYOUTS)),
});
const dictSpec = fc
  .record({
    batch: fc.array(size, { minLength: 1, maxLength: 4 }),
    leaves: fc.array(leafSpec, { minLength: 1, maxLength: 3 }),
    inplace: fc.boolean(),
    seed: fc.nat(),
  })
  .filter(({ batch, leaves }) =>
    leaves.every(({ features }) => numel(batch) * numel(features) <= MAX_ELEMENTS),
  );

/** A dict of the spec's leaves at `batch`, with their values, and an unrelated tensor after each. */
function makeDict({ leaves }, batch, random) {
  const td = new TensorDict({}, { batchSize: batch });
  const neighbours = [];
  const arrays = leaves.map(({ dtype, features, layout }, at) => {
    const array = randomArray(random, dtype, [...batch, ...features]);
    td.set(`k${at}`, LAYOUTS[layout](array));
    const neighbour = randomArray(random, 'uint8', [random.integer(1, 40)]);
    neighbours.push([load(neighbour), neighbour]);
    return array;
  });
  return { td, arrays, neighbours };
}

/** deepEqual, without printing kilobytes of bytes on a failure. */
function assertHolds(actual, expected) {
  const { bytes, ...header } = snapshot(actual);
  assert.deepEqual(header, { dtype: expected.dtype, shape: expected.shape });
  if (bytes.equals(expected.bytes)) return;
  assert.fail(`byte ${bytes.findIndex((byte, at) => byte !== expected.bytes[at])} differs`);
}

/** `plan` draws the op's arguments, and gives `run(td, options)` and `expect(array, leafNumber)`. */
function property(name, plan) {
  test(`${name} agrees with the reference`, () => {
    const check = (spec) => {
      const random = seededRandom(spec.seed);
      const { td, arrays, neighbours } = makeDict(spec, spec.batch, random);
      const another = (batch = spec.batch) => makeDict(spec, batch, random);
      const { run, expect } = plan({ batch: spec.batch, random, another });
      const result = run(td, { inplace: spec.inplace });
      arrays.forEach((array, at) => {
        assertHolds(result.get(`k${at}`), expect(array, at));
        if (result !== td) assertHolds(td.get(`k${at}`), array);
      });
      for (const [neighbour, array] of neighbours) assertHolds(neighbour, array);
    };
    fc.assert(
      fc.property(dictSpec, (spec) => scope(() => check(spec))),
      PROPERTY_RUNS,
    );
  });
}

const widestGrowth = (mode, length) =>
  ({ constant: 40, replicate: 40, reflect: length - 1 })[mode] ?? length;

function drawPair(random, mode, length) {
  const limit = Math.min(widestGrowth(mode, length), length + 3);
  const width = () => random.pick([0, random.integer(0, limit), -random.integer(0, length)]);
  const mayCropAll = mode !== 'constant' && mode !== 'circular';
  for (;;) {
    const [before, after] = [width(), width()];
    const kept = length + Math.min(before, 0) + Math.min(after, 0);
    if (length + before + after > 0 && (kept > 0 || mayCropAll)) return [before, after];
  }
}

const padOptions = (mode) => (mode === 'constant' ? { value: VALUE } : { mode });

for (const mode of reference.MODES) {
  property(`${mode} pad`, ({ batch, random }) => {
    const pairs = batch.map((length) => drawPair(random, mode, length));
    return {
      run: (td, options) => td.pad(pairs.flat(), { ...padOptions(mode), ...options }),
      expect: (array) => reference.pad(array, pairs, mode, fillOf(array.dtype)),
    };
  });

  test(`${mode} pad is right at every row length, element size and side`, () => {
    const random = seededRandom(PROPERTY_RUNS.seed);
    const lengths = [...times(36, (at) => at + 1), 63, 64, 65, 127, 129, 255, 257, 1025];
    const cases = ['uint8', 'int16', 'float32', 'float64'].flatMap((dtype) =>
      lengths.flatMap((length) => {
        const limit = Math.min(widestGrowth(mode, length), 40);
        const grow = () => random.integer(Math.min(1, limit), limit);
        const crop = () => -random.integer(0, length - 1);
        const pairs = [
          [0, grow()],
          [grow(), 0],
          [grow(), grow()],
          [crop(), grow()],
          [grow(), crop()],
          [0, crop()],
        ];
        return pairs.map((pair) => ({ dtype, shape: [random.integer(1, 9), length], pair }));
      }),
    );
    checkEach(cases, ({ dtype, shape, pair }) => {
      const array = randomArray(random, dtype, shape);
      const expected = reference.pad(array, [[0, 0], pair], mode, fillOf(dtype));
      const input = load(array);
      for (const inplace of [false, true]) {
        assertHolds(input.pad([0, 0, ...pair], { ...padOptions(mode), inplace }), expected);
      }
    });
  });
}

const drawDim = (random, batch) => random.integer(0, batch.length - 1);
const drawGrid = (shape, value) => ({ shape, values: times(numel(shape), value) });

property('roll', ({ batch, random }) => {
  const shifts = batch.map((length) => random.pick([0, random.integer(-2 * length, 2 * length)]));
  return {
    run: (td, options) => td.roll(shifts, [...batch.keys()], options),
    expect: (array) => reference.roll(array, shifts),
  };
});

property('roll without dims', ({ batch, random }) => {
  const shift = random.integer(-numel(batch), numel(batch));
  return {
    run: (td, options) => td.roll(shift, options),
    expect(array) {
      const flat = { ...array, shape: [numel(batch), ...array.shape.slice(batch.length)] };
      return { ...reference.roll(flat, [shift]), shape: array.shape };
    },
  };
});

property('repeat', ({ batch, random }) => {
  const counts = batch.map(() => random.pick([1, 1, 2, 3]));
  return {
    run: (td, options) => td.repeat(counts, options),
    expect: (array) => reference.repeat(array, counts),
  };
});

property('repeatInterleave', ({ batch, random }) => {
  const dim = drawDim(random, batch);
  const each = random.pick([undefined, random.integer(1, 5)]);
  const counts = times(batch[dim], () => each ?? random.integer(0, 3));
  return {
    run: (td, options) => td.repeatInterleave(each ?? counts, { dim, ...options }),
    expect: (array) => reference.repeatInterleave(array, counts, dim),
  };
});

property('indexSelect', ({ batch, random }) => {
  const dim = drawDim(random, batch);
  const index = times(random.integer(0, 2 * batch[dim]), () => random.integer(0, batch[dim] - 1));
  if (random.pick([false, true])) index.sort((a, b) => a - b);
  return {
    run: (td, options) => td.indexSelect(dim, index, options),
    expect: (array) => reference.indexSelect(array, dim, index),
  };
});

property('gather', ({ batch, random }) => {
  const dim = drawDim(random, batch);
  const sizes = batch.map((length) => random.pick([length, random.integer(1, length)]));
  const shape = sizes.with(dim, random.integer(1, 2 * batch[dim]));
  const index = drawGrid(shape, () => random.integer(0, batch[dim] - 1));
  const dtype = random.pick(['int32', 'int64', 'uint16']);
  return {
    run: (td, options) => td.gather(dim, tensor(index.values, { shape, dtype }), options),
    expect: (array) => reference.gather(array, dim, index),
  };
});

property('where', ({ batch, random, another }) => {
  const shape = batch.slice(0, random.integer(1, batch.length));
  const condition = drawGrid(shape, () => random.pick([false, true]));
  const other = random.pick([false, true]) ? another() : undefined;
  return {
    run: (td, options) =>
      td.where(tensor(condition.values, { shape }), other?.td ?? VALUE, options),
    expect: (array, at) =>
      reference.where(array, condition, other?.arrays[at] ?? fillOf(array.dtype)),
  };
});

property('contiguous of a permutation', ({ batch, random }) => {
  const order = [];
  for (const dim of batch.keys()) order.splice(random.integer(0, dim), 0, dim);
  return {
    run: (td, options) => td.permute(order).contiguous(options),
    expect: (array) =>
      reference.permute(array, [...order, ...[...array.shape.keys()].slice(order.length)]),
  };
});

// The fixtures tie a contiguous conversion to torch; this ties every other layout to that one.
property('to', ({ random }) => {
  const dtype = random.pick(DTYPES);
  return {
    run: (td, options) => td.to(dtype, options),
    expect: (array) => snapshot(load(array).to(dtype)),
  };
});

property('cat', ({ batch, random, another }) => {
  const dim = drawDim(random, batch);
  const others = times(random.integer(0, 2), () =>
    another(batch.with(dim, random.integer(0, batch[dim] + 1))),
  );
  return {
    run: (td) => cat([td, ...others.map((other) => other.td)], dim),
    expect: (array, at) => reference.cat([array, ...others.map(({ arrays }) => arrays[at])], dim),
  };
});

property('stack', ({ batch, random, another }) => {
  const dim = random.integer(0, batch.length);
  const others = times(random.integer(0, 2), () => another());
  return {
    run: (td) => stack([td, ...others.map((other) => other.td)], dim),
    expect: (array, at) => reference.stack([array, ...others.map(({ arrays }) => arrays[at])], dim),
  };
});

property('copy_', ({ another }) => {
  const other = another();
  return { run: (td) => td.copy_(other.td), expect: (_, at) => other.arrays[at] };
});

property('maskedFill_', ({ batch, random }) => {
  const keep = drawGrid(batch, () => random.pick([false, true]));
  const mask = keep.values.map((kept) => !kept);
  return {
    run: (td) => td.maskedFill_(tensor(mask, { shape: batch }), VALUE),
    expect: (array) => reference.where(array, keep, fillOf(array.dtype)),
  };
});
