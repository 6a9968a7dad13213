// The batch planner's JavaScript side.
import * as calls from '../../bindings/generated/calls.js';
import { heap } from '../../bindings/instance.js';
import { newLeaf } from '../core/build.js';
import { dtypeCode } from '../base/dtypes.js';
import { refuse } from '../base/errors.js';
import { isList, readAmount, readCount, readOptions } from '../base/arguments.js';
import type { PlanOptions } from './types.js';

/**
 * Chooses which samples should share a batch, given their lengths. It gives an array of indices for
 * each batch, starting with the batch of the longest samples.
 *
 * A batch costs `callCost`, plus its number of samples times its longest length. The plan has the
 * least possible total cost, and takes O(n log n) time to find.
 *
 * @example
 * console.log(planBatches([12, 500, 9, 480], { maxBatchSize: 32 })); // [[1, 3], [0, 2]]
 */
export function planBatches(
  lengths: ArrayLike<number | bigint>,
  options?: PlanOptions,
): number[][] {
  const op = 'planBatches';
  const given = readOptions(op, options, ['maxBatchSize', 'maxTokens', 'callCost']);
  if (!isList(lengths)) refuse(op, 'lengths', 'an array', lengths);
  const count = lengths.length;
  const items: number[] = [];
  let total = 0;
  for (let i = 0; i < count; i++) {
    const item = lengths[i];
    const length = typeof item === 'bigint' ? Number(item) : item;
    if (typeof length !== 'number' || length >>> 0 !== length) {
      refuse(op, `lengths[${i}]`, 'a whole number from 0 to 2^32', item);
    }
    items.push(length);
    total += length;
  }
  const maxBatchSize = readCount(op, 'maxBatchSize', given.maxBatchSize, Infinity);
  const maxTokens = readCount(op, 'maxTokens', given.maxTokens, Infinity);
  const callCost = readAmount(op, 'callCost', given.callCost, total / count);

  // The items, the sizes of the batches and the planner's workspace lie in one block.
  const node = newLeaf(op, [count + 1, 8], dtypeCode('uint32'));
  const address = calls.nodeData(node);
  const words = heap(Uint32Array).subarray(address / 4);
  words.set(items);
  const limits = [maxBatchSize, maxTokens, callCost] as const;
  const sizesAddress = address + 4 * count;
  const workspace = address + 8 * count;
  const batches = calls.planBatches(address, count, ...limits, sizesAddress, workspace);
  const plan: number[][] = [];
  let start = 0;
  for (const size of words.subarray(count, count + batches)) {
    const batch: number[] = [];
    for (let i = 0; i < size; i++) batch.push(words[start + i]);
    plan.push(batch);
    start += size;
  }
  calls.nodeFree(node);
  return plan;
}
