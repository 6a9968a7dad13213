// Throwing errors, and showing values in their messages.
import { TensorDictError, type ErrorCode } from './error-class.js';

export { TensorDictError, type ErrorCode };

/** @internal */
export function fail(op: string, code: ErrorCode, message: string): never {
  throw new TensorDictError(code, `${op}: ${message}`);
}

/** Through descriptors, so that no getter runs. */
function classNameOf(value: object): unknown {
  const own = (object: unknown, key: string): unknown =>
    object ? Object.getOwnPropertyDescriptor(object, key)?.value : undefined;
  return own(own(Object.getPrototypeOf(value), 'constructor'), 'name');
}

/**
 * A value as a message shows it, without running any of its code.
 * @internal
 */
export function show(value: unknown): string {
  if (typeof value === 'string') return `'${value.length > 40 ? `${value.slice(0, 40)}…` : value}'`;
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'function') return 'a function';
  if (typeof value !== 'object' || value === null) return String(value);
  if (Array.isArray(value)) return 'an array';
  if (ArrayBuffer.isView(value) && 'length' in value) return 'a typed array';
  const name = classNameOf(value);
  return typeof name === 'string' && name !== '' && name !== 'Object'
    ? `an instance of ${name}`
    : 'an object';
}

/** @internal */
export function showList(values: readonly unknown[]): string {
  return `[${values.join(', ')}]`;
}

/** @internal */
export function refuse(op: string, what: string, expected: string, value: unknown): never {
  return fail(op, 'ARGUMENT', `expected ${what} to be ${expected}, got ${show(value)}`);
}

/** Whether a call failed for want of memory, and so through no fault of its input. */
export function isOutOfRoom(error: unknown): boolean {
  return error instanceof TensorDictError && ['OUT_OF_MEMORY', 'BORROWED'].includes(error.code);
}
