// The two descriptions of a container in a safetensors file: Python's, and our own.
import { nest } from '../nested-lists.js';
import { jsonText } from '../python-json.js';
import { isContainerTree } from '../tree.js';
import type { ContainerTree, StackTree, Tree } from '../tree.js';
import { OWN_KEY, OWN_VERSION, PYTHON_KEY, PYTHON_VERSION } from './names.js';

/** Each leaf is the name of a tensor in the file. */
type Layout = ContainerTree<string>;
type Names = (string | null)[];

/** A container as Python describes it. */
interface Level {
  batch_size: number[];
  names: Names | null;
  stack_dim: number | undefined;
  keys: Map<string, { tensor: string } | { non_tensor: unknown } | { td: Level }>;
}

/** The entries that Python is to see. Members that are not alike go by their numbers. */
function entriesOf(tree: Layout): [string, Tree<string>][] {
  if (tree.kind === 'dict') return tree.entries;
  return (
    (tree.everyMember ?? tree.standIn)?.entries ??
    tree.members.map((member, at) => [String(at), member])
  );
}

/** Members that go by their numbers lack the stack's dimension, so no dict above them can have it. */
function countSharedDims(tree: Layout): number {
  const isByNumber = tree.kind === 'lazyStack' && tree.members.length > 0;
  if (tree.kind === 'lazyStack' && !isByNumber) return Infinity;
  return entriesOf(tree).reduce(
    (count, [, entry]) =>
      isContainerTree(entry) ? Math.min(count, countSharedDims(entry)) : count,
    isByNumber ? tree.stackDim : Infinity,
  );
}

/** With the dimension of `stack`, if this dict stands for one in each of its members. */
function batchOf(
  tree: Layout,
  stack: StackTree<string> | undefined,
): { batchSize: number[]; names: Names } {
  const batchSize = tree.batchSize.slice(0, countSharedDims(tree));
  const names = batchSize.map((_, dim) => tree.names?.[dim] ?? null);
  if (stack) {
    batchSize.splice(stack.stackDim, 0, stack.batchSize[stack.stackDim]);
    names.splice(stack.stackDim, 0, stack.names?.[stack.stackDim] ?? null);
  }
  return { batchSize, names };
}

/** Python refuses a nested dict that names a dimension otherwise than its parent does. */
function namesUnder(parent: Names, own: Names): Names {
  return own.map((name, dim) => {
    if (dim < parent.length) return parent[dim];
    return parent.includes(name) ? null : name;
  });
}

function levelOf(tree: Layout, parentNames: Names, within?: StackTree<string>): Level {
  const batch = batchOf(tree, within);
  const names = namesUnder(parentNames, batch.names);
  const stack = tree.kind === 'lazyStack' && tree.everyMember ? tree : within;
  const keys: Level['keys'] = new Map();
  for (const [key, entry] of entriesOf(tree)) {
    if (isContainerTree(entry)) keys.set(key, { td: levelOf(entry, names, stack) });
    else if (entry.kind === 'tensor') keys.set(key, { tensor: entry.tensor });
    else if (entry.kind === 'nonTensor') keys.set(key, { non_tensor: entry.value });
    else keys.set(key, { non_tensor: nest(entry.values, entry.shape) });
  }
  return {
    batch_size: batch.batchSize,
    names: names.some((name) => name !== null) ? names : null,
    stack_dim: stack?.stackDim,
    keys,
  };
}

function withoutValues(tree: Tree<string>): object {
  if (tree.kind === 'tensor') return tree;
  if (tree.kind === 'dict') {
    return { ...tree, entries: tree.entries.map(([key, entry]) => [key, withoutValues(entry)]) };
  }
  if (tree.kind !== 'lazyStack') return { ...tree, value: undefined, values: undefined };
  const { members, standIn, everyMember } = tree;
  return {
    ...tree,
    members: everyMember ? undefined : members.map(withoutValues),
    standIn: standIn && withoutValues(standIn),
    everyMember: everyMember && withoutValues(everyMember),
  };
}

export function writeMetadata(layout: Layout): Record<string, string> {
  const what = 'the tensordict metadata';
  return {
    // Hugging Face's Transformers refuses metadata that does not say `format`.
    format: 'pt',
    [PYTHON_KEY]: jsonText(what, { version: PYTHON_VERSION, root: levelOf(layout, []) }),
    [OWN_KEY]: jsonText(what, { version: OWN_VERSION, root: withoutValues(layout) }),
  };
}
