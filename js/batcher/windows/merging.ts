// Making one row of the rows of a sample's windows, which may come in any order.
import { fail } from '../../base/errors.js';
import { withPlace } from '../../collate/error-location.js';
import { setOwn } from '../../nodes/read.js';
import type { Layout } from '../queue/layout.js';
import { isRecord, valuesOf, type RowValue } from '../queue/row-values.js';
import type { Rule, TrimRules } from '../run/trim.js';
import { Maximum, Mean } from './folding.js';
import { isWithin, type WindowSettings } from './options.js';
import { Stitch } from './stitching.js';
import type { Tiling } from './tiling.js';

const op = 'windows';

/** Merges one output. It is given each window's value once, and then asked for the result. */
interface Merger {
  add(window: number, value: unknown, layout: Layout): void;
  result(): unknown;
}

function listOf(count: number): Merger {
  const values = new Array<unknown>(count).fill(undefined);
  return { add: (window, value) => (values[window] = value), result: () => values };
}

export class RowMerger {
  /** The first row to come. Each of its values is replaced by the merged one in the end. */
  #row: object | undefined;
  readonly #outputs = new Map<string, { place: RowValue; merger: Merger }>();
  readonly #settings: WindowSettings;
  readonly #rules: TrimRules;
  readonly #tiling: Tiling;

  constructor(settings: WindowSettings, rules: TrimRules, tiling: Tiling) {
    this.#settings = settings;
    this.#rules = rules;
    this.#tiling = tiling;
  }

  add(window: number, row: object, layout: Layout): void {
    const values = valuesOf(row, (name, nested) => this.#isDict(name, nested));
    if (!this.#row) this.#begin(row, values);
    for (const name of values.size > this.#outputs.size ? values.keys() : this.#outputs.keys()) {
      const [output, given] = [this.#outputs.get(name), values.get(name)];
      if (!output || !given) fail(op, 'KEY', `only some windows give the output '${name}'`);
      try {
        output.merger.add(window, given.value, layout);
      } catch (error) {
        throw withPlace(error, [name]);
      }
    }
  }

  result(): object {
    for (const { place, merger } of this.#outputs.values()) {
      setOwn(place.parent, place.key, merger.result());
    }
    return this.#row as object;
  }

  /** An object that holds no tensor is listed whole, unless `merge` asks for more. */
  #isDict(name: string, nested: object): boolean {
    const { mergeOf, mergeKeys } = this.#settings;
    if (mergeOf(name) !== 'list' || mergeKeys.some((key) => key.startsWith(`${name}.`)))
      return true;
    return [...valuesOf(nested).values()].some(({ value }) => isRecord(value));
  }

  #begin(row: object, values: Map<string, RowValue>): void {
    this.#row = row;
    for (const key of this.#settings.mergeKeys) {
      if ([...values.keys()].some((name) => isWithin(name, key))) continue;
      fail(op, 'KEY', `merge names '${key}', which is no output`);
    }
    for (const [name, place] of values) {
      this.#outputs.set(name, { place, merger: this.#mergerOf(name) });
    }
  }

  #mergerOf(name: string): Merger {
    const tiling = this.#tiling;
    switch (this.#settings.mergeOf(name)) {
      case 'list':
        return listOf(tiling.count);
      case 'stitch':
        return new Stitch(tiling, this.#rules.get(name) as Rule);
      case 'mean':
        return new Mean(tiling);
      case 'max':
        return new Maximum(tiling);
    }
  }
}
