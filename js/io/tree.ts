// A container as plain data, which is what every format writes and reads. A leaf stands for a
// tensor: it is the tensor itself, or says where in a file the tensor lies.
import {
  lazyStack,
  LazyStackedTensorDict,
  NonTensor,
  nonTensor,
  nonTensorStack,
  scope,
  Tensor,
  TensorDict,
  TensorDictError,
} from '../index.js';
import type { Container, Shaped } from '../index.js';
import { fault, quote, type Path } from './errors.js';
import { copyJson } from './json.js';

interface Batched {
  batchSize: number[];
  /** Left out where no dimension has a name. */
  names?: (string | null)[];
}

export interface DictTree<Leaf> extends Batched {
  kind: 'dict';
  entries: [string, Tree<Leaf>][];
}

export interface StackTree<Leaf> extends Batched {
  kind: 'lazyStack';
  stackDim: number;
  members: ContainerTree<Leaf>[];
  /** In place of members, when there are none: a dict that has the stack's keys. */
  standIn?: DictTree<Leaf>;
}

export type NonTensorTree =
  | { kind: 'nonTensor'; value: unknown }
  | { kind: 'nonTensorStack'; shape: number[]; values: unknown[] };

export type ContainerTree<Leaf> = DictTree<Leaf> | StackTree<Leaf>;
export type Tree<Leaf> = ContainerTree<Leaf> | NonTensorTree | { kind: 'tensor'; tensor: Leaf };

export function isContainerTree<Leaf>(tree: Tree<Leaf>): tree is ContainerTree<Leaf> {
  return tree.kind === 'dict' || tree.kind === 'lazyStack';
}

/** The same tree with other leaves. In a path, a member of a lazy stack goes by its number. */
export function mapLeaves<From, To>(
  root: ContainerTree<From>,
  convert: (leaf: From, path: Path) => To,
): ContainerTree<To> {
  const visit = (tree: Tree<From>, path: Path): Tree<To> => {
    if (tree.kind === 'tensor') return { kind: 'tensor', tensor: convert(tree.tensor, path) };
    if (tree.kind === 'dict') {
      return {
        ...tree,
        entries: tree.entries.map(([key, entry]) => [key, visit(entry, [...path, key])]),
      };
    }
    if (tree.kind !== 'lazyStack') return tree;
    const members = tree.members.map((member, at) => visit(member, [...path, String(at)]));
    const standIn = tree.standIn && visit(tree.standIn, path);
    return { ...tree, members, standIn } as StackTree<To>;
  };
  return visit(root, []) as ContainerTree<To>;
}

export function leavesOf<Leaf>(tree: ContainerTree<Leaf>): Leaf[] {
  const leaves: Leaf[] = [];
  mapLeaves(tree, (leaf) => leaves.push(leaf));
  return leaves;
}

/** The top-level keys to load. Without them, all are loaded. */
export type Keys = ReadonlySet<string> | undefined;

function topLevelKeys(tree: ContainerTree<unknown>): string[] {
  if (tree.kind === 'dict') return tree.entries.map(([key]) => key);
  return (tree.standIn ? [tree.standIn] : tree.members).flatMap(topLevelKeys);
}

export function checkKeysFound(keys: Keys, found: Iterable<string>): void {
  const SHOWN = 20;
  const known = new Set(found);
  const missing = [...(keys ?? [])].find((key) => !known.has(key));
  if (missing === undefined) return;
  const shown = [...known].slice(0, SHOWN).map(quote).join(', ') || 'none';
  const more = known.size > SHOWN ? ', …' : '';
  fault('KEY', `there is no entry ${quote(missing)}; the keys are ${shown}${more}`);
}

/** Keeps only the entries that `keys` names. In a lazy stack, it does so in each member. */
export function pickKeys<Leaf>(root: ContainerTree<Leaf>, keys: Keys): ContainerTree<Leaf> {
  if (!keys) return root;
  checkKeysFound(keys, topLevelKeys(root));
  const pickInDict = (dict: DictTree<Leaf>): DictTree<Leaf> => ({
    ...dict,
    entries: dict.entries.filter(([key]) => keys.has(key)),
  });
  const pick = (tree: ContainerTree<Leaf>): ContainerTree<Leaf> =>
    tree.kind === 'dict'
      ? pickInDict(tree)
      : {
          ...tree,
          members: tree.members.map(pick),
          standIn: tree.standIn && pickInDict(tree.standIn),
        };
  return pick(root);
}

// ---- From a container ----

function captureNonTensor(entry: NonTensor, path: Path): NonTensorTree {
  const list = entry.toList();
  // One value for the whole batch comes back as itself, and a value for each row as new arrays.
  if (Object.is(list, entry.toList())) return { kind: 'nonTensor', value: copyJson(list, path) };
  const { shape } = entry;
  const values = (list as unknown[]).flat(shape.length - 1).map((value) => copyJson(value, path));
  return { kind: 'nonTensorStack', shape, values };
}

function captureEntry(entry: Shaped, path: Path): Tree<Tensor> {
  if (entry instanceof Tensor) return { kind: 'tensor', tensor: entry.index('...') as Tensor };
  if (entry instanceof NonTensor) return captureNonTensor(entry as NonTensor, path);
  return capture(entry as Container, path);
}

function batchOf({ batchSize, names }: Container): Batched {
  return names.some((name) => name !== null) ? { batchSize, names } : { batchSize };
}

function captureDict(dict: Container, path: Path): DictTree<Tensor> {
  const entries = dict
    .keys()
    .map((key): [string, Tree<Tensor>] => [key, captureEntry(dict.get(key), [...path, key])]);
  return { kind: 'dict', ...batchOf(dict), entries };
}

/** A container as it is now. The leaves are new views, which no later in-place op changes. */
export function capture(container: Container, path: Path = []): ContainerTree<Tensor> {
  if (!(container instanceof LazyStackedTensorDict)) return captureDict(container, path);
  const stack = container as LazyStackedTensorDict;
  const members = Array.from(stack.members, (member, at) => capture(member, [...path, String(at)]));
  const standIn = members.length === 0 ? captureDict(stack.toTensorDict(), path) : undefined;
  return { kind: 'lazyStack', ...batchOf(stack), stackDim: stack.stackDim, members, standIn };
}

// ---- To a container ----

/** Only the transfer format can say that a stack has keys but no members. */
function assembleEmptyStack({ batchSize, stackDim, standIn }: StackTree<Shaped>): Container {
  const dict = assembleContainer(standIn ?? { kind: 'dict', batchSize, entries: [] });
  const value = dict.toTransferable().value as { root: object };
  const { names } = dict;
  const root = { kind: 'lazyStack', batchSize, names, stackDim, members: [], standIn: value.root };
  return TensorDict.fromTransferable({ ...value, root });
}

function assembleEntry(tree: Tree<Shaped>): Shaped {
  if (tree.kind === 'tensor') return tree.tensor;
  if (tree.kind === 'nonTensor') return nonTensor(tree.value);
  if (tree.kind === 'nonTensorStack') return nonTensorStack(tree.values).reshape(tree.shape);
  return assembleContainer(tree);
}

function assembleContainer(tree: ContainerTree<Shaped>): Container {
  if (tree.kind === 'dict') {
    // A Map keeps the order of keys that look like numbers, where an object would sort them.
    const entries = new Map(tree.entries.map(([key, entry]) => [key, assembleEntry(entry)]));
    return new TensorDict(entries, { batchSize: tree.batchSize });
  }
  if (tree.members.length === 0) return assembleEmptyStack(tree);
  return lazyStack(tree.members.map(assembleContainer), tree.stackDim);
}

/** From the top down, because naming a container also names all that is inside it. */
function restoreNames(container: Container, tree: ContainerTree<Shaped>): void {
  if (tree.names || container.names.some((name) => name !== null)) {
    container.names = tree.names ?? null;
  }
  if (tree.kind === 'lazyStack') {
    const { members } = container as LazyStackedTensorDict;
    tree.members.forEach((member, at) => restoreNames(members[at], member));
    return;
  }
  for (const [key, entry] of tree.entries) {
    if (isContainerTree(entry)) restoreNames(container.get<Container>(key), entry);
  }
}

/** A new container on the storage of the leaves. */
export function assemble(tree: ContainerTree<Shaped>): Container {
  try {
    return scope(() => {
      const container = assembleContainer(tree);
      restoreNames(container, tree);
      return container;
    });
  } catch (error) {
    if (!(error instanceof TensorDictError)) throw error;
    if (['OUT_OF_MEMORY', 'BORROWED', 'LIMIT'].includes(error.code)) throw error;
    return fault(
      'FORMAT',
      `the file is damaged: its entries do not fit together (${error.message})`,
    );
  }
}
