// The one error class. In a subpath's bundle this file stands for the main entry, so that
// `instanceof` holds for every error of the package.

/**
 * The kind of fault that a {@link TensorDictError} reports.
 *
 * - `ARGUMENT` is a value of the wrong type, an unknown option, an object that contains itself, or
 *   a write through elements that overlap.
 * - `SHAPE` means that sizes are invalid or do not match.
 * - `DTYPE` means that dtypes do not match, or that a dtype cannot hold a value.
 * - `KEY` is a key that is missing, unexpected or already taken.
 * - `INDEX` is a dimension or an index that is out of range.
 * - `LOCKED` is a change to a locked container, or to the copy that a lazy stack's `get` gave.
 * - `DISPOSED` is the use of an object that was freed, or of a batcher, a decoder or a worker that
 *   has ended.
 * - `BORROWED` means that linear memory had to grow during a loan, that a lent array was returned
 *   from its loan, or that `inplace: 'strict'` forbade a copy.
 * - `OUT_OF_MEMORY` means that the call needed more than `maxBytes`, more than 4 GiB in all, or
 *   more than the system would give.
 * - `LIMIT` means that a limit was passed, such as 16 dimensions, 64 levels of nesting, or
 *   `maxQueue`.
 * - `FORMAT` is a file that is damaged, cut short or of another kind, or that holds an unsupported
 *   dtype.
 */
export type ErrorCode =
  | 'ARGUMENT'
  | 'SHAPE'
  | 'DTYPE'
  | 'KEY'
  | 'INDEX'
  | 'LOCKED'
  | 'DISPOSED'
  | 'BORROWED'
  | 'OUT_OF_MEMORY'
  | 'LIMIT'
  | 'FORMAT';

/**
 * The error that a refused call throws. The call has then changed nothing. The message names the
 * operation, the key if there is one, what was expected, and what was given.
 *
 * @example
 * try {
 *   new TensorDict({ ids: [1] }).get('idz');
 * } catch (error) {
 *   if (!(error instanceof TensorDictError)) throw error;
 *   console.log(error.code); // KEY
 * }
 */
export class TensorDictError extends Error {
  /** This is always `'TensorDictError'`. */
  override readonly name = 'TensorDictError';
  /** The kind of fault, for your code to test. */
  readonly code: ErrorCode;

  /**
   * Makes an error with a code and a message.
   *
   * @example
   * console.log(new TensorDictError('SHAPE', 'expected one row').code); // SHAPE
   */
  constructor(code: ErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}
