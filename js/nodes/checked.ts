// How a failure in the core becomes an error.
import { STATUS_NAMES } from '../../bindings/generated/abi.js';
import { lastFailure } from '../../bindings/wire.js';
import { fail } from '../base/errors.js';
import { countRoots } from './handles.js';

/** Forgotten results are the usual reason for running out of memory, and nothing else shows them. */
function describeUnfreed(): string {
  const { unscoped, scoped } = countRoots();
  const objects = (count: number): string => (count === 1 ? '1 object' : `${count} objects`);
  const parts = [];
  if (unscoped > 0)
    parts.push(
      `; ${objects(unscoped)} ${unscoped === 1 ? 'was' : 'were'} never freed, so use scope() or dispose()`,
    );
  if (scoped > 0) parts.push(`; the running scope holds ${objects(scoped)} until it ends`);
  return parts.join('');
}

/** Passes on what a call of the core gave, or throws the failure that left it with nothing to give. */
export function checked<Result>(op: string, result: Result | undefined | false): Result {
  if (result) return result;
  const { status, message } = lastFailure();
  const code = STATUS_NAMES[status] as Exclude<(typeof STATUS_NAMES)[number], 'OK'>;
  return fail(op, code, code === 'OUT_OF_MEMORY' ? message + describeUnfreed() : message);
}
