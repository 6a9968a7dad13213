// The ops that are functions: padding, resizing, and joining a list.
import { Filter } from '../../bindings/generated/abi.js';
import * as calls from '../../bindings/generated/calls.js';
import { deliver, invokeOnItems, perform, readOut } from '../core/call.js';
import type { Handle } from '../nodes/handles.js';
import { padObject, readFill } from '../core/pad.js';
import type { DType, Scalar } from '../base/dtypes.js';
import {
  readChoice,
  readFlag,
  readInt,
  readIntOrInts,
  readOptions,
  splitOptions,
} from '../base/arguments.js';
import { readItems, type Draft } from '../input/entries.js';
import type { Source } from '../input/source.js';
import type { Container } from './container.js';
import type { Entries, EntrySource, Shaped } from './shaped.js';
import type { Tensor } from './tensor.js';
import type { TensorDict } from './tensordict.js';
import type { ENTRY_TYPES, EntriesOf, EntryOf, WithMasks } from './typed-dict.js';
import type { FillValue, Ints, StrictPadOptions } from './types.js';

/**
 * Pads a tensor or a container. It is {@link Shaped.pad} as a function, so the `(before, after)`
 * pairs start with the first dimension.
 *
 * @example
 * console.log(pad(tensor([[1, 2]]), [0, 1], { value: 9 }).toList()); // [[1, 2], [9, 9]]
 */
export function pad<T extends Shaped>(input: T, padSize: Ints, options?: StrictPadOptions): T {
  return padObject('pad', input, padSize, options, false);
}

const MODES = ['nearest', 'nearest-exact', 'bilinear', 'bicubic'] as const;

/** The options of `F.interpolate`, which mean what they do in torch. */
export interface InterpolateOptions {
  /** The new `[height, width]`, or one number for both. */
  size: number | Ints;
  /** How the new elements are worked out from the old ones. The default is `'nearest'`. */
  mode?: 'nearest' | 'nearest-exact' | 'bilinear' | 'bicubic';
  /**
   * With `true`, shrinking blends all the elements that a new one covers. It is only for
   * `'bilinear'` and `'bicubic'`. The default is `false`.
   */
  antialias?: boolean;
  /**
   * With `true`, the centres of the corner elements line up, not their outer edges. It is only for
   * `'bilinear'` and `'bicubic'`. The default is `false`.
   */
  alignCorners?: boolean;
}

/**
 * Functions that have the names and the arguments of those in `torch.nn.functional`.
 *
 * @example
 * console.log(F.pad(tensor([1, 2]), [1, 0]).toList()); // [0, 1, 2]
 */
export const F = {
  /**
   * Pads as {@link Shaped.pad} does, but in torch's order, where the `(before, after)` pairs start
   * with the last dimension.
   *
   * @example
   * console.log(F.pad(tensor([[1, 2]]), [0, 1], { value: 9 }).toList()); // [[1, 2, 9]]
   */
  pad<T extends Shaped>(input: T, pads: Ints, options?: StrictPadOptions): T {
    return padObject('F.pad', input, pads, options, true);
  },

  /**
   * Resizes the last two dimensions of a tensor of shape `[batch, channels, height, width]`.
   * Use it to bring a model's mask or depth map to the size of the picture. The nearest modes take
   * every dtype, and the others only floats.
   *
   * @example
   * const depth = tensor([0, 4], { shape: [1, 1, 1, 2] });
   * const larger = F.interpolate(depth, { size: [1, 4], mode: 'bilinear' });
   * console.log(larger.flatten().toList()); // [0, 1, 3, 4]
   */
  interpolate<D extends DType>(input: Tensor<D>, options: InterpolateOptions): Tensor<D> {
    const op = 'F.interpolate';
    const given = readOptions(op, options, ['size', 'mode', 'antialias', 'alignCorners']);
    const size = readIntOrInts(op, 'size', given.size);
    const filter = Filter[MODES[readChoice(op, 'mode', given.mode, MODES)]];
    const antialias = readFlag(op, 'antialias', given.antialias);
    const corners = readFlag(op, 'alignCorners', given.alignCorners);
    return perform(op, input, (node) => calls.interpolate(node, size, filter, antialias, corners));
  },
};

/** The option of a function that can write its result into an existing object. */
export interface OutOption<T> {
  /**
   * An object with the result's keys, shapes and dtypes, to write into and return. It is written
   * from a finished result, so it saves no memory during the call.
   */
  out?: T;
}

/**
 * The arguments `(dim, options)` of `stack` and `cat`. Either may be left out, and `dim` is 0 by
 * default.
 */
export type JoinArguments<T> =
  [options?: OutOption<T>] | [dim: number | undefined, options?: OutOption<T>];

function join<T>(op: 'stack' | 'cat', list: unknown, rest: unknown[]): T {
  const [[givenDim], options] = splitOptions(op, rest, 1);
  const out = readOut(op, readOptions(op, options, ['out']).out);
  const dim = readInt(op, 'dim', givenDim, 0);
  const call = op === 'stack' ? calls.stack : calls.cat;
  return deliver(
    op,
    invokeOnItems(op, readItems(op, list), (items) => call(items, dim)),
    out,
  );
}

/**
 * Joins tensors or containers of one shape along a new dimension, into a copy. That dimension is
 * the first by default. An empty `[]` in an item takes its rank and dtype from the other items.
 *
 * @example
 * console.log(stack([tensor([1, 2]), tensor([3, 4])]).toList()); // [[1, 2], [3, 4]]
 * console.log(stack([tensor([1, 2]), tensor([3, 4])], 1).toList()); // [[1, 3], [2, 4]]
 */
export function stack<T extends Shaped>(list: readonly T[], ...rest: JoinArguments<T>): T;
/** It also stacks sources, such as TypedArrays, and plain objects of sources. */
export function stack<S extends EntrySource>(
  list: readonly S[],
  ...rest: JoinArguments<Shaped>
): EntryOf<S>;
export function stack(list: unknown, ...rest: unknown[]): Shaped {
  return join('stack', list, rest);
}

/**
 * Joins tensors or containers end to end along a dimension that they have, into a copy. That
 * dimension is the first by default. An empty `[]` in an item takes its rank and dtype from the
 * other items. If an item is a lazy stack whose members differ in shape, the result is a lazy
 * stack.
 *
 * @example
 * console.log(cat([tensor([1, 2]), tensor([3])]).toList()); // [1, 2, 3]
 */
export function cat<T extends Shaped>(list: readonly T[], ...rest: JoinArguments<T>): T;
/** It also joins sources, such as TypedArrays, end to end. */
export function cat<S extends EntrySource>(
  list: readonly S[],
  ...rest: JoinArguments<Shaped>
): EntryOf<S>;
export function cat(list: unknown, ...rest: unknown[]): Shaped {
  return join('cat', list, rest);
}

/**
 * The end of a sequence that gets the padding. `'right'` is after the elements, and `'left'` is
 * before them.
 */
export type PaddingSide = 'right' | 'left';

/** The options of {@link padSequence}. */
export interface PadSequenceOptions<T> extends OutOption<T> {
  /**
   * The dimension of the items' tensors in which their sizes differ. The default is 0. A negative
   * one counts back from each tensor's last dimension. A tensor that lacks the dimension is only
   * stacked.
   */
  padDim?: number;
  /** What to pad with, as one value or as values by key. The default is 0. */
  paddingValue?: FillValue;
  /** Which end gets the padding. The default is `'right'`. */
  paddingSide?: PaddingSide;
  /**
   * With `true`, the result gets a bool mask for each tensor under the key `masks`, and with a
   * string under that key. A mask is true where there is no padding. Its shape is the result's
   * batch size, followed by the padded length if `padDim` is not a batch dimension. The default is
   * `false`.
   */
  returnMask?: boolean | string;
}

interface Sequence {
  padDim: number;
  batchFirst: boolean;
  maskKey: string | null;
  out?: Handle;
}

function padItems<T>(
  op: string,
  items: Draft,
  given: { paddingValue?: unknown; paddingSide?: unknown },
  sequence: Sequence,
): T {
  const fill = readFill(op, 'paddingValue', given.paddingValue);
  const padsLeft = readChoice(op, 'paddingSide', given.paddingSide, ['right', 'left']) === 1;
  const value = typeof fill === 'object' ? 0 : fill;
  const { padDim, batchFirst, maskKey, out } = sequence;
  const result = invokeOnItems(
    op,
    items,
    (list, [byKey]) => calls.padSequence(list, padDim, batchFirst, padsLeft, value, byKey, maskKey),
    [typeof fill === 'object' ? fill : undefined],
  );
  return deliver(op, result, out);
}

/**
 * When it pads and stacks dicts from {@link tensorDict}, TypeScript knows the keys of the result
 * and of its masks.
 */
export function padSequence<
  Dict extends Container & { readonly [ENTRY_TYPES]: unknown },
  const ReturnMask extends true | string,
>(
  dicts: readonly Dict[],
  options: PadSequenceOptions<Container> & { returnMask: ReturnMask },
): unknown extends EntriesOf<Dict> ? TensorDict : WithMasks<EntriesOf<Dict>, ReturnMask>;
/**
 * Stacks dicts or plain objects of different lengths, and pads each key to its own longest. It
 * throws for an empty list, and for items whose keys, dtypes or other dimensions differ. An empty
 * `[]` takes its rank and dtype from the other items.
 *
 * A string becomes one value for each row. For a model's inputs, {@link collate} does more, such as
 * truncating.
 *
 * @example
 * const batch = padSequence([{ ids: [1, 2, 3] }, { ids: [4] }], { returnMask: true });
 * console.log(batch.get('ids').toList()); // [[1, 2, 3], [4, 0, 0]]
 * console.log(batch.get(['masks', 'ids']).toList()); // [[true, true, true], [true, false, false]]
 */
export function padSequence<T extends Container = TensorDict>(
  dicts: readonly (T | Entries)[],
  options?: PadSequenceOptions<T>,
): T;
export function padSequence(
  dicts: readonly (Container | Entries)[],
  options?: PadSequenceOptions<Container>,
): Container {
  const op = 'padSequence';
  const given = readOptions(op, options, [
    'padDim',
    'paddingValue',
    'paddingSide',
    'returnMask',
    'out',
  ]);
  const { returnMask } = given;
  return padItems(op, readItems(op, dicts, { areDicts: true }), given, {
    padDim: readInt(op, 'padDim', given.padDim, 0),
    batchFirst: true,
    maskKey:
      typeof returnMask === 'string'
        ? returnMask
        : readFlag(op, 'returnMask', returnMask)
          ? 'masks'
          : null,
    out: readOut(op, given.out),
  });
}

/** The options of `rnn.padSequence`. */
export interface RnnPadSequenceOptions {
  /**
   * With `true`, the result's shape is `[batch, length, …]`. The default is `false`, which gives
   * `[length, batch, …]` as in torch.
   */
  batchFirst?: boolean;
  /** What to pad with. The default is 0. */
  paddingValue?: Scalar;
  /** Which end gets the padding. The default is `'right'`. */
  paddingSide?: PaddingSide;
}

/**
 * Functions that have the names and the arguments of those in `torch.nn.utils.rnn`.
 *
 * @example
 * console.log(rnn.padSequence([ones([5, 8]), ones([3, 8])]).shape); // [5, 2, 8]
 */
export const rnn = {
  /**
   * Stacks tensors that differ in their first dimension, and pads each to the longest. It throws
   * for an empty list, and for tensors whose dtypes or other dimensions differ.
   *
   * @example
   * console.log(rnn.padSequence([[1, 2], [3]], { batchFirst: true }).toList()); // [[1, 2], [3, 0]]
   */
  padSequence<D extends DType>(
    tensors: readonly (Tensor<D> | Source)[],
    options?: RnnPadSequenceOptions,
  ): Tensor<D> {
    const op = 'rnn.padSequence';
    const given = readOptions(op, options, ['batchFirst', 'paddingValue', 'paddingSide']);
    const batchFirst = readFlag(op, 'batchFirst', given.batchFirst);
    return padItems(op, readItems(op, tensors), given, {
      padDim: 0,
      batchFirst,
      maskKey: null,
    });
  },
};
