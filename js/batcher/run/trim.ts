// Cutting a model's outputs to each sample's own length.
import { fail } from '../../base/errors.js';
import {
  readFunction,
  readIntOrInts,
  readKey,
  readObject,
  readOptions,
} from '../../base/arguments.js';
import type { PadDim } from '../../collate/field-tensors.js';
import { nameOfExtra, type Layout, type Part } from '../queue/layout.js';
import type { QueuedSample } from '../queue/samples.js';
import { resolveDim, UNTRIMMED, type Window, type Windows } from '../../collate/split-rows.js';
import type { Field } from '../../collate/structure.js';
import type { FollowedInput } from '../../base/runners.js';

export interface Rule {
  like?: string;
  dims?: number[];
  length?: (length: number) => number;
  /** Whether it is trimmed only because `windows.merge` stitches it. */
  isForStitching?: boolean;
}

/** By output. Null turns off what the runner would have trimmed. */
export interface TrimRules {
  /** The outputs that the option `trim` names. */
  keys(): Iterable<string>;
  get(output: string): Rule | null | undefined;
}

/** Says that the dimension `dim` of an output follows a padded dimension of an input. */
interface Link {
  dim: number;
  /** The input's place among a sample's parts. */
  part: number;
  /** The dimension's place among that part's padDims. */
  padDim: number;
}

const OTHER_MERGE = 'give this output another way to merge in windows.merge';

export function readName(op: string, what: string, key: unknown): string | undefined {
  return key === undefined ? key : readKey(`${op}: ${what}`, key).join('.');
}

export function readTrim(caller: string, trim: unknown = {}): TrimRules {
  const op = `${caller}: trim`;
  const readRule = (value: unknown): Rule | null => {
    if (typeof value === 'boolean') return value ? {} : null;
    const given = readObject(op, 'each entry', value);
    const { like, dim, length } = readOptions(op, given, ['like', 'dim', 'length']);
    return {
      like: readName(op, 'like', like),
      dims: dim === undefined ? dim : readIntOrInts(op, 'dim', dim),
      length: length === undefined ? length : readFunction(op, length as Rule['length']),
    };
  };
  return new Map(
    Object.entries(readObject(caller, 'trim', trim)).map(([k, v]) => [k, readRule(v)]),
  );
}

/**
 * Refuses a `length` that is being given the size of the default padDim, where the output plainly
 * follows another dimension: an image's channels, say, and not its width.
 */
function checkPadDim(
  op: string,
  length: (size: number) => number,
  { field, shape }: Part,
  inputSize: number,
  outputSize: number,
): void {
  if (field.settings.isPadDimGiven || shape.length < 2) return;
  const tryLength = (size: number): number => {
    try {
      return length(size);
    } catch {
      // If a sample has this size, it fails by itself when it is trimmed.
      return NaN;
    }
  };
  const dropsMost = tryLength(inputSize) < outputSize / 2;
  if (!dropsMost) return;
  // Pictures are often square, and it is mostly their last dimension that varies.
  for (let dim = shape.length - 1; dim > 0; dim--) {
    if (tryLength(shape[dim]) !== outputSize) continue;
    const cause = `the output's size ${outputSize} follows dimension ${dim} of '${field.name}'`;
    fail(op, 'SHAPE', `${cause}, but trim was given the size of dimension 0; set padDim: ${dim}`);
  }
}

/** The name of the positions that a field makes, or null. */
function positionsOf(field: Field): string | null {
  const { positions } = field.settings;
  return positions ? nameOfExtra(field, positions) : null;
}

/** The output's dimensions for a rule that names none, or none if there is no safe guess. */
function usualDims(rule: Rule, { shape, padDims }: Part, rowShape: number[]): number[] {
  const leading = padDims.map((_, i) => i);
  if (shape.length !== rowShape.length) return leading;
  const own = padDims.map(({ dim }) => dim);
  // With a length there is no size to check a guess against.
  return rule.length && own.some((dim, i) => dim !== i) ? [] : own;
}

/** The part that gives an entry of the batch its sizes: its own, or the one that it is made from. */
export function findPart({ parts, structure }: Layout, name: string | undefined): number {
  const constant = structure.settings.constants?.find(({ key }) => key === name);
  const model = constant?.like ?? name;
  return parts.findIndex(({ field }) => field.name === model || positionsOf(field) === model);
}

/** The size that the input had in the batch. */
function inputSize(batch: QueuedSample[], { part, padDim }: Link): number {
  let most = 0;
  for (const { layout } of batch) {
    most = Math.max(most, layout.parts[part].padDims[padDim].paddedSize);
  }
  return most;
}

/** The part that an output follows by its rule, and the output's dimensions that follow it. */
export function followedDims(
  op: string,
  rule: Rule,
  layout: Layout,
  rowShape: number[],
): { part: number; dims: number[] } {
  const { parts, lengthPart } = layout;
  const like = rule.like ?? lengthPart?.field.name;
  const part = findPart(layout, like);
  const padDimCount = part < 0 ? 0 : parts[part].padDims.length;
  if (padDimCount === 0) fail(op, 'KEY', `trim finds no padded field '${like}'`);
  const dims = rule.dims ?? usualDims(rule, parts[part], rowShape);
  // Several dimensions may follow a single padDim, as those of an attention map do.
  if (padDimCount > 1 ? dims.length !== padDimCount : dims.length === 0) {
    fail(op, 'ARGUMENT', `expected trim to give a dim for each padDim of '${like}'`);
  }
  return { part, dims: dims.map((dim) => resolveDim(op, dim, rowShape.length)) };
}

function linksOfRule(op: string, rule: Rule, batch: QueuedSample[], rowShape: number[]): Link[] {
  const { parts } = batch[0].layout;
  if (rule.isForStitching && rowShape.length === 0) {
    fail(op, 'SHAPE', `one value for each window cannot be stitched; ${OTHER_MERGE}`);
  }
  const { part, dims } = followedDims(op, rule, batch[0].layout, rowShape);
  return dims.map((dim, i) => {
    const link = { dim, part, padDim: i % parts[part].padDims.length };
    const size = rowShape[link.dim];
    const expected = inputSize(batch, link);
    if (rule.length) checkPadDim(op, rule.length, parts[part], expected, size);
    if (rule.length || size === expected) return link;
    const advice = `give trim a length or a dim${rule.isForStitching ? `, or ${OTHER_MERGE}` : ''}`;
    return fail(op, 'SHAPE', `expected a size of ${expected}, got ${size}; ${advice}`);
  });
}

function linksOfRunner(
  follows: FollowedInput[],
  batch: QueuedSample[],
  rowShape: number[],
): Link[] {
  const { layout } = batch[0];
  const links: Link[] = [];
  for (const { dim, input, inputDim } of follows) {
    const part = findPart(layout, input);
    if (part < 0 || links.some((link) => link.dim === dim)) continue;
    const { field, padDims } = layout.parts[part];
    // Positions have only the dimensions that are padded.
    const isAtInputDim = (each: PadDim, place: number): boolean =>
      (positionsOf(field) === input ? place : each.dim) === inputDim;
    const padDim = padDims.findIndex(isAtInputDim);
    const link = { dim, part, padDim };
    if (padDim >= 0 && rowShape[dim] === inputSize(batch, link)) links.push(link);
  }
  return links;
}

function windowOf({ dim, part, padDim }: Link, { layout }: QueuedSample, rule?: Rule): Window {
  const { field, padDims } = layout.parts[part];
  const { size } = padDims[padDim];
  const start = field.settings.padsLeft ? undefined : 0;
  return { dim, start, size: rule?.length ? rule.length(size) : size };
}

export function trimmerFor(
  op: string,
  rules: TrimRules,
  batch: QueuedSample[],
  followsAt: (path: string[]) => FollowedInput[],
): (path: string[], rowShape: number[]) => Windows {
  return (path, rowShape) => {
    const rule = rules.get(path.join('.'));
    if (rule === null) return UNTRIMMED;
    const links = rule
      ? linksOfRule(op, rule, batch, rowShape)
      : linksOfRunner(followsAt(path), batch, rowShape);
    if (links.length === 0) return UNTRIMMED;
    return (row) => links.map((link) => windowOf(link, batch[row], rule));
  };
}
