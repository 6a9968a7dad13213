// Where one sample is cut: which of its fields, in which dimensions, and into which windows.
import { numelOf } from '../../base/dtypes.js';
import { fail, refuse, showList } from '../../base/errors.js';
import {
  axisOf,
  MOST_WINDOWS,
  rangeAt,
  type Axis,
  type Cutting,
} from '../../collate/plan-windows.js';
import type { Selection, Span } from '../../collate/spans.js';
import { resolveDim } from '../../collate/split-rows.js';
import type { Field, Structure } from '../../collate/structure.js';
import type { WindowRange } from '../../collate/types.js';
import { isEmptyList, type Value } from '../../collate/values.js';
import { cuttingAt, isWithin, type WindowSettings } from './options.js';

const op = 'windows';

/** Says for each field whether it is cut. */
function chooseFields(structure: Structure, values: Value[], names: string[] | undefined) {
  const { fields, settings } = structure;
  const isArray = fields.map(
    (field, at) => values[at].shape.length * field.settings.dims.length > 0,
  );
  if (!names) {
    const isPadded = fields.map((field, at) => isArray[at] && field.settings.pads);
    return isPadded.includes(true) ? isPadded : isArray;
  }
  for (const name of names) {
    // A mask or a constant is made for each window, so naming one does no harm.
    const isKnown = fields.some((field) => isWithin(field.name, name));
    if (isKnown || settings.keys?.includes(name)) continue;
    fail(op, 'KEY', `fields names '${name}', which is no field of the batch`);
  }
  return fields.map((field, at) => isArray[at] && names.some((name) => isWithin(field.name, name)));
}

/** A `[]` has no rank yet, and nothing to cut. */
function dimsToCut({ settings }: Field, value: Value): number[] {
  if (isEmptyList(value)) return settings.dims.map(() => 0);
  return settings.dims.map((dim) => resolveDim(op, dim, value.shape.length));
}

function spansOf({ keep, size }: Axis, { start, end }: WindowRange): Span[] {
  const spans = [{ start, size: end - start }];
  if (keep[0] > 0) spans.unshift({ start: 0, size: keep[0] });
  if (keep[1] > 0) spans.push({ start: size - keep[1], size: keep[1] });
  return spans;
}

export class Tiling {
  /** The dimensions that are cut, in the order of `padDim`. */
  readonly axes: Axis[];
  readonly count: number;
  /** For each field that is cut, its dimension for each axis. */
  readonly dimsByField: (number[] | undefined)[];

  constructor(
    settings: WindowSettings,
    structure: Structure,
    values: Value[],
    keep: Cutting['keep'],
  ) {
    const { fields } = structure;
    this.dimsByField = chooseFields(structure, values, settings.fields).map((isCut, at) =>
      isCut ? dimsToCut(fields[at], values[at]) : undefined,
    );
    const sizes = this.#sharedSizes(fields, values);
    for (const [what, given] of Object.entries({
      length: settings.lengths,
      overlap: settings.overlaps,
    })) {
      if (given.length === 1 || given.length === sizes.length) continue;
      refuse(op, what, 'one number, or one for each padDim', given);
    }
    if (sizes.length > 1 && keep[0] + keep[1] > 0) {
      fail(op, 'ARGUMENT', 'keep needs a single padDim, and tiles have several');
    }
    this.axes = sizes.map((size, place) => axisOf(op, size, cuttingAt(settings, place, keep)));
    this.count = numelOf(this.axes.map(({ count }) => count));
    if (this.count > MOST_WINDOWS)
      fail(op, 'LIMIT', `${this.count} tiles are past the limit of 2^22`);
  }

  /** A window's place among the ranges of each axis. */
  placesOf(window: number): number[] {
    const places = new Array<number>(this.axes.length);
    for (let i = places.length - 1, rest = window; i >= 0; i--) {
      const { count } = this.axes[i];
      places[i] = rest % count;
      rest = Math.floor(rest / count);
    }
    return places;
  }

  rangesOf(window: number): WindowRange[] {
    return this.placesOf(window).map((place, i) => rangeAt(this.axes[i], place));
  }

  /** What a window takes of each field that is cut. A sample that fits is not cut at all. */
  selectionsOf(window: number): (Selection | undefined)[] | undefined {
    if (this.count === 1) return undefined;
    const spans = this.rangesOf(window).map((range, i) => spansOf(this.axes[i], range));
    return this.dimsByField.map((dims) => {
      if (!dims) return undefined;
      const selection: Selection = [];
      dims.forEach((dim, i) => (selection[dim] = spans[i]));
      return selection;
    });
  }

  /** The ranges as `finish` gets them. */
  listWindows(): WindowRange<number | number[]>[] {
    return Array.from({ length: this.count }, (_, window) => {
      const ranges = this.rangesOf(window);
      if (ranges.length === 1) return ranges[0];
      return { start: ranges.map(({ start }) => start), end: ranges.map(({ end }) => end) };
    });
  }

  #sharedSizes(fields: Field[], values: Value[]): number[] {
    const cut = this.dimsByField.flatMap((dims, at) =>
      dims ? { name: fields[at].name, sizes: dims.map((dim) => values[at].shape[dim]) } : [],
    );
    if (cut.length === 0) fail(op, 'ARGUMENT', 'fields finds no array to cut in the sample');
    const [first] = cut;
    const other = cut.find(({ sizes }) => sizes.join() !== first.sizes.join());
    if (!other) return first.sizes;
    const [one, two] = [first, other].map(({ name, sizes }) => `'${name}' has ${showList(sizes)}`);
    const advice = 'name those to cut in windows.fields';
    return fail(op, 'SHAPE', `the fields must be equally long, but ${one} and ${two}; ${advice}`);
  }
}
