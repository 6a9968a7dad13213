// The public types. Those of the platform are given by their shape, so that they compile both
// without the DOM's types and without Node's.
import type { Ints } from '../index.js';

/**
 * A format that is a single file.
 *
 * - `'safetensors'` holds any container, with its nesting, key order, batch sizes, dimension names,
 *   lazy stacks and JSON values.
 * - `'npy'` is numpy's format for one tensor, of any dtype but bfloat16.
 * - `'npz'` is numpy's format for a dict. It keeps nesting, key order and strings, but has no
 *   bfloat16 and no batch size.
 * - `'tdz'` is the `'tensordict'` folder as one zip, which Python's `td.save('x.tdz')` writes.
 */
export type FileFormat = 'safetensors' | 'npy' | 'npz' | 'tdz';

/**
 * Any format that {@link save} can write. `'tensordict'` is the folder that Python's
 * `td.save(path)` writes, and works only in Node. It keeps nesting, batch sizes, dimension
 * names, lazy stacks and JSON values. Keys that are whole numbers come back first.
 */
export type Format = FileFormat | 'tensordict';

/**
 * Where to load from: bytes, a `Blob` or `File`, a `Response`, a `ReadableStream`, a `URL`, or a
 * string. A string is a path in Node, and a URL elsewhere.
 */
export type LoadSource =
  | ArrayBufferView
  | ArrayBufferLike
  | { readonly size: number; arrayBuffer(): Promise<ArrayBuffer> }
  | { readonly ok: boolean; readonly status: number; readonly body: unknown }
  | { readonly locked: boolean; getReader(): unknown }
  | { readonly href: string; readonly protocol: string }
  | string;

/** Where to save to: a `WritableStream`, or in Node a path or a `file:` URL. */
export type SaveTarget =
  | { readonly locked: boolean; getWriter(): unknown }
  | { readonly href: string; readonly protocol: string }
  | string;

/** The options of {@link load}. */
export interface LoadOptions {
  /**
   * The batch size of the result. The default is the one in the file, or `[]` if the file has none.
   */
  batchSize?: Ints;
  /**
   * The top-level entries to load. The others take no memory, and a key that the file lacks throws
   * `KEY`. By default all are loaded.
   */
  keys?: readonly string[];
}

/** The options of {@link save} and {@link toBytes}. */
export interface SaveOptions<Allowed extends Format = Format> {
  /**
   * The format to write. By default a path's extension names it, and a path with no extension is a
   * `'tensordict'` folder. For a stream or for bytes, the default is `'npy'` for a tensor and
   * `'safetensors'` for a container.
   */
  format?: Allowed;
}
