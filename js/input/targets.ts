// What the receiver of a write holds under a key, which says how to read the value for that key.
import { Kind, NO_NODE, type NodePtr } from '../../bindings/generated/abi.js';
import * as calls from '../../bindings/generated/calls.js';
import { classOf, nodeOf } from '../nodes/handles.js';
import { describe, findNode } from '../nodes/read.js';
import { FIELDS, type FieldClass, type Targets } from './entries.js';

/** A lazy stack's first member speaks for all. `stackDims` counts the dimensions that stacks add. */
function findEntry(
  op: string,
  receiver: unknown,
  keys: string[],
): { node: NodePtr; stackDims: number } | undefined {
  let node = nodeOf(op, receiver);
  let stackDims = 0;
  for (const key of keys) {
    if (calls.nodeFamily(node) === Kind.lazy) {
      const { shape, keysLike } = describe(op, node);
      if (keysLike === NO_NODE) return undefined;
      stackDims += shape.length - describe(op, keysLike).shape.length;
      node = keysLike;
    }
    node = findNode(node, [key]);
    if (node === NO_NODE) return undefined;
  }
  return { node, stackDims };
}

/** `extraDims` is how many more dimensions the written values have than the entries. */
export function targetsOf(op: string, receiver: unknown, extraDims = 0): Targets {
  return {
    dtypeAt(keys) {
      const node = findEntry(op, receiver, keys)?.node;
      return node && calls.nodeFamily(node) === Kind.leaf ? describe(op, node).dtype : undefined;
    },
    nonTensorRankAt(keys) {
      const entry = findEntry(op, receiver, keys);
      if (!entry || calls.nodeFamily(entry.node) !== Kind.constant) return undefined;
      // A tensorclass has only strings, and so no entry that takes any value.
      const cls: FieldClass | undefined =
        keys.length > 0 ? classOf(calls.nodeParent(entry.node)) : undefined;
      if (cls?.[FIELDS]) return undefined;
      return describe(op, entry.node).shape.length + entry.stackDims + extraDims;
    },
  };
}
