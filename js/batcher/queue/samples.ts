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
import { StructureCache } from '../../collate/structure.js';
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
}

export type Preprocess = (input: unknown) => unknown;

export interface ReaderOptions {
  preprocess: Preprocess | undefined;
  collate: Settings;
  lengthKey: string | undefined;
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
    const preprocess = this.#preprocess;
    if (!preprocess) return this.#copy(input, index);
    let queued!: QueuedSample;
    // The copy is not returned from the scope, which would search it for tensors.
    scope(() => {
      let sample: unknown;
      try {
        sample = callSynchronous('preprocess', preprocess, input);
      } catch (error) {
        throw withPlace(error, [], index);
      }
      queued = this.#copy(sample, index);
    });
    return queued;
  }

  #copy(sample: unknown, index: number): QueuedSample {
    const { structure, found } = this.#structures.locate(op, sample, index);
    const { fields } = structure;
    const given = fields.map((field) => readValue(op, field, found[field.step], index));
    const isIncomplete = given.some(isEmptyList);
    const hash = hashShapes(given);
    let layout = isIncomplete ? undefined : this.#layouts.get(hash);
    if (layout?.structure !== structure || !fitsLayout(layout, given)) {
      checkOptions(op, fields, given);
      const areLeftForLater = given.map(isEmptyList);
      layout = findLayout(structure, given, { index, lengthKey: this.#lengthKey, areLeftForLater });
      if (this.#layouts.size >= MOST_LAYOUTS) this.#layouts.clear();
      if (!isIncomplete) this.#layouts.set(hash, layout);
    }
    const values = given.map((value, at) => {
      try {
        return copyOf(op, value);
      } catch (error) {
        throw withPlace(error, fields[at].path, index);
      }
    });
    if (layout !== this.#lastLayout) this.#remember(layout, values);
    return { index, layout, values };
  }

  /** Gives each `[]` of an incomplete sample the form that its field has in other samples. */
  complete({ index, layout, values: given }: QueuedSample): QueuedSample {
    const { structure } = layout;
    const values = structure.fields.map((field, at) => {
      const form = isEmptyList(given[at]) && this.#forms.get(field.id);
      return form ? emptyLike(field, given[at], form) : given[at];
    });
    const measuring = { index, lengthKey: this.#lengthKey };
    return { index, layout: findLayout(structure, values, measuring), values };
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

/** The samples must be of one group. The batch has its keys in the order of the first. */
export function collateQueued(batch: QueuedSample[]): TensorDict {
  const { structure, parts } = batch[0].layout;
  const columns = new Array<Value[]>(parts.length);
  parts.forEach(({ at }, i) => {
    columns[at] = batch.map(({ layout, values }) => values[layout.parts[i].at]);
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
