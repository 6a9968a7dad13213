// Reading the arguments of `index` and `setAt_`.
import { IndexKind, MAX_DIMS, type NodePtr } from '../../bindings/generated/abi.js';
import type { IndexItem } from '../../bindings/wire.js';
import { fail, refuse } from '../base/errors.js';
import { readInt } from '../base/arguments.js';
import { readTensorOperand, type Draft } from './entries.js';

function readSlice(op: string, text: string): IndexItem {
  const parts = text.split(':').map((part) => part.trim());
  if (parts.length < 2 || parts.length > 3 || !parts.every((part) => /^([+-]?\d+)?$/.test(part))) {
    refuse(op, 'a string index', "'...' or a slice such as '1:-1:2'", text);
  }
  const limit = Number.MAX_SAFE_INTEGER;
  const [start, stop, step] = parts.map((part) =>
    part === '' ? undefined : Math.max(-limit, Math.min(Number(part), limit)),
  );
  return { kind: IndexKind.slice, start, stop, step };
}

/** Each index as an item, and beside it the draft of its array, if it is one. */
export function readIndex(
  op: string,
  indices: readonly unknown[],
): { items: IndexItem[]; arrays: (Draft | undefined)[] } {
  const { length } = indices;
  if (length > 2 * MAX_DIMS + 1) fail(op, 'LIMIT', `${length} indices are too many for any shape`);
  const items: IndexItem[] = [];
  const arrays = new Array<Draft | undefined>(length).fill(undefined);
  for (let i = 0; i < length; i++) {
    const index = indices[i];
    if (index === null || index === '...') {
      items.push({ kind: index === null ? IndexKind.newAxis : IndexKind.ellipsis });
    } else if (typeof index === 'string') {
      items.push(readSlice(op, index));
    } else if (typeof index === 'object') {
      arrays[i] = readTensorOperand(op, 'an index', index);
      items.push({ kind: IndexKind.pick });
    } else {
      items.push({ kind: IndexKind.at, start: readInt(op, 'an index', index) });
    }
  }
  return { items, arrays };
}

/** How many dimensions the index adds. With an array in it, only the core can say. */
export function dimsAddedBy(items: IndexItem[]): number {
  const count = (kind: IndexKind): number => items.filter((item) => item.kind === kind).length;
  return count(IndexKind.pick) > 0 ? Infinity : count(IndexKind.newAxis) - count(IndexKind.at);
}

/** Gives each item the node that was built from its array. */
export function withArrays(items: IndexItem[], arrays: NodePtr[]): IndexItem[] {
  items.forEach((item, i) => (item.picks = arrays[i]));
  return items;
}
