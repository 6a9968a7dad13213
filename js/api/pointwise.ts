// The math that works element by element. Each method only hands its arguments to the core.
import { clamp, pointwise, pointwiseInPlace } from '../core/pointwise.js';
import type { Source } from '../input/source.js';
import { limitArguments } from './arity.js';
import { Shaped, type Entries } from './shaped.js';

/**
 * The other side of an operation, which is a number, a bigint, a boolean, a tensor or a source.
 * Beside a container, it may also be a container or a plain object with the same keys.
 */
export type Operand = Source | Shaped | Entries;

/** The key of a member that exists only for the type checker. */
export declare const MATH_RESULT: unique symbol;

/**
 * The rules by which TypeScript works out the dtype of a result. `float` turns integers and bools
 * into float32, `total` turns them into 64-bit integers, and `withNumber` is the dtype beside a
 * JavaScript number. `equality` is `bool`, for non-tensors too.
 */
export type DTypeRule =
  'any' | 'same' | 'float' | 'total' | 'withNumber' | 'bool' | 'equality' | 'index';

/**
 * The type of the result of math on a `T`. It is a tensor with the dtype that `Rule` gives, or a
 * container of the same class as `T`.
 */
export type MathResult<
  T extends Pointwise,
  Rule extends DTypeRule = 'any',
> = T[typeof MATH_RESULT][Rule];

/**
 * The type of the result of math on a `T` and an `Other`. TypeScript knows its dtype when `Other`
 * is a number, or a tensor of the same dtype.
 */
export type Promoted<T extends Pointwise, Other, Rule extends DTypeRule = 'same'> = MathResult<
  T,
  Other extends number | bigint | boolean | null | undefined
    ? Rule extends 'same'
      ? 'withNumber'
      : Rule
    : Other extends { readonly dtype: T[typeof MATH_RESULT]['dtype'] }
      ? Rule
      : 'any'
>;

/** The type of the result of `eq` and `ne`. Numbers and tensors pass a container's non-tensors by. */
export type Compared<T extends Pointwise, Other> = MathResult<
  T,
  Other extends Source | { readonly dtype: string } ? 'bool' : 'equality'
>;

/**
 * The math that works on each element by itself, on tensors and containers. Results are the same on
 * every JavaScript engine.
 *
 * **Shapes and dtypes.** Shapes broadcast, and mixed dtypes are promoted, as in torch. With other
 * integers, uint16, uint32 and uint64 are promoted as in numpy, but uint64 beside a signed dtype
 * throws `DTYPE`. A whole number or a bigint counts as an integer, and any other number as a float,
 * in a plain array too. A number that the result's integer dtype cannot hold throws `DTYPE`, and a
 * result that is out of range wraps around.
 *
 * **Floats.** The functions from `sqrt` to `sigmoid`, and `div`, give float32 for integers and
 * bools. float16 and bfloat16 are computed in float32, and rounded once. NaN gives NaN unless a
 * method says otherwise. `exp`, `log`, `log1p`, `sin`, `cos`, `tanh`, `sigmoid`, `pow` and `rsqrt`
 * are within 4 units in the last place for every input.
 *
 * **Bools.** `add` and `maximum` of bools mean "or", and `mul` and `minimum` mean "and". `neg`,
 * `abs`, `floor`, `ceil`, `round`, `pow`, `remainder`, and `clamp` with both bounds, throw `DTYPE`
 * if all their inputs are bools.
 *
 * **Containers.** A method works on every tensor. Non-tensors pass through unchanged, except in `eq`
 * and `ne` of two containers. The other operand is a single value, a container with the same keys,
 * or a tensor that lines up with the leading dimensions of each entry. Two containers line up by
 * their batch dimensions, and each pair of entries broadcasts in the rest.
 *
 * **In place.** A method whose name ends in `_` writes its result into the existing storage, and
 * returns the object. The result must have the object's shape. A float result cannot go into
 * integers, nor a number into bools, so convert with `to` first. On a container, it changes every
 * tensor or none. It needs extra memory only where its inputs overlap in storage, or where the
 * operand is a lazy stack and this is not stacked along the same dimension.
 *
 * @example
 * const weights = new TensorDict({ w: [1, 2], bias: [4] });
 * const gradients = new TensorDict({ w: [2, -2], bias: [1] });
 * weights.sub_(gradients.mul(0.5));
 * console.log(weights.toList()); // { w: [0, 3], bias: [3.5] }
 */
export abstract class Pointwise extends Shaped {
  declare readonly [MATH_RESULT]: Record<DTypeRule | 'dtype', unknown>;

  static {
    limitArguments(this.prototype);
  }

  /**
   * Adds `other` to each element.
   *
   * @example
   * console.log(tensor([1, 2]).add(10).toList()); // [11, 12]
   * console.log(tensor([1, 2]).add([[10], [20]]).toList()); // [[11, 12], [21, 22]]
   */
  add<Other extends Operand>(other: Other): Promoted<this, Other> {
    return pointwise('add', this, [other]);
  }

  /**
   * Adds `other` to each element, in place.
   *
   * @example
   * const t = tensor([1, 2]);
   * t.add_(10);
   * console.log(t.toList()); // [11, 12]
   */
  add_(other: Operand): this {
    return pointwiseInPlace('add', this, [other]);
  }

  /**
   * Subtracts `other` from each element. A bool on either side throws `DTYPE`.
   *
   * @example
   * console.log(tensor([5, 7]).sub([1, 2]).toList()); // [4, 5]
   */
  sub<Other extends Operand>(other: Other): Promoted<this, Other> {
    return pointwise('sub', this, [other]);
  }

  /**
   * Subtracts `other` from each element, in place.
   *
   * @example
   * const t = tensor([5, 7]);
   * t.sub_([1, 2]);
   * console.log(t.toList()); // [4, 5]
   */
  sub_(other: Operand): this {
    return pointwiseInPlace('sub', this, [other]);
  }

  /**
   * Multiplies each element by `other`.
   *
   * @example
   * console.log(tensor([1, 2]).mul(3).toList()); // [3, 6]
   */
  mul<Other extends Operand>(other: Other): Promoted<this, Other> {
    return pointwise('mul', this, [other]);
  }

  /**
   * Multiplies each element by `other`, in place.
   *
   * @example
   * const t = tensor([1, 2]);
   * t.mul_(3);
   * console.log(t.toList()); // [3, 6]
   */
  mul_(other: Operand): this {
    return pointwiseInPlace('mul', this, [other]);
  }

  /**
   * Divides each element by `other`. Integers and bools give float32.
   *
   * @example
   * console.log(tensor([1, 2]).div(4).toList()); // [0.25, 0.5]
   */
  div<Other extends Operand>(other: Other): Promoted<this, Other, 'float'> {
    return pointwise('div', this, [other]);
  }

  /**
   * Divides each element of a float tensor by `other`, in place.
   *
   * @example
   * const t = tensor([1, 2]);
   * t.div_(4);
   * console.log(t.toList()); // [0.25, 0.5]
   */
  div_(other: Operand): this {
    return pointwiseInPlace('div', this, [other]);
  }

  /**
   * Raises each element to the power `other`. A base of 1 or an exponent of 0 gives 1, even beside
   * NaN.
   *
   * For integers, a single negative exponent throws `ARGUMENT`. A negative exponent in a tensor or
   * an array gives 0, unless the base is 1 or -1.
   *
   * @example
   * console.log(tensor([2, 3]).pow(2).toList()); // [4, 9]
   */
  pow<Other extends Operand>(other: Other): Promoted<this, Other> {
    return pointwise('pow', this, [other]);
  }

  /**
   * Raises each element to the power `other`, in place.
   *
   * @example
   * const t = tensor([2, 3]);
   * t.pow_(2);
   * console.log(t.toList()); // [4, 9]
   */
  pow_(other: Operand): this {
    return pointwiseInPlace('pow', this, [other]);
  }

  /**
   * Gives what is left of each element after dividing by `other`. The result has the sign of
   * `other`, as in Python and unlike `%` in JavaScript. For integers, a divisor of 0 throws
   * `ARGUMENT`.
   *
   * @example
   * console.log(tensor([-1, 4]).remainder(3).toList()); // [2, 1]
   */
  remainder<Other extends Operand>(other: Other): Promoted<this, Other> {
    return pointwise('remainder', this, [other]);
  }

  /**
   * Replaces each element with what is left of it after dividing by `other`.
   *
   * @example
   * const t = tensor([-1, 4]);
   * t.remainder_(3);
   * console.log(t.toList()); // [2, 1]
   */
  remainder_(other: Operand): this {
    return pointwiseInPlace('remainder', this, [other]);
  }

  /**
   * Gives the greater of each element and `other`, or NaN where either is NaN.
   *
   * @example
   * console.log(tensor([-1, 2]).maximum(0).toList()); // [0, 2]
   */
  maximum<Other extends Operand>(other: Other): Promoted<this, Other> {
    return pointwise('maximum', this, [other]);
  }

  /**
   * Replaces each element with `other` where that is greater.
   *
   * @example
   * const t = tensor([-1, 2]);
   * t.maximum_(0);
   * console.log(t.toList()); // [0, 2]
   */
  maximum_(other: Operand): this {
    return pointwiseInPlace('maximum', this, [other]);
  }

  /**
   * Gives the lesser of each element and `other`, or NaN where either is NaN.
   *
   * @example
   * console.log(tensor([-1, 2]).minimum(0).toList()); // [-1, 0]
   */
  minimum<Other extends Operand>(other: Other): Promoted<this, Other> {
    return pointwise('minimum', this, [other]);
  }

  /**
   * Replaces each element with `other` where that is less.
   *
   * @example
   * const t = tensor([-1, 2]);
   * t.minimum_(0);
   * console.log(t.toList()); // [-1, 0]
   */
  minimum_(other: Operand): this {
    return pointwiseInPlace('minimum', this, [other]);
  }

  /**
   * Limits each element to the range from `min` to `max`. One of the two may be `null`, for no
   * limit on that side. Where `min` is greater than `max`, the result is `max`.
   *
   * @example
   * console.log(tensor([-1, 2, 9]).clamp(0, 5).toList()); // [0, 2, 5]
   * console.log(tensor([-1, 2, 9]).clamp(null, 5).toList()); // [-1, 2, 5]
   */
  clamp<Min extends Operand | null, Max extends Operand | null = null>(
    min: Min,
    max?: Max,
  ): Promoted<this, Min | Max> {
    return clamp(this, min, max, false);
  }

  /**
   * Limits each element to the range from `min` to `max`, in place.
   *
   * @example
   * const t = tensor([-1, 2, 9]);
   * t.clamp_(0, 5);
   * console.log(t.toList()); // [0, 2, 5]
   */
  clamp_(min: Operand | null, max?: Operand | null): this {
    return clamp(this, min, max, true) as this;
  }

  /**
   * Changes the sign of each element.
   *
   * @example
   * console.log(tensor([1, -2]).neg().toList()); // [-1, 2]
   */
  neg(): MathResult<this, 'same'> {
    return pointwise('neg', this, []);
  }

  /**
   * Changes the sign of each element, in place.
   *
   * @example
   * const t = tensor([1, -2]);
   * t.neg_();
   * console.log(t.toList()); // [-1, 2]
   */
  neg_(): this {
    return pointwiseInPlace('neg', this, []);
  }

  /**
   * Gives the absolute value of each element.
   *
   * @example
   * console.log(tensor([1, -2]).abs().toList()); // [1, 2]
   */
  abs(): MathResult<this, 'same'> {
    return pointwise('abs', this, []);
  }

  /**
   * Replaces each element with its absolute value.
   *
   * @example
   * const t = tensor([1, -2]);
   * t.abs_();
   * console.log(t.toList()); // [1, 2]
   */
  abs_(): this {
    return pointwiseInPlace('abs', this, []);
  }

  /**
   * Gives -1 for each negative element, 1 for each positive one, and 0 for zero. NaN gives 0, as in
   * torch.
   *
   * @example
   * console.log(tensor([-5, 0, 3]).sign().toList()); // [-1, 0, 1]
   */
  sign(): MathResult<this, 'same'> {
    return pointwise('sign', this, []);
  }

  /**
   * Replaces each element with -1, 0 or 1, according to its sign.
   *
   * @example
   * const t = tensor([-5, 0, 3]);
   * t.sign_();
   * console.log(t.toList()); // [-1, 0, 1]
   */
  sign_(): this {
    return pointwiseInPlace('sign', this, []);
  }

  /**
   * Rounds each element down to a whole number. The dtype stays the same.
   *
   * @example
   * console.log(tensor([1.5, -1.5]).floor().toList()); // [1, -2]
   */
  floor(): MathResult<this, 'same'> {
    return pointwise('floor', this, []);
  }

  /**
   * Rounds each element down, in place.
   *
   * @example
   * const t = tensor([1.5, -1.5]);
   * t.floor_();
   * console.log(t.toList()); // [1, -2]
   */
  floor_(): this {
    return pointwiseInPlace('floor', this, []);
  }

  /**
   * Rounds each element up to a whole number. The dtype stays the same.
   *
   * @example
   * console.log(tensor([1.5, -1.5]).ceil().toList()); // [2, -1]
   */
  ceil(): MathResult<this, 'same'> {
    return pointwise('ceil', this, []);
  }

  /**
   * Rounds each element up, in place.
   *
   * @example
   * const t = tensor([1.5, -1.5]);
   * t.ceil_();
   * console.log(t.toList()); // [2, -1]
   */
  ceil_(): this {
    return pointwiseInPlace('ceil', this, []);
  }

  /**
   * Rounds each element to the nearest whole number. A half goes to the even neighbour, unlike in
   * `Math.round`.
   *
   * @example
   * console.log(tensor([1.5, 2.5, 2.75]).round().toList()); // [2, 2, 3]
   */
  round(): MathResult<this, 'same'> {
    return pointwise('round', this, []);
  }

  /**
   * Rounds each element to the nearest whole number, in place.
   *
   * @example
   * const t = tensor([1.5, 2.5, 2.75]);
   * t.round_();
   * console.log(t.toList()); // [2, 2, 3]
   */
  round_(): this {
    return pointwiseInPlace('round', this, []);
  }

  /**
   * Gives the square root of each element.
   *
   * @example
   * console.log(tensor([4, 9]).sqrt().toList()); // [2, 3]
   */
  sqrt(): MathResult<this, 'float'> {
    return pointwise('sqrt', this, []);
  }

  /**
   * Replaces each element with its square root.
   *
   * @example
   * const t = tensor([4, 9]);
   * t.sqrt_();
   * console.log(t.toList()); // [2, 3]
   */
  sqrt_(): this {
    return pointwiseInPlace('sqrt', this, []);
  }

  /**
   * Gives 1 divided by the square root of each element.
   *
   * @example
   * console.log(tensor([4, 16]).rsqrt().toList()); // [0.5, 0.25]
   */
  rsqrt(): MathResult<this, 'float'> {
    return pointwise('rsqrt', this, []);
  }

  /**
   * Replaces each element with 1 divided by its square root.
   *
   * @example
   * const t = tensor([4, 16]);
   * t.rsqrt_();
   * console.log(t.toList()); // [0.5, 0.25]
   */
  rsqrt_(): this {
    return pointwiseInPlace('rsqrt', this, []);
  }

  /**
   * Gives e to the power of each element.
   *
   * @example
   * console.log(tensor([0, 1]).exp().toList()); // [1, 2.718…]
   */
  exp(): MathResult<this, 'float'> {
    return pointwise('exp', this, []);
  }

  /**
   * Replaces each element with e to the power of it.
   *
   * @example
   * const t = tensor([0, 1]);
   * t.exp_();
   * console.log(t.toList()); // [1, 2.718…]
   */
  exp_(): this {
    return pointwiseInPlace('exp', this, []);
  }

  /**
   * Gives the natural logarithm of each element.
   *
   * @example
   * console.log(tensor([1, 2]).log().toList()); // [0, 0.693…]
   */
  log(): MathResult<this, 'float'> {
    return pointwise('log', this, []);
  }

  /**
   * Replaces each element with its natural logarithm.
   *
   * @example
   * const t = tensor([1, 2]);
   * t.log_();
   * console.log(t.toList()); // [0, 0.693…]
   */
  log_(): this {
    return pointwiseInPlace('log', this, []);
  }

  /**
   * Gives the natural logarithm of 1 plus each element. It stays accurate for elements close to 0.
   *
   * @example
   * console.log(tensor([0, 1]).log1p().toList()); // [0, 0.693…]
   */
  log1p(): MathResult<this, 'float'> {
    return pointwise('log1p', this, []);
  }

  /**
   * Replaces each element with the natural logarithm of 1 plus it.
   *
   * @example
   * const t = tensor([0, 1]);
   * t.log1p_();
   * console.log(t.toList()); // [0, 0.693…]
   */
  log1p_(): this {
    return pointwiseInPlace('log1p', this, []);
  }

  /**
   * Gives the sine of each element, which is an angle in radians.
   *
   * @example
   * console.log(tensor([0, 1]).sin().toList()); // [0, 0.841…]
   */
  sin(): MathResult<this, 'float'> {
    return pointwise('sin', this, []);
  }

  /**
   * Replaces each element with its sine.
   *
   * @example
   * const t = tensor([0, 1]);
   * t.sin_();
   * console.log(t.toList()); // [0, 0.841…]
   */
  sin_(): this {
    return pointwiseInPlace('sin', this, []);
  }

  /**
   * Gives the cosine of each element, which is an angle in radians.
   *
   * @example
   * console.log(tensor([0, 1]).cos().toList()); // [1, 0.540…]
   */
  cos(): MathResult<this, 'float'> {
    return pointwise('cos', this, []);
  }

  /**
   * Replaces each element with its cosine.
   *
   * @example
   * const t = tensor([0, 1]);
   * t.cos_();
   * console.log(t.toList()); // [1, 0.540…]
   */
  cos_(): this {
    return pointwiseInPlace('cos', this, []);
  }

  /**
   * Gives the hyperbolic tangent of each element, which lies between -1 and 1.
   *
   * @example
   * console.log(tensor([0, 1]).tanh().toList()); // [0, 0.761…]
   */
  tanh(): MathResult<this, 'float'> {
    return pointwise('tanh', this, []);
  }

  /**
   * Replaces each element with its hyperbolic tangent.
   *
   * @example
   * const t = tensor([0, 1]);
   * t.tanh_();
   * console.log(t.toList()); // [0, 0.761…]
   */
  tanh_(): this {
    return pointwiseInPlace('tanh', this, []);
  }

  /**
   * Gives `1 / (1 + exp(-x))` for each element `x`, which turns a score into a number between 0 and
   * 1.
   *
   * @example
   * console.log(tensor([0, 2]).sigmoid().toList()); // [0.5, 0.880…]
   */
  sigmoid(): MathResult<this, 'float'> {
    return pointwise('sigmoid', this, []);
  }

  /**
   * Replaces each element with its sigmoid.
   *
   * @example
   * const t = tensor([0, 2]);
   * t.sigmoid_();
   * console.log(t.toList()); // [0.5, 0.880…]
   */
  sigmoid_(): this {
    return pointwiseInPlace('sigmoid', this, []);
  }

  /**
   * Gives bools that say where each element equals `other`. Two containers compare their
   * non-tensors too, as {@link NonTensor.eq} does. For one answer about the whole, use `equals`.
   *
   * In this and the other comparisons, a single number never throws for its size, and integers are
   * compared with it exactly. Floats are compared with the nearest value of their dtype, as in
   * torch, so a float32 made from 0.1 equals 0.1. Two kinds of number are compared in float64
   * instead: one past the dtype's range, and a bigint or a whole number up to 2⁵³ that the dtype
   * would round.
   *
   * @example
   * console.log(tensor([5, 0]).eq(0).toList()); // [false, true]
   */
  eq<Other extends Operand>(other: Other): Compared<this, Other> {
    return pointwise('eq', this, [other]);
  }

  /**
   * Gives bools that say where each element differs from `other`. NaN differs from everything.
   *
   * @example
   * console.log(tensor([5, 0]).ne(0).toList()); // [true, false]
   */
  ne<Other extends Operand>(other: Other): Compared<this, Other> {
    return pointwise('ne', this, [other]);
  }

  /**
   * Gives bools that say where each element is less than `other`.
   *
   * @example
   * console.log(tensor([1, 2, 3]).lt(2).toList()); // [true, false, false]
   */
  lt(other: Operand): MathResult<this, 'bool'> {
    return pointwise('lt', this, [other]);
  }

  /**
   * Gives bools that say where each element is less than or equal to `other`.
   *
   * @example
   * console.log(tensor([1, 2, 3]).le(2).toList()); // [true, true, false]
   */
  le(other: Operand): MathResult<this, 'bool'> {
    return pointwise('le', this, [other]);
  }

  /**
   * Gives bools that say where each element is greater than `other`.
   *
   * @example
   * console.log(tensor([1, 2, 3]).gt(2).toList()); // [false, false, true]
   */
  gt(other: Operand): MathResult<this, 'bool'> {
    return pointwise('gt', this, [other]);
  }

  /**
   * Gives bools that say where each element is greater than or equal to `other`.
   *
   * @example
   * console.log(tensor([1, 2, 3]).ge(2).toList()); // [false, true, true]
   */
  ge(other: Operand): MathResult<this, 'bool'> {
    return pointwise('ge', this, [other]);
  }

  /**
   * Gives bools that say where both the element and `other` are true. Every value but 0 counts as
   * true, and so does NaN.
   *
   * @example
   * console.log(tensor([1, 1, 0]).logicalAnd([1, 0, 0]).toList()); // [true, false, false]
   */
  logicalAnd(other: Operand): MathResult<this, 'bool'> {
    return pointwise('logicalAnd', this, [other]);
  }

  /**
   * Gives bools that say where the element or `other` is true. Every value but 0 counts as true,
   * and so does NaN.
   *
   * @example
   * console.log(tensor([1, 1, 0]).logicalOr([1, 0, 0]).toList()); // [true, true, false]
   */
  logicalOr(other: Operand): MathResult<this, 'bool'> {
    return pointwise('logicalOr', this, [other]);
  }

  /**
   * Gives bools that say where each element is false or 0.
   *
   * @example
   * console.log(tensor([true, false]).logicalNot().toList()); // [false, true]
   */
  logicalNot(): MathResult<this, 'bool'> {
    return pointwise('logicalNot', this, []);
  }

  /**
   * Gives bools that say where each element is NaN.
   *
   * @example
   * console.log(tensor([1, NaN]).isnan().toList()); // [false, true]
   */
  isnan(): MathResult<this, 'bool'> {
    return pointwise('isnan', this, []);
  }

  /**
   * Gives bools that say where each element is neither infinite nor NaN.
   *
   * @example
   * console.log(tensor([1, Infinity, NaN]).isfinite().toList()); // [true, false, false]
   */
  isfinite(): MathResult<this, 'bool'> {
    return pointwise('isfinite', this, []);
  }
}
