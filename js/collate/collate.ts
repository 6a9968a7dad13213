// From samples to a padded batch: find their structure, read each field's values, and assemble them.
import type { TensorDict } from '../api/tensordict.js';
import { isPlainObject } from '../base/arguments.js';
import { fail, refuse } from '../base/errors.js';
import { assemble } from './assemble.js';
import { structuresFor } from './options-cache.js';
import { withSegments } from './pairs.js';
import { locateLike, type Located } from './structure.js';
import { transpose } from './columns.js';
import type { Collated, GivenOptions, NoOptions, SampleIn } from './typed-batch.js';
import type { CollateOptions } from './types.js';
import { checkOptions, readValue, unify, type Value } from './values.js';

const op = 'collate';

/** Each field's values in the first `count` samples, of which the first has been located. */
function readColumns(samples: unknown[], count: number, { structure, found }: Located): Value[][] {
  const { fields } = structure;
  const columns = fields.map((): Value[] => []);
  for (let index = 0; index < count; index++) {
    if (index > 0) locateLike(op, structure, samples[index], index, found);
    for (let i = 0; i < fields.length; i++) {
      const value = readValue(op, fields[i], found[fields[i].step], index);
      columns[i][index] = withSegments(op, fields[i], value, found, index);
    }
  }
  return columns;
}

/**
 * Pads samples of different lengths into one batch, which is a dict with a row for each sample. The
 * batch is yours to free.
 *
 * `samples` is an array of plain objects, one object with an array of samples under each key, or an
 * array of bare arrays, which get the key `data`. A value is anything that {@link tensor} takes, a
 * string, or a nested object. Single numbers and strings are stacked, and lists of strings are
 * padded with `null`. An empty `[]` takes its dtype and rank from the other samples.
 *
 * @example
 * const fields = { ids: { dtype: 'int32', mask: true } };
 * const batch = collate([{ ids: [7, 8, 9] }, { ids: [5] }], { fields });
 * console.log(batch.get('ids').toList()); // [[7, 8, 9], [5, 0, 0]]
 * console.log(batch.get('ids_mask').toList()); // [[true, true, true], [true, false, false]]
 */
export function collate<Samples extends object, const Options = NoOptions>(
  samples: Samples,
  options?: GivenOptions<Options>,
): Collated<SampleIn<Samples>, Options>;
export function collate(samples: object, options?: CollateOptions): TensorDict {
  const structures = structuresFor(op, options);
  const list = isPlainObject(samples) ? transpose(op, samples, structures.settings) : samples;
  if (!Array.isArray(list)) refuse(op, 'the samples', 'an array, or an object of columns', list);
  const count = list.length;
  if (count === 0) fail(op, 'ARGUMENT', 'the list of samples is empty');

  const first = structures.locate(op, list[0], 0);
  const { fields } = first.structure;
  const columns = readColumns(list, count, first);
  fields.forEach((field, i) => unify(op, field, columns[i]));
  const firstValues = columns.map((values) => values[0]);
  checkOptions(op, fields, firstValues);
  return assemble(op, first.structure, columns, count);
}
