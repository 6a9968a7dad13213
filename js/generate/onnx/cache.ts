// The keys and values that a model keeps of the tokens that it has read, and how they are rearranged.
//
// A cache stays in the runtime's own tensors, so one step's outputs are the next step's inputs. It
// enters the arena only when its rows change, and then one tensor at a time.
import type { TensorClass } from '../../adapters/onnx-feeds.js';
import { download } from '../../adapters/onnx-outputs.js';
import type { OnnxTensor } from '../../adapters/onnx-types.js';
import { isOnDevice } from '../../adapters/shared.js';
import { ARRAY_TYPES } from '../../base/dtypes.js';
import { cat, scope, tensor } from '../../index.js';
import type { DType, PaddingSide, Tensor, TypedArray } from '../../index.js';
import { lengthOf, type Cache, type Row } from '../model.js';

export interface OnnxCache extends Cache {
  /** Each has a row for each length, and is as long as the longest. The rest of a row is padding. */
  readonly tensors: readonly OnnxTensor[];
  /**
   * What the decoder is fed of an encoder's work, in the order of the signature's `encoded`. Its
   * lengths are those of the encoder's output, and it is padded on the right.
   */
  readonly encoded?: OnnxCache;
}

/** Keys and values are `[rows, heads, length, headSize]`. In the others, the length follows the rows. */
const lengthDimOf = (shape: readonly number[]): number => (shape.length === 4 ? 2 : 1);

/** Frees what is on the GPU. The garbage collector takes the rest. */
export function releaseTensors(tensors: readonly OnnxTensor[]): void {
  for (const each of tensors.filter(isOnDevice)) (each as unknown as { dispose(): void }).dispose();
}

export function tensorsOf(cache: OnnxCache | undefined): OnnxTensor[] {
  return cache ? [...cache.tensors, ...tensorsOf(cache.encoded)] : [];
}

export function toOnnx(Class: TensorClass, source: Tensor): OnnxTensor {
  const { dtype, data, shape } = source.toObject();
  return new Class(dtype, data, shape);
}

/** `count` neighbouring rows of one cache, from `at` on. */
interface Rows extends Row<OnnxCache> {
  count: number;
}

/** Most rows keep their neighbours when another joins or leaves, and so can move together. */
function gatherNeighbours(rows: Row<OnnxCache>[]): Rows[] {
  const groups: Rows[] = [];
  for (const { cache, at } of rows) {
    const last = groups.at(-1);
    if (last?.cache === cache && last.at + last.count === at) last.count++;
    else groups.push({ cache, at, count: 1 });
  }
  return groups;
}

/** A copy of some rows of one tensor, padded or cropped to `length`. */
function fitRows({ cache, at, count }: Rows, part: number, length: number, side: PaddingSide) {
  const { type, data, dims } = cache.tensors[part];
  const all = data as TypedArray;
  const size = all.length / dims[0];
  const own = all.subarray(at * size, (at + count) * size);
  const rows: Tensor = tensor({ type, data: own, dims: [count, ...dims.slice(1)] });
  const dim = lengthDimOf(dims);
  const extra = length - dims[dim];
  if (extra === 0) return rows;
  if (extra < 0) return rows.narrow(dim, side === 'left' ? -extra : 0, length);
  const widths = side === 'left' ? [extra, 0] : [0, extra];
  return rows.pad([...Array<number>(2 * dim).fill(0), ...widths], { inplace: true });
}

/** A copy of these rows as one cache, without the columns that none of them uses. */
export async function joinRows(
  Class: TensorClass,
  rows: Row<OnnxCache>[],
  side: PaddingSide,
  length = Math.max(...rows.map(lengthOf)),
): Promise<OnnxCache> {
  const caches = [...new Set(rows.map(({ cache }) => cache))];
  await download(caches.flatMap(tensorsOf));
  const groups = gatherNeighbours(rows);
  const tensors = caches[0].tensors.map((_, part) =>
    scope(() => {
      const pieces = groups.map((group) => fitRows(group, part, length, side));
      return toOnnx(Class, pieces.length === 1 ? pieces[0] : cat(pieces, 0));
    }),
  );
  const joined = { tensors, lengths: rows.map(lengthOf) };
  if (!caches[0].encoded) return joined;
  const encodedRows = rows.map(({ cache, at }) => ({ cache: cache.encoded!, at }));
  return { ...joined, encoded: await joinRows(Class, encodedRows, 'right') };
}

/** Copies of the parts of a row between neighbouring `bounds`. */
export async function splitRow(
  Class: TensorClass,
  row: Row<OnnxCache>,
  side: PaddingSide,
  bounds: number[],
): Promise<OnnxCache[]> {
  await download(tensorsOf(row.cache));
  const lengths = bounds.slice(1).map((end, at) => end - bounds[at]);
  const pieces = row.cache.tensors.map((_, part) =>
    scope(() => {
      const whole = fitRows({ ...row, count: 1 }, part, lengthOf(row), side);
      return lengths.map((length, at) => toOnnx(Class, whole.narrow(2, bounds[at], length)));
    }),
  );
  return lengths.map((length, at) => ({
    tensors: pieces.map((each) => each[at]),
    lengths: [length],
  }));
}

/** One row of parts that `splitRow` made, with the first `length` tokens of each. */
export function concatParts(
  Class: TensorClass,
  parts: { cache: OnnxCache; length: number }[],
): OnnxCache {
  const tensors = parts[0].cache.tensors.map((_, part) =>
    scope(() => {
      const pieces = parts.map(({ cache, length }) =>
        fitRows({ cache, at: 0, count: 1 }, part, length, 'right'),
      );
      return toOnnx(Class, cat(pieces, 2));
    }),
  );
  return { tensors, lengths: [parts.reduce((sum, { length }) => sum + length, 0)] };
}

export function bytesPerToken({ tensors }: OnnxCache): number {
  const bytesOf = ({ type, dims }: OnnxTensor) =>
    dims[1] * dims[3] * ARRAY_TYPES[type as DType].BYTES_PER_ELEMENT;
  return tensors.reduce((sum, each) => sum + bytesOf(each), 0);
}
