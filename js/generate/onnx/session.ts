// One run of a decoder: from a cache and new tokens to a longer cache and the next token's logits.
import type { Feeds, TensorClass } from '../../adapters/onnx-feeds.js';
import { download } from '../../adapters/onnx-outputs.js';
import { showShape } from '../../adapters/onnx-session.js';
import { turnsOf, type InTurn } from '../../adapters/onnx-turns.js';
import type { OnnxRuntime, OnnxSession, OnnxTensor } from '../../adapters/onnx-types.js';
import { fail } from '../../base/errors.js';
import { arange, scope, tensor, zeros } from '../../index.js';
import type { DType, Tensor, TensorRecord, TypedArray } from '../../index.js';
import type { Selection, Step } from '../model.js';
import { joinRows, release, type OnnxCache, type Padding } from './cache.js';
import type { InputName, Signature } from './signature.js';

const op = 'generate';

/** How to make each input beside the cache, for rows that have read `lengths` tokens before `ids`. */
function inputMakers(
  ids: number[][],
  lengths: readonly number[],
  side: Padding,
): Record<InputName, () => Tensor> {
  const count = ids[0].length;
  const longest = Math.max(...lengths);
  const alreadyRead = () => tensor(lengths, { dtype: 'int64' }).unsqueeze(1);
  return {
    input_ids: () => tensor(ids, { dtype: 'int64' }),
    attention_mask() {
      const paddedOnRight = arange(longest + count).lt(alreadyRead().add(count));
      return side === 'right' ? paddedOnRight : paddedOnRight.flip(1);
    },
    position_ids: () => alreadyRead().add(arange(count)),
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

export class DecoderSession {
  private readonly Class: TensorClass;
  private readonly inTurn: InTurn;
  /** The names of the outputs to fetch, as the arguments of `run` that follow the feeds. */
  private readonly fetches: string[][];

  constructor(
    ort: OnnxRuntime<unknown>,
    private readonly session: OnnxSession,
    readonly signature: Signature,
    /** No run starts once it has aborted. */
    private readonly signal: AbortSignal,
  ) {
    this.Class = ort.Tensor as TensorClass;
    this.inTurn = turnsOf(ort);
    const needed = ['logits', ...signature.parts.map(({ output }) => output)];
    this.fetches = needed.length === session.outputNames.length ? [] : [needed];
  }

  get isShutDown(): boolean {
    return this.signal.aborted;
  }

  /**
   * Feeds each row of `past` its `ids`, or with no `past` starts one row. This uses `past` up, also
   * when it fails, since a runtime may transfer its inputs to a worker.
   */
  async run(
    past: OnnxCache | undefined,
    ids: number[][],
    side: Padding = 'none',
  ): Promise<Step<OnnxCache>> {
    let outputs: Readonly<Record<string, OnnxTensor>> = {};
    try {
      this.signal.throwIfAborted();
      const feeds = this.feedsFor(past, ids, side);
      const start = () => this.session.run(feeds as never, ...(this.fetches as []));
      outputs = await this.inTurn(start, this.signal);
      await download([outputs.logits]);
      const lengths = (past?.lengths ?? [0]).map((length) => length + ids[0].length);
      return {
        cache: this.cacheIn(outputs, lengths),
        logits: lastLogits(outputs.logits, ids.length),
      };
    } catch (error) {
      release(Object.values(outputs));
      throw error;
    } finally {
      release(past?.tensors ?? []);
    }
  }

  /** Uses up the caches that it selects from. */
  join(selections: Selection<OnnxCache>[], side: Padding): Promise<OnnxCache> {
    return joinRows(this.Class, selections, side);
  }

  private feedsFor(past: OnnxCache | undefined, ids: number[][], side: Padding): Feeds {
    const feeds: Feeds = {};
    const toOnnx = (source: Tensor): OnnxTensor => {
      const { dtype, data, shape } = source.toObject();
      return new this.Class(dtype, data, shape);
    };
    const make = inputMakers(ids, past?.lengths ?? [0], side);
    scope(() => {
      for (const [name, dtype] of this.signature.inputs) {
        feeds[name] = toOnnx(make[name]().to(dtype));
      }
      for (const [at, { input, heads, headSize, dtype }] of this.signature.parts.entries()) {
        feeds[input] = past?.tensors[at] ?? toOnnx(zeros([1, heads, 0, headSize], { dtype }));
      }
    });
    return feeds;
  }

  /** A cache that is laid out in another way would be padded wrongly, so its shape is checked. */
  private cacheIn(outputs: Readonly<Record<string, OnnxTensor>>, lengths: number[]): OnnxCache {
    const longest = Math.max(...lengths);
    const tensors = this.signature.parts.map(({ output, heads, headSize }) => {
      const expected = [lengths.length, heads, longest, headSize];
      const { dims } = outputs[output];
      if (dims.length === 4 && dims.every((size, d) => size === expected[d]))
        return outputs[output];
      const shapes = `${showShape(expected)}, got ${showShape(dims)}`;
      return fail(op, 'SHAPE', `expected the output '${output}' to have the shape ${shapes}`);
    });
    return { tensors, lengths };
  }
}
