// What `load` and `save` both take: a path, a URL or a stream.
import { fail, refuse } from '../base/errors.js';
import { quote } from './errors.js';
import { tagOf } from './feeds.js';
import { isObject } from './json.js';
import { builtin, isNode, paths } from './node/system.js';

export function isUrl(value: unknown): value is URL {
  return value instanceof URL || tagOf(value) === 'URL';
}

export function hasMethod(value: unknown, name: string): boolean {
  return isObject(value) && typeof value[name] === 'function';
}

/** The absolute path that a string or a `file:` URL stands for in Node, and undefined otherwise. */
export function asPath(op: string, value: unknown): string | undefined {
  if (!isNode()) return undefined;
  if (isUrl(value) && value.protocol === 'file:')
    return asPath(op, builtin('url').fileURLToPath(value.href));
  if (typeof value !== 'string') return undefined;
  if (value === '' || value.includes('\0')) refuse(op, 'the path', 'the name of a file', value);
  if (/^(https?|file):\/\//.test(value)) {
    fail(op, 'ARGUMENT', `in Node a string is a path; give new URL(${quote(value)}) instead`);
  }
  return paths().resolve(value);
}
