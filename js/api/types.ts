// Option and argument types that several classes share.
import type { Scalar } from '../base/dtypes.js';

/** A list of sizes or dimensions, as an array or a TypedArray. */
export type Ints = ArrayLike<number>;

/**
 * The key of an entry. It is a string, or an array of strings for a path into nested containers.
 */
export type Key = string | readonly string[];

/** The options of an operation that can change its object instead of making a new one. */
export interface InPlaceOptions {
  /**
   * With `true`, the operation changes the object and returns it. A container keeps its keys, and
   * its entries stay the same objects, but their storage is replaced, so earlier views keep the old
   * values. Small views move to a copy of what they see, which may have other strides. After any
   * failure, out of memory included, everything is as it was. A locked container throws `LOCKED`.
   * The default is `false`.
   */
  inplace?: boolean;
  /**
   * This option is accepted as in Python's tensordict, and changes nothing. The whole container is
   * always checked before anything is written.
   */
  safe?: boolean;
}

/**
 * Where the values of the padding come from. Every mode works with any dtype and any number of
 * dimensions.
 *
 * - `'constant'` fills with `value`. Cropping may remove at most the whole dimension.
 * - `'replicate'` repeats the nearest edge of the input, as it was before any cropping.
 * - `'reflect'` mirrors the uncropped input, so `[1, 2, 3]` goes on with `2, 1`. Each width must be
 *   less than the dimension's size.
 * - `'symmetric'` mirrors it and repeats the edge, so `[1, 2, 3]` goes on with `3, 2`. Each width
 *   may be at most the dimension's size.
 * - `'circular'` wraps around to the other end of what cropping leaves, so `[1, 2, 3]` goes on with
 *   `1, 2`. Each width may be at most the dimension's size, and cropping must leave something.
 */
export type PadMode = 'constant' | 'replicate' | 'reflect' | 'symmetric' | 'circular';

/**
 * What to pad with: one value for every tensor, or an object of values that mirrors the container's
 * keys. Entries that the object leaves out get 0, which keeps masks false. A key that the container
 * lacks throws `KEY`.
 *
 * - For an integer dtype, a fraction is truncated and a bigint is exact. NaN, an infinity or a
 *   value out of range throws `DTYPE`.
 * - For a float dtype, the value is rounded. A finite value past the dtype's largest throws
 *   `DTYPE`.
 * - For bool, anything but 0 is true.
 * - A non-tensor is padded with `null`, unless it is one value for the whole batch, which stays as
 *   it is.
 */
export type FillValue = Scalar | { readonly [key: string]: FillValue };

/** The options that say how to pad. */
export interface PadOptions extends InPlaceOptions {
  /**
   * What to fill the padding with. The default is 0. Any other value throws `ARGUMENT` unless the
   * mode is `'constant'`.
   */
  value?: FillValue;
  /** Where the padding's values come from. The default is `'constant'`. */
  mode?: PadMode;
}

/**
 * The options of `pad`, which are those of {@link PadOptions} with one more choice for `inplace`.
 */
export interface StrictPadOptions extends Omit<PadOptions, 'inplace'> {
  /**
   * With `true`, it pads in place, as {@link InPlaceOptions} describes. With `'strict'` it does
   * too, but where a view or a loan shares an entry's storage, it throws `BORROWED`, names the
   * entry, and changes nothing. The default is `false`.
   */
  inplace?: boolean | 'strict';
}

/** The options of `to`, which converts dtypes. */
export interface CastOptions extends InPlaceOptions {
  /**
   * Converts only the tensors that have a float dtype, or only those that have an integer dtype,
   * and leaves the others as they are. By default all are converted.
   */
  only?: 'float' | 'integer';
}

/** The options of `toList`. */
export interface ToListOptions {
  /**
   * With `true`, a non-tensor that is one value for the whole batch is given once for each element,
   * as every other entry is. The default is `false`.
   */
  expand?: boolean;
}

/** The options of `repeatInterleave`. */
export interface RepeatInterleaveOptions extends InPlaceOptions {
  /** The dimension to repeat along. By default, all the dimensions are flattened into one first. */
  dim?: number;
  /**
   * The size that you expect the result to have along `dim`. If it has another, the call throws.
   */
  outputSize?: number;
}

/** The options of `borrow`. */
export interface BorrowOptions {
  /**
   * How many free bytes to secure first. Linear memory cannot grow during a loan, so operations in
   * the callback can use only what is already free. The default is 0.
   */
  reserve?: number;
}

/** The dtypes that hold floating-point numbers. */
export type FloatDType = 'float16' | 'bfloat16' | 'float32' | 'float64';

/**
 * A generator of random numbers, which {@link createRng} makes. Each call that draws from it moves
 * it on, unless that call throws.
 */
export interface Rng {
  /** This tag tells a generator from other objects. */
  readonly [Symbol.toStringTag]: 'Rng';
}

/** The option of every call that draws random numbers. */
export interface RngOption {
  /**
   * The generator to draw from. Without one, the numbers differ from call to call and from run to
   * run.
   */
  rng?: Rng;
}

/** The options of `multinomial`. */
export interface MultinomialOptions extends RngOption {
  /** With `true`, an index may be drawn more than once. The default is `false`. */
  replacement?: boolean;
}
