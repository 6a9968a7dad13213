// What reading and writing safetensors must agree on. docs/file-formats.md describes the metadata.

export const LENGTH_BYTES = 8;
export const METADATA = '__metadata__';
/** For messages. */
export const HEADER = 'the safetensors header';

/** Python's tensordict describes a container under this key. So did our first release, in its own way. */
export const PYTHON_KEY = 'tensordict';
export const PYTHON_VERSION = 1;

/** Ours says what Python's cannot, and takes the values of non-tensors from it. */
export const OWN_KEY = 'tensordict-wasm';
export const OWN_VERSION = 2;
