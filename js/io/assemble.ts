// From a tree to a container.
import {
  lazyStack,
  nonTensor,
  nonTensorStack,
  scope,
  TensorDict,
  TensorDictError,
} from '../index.js';
import type { Container, LazyStackedTensorDict, Shaped } from '../index.js';
import { fault } from './errors.js';
import { isContainerTree, type ContainerTree, type StackTree, type Tree } from './tree.js';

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
  if (tree.indexedBy) {
    const whole = assemble({ ...tree, indexedBy: undefined });
    // The copy lets the rows that were not picked be freed.
    return tree.indexedBy.reduce((view, indices) => view.index(...indices), whole).clone();
  }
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
  if (tree.indexedBy) return;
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
