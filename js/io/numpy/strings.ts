// numpy's Unicode arrays: each string is `width` 32-bit code points, with zeros after its end.
import { describeValue, expect, fault, failAt, type Path } from '../errors.js';
import { MAX_STRING_BYTES, MAX_STRING_LENGTH, MAX_VALUES } from '../limits.js';
import { elementsIn } from '../loading.js';
import type { Parser } from '../parser.js';
import { PIECE_BYTES } from '../pieces.js';

export const CODE_BYTES = 4;
const LAST_CODE_POINT = 0x10ffff;
/** An engine takes only so many arguments in one call. */
const CODES_A_CALL = 2 ** 12;

/** Counts the strings of one file against the limits. */
export class StringBudget {
  private count = 0;
  private bytes = 0;

  spend(count: number, width: number): void {
    if (width > MAX_STRING_LENGTH) fault('LIMIT', 'a string is past the limit of 2^24 characters');
    this.count += count;
    this.bytes += count * width * CODE_BYTES;
    if (this.count > MAX_VALUES) fault('LIMIT', 'the file is past the limit of 2^23 strings');
    if (this.bytes >= MAX_STRING_BYTES) fault('LIMIT', 'the strings are past the limit of 1 GiB');
  }
}

function decode(codes: Uint32Array): string {
  let length = codes.length;
  while (length > 0 && codes[length - 1] === 0) length--;
  let text = '';
  for (let at = 0; at < length; at += CODES_A_CALL) {
    text += String.fromCodePoint(...codes.subarray(at, Math.min(length, at + CODES_A_CALL)));
  }
  return text;
}

function stringsAPiece(width: number): number {
  return Math.ceil(PIECE_BYTES / CODE_BYTES / Math.max(1, width));
}

export function* parseStrings({
  count,
  width,
  isBigEndian,
}: {
  count: number;
  width: number;
  isBigEndian: boolean;
}): Parser<string[]> {
  const strings: string[] = [];
  while (strings.length < count) {
    const inPiece = Math.min(stringsAPiece(width), count - strings.length);
    const bytes = yield inPiece * width * CODE_BYTES;
    const codes = elementsIn(bytes, { dtype: 'uint32' }, isBigEndian).data as Uint32Array;
    expect(
      codes.every((code) => code <= LAST_CODE_POINT),
      'its strings to be Unicode',
    );
    for (let at = 0; at < inPiece; at++) {
      strings.push(decode(codes.subarray(at * width, (at + 1) * width)));
    }
  }
  return strings;
}

/** The width that these values need, once they are known to be strings that numpy can hold. */
export function widthOfStrings(values: readonly unknown[], path: Path): number {
  let width = 1;
  for (const value of values) {
    if (typeof value !== 'string') {
      failAt(path, 'DTYPE', `of non-tensors, npz holds only strings, not ${describeValue(value)}`);
    }
    if (value.endsWith('\0')) failAt(path, 'DTYPE', 'npz cannot hold a string that ends in NUL');
    if (value.length > width) width = Math.max(width, [...value].length);
  }
  return width;
}

export function* piecesOfStrings(strings: readonly string[], width: number): Generator<Uint8Array> {
  const step = stringsAPiece(width);
  for (let first = 0; first < strings.length; first += step) {
    const some = strings.slice(first, first + step);
    const codes = new Uint32Array(some.length * width);
    some.forEach((text, at) => {
      codes.set(
        Array.from(text, (character) => character.codePointAt(0) as number),
        at * width,
      );
    });
    yield new Uint8Array(codes.buffer);
  }
}
