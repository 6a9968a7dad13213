// A container as plain data, which is what every format writes and reads. A leaf stands for a
// tensor: it is the tensor itself, or says where in a file the tensor lies.
import type { Index } from '../index.js';
import { fault, quote, type Path } from './errors.js';

export interface Batched {
  batchSize: number[];
  /** Left out where no dimension has a name. */
  names?: (string | null)[];
  /** For Python's view of some rows: what loads is this container, indexed by each in turn. */
  indexedBy?: Index[][];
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
  /** In place of members that are alike, while safetensors is written: what each of them holds. */
  everyMember?: DictTree<Leaf>;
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
    const everyMember = tree.everyMember && visit(tree.everyMember, path);
    return { ...tree, members, standIn, everyMember } as StackTree<To>;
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

/** The entries and members of a tree at every level, and the tree itself. */
export function countEntries(tree: Tree<unknown>): number {
  if (!isContainerTree(tree)) return 1;
  const parts = tree.kind === 'dict' ? tree.entries.map(([, entry]) => entry) : tree.members;
  return parts.reduce((count, part) => count + countEntries(part), 1);
}
