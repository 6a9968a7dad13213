// Reading the JSON of a header, within limits.
import { fault, quote } from './errors.js';
import { MAX_JSON_DEPTH, MAX_VALUES } from './limits.js';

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
export function checkComplexity(what: string, text: string): void {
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
    const cause = quote((error as Error).message);
    return fault('FORMAT', `the file is damaged: ${what} is not JSON: ${cause}`);
  }
}

export function decodeText(what: string, bytes: Uint8Array): string {
  return unlessMalformed(what, () => new TextDecoder('utf-8', { fatal: true }).decode(bytes));
}

export function parseJson(
  what: string,
  text: string,
  revive?: (key: string, value: unknown) => unknown,
): unknown {
  checkComplexity(what, text);
  return unlessMalformed(what, (): unknown => JSON.parse(text, revive));
}
