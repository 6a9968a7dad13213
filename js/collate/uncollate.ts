// From a padded batch back to samples.
import * as calls from '../../bindings/generated/calls.js';
import { Container } from '../api/container.js';
import { scope } from '../api/scope.js';
import { Tensor } from '../api/tensor.js';
import type { EntriesOf } from '../api/typed-dict.js';
import { fail, refuse, showList } from '../base/errors.js';
import { checked } from '../nodes/checked.js';
import { nodeOf, wrapResult } from '../nodes/handles.js';
import { readCollateOptions, type Settings } from './options.js';
import { resolveDim, splitContainer, UNTRIMMED, type Windows } from './split-rows.js';
import type { GivenOptions } from './typed-batch.js';
import type { TypedRow } from './typed-row.js';
import type { CollateOptions, Row } from './types.js';

const op = 'uncollate';

function getOfShape(batch: Container, key: string, rowShape: number[]): Tensor {
  const entry = batch.get(key, null);
  if (!(entry instanceof Tensor)) fail(op, 'KEY', `the batch has no tensor '${key}'`);
  const expected = showList([batch.batchSize[0], ...rowShape]);
  const found = showList(entry.shape);
  if (found !== expected) fail(op, 'SHAPE', `expected '${key}' to be ${expected}, got ${found}`);
  return entry;
}

function windowsFromLengths(lengths: Tensor, dims: number[], padsLeft: boolean): Windows {
  const sizes = lengths.to('float64').toTypedArray();
  const start = padsLeft ? undefined : 0;
  return (row) => dims.map((dim, i) => ({ dim, start, size: sizes[row * dims.length + i] }));
}

function windowsFromMask(mask: Tensor, dims: number[]): Windows {
  const packed = nodeOf(op, mask.to('bool').contiguous());
  const found = wrapResult<Tensor>(checked(op, calls.maskWindows(packed)));
  const boxes = found.toList() as [start: number, size: number][][];
  return (row) => boxes[row].map(([start, size], i) => ({ dim: dims[i], start, size }));
}

function windowsOfField(batch: Container, settings: Settings, rowShape: number[]): Windows {
  const { mask, lengths } = settings;
  const guide = lengths ?? mask;
  if (!guide || settings.dims.length === 0) return UNTRIMMED;
  const dims = settings.dims.map((dim) => resolveDim(op, dim, rowShape.length));
  dims.sort((a, b) => a - b);
  if (lengths) {
    const perRow = dims.length > 1 ? [dims.length] : [];
    return windowsFromLengths(getOfShape(batch, guide.key, perRow), dims, settings.padsLeft);
  }
  const paddedSizes = dims.map((dim) => rowShape[dim]);
  return windowsFromMask(getOfShape(batch, guide.key, paddedSizes), dims);
}

/**
 * Takes a batch apart into one plain object for each row, with a record `{ data, shape, dtype }`
 * for each tensor. Give it the options that {@link collate} got.
 *
 * A field for which the options name a mask or lengths loses its padding, and so does a field that
 * is `like` it. Other entries keep their padding. The masks, lengths and positions themselves are
 * left out.
 *
 * @example
 * const options = { fields: { ids: { dtype: 'int32', mask: true } } };
 * const batch = collate([{ ids: [7, 8, 9] }, { ids: [5] }], options);
 * console.log(uncollate(batch, options)[1].ids.data); // Int32Array(1) [5]
 */
export function uncollate<
  Batch extends Container,
  const Options,
  Result = TypedRow<EntriesOf<Batch>>,
>(batch: Batch, options?: GivenOptions<Options>): Result[];
/** To give the rows a type of your own, write `uncollate<MyRow>(batch, options)`. */
export function uncollate<Result = Row>(batch: Container, options?: CollateOptions): Result[];
export function uncollate<Result>(batch: Container, options?: CollateOptions): Result[] {
  const { fields = new Map<string, Settings>(), constants = [] } = readCollateOptions(op, options);
  if (!(batch instanceof Container)) refuse(op, 'the batch', 'a container', batch);
  nodeOf(op, batch);
  if (batch.batchSize.length === 0) fail(op, 'SHAPE', 'expected a batch size of [B], got []');
  const extraKeys = [...fields.values()].flatMap(({ extras }) => extras.map(({ key }) => key));
  let rows: object[] = [];
  // The rows are not returned from the scope, which would search them all for tensors.
  scope(() => {
    rows = splitContainer(op, batch, [], ([key], rowShape) => {
      const settings = fields.get(constants.find((each) => each.key === key)?.like ?? key);
      if (settings) return windowsOfField(batch, settings, rowShape);
      return extraKeys.includes(key) ? undefined : UNTRIMMED;
    });
  });
  return rows as Result[];
}
