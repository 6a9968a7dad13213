// Taking a batch apart into plain rows.
import { Container } from '../api/container.js';
import type { NonTensor } from '../api/non-tensor.js';
import { Tensor } from '../api/tensor.js';
import { ARRAY_TYPES, numelOf, type TensorRecord } from '../base/dtypes.js';
import { fail } from '../base/errors.js';
import { nodeOf } from '../nodes/handles.js';
import { describe, setOwn, viewInPlace } from '../nodes/read.js';
import { withPlace } from './error-location.js';

/** The part of one dimension of a row to keep. Without a start, it is at the end. */
export interface Window {
  dim: number;
  start: number | undefined;
  size: number;
}

/** Gives the windows of each row of one leaf. */
export type Windows = (row: number) => Window[];

/** Says how to trim a leaf whose rows have this shape, or gives nothing to leave the leaf out. */
export type Trimmer = (path: string[], rowShape: number[]) => Windows | undefined;

export const UNTRIMMED: Windows = () => [];

/** A window that has been checked, and that leaves something out. */
type Cut = Window & { start: number };

export function resolveDim(op: string, dim: number, rank: number): number {
  if (dim >= -rank && dim < rank) return dim < 0 ? dim + rank : dim;
  return fail(op, 'INDEX', `expected one of a row's ${rank} dimensions, got ${dim}`);
}

export function checkTrim(op: string, whole: number, size: number): void {
  if (Number.isInteger(size) && size >= 0 && size <= whole) return;
  fail(op, 'SHAPE', `cannot trim a size of ${whole} to ${size}`);
}

function findCuts(op: string, count: number, rowShape: number[], windowsOf: Windows): Cut[][] {
  if (windowsOf === UNTRIMMED) return new Array<Cut[]>(count).fill([]);
  const cutsByRow: Cut[][] = [];
  for (let row = 0; row < count; row++) {
    const cuts: Cut[] = [];
    for (const { dim, start, size } of windowsOf(row)) {
      const whole = rowShape[dim];
      checkTrim(op, whole, size);
      if (size < whole) cuts.push({ dim, start: start ?? whole - size, size });
    }
    cutsByRow.push(cuts);
  }
  return cutsByRow;
}

/** Whether what is left of a row is one run of the leaf's elements. */
function leavesOneRun(cuts: Cut[]): boolean {
  return cuts.length === 0 || (cuts.length === 1 && cuts[0].dim === 0);
}

function sliceRows({ data, shape, dtype }: TensorRecord, cutsByRow: Cut[][]): TensorRecord[] {
  const rowLength = numelOf(shape.slice(1));
  return cutsByRow.map((cuts, row) => {
    const cut = cuts.at(0);
    const rowShape = shape.slice(1);
    let start = row * rowLength;
    if (cut) {
      start += cut.start * (rowLength / rowShape[0]);
      rowShape[0] = cut.size;
    }
    return { data: data.slice(start, start + numelOf(rowShape)), shape: rowShape, dtype };
  });
}

/** A record whose data is the tensor's own memory, so it is good only until the next call. */
function viewAsRecord(op: string, tensor: Tensor): TensorRecord {
  const { shape, dtype } = tensor;
  const info = describe(op, nodeOf(op, tensor.contiguous()));
  return { data: viewInPlace(info, ARRAY_TYPES[dtype]), shape, dtype };
}

function narrowRows(leaf: Tensor | NonTensor, cutsByRow: Cut[][]): unknown[] {
  return leaf.unbind(0).map((whole, row) => {
    let piece = whole;
    for (const { dim, start, size } of cutsByRow[row]) piece = piece.narrow(dim, start, size);
    return piece instanceof Tensor ? piece.toObject() : piece.toList({ expand: true });
  });
}

/** A leaf whose elements are in an array, outside linear memory. */
export interface ArrayLeaf {
  record: TensorRecord;
  /** Copies it into a tensor, for the rare row that a slice cannot give. */
  toTensor(): Tensor;
}

/** A leaf's value in each row, or nothing if the trimmer leaves it out. It must run in a scope. */
export function splitLeaf(
  op: string,
  leaf: Tensor | ArrayLeaf,
  path: string[],
  trimmer: Trimmer,
): unknown[] | undefined {
  try {
    const isArray = 'record' in leaf;
    const [count, ...rowShape] = isArray ? leaf.record.shape : leaf.shape;
    const windowsOf = trimmer(path, rowShape);
    if (!windowsOf) return undefined;
    const cutsByRow = findCuts(op, count, rowShape, windowsOf);
    if (cutsByRow.every(leavesOneRun)) {
      if (isArray) return sliceRows(leaf.record, cutsByRow);
      if (leaf instanceof Tensor) return sliceRows(viewAsRecord(op, leaf), cutsByRow);
    }
    return narrowRows(isArray ? leaf.toTensor() : leaf, cutsByRow);
  } catch (error) {
    throw withPlace(error, path);
  }
}

/** `count` objects, in which each key has that row of its column. */
export function zipColumns(count: number, columns: [string, unknown[] | undefined][]): object[] {
  const rows: Record<string, unknown>[] = [];
  for (let row = 0; row < count; row++) rows.push({});
  for (const [key, column] of columns) {
    column?.forEach((value, row) => setOwn(rows[row], key, value));
  }
  return rows;
}

/** It must run in a scope. */
export function splitEntry(
  op: string,
  entry: Container | Tensor,
  path: string[],
  trimmer: Trimmer,
): unknown[] | undefined {
  if (!(entry instanceof Container)) return splitLeaf(op, entry, path, trimmer);
  return splitContainer(op, entry, path, trimmer);
}

/** It must run in a scope. */
export function splitContainer(
  op: string,
  container: Container,
  path: string[],
  trimmer: Trimmer,
): object[] {
  const entries = container.entries<Container | Tensor>();
  return zipColumns(
    container.batchSize[0],
    entries.map(([key, entry]) => [key, splitEntry(op, entry, [...path, key], trimmer)]),
  );
}
