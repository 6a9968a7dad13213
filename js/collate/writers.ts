// Copying a field's values into its tensor, which already has its padding.
import { NO_NODE } from '../../bindings/generated/abi.js';
import * as calls from '../../bindings/generated/calls.js';
import { heap } from '../../bindings/instance.js';
import { ARRAY_TYPES, dtypeCode, numelOf } from '../base/dtypes.js';
import { checked } from '../nodes/checked.js';
import { lengthOfArray } from '../base/typed-arrays.js';
import { newLeaf, writeElements } from '../core/build.js';
import { writeRow, type Target } from './field-tensors.js';
import { NO_SAMPLE, withPlace } from './error-location.js';
import { copyIds, elementsOf, type Numbers } from './values.js';

/** False, part way, unless the value is int32s that are all still there. */
function copyInt32s(value: Numbers, words: Int32Array, start: number): boolean {
  if (value.from === 'ids') return copyIds(value, words, start);
  const count = value.shape.length === 1 ? value.shape[0] : numelOf(value.shape);
  if (count === 0) return true;
  if (value.from !== 'int32' || lengthOfArray(value.data) !== count) return false;
  words.set(value.data as Int32Array, start);
  return true;
}

/**
 * The writer for token ids. It writes them as int32, which makes no BigInt, and the core widens
 * them if need be. It gives up, with false, at a value that is anything else.
 */
function writeAsInt32(op: string, target: Target, values: Numbers[]): boolean {
  const { node, offsets } = target;
  const wordsPerElement = target.dtype === 'int64' ? 2 : 1;
  // A getter among the ids can call the library. The loan keeps the tensor where it is.
  const loan = checked(op, calls.loanBegin(node, 0));
  try {
    const words = heap(Int32Array);
    const first = calls.nodeData(node) / 4;
    for (let sample = 0; sample < values.length; sample++) {
      if (offsets[sample] < 0) continue;
      // As a 32-bit integer, it keeps the loop over the ids free of floating point.
      const start = (first + offsets[sample] * wordsPerElement) | 0;
      if (!copyInt32s(values[sample], words, start)) return false;
    }
  } finally {
    calls.loanEnd(loan);
  }
  if (target.dtype === 'int64') calls.collateWiden(target.table, node);
  return true;
}

/** The writer for arrays of the tensor's own dtype. It gives up, with false, at any other value. */
function writeAsTheyAre(target: Target, values: Numbers[]): boolean {
  const { dtype, offsets } = target;
  const type = ARRAY_TYPES[dtype];
  const memory = heap(type);
  const first = calls.nodeData(target.node) / type.BYTES_PER_ELEMENT;
  for (let sample = 0; sample < values.length; sample++) {
    if (offsets[sample] < 0) continue;
    const { data, from, shape } = values[sample];
    const count = numelOf(shape);
    if (count === 0) continue;
    if (from !== dtype || lengthOfArray(data) !== count) return false;
    memory.set(data, first + offsets[sample]);
  }
  return true;
}

/** The writer for any values, which converts them to the tensor's dtype. */
function writeConverted(op: string, target: Target, values: Numbers[]): void {
  const { node, offsets } = target;
  const width = ARRAY_TYPES[target.dtype].BYTES_PER_ELEMENT;
  let sample = 0;
  try {
    for (; sample < values.length; sample++) {
      if (offsets[sample] < 0) continue;
      const elements = elementsOf(op, values[sample]);
      writeElements(op, elements, calls.nodeData(node) + offsets[sample] * width);
    }
  } catch (error) {
    throw withPlace(error, target.field.path, sample);
  }
}

/** A sample that is truncated, or lies in several pieces, is first copied whole to another tensor. */
function writeStaged(op: string, target: Target, values: Numbers[]): void {
  const { offsets } = target;
  let largest = 0;
  values.forEach(({ shape }, sample) => {
    if (offsets[sample] < 0) largest = Math.max(largest, numelOf(shape));
  });
  let staging = NO_NODE;
  let sample = NO_SAMPLE;
  try {
    staging = newLeaf(op, [largest], dtypeCode(target.dtype));
    for (sample = 0; sample < values.length; sample++) {
      if (offsets[sample] >= 0) continue;
      const elements = elementsOf(op, values[sample]);
      writeElements(op, elements, calls.nodeData(staging));
      writeRow(target, sample, staging);
    }
  } catch (error) {
    throw withPlace(error, target.field.path, sample);
  } finally {
    calls.nodeFree(staging);
  }
}

export function writeValues(op: string, target: Target, values: Numbers[]): void {
  const { from } = values[0];
  const mayBeIds = from !== 'int64' && (target.dtype === 'int64' || target.dtype === 'int32');
  const isWritten = mayBeIds ? writeAsInt32(op, target, values) : writeAsTheyAre(target, values);
  if (!isWritten) writeConverted(op, target, values);
  if (target.offsets.includes(-1)) writeStaged(op, target, values);
}
