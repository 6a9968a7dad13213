// Copies all that a user can observe of a tensor or a container into plain, comparable values.
import { LazyStackedTensorDict, NonTensor, Tensor } from 'tensordict-wasm';

/** A TypedArray's bytes, so that NaN payloads and signed zeros count in a comparison. */
export function bytesOf(array) {
  return Buffer.from(array.buffer, array.byteOffset, array.byteLength);
}

/** Classes, batch sizes, names, key order, lazy members and every byte. It allocates no node. */
export function snapshot(node) {
  if (node instanceof Tensor) {
    return { dtype: node.dtype, shape: [...node.shape], bytes: bytesOf(node.toTypedArray()) };
  }
  if (node instanceof NonTensor) return { nonTensor: node.toList() };
  const header = { class: node.constructor, batchSize: [...node.batchSize], names: node.names };
  if (node instanceof LazyStackedTensorDict) {
    return { ...header, stackDim: node.stackDim, members: node.members.map(snapshot) };
  }
  return { ...header, entries: node.keys().map((key) => [key, snapshot(node.get(key))]) };
}

/** The node and every entry and member below it, depth first, for checking identities. */
export function nodesOf(node) {
  if (node instanceof Tensor || node instanceof NonTensor) return [node];
  const children =
    node instanceof LazyStackedTensorDict ? node.members : node.keys().map((key) => node.get(key));
  return [node, ...children.flatMap(nodesOf)];
}
