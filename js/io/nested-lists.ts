// A non-tensor's values in nested lists, which is how Python holds them.
import { numelOf } from './dtypes.js';
import { about, expect, type Path } from './errors.js';
import { isList } from './json.js';

/** `values` are in row-major order. With no dimensions, the result is the one value. */
export function nest(values: unknown[], shape: readonly number[]): unknown {
  if (shape.length === 0) return values[0];
  const [size, ...rest] = shape;
  if (rest.length === 0 || values.length === 0) return values;
  const step = values.length / size;
  return Array.from({ length: size }, (_, at) =>
    nest(values.slice(at * step, (at + 1) * step), rest),
  );
}

export function flatten(lists: unknown, shape: readonly number[], path: Path): unknown[] {
  if (numelOf(shape) === 0) return [];
  let level = [lists];
  for (const size of shape) {
    const isRow = (row: unknown): boolean => isList(row) && row.length === size;
    expect(level.every(isRow), `a value for each element of the batch${about(path)}`);
    level = level.flat();
  }
  return level;
}
