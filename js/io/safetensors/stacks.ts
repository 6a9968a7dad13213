// Python's tensordict has one way to put a lazy stack in safetensors: each key is one tensor, the
// stack of its members' tensors. This finds the lazy stacks that can be written so.
import type { Tensor } from '../../index.js';
import { checkEntryCount } from '../limits.js';
import { countEntries, isContainerTree, leavesOf, mapLeaves } from '../tree.js';
import type { Batched, ContainerTree, DictTree, StackTree, Tree } from '../tree.js';

/** The tensors that the members of a lazy stack have under one key. */
export interface Joined {
  members: Tensor[];
  stackDim: number;
}

function isSameList(a: readonly unknown[] = [], b: readonly unknown[] = []): boolean {
  return a.length === b.length && a.every((item, at) => Object.is(item, b[at]));
}

function isSameBatch(a: Batched, b: Batched): boolean {
  return isSameList(a.batchSize, b.batchSize) && isSameList(a.names, b.names);
}

/** Whether one description fits both. Python's has one value of a non-tensor for a whole stack. */
function areAlike(a: Tree<Tensor>, b: Tree<Tensor>): boolean {
  if (a.kind === 'tensor' && b.kind === 'tensor') {
    return a.tensor.dtype === b.tensor.dtype && isSameList(a.tensor.shape, b.tensor.shape);
  }
  if (a.kind === 'nonTensor' && b.kind === 'nonTensor') return Object.is(a.value, b.value);
  if (a.kind === 'nonTensorStack' && b.kind === 'nonTensorStack') {
    return a.shape.length === 0 && b.shape.length === 0 && isSameList(a.values, b.values);
  }
  if (a.kind !== 'dict' || b.kind !== 'dict') return false;
  return (
    isSameBatch(a, b) &&
    a.entries.length === b.entries.length &&
    a.entries.every(([key, entry], at) => {
      const [otherKey, other] = b.entries[at];
      return key === otherKey && areAlike(entry, other);
    })
  );
}

function joinMembers(stack: StackTree<Tensor>): StackTree<Tensor | Joined> {
  const { stackDim, members } = stack;
  const leaves = members.map(leavesOf);
  let at = -1;
  const everyMember = mapLeaves(members[0], (): Joined => {
    at++;
    return { members: leaves.map((ofMember) => ofMember[at]), stackDim };
  }) as DictTree<Joined>;
  return { ...stack, members: [], everyMember };
}

function join(tree: ContainerTree<Tensor>): ContainerTree<Tensor | Joined> {
  if (tree.kind === 'dict') {
    return {
      ...tree,
      entries: tree.entries.map(([key, entry]) => [
        key,
        isContainerTree(entry) ? join(entry) : entry,
      ]),
    };
  }
  const { members } = tree;
  const canJoin = members.length > 0 && members.every((member) => areAlike(members[0], member));
  return canJoin ? joinMembers(tree) : { ...tree, members: members.map(join) };
}

/** The same tree, in which a lazy stack whose members are alike has `everyMember` in their place. */
export function withAlikeMembersJoined(
  tree: ContainerTree<Tensor>,
): ContainerTree<Tensor | Joined> {
  checkEntryCount(countEntries(tree));
  return join(tree);
}
