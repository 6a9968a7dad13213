// `load`: from any source, to the reader of its format.
import { readOptions } from '../base/arguments.js';
import { refuse } from '../base/errors.js';
import { TensorDictError } from '../index.js';
import type { Container, Ints, Shaped, TensorDict } from '../index.js';
import { asPath, hasMethod, isUrl } from './arguments.js';
import { fault, inCall } from './errors.js';
import { asBytes, blobFeed, bytesFeed, streamFeed, withEndCopied } from './feeds.js';
import { findTdzRoot, readTdz } from './folder/tdz.js';
import { BYTES_LOOKED_AT, identify, refuseIfConsolidated } from './identify.js';
import { isList } from './json.js';
import { Loading } from './loading.js';
import { fileFeed, followLinks } from './node/files.js';
import { loadFolder } from './node/load-folder.js';
import { fs, unlessMissing } from './node/system.js';
import { parseNpy } from './numpy/npy.js';
import { readNpz } from './numpy/npz.js';
import { copyWith, readWith, type Parser } from './parser.js';
import { ByteReader, NO_BYTES, type Feed } from './reader.js';
import { parseSafetensors } from './safetensors/read.js';
import type { Keys } from './tree.js';
import { giveCollectorItsTurn } from './turns.js';
import type { LoadOptions, LoadSource } from './types.js';
import { listZip } from './zip/read.js';

const OP = 'load';

function readKeys(keys: unknown): Keys {
  if (keys === undefined) return undefined;
  if (!isList(keys)) refuse(OP, 'keys', 'an array of strings', keys);
  return new Set(
    Array.from(keys, (key) =>
      typeof key === 'string' ? key : refuse(OP, 'each key', 'a string', key),
    ),
  );
}

function readBatchSize(batchSize: unknown): Ints | undefined {
  if (batchSize === undefined) return undefined;
  if (!isList(batchSize) && !ArrayBuffer.isView(batchSize))
    refuse(OP, 'batchSize', 'an array', batchSize);
  return Array.from(batchSize as number[]);
}

/** Content-Length is of no use as a size, since it counts the bytes before they are decompressed. */
function responseFeed(response: Response): Feed {
  if (response.bodyUsed) fault('ARGUMENT', 'the body of the response has been read already');
  const feed = response.body ? streamFeed(response.body) : bytesFeed(NO_BYTES);
  if (response.ok) return feed;
  void feed.close?.();
  const status = `${response.status} ${response.statusText}`.trim();
  return fault('ARGUMENT', `the response has the status ${status}`);
}

function openFeed(source: unknown): Feed {
  const bytes = asBytes(source);
  if (bytes) return bytesFeed(bytes);
  if (hasMethod(source, 'getReader')) return streamFeed(source as ReadableStream);
  if (hasMethod(source, 'blob')) return responseFeed(source as Response);
  if (hasMethod(source, 'arrayBuffer')) return blobFeed(source as Blob);
  return refuse(
    OP,
    'the source',
    'bytes, a Blob, a Response, a ReadableStream, a URL or a path',
    source,
  );
}

async function readFormat(feed: Feed, loading: Loading, needsContainer: boolean): Promise<Shaped> {
  const reader = new ByteReader(feed);
  const { bytes } = feed;
  // For bytes, nothing may wait before they have been copied.
  const format = identify(
    bytes?.subarray(0, BYTES_LOOKED_AT) ?? (await reader.peek(BYTES_LOOKED_AT)),
  );
  if (format === 'zip') {
    const files = await listZip(bytes ? new ByteReader(withEndCopied(bytes)) : reader);
    const root = findTdzRoot(files);
    return root === undefined ? readNpz(files, loading) : readTdz(files, root, loading);
  }
  const read = (parser: Parser): Promise<Shaped> =>
    bytes ? copyWith(parser, bytes, loading) : readWith(parser, reader, loading);
  if (format === 'safetensors') return read(parseSafetensors(feed.size, loading));
  if (needsContainer)
    fault('ARGUMENT', 'an npy file holds one tensor, so it takes no keys or batchSize');
  const array = await read(parseNpy(feed.size, loading));
  // The array itself is freed when the load ends.
  return array.index('...');
}

async function readFile(feed: Feed, loading: Loading, needsContainer: boolean): Promise<Shaped> {
  try {
    return await readFormat(feed, loading, needsContainer);
  } catch (error) {
    const isFileAtFault =
      error instanceof TensorDictError && ['FORMAT', 'LIMIT'].includes(error.code);
    if (isFileAtFault) await refuseIfConsolidated(feed);
    throw error;
  } finally {
    await feed.close?.();
  }
}

async function readPath(path: string, loading: Loading, needsContainer: boolean): Promise<Shaped> {
  // A folder is missing for a moment while it is being replaced.
  const mayBeFolder = (await unlessMissing(fs().stat(path)))?.isDirectory() !== false;
  const container = mayBeFolder ? await loadFolder(await followLinks(path), loading) : undefined;
  return container ?? readFile(await fileFeed(path), loading, needsContainer);
}

async function readSource(
  source: unknown,
  loading: Loading,
  needsContainer: boolean,
): Promise<Shaped> {
  const path = asPath(OP, source);
  if (path !== undefined) return readPath(path, loading, needsContainer);
  const isAddress = typeof source === 'string' || isUrl(source);
  return readFile(openFeed(isAddress ? await fetch(source) : source), loading, needsContainer);
}

function withBatchSize(container: Container, batchSize: Ints): Container {
  try {
    container.batchSize = batchSize;
    return container;
  } catch (error) {
    container.dispose();
    throw error;
  }
}

/**
 * Loads a safetensors, npy, npz or tdz file, or in Node a folder that Python's tensordict saved. It
 * tells the format from the content. An npy file gives a tensor and the others give a container,
 * which is yours to free. In TypeScript, write `load<Tensor>(source)` for npy.
 *
 * A damaged file rejects with `FORMAT`, and a failed load leaves nothing in memory. A path that
 * is being saved to gives one whole version, the old or the new. Loading from a
 * path needs Node 20.16.
 *
 * Bytes are loaded as they were at the call, so you may use their array again at once. Only an npz or
 * tdz of over 1 MiB is read later, and rejects if its bytes have changed by then.
 *
 * @example
 * import { TensorDict } from 'tensordict-wasm';
 * import { load, toBytes } from 'tensordict-wasm/io';
 *
 * const file = new Blob([await toBytes(new TensorDict({ images: [[1], [2]], labels: [0, 1] }))]);
 * const td = await load(file, { keys: ['labels'] });
 * console.log(td.toList()); // { labels: [0, 1] }
 */
export async function load<Result extends Shaped = TensorDict>(
  source: LoadSource,
  options?: LoadOptions,
): Promise<Result> {
  let loading: Loading | undefined;
  try {
    const given = readOptions(OP, options, ['batchSize', 'keys']);
    const batchSize = readBatchSize(given.batchSize);
    loading = new Loading(readKeys(given.keys));
    const result = await readSource(source, loading, Boolean(batchSize ?? loading.keys));
    return (batchSize ? withBatchSize(result as Container, batchSize) : result) as Result;
  } catch (error) {
    throw inCall(OP, error);
  } finally {
    loading?.end();
    await giveCollectorItsTurn();
  }
}
