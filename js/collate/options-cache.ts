// Remembering the options of the last collate, and with them the structure of its samples.
// Options may be a fresh literal on each call, or one object that changes, so their contents decide.
import { readCollateOptions } from './options.js';
import { StructureCache } from './structure.js';

const ARRAY = Symbol('array');
const OBJECT = Symbol('object');
const END = Symbol('end');

/** Larger options are read afresh on each call. The limit also ends a cycle. */
const MOST_CONTENTS = 256;

/** Adds all keys and values to `contents`. False if there is more than a little plain data. */
function listContents(value: unknown, contents: unknown[]): boolean {
  if (contents.length > MOST_CONTENTS) return false;
  if (typeof value !== 'object' || value === null) {
    contents.push(value);
    return true;
  }
  if (Array.isArray(value)) {
    contents.push(ARRAY);
    for (let i = 0; i < value.length; i++) if (!listContents(value[i], contents)) return false;
  } else {
    if (Object.getPrototypeOf(value) !== Object.prototype) return false;
    contents.push(OBJECT);
    for (const key of Object.getOwnPropertyNames(value)) {
      contents.push(key);
      if (!listContents((value as Record<string, unknown>)[key], contents)) return false;
    }
  }
  contents.push(END);
  return true;
}

let last: { contents: unknown[]; structures: StructureCache } | undefined;

export function structuresFor(op: string, options: unknown): StructureCache {
  const contents: unknown[] = [];
  const isComparable = listContents(options, contents);
  if (isComparable && last?.contents.length === contents.length) {
    if (last.contents.every((each, i) => Object.is(each, contents[i]))) return last.structures;
  }
  const structures = new StructureCache(readCollateOptions(op, options));
  if (isComparable) last = { contents, structures };
  return structures;
}
