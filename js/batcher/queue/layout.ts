// What a batcher needs to know of a sample's shapes. Samples of equal shapes share one layout.
import { fail } from '../../base/errors.js';
import { measure, type PadDim } from '../../collate/field-tensors.js';
import { withPlace } from '../../collate/error-location.js';
import type { Entry } from '../../collate/options.js';
import type { Field, Structure } from '../../collate/structure.js';
import type { Form, Value } from '../../collate/values.js';

const op = 'submit';

/** One field of a sample, without its elements. */
export interface Part extends Form {
  field: Field;
  /** The field's place in the structure, and so among the sample's values. */
  at: number;
  padDims: PadDim[];
}

export interface Layout {
  structure: Structure;
  /** Sorted by path, so that the samples of a group line up however their keys were ordered. */
  parts: Part[];
  /** The part whose size is the sample's length. */
  lengthPart: Part | undefined;
  length: number;
  /** Spells out all that must be equal in the samples of one batch. */
  group: string;
  /** The group, and the sizes that the sample would be padded to alone. */
  sizeGroup: string;
  /** Whether a `[]` is still to be measured, once other samples have shown its rank. */
  isIncomplete: boolean;
}

function findLengthPart(parts: Part[], lengthKey: string | undefined): Part | undefined {
  if (lengthKey === undefined) {
    const arrays = parts.filter(({ padDims }) => padDims.length > 0);
    return arrays.find(({ field }) => field.settings.pads) ?? arrays[0];
  }
  const part = parts.find(({ field }) => field.name === lengthKey);
  return part ?? fail(op, 'KEY', `lengthKey '${lengthKey}' is no field`);
}

function groupOf(parts: Part[]): string {
  let group = '';
  for (const { field, dtype, shape, padDims } of parts) {
    group += field.id + dtype;
    shape.forEach((size, dim) => {
      const padDim = padDims.find((each) => each.dim === dim);
      group += padDim && field.settings.pads ? ' *' : ` ${padDim?.size ?? size}`;
    });
    group += ';';
  }
  return group;
}

interface Measuring {
  /** The sample's number in messages. */
  index: number;
  lengthKey: string | undefined;
  /** For each field, whether it is a `[]` that is to be left unmeasured. */
  areLeftForLater?: boolean[];
}

/** Checks a sample's values, one for each field, against the options, and measures them. */
export function findLayout(
  structure: Structure,
  values: Form[],
  { index, lengthKey, areLeftForLater = [] }: Measuring,
): Layout {
  const parts = structure.fields.map((field, at): Part => {
    const { dtype, shape } = values[at];
    try {
      const padDims = areLeftForLater[at] ? [] : measure(op, field.settings, shape);
      return { field, at, dtype, shape, padDims };
    } catch (error) {
      throw withPlace(error, field.path, index);
    }
  });
  const lengthPart = findLengthPart(parts, lengthKey);
  let length = 1;
  for (const { paddedSize } of lengthPart?.padDims ?? []) length *= paddedSize;
  parts.sort((a, b) => (a.field.id < b.field.id ? -1 : 1));
  const group = groupOf(parts);
  const sizes = parts.flatMap(({ padDims }) => padDims.map(({ paddedSize }) => paddedSize));
  const sizeGroup = group + sizes.join();
  const isIncomplete = areLeftForLater.includes(true);
  return { structure, parts, lengthPart, length, group, sizeGroup, isIncomplete };
}

/** The name in the batch of a mask, lengths or positions that a field makes. */
export function nameOfExtra({ path }: Field, { key }: Entry): string {
  return [...path.slice(0, -1), key].join('.');
}

/** The names of the entries that can tell a model where this part is padded. */
export function marksOf({ field }: Part): string[] {
  const { mask, lengths } = field.settings;
  const made = [mask, lengths].flatMap((extra) => (extra ? nameOfExtra(field, extra) : []));
  return /mask$/i.test(field.name) ? [...made, field.name] : made;
}

/** A small whole number, which is equal for values of equal shapes. */
export function hashShapes(values: Value[]): number {
  let hash = 0;
  for (const { shape } of values) {
    for (const size of shape) hash = (Math.imul(hash, 8191) + size) & 0x3fffffff;
  }
  return hash;
}

/** Whether values of the layout's structure have its dtypes and shapes. */
export function fitsLayout({ parts }: Layout, values: Value[]): boolean {
  for (const { at, dtype, shape } of parts) {
    const value = values[at];
    if (value.dtype !== dtype || value.shape.length !== shape.length) return false;
    for (let dim = 0; dim < shape.length; dim++) if (value.shape[dim] !== shape[dim]) return false;
  }
  return true;
}
