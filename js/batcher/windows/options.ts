// Reading the batcher's option `windows` into a checked copy.
import {
  isList,
  readChoice,
  readIntOrInts,
  readObject,
  readOptions,
} from '../../base/arguments.js';
import { fail, refuse } from '../../base/errors.js';
import { readKeep, readSize, stepOf, type Cutting } from '../../collate/plan-windows.js';
import { readName, type TrimRules } from '../run/trim.js';
import type { Merge } from '../types.js';

const MERGES: readonly Merge[] = ['list', 'stitch', 'mean', 'max'];

export interface WindowSettings {
  /** Each has one number for all the dimensions that are cut, or one for each. */
  lengths: number[];
  overlaps: number[];
  /** It takes the sample as `preprocess` made it. */
  keepOf: (sample: unknown) => Cutting['keep'];
  fields: string[] | undefined;
  /** The outputs that `merge` names. */
  mergeKeys: string[];
  mergeOf: (output: string) => Merge;
}

/** Whether a name of an output or a field is that of `key`, or of something nested in it. */
export function isWithin(name: string, key: string): boolean {
  return name === key || name.startsWith(`${key}.`);
}

function readSizes(op: string, what: string, value: unknown, least: number): number[] {
  const sizes = readIntOrInts(op, what, value);
  if (sizes.length === 0) refuse(op, what, 'a number, or one for each padDim', value);
  return sizes.map((size) => readSize(op, what, size, least));
}

function readFields(op: string, value: unknown): string[] | undefined {
  if (value === undefined) return undefined;
  if (!isList(value) || value.length === 0) refuse(op, 'fields', 'a list of keys', value);
  return Array.from(value as unknown[], (key) => readName(op, 'fields', key ?? null) as string);
}

function readMerge(op: string, value: unknown): Pick<WindowSettings, 'mergeKeys' | 'mergeOf'> {
  const readOne = (given: unknown): Merge => MERGES[readChoice(op, 'merge', given, MERGES)];
  if (typeof value !== 'object') {
    const merge = readOne(value);
    return { mergeKeys: [], mergeOf: () => merge };
  }
  const entries = Object.entries(readObject(op, 'merge', value));
  const merges = new Map(entries.map(([key, given]) => [key, readOne(given)]));
  // Of several keys that hold an output, the innermost counts.
  const mergeKeys = [...merges.keys()].sort((a, b) => b.length - a.length);
  const mergeOf = (output: string): Merge => {
    const key = mergeKeys.find((each) => isWithin(output, each));
    return key === undefined ? 'list' : (merges.get(key) as Merge);
  };
  return { mergeKeys, mergeOf };
}

export function readWindows(caller: string, value: unknown): WindowSettings | undefined {
  if (value === undefined) return undefined;
  const op = `${caller}: windows`;
  const given = readOptions(op, value, ['length', 'overlap', 'keep', 'fields', 'merge']);
  const { keep, overlap = 0 } = given;
  const lengths = readSizes(op, 'length', given.length, 1);
  const overlaps = readSizes(op, 'overlap', overlap, 0);
  const count = Math.max(lengths.length, overlaps.length);
  if (overlaps.length !== lengths.length && Math.min(lengths.length, overlaps.length) > 1) {
    refuse(op, 'overlap', 'one number, or one for each length', overlaps);
  }
  const keepFor = typeof keep === 'function' ? (keep as (sample: unknown) => unknown) : undefined;
  const fixedKeep = readKeep(op, keepFor ? undefined : keep);
  for (let i = 0; i < count; i++) stepOf(op, cuttingAt({ lengths, overlaps }, i, fixedKeep));
  return {
    lengths,
    overlaps,
    keepOf: (sample) => (keepFor ? readKeep('windows', keepFor(sample) ?? null) : fixedKeep),
    fields: readFields(op, given.fields),
    ...readMerge(op, given.merge),
  };
}

/** How the padded dimension at this place in `padDim` is cut. */
export function cuttingAt(
  { lengths, overlaps }: Pick<WindowSettings, 'lengths' | 'overlaps'>,
  place: number,
  keep: Cutting['keep'],
): Cutting {
  return { length: lengths[place] ?? lengths[0], overlap: overlaps[place] ?? overlaps[0], keep };
}

/** The rules, with one for each stitched output that has none. It follows a field that is cut. */
export function withStitching(op: string, rules: TrimRules, windows: WindowSettings): TrimRules {
  for (const name of rules.keys()) {
    if (rules.get(name) !== null || windows.mergeOf(name) !== 'stitch') continue;
    fail(op, 'ARGUMENT', `windows.merge stitches '${name}', so trim must not be false for it`);
  }
  return {
    keys: () => rules.keys(),
    get(name) {
      const rule = rules.get(name);
      if (windows.mergeOf(name) !== 'stitch') return rule;
      return { ...rule, like: rule?.like ?? windows.fields?.[0], isForStitching: !rule };
    },
  };
}
