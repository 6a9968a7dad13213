// Reading collate's options into a checked copy, which a batcher keeps for all its batches.
import { Cut } from '../../bindings/generated/abi.js';
import {
  isPlainObject,
  readChoice,
  readFlag,
  readInt,
  readIntOrInts,
  readInts,
  readKey,
  readObject,
  readOptions,
  readScalar,
} from '../base/arguments.js';
import { readDType, type DType } from '../base/dtypes.js';
import { fail, refuse } from '../base/errors.js';
import { readFill } from '../core/pad.js';
import type { Draft } from '../input/entries.js';

/** One padding value, or one for each key. */
export type Fill = number | bigint | Map<string, Fill>;

/** A tensor to add to the batch. */
export interface Entry {
  key: string;
  dtype: DType;
}

/** A field that holds one value, in the shape of the field `like`. */
export interface Constant {
  key: string;
  like: string;
  fill: number | bigint | boolean;
  /** Left out, it is that of `like`. */
  dtype: DType | undefined;
}

/** How a sample of two segments is truncated. */
export interface Pair {
  /** The path in the sample of its segment numbers. */
  segments: string[];
  keep: [atStart: number, atEndOfFirst: number, atEndOfSecond: number];
}

/** The options for all keys, or for one field. */
export interface Settings {
  dtype: DType | undefined;
  /** Undefined where a field takes the value for all keys. */
  fill: Fill | undefined;
  /** False if samples must be equal on `dims`, once truncated. */
  pads: boolean;
  dims: number[];
  isPadDimGiven: boolean;
  multiple: number[];
  length: number[];
  maxLength: number[];
  padsLeft: boolean;
  cut: Cut;
  keep: number;
  pair?: Pair;
  from?: string[];
  mask?: Entry;
  lengths?: Entry;
  positions?: Entry;
  /** Those of `mask`, `lengths` and `positions` that were asked for. */
  extras: Entry[];
  /** The fields that are read from the samples. */
  fields?: Map<string, Settings>;
  constants?: Constant[];
  /** With `fields`, all the keys of the batch, in order. */
  keys?: string[];
}

type Given = Record<string, unknown>;

const SIDES = ['right', 'left'] as const;
const PADDING_OPTIONS = [
  'dtype',
  'pad',
  'paddingValue',
  'paddingSide',
  'padDim',
  'padToMultipleOf',
  'length',
  'maxLength',
  'truncation',
] as const;
const COLLATE_OPTIONS = [...PADDING_OPTIONS, 'fields'] as const;
const FIELD_OPTIONS = [...PADDING_OPTIONS, 'from', 'mask', 'lengths', 'positions', 'like'] as const;
const CONSTANT_OPTIONS = ['like', 'fill', 'dtype'] as const;
const DEFAULTS: Settings = {
  dtype: undefined,
  fill: undefined,
  pads: true,
  dims: [0],
  isPadDimGiven: false,
  multiple: [],
  length: [],
  maxLength: [],
  padsLeft: false,
  cut: Cut.none,
  keep: 0,
  extras: [],
};

function readSide(op: string, what: string, value: unknown): 'right' | 'left' {
  return SIDES[readChoice(op, what, value, SIDES)];
}

function toFill(read: number | bigint | Draft): Fill {
  if (typeof read !== 'object') return read;
  if (read.kind !== 'dict') return (read as Draft & { kind: 'scalar' }).value;
  return new Map(read.entries.map(([key, entry]) => [key, toFill(entry)]));
}

function readPair(op: string, segments: unknown, keep: unknown = [0, 0]): Pair {
  const counts = Array.isArray(keep) ? readInts(op, 'truncation.keep', keep) : [];
  if (counts.length < 2 || counts.length > 3 || counts.some((count) => count < 0)) {
    refuse(op, 'truncation.keep', 'two or three counts with segments, as in [1, 1]', keep);
  }
  const [start, endOfFirst, endOfSecond = endOfFirst] = counts;
  const path = readKey(`${op}: truncation.segments`, segments);
  return { segments: path, keep: [start, endOfFirst, endOfSecond] };
}

function readTruncation(op: string, value: unknown): Pick<Settings, 'cut' | 'keep' | 'pair'> {
  const parts = isPlainObject(value) ? value : { side: value };
  const given = readOptions(`${op}: truncation`, parts, ['side', 'keep', 'segments']);
  const cut = Cut[readSide(op, 'truncation', given.side)];
  if (given.segments !== undefined) {
    return { cut, keep: 0, pair: readPair(op, given.segments, given.keep) };
  }
  if (Array.isArray(given.keep)) {
    refuse(op, 'truncation.keep', 'one count, since there is no segments', given.keep);
  }
  const keep = readInt(op, 'keep', given.keep, 0);
  return keep >= 0 ? { cut, keep } : refuse(op, 'truncation.keep', '0 or more', keep);
}

function readSettings(op: string, given: Given, base: Settings): Settings {
  const { dtype, paddingValue, paddingSide, padDim, truncation } = given;
  const dims = padDim === undefined ? base.dims : readIntOrInts(op, 'padDim', padDim);
  const { cut, keep, pair } = truncation === undefined ? base : readTruncation(op, truncation);
  const allKept = pair ? pair.keep[0] + pair.keep[1] + pair.keep[2] : keep;
  if (pair && dims.length > 1)
    refuse(op, 'padDim', 'one dimension, with truncation.segments', dims);

  function readSizes(what: string, value: unknown, inherited: number[], least: number): number[] {
    const sizes = value === undefined ? inherited : readIntOrInts(op, what, value);
    if (sizes.length > 1 && sizes.length !== dims.length) {
      refuse(op, what, 'one size, or one for each padDim', sizes);
    }
    for (const size of sizes) {
      if (size >= least && size < 2 ** 32) continue;
      const reason = allKept > 0 && least === allKept ? ' (keep)' : '';
      refuse(op, what, `from ${least}${reason} to 2^32`, size);
    }
    return sizes;
  }

  return {
    dtype: dtype === undefined ? base.dtype : readDType(op, dtype),
    fill:
      paddingValue === undefined ? undefined : toFill(readFill(op, 'paddingValue', paddingValue)),
    pads: readFlag(op, 'pad', given.pad, base.pads),
    dims,
    isPadDimGiven: padDim !== undefined || base.isPadDimGiven,
    multiple: readSizes('padToMultipleOf', given.padToMultipleOf, base.multiple, 1),
    length: readSizes('length', given.length, base.length, allKept),
    maxLength: readSizes('maxLength', given.maxLength, base.maxLength, allKept),
    padsLeft:
      paddingSide === undefined
        ? base.padsLeft
        : readSide(op, 'paddingSide', paddingSide) === 'left',
    cut,
    keep,
    pair,
    extras: [],
  };
}

/** Reads a field's `mask`, `lengths` or `positions`, which `what` names. */
function readExtra(
  op: string,
  field: string,
  what: string,
  value: unknown,
  usualDType: DType,
): Entry | undefined {
  if (value === undefined || value === false) return undefined;
  if (value === true) return { key: `${field}_${what}`, dtype: usualDType };
  const where = `${op}: ${what}`;
  const given = readOptions(where, isPlainObject(value) ? value : { key: value }, ['key', 'dtype']);
  const { key = `${field}_${what}`, dtype = usualDType } = given;
  if (typeof key !== 'string') refuse(op, what, 'true, a key or { key, dtype }', key);
  return { key, dtype: readDType(where, dtype) };
}

/** The options for all keys, less those that are only there for padding. */
function withoutPadding(all: Settings): Settings {
  const dims = all.maxLength.length > 0 ? all.dims : DEFAULTS.dims;
  return { ...all, dims, length: [], multiple: [] };
}

function readField(op: string, key: string, options: Given, all: Settings): Settings {
  const given = readOptions(op, options, FIELD_OPTIONS);
  const settings = readSettings(op, given, given.pad === false ? withoutPadding(all) : all);
  settings.from = given.from === undefined ? [key] : readKey(`${op}: from`, given.from);
  const mask = readExtra(op, key, 'mask', given.mask, 'bool');
  const lengths = readExtra(op, key, 'lengths', given.lengths, 'int64');
  const positions = readExtra(op, key, 'positions', given.positions, 'int64');
  const extras = [mask, lengths, positions].filter((extra) => extra !== undefined);
  return Object.assign(settings, { mask, lengths, positions, extras });
}

function readConstant(op: string, key: string, options: Given, all: Settings): Constant {
  const { like, fill = 0, dtype } = readOptions(op, options, CONSTANT_OPTIONS);
  if (typeof like !== 'string') refuse(op, 'like', 'the key of another field', like);
  return {
    key,
    like,
    fill: readScalar(op, 'fill', fill),
    dtype: dtype === undefined ? all.dtype : readDType(op, dtype),
  };
}

export function readCollateOptions(op: string, options: unknown): Settings {
  const given = readOptions(op, options, COLLATE_OPTIONS);
  const all = readSettings(op, given, DEFAULTS);
  if (given.fields === undefined) return all;
  const fields = new Map<string, Settings>();
  const constants: Constant[] = [];
  const keys = new Set<string>();

  function addKey(key: string): void {
    if (keys.has(key)) fail(op, 'KEY', `two entries would both be at '${key}'`);
    keys.add(key);
  }

  for (const [key, value] of Object.entries(readObject(op, 'fields', given.fields))) {
    const own = value === true ? {} : readObject(op, 'each of the fields', value);
    addKey(key);
    if (own.like === undefined) {
      const settings = readField(op, key, own, all);
      fields.set(key, settings);
      for (const extra of settings.extras) addKey(extra.key);
    } else {
      constants.push(readConstant(op, key, own, all));
    }
  }
  for (const { key, like } of constants) {
    if (fields.has(like)) continue;
    fail(op, 'KEY', `'${key}' is like '${like}', which is no field that the samples fill`);
  }
  return { ...all, fields, constants, keys: [...keys] };
}
