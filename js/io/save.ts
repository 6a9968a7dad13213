// `save` and `toBytes`: from a tensor or a container, through a format, to any target.
import { readOptions } from '../base/arguments.js';
import { refuse } from '../base/errors.js';
import { LazyStackedTensorDict, scope, Tensor, TensorDict } from '../index.js';
import type { Container } from '../index.js';
import { asPath, hasMethod } from './arguments.js';
import { capture } from './capture.js';
import { totalBytes } from './dtypes.js';
import { fault, inCall, quote } from './errors.js';
import { planFolder } from './folder/plan.js';
import { encodeTdz } from './folder/tdz.js';
import { checkDataBytes } from './limits.js';
import { replaceFile } from './node/files.js';
import { replaceFolder } from './node/replace-folder.js';
import { paths } from './node/system.js';
import { npyOfTensor } from './numpy/npy.js';
import { encodeNpz } from './numpy/npz.js';
import { fileOf, type Encoded } from './pieces.js';
import { encodeSafetensors } from './safetensors/write.js';
import { Saving } from './saving.js';
import { leavesOf, type ContainerTree } from './tree.js';
import { giveCollectorItsTurn } from './turns.js';
import type { FileFormat, Format, SaveOptions, SaveTarget } from './types.js';

const FILE_FORMATS: readonly FileFormat[] = ['safetensors', 'npy', 'npz', 'tdz'];
const FORMATS: readonly Format[] = [...FILE_FORMATS, 'tensordict'];

type Captured = Tensor | ContainerTree<Tensor>;

function captureInput(op: string, input: unknown): Captured {
  if (input instanceof Tensor) return input as Tensor;
  if (input instanceof TensorDict || input instanceof LazyStackedTensorDict) return capture(input);
  return refuse(op, 'the input', 'a tensor or a container', input);
}

/** `plan` runs before this returns, and must hold all that `write` will need of the input. */
async function planAndWrite<Plan, Result>(
  op: string,
  input: unknown,
  plan: (captured: Captured, saving: Saving) => Plan,
  write: (planned: Plan) => Promise<Result>,
): Promise<Result> {
  const saving = new Saving();
  try {
    let planned!: Plan;
    scope(() => {
      const captured = captureInput(op, input);
      checkDataBytes(totalBytes(captured instanceof Tensor ? [captured] : leavesOf(captured)));
      planned = plan(captured, saving);
    });
    return await write(planned);
  } finally {
    saving.end();
    await giveCollectorItsTurn();
  }
}

function formatOfPath(path: string): Format {
  const extension = paths().extname(path).toLowerCase();
  if (extension === '') return 'tensordict';
  const advice = 'end the path in .safetensors, .npy, .npz or .tdz, or give { format }';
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

function encode(captured: Captured, saving: Saving, given: Format | undefined): Encoded {
  const format = given ?? (captured instanceof Tensor ? 'npy' : 'safetensors');
  if (format === 'tensordict') {
    fault('ARGUMENT', 'the format tensordict is a folder, so it needs a path; tdz is one file');
  }
  if (format === 'safetensors') return encodeSafetensors(asTree(captured, format), saving);
  if (format === 'npz') return encodeNpz(asTree(captured, format), saving);
  if (format === 'tdz') return encodeTdz(planFolder(asTree(captured, format), saving));
  if (!(captured instanceof Tensor)) {
    fault('ARGUMENT', 'the format npy holds one tensor; for a container, use npz or safetensors');
  }
  return fileOf(npyOfTensor(captured, saving));
}

function writeFile<Result>(
  op: string,
  input: unknown,
  format: Format | undefined,
  write: (file: Encoded) => Promise<Result>,
): Promise<Result> {
  return planAndWrite(op, input, (captured, saving) => encode(captured, saving, format), write);
}

function saveToPath(input: unknown, path: string, options: unknown): Promise<void> {
  const format = readFormat('save', options) ?? formatOfPath(path);
  if (format !== 'tensordict') {
    return writeFile('save', input, format, (file) => replaceFile(path, file));
  }
  return planAndWrite(
    'save',
    input,
    (captured, saving) => planFolder(asTree(captured, format), saving),
    (items) => replaceFolder(path, items),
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
    await writeFile('save', input, format, (file) => file.writeTo((bytes) => writer.write(bytes)));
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
 * The values are saved as they were at the call, so you may write to the input, pad it, append to
 * it or dispose it meanwhile. Only what you write to or borrow before it is saved is then copied,
 * and that write or `borrow` throws `OUT_OF_MEMORY` if there is no room for the copy.
 *
 * A path keeps its old file until the new one is whole. A folder is replaced only if it is empty, or
 * holds nothing but what its `meta.json` lists. A stream is closed at the end, or aborted after a
 * failure.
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
    return await writeFile('toBytes', input, format, async (file) => {
      const bytes = new Uint8Array(file.maxSize);
      let end = 0;
      await file.writeTo((piece) => {
        bytes.set(piece, end);
        end += piece.length;
      });
      return end < bytes.length ? bytes.slice(0, end) : bytes;
    });
  } catch (error) {
    throw inCall('toBytes', error);
  }
}
