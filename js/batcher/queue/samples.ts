// A sample as it waits in a batcher: checked, measured and copied.
import { scope } from '../../api/scope.js';
import type { TensorDict } from '../../api/tensordict.js';
import { numelOf } from '../../base/dtypes.js';
import { callSynchronous } from '../../base/returned.js';
import { assemble } from '../../collate/assemble.js';
import { copyOf } from './value-copies.js';
import { findLayout, fitsLayout, hashShapes, type Layout } from './layout.js';
import type { Settings } from '../../collate/options.js';
import { withPlace } from '../../collate/error-location.js';
import { withSegments } from '../../collate/pairs.js';
import type { Cutting } from '../../collate/plan-windows.js';
import { select, selectedShape, type Selection } from '../../collate/spans.js';
import { StructureCache, type Located, type Structure } from '../../collate/structure.js';
import {
  checkOptions,
  emptyLike,
  isEmptyList,
  readValue,
  type Form,
  type Value,
} from '../../collate/values.js';

const op = 'submit';

/** Samples may bring new keys and shapes for ever, so what was learned of them is bounded. */
const MOST_FORMS = 1024;
const MOST_LAYOUTS = 2048;

export interface QueuedSample {
  /** Its number in messages. */
  index: number;
  layout: Layout;
  /** One for each field of the layout's structure. */
  values: Value[];
  /** For a window, what it takes of each value. That is copied only when its batch is collated. */
  selections?: Selections;
}

export type Selections = (Selection | undefined)[];

/** A sample that is still to be cut into windows, and so has not been measured. */
export interface WholeSample {
  index: number;
  structure: Structure;
  values: Value[];
  keep: Cutting['keep'];
}

export type Preprocess = (input: unknown) => unknown;

export interface ReaderOptions {
  preprocess: Preprocess | undefined;
  collate: Settings;
  lengthKey: string | undefined;
}

function readValues({ structure, found }: Located, index: number): Value[] {
  return structure.fields.map((field) => readValue(op, field, found[field.step], index));
}

function copyValues({ structure, found }: Located, values: Value[], index: number): Value[] {
  return structure.fields.map((field, at) => {
    let copy: Value;
    try {
      copy = copyOf(op, values[at]);
    } catch (error) {
      throw withPlace(error, field.path, index);
    }
    return withSegments(op, field, copy, found, index);
  });
}

/** The values with the shapes that they have in a window. They serve only to be measured. */
function shapedAsSelected(values: Value[], selections: Selections | undefined): Value[] {
  if (!selections) return values;
  return values.map((value, at) => {
    const selection = selections[at];
    return selection ? { ...value, shape: selectedShape(value.shape, selection) } : value;
  });
}

/** Reads the samples of one batcher. */
export class SampleReader {
  readonly #structures: StructureCache;
  #lastLayout: Layout | undefined;
  /** By the hash of their shapes. A long queue then holds few layouts, and few are worked out. */
  readonly #layouts = new Map<number, Layout>();
  /** By a field's id, the latest dtype and shape that it had, for a `[]` to take. */
  readonly #forms = new Map<string, Form>();
  readonly #lengthKey: string | undefined;
  readonly #preprocess: Preprocess | undefined;

  constructor({ preprocess, collate, lengthKey }: ReaderOptions) {
    this.#preprocess = preprocess;
    this.#lengthKey = lengthKey;
    this.#structures = new StructureCache(collate);
  }

  /** `input` is what was submitted. */
  read(input: unknown, index: number): QueuedSample {
    return this.#withSample(input, index, (sample) => {
      const located = this.#structures.locate(op, sample, index);
      const given = readValues(located, index);
      const layout = this.#measure(located.structure, given, index);
      return { index, layout, values: copyValues(located, given, index) };
    });
  }

  readWhole(input: unknown, index: number, keepOf: (sample: unknown) => Cutting['keep']) {
    return this.#withSample(input, index, (sample): WholeSample => {
      const keep = keepOf(sample);
      const located = this.#structures.locate(op, sample, index);
      const values = copyValues(located, readValues(located, index), index);
      return { index, structure: located.structure, values, keep };
    });
  }

  windowOf({ index, structure, values }: WholeSample, selections?: Selections): QueuedSample {
    const layout = this.#measure(structure, shapedAsSelected(values, selections), index);
    return { index, layout, values, selections };
  }

  /** Gives each `[]` of an incomplete sample the form that its field has in other samples. */
  complete({ index, layout, values: given, selections }: QueuedSample): QueuedSample {
    const { structure } = layout;
    const values = structure.fields.map((field, at) => {
      const form = isEmptyList(given[at]) && this.#forms.get(field.id);
      return form ? emptyLike(field, given[at], form) : given[at];
    });
    const forms = shapedAsSelected(values, selections);
    const measuring = { index, lengthKey: this.#lengthKey };
    return { index, layout: findLayout(structure, forms, measuring), values, selections };
  }

  /** Calls `copy` with what `preprocess` makes of the input, while its tensors are alive. */
  #withSample<Copy>(input: unknown, index: number, copy: (sample: unknown) => Copy): Copy {
    const preprocess = this.#preprocess;
    if (!preprocess) return copy(input);
    let copied!: Copy;
    // The copy is not returned from the scope, which would search it for tensors.
    scope(() => {
      let sample: unknown;
      try {
        sample = callSynchronous('preprocess', preprocess, input);
      } catch (error) {
        throw withPlace(error, [], index);
      }
      copied = copy(sample);
    });
    return copied;
  }

  #measure(structure: Structure, values: Value[], index: number): Layout {
    const isIncomplete = values.some(isEmptyList);
    const hash = hashShapes(values);
    let layout = isIncomplete ? undefined : this.#layouts.get(hash);
    if (layout?.structure !== structure || !fitsLayout(layout, values)) {
      checkOptions(op, structure.fields, values);
      const areLeftForLater = values.map(isEmptyList);
      const measuring = { index, lengthKey: this.#lengthKey, areLeftForLater };
      layout = findLayout(structure, values, measuring);
      if (this.#layouts.size >= MOST_LAYOUTS) this.#layouts.clear();
      if (!isIncomplete) this.#layouts.set(hash, layout);
    }
    if (layout !== this.#lastLayout) this.#remember(layout, values);
    return layout;
  }

  #remember(layout: Layout, values: Value[]): void {
    if (!layout.isIncomplete) this.#lastLayout = layout;
    if (this.#forms.size > MOST_FORMS) this.#forms.clear();
    for (const part of layout.parts) {
      if (part.shape.length > 0 && !isEmptyList(values[part.at]))
        this.#forms.set(part.field.id, part);
    }
  }
}

function valueAt({ values, selections }: QueuedSample, at: number): Value {
  const selection = selections?.[at];
  return selection ? select('collate', values[at], selection) : values[at];
}

/** Whether the field that gives the sample its length is empty, or holds only zeros. */
export function isBlank(sample: QueuedSample): boolean {
  const { lengthPart } = sample.layout;
  return !!lengthPart && !(valueAt(sample, lengthPart.at).data as unknown[]).some(Boolean);
}

/** The samples must be of one group. The batch has its keys in the order of the first. */
export function collateQueued(batch: QueuedSample[]): TensorDict {
  const { structure, parts } = batch[0].layout;
  const columns = new Array<Value[]>(parts.length);
  parts.forEach(({ at }, i) => {
    columns[at] = batch.map((sample) => valueAt(sample, sample.layout.parts[i].at));
  });
  return assemble('collate', structure, columns, batch.length);
}

/** The summed lengths of a batch's samples, without and with their padding. */
export function countElements(batch: QueuedSample[]): { elements: number; paddedElements: number } {
  const longest: number[] = [];
  let elements = 0;
  for (const { layout } of batch) {
    let own = 1;
    layout.lengthPart?.padDims.forEach(({ size, paddedSize }, i) => {
      own *= size;
      longest[i] = Math.max(longest[i] ?? 0, paddedSize);
    });
    elements += own;
  }
  return { elements, paddedElements: batch.length * numelOf(longest) };
}
