// How a failure in the core becomes an error.
import { STATUS_NAMES } from '../../bindings/generated/abi.js';
import { lastFailure } from '../../bindings/wire.js';
import { fail } from '../base/errors.js';

/** Passes on what a call of the core gave, or throws the failure that left it with nothing to give. */
export function checked<Result>(op: string, result: Result | undefined | false): Result {
  if (result) return result;
  const { status, message } = lastFailure();
  return fail(op, STATUS_NAMES[status] as Exclude<(typeof STATUS_NAMES)[number], 'OK'>, message);
}
