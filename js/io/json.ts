// JSON in headers: reading it within limits, and writing only what will read back the same.
import { isPlainObject } from '../base/arguments.js';
import { describeValue, fault, failAt, quote, type Path } from './errors.js';
import { checkHeaderBytes, MAX_JSON_DEPTH, MAX_LEVELS, MAX_VALUES } from './limits.js';

export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function isList(value: unknown): value is unknown[] {
  return Array.isArray(value);
}

export function isSize(value: unknown): value is number {
  return Number.isInteger(value) && (value as number) >= 0;
}

export function isSizes(value: unknown): value is number[] {
  return isList(value) && value.every(isSize);
}

/** JSON.parse has no limits, and a few bytes of text can stand for a large object. */
function checkComplexity(what: string, text: string): void {
  let depth = 0;
  let values = 0;
  let isInString = false;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') isInString = !isInString;
    else if (character === '\\') at++;
    else if (isInString) continue;
    else if (character === ']' || character === '}') depth--;
    else if (character === ',') values++;
    else if (character === '[' || character === '{') {
      values++;
      if (++depth > MAX_JSON_DEPTH) {
        fault('LIMIT', `${what} nests past the limit of ${MAX_JSON_DEPTH} brackets`);
      }
    }
  }
  if (values > MAX_VALUES) fault('LIMIT', `${what} is past the limit of 2^23 values`);
}

function unlessMalformed<T>(what: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    return fault(
      'FORMAT',
      `the file is damaged: ${what} is not JSON: ${quote((error as Error).message)}`,
    );
  }
}

export function parseJson(what: string, source: Uint8Array | string): unknown {
  const text =
    typeof source === 'string'
      ? source
      : unlessMalformed(what, () => new TextDecoder('utf-8', { fatal: true }).decode(source));
  checkComplexity(what, text);
  return unlessMalformed(what, (): unknown => JSON.parse(text));
}

export function jsonText(what: string, value: object): string {
  let text: string;
  try {
    text = JSON.stringify(value);
  } catch {
    // The values were checked, so only the engine's limit on a string's length is left to fail.
    return fault('LIMIT', `${what} is past the limit of 100 MB`);
  }
  checkComplexity(what, text);
  return text;
}

export function jsonBytes(what: string, value: object): Uint8Array {
  const bytes = new TextEncoder().encode(jsonText(what, value));
  checkHeaderBytes(what, bytes.length);
  return bytes;
}

/** A copy of a non-tensor's value. It refuses what JSON.stringify would drop or change. */
export function copyJson(value: unknown, path: Path, depth = 0): unknown {
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
  if (Number.isFinite(value)) return value;
  if (depth === MAX_LEVELS) {
    failAt(path, 'LIMIT', `a non-tensor holds itself, or nests past ${MAX_LEVELS} levels`);
  }
  const copy = (part: unknown): unknown => copyJson(part, path, depth + 1);
  if (isList(value)) return Array.from(value, copy);
  if (isPlainObject(value)) {
    return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, copy(part)]));
  }
  return failAt(
    path,
    'DTYPE',
    `a non-tensor is saved as JSON, which cannot hold ${describeValue(value)}`,
  );
}
