// The calls to src/batch/collate.h, with the table that describes the samples to them.
import { Dtype, NO_NODE, SampleColumn, type NodePtr } from '../../bindings/generated/abi.js';
import * as calls from '../../bindings/generated/calls.js';
import { heap } from '../../bindings/instance.js';
import { dtypeCode, type DType } from '../base/dtypes.js';
import { TensorDictError } from '../base/errors.js';
import { checked } from '../nodes/checked.js';
import { newLeaf } from '../core/build.js';
import type { Settings } from './options.js';
import { withPlace } from './error-location.js';
import type { Field } from './structure.js';
import type { Value } from './values.js';

/** A field's tensor, which has its padding and waits for the samples. */
export interface Target {
  field: Field;
  dtype: DType;
  fill: number | bigint;
  node: NodePtr;
  /** The caller's to free. */
  table: NodePtr;
  /** Where each sample starts, in elements, or -1 for one that `writeRow` must write. */
  offsets: number[];
}

/** A dimension on which a sample is padded. */
export interface PadDim {
  dim: number;
  /** The sample's size after truncation. */
  size: number;
  /** What it would be padded to in a batch of its own. */
  paddedSize: number;
}

/** The settings as the last arguments of a call. */
function optionsOf({ dims, multiple, length, maxLength, pads, padsLeft, cut, keep }: Settings) {
  return [dims, multiple, length, maxLength, !pads, padsLeft, cut, keep] as const;
}

/** Checks one sample's shape against the settings. */
export function measure(op: string, settings: Settings, shape: number[]): PadDim[] {
  const measured = calls.collateMeasure(shape, ...optionsOf(settings));
  const { dims, sizes, paddedSizes } = checked(op, measured);
  return dims.map((dim, i) => ({ dim, size: sizes[i], paddedSize: paddedSizes[i] }));
}

function makeTable(op: string, values: Value[], columns: number): NodePtr {
  const table = newLeaf(op, [values.length, columns], Dtype.float64);
  const numbers = heap(Float64Array);
  let row = calls.nodeData(table) >>> 3;
  for (const { shape } of values) {
    numbers[row + SampleColumn.rank] = shape.length;
    for (let d = 0; d < shape.length; d++) numbers[row + SampleColumn.sizes + d] = shape[d];
    row += columns;
  }
  return table;
}

function readOffsets(table: NodePtr, count: number, columns: number): number[] {
  const numbers = heap(Float64Array);
  const first = (calls.nodeData(table) >>> 3) + SampleColumn.offset;
  const offsets = new Array<number>(count);
  for (let sample = 0; sample < count; sample++)
    offsets[sample] = numbers[first + sample * columns];
  return offsets;
}

/** By default a tokenizer gives each text as a batch of one, which differs on no padDim. */
function withTokenizerHint(error: unknown, values: Value[]): unknown {
  const areBatchesOfOne = values.every(({ shape }) => shape.length === 2 && shape[0] === 1);
  if (!areBatchesOfOne || !(error instanceof TensorDictError)) return error;
  const hint = "if these are a tokenizer's [1, n] tensors, call it with return_tensor: false";
  return new TensorDictError(error.code, `${error.message}; ${hint}`);
}

/** Adds the field's tensor to the draft `parent`, with its mask, lengths and positions. */
export function makeTarget(
  op: string,
  parent: NodePtr,
  field: Field,
  values: Value[],
  dtype: DType,
  fill: number | bigint,
): Target {
  const { path, settings } = field;
  const { mask, lengths, positions } = settings;
  let rank = 0;
  for (const { shape } of values) rank = Math.max(rank, shape.length);
  const columns = SampleColumn.sizes + rank;
  let table = NO_NODE;
  try {
    table = makeTable(op, values, columns);
    const made = calls.collateField(
      table,
      parent,
      fill,
      path[path.length - 1],
      dtypeCode(dtype),
      mask?.key ?? null,
      dtypeCode(mask?.dtype ?? dtype),
      lengths?.key ?? null,
      dtypeCode(lengths?.dtype ?? dtype),
      positions?.key ?? null,
      dtypeCode(positions?.dtype ?? dtype),
      ...optionsOf(settings),
    );
    const node = checked(op, made);
    return { field, dtype, fill, node, table, offsets: readOffsets(table, values.length, columns) };
  } catch (error) {
    if (table === NO_NODE) throw withPlace(error, path);
    const misfit = calls.collateFindMisfit(table, ...optionsOf(settings));
    calls.nodeFree(table);
    if (misfit === values.length) throw withPlace(error, path);
    throw withPlace(withTokenizerHint(error, values), path, misfit);
  }
}

/** Writes a sample's whole row, from a tensor that holds its elements. */
export function writeRow(target: Target, sample: number, elements: NodePtr): void {
  const { table, node, fill, field } = target;
  calls.collateWrite(table, node, fill, sample, elements, ...optionsOf(field.settings));
}
