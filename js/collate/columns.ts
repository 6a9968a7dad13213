// Turning one object of columns into a list of samples.
import { isPlainObject } from '../base/arguments.js';
import { fail, refuse } from '../base/errors.js';
import { asRecord, dtypeOfArray } from '../input/source.js';
import { setOwn } from '../nodes/read.js';
import type { Settings } from './options.js';
import { NO_SAMPLE, withPlace } from './error-location.js';
import { checkNesting } from './structure.js';

export function transpose(op: string, columns: object, { fields }: Settings): unknown[] {
  const wantedKeys =
    fields && [...fields.values()].flatMap(({ from, pair }) => [from?.[0], pair?.segments[0]]);
  const path: string[] = [];
  let hole = NO_SAMPLE;
  let objects = 0;

  function split(column: unknown): unknown[] {
    if (dtypeOfArray(column)) {
      const scalars = column as Uint8Array;
      return Array.from(scalars, (_, i) => ({ data: scalars.subarray(i, i + 1), shape: [] }));
    }
    if (Array.isArray(column)) {
      hole = column.findIndex((each) => each === undefined);
      return hole < 0 ? column : refuse(op, 'each sample', 'a value', undefined);
    }
    if (isPlainObject(column)) return splitObject(column);
    if (!asRecord(column)) refuse(op, 'a column', 'a list', column);
    const hint = 'if it is from a tokenizer, call that with return_tensor: false';
    return fail(op, 'ARGUMENT', `expected a column to be a list, got a tensor; ${hint}`);
  }

  function splitObject(object: Record<string, unknown>): object[] {
    objects++;
    checkNesting(op, path.length, objects);
    let samples: Record<string, unknown>[] | undefined;
    for (const key of Object.keys(object)) {
      if (wantedKeys && path.length === 0 && !wantedKeys.includes(key)) continue;
      path.push(key);
      const values = split(object[key]);
      samples ??= values.map(() => ({}));
      if (values.length !== samples.length) {
        fail(op, 'SHAPE', `expected a column of ${samples.length}, got ${values.length}`);
      }
      samples.forEach((sample, i) => setOwn(sample, key, values[i]));
      path.pop();
    }
    return samples ?? [];
  }

  try {
    return split(columns);
  } catch (error) {
    throw withPlace(error, path, hole);
  }
}
