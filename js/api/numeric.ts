// The class that has all the math which tensors and containers share. It adds the ops that work
// along a dimension.
import * as calls from '../../bindings/generated/calls.js';
import { readIntOrInts } from '../base/arguments.js';
import { cumsum, normalize, softmax } from '../core/along.js';
import { perform } from '../core/call.js';
import type { Source } from '../input/source.js';
import { limitArguments } from './arity.js';
import type { MathResult } from './pointwise.js';
import { Reductions } from './reductions.js';
import type { Shaped } from './shaped.js';
import type { Ints } from './types.js';

/**
 * The arguments `(dim, options)` of a method that works along one dimension. Either may be left
 * out, and `dim` is the last dimension by default. On a container it is a batch dimension.
 */
export type AlongArguments<Options> =
  [options?: Options] | [dim: number | undefined, options?: Options];

/** The options of `softmax` and `logSoftmax`. */
export interface SoftmaxOptions {
  /**
   * Bools or integers that line up with the leading dimensions. Where the mask is 0, an element
   * does not count, even if it is NaN. By default all elements count.
   */
  mask?: Source | Shaped;
}

/** The options of `normalize`. */
export interface NormalizeOptions {
  /**
   * Which norm to divide by. The default, 2, is the Euclidean length. It may be any number,
   * including 0 and the infinities.
   */
  p?: number;
  /** The least value to divide by, so that a line of zeros stays zero. The default is 1e-12. */
  eps?: number;
}

/** The options of `sort` and `argsort`. */
export interface SortOptions {
  /** With `true`, the greatest element comes first. The default is `false`. */
  descending?: boolean;
}

/** The options of `topk`. */
export interface TopkOptions {
  /** The dimension to pick along. The default is the last. */
  dim?: number;
  /** With `false`, it gives the least elements, from the least up. The default is `true`. */
  largest?: boolean;
  /**
   * A bool or an integer for each index along `dim`, where 0 leaves that index out. The result then
   * has `k` places, or as many as are left. Any other shape throws `SHAPE`.
   */
  mask?: Source | Shaped;
}

/**
 * The math that works along one dimension, on tensors and containers. Each method gives a new
 * result.
 *
 * On a container, it works on every tensor, `dim` counts batch dimensions, and the default is the
 * last of those. To work along the features of one entry, call the method on that entry.
 * Non-tensors follow their rows in `flip`, and pass through the other methods unchanged.
 *
 * Along its stack dimension, a lazy stack is flipped member by member. The other methods work on a
 * copy there, and throw `SHAPE` if the members' keys or shapes differ.
 *
 * @example
 * const steps = new TensorDict({ reward: [1, 2, 4] }, { batchSize: [3] });
 * console.log(steps.flip(0).cumsum(0).flip(0).toList()); // { reward: [7, 6, 4] }
 */
export abstract class Numeric extends Reductions {
  static {
    limitArguments(this.prototype, { softmax: 2, logSoftmax: 2, normalize: 2 });
  }

  /**
   * Turns scores into probabilities that add up to 1 along `dim`, which is the last by default.
   * Elements that the `mask` leaves out give 0, even if it leaves out a whole line. Integers and
   * bools give float32.
   *
   * As in torch, all the elements that count become NaN if one of them is NaN or `Infinity`, or if
   * all are `-Infinity`.
   *
   * @example
   * console.log(tensor([3, 3, 99]).softmax({ mask: [1, 1, 0] }).toList()); // [0.5, 0.5, 0]
   */
  softmax(...args: AlongArguments<SoftmaxOptions>): MathResult<this, 'float'> {
    return softmax('softmax', this, args);
  }

  /**
   * Gives the logarithm of {@link Numeric.softmax}, and stays finite where that would round to 0.
   * Elements that the `mask` leaves out give `-Infinity`.
   *
   * @example
   * console.log(tensor([1000, 0]).logSoftmax().toList()); // [0, -1000]
   */
  logSoftmax(...args: AlongArguments<SoftmaxOptions>): MathResult<this, 'float'> {
    return softmax('logSoftmax', this, args);
  }

  /**
   * Gives the running totals along `dim`, which is the last by default. Floats are added up in
   * float64, and each total is rounded once. Integers and bools give int64, except that uint16,
   * uint32 and uint64 give uint64.
   *
   * @example
   * console.log(tensor([1, 2, 3]).cumsum().toList()); // [1, 3, 6]
   */
  cumsum(dim?: number): MathResult<this, 'total'> {
    return cumsum(this, [dim]);
  }

  /**
   * Scales each vector along `dim` to a length of 1, by dividing it by its norm. The default
   * dimension is the last, whereas in torch's `F.normalize` it is 1. Integers and bools give
   * float32.
   *
   * @example
   * console.log(tensor([[0, -5], [2, 0]]).normalize().toList()); // [[0, -1], [1, 0]]
   * console.log(tensor([1, 3]).normalize({ p: 1 }).toList()); // [0.25, 0.75]
   */
  normalize(...args: AlongArguments<NormalizeOptions>): MathResult<this, 'float'> {
    return normalize(this, args);
  }

  /**
   * Makes a copy in which the order along one dimension, or along several, is reversed.
   *
   * @example
   * console.log(tensor([[1, 2], [3, 4]]).flip(1).toList()); // [[2, 1], [4, 3]]
   */
  flip(dims: number | Ints): this {
    const op = 'flip';
    const listed = readIntOrInts(op, 'dims', dims);
    return perform(op, this, (node) => calls.flip(node, listed));
  }
}
