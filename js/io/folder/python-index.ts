// The index that Python saves with a view of some rows of a dict, which `_get_sub_tensordict` gives.
import type { Index } from '../../index.js';
import { about, expect, type Path } from '../errors.js';
import { isList, isObject } from '../json.js';
import { MAX_VALUES } from '../limits.js';

function isWhole(value: unknown): value is number {
  return Number.isSafeInteger(value);
}

function readRange({ start, stop, step }: Record<string, unknown>): number[] | undefined {
  if (!isWhole(start) || !isWhole(stop) || !isWhole(step) || step === 0) return undefined;
  const length = Math.max(0, Math.ceil((stop - start) / step));
  return length > MAX_VALUES ? undefined : Array.from({ length }, (_, at) => start + at * step);
}

/** Python puts a tag before all but a number, a boolean and None. */
function readItem(item: unknown): unknown {
  if (!isList(item)) return isObject(item) || typeof item === 'string' ? undefined : item;
  const [tag, content] = item;
  if (tag === 'ellipsis') return '...';
  if (tag === 'tensor') return content;
  if (tag === 'list' && isList(content)) return content.map(readItem);
  if (!isObject(content)) return undefined;
  if (tag === 'range') return readRange(content);
  const bounds = [content.start, content.stop, content.step];
  const isSlice = tag === 'slice' && bounds.every((bound) => bound === null || isWhole(bound));
  return isSlice ? bounds.join(':') : undefined;
}

export function readPythonIndex(index: unknown, path: Path): Index[] {
  const items = isList(index) && index[0] === 'tuple' && isList(index[1]) ? index[1] : [index];
  const indices = items.map(readItem);
  expect(!indices.includes(undefined), `an index for the view of a dict${about(path)}`);
  return indices as Index[];
}
