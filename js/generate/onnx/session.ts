// One run of a decoder: from a cache and new tokens to a longer cache and the next token's logits.
import type { Feeds } from '../../adapters/onnx-feeds.js';
import { download } from '../../adapters/onnx-outputs.js';
import { showShape } from '../../adapters/onnx-session.js';
import type { OnnxSession, OnnxTensor } from '../../adapters/onnx-types.js';
import { fail } from '../../base/errors.js';
import { arange, scope, tensor, zeros } from '../../index.js';
import type { DType, PaddingSide, Tensor, TensorRecord, TypedArray } from '../../index.js';
import type { Step } from '../model.js';
import { releaseTensors, tensorsOf, toOnnx, type OnnxCache } from './cache.js';
import type { Outputs, Runtime } from './runtime.js';
import type { CachePart, InputName, Signature } from './signature.js';

const op = 'generate';

/** A row that has read nothing. */
export const EMPTY: OnnxCache = { tensors: [], lengths: [0] };

export interface RunOptions {
  /** The side on which the cache's shorter rows are padded. */
  side?: PaddingSide;
  /** The positions of the new tokens, where they are not to follow those of the cache. */
  positions?: number[][];
}

/** How to make each input beside the cache, for rows that have read `lengths` tokens before `ids`. */
function inputMakers(
  ids: number[][],
  lengths: readonly number[],
  { side, positions }: RunOptions,
): Record<InputName, () => Tensor> {
  const count = ids[0].length;
  const longest = Math.max(...lengths);
  const alreadyRead = () => tensor(lengths, { dtype: 'int64' }).unsqueeze(1);
  function mask(): Tensor {
    const paddedOnRight = arange(longest + count).lt(alreadyRead().add(count));
    return side === 'right' ? paddedOnRight : paddedOnRight.flip(1);
  }
  return {
    input_ids: () => tensor(ids, { dtype: 'int64' }),
    attention_mask: mask,
    decoder_attention_mask: mask,
    position_ids: () =>
      positions ? tensor(positions, { dtype: 'int64' }) : alreadyRead().add(arange(count)),
    cache_position: () => arange(count).add(longest),
    use_cache_branch: () => tensor([longest > 0]),
    num_logits_to_keep: () => tensor(1n),
  };
}

/** Views of the last position of each row, so that the other positions are never copied. */
function lastLogits({ data, dims, type }: OnnxTensor, rows: number): TensorRecord[] {
  if (dims[0] !== rows || (dims.length !== 2 && dims.length !== 3)) {
    const expected = `[${rows}, positions, vocabulary]`;
    fail(op, 'SHAPE', `expected the output 'logits' to be ${expected}, got ${showShape(dims)}`);
  }
  const all = data as TypedArray;
  const size = dims[dims.length - 1];
  return Array.from({ length: rows }, (_, row) => {
    const end = ((row + 1) * all.length) / rows;
    return { data: all.subarray(end - size, end), shape: [size], dtype: type as DType };
  });
}

/** A cache that is laid out in another way would be padded wrongly, so its shape is checked. */
function partsIn(outputs: Outputs, parts: CachePart[], lengths: readonly number[]): OnnxTensor[] {
  const longest = Math.max(...lengths);
  return parts.map(({ output, heads, headSize }) => {
    const expected = [lengths.length, heads, longest, headSize];
    const { dims } = outputs[output];
    if (dims.length === 4 && dims.every((size, d) => size === expected[d])) return outputs[output];
    const shapes = `${showShape(expected)}, got ${showShape(dims)}`;
    return fail(op, 'SHAPE', `expected the output '${output}' to have the shape ${shapes}`);
  });
}

export class DecoderSession {
  /** Undefined until a run has shown it, if the session does not. */
  vocabularySize: number | undefined;

  constructor(
    readonly runtime: Runtime,
    private readonly session: OnnxSession,
    readonly signature: Signature,
  ) {
    this.vocabularySize = signature.vocabularySize;
  }

  /**
   * Feeds each row of `past` its `ids`. This uses `past` up, also when it fails, since a runtime
   * may transfer its inputs to a worker. An encoder's work moves on to the new cache.
   */
  async run(past: OnnxCache, ids: number[][], options: RunOptions = {}): Promise<Step<OnnxCache>> {
    const { parts, crossParts } = this.signature;
    // After its first run, a merged export gives empty tensors in place of the cross cache.
    const newCrossParts = past.tensors.length === 0 ? crossParts : [];
    const wanted = ['logits', ...[...parts, ...newCrossParts].map(({ output }) => output)];
    let outputs: Outputs = {};
    try {
      outputs = await this.runtime.run(this.session, this.feedsFor(past, ids, options), wanted);
      await download([outputs.logits]);
      const logits = lastLogits(outputs.logits, ids.length);
      this.vocabularySize ??= logits[0].shape[0];
      const lengths = past.lengths.map((length) => length + ids[0].length);
      const encoded = past.encoded && {
        tensors: [
          ...past.encoded.tensors,
          ...partsIn(outputs, newCrossParts, past.encoded.lengths),
        ],
        lengths: past.encoded.lengths,
      };
      return { cache: { tensors: partsIn(outputs, parts, lengths), lengths, encoded }, logits };
    } catch (error) {
      releaseTensors([...Object.values(outputs), ...tensorsOf(past.encoded)]);
      throw error;
    } finally {
      releaseTensors(past.tensors);
    }
  }

  private feedsFor(past: OnnxCache, ids: number[][], options: RunOptions): Feeds {
    const { runtime, signature } = this;
    const feeds: Feeds = {};
    for (const [at, each] of past.tensors.entries()) feeds[signature.parts[at].input] = each;
    for (const [at, each] of tensorsOf(past.encoded).entries()) {
      feeds[signature.encoded[at]] = runtime.lend(each);
    }
    const make = inputMakers(ids, past.lengths, options);
    scope(() => {
      for (const [name, dtype] of signature.inputs) {
        feeds[name] = toOnnx(runtime.Class, make[name]().to(dtype));
      }
      for (const part of [...signature.parts, ...signature.crossParts]) {
        const { input, heads, firstLength, headSize, dtype } = part;
        feeds[input] ??= toOnnx(runtime.Class, zeros([1, heads, firstLength, headSize], { dtype }));
      }
    });
    return feeds;
  }
}
