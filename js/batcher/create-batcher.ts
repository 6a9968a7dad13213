// The function that makes a batcher.
import type { Row } from '../collate/types.js';
import { BatcherCore } from './core.js';
import { methodsOf } from './methods.js';
import type { OneOrMore, RowOf, TypedBatcherOptions } from './typed-options.js';
import type { Batcher, BatcherOptions, Runner } from './types.js';
import type { MergedRow } from './windows/typed-windows.js';

/**
 * Makes a batcher, which groups samples of similar length, pads them, runs a model on each batch,
 * and gives each sample its own row of the outputs. A sample passes through `preprocess`,
 * `collate`, `run`, `postprocess`, `trim` and `finish`, in that order. Samples that differ in their
 * keys, their dtypes or their unpadded sizes go in separate batches. By default the batcher tests
 * that a batch gives each sample the answer that it gets alone, and batches less if it does not.
 *
 * A malformed sample, or a failure in its `preprocess`, `trim` or `finish`, rejects only that
 * sample. A failure in `run` or `postprocess` rejects its batch. After `OUT_OF_MEMORY`, the batch
 * is halved and tried again, so `run` may see a sample more than once.
 *
 * @example
 * const batcher = createBatcher({
 *   collate: { fields: { x: { mask: 'mask' } } },
 *   run: (batch) => ({ mean: batch.get('x').mean(1, { mask: batch.get('mask') }) }),
 *   finish: (row) => row.mean.data[0],
 * });
 * console.log(await batcher.map([{ x: [1, 2, 3] }, { x: [8] }])); // [2, 8]
 */
export function createBatcher<
  Prepared,
  const Collate,
  Outputs extends object,
  Declared,
  Processed,
  // With `unknown`, `preprocess: (text) => text.split(' ')` would not compile.
  Sample = any, // eslint-disable-line @typescript-eslint/no-explicit-any
  Length = unknown,
  const Merges = 'list',
  Result = MergedRow<RowOf<Outputs, Declared, Processed>, Length, Merges>,
>(
  options: TypedBatcherOptions<
    Prepared,
    Collate,
    Outputs,
    Declared,
    Processed,
    Sample,
    Length,
    Merges,
    Result
  >,
): Batcher<Sample, Result>;
/**
 * TypeScript infers the type of each result from `run`, `postprocess` and `finish`. Where it
 * cannot, you can write `createBatcher<Sample, Result>(options)`.
 */
export function createBatcher<Sample = unknown, Result = Row>(
  options: BatcherOptions<Sample, Result, OneOrMore<Runner>>,
): Batcher<Sample, Result>;
export function createBatcher(options: object): Batcher<unknown, unknown> {
  return methodsOf(new BatcherCore(options));
}
