// Random containers, as arbitraries of the functions that make them.
import fc from 'fast-check';
import { lazyStack, nonTensor, nonTensorStack, TensorDict } from 'tensordict-wasm';
import { DTYPES, numel } from '../support/index.js';
import { randomTensor } from './support.js';

const sizes = fc.array(fc.nat(3), { maxLength: 2 });
const key = fc.oneof(
  fc.constantFrom(
    'a',
    'a.a',
    'a#2',
    '1',
    '0',
    '__metadata__',
    '__proto__',
    '_class',
    '',
    '.',
    '..',
  ),
  fc.constantFrom('a b', 'a%20b', 'a%2520b', '%', 'x:0', 'a\\b', 'a/b', 'a%2Fb'),
  fc.string({ unit: 'grapheme', minLength: 1, maxLength: 3 }),
);
const json = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }).map((value) => JSON.parse(JSON.stringify(value))),
  fc.constantFrom(NaN, -Infinity, -0, 2 ** 60, 2n ** 53n + 1n, 'NaN', { big: [-(10n ** 30n)] }),
);

function entryOf(batchSize, depth) {
  let seed = 0;
  const leaves = [
    // Each call gives other bits, so that the members of a stack differ.
    fc.tuple(fc.constantFrom(...DTYPES), sizes).map(
      ([dtype, more]) =>
        () =>
          randomTensor(dtype, [...batchSize, ...more], seed++),
    ),
    json.map((value) => () => nonTensor(value)),
    fc
      .array(json, { minLength: numel(batchSize), maxLength: numel(batchSize) })
      .map((values) => () => nonTensorStack(values).reshape(batchSize)),
  ];
  if (depth === 0) return fc.oneof(leaves[0], ...leaves);
  return fc.oneof(
    leaves[0],
    ...leaves,
    sizes.chain((more) => containerOf([...batchSize, ...more], depth - 1)),
  );
}

function containerOf(batchSize, depth) {
  const dict = fc
    .array(fc.tuple(key, entryOf(batchSize, depth)), { maxLength: 4 })
    .map(
      (pairs) => () =>
        new TensorDict(new Map(pairs.map(([name, make]) => [name, make()])), { batchSize }),
    );
  const stacks = batchSize.flatMap((count, dim) => {
    if (count === 0 || depth === 0) return [];
    const member = containerOf(batchSize.toSpliced(dim, 1), depth - 1);
    const alike = member.map((make) => Array(count).fill(make));
    return fc.oneof(alike, fc.array(member, { minLength: count, maxLength: count })).map(
      (makers) => () =>
        lazyStack(
          makers.map((make) => make()),
          dim,
        ),
    );
  });
  return fc.oneof(dict, ...stacks);
}

function named(make, names) {
  const container = make();
  container.names = names.slice(0, container.ndim);
  return container;
}

export const trees = fc
  .tuple(
    sizes.chain((batchSize) => containerOf(batchSize, 2)),
    fc.constantFrom([null, null], [null, null], ['row', 'column'], [null, 'time']),
  )
  .map(
    ([make, names]) =>
      () =>
        named(make, names),
  );
