// Reads any container as a list of rows, one for each batch element, without using a shape op.
// Dense, lazy and uneven containers then compare alike, and an op's answer is a list of row numbers.
import { LazyStackedTensorDict, NonTensor, Tensor } from 'tensordict-wasm';
import { numel } from '../support/index.js';

export const batchOf = (node) => (node instanceof Tensor ? node.shape : node.batchSize);

function tensorRows(leaf, batch) {
  const { dtype } = leaf;
  const features = leaf.shape.slice(batch.length);
  const width = numel(features);
  const values = [leaf.toList()].flat(Infinity).map(Number);
  return (row) => ({ dtype, features, values: values.slice(row * width, (row + 1) * width) });
}

function textRows(entry, batch) {
  const list = entry.toList();
  if (!Array.isArray(list)) return () => ({ texts: [list] });
  const texts = list.flat(Infinity);
  const width = texts.length / numel(batch);
  return (row) => ({ texts: texts.slice(row * width, (row + 1) * width) });
}

function lazyRows(stack, batch) {
  const { stackDim, members } = stack;
  if (stackDim >= batch.length) {
    const readers = members.map((member) => rowReader(member, batch));
    return (row) => ({ members: readers.map((read) => read(row)) });
  }
  const inner = numel(batch.slice(stackDim + 1));
  const readers = members.map((member) => rowReader(member, batch.toSpliced(stackDim, 1)));
  return (row) => {
    const outer = Math.floor(row / inner);
    const inMember = Math.floor(outer / members.length) * inner + (row % inner);
    return readers[outer % members.length](inMember);
  };
}

function dictRows(dict, batch) {
  const header = {
    class: dict.constructor.name,
    extraBatch: dict.batchSize.slice(batch.length),
    extraNames: dict.names.slice(batch.length),
  };
  const readers = dict.keys().map((key) => [key, rowReader(dict.get(key), batch)]);
  return (row) => ({ ...header, entries: readers.map(([key, read]) => [key, read(row)]) });
}

/** A function from a row number to that row, which also checks that the node starts with `batch`. */
function rowReader(node, batch) {
  if (node instanceof NonTensor) return textRows(node, batch);
  const leading = batchOf(node).slice(0, batch.length);
  if (String(leading) !== String(batch)) throw new Error(`[${leading}] in a batch of [${batch}]`);
  if (node instanceof Tensor) return tensorRows(node, batch);
  return (node instanceof LazyStackedTensorDict ? lazyRows : dictRows)(node, batch);
}

export function rowsOf(node) {
  const read = rowReader(node, batchOf(node));
  return Array.from({ length: numel(batchOf(node)) }, (_, row) => read(row));
}

/** A row with the node's keys, dtypes and features, for a batch that has no rows of its own. */
export function blankRow(node, rank = batchOf(node).length) {
  if (node instanceof LazyStackedTensorDict) return blankRow(node.members[0], rank - 1);
  if (node instanceof Tensor) {
    const features = node.shape.slice(rank);
    return { dtype: node.dtype, features, values: Array(numel(features)).fill(0) };
  }
  const entries = node.keys().map((key) => [key, blankRow(node.get(key), rank)]);
  return { class: node.constructor.name, extraBatch: [], extraNames: [], entries };
}

/** The row with `change(cell, key)` in place of each of its tensors' and strings' cells. */
export function mapCells(row, change, key) {
  if (row.members) return { members: row.members.map((member) => mapCells(member, change)) };
  if (!row.entries) return change(row, key);
  return { ...row, entries: row.entries.map(([at, cell]) => [at, mapCells(cell, change, at)]) };
}

/** The cell with `value` in every element, as its dtype holds it; strings become null. */
export function filledCell(cell, value) {
  if (cell.texts) return { texts: cell.texts.map(() => null) };
  const held = cell.dtype === 'bool' ? Number(value !== 0) : value;
  return { ...cell, values: cell.values.map(() => held) };
}

/** The dimensions of the node's batch on which it, or anything in it, is stacked lazily. */
export function lazyDims(node, dims = batchOf(node).map((_, dim) => dim)) {
  if (node instanceof Tensor || node instanceof NonTensor) return [];
  if (!(node instanceof LazyStackedTensorDict)) {
    return node.keys().flatMap((key) => lazyDims(node.get(key), dims));
  }
  const inMembers = node.members.length
    ? lazyDims(node.members[0], dims.toSpliced(node.stackDim, 1))
    : [];
  return [...dims.slice(node.stackDim, node.stackDim + 1), ...inMembers];
}
