// Reading a call's plain arguments. Each reader returns a checked copy, so that no getter of the
// user's runs once the call has begun.
import { MAX_DEPTH, MAX_DIMS } from '../../bindings/generated/abi.js';
import { fail, refuse, show } from './errors.js';

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  // The last test admits objects from other realms.
  return prototype === Object.prototype || !prototype || !Object.getPrototypeOf(prototype);
}

/** An array or a TypedArray. */
export function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && 'length' in value);
}

/** A view whose buffer is gone has no elements, and must not pass for an empty list. */
export function lengthOf(op: string, list: ArrayLike<unknown>): number {
  const { length } = list;
  try {
    if (length === 0 && ArrayBuffer.isView(list)) Uint8Array.prototype.at.call(list, 0);
  } catch {
    fail(op, 'ARGUMENT', 'the buffer of the typed array is detached, or has shrunk');
  }
  return length;
}

const NO_OPTIONS = Object.freeze({});

export function readOptions<Name extends string>(
  op: string,
  options: unknown,
  names: readonly Name[],
): Partial<Record<Name, unknown>> {
  if (options === undefined) return NO_OPTIONS;
  if (!isPlainObject(options)) refuse(op, 'the options', 'a plain object', options);
  for (const name in options) {
    if (!names.includes(name as Name)) {
      fail(
        op,
        'ARGUMENT',
        `unknown option ${show(name)}; the options are ${names.join(', ') || 'none'}`,
      );
    }
  }
  return options as Partial<Record<Name, unknown>>;
}

/** Refuses any argument after the first `count`, unless it is `undefined`. */
export function refuseSurplus(op: string, args: unknown[], count: number): void {
  const at = args.findIndex((value, i) => i >= count && value !== undefined);
  if (at < 0) return;
  const surplus = args[at];
  const [option] = isPlainObject(surplus) ? Object.keys(surplus) : [];
  const given = option === undefined ? show(surplus) : `the option ${show(option)}`;
  const expected = count === 0 ? 'no arguments' : `nothing after argument ${count}`;
  fail(op, 'ARGUMENT', `expected ${expected}, got ${given}`);
}

/** Splits arguments whose `count` positionals may each be left out before the options. */
export function splitOptions(op: string, args: unknown[], count: number): [unknown[], unknown] {
  const at = args.findIndex((value, i) => i === count || isPlainObject(value));
  if (at < 0) return [args, undefined];
  refuseSurplus(op, args, at + 1);
  return [args.slice(0, at), args[at]];
}

export function readInt(op: string, what: string, value: unknown, fallback?: number): number {
  if (Number.isSafeInteger(value)) return value as number;
  if (value === undefined && fallback !== undefined) return fallback;
  if (typeof value === 'bigint' && Number.isSafeInteger(Number(value))) return Number(value);
  if (typeof value === 'bigint' || Number.isInteger(value)) {
    fail(op, 'LIMIT', `${what} ${show(value)} is past the limit of 2^53`);
  }
  return refuse(op, what, 'a whole number', value);
}

export function readInts(op: string, what: string, value: unknown, most = MAX_DIMS): number[] {
  if (!isList(value)) {
    const hint = typeof value === 'number' ? `an array, such as [${value}]` : 'an array';
    refuse(op, what, hint, value);
  }
  const length = lengthOf(op, value);
  if (length > most) {
    fail(op, 'LIMIT', `${what} has ${length} numbers, past the limit of ${MAX_DIMS} dimensions`);
  }
  const ints = new Array<number>(length);
  for (let i = 0; i < length; i++) {
    const item = value[i];
    ints[i] = Number.isSafeInteger(item) ? (item as number) : readInt(op, `${what}[${i}]`, item);
  }
  return ints;
}

export function readIntOrInts(op: string, what: string, value: unknown): number[] {
  return isList(value) ? readInts(op, what, value) : [readInt(op, what, value)];
}

/** Any number but NaN. */
export function readReal(op: string, what: string, value: unknown): number {
  return typeof value === 'number' && !Number.isNaN(value)
    ? value
    : refuse(op, what, 'a number', value);
}

/** A whole number from 1, or Infinity. */
export function readCount(op: string, what: string, value: unknown, fallback: number): number {
  if (value === undefined) return fallback;
  const isValid = typeof value === 'number' && value >= 1 && Math.floor(value) === value;
  return isValid ? value : refuse(op, what, 'a whole number from 1', value);
}

/** Any number from 0, Infinity included. */
export function readAmount(op: string, what: string, value: unknown, fallback: number): number {
  if (value === undefined) return fallback;
  return typeof value === 'number' && value >= 0 ? value : refuse(op, what, '0 or more', value);
}

export function readByteCount(op: string, what: string, value: unknown): number {
  const bytes = readInt(op, what, value);
  return bytes >= 0 ? bytes : refuse(op, what, '0 or more', value);
}

export function readFlag(op: string, what: string, value: unknown, fallback = false): boolean {
  if (value === undefined) return fallback;
  return typeof value === 'boolean' ? value : refuse(op, what, 'true or false', value);
}

/** The position of `value` among `choices`; the first if it is left out. */
export function readChoice(
  op: string,
  what: string,
  value: unknown,
  choices: readonly string[],
): number {
  const position = value === undefined ? 0 : choices.indexOf(value as string);
  return position >= 0 ? position : refuse(op, what, `one of ${choices.join(', ')}`, value);
}

export function isScalar(value: unknown): value is number | bigint | boolean {
  return typeof value === 'number' || typeof value === 'bigint' || typeof value === 'boolean';
}

export function readScalar(op: string, what: string, value: unknown): number | bigint {
  if (!isScalar(value)) refuse(op, what, 'a number, a bigint or a boolean', value);
  return typeof value === 'boolean' ? Number(value) : value;
}

export function readFunction<F>(op: string, value: F): F {
  return typeof value === 'function' ? value : refuse(op, 'the callback', 'a function', value);
}

export function readKey(op: string, key: unknown): string[] {
  if (typeof key === 'string') return [key];
  if (!Array.isArray(key) || key.length === 0) {
    refuse(op, 'the key', 'a string, or an array of one or more', key);
  }
  const { length } = key;
  if (length > MAX_DEPTH) {
    fail(op, 'LIMIT', `a path of ${length} keys is past the limit of ${MAX_DEPTH} levels`);
  }
  return Array.from({ length }, (_, i) => {
    const part: unknown = key[i];
    return typeof part === 'string' ? part : refuse(op, 'each part of a key', 'a string', part);
  });
}

export function readObject(op: string, what: string, value: unknown): Record<string, unknown> {
  return isPlainObject(value) ? value : refuse(op, what, 'a plain object', value);
}

export function readNames(op: string, names: unknown): (string | null)[] | undefined {
  if (names === undefined || names === null) return undefined;
  if (!Array.isArray(names) || names.length > MAX_DIMS) {
    refuse(op, 'names', 'an array with a name for each batch dimension', names);
  }
  return Array.from({ length: names.length }, (_, i) => {
    const name: unknown = names[i];
    if (typeof name === 'string' || name === null) return name;
    return refuse(op, 'each name', 'a string or null', name);
  });
}

/** Reads `inplace`. Every in-place op checks first and so is safe, whatever `safe` permits. */
export function readInPlace(op: string, options: { inplace?: unknown; safe?: unknown }): boolean {
  readFlag(op, 'safe', options.safe);
  return readFlag(op, 'inplace', options.inplace);
}

export function readOptionalInt(op: string, what: string, value: unknown): number | undefined {
  return value === undefined ? undefined : readInt(op, what, value);
}
