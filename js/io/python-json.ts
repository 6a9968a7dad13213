// JSON as Python's json module has it, in which non-tensors are saved. Unlike JavaScript's, it has
// NaN, the infinities, -0.0 and integers of any size.
import { isPlainObject } from '../base/arguments.js';
import { describeValue, failAt, fault, type Path } from './errors.js';
import { checkComplexity, isList, isObject, parseJson } from './json.js';
import { checkHeaderBytes, MAX_DIGITS, MAX_LEVELS } from './limits.js';

/** An escape or a quote, which tell where the strings are, or a number that JSON.parse may not keep. */
const TOKENS = /\\.|"|NaN|-?Infinity|-?\d[\d.eE+-]{15,}/g;

/** Undefined for a number that JSON.parse reads rightly. */
function unusualNumber(token: string): number | bigint | undefined {
  if (/NaN|Infinity/.test(token)) return Number(token);
  if (!/^-?\d+$/.test(token) || Number.isSafeInteger(Number(token))) return undefined;
  if (token.replace('-', '').length > MAX_DIGITS) {
    fault('LIMIT', `an integer is past the limit of ${MAX_DIGITS} digits`);
  }
  return BigInt(token);
}

/** An integer past 2^53 becomes a bigint. */
export function parsePythonJson(what: string, text: string): unknown {
  if (!/NaN|Infinity|\d{16}/.test(text)) return parseJson(what, text);
  checkComplexity(what, text);
  // Each such number passes through JSON.parse as an object with a key that no file can foresee.
  const key = Math.random().toString(36);
  const numbers: (number | bigint)[] = [];
  let isInString = false;
  const plain = text.replace(TOKENS, (token) => {
    if (token === '"') isInString = !isInString;
    const number = isInString ? undefined : unusualNumber(token);
    return number === undefined ? token : `{"${key}":${numbers.push(number) - 1}}`;
  });
  if (numbers.length === 0) return parseJson(what, text);
  return parseJson(what, plain, (_, value) =>
    isObject(value) && key in value ? numbers[value[key] as number] : value,
  );
}

function textOfNumber(value: number): string {
  if (Object.is(value, -0)) return '-0.0';
  // Written out in full, a large whole number would be read as an integer, and so as a bigint.
  return Math.abs(value) > Number.MAX_SAFE_INTEGER ? value.toExponential() : String(value);
}

function textOf(value: unknown): string {
  if (typeof value === 'number') return textOfNumber(value);
  if (typeof value === 'bigint') return String(value);
  if (isList(value)) return `[${value.map(textOf).join(',')}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const pairs = value instanceof Map ? [...(value as Map<string, unknown>)] : Object.entries(value);
  const given = pairs.filter(([, part]) => part !== undefined);
  return `{${given.map(([key, part]) => `${JSON.stringify(key)}:${textOf(part)}`).join(',')}}`;
}

/** A Map is written as an object with its keys in order. A field that is undefined is left out. */
export function jsonText(what: string, value: object): string {
  let text: string;
  try {
    text = textOf(value);
  } catch (error) {
    // The values were checked, so only the engine's limit on a string's length is left to fail.
    return fault('LIMIT', `${what} is past the limit of 100 MB (${(error as Error).message})`);
  }
  checkComplexity(what, text);
  return text;
}

export function jsonBytes(what: string, value: object, ending = ''): Uint8Array {
  const bytes = new TextEncoder().encode(jsonText(what, value) + ending);
  checkHeaderBytes(what, bytes.length);
  return bytes;
}

/** Refuses a non-tensor's value unless it would load as it is. */
export function checkJsonValue(value: unknown, path: Path, depth = 0): void {
  if (value === null || ['string', 'boolean', 'number'].includes(typeof value)) return;
  const refuse = (what: string): never =>
    failAt(path, 'DTYPE', `a non-tensor is saved as JSON, which cannot hold ${what}`);
  if (typeof value === 'bigint') {
    if (unusualNumber(String(value)) !== undefined) return;
    refuse('a bigint below 2^53 but as a number; convert it with Number(), or use an int64 tensor');
  }
  if (depth === MAX_LEVELS) {
    failAt(path, 'LIMIT', `a non-tensor holds itself, or nests past ${MAX_LEVELS} levels`);
  }
  if (!isList(value) && !isPlainObject(value)) return refuse(describeValue(value));
  const parts = isList(value) ? value : Object.values(value);
  for (const part of parts) checkJsonValue(part, path, depth + 1);
  if (Object.keys(value).length > parts.length) refuse('an array that has named properties');
  const isSymbolKey = (key: symbol): boolean => ({}).propertyIsEnumerable.call(value, key);
  if (Object.getOwnPropertySymbols(value).some(isSymbolKey)) refuse('a symbol as a key');
}
