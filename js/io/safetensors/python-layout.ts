// Reading the description of a container that Python's `to_safetensors` writes. It gives a lazy
// stack as the dense dict of its members, with a `stack_dim`.
import type { Path } from '../errors.js';
import { isObject, isSize, type JsonObject } from '../json.js';
import { checkLevels } from '../limits.js';
import type { Batched, DictTree, Tree } from '../tree.js';
import { expectInLayout, MemberMaker, readBatch } from './layout.js';
import type { Layout, MemberPlace, Slice } from './layout.js';

/** Where a level is being read. */
interface Within {
  path: Path;
  /** Of the member that is being read, in each lazy stack above. */
  places: readonly MemberPlace[];
  /** A level with no names of its own has those of the one above. */
  names: Batched['names'];
  memberMaker: MemberMaker;
}

function batchOfMember({ batchSize, names }: Batched, places: readonly MemberPlace[]): Batched {
  const isLeft = (_: unknown, dim: number): boolean => places.every((place) => place.dim !== dim);
  return { batchSize: batchSize.filter(isLeft), names: names?.filter(isLeft) };
}

function readEntry(entry: unknown, batchSize: number[], within: Within): Tree<Slice> {
  expectInLayout(isObject(entry), 'an object for each entry');
  if (typeof entry.tensor === 'string') {
    const repeatsOver = entry.unbatched === true ? batchSize : undefined;
    return { kind: 'tensor', tensor: { name: entry.tensor, places: within.places, repeatsOver } };
  }
  if (entry.non_tensor !== undefined) return { kind: 'nonTensor', value: entry.non_tensor };
  return readLevel(entry.td, within);
}

function readDict(keys: JsonObject, batch: Batched, within: Within): DictTree<Slice> {
  const entries = Object.entries(keys).map(([key, entry]): [string, Tree<Slice>] => [
    key,
    readEntry(entry, batch.batchSize, {
      ...within,
      path: [...within.path, key],
      names: batch.names,
    }),
  ]);
  return { kind: 'dict', ...batchOfMember(batch, within.places), entries };
}

function readLevel(level: unknown, within: Within): Layout {
  const { path, places, names, memberMaker } = within;
  checkLevels(path);
  expectInLayout(isObject(level) && isObject(level.keys), 'the keys of each container');
  const { keys, stack_dim: dim } = level;
  const batch = readBatch(level.batch_size, level.names);
  batch.names ??= names && batch.batchSize.map((_, each) => names[each] ?? null);
  // A dict inside a lazy stack has its `stack_dim` too.
  if (dim === undefined || places.some((place) => place.dim === dim)) {
    return readDict(keys, batch, within);
  }
  expectInLayout(isSize(dim) && dim < batch.batchSize.length, 'a dimension for each stack');
  const count = batch.batchSize[dim];
  return {
    kind: 'lazyStack',
    ...batchOfMember(batch, places),
    stackDim: dim - places.filter((place) => place.dim < dim).length,
    members: memberMaker.make(count, (index) =>
      readDict(keys, batch, { ...within, places: [...places, { dim, index, count }] }),
    ),
    standIn: count === 0 ? readDict(keys, batch, within) : undefined,
  };
}

export function readPythonLayout(root: unknown): Layout {
  return readLevel(root, {
    path: [],
    places: [],
    names: undefined,
    memberMaker: new MemberMaker(),
  });
}

/** The value of the non-tensor at `path`, or undefined. */
export function findPythonValue(root: unknown, path: Path): unknown {
  const field = (object: unknown, name: string): unknown =>
    isObject(object) && Object.hasOwn(object, name) ? object[name] : undefined;
  const entry = path.reduce<unknown>(
    (above, key) => field(field(field(above, 'td'), 'keys'), key),
    { td: root },
  );
  return field(entry, 'non_tensor');
}
