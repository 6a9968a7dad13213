// The keys and values that a model keeps of the tokens that it has read, and how rows join and leave.
//
// A cache stays in the runtime's own tensors, so one step's outputs are the next step's inputs. It
// enters the arena only when its rows change, and then one tensor at a time.
import type { TensorClass } from '../../adapters/onnx-feeds.js';
import { download } from '../../adapters/onnx-outputs.js';
import type { OnnxTensor } from '../../adapters/onnx-types.js';
import { isOnDevice } from '../../adapters/shared.js';
import { cat, scope, tensor } from '../../index.js';
import type { PaddingSide, Source, Tensor } from '../../index.js';
import type { Cache, Selection } from '../model.js';

/** The side on which a model takes padding, or 'none' if its rows cannot share a run. */
export type Padding = PaddingSide | 'none';

export interface OnnxCache extends Cache {
  /** Each is `[rows, heads, length, headSize]`, and as long as the longest row. */
  readonly tensors: readonly OnnxTensor[];
}

/** Frees what is on the GPU. The garbage collector takes the rest. */
export function release(tensors: readonly OnnxTensor[]): void {
  for (const each of tensors.filter(isOnDevice)) (each as unknown as { dispose(): void }).dispose();
}

/** The selected rows of one tensor of a cache, padded or cropped to `length`. */
function fitRows(
  { cache, rows }: Selection<OnnxCache>,
  at: number,
  length: number,
  side: Padding,
): Tensor {
  const part: Tensor = tensor(cache.tensors[at] as Source);
  if (rows.length < cache.lengths.length) part.indexSelect(0, rows, { inplace: true });
  // This is negative once the longest row has left, which crops the columns that only it used.
  const extra = length - part.shape[2];
  const widths = side === 'right' ? [0, extra] : [extra, 0];
  return extra === 0 ? part : part.pad([0, 0, 0, 0, ...widths], { inplace: true });
}

/** One cache of all the selected rows, in order. If they are one whole cache, it is not copied. */
export async function joinRows(
  Class: TensorClass,
  selections: Selection<OnnxCache>[],
  side: Padding,
): Promise<OnnxCache> {
  const [first] = selections;
  const isWhole = first.rows.length === first.cache.lengths.length;
  if (selections.length === 1 && isWhole) return first.cache;

  await download(selections.flatMap(({ cache }) => cache.tensors));
  const lengths = selections.flatMap(({ cache, rows }) => rows.map((row) => cache.lengths[row]));
  const longest = Math.max(...lengths);
  const tensors = first.cache.tensors.map((_, at) => {
    const { dtype, data, shape } = scope(() => {
      const pieces = selections.map((each) => fitRows(each, at, longest, side));
      return (pieces.length === 1 ? pieces[0] : cat(pieces, 0)).toObject();
    });
    return new Class(dtype, data, shape);
  });
  return { tensors, lengths };
}
