// Cutting padding off a value that has been split into a row already.
import { tensor } from '../../api/factories.js';
import { scope } from '../../api/scope.js';
import { splitLeaf, type Window } from '../../collate/split-rows.js';
import { isRecord } from '../queue/row-values.js';
import type { PaddedDim } from './padded-dims.js';

/** The `size` places of an output's dimension that are not at the end where `input` is padded. */
export function unpaddedEnd(dim: number, input: PaddedDim | undefined, size: number): Window {
  return { dim, start: input?.padsLeft ? undefined : 0, size };
}

function cutList(list: unknown, windows: Window[], dim: number): unknown {
  if (!Array.isArray(list) || windows.every((window) => window.dim < dim)) return list;
  const window = windows.find((each) => each.dim === dim);
  const size = window?.size ?? list.length;
  const start = window ? (window.start ?? list.length - size) : 0;
  return list.slice(start, start + size).map((item) => cutList(item, windows, dim + 1));
}

export function cutValue(value: unknown, windows: Window[]): unknown {
  if (windows.length === 0) return value;
  if (!isRecord(value)) return cutList(value, windows, 0);
  const record = { ...value, shape: [1, ...value.shape] };
  const batchOfOne = { record, toTensor: () => tensor(record) };
  return scope(() => splitLeaf('run', batchOfOne, [], () => () => windows)?.[0]);
}
