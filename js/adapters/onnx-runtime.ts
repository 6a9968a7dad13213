// Where onnxruntime-node differs from ONNX Runtime Web.
import type { OnnxRuntime, OnnxTensor } from './onnx-types.js';
import { isOnDevice } from './shared.js';

export function isNative(ort: OnnxRuntime<unknown>): boolean {
  const versions = (ort as { env?: { versions?: { node?: string; web?: string } } }).env?.versions;
  return versions?.node !== undefined && versions.web === undefined;
}

/**
 * Makes tensors fit to be fed, and returns them. Where JavaScript has a Float16Array, `ort.Tensor`
 * keeps 16-bit floats in one, which the native binding reads as no bytes. So it is shown their bits.
 */
export function readyToFeed<Feeds extends Record<string, OnnxTensor>>(
  ort: OnnxRuntime<unknown>,
  feeds: Feeds,
): Feeds {
  for (const tensor of Object.values(feeds)) {
    if (tensor.type !== 'float16' || !isNative(ort) || isOnDevice(tensor)) continue;
    const { buffer, byteOffset, length } = tensor.data as Uint16Array;
    const bits = new Uint16Array(buffer, byteOffset, length);
    Object.defineProperty(tensor, 'data', { value: bits, configurable: true });
  }
  return feeds;
}
