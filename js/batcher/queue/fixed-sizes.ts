// Padding samples to the sizes that one runner's model fixes.
import type { InputDescription } from '../../base/runners.js';
import type { Field } from '../../collate/structure.js';
import { findLayout, marksOf, type Layout, type Part } from './layout.js';
import type { QueuedSample } from './samples.js';

const sizesOf = ({ padDims }: Part): string => padDims.map(({ size }) => size).join();

/** The part's field, with the model's fixed sizes as its `length` if the model is told of the padding. */
function withFixedLength(part: Part, { parts }: Layout, inputs: InputDescription[]): Field {
  const { field, shape } = part;
  const { settings } = field;
  const inputOf = (key: string) => inputs.find(({ name }) => name === key);
  if (!settings.pads || part.padDims.length === 0 || settings.length.length > 0) return field;
  const fixedSizes = inputOf(field.name)?.fixedSizes ?? [];
  const length = settings.dims.flatMap((dim) => fixedSizes.at(dim) ?? []);
  if (fixedSizes.length !== shape.length || length.length < settings.dims.length) return field;
  // One mask serves all the fields of its length, as a tokenizer's does.
  const marks = parts.filter((other) => sizesOf(other) === sizesOf(part)).flatMap(marksOf);
  return marks.some(inputOf) ? { ...field, settings: { ...settings, length } } : field;
}

export class FixedSizes {
  readonly #layouts = new WeakMap<Layout, Layout>();
  readonly #inputs: InputDescription[];

  constructor(inputs: InputDescription[]) {
    this.#inputs = inputs;
  }

  /** It throws for a sample that is too long, unless collate may truncate that. */
  fit(sample: QueuedSample): QueuedSample {
    let layout = this.#layouts.get(sample.layout);
    if (!layout) {
      layout = this.#fitLayout(sample);
      this.#layouts.set(sample.layout, layout);
    }
    return layout === sample.layout ? sample : { ...sample, layout };
  }

  #fitLayout({ layout, index }: QueuedSample): Layout {
    const { structure, lengthPart } = layout;
    const parts = [...layout.parts].sort((a, b) => a.at - b.at);
    const fields = parts.map((part) => withFixedLength(part, layout, this.#inputs));
    if (fields.every((field, at) => field === structure.fields[at])) return layout;
    return findLayout({ ...structure, fields }, parts, {
      index,
      lengthKey: lengthPart?.field.name,
    });
  }
}
