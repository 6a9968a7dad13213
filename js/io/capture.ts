// From a container to a tree.
import { LazyStackedTensorDict, NonTensor, Tensor } from '../index.js';
import type { Container, Shaped } from '../index.js';
import type { Path } from './errors.js';
import { checkJsonValue } from './python-json.js';
import type { Batched, ContainerTree, DictTree, NonTensorTree, Tree } from './tree.js';

function captureNonTensor(entry: NonTensor, path: Path): NonTensorTree {
  const { shape } = entry;
  const listed = shape.length > 0 ? entry : entry.unsqueeze(0);
  const list = listed.toList();
  // One value for the whole batch comes back as itself, and a value for each row as new arrays.
  if (Object.is(list, listed.toList())) {
    checkJsonValue(list, path);
    return { kind: 'nonTensor', value: list };
  }
  const values = (list as unknown[]).flat(listed.ndim - 1);
  for (const value of values) checkJsonValue(value, path);
  return { kind: 'nonTensorStack', shape, values };
}

function captureEntry(entry: Shaped, path: Path): Tree<Tensor> {
  if (entry instanceof Tensor) return { kind: 'tensor', tensor: entry as Tensor };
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

/** Call it in a scope. The tree has the container's own tensors and values, so encode it at once. */
export function capture(container: Container, path: Path = []): ContainerTree<Tensor> {
  if (!(container instanceof LazyStackedTensorDict)) return captureDict(container, path);
  const stack = container as LazyStackedTensorDict;
  const members = Array.from(stack.members, (member, at) => capture(member, [...path, String(at)]));
  const standIn = members.length === 0 ? captureDict(stack.toTensorDict(), path) : undefined;
  return { kind: 'lazyStack', ...batchOf(stack), stackDim: stack.stackDim, members, standIn };
}
