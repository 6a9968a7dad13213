// The reductions. Each method only hands its arguments to the core.
import { reduce, reduceToExtreme, reduceToTruth } from '../core/reduce.js';
import type { Source } from '../input/source.js';
import { Pointwise, type MathResult } from './pointwise.js';
import type { Shaped } from './shaped.js';
import type { Ints } from './types.js';

/**
 * The dimension, or the list of dimensions, to reduce. An empty list means all of them. On a
 * container, `'feature'` means all those that are not batch dimensions.
 */
export type ReducedDims = number | Ints | 'feature';

/** The options of every reduction. */
export interface ReduceOptions {
  /**
   * With `true`, each reduced dimension stays in the result, with size 1. The default is `false`.
   */
  keepdim?: boolean;
  /**
   * Bools or integers that line up with the leading dimensions, so a `[batch, tokens]` attention
   * mask fits `[batch, tokens, features]`. Where the mask is 0, an element does not count, even if
   * it is NaN. By default all elements count.
   */
  mask?: Source | Shaped;
}

/** The options of `var` and `std`. */
export interface VarianceOptions extends ReduceOptions {
  /**
   * What to subtract from the number of elements before dividing by it. The default is 1, as in
   * torch.
   */
  correction?: number;
}

/** The options of `norm`. */
export interface NormOptions extends ReduceOptions {
  /**
   * The order of the norm, which may be any number. The default, 2, is the Euclidean length. With 0
   * it counts the nonzero elements, and with `Infinity` or `-Infinity` it gives the greatest or the
   * least magnitude.
   */
  p?: number;
  /** The dimensions to reduce. The default is all of them. */
  dim?: ReducedDims;
}

/**
 * The arguments `(dim, options)` of a reduction. Either may be left out, and without `dim` all
 * dimensions are reduced.
 */
export type ReduceArguments<Options = ReduceOptions, Dims = ReducedDims> =
  [options?: Options] | [dim: Dims | undefined, options?: Options];

/** What `max` and `min` give along a dimension. */
export type Extremes<T extends Pointwise> = {
  /** The greatest or the least elements. */
  values: MathResult<T, 'same'>;
  /** The positions of those elements along the dimension, as int64. */
  indices: MathResult<T, 'index'>;
};

/**
 * The math that combines the elements along some dimensions, on tensors and containers. Call each
 * method as `sum(dim, { keepdim, mask })`, where both arguments are optional, and no `dim` means
 * all dimensions. Elements that the `mask` leaves out do not count, even if they are NaN. Any other
 * NaN makes the result NaN.
 *
 * On a container, `dim` counts batch dimensions, and `'feature'` stands for all the others. With no
 * `dim`, each tensor becomes a single value. A non-tensor is kept if it is one value for the whole
 * batch, and left out if it has a value for each row. To reduce the stack dimension of a lazy
 * stack, its members must have the same keys, shapes and dtypes.
 *
 * @example
 * const td = new TensorDict({ obs: [[0, 2], [4, 8]] }, { batchSize: [2] });
 * console.log(td.mean(0).toList()); // { obs: [2, 5] }
 * console.log(td.mean('feature').toList()); // { obs: [1, 6] }
 */
export abstract class Reductions extends Pointwise {
  /**
   * Adds up the elements along `dim`, or all of them. The sum of no elements is 0. Integers and
   * bools give int64, except that uint16, uint32 and uint64 give uint64. A float32 sum of ten
   * million terms of one sign has a relative error below 1e-6.
   *
   * @example
   * const t = tensor([[1, 2], [3, 99]]);
   * console.log(t.sum().item()); // 105
   * console.log(t.sum(1, { mask: [[1, 1], [1, 0]] }).toList()); // [3, 3]
   */
  sum(...args: ReduceArguments): MathResult<this, 'total'> {
    return reduce('sum', this, args);
  }

  /**
   * Multiplies the elements along `dim`, or all of them. The product of no elements is 1. Integers
   * and bools give 64-bit integers, as in `sum`.
   *
   * @example
   * console.log(tensor([[1, 2], [3, 4]]).prod(1).toList()); // [2, 12]
   */
  prod(...args: ReduceArguments): MathResult<this, 'total'> {
    return reduce('prod', this, args);
  }

  /**
   * Averages the elements along `dim`, or all of them. The mean of no elements is NaN. Integers and
   * bools give float32.
   *
   * @example
   * const hidden = tensor([[[1, 2], [3, 6], [99, 99]]]); // One text of two tokens, and padding.
   * console.log(hidden.mean(1, { mask: [[1, 1, 0]] }).toList()); // [[2, 4]]
   */
  mean(...args: ReduceArguments): MathResult<this, 'float'> {
    return reduce('mean', this, args);
  }

  /**
   * Gives the variance of the elements along `dim`, or of all of them. It works in float64 on the
   * distances from the mean, so it stays accurate for large values that are close together. With no
   * elements it is NaN. Integers and bools give float32.
   *
   * @example
   * console.log(tensor([1, 3]).var().item()); // 2
   * console.log(tensor([1, 3]).var({ correction: 0 }).item()); // 1
   */
  var(...args: ReduceArguments<VarianceOptions>): MathResult<this, 'float'> {
    return reduce('var', this, args);
  }

  /**
   * Gives the standard deviation, which is the square root of `var`.
   *
   * @example
   * console.log(tensor([1, 3, 5]).std().item()); // 2
   */
  std(...args: ReduceArguments<VarianceOptions>): MathResult<this, 'float'> {
    return reduce('std', this, args);
  }

  /**
   * Gives the logarithm of the sum of the elements' exponentials, without overflowing on the way.
   * With no elements it is `-Infinity`. Integers and bools give float32.
   *
   * @example
   * console.log(tensor([1000, 1000]).logsumexp().item().toFixed(2)); // 1000.69
   */
  logsumexp(...args: ReduceArguments): MathResult<this, 'float'> {
    return reduce('logsumexp', this, args);
  }

  /**
   * Gives the vector norm of the elements, which by default is their Euclidean length. Unlike the
   * other reductions, it takes `dim` as an option. With no elements it is 0, or `Infinity` if `p`
   * is negative. Integers and bools give float32.
   *
   * @example
   * console.log(tensor([[3, 4], [0, -2]]).norm({ dim: 1 }).toList()); // [5, 2]
   */
  norm(...args: [options?: NormOptions]): MathResult<this, 'float'> {
    return reduce('norm', this, args);
  }

  /**
   * Gives the greatest element along `dim`, or of all. With no elements it gives the dtype's lowest
   * value, which for floats is `-Infinity`.
   *
   * @example
   * console.log(tensor([[1, 7], [5, 0]]).amax(1).toList()); // [7, 5]
   */
  amax(...args: ReduceArguments): MathResult<this, 'same'> {
    return reduce('amax', this, args);
  }

  /**
   * Gives the least element along `dim`, or of all. With no elements it gives the dtype's highest
   * value, which for floats is `Infinity`.
   *
   * @example
   * console.log(tensor([[1, 7], [5, 0]]).amin(1).toList()); // [1, 0]
   */
  amin(...args: ReduceArguments): MathResult<this, 'same'> {
    return reduce('amin', this, args);
  }

  /**
   * Gives the index of the greatest element along one dimension, as int64. With no `dim`, the index
   * counts all elements in row-major order. Ties go to the lowest index, NaN counts as the
   * greatest, and with no elements the index is -1. Places that a mask leaves out are still counted
   * in the index.
   *
   * @example
   * console.log(tensor([[1, 7, 7], [5, 0, 2]]).argmax(-1).toList()); // [1n, 0n]
   */
  argmax(...args: ReduceArguments<ReduceOptions, number | 'feature'>): MathResult<this, 'index'> {
    return reduce('argmax', this, args);
  }

  /**
   * Gives the index of the least element along one dimension, by the rules of `argmax`. Here NaN
   * counts as the least.
   *
   * @example
   * console.log(tensor([4, 1, 9]).argmin().item()); // 1n
   */
  argmin(...args: ReduceArguments<ReduceOptions, number | 'feature'>): MathResult<this, 'index'> {
    return reduce('argmin', this, args);
  }

  /**
   * Gives the greatest of all the elements, as `amax` does.
   *
   * @example
   * console.log(tensor([[1, 7], [5, 0]]).max().item()); // 7
   */
  max(options?: ReduceOptions): MathResult<this, 'same'>;
  /**
   * With a `dim`, it gives the greatest elements along it and their indices, as `amax` and `argmax`
   * do. Both are yours to free.
   *
   * @example
   * const { values, indices } = tensor([[1, 7], [5, 0]]).max(1);
   * console.log(values.toList(), indices.toList()); // [7, 5] [1n, 0n]
   */
  max(dim: number | 'feature', options?: ReduceOptions): Extremes<this>;
  max(...args: unknown[]): unknown {
    return reduceToExtreme('max', this, args);
  }

  /**
   * Gives the least of all the elements, as `amin` does.
   *
   * @example
   * console.log(tensor([[1, 7], [5, 0]]).min().item()); // 0
   */
  min(options?: ReduceOptions): MathResult<this, 'same'>;
  /**
   * With a `dim`, it gives the least elements along it and their indices, as `amin` and `argmin`
   * do. Both are yours to free.
   *
   * @example
   * const { values, indices } = tensor([[1, 7], [5, 0]]).min(1);
   * console.log(values.toList(), indices.toList()); // [1, 0] [0n, 1n]
   */
  min(dim: number | 'feature', options?: ReduceOptions): Extremes<this>;
  min(...args: unknown[]): unknown {
    return reduceToExtreme('min', this, args);
  }

  /**
   * Says whether all the elements are nonzero. On a container and with no `dim`, the answer is one
   * JavaScript boolean for all its tensors.
   *
   * @example
   * console.log(new TensorDict({ x: [1, 2], y: [3, 0] }).all()); // false
   */
  all(this: { batchSize: unknown }, options?: ReduceOptions): boolean;
  /**
   * On a tensor, or with a `dim`, the answer has the dtype bool. NaN counts as nonzero, and with no
   * elements the answer is true.
   *
   * @example
   * console.log(tensor([[1, 2], [3, 0]]).all(1).toList()); // [true, false]
   */
  all(...args: ReduceArguments): MathResult<this, 'bool'>;
  all(...args: unknown[]): unknown {
    return reduceToTruth('all', this, args);
  }

  /**
   * Says whether any element is nonzero. On a container and with no `dim`, the answer is one
   * JavaScript boolean for all its tensors.
   *
   * @example
   * console.log(new TensorDict({ x: [1, NaN] }).isnan().any()); // true
   */
  any(this: { batchSize: unknown }, options?: ReduceOptions): boolean;
  /**
   * On a tensor, or with a `dim`, the answer has the dtype bool. NaN counts as nonzero, and with no
   * elements the answer is false.
   *
   * @example
   * console.log(tensor([[0, 2], [0, 0]]).any(1).toList()); // [true, false]
   */
  any(...args: ReduceArguments): MathResult<this, 'bool'>;
  any(...args: unknown[]): unknown {
    return reduceToTruth('any', this, args);
  }
}
