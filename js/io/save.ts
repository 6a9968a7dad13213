// `save` and `toBytes`: from a tensor or a container, through a format, to any target.
import { readOptions } from '../base/arguments.js';
import { refuse } from '../base/errors.js';
import { LazyStackedTensorDict, openScope, Tensor, TensorDict } from '../index.js';
import type { Container } from '../index.js';
import { asPath, hasMethod } from './arguments.js';
import { totalBytes } from './dtypes.js';
import { fault, inCall, quote } from './errors.js';
import { checkDataBytes } from './limits.js';
import { replaceFile } from './node/files.js';
import { paths } from './node/system.js';
import { replaceFolder } from './node/write-folder.js';
import { npyOfTensor } from './npy.js';
import { encodeNpz } from './npz.js';
import { fileOf, type Encoded } from './pieces.js';
import { encodeSafetensors } from './safetensors.js';
import { capture, leavesOf, type ContainerTree } from './tree.js';
import type { FileFormat, Format, SaveOptions, SaveTarget } from './types.js';

const FILE_FORMATS: readonly FileFormat[] = ['safetensors', 'npy', 'npz'];
const FORMATS: readonly Format[] = [...FILE_FORMATS, 'tensordict'];

/** What is being saved, as it was at the call. */
type Captured = Tensor | ContainerTree<Tensor>;

function captureInput(op: string, input: unknown): Captured {
  if (input instanceof Tensor) return input.index('...') as Tensor;
  if (input instanceof TensorDict || input instanceof LazyStackedTensorDict) return capture(input);
  return refuse(op, 'the input', 'a tensor or a container', input);
}

/** Captures `input` before it returns, and holds the views until `write` has settled. */
async function withCaptured<T>(
  op: string,
  input: unknown,
  write: (captured: Captured) => Promise<T>,
): Promise<T> {
  const views = openScope();
  try {
    let captured!: Captured;
    const tensors = views.run(() => {
      captured = captureInput(op, input);
      return captured instanceof Tensor ? [captured] : leavesOf(captured);
    });
    checkDataBytes(totalBytes(tensors));
    // The caller may be inside a scope, which would free the views that writing makes.
    await Promise.resolve();
    return await write(captured);
  } finally {
    views.dispose();
  }
}

function formatOfPath(path: string): Format {
  const extension = paths().extname(path).toLowerCase();
  if (extension === '') return 'tensordict';
  const advice = 'end the path in .safetensors, .npy or .npz, or give { format }';
  return (
    FILE_FORMATS.find((format) => extension === `.${format}`) ??
    fault('ARGUMENT', `the extension ${quote(extension)} names no format; ${advice}`)
  );
}

function readFormat(op: string, options: unknown): Format | undefined {
  const { format } = readOptions(op, options, ['format']);
  if (format === undefined) return undefined;
  return (
    FORMATS.find((each) => each === format) ??
    refuse(op, 'format', `one of ${FORMATS.join(', ')}`, format)
  );
}

function asTree(captured: Captured, format: Format): ContainerTree<Tensor> {
  if (!(captured instanceof Tensor)) return captured;
  return fault(
    'ARGUMENT',
    `the format ${format} holds a container; put the tensor in one, or use npy`,
  );
}

function encode(
  captured: Captured,
  format: Format = captured instanceof Tensor ? 'npy' : 'safetensors',
): Encoded {
  if (format === 'tensordict')
    fault('ARGUMENT', 'the format tensordict is a folder, so it needs a path');
  if (format === 'safetensors') return encodeSafetensors(asTree(captured, format));
  if (format === 'npz') return encodeNpz(asTree(captured, format));
  if (!(captured instanceof Tensor)) {
    fault('ARGUMENT', 'the format npy holds one tensor; for a container, use npz or safetensors');
  }
  const { size, pieces } = npyOfTensor(captured);
  return fileOf(size, pieces);
}

function saveToPath(input: unknown, path: string, options: unknown): Promise<void> {
  const format = readFormat('save', options) ?? formatOfPath(path);
  return withCaptured('save', input, (captured) =>
    format === 'tensordict'
      ? replaceFolder(path, asTree(captured, format))
      : replaceFile(path, encode(captured, format)),
  );
}

async function saveToStream(
  input: unknown,
  stream: WritableStream,
  options: unknown,
): Promise<void> {
  if (stream.locked) fault('ARGUMENT', 'the stream is locked: something else is writing to it');
  const writer = stream.getWriter();
  try {
    const format = readFormat('save', options);
    await withCaptured('save', input, (captured) =>
      encode(captured, format).writeTo((bytes) => writer.write(bytes)),
    );
    await writer.close();
  } catch (error) {
    // A browser's file keeps its old content when its stream is aborted, but not when it is closed.
    await writer.abort(error).catch(() => undefined);
    throw error;
  } finally {
    writer.releaseLock();
  }
}

/**
 * Saves a tensor or a container to a path or a stream. What the format cannot hold rejects, with an
 * error that names the key. No format keeps a class or a lock.
 *
 * The input is saved as it was at the call, so you may pad it, append to it or dispose it
 * meanwhile. But a write into its storage, such as `fill_`, may reach the file. A path keeps its
 * old file until the new one is whole. A stream is closed at the end, or aborted after a failure.
 *
 * @example
 * import { TensorDict } from 'tensordict-wasm';
 * import { load, save } from 'tensordict-wasm/io';
 *
 * await save(new TensorDict({ reward: [1, 0] }, { batchSize: [2] }), 'steps.safetensors');
 * console.log((await load('steps.safetensors')).batchSize); // [2]
 */
export async function save(
  input: Tensor | Container,
  target: SaveTarget,
  options?: SaveOptions,
): Promise<void> {
  try {
    const path = asPath('save', target);
    if (path !== undefined) await saveToPath(input, path, options);
    else if (hasMethod(target, 'getWriter'))
      await saveToStream(input, target as WritableStream, options);
    else refuse('save', 'the target', 'a WritableStream, or in Node a path', target);
  } catch (error) {
    throw inCall('save', error);
  }
}

/** Writes the file to nowhere. That takes time, where keeping its pieces would take a second copy. */
async function measure(file: Encoded): Promise<number> {
  let size = 0;
  await file.writeTo(({ length }) => {
    size += length;
  });
  return size;
}

/**
 * Gives the file that {@link save} would write, as a `Uint8Array` on an ArrayBuffer of its own.
 *
 * @example
 * import { tensor } from 'tensordict-wasm';
 * import { load, toBytes } from 'tensordict-wasm/io';
 *
 * const bytes = await toBytes(tensor([1, 2]), { format: 'npy' });
 * console.log((await load(bytes)).toList()); // [1, 2]
 */
export async function toBytes(
  input: Tensor | Container,
  options?: SaveOptions<FileFormat>,
): Promise<ReturnType<Uint8Array['slice']>> {
  try {
    const format = readFormat('toBytes', options);
    return await withCaptured('toBytes', input, async (captured) => {
      const file = encode(captured, format);
      const bytes = new Uint8Array(file.size ?? (await measure(file)));
      let end = 0;
      await file.writeTo((piece) => {
        bytes.set(piece, end);
        end += piece.length;
      });
      return bytes;
    });
  } catch (error) {
    throw inCall('toBytes', error);
  }
}
