// The structure of a batch: a flat list of its fields, and the steps that find them in a sample.
// It is worked out from the options and one sample, and the other samples only follow the steps.
import { Kind, MAX_DEPTH } from '../../bindings/generated/abi.js';
import * as calls from '../../bindings/generated/calls.js';
import { isList, isPlainObject } from '../base/arguments.js';
import { fail, refuse, show } from '../base/errors.js';
import { asRecord } from '../input/source.js';
import { findHandle, liveNode } from '../nodes/handles.js';

import type { Fill, Settings } from './options.js';
import { withPlace } from './error-location.js';
import { toPlain } from './tensor-values.js';

/** One leaf of the batch. */
export interface Field {
  path: string[];
  /** The path joined by dots, as options and runtimes name it. */
  name: string;
  /** The path as text that no other path has, even where keys hold dots. */
  id: string;
  settings: Settings;
  fill: number | bigint;
  /** Whether `fill` is a nonzero value that was given for all keys. */
  sharesFill: boolean;
  /** The step that finds its value. */
  step: number;
  /** If it is truncated as a pair, the step that finds the segment numbers. */
  segmentsStep: number | undefined;
}

/** Takes `key` from what the step `parent` found. The first step finds the sample itself. */
interface Step {
  parent: number;
  key: string;
  /** The key in the batch that it leads to, for messages. */
  path: string[];
  /** The keys that what it finds must have, where the batch takes all of them. */
  keys: string[] | undefined;
}

export interface Structure {
  /** The options for all keys. */
  settings: Settings;
  fields: Field[];
  steps: Step[];
  /** Whether its one field is at the key `data`, so that a bare array is that field's value. */
  isBare: boolean;
}

/** A sample, as what each step of its structure found. */
export interface Located {
  structure: Structure;
  found: unknown[];
}

const MISSING = Symbol('missing');

// One object can be reached by more paths than there is time to follow.
const MAX_OBJECTS = 2 ** 16;

export function checkNesting(op: string, depth: number, objects: number): void {
  if (depth < MAX_DEPTH && objects <= MAX_OBJECTS) return;
  fail(op, 'LIMIT', 'a sample is past the limit of 64 levels or 2^16 nested objects');
}

/** A sample's top level. Anything but a dict gets the key `data`. */
function topLevelOf(op: string, sample: unknown): unknown {
  if (typeof sample !== 'object' || isList(sample)) return { data: sample };
  if (sample === null) refuse(op, 'each sample', 'an object or an array', sample);
  if (isPlainObject(sample)) return sample;
  const handle = findHandle(sample);
  const isBare = handle ? calls.nodeFamily(liveNode(op, handle)) < Kind.dict : asRecord(sample);
  return isBare ? { data: sample } : toPlain(op, sample);
}

function childOf(op: string, parent: unknown, key: string): unknown {
  if (typeof parent !== 'object' || parent === null || !Object.hasOwn(parent, key)) return MISSING;
  return toPlain(op, (parent as Record<string, unknown>)[key]);
}

function isNested(value: unknown): boolean {
  return !isList(value) && isPlainObject(value) && !asRecord(value);
}

function refuseMissing(op: string, key: string): never {
  return fail(op, 'KEY', `the key ${show(key)} is missing`);
}

/** Works out the structure from a sample. `index` is the sample's number in messages. */
function findStructure(op: string, all: Settings, sample: unknown, index: number): Located {
  const fields: Field[] = [];
  const steps: Step[] = [{ parent: 0, key: '', path: [], keys: undefined }];
  const found: unknown[] = [];
  let objects = 0;

  function addStep(parent: number, key: string, path: string[]): number {
    steps.push({ parent, key, path, keys: undefined });
    const value = childOf(op, found[parent], key);
    if (value === MISSING) refuseMissing(op, key);
    found.push(value);
    return steps.length - 1;
  }

  function addObject(step: number, settings: Settings, fill: Fill): void {
    const { path } = steps[step];
    objects++;
    checkNesting(op, path.length, objects);
    const keys = settings.fields ? [...settings.fields.keys()] : Object.keys(found[step] as object);
    if (!settings.fields) steps[step].keys = keys;
    for (const key of fill instanceof Map ? fill.keys() : []) {
      if (!keys.includes(key)) fail(op, 'KEY', `paddingValue names no field ${show(key)}`);
    }
    for (const key of keys) {
      const own = settings.fields?.get(key);
      const ownPath = [...path, key];
      let last = step;
      for (const part of own?.from ?? [key]) last = addStep(last, part, ownPath);
      const inherited = fill instanceof Map ? (fill.get(key) ?? 0) : fill;
      addValue(last, own ?? settings, own?.fill ?? inherited);
    }
  }

  function addValue(step: number, settings: Settings, fill: Fill): void {
    const { path } = steps[step];
    if (isNested(found[step])) {
      if (settings.extras.length > 0) refuseExtras(op);
      addObject(step, settings, fill);
      return;
    }
    if (fill instanceof Map) refuse(op, 'paddingValue', 'a number', fill);
    const isForAll = fill === all.fill && (settings === all || settings.fill === undefined);
    const sharesFill = isForAll && Number(fill) !== 0;
    const id = path.map((key) => `${key.length}:${key}`).join('');
    const segments = settings.dims.length > 0 ? settings.pair?.segments : undefined;
    const segmentsStep = segments?.reduce((last, key) => addStep(last, key, segments), 0);
    const name = path.join('.');
    fields.push({ path, name, id, settings, fill, sharesFill, step, segmentsStep });
  }

  try {
    found.push(topLevelOf(op, sample));
    addObject(0, all, all.fill ?? 0);
  } catch (error) {
    // Only a step that could not be taken is this sample's fault. The rest is the options'.
    const isSampleAtFault = found.length < steps.length;
    throw withPlace(error, steps[steps.length - 1].path, isSampleAtFault ? index : undefined);
  }
  const isBare = fields.length === 1 && steps.length === 2 && steps[1].key === 'data';
  return { structure: { settings: all, fields, steps, isBare }, found };
}

export function refuseExtras(op: string): never {
  return fail(op, 'ARGUMENT', 'a mask, lengths or positions need an array to pad');
}

/** Puts what each step finds in `sample` into `found`. */
function followSteps(
  op: string,
  { steps }: Structure,
  sample: unknown,
  index: number,
  found: unknown[],
): void {
  let at = 0;
  try {
    found[0] = topLevelOf(op, sample);
    for (at = 1; at < steps.length; at++) {
      found[at] = childOf(op, found[steps[at].parent], steps[at].key);
    }
  } catch (error) {
    throw withPlace(error, steps[at].path, index);
  }
}

/** Refuses a sample that lacks a key of the structure, or has one more. Their order is free. */
function checkKeys(op: string, { steps }: Structure, found: unknown[], index: number): void {
  let at = 0;
  try {
    for (; at < steps.length; at++) {
      const { key, keys } = steps[at];
      if (found[at] === MISSING) refuseMissing(op, key);
      if (!keys) continue;
      const own = Object.keys(found[at] ?? {});
      if (own.length <= keys.length) continue;
      const extra = own.find((each) => !keys.includes(each));
      fail(op, 'KEY', `the first sample has no key ${show(extra)}`);
    }
  } catch (error) {
    throw withPlace(error, steps[at].path, index);
  }
}

/** Fills `found` for a sample that must have the structure of another. */
export function locateLike(
  op: string,
  structure: Structure,
  sample: unknown,
  index: number,
  found: unknown[],
): void {
  if (structure.isBare && isList(sample)) {
    found[1] = sample;
    return;
  }
  followSteps(op, structure, sample, index, found);
  checkKeys(op, structure, found, index);
}

/** Whether `findStructure` would give this very structure for the sample. */
function isExactMatch({ fields, steps }: Structure, found: unknown[]): boolean {
  if (found.includes(MISSING) || fields.some(({ step }) => isNested(found[step]))) return false;
  return steps.every(({ keys }, at) => {
    if (!keys) return true;
    if (at > 0 && !isNested(found[at])) return false;
    const own = Object.keys(found[at] as object);
    return own.length === keys.length && own.every((key, i) => key === keys[i]);
  });
}

/** Finds the structures of samples under one set of options, reusing the last while it matches. */
export class StructureCache {
  #last: Structure | undefined;

  constructor(readonly settings: Settings) {}

  locate(op: string, sample: unknown, index: number): Located {
    const structure = this.#last;
    if (structure) {
      const found: unknown[] = [];
      followSteps(op, structure, sample, index, found);
      if (isExactMatch(structure, found)) return { structure, found };
    }
    const located = findStructure(op, this.settings, sample, index);
    this.#last = located.structure;
    return located;
  }
}
